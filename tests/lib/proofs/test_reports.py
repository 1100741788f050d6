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
        ("slope_rho", "b1 = Sxy/(Sxx", "at `(Sxx`: This `(` is never closed"),
        ("slope_rho", "b1 = Sxy/", "stops before its expression ends"),
        ("variance_shortcut", "Var(X) = E((X - mu_X)^2) by variance", "Did you mean `mu`?"),
        ("hat_matrix", "H = H_X", "`H_X` is not a name"),
        ("test_equivalence", "t_slope = b1/SE", "not a name in this exercise. The names are"),
        ("slope_rho", "b1 = roh", "Did you mean `rho`?"),
        ("slope_rho", "So we get $b1 = S_{xz}/S_{xx}$.", "`S_{xz}` is not a name"),
        ("slope_rho", "and so Sxy = b1 Sxz, as claimed", "`Sxz` is not a name"),
        ("slope_rho", "It follows that b1 = rho*s_z/s_x.", "`s_z` is not a name"),
        ("slope_rho", "We start from the slope", "No equation was found"),
        ("slope_rho", "We show that b1 = rho*s_y/s_x.", "has yet to prove it"),
        ("slope_rho", "b1 = rho*s_y/s_x", "It rests on `slope`, `corr` and `sd`"),
        ("slope_rho", "= Sxy/Sxx by slope", "continues the one above"),
        ("slope_rho", "Sxx < 0", "This is false"),
        ("normal_equations", "Sxy = sum(x_i - xbar)*(y_i - ybar)", "`y_i` stands outside"),
        ("normal_equations", r"$\sum_{i=1}^{b1} x_i = n \bar x$", "runs from 1 to `n`"),
        ("normal_equations", r"$\sum_i \sum_j x_i x_j = n \sum x_i^2$", "This is false"),
        ("hat_matrix", "Recall that (AB)' = A'B'.", "As a general rule, this is false"),
    ],
)
def test_the_message_says_what_to_do(name, text, advice):
    assert advice in THEOREMS[name].check(text).message


@pytest.mark.parametrize(
    ("line", "mark"),
    [
        ("sum_j(diff(mu_j, eta_j)) = sum(mu_i)", "follows"),
        ("sum_j(diff(mu_j, b0)) = sum(mu_i)", "follows"),
        ("sum_j(diff(eta_j, eta_i)) = n", "refused"),
        ("sum_j(diff(mu_j, eta_i)) = sum(mu_i)", "refused"),
        ("sum_j(diff(mu_j, eta_i)) = 0", "refused"),
        ("sum_i(sum_j(diff(mu_j, mu_i))) = n^2", "refused"),
        ("sum_i(sum_j(x_i*diff(mu_j, b0))) = 0", "refused"),
    ],
)
def test_a_derivative_keeps_the_index_of_what_it_is_taken_by(line, mark):
    assert THEOREMS["poisson_score"].check(line).marks == ((1, mark),)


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


def test_every_line_is_marked():
    text = "\n# start\nb1 = Sxy/Sxx\nb1 = rho\n2*b1 = 2*rho\nSxx = (n - 1)*s_x^2"
    report = THEOREMS["slope_rho"].check(text)
    assert report.line == 3
    assert re.findall(r"\(?[✓✗]\)?", report.html()) == ["✓", "✗", "(✓)", "✓"]


def test_the_verdict_shows_what_each_line_uses():
    html = THEOREMS["slope_rho"].check("b1 = Sxy/Sxx by corr\nSxy = b1*Sxx").html()
    assert "by slope (corr not needed)" in re.sub("<[^>]*>", "", html)
    assert "by line 1" in html


def test_an_exam_marks_lines_but_gives_no_hints():
    theorem = THEOREMS["slope_rho"]
    for text in ("b1 = Sxy/Sxx\n= rho*s_y/s_x", "b1 = Sxy/Sxx\n= rho", "b1 = Sxy/Sxx"):
        report, helped = theorem.check(text, hints=False), theorem.check(text)
        assert (report.marks, report.credit) == (helped.marks, helped.credit)
        assert not re.search(r"corr|\bsd\b|left side", report.html() + report.message)
        assert re.search(r"corr|left side", helped.message)


def test_a_check_of_syntax_reveals_nothing():
    theorem = THEOREMS["slope_rho"]
    right, wrong = (theorem.check_syntax(t) for t in ("b1 = Sxy/Sxx", "b1 = 1/rho by sd"))
    assert right == wrong
    assert "✓" not in right.html()
    assert theorem.check_syntax("b1 = roh").problem == "an unknown name"


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("n/xbar/Sxx", r"\dfrac{\dfrac{n}{\bar{x}}}{S_{xx}}"),
        ("n/(Sxx/(n - 2))", r"\dfrac{n}{S_{xx}/(n - 2)}"),
        ("((n - 1)/2)/n", r"\dfrac{(n - 1)/2}{n}"),
        ("n/(Sxx/(2*n))", r"\dfrac{n}{S_{xx}/(2\,n)}"),
        ("n/(sum(x_i)/y_i)", r"\dfrac{n}{\dfrac{\sum x_{i}}{y_{i}}}"),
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


@pytest.mark.parametrize(
    ("text", "place"),
    [
        (
            r"$\hat\beta_1 = \frac{S_{xy}}{S_{xx}} = \frac{S_{xy}}{S_{yy}}$",
            r"\frac{S_{xy}}{S_{yy}}",
        ),
        ("$$\\hat\\beta_1\n= \\frac{S_{xy}}{S_{xx}}\n= \\left(\\hat\\rho\\right)$$", r"\left(\hat"),
        (r"Both $b_1 = \frac{S_{xy}}{S_{xx}}$ and $b_1 = \dfrac{S_{xy}}{S_{xz}}$.", "S_{xz}}$."),
    ],
)
def test_a_fault_is_pointed_at_as_it_was_typed(text, place):
    report = THEOREMS["slope_rho"].check(text)
    assert f"at `{place[:16]}" in report.message
    from_mark = report.html().rpartition('color:#fff">')[2]
    assert unescape(re.sub("<[^>]*>", "", from_mark)).startswith(place)


def test_the_size_of_a_matrix_is_not_zero():
    check = THEOREMS["trace_hat"].check
    assert check("X'X/n = (1/n) X'X").marks == ((1, "follows"),)
    assert "may be zero" in check("X'X/(n - k) = X'X/(n - k)").message


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("X'X = sum(x_i x_i')", "follows"),
        ("X'X = sum_i(x_i*x_i')", "follows"),
        ("tr(inv(X'X) X'X) = sum(tr(inv(X'X) x_i x_i'))", "follows"),
        ("X'X = 2 sum(x_i x_i')", "refused"),
        ("X'X + I_k = sum(x_i x_i' + I_k)", "refused"),
    ],
)
def test_rows_are_read_in_a_sum_with_brackets(text, mark):
    assert THEOREMS["trace_hat"].check(text).marks == ((1, mark),)


@pytest.mark.parametrize(
    ("remark", "doubt"),
    [("Sxx < 1000*Syy", "this always holds"), ("(Sxx - 1234)^2 > 0", "cannot be equal")],
)
def test_a_strict_inequality_is_told_of_a_tie_only_if_that_is_all_that_is_in_doubt(remark, doubt):
    text = f"{MODELS['rho_bounded']}\n{remark}"
    assert doubt in THEOREMS["rho_bounded"].check(text).message


@pytest.mark.parametrize(
    "text",
    [
        "Suppose rho^2 > 1. This is a contradiction. So rho^2 <= 1.",
        "Suppose rho^2 > 1. Then Sxy^2 > Sxx*Syy, which is absurd.",
    ],
)
def test_a_contradiction_that_is_only_declared_is_named(text):
    report = THEOREMS["rho_bounded"].check(text)
    assert "declare a contradiction, but none has been shown" in report.message
    assert (report.credit, report.referral) == (0, None)
    assert "opposite" not in THEOREMS["rho_bounded"].check(text, hints=False).message
