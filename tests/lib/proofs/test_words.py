"""Proofs whose formulas are alike, and whose words make them right or wrong."""

import pytest

from tests.lib.proofs.corpus import DRAWN, MODELS, THEOREMS

RIDGE = "b_ridge = Sxx/(Sxx + lambda)*b_ols"
BACKWARDS = [RIDGE, "(Sxx + lambda)*b_ridge = Sxx*b_ols", "(Sxx + lambda)*b_ridge = Sxy"]
FORWARDS = f"-2*Sxy + 2*b_ridge*Sxx + 2*lambda*b_ridge = 0\n(Sxx + lambda)*b_ridge = Sxy\n{RIDGE}"
EXPANDED = "-2*Sxy + 2*b_ridge*Sxx + 2*lambda*b_ridge = 0"
ORTHOGONAL = "X'X betahat = X'y. Then X'e = X'y - X'X betahat = 0."
RSS = "\ne'e = (y - X betahat)'e = y'e = y'y - y'X betahat = y'y - betahat'X'y"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ridge", ", so ".join([*BACKWARDS, EXPANDED]) + f", which is given. Hence {RIDGE}."),
        ("ridge", "\n".join([*BACKWARDS, EXPANDED, RIDGE])),
        ("ridge", "We want " + " => ".join([*BACKWARDS, EXPANDED]) + f". Hence {RIDGE}."),
        ("short_cut", f"Since X'e = 0, we have {ORTHOGONAL}{RSS}"),
        ("short_cut", f"Comme X'e = 0, on a {ORTHOGONAL}{RSS}"),
        ("short_cut", f"X'e = 0 => {ORTHOGONAL}{RSS}"),
        ("short_cut", f"The residuals are orthogonal to X, so {ORTHOGONAL}{RSS}"),
        ("short_cut", f"By orthogonality, {ORTHOGONAL}{RSS}"),
    ],
)
def test_a_proof_that_argues_from_its_goal_is_circular(name, text):
    report = THEOREMS[name].check(text)
    assert report.problem == "the goal assumed"
    assert report.credit < 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ridge", f"{RIDGE}\n{FORWARDS}"),
        ("ridge", f"{RIDGE}. Expanding the condition gives {FORWARDS}"),
        ("ridge", f"We want {RIDGE}. So we expand: {FORWARDS}"),
        ("ridge", " <=> ".join([*BACKWARDS, EXPANDED])),
        ("short_cut", f"We show that the residuals are orthogonal to X, so note {ORTHOGONAL}{RSS}"),
        ("short_cut", f"X'e = 0. Indeed, {ORTHOGONAL}{RSS}"),
        ("short_cut", f"{ORTHOGONAL} The residuals are orthogonal to X, so{RSS}"),
    ],
)
def test_a_proof_that_only_announces_its_goal_is_not(name, text):
    report = THEOREMS[name].check(text)
    assert report.outcome == "proved", report.message


NEARLY = "b1*s_x = Sxy/Sxx*sqrt(Sxx/(n - 1)) = Sxy/sqrt(Sxx*(n - 1)) = rho*sqrt(Syy/(n - 1))"


@pytest.mark.parametrize(
    ("text", "is_proof"),
    [
        (f"{NEARLY} = rho*s_y. Dividing by s_x gives the claim.", True),
        (f"{NEARLY} = rho*s_y, d'où le résultat.", True),
        (f"{NEARLY} = rho*s_y ∎", True),
        (f"{NEARLY} = rho*s_y.", False),
        (f"{NEARLY} = rho*s_y. I cannot get the result from here.", False),
        (f"{NEARLY}, which gives the result.", False),
        (f"s_y = sqrt(Syy/(n - 1)) and {NEARLY}, which gives the result.", False),
        ("b1^2 = Sxy^2/Sxx^2 = rho^2*Syy/Sxx = rho^2*s_y^2/s_x^2. QED", False),
        (
            "b1*Sxx = Sxy, rho*sqrt(Sxx*Syy) = Sxy, s_x^2 = Sxx/(n - 1), s_y^2 = Syy/(n - 1). QED",
            False,
        ),
    ],
)
def test_words_may_draw_the_conclusion_if_only_algebra_is_left(text, is_proof):
    report = THEOREMS["slope_rho"].check(text)
    assert (report.credit == 1) == is_proof, report.message
    assert ("said in words" in report.html()) == is_proof


def test_words_may_stand_for_an_equals_sign_but_are_never_a_fault():
    theorem = THEOREMS["slope_rho"]
    text = "b1 = Sxy/Sxx, which is {}, and this equals rho*s_y/s_x."
    assert theorem.check(text.format("rho*sqrt(Syy/Sxx)")).outcome == "proved"
    assert theorem.check(text.format("rho*sqrt(Sxx/Syy)")).outcome == "unfinished"
    assert theorem.check("The slope b1 is rho*s_y/s_x.").credit == 0


TERM_BY_TERM = "Var(b1) = sum((x_i - xbar)^2*Var(y_i))/Sxx^2 = sigma^2*Sxx/Sxx^2 = sigma^2/Sxx"
SQUARE = "sum((y_i - ybar - Sxy/Sxx*(x_i - xbar))^2)"
TURNED = "tr(H) = tr(X inv(X'X) X') = tr(inv(X'X) X'X) = tr(I_k) = k"
SPLIT = "TSS = sum((e_i + yhat_i - ybar)^2) = sum(e_i^2) + sum((yhat_i - ybar)^2)"
NORMAL = ["sum(y_i - b0 - b1*x_i)", "sum(x_i*(y_i - b0 - b1*x_i))"]
GAP = "A1 - A0 = (RSS0/(n - k + q) - RSS1/(n - k))/(TSS/(n - 1))"


@pytest.mark.parametrize(
    ("name", "text", "is_proof"),
    [
        ("slope_variance", f"Treating ybar as a constant, {TERM_BY_TERM}", False),
        ("slope_variance", f"b1 = sum((x_i - xbar)*(y_i - ybar))/Sxx, so {TERM_BY_TERM}", False),
        ("slope_variance", f"b1 = sum((x_i - xbar)*y_i)/Sxx, so {TERM_BY_TERM}", True),
        ("slope_variance", f"sum(x_i - xbar) = 0, so ybar drops out and {TERM_BY_TERM}", True),
        ("rho_bounded", f"0 <= {SQUARE}, so rho^2 <= 1", False),
        ("rho_bounded", f"0 <= {SQUARE} = Syy - Sxy^2/Sxx, so rho^2 <= 1", True),
        ("trace_hat", f"Matrices commute, AB = BA, so {TURNED}", False),
        ("trace_hat", f"As tr(AB) = tr(BA), {TURNED}", True),
        ("sums_of_squares", f"{SPLIT} = RSS + ESS", False),
        (
            "sums_of_squares",
            f"The cross term is 0 by the two conditions: {SPLIT} = RSS + ESS",
            True,
        ),
        ("sums_of_squares", f"{SPLIT} - 7*sum(e_i*(yhat_i - ybar)) = RSS + ESS", False),
        ("sums_of_squares", f"{SPLIT} + 2*sum(e_i*(yhat_i - ybar)) = RSS + ESS", True),
        ("first_order", "\n".join(f"2*{total} = 0, so {total} = 0" for total in NORMAL), False),
        ("first_order", "\n".join(f"-2*{total} = 0, so {total} = 0" for total in NORMAL), True),
        ("adjusted_r2_and_f", f"{GAP} = q*(1 - A1)*(F - 1)/(n - k + q)", False),
    ],
)
def test_the_heart_of_a_proof_must_be_on_the_page(name, text, is_proof):
    report = THEOREMS[name].check(text)
    assert (report.credit == 1) == is_proof, report.message


def test_a_formula_that_is_denied_is_neither_proved_nor_a_fault():
    theorem, work = THEOREMS["logit_inverse"], "p/(1 - p) = exp(z), so p*(1 + exp(z)) = exp(z)."
    goal = "p = 1/(1 + exp(-z))"
    assert theorem.check(f"{work} It is false that {goal}").outcome == "unfinished"
    assert theorem.check(f"{work} It is not true that p = exp(z). So {goal}").outcome == "proved"


SQUARES = (
    "h = u'H'H u >= 0. Let w = H u - h u. Then 0 <= w'w = u'H u - 2 h u'H u + h^2 u'u = h - h^2"
)


@pytest.mark.parametrize(
    ("ending", "problem"),
    [
        ("Dividing by h gives h <= 1.", "a division by what may be zero"),
        ("If h vanishes we are done, and otherwise dividing by h gives h <= 1.", None),
    ],
)
def test_a_division_in_words_needs_a_divisor_that_is_not_zero(ending, problem):
    report = THEOREMS["leverage_bounds"].check(f"{SQUARES}, so h^2 <= h. {ending}")
    assert (report.problem, report.credit == 1) == (problem, problem is None)


@pytest.mark.parametrize(("title", "is_proof"), [("ridge slope", True), ("ols slope", False)])
def test_words_may_give_a_name_a_nickname(title, is_proof):
    work = FORWARDS.replace("b_ridge", "b")
    report = THEOREMS["ridge"].check(f"Write b for the {title}.\n{work}")
    assert (report.credit == 1) == is_proof, report.message


@pytest.mark.parametrize(
    "mean",
    [
        "M = (11*ubar + 13*vbar)/24\n",
        "M = (11*r*ubar + 13*r*vbar)/(24*r) = (11*ubar + 13*vbar)/24\n",
    ],
)
def test_a_sum_of_two_squares_may_be_written_out_with_no_word_of_a_cross_term(mean):
    terms = "11*r*(ubar - #)^2 + 13*r*(vbar - #)^2".replace("#", "(11*ubar + 13*vbar)/24")
    proof = f"{mean}BSS = {terms} = 11*13*r*(ubar - vbar)^2/(11 + 13)"
    assert DRAWN["bank_two_means"].check(proof).outcome == "proved"


BOUND = f"0 <= {SQUARE} = Syy - Sxy^2/Sxx, so Sxy^2 <= Sxx*Syy."
DERIVED = "Differentiating with respect to {} gives -2*{} = 0, so {} = 0."
PARTS = "Var(ybar) = sigma^2/n and Cov(ybar, b1) = sigma^2*sum(x_i - xbar)/(n*Sxx) = 0."
TOTAL = "Var(yhat0) = Var(ybar) + (x0 - xbar)^2*Var(b1) + {} = sigma^2*(1/n + (x0 - xbar)^2/Sxx)"


@pytest.mark.parametrize(
    ("name", "text", "right", "wrong"),
    [
        ("rho_bounded", f"{BOUND} So {{}}. Squaring, rho^2 <= 1.", "-1 <= rho <= 1", "rho <= 1"),
        ("prediction_variance", f"{PARTS} {TOTAL}", "2*(x0 - xbar)*Cov(ybar, b1)", "Cov(ybar, b1)"),
        (
            "first_order",
            " ".join(DERIVED.format(f"{{0[{n}]}}", s, s) for n, s in enumerate(NORMAL)),
            ("b0", "b1"),
            ("b1", "b0"),
        ),
        (
            "logit_inverse",
            "p/(1 - p) = exp(z). {} p = 1/(1 + exp(-z)).",
            "It remains to solve, which gives",
            "It remains to show that",
        ),
    ],
)
def test_a_true_line_must_come_the_way_that_is_written(name, text, right, wrong):
    report = THEOREMS[name].check(text.format(right))
    assert report.outcome == "proved", report.message
    assert THEOREMS[name].check(text.format(wrong)).credit < 1


@pytest.mark.parametrize(("drawn", "is_proof"), [("Q - RSS < 0", True), ("Q = 0", False)])
def test_what_follows_from_denying_the_goal_is_no_fault(drawn, is_proof):
    denial = f"Suppose that Q < RSS. Then {drawn}. But this cannot be."
    report = THEOREMS["minimum"].check(f"{denial}\n{MODELS['minimum']}")
    assert (report.credit == 1) == is_proof, report.message
    assert THEOREMS["minimum"].check(f"{denial} So Q >= RSS.").credit == 0
