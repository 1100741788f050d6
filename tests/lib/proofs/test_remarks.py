"""A remark beside a valid proof costs marks if it is false, and only then."""

import pytest

from tests.lib.proofs.corpus import MODELS, THEOREMS


def with_remark(name, remark):
    return THEOREMS[name].check(f"{MODELS[name].strip()}\n{remark}")


@pytest.mark.parametrize(
    ("name", "false", "true"),
    [
        ("logit_inverse", r"$p \in (2,3)$", r"$p \in (0,1)$"),
        ("logit_inverse", "p ∈ ]0;1/2[", "For p ∈ ]0;1/2[ the odds are short."),
        ("logit_inverse", "Also p in [2, 3].", "The inverse of p is in (1, ∞)."),
        ("logit_inverse", r"$z \in (0,\infty)$", r"$e^z \in \left(0,+\infty\right)$"),
        ("logit_inverse", r"$p = 1/(1+e^{-z}) \in (1,2)$", r"$p = 1/(1+e^{-z}) \in (0,1)$"),
        ("rho_bounded", r"$\rho \in (-1,1)$", r"$\rho \in [-1,1]$"),
        ("slope_rho", "rho ∈ [0, 1]", "|rho| <= 1, rho^2 <= 1 and rho ∈ [-1, 1]"),
        ("logit_inverse", "p ≈ -7", r"A half gives $p \approx 0.62$"),
        ("rho_bounded", "rho ≈ 5", "Good fits have rho ≈ 1"),
        ("logit_inverse", "exp(1) ≈ 5", "exp(1) ≈ 2.72"),
        ("logit_inverse", "p ≈ -p", "p ≈ 1/2 + z/4"),
        ("slope_variance", "Var(b1) ≈ 2*sigma^2/Sxx", "Var(b1) ≈ 0 for a wide design"),
        ("logit_inverse", "sin p = p", "p/(1 - p) = exp(z), cos log(p/(1 - p)) = z"),
        ("rho_bounded", "cos rho = rho", "In fact rho = cos theta."),
        ("logit_inverse", "logit p = -z", "logit p = z"),
        ("logit_inverse", "logit(p) = exp(z)", "By logit p/(1 - p) = exp(z)"),
        ("logit_inverse", "p = sigmoid(-z)", "p = sigmoid(z) = (1 + tanh(z/2))/2"),
        ("logit_inverse", "sqrt(a^2) = a", "sqrt(a^2) = a for a > 0"),
        ("logit_inverse", "|a + b| = |a| + |b|", "sqrt(a^2) = |a| and sqrt(a b) = sqrt(a) sqrt(b)"),
        ("logit_inverse", "a^2 >= a", "log(a) < a. Here c < 0."),
        ("between_within", "sum_j(x_j) = n2*xbar", "sum_j(x_j) = n1*xbar"),
        (
            "between_within",
            r"$\sum_{j=1}^{n_2} x_j = n_1 \bar x$",
            r"$\sum_{j=1}^{n_1} x_j = n_1 \bar x$",
        ),
        ("variance_shortcut", "In particular E(X^2) <= E(X)^2", "In particular E(X^2) >= E(X)^2"),
        ("rho_bounded", "Hence Sxy^2 = Sxx*Syy", "We have equality iff Sxy^2 = Sxx*Syy"),
        (
            "slope_variance",
            "Cov(y_i, y_j) = 2 sigma^2 delta_ij",
            "Cov(y_i, y_j) = sigma^2 delta_ij",
        ),
        ("slope_variance", "sum_j delta_ij = n", "sum_j delta_ij x_j = x_i"),
        (
            "variance_mle",
            "let t = 1/s2\ndiff(l, t) = n/t",
            "let t = 1/s2\ndiff(l, t) = n/(2 t) - RSS/2",
        ),
        ("rho_bounded", "If a <= b then a^2 <= b^2.", "If 0 <= a <= b then a^2 <= b^2."),
        ("rho_bounded", "a <= b => -a <= -b", "If a <= b then a^2 <= b^2, for positive numbers."),
        ("rho_bounded", "a^2 > 0 for every real a.", "a^2 >= 0 for every real a."),
        ("rho_bounded", "Equality holds when Sxy = 0.", "Equality holds when rho = -1."),
        ("minimum", "Equality holds iff c0 = b0.", "Equality holds iff c0 = b0 and c1 = b1."),
        ("trace_hat", "tr(H) = 2", "tr(I - H) = n - k"),
        ("trace_hat", "n = 2 k", "tr(I_n) = n"),
        ("gradient", "tr(I_k) = 2", "tr(X inv(X'X) X') = tr(I_k)"),
        ("rho_bounded", "Note exp(a) < 0", "a^2 <= 1 means |a| <= 1"),
        ("odds_ratio", "So beta1 = 0.7 and OR ≈ 2.", "E.g. beta1 = 0.7 gives OR ≈ 2."),
        ("variance_mle", "l''(s2) = 0", "l'(s2) = 0 and l'' = n/(2*s2^2) - RSS/s2^3"),
        ("logit_inverse", "p ∉ (0, 1)", "p ∉ [1, 2]"),
        ("logit_inverse", r"$z \in \mathbb{R}^+$", r"$e^z \in \mathbb R^+$"),
        ("trace_hat", "H_ii ∈ (1, 2)", "H_ii ∈ [0, 1]"),
        ("hat_matrix", "H_{11} = 5", "H_{11} <= 1"),
        ("gradient", "diff(b'b, b_j) = 2 b_i", "diff(b'b, b_j) = 2 b_j"),
        ("rho_bounded", "so that sum x_i = xbar", "so that sum x_i = n*xbar"),
        ("best_line", "sum(a_i*b_i) = sum(a_i)*sum(b_i)", "sum(a_i*b_i) = sum(b_i*a_i)"),
        ("short_cut", "e_2 = yhat_2 - y_2", "e_2 = y_2 - yhat_2"),
        ("rho_bounded", "rho ∈ {-1, 1}", "There is equality iff rho ∈ {-1, 1}"),
        ("logistic_score", r"$p_i \in \{0, 1\}$", r"$y_i \in \{0, 1\}$"),
        ("beta_moments", "Var(eps) ≈ 3 sigma^2 I", "Var(eps) ≈ 1.01 sigma^2 I"),
        ("trace_hat", "h_ii ≈ n + k", "h_ii ≈ k/n"),
        ("logit_inverse", "p ≈ 1 - p", "p ≈ exp(z) for rare events"),
        ("gradient", "The derivative of b'b is b.", "The derivative of b'b is 2 b'."),
        (
            "first_order",
            "The derivative of RSS with respect to b0 is 2*sum(y_i - b0 - b1*x_i).",
            "The derivative of RSS with respect to b0 is 0.",
        ),
        (
            "first_order",
            "The derivative in b0 is 2*sum(y_i - b0 - b1*x_i).",
            "Inside the square, the derivative in b1 is -x_i.",
        ),
        (
            "logistic_score",
            "The derivative of log(1 - p_i) is 1/(1 - p_i).",
            "The derivative of log(p_i) is 1/p_i, and that of eta_i is x_i.",
        ),
        (
            "slope_variance",
            "The variance of ybar is sigma^2.",
            "The variance of x_i is Sxx/n, and n times the variance of ybar is sigma^2.",
        ),
        ("trace_hat", "The trace of I_n is k.", "The trace of I_n is not k."),
        ("variance_shortcut", "So E(X^2) equals mu^2.", "If X is constant, E(X^2) equals mu^2."),
    ],
)
def test_a_remark_must_be_true(name, false, true):
    assert with_remark(name, false).credit == 0.9
    report = with_remark(name, true)
    assert report.outcome == "proved", report.message


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("logit_inverse", "1/2p = 1/(2*p)", "3/2p = 3*p/2"),
        ("rho_bounded", "sum(x_i - xbar)^2 = 0", "2*sum(x_i-xbar)^2 = 2*Sxx"),
        ("logit_inverse", "log p/2 = log(p/2)", "2*log p/2 = log(p)"),
    ],
)
def test_a_doubtful_part_means_the_same_wherever_it_recurs(name, first, second):
    for alone in (first, second):
        assert THEOREMS[name].check(alone).marks == ((1, "follows"),)
    assert with_remark(name, f"{first}\n{second}").credit == 0.9


@pytest.mark.parametrize(
    ("remark", "shown"),
    [
        (r"$y \in \{0,1\}$", "y ∈ {0,1}"),
        (r"$z \sim N(0, 1)$", "z ∼ N(0, 1)"),
        ("p ≈ 0.6", r"\approx"),
    ],
)
def test_the_verdict_shows_what_it_did_not_confirm(remark, shown):
    report = with_remark("logit_inverse", remark)
    assert (report.outcome, report.marks[-1][1]) == ("proved", "aside")
    assert shown in report.html()
    assert "not confirmed" in report.html()


@pytest.mark.parametrize(
    "claim",
    [
        "Zero covariance implies independence.",
        "So if the covariance is zero, then the variables are independent.",
        "Uncorrelated random variables are always independent.",
        "Une covariance nulle implique l'indépendance.",
        "The residuals are independent of each other.",
        "Recall that the expectation of a product is the product of the expectations.",
        "The log of a sum is the sum of the logs.",
        "Matrix multiplication is commutative.",
    ],
)
def test_a_classic_false_claim_costs_marks(claim):
    report = with_remark("covariance_shortcut", f"Done. {claim}")
    assert (report.credit, report.problem) == (0.9, "a false step")


@pytest.mark.parametrize(
    "words",
    [
        "Independence implies zero covariance.",
        "Zero covariance does not imply independence.",
        "It is false that uncorrelated variables are independent.",
        "For jointly normal variables, zero covariance implies independence.",
        "Let the pair be Gaussian. Then zero covariance implies independence.",
        "Many say that zero covariance implies independence. They are wrong.",
        "Uncorrelated variables are independent only in special models.",
        "The residuals are uncorrelated with the predictor.",
        "For independent variables, the mean of a product is the product of the means.",
        "If the mean of the product is the product of the means, this vanishes.",
        "The covariance is the mean of the product minus the product of the means.",
        "The mean of the product is the product of the means plus the covariance.",
        "The mean of a sum is the sum of the means, and the log of a product is the sum of logs.",
    ],
)
def test_a_claim_that_is_denied_or_limited_costs_nothing(words):
    assert with_remark("covariance_shortcut", f"Done. {words}").outcome == "proved"


def test_an_interval_may_state_the_goal():
    proof = "h = u'H'H u >= 0 and 1 - h = u'(I - H) u = u'(I - H)'(I - H) u >= 0. So h ∈ [0, 1]."
    assert THEOREMS["leverage_bounds"].check(proof).outcome == "proved"
