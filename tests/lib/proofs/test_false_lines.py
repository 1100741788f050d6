"""No part of a false line is ticked, and no false line is passed over."""

import pytest

from linlab.proofs import Theorem
from tests.lib.proofs.corpus import MODELS, THEOREMS


def marks(name, text):
    return [mark for _, mark in THEOREMS[name].check(text).marks]


@pytest.mark.parametrize(
    "total",
    [
        r"\sum_{i=0}^n 1",
        r"\sum_{i=10}^n 1",
        r"\sum_{i=1}^{n-1} 1",
        r"\sum_{i=1}^{2n} 1",
        r"\sum^{n+1} 1",
        r"\sum_0^n 1",
        r"\sum_{0 \le i \le n} 1",
        r"\sum_{i < n} 1",
        r"\sum_{i \in A} 1",
        r"\sum_{x_i > 0} 1",
        r"\sum_{\substack{i=1 \\ i \neq 2}}^n 1",
        "Σᵢ₌₀ⁿ 1",
        "Σᵢ₌₁ⁿ⁻¹ 1",
        "sum_i=0^n 1",
        "sum_(i=0)^n 1",
        "sum(i=0..n) 1",
        "sum(1, i=2..n)",
        "sum from i=0 to n of 1",
    ],
)
def test_other_limits_of_a_sum_are_refused(total):
    report = THEOREMS["rho_bounded"].check(f"{total} = n")
    assert report.marks == ((1, "refused"),)
    assert "A sum runs from 1 to `n`" in report.message


@pytest.mark.parametrize(
    "total",
    [
        r"\sum^n x_i",
        r"\sum_1^n x_i",
        r"\sum_{i=1}^N x_i",
        r"\sum_{1 \le i \le n} x_i",
        "sum_i=1^n x_i",
        "Σ(i=1 to n) x_i",
        "sum(x_i, i=1..n)",
        "sum from i=1 to n of x_i",
    ],
)
def test_limits_from_1_to_n_are_read_however_written(total):
    assert marks("normal_equations", f"{total} = n*xbar") == ["follows"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("rho_bounded", r"\max_{i=1} x_i = x_i"),
        ("rho_bounded", "x_{i=1} = x_i"),
        ("rho_bounded", "let d_i = sum_j((x_i - x_j)^2)\nsum_j(d_j) = 0"),
        ("rho_bounded", "let d_i = x_i - xbar\nsum_j(d_j) = 1"),
        ("rho_bounded", "let d_i = x_i - xbar\nmean(d_i) = 1"),
        ("rho_bounded", "let d_i = x_i - x_j"),
        ("short_cut", r"\sum_{i=1}^k e_i^2 = e'e"),
        ("short_cut", r"\sum_{i=2}^n e_i^2 = e'e"),
        ("trace_hat", "tr(0 H + 1) = 1"),
        ("trace_hat", "tr(H 0 + 1) = 1"),
        ("trace_hat", "tr(0 H + I) = k"),
        ("trace_hat", "0 H + X'X = X'X"),
        ("trace_hat", "X X 0 = 0"),
        ("logit_inverse", r"$p/(1 - p) = \exp(z) \text{ + 1}$"),
        ("poisson_score", "exp(30*b0) = exp(b0)^29"),
        ("poisson_score", "exp(b0/2) = exp(b0)/2"),
        ("poisson_score", "b0^b1 = exp(b1*log(abs(b0)))"),
    ],
)
def test_a_false_line_is_refused(name, text):
    found = marks(name, text)
    assert found[-1] == "refused"
    assert "follows" not in found


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("rho_bounded", "let d_i = x_i - xbar\nsum_j(d_j^2) = Sxx"),
        ("normal_equations", "let d_i = x_i - xbar\nsum_j(d_j) = 0"),
        ("trace_hat", "tr(0 H + I) = n"),
        ("beta_moments", "beta + inv(X'X) X' 0 = beta"),
        ("poisson_score", "exp(11*b0 + 40*b1) = exp(b0)^11*exp(20*b1)^2"),
        ("poisson_score", "exp(0.5*b0)*exp(1.5*b0) = exp(2*b0)"),
        ("poisson_score", "log(mu_i^y_i) = y_i*log(mu_i)"),
    ],
)
def test_its_true_neighbour_is_ticked(name, text):
    assert marks(name, text)[-1] == "follows"


@pytest.mark.parametrize(
    ("line", "is_true"),
    [
        ("Cov(y_i, y_j) = 0", True),
        ("Cov(y_j, y_k) = 0 for j != k", True),
        ("Cov(y_i, y_j) = sigma^2 if i = j, and 0 otherwise", True),
        ("E(y_i y_j) = E(y_i) E(y_j)", True),
        ("Var(y_i + y_j) = 2*sigma^2", True),
        ("Var(y_j) = sigma^2", True),
        ("Cov(y_i, y_j) = 7*sigma^2", False),
        ("Cov(y_i, y_j) = sigma^2 for i != j", False),
        ("Cov(y_i, y_j) = 0 for i = j", False),
        ("Cov(y_i, y_j) = 0\n= 7", False),
        ("Cov(y_i, y_j) > 0", False),
        ("E(y_i y_j) = 0", False),
        ("Var(y_j) = 0", False),
        ("x_i = x_j", False),
    ],
)
def test_a_line_about_two_observations_must_be_true(line, is_true):
    report = THEOREMS["slope_variance"].check(f"{line}\n{MODELS['slope_variance']}")
    assert report.credit == (1 if is_true else 0.9), report.message


@pytest.mark.parametrize(("centre", "step"), [(860, 13), (5000, 40), (120_000, 3)])
def test_large_constants_do_not_make_a_true_line_false(centre, step):
    square = step**2
    theorem = Theorem(
        scalars="b f D sigma",
        sequences={"n": "q_i w_i"},
        random="w_i b f",
        independent="w_i",
        facts={
            "forecast": f"f = {centre} + {step}*b",
            "slope": f"b = sum(q_i*(w_i - {centre}))/D",
            "spread": "D = sum(q_i^2)",
            "noise": "Var(w_i) = sigma^2",
        },
        assume=["D > 0", "sigma > 0"],
        goals=f"Var(f) = {square}*sigma^2/D",
        limit=2,
    )
    proof = "Var(f) = #*Var(b) = #*sum(q_i^2*Var(w_i))/D^2 = #*sigma^2*D/D^2 = #*sigma^2/D"
    assert theorem.check(proof.replace("#", str(square))).outcome == "proved"
    assert theorem.check(f"Var(f) = {square + 1}*Var(b)").problem == "a false step"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("first_order", "diff(RSS, b0) = sum(y_i - b0 - b1*x_i)"),
        ("first_order", "diff(RSS, b0)/2 = sum(y_i - b0 - b1*x_i)"),
        ("first_order", "diff(RSS, b0) = -2*sum(y_i - b0 - b1*x_i) = 2*sum(y_i - b0 - b1*x_i)"),
        ("first_order", "sum(diff((y_i - b0 - b1*x_i)^2, b0)) = 2*sum(y_i - b0 - b1*x_i)"),
        ("gradient", "diff(RSS, b) = diff(y'y - 2 b'X'y + b'X'X b, b) = X'X b - X'y"),
        ("poisson_score", "diff(l, b0) = sum(mu_i - y_i) by likelihood, model, maximum"),
    ],
)
def test_a_wrong_derivative_is_refused_though_both_sides_are_zero(name, text):
    assert THEOREMS[name].check(f"{MODELS[name]}\n{text}").credit < 1


@pytest.mark.parametrize(
    "text",
    [
        "diff(RSS, b0) = 0 = sum(y_i - b0 - b1*x_i)",
        "b0 + diff(RSS, b0) = b0",
        "diff(RSS, b1) = -2*sum((x_i - 1)*(y_i - b0 - b1*x_i))",
    ],
)
def test_a_derivative_may_be_set_to_zero(text):
    assert THEOREMS["first_order"].check(f"{MODELS['first_order']}\n{text}").outcome == "proved"


@pytest.mark.parametrize(
    ("name", "remark", "is_true"),
    [
        ("rho_bounded", "rho^2 < 1", False),
        ("rho_bounded", "For all data, rho > -1", False),
        ("rho_bounded", "rho^2 <= 0.9999", False),
        ("rho_bounded", "Sxx <= 100000", False),
        ("minimum", "Q > RSS", False),
        ("covariance_shortcut", "E(X*Y) != E(X)*E(Y)", False),
        ("covariance_shortcut", "In general E(X*Y) != E(X)*E(Y)", True),
        ("rho_bounded", "n >= 1", True),
        ("rss_rho", "-1 <= rho <= 1", True),
    ],
)
def test_an_inequality_that_the_proof_does_without_must_be_true(name, remark, is_true):
    for text in (f"{remark}.\n{MODELS[name]}", f"{MODELS[name]}\n{remark}."):
        report = THEOREMS[name].check(text)
        assert (report.credit == 1) == is_true, report.message


@pytest.mark.parametrize("text", ["∏ x_i = x_i", r"$\prod_{i=1}^n x_i = x_i$"])
def test_a_product_over_an_index_is_refused_as_such(text):
    assert "A product over an index" in THEOREMS["rho_bounded"].check(text).message


def test_a_strict_inequality_is_refuted_at_the_extreme():
    assert "With rho = -1," in THEOREMS["rho_bounded"].check("rho^2 < 1").message


@pytest.mark.parametrize(
    "text", ["inv(X'X) X'X = I = I_n", "I_k = I = I_n", "X'X - X'X = 0 = H - H", "H - H = 0 = 0 X"]
)
def test_a_chain_has_one_shape_though_it_passes_through_i_or_0(text):
    assert THEOREMS["trace_hat"].check(text).problem == "shapes that do not fit"


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        (r"$\log p^2 = 2 \log p$", "follows"),
        (r"$\log p^2 = (\log p)^2$", "refused"),
        (r"$\log 2p = \log 2 + \log p$", "follows"),
        (r"$\log 2p = p \log(2)$", "refused"),
        (r"$\log p/(1 - p) = z$", "follows"),
        ("log(p) < 0", "follows"),
        ("log(2*p) < 0", "refused"),
    ],
)
def test_a_logarithm_is_read_and_signed_as_on_paper(text, mark):
    assert marks("logit_inverse", text) == [mark]


@pytest.mark.parametrize(("product", "mark"), [("x'y", "follows"), ("x'x", "refused")])
def test_sequences_multiply_as_columns(product, mark):
    assert marks("normal_equations", f"{product} = sum(x_i*y_i)") == [mark]


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("logit_inverse", "1/2p = 1/(2*p)", "1/2p = p/2"),
        ("rho_bounded", "sum(x_i - xbar)^2 = 0", "sum(x_i - xbar)^2 = Sxx"),
        ("trace_hat", "tr(I) = k", "tr(I) = n"),
    ],
)
def test_notation_in_doubt_has_one_meaning_in_a_proof(name, first, second):
    for text in (f"{first}\n{second}", f"{second}\n{first}"):
        assert marks(name, text) == ["follows", "refused"]


@pytest.mark.parametrize(
    ("name", "remark", "is_true"),
    [
        ("slope_variance", "Cov(y_i, y_j) = 0 for all i, j", False),
        ("slope_variance", "Cov(y_i, y_j) = 0 for all i, j with i != j", True),
        ("slope_variance", "Var(a*U) = a*Var(U)", False),
        ("slope_variance", "Var(a*U) = a^2*Var(U)", True),
        ("slope_variance", "Var(sum(a_i*y_i)) = sum(a_i*Var(y_i))", False),
        ("slope_variance", "Var(sum(a_i*y_i)) = sum(a_i^2*Var(y_i))", True),
        ("slope_variance", "For independent terms, Var(U + W) = Var(U) + Var(W)", True),
        ("trace_hat", "A B = B A", False),
        ("logit_inverse", "log(a/b) = log(a)/log(b)", False),
        ("logit_inverse", "log(a/b) = log(a) - log(b)", True),
        ("logit_inverse", "If z > 0, then p < 1/2", False),
        ("logit_inverse", "If z > 0, then p > 1/2", True),
        ("slope_rho", "If rho > 0 then b1 < 0", False),
        ("slope_rho", "If rho = 0 then b1 = 0", True),
    ],
)
def test_a_general_rule_or_a_special_case_must_be_true(name, remark, is_true):
    report = THEOREMS[name].check(f"{MODELS[name]}\n{remark}")
    assert (report.credit == 1) == is_true, report.message
