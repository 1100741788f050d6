"""A reading that helps a right proof must not tick a false line, or excuse a jump."""

import pytest

from tests.lib.proofs.corpus import DRAWN, MODELS, THEOREMS

EIGEN = "Let v be an eigenvector, H v = λ v. Then"
COLUMN = "Let u be the column with entries x_i."
BOUND = "336 sum(v_i g_i) <= 144 sum(v_i^2) + 196 sum(g_i^2). So 336 C <= 144 A + 196 B."


def with_line(name, line):
    return THEOREMS[name].check(f"{MODELS[name].strip()}\n{line}")


@pytest.mark.parametrize(
    ("name", "line"),
    [
        *(("trace_hat", f"H {sign} H = H.") for sign in (".*", "./", "⊙", "∘", "⊗", "⊕", "%x%")),
        ("trace_hat", r"H \otimes H = H."),
        ("trace_hat", "H.*H = H"),
        ("trace_hat", f"{EIGEN} v v = v."),
        ("trace_hat", f"{EIGEN} H v + H = 2 H v."),
        ("leverage_bounds", f"{EIGEN} v + v v = 2 v."),
        ("leverage_bounds", f"{EIGEN} λ u u' v = H u u' v."),
        ("leverage_bounds", f"{EIGEN} (I - H) λ u u' v = 0."),
        ("expected_rss", f"{EIGEN} λ eps eps' v = H eps eps' v."),
        ("warm_up", f"{COLUMN} u .* u = u'u."),
        ("warm_up", f"{COLUMN} u .* 𝟏 = n xbar."),
        ("trace_hat", "By Cholesky, X'X = L L with L lower triangular. L' = L."),
        ("warm_up", r"$\sum x_i \not\le n \bar x$"),
        ("warm_up", r"$\sum x_i \nleq n \bar x$"),
        ("warm_up", r"$\sum x_i \gg n \bar x$"),
        ("warm_up", r"$\sum x_i = n \bar x {+ 1}$"),
        ("hat_matrix", "tr(H) = n"),
        ("hat_matrix", "Hv = λv for all v"),
        *(("trace_hat", f"{EIGEN} {claim}.") for claim in ("λ = 1", "λ > 0", "v' = v")),
    ],
)
def test_a_false_line_is_not_ticked_and_does_not_pass_in_silence(name, line):
    report = with_line(name, line)
    assert report.marks[-1][1] != "follows"
    assert report.credit < 1 or report.referral


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("warm_up", "sum(x_i) = n*xbar plus 1"),
        ("warm_up", r"$\sum x_i = n \bar x \text{ minus } n$"),
        ("warm_up", r"$\underbrace{\sum x_i}_{= 0} = n \bar x$"),
        ("warm_up", r"$\underset{=0}{\sum x_i} = n \bar x$"),
        ("variance_shortcut", r"$\mu = \overbrace{E(X)}^{= \mu + 1}$"),
        ("hat_matrix", "Recall that inv(A + B) = inv(A) + inv(B) when both are symmetric."),
        ("variance_shortcut", "Recall that Var(U + V) = Var(U) + Var(V)."),
    ],
)
def test_a_line_that_words_may_make_false_does_not_pass_in_silence(name, line):
    report = with_line(name, line)
    assert report.credit < 1 or report.referral


def test_a_true_label_needs_no_person():
    report = with_line("warm_up", r"$\underbrace{\sum (x_i - \bar x)}_{=0} + n = n$")
    assert (report.credit, report.referral) == (1, None)


def test_what_holds_of_every_eigenvector_is_ticked():
    report = with_line("trace_hat", f"{EIGEN} (H - λ I) v = 0, and λ = 0 or λ = 1.")
    assert (report.credit, report.referral) == (1, None)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("warm_up", "sum(xbar - x_i) = 0. So sum(x_i - xbar) = 0."),
        ("warm_up", "sum(2*x_i - 2*xbar) = 0. So sum(x_i - xbar) = 0."),
        ("warm_up", "Let J(g) = sum((x_i - g)^2). J'(xbar) = 0. So sum(x_i - xbar) = 0."),
        ("warm_up", "sum(x_i - xbar) = 2*sum(x_i - xbar) = 0"),
        ("warm_up", "sum(x_i - xbar) = xbar*sum(x_i - xbar) = 0"),
        ("logit_inverse", "p*(1 + exp(-z)) - 1 = 0, so p = 1/(1 + exp(-z))"),
        ("logit_inverse", "1/(1 + exp(-z)) = 1/(1 + exp(-log(p/(1 - p)))) = p"),
        ("logit_inverse", "1/(1 + exp(-z)) = 1/(1 + exp(-log(p/(1 - p)))) = 1*p = p"),
        ("bank_cross_bound", f"Since a <= a, {BOUND}"),
        ("bank_cross_bound", f"I do not know AM-GM. Obviously {BOUND}"),
    ],
)
def test_a_goal_in_disguise_is_still_one_jump(name, text):
    assert (THEOREMS | DRAWN)[name].check(text).credit < 0.5
