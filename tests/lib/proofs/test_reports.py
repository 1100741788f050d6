"""What a student reads."""

import re
from html import unescape

import pytest
from latex2mathml.converter import convert

from tests.lib.proofs.corpus import MODELS, THEOREMS


def formulas(html):
    return [unescape(f) for f in re.findall(r'<span class="math">\\\((.*?)\\\)</span>', html)]


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("slope_rho", "b1 = Sxy/(Sxx by slope", "at `(Sxx by slope`: This `(` is never closed"),
        ("slope_rho", "b1 = Sxy/ by slope", "stops before its expression ends"),
        ("variance_shortcut", "Var(X) = E((X - mu_X)^2) by variance", "Did you mean `mu`?"),
        ("hat_matrix", "H = H_X", "`H_X` is not a name"),
        ("test_equivalence", "t_slope = b1/SE", "not a name in this exercise. The names are"),
        (
            "variance_shortcut",
            "Var(X) = E((X - mu)^2) by variance\n= E(X^2 - mu^2)",
            "as algebra, the sides differ",
        ),
        ("slope_rho", "b1 = roh", "Did you mean `rho`?"),
        ("slope_rho", "b1 = Sxy/Sxx by slop", "Did you mean `slope`?"),
        ("slope_rho", "b1 = Sxy/Sxx slope", "To cite it, write `by slope`"),
        ("slope_rho", "We start from the slope", "Put `#` before words"),
        ("slope_rho", "b1 = Sxy/Sxx", "End the line with `by slope`"),
        ("slope_rho", "b1 = Sxy/Sxx by corr", "it uses `slope`, not `corr`"),
        ("slope_rho", "b1 = Sxy/Sxx by slope, Sxx > 0", "without being cited"),
        ("slope_rho", "= Sxy/Sxx by slope", "continues the one above"),
        ("slope_rho", "b1 = 0,5", "Write a decimal as `0.5`"),
        ("slope_rho", "b1 = Sxy/Sxx by slope => b1 Sxx = Sxy", "a line of its own"),
        ("normal_equations", "Sxx = sum(x_i^2) - n xbar^2 by Sxx", "also uses `means`"),
        ("normal_equations", "Sxx = sum(x_i - xbar)^2 by Sxx", "write `sum((a - b)^2)`"),
        ("normal_equations", "Sxy = sum(x_i - xbar)*(y_i - ybar)", "`y_i` stands outside"),
        (
            "slope_rho",
            "b1 = Sxy/Sxx by slope\n= rho sqrt(Syy/Sxx) by corr\n"
            "s_y/s_x = sqrt(Syy/Sxx) by sd\nb1 = rho s_y/s_x",
            "Start line 1 with `A:` and end this one with `by A`",
        ),
    ],
)
def test_the_message_says_what_to_do(name, text, advice):
    assert advice in THEOREMS[name].check(text).message


def test_a_counter_example_can_be_checked_by_hand():
    message = THEOREMS["slope_rho"].check("b1 = Sxy*Sxx by slope").message
    b1, sxy, sxx, left, right = map(float, re.findall(r"(?:= |is |right )(-?[\d.]*\d)", message))
    assert b1 == pytest.approx(sxy / sxx, rel=1e-4)
    assert (left, right) == pytest.approx((b1, sxy * sxx), rel=1e-4)
    assert left != right


def test_latex_survives_a_string_that_is_not_raw():
    text = "\beta_1 = \frac{Sxy}{Sxx} by slope\n= \rho \times sqrt(Syy/Sxx) by corr"
    assert THEOREMS["slope_rho"].check(text).step == "still needing sd"


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff\n\n" + text.replace("\n", "  # why\n\n"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace("   ", "\t"),
        lambda text: text.replace("-", "−").replace("*", "×").replace("'", "’").replace("^2", "²"),
        lambda text: text.replace("^", "**").replace(" by ", "\n  BY "),
    ],
)
def test_the_way_a_proof_is_typed_changes_nothing(retype):
    for name, text in MODELS.items():
        assert THEOREMS[name].check(retype(text)).outcome == "proved", name


@pytest.mark.parametrize("text", ["", "  \n", "# Your proof here\n"])
def test_a_blank_answer_is_empty(text):
    theorem = THEOREMS["warm_up"]
    assert theorem.check(text).outcome == theorem.check_syntax(text).outcome == "empty"


def test_lines_are_ticked_up_to_the_first_bad_one():
    report = THEOREMS["slope_rho"].check("\n# start\nb1 = Sxy/Sxx by slope\n= rho by corr\n= 1")
    assert report.line == 3
    assert re.findall("[✓✗]", report.html()) == ["✓", "✗"]


def test_a_sealed_check_counts_citations():
    theorem = THEOREMS["slope_rho"]
    crowded = theorem.check_syntax("b1 = rho*s_y/s_x by slope, corr, sd")
    assert (crowded.outcome, crowded.problem) == ("faulty", "too many facts on one line")
    one_spare = theorem.check_syntax("b1 = Sxy/Sxx by slope, corr")
    assert one_spare.outcome == "well_formed"
    assert "Line 1 cites more" in one_spare.message


def test_a_sealed_check_frees_only_the_label_of_the_line_above():
    theorem = THEOREMS["slope_rho"]
    start = "A: b1 = Sxy/Sxx by slope\nB: Sxy = Sxy\nb1 = rho*s_y/s_x by corr, "
    assert "cites more" not in theorem.check_syntax(start + "B").message
    assert "Line 3 cites more" in theorem.check_syntax(start + "A").message


def test_a_sealed_check_reveals_nothing():
    theorem = THEOREMS["slope_rho"]
    right, wrong = (theorem.check_syntax(t) for t in (MODELS["slope_rho"], "b1 = 1/rho by sd"))
    assert right == wrong
    assert "✓" not in right.html()
    assert theorem.check_syntax("b1 = roh").problem == "an unknown name"


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("n/xbar/Sxx", r"\dfrac{\dfrac{n}{\bar{x}}}{S_{xx}}"),
        ("n/xbar*Sxx", r"\dfrac{n}{\bar{x}} \cdot S_{xx}"),
        ("n - (xbar - 1)", r"n - (\bar{x} - 1)"),
        ("n*-2", r"n\,(-2)"),
        ("2*3", r"2 \cdot 3"),
        ("(-n)^2", r"(-n)^{2}"),
        ("sum(x_i)^2", r"\left(\sum x_{i}\right)^{2}"),
        ("Σ x_i^2", r"\sum x_{i}^{2}"),
        ("sum(x_i)*y_i", r"\left(\sum x_{i}\right)\,y_{i}"),
    ],
)
def test_typesetting_keeps_the_meaning(typed, shown):
    assert formulas(THEOREMS["normal_equations"].check_syntax(f"0 = {typed}").html()) == [
        f"0 = {shown}"
    ]


@pytest.mark.parametrize("name", THEOREMS)
def test_every_formula_converts_to_mathml(name):
    theorem = THEOREMS[name]
    found = formulas(theorem.statement_html() + theorem.check(MODELS[name]).html())
    assert found
    for formula in found:
        assert "\\" not in convert(formula), formula
