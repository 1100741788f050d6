"""Each notation is read for what it says: a true line in it stands, and a false one does not."""

import pytest

from tests.lib.proofs.corpus import MODELS, THEOREMS

SQUARED = "Let P(t) = sum((t*(x_i - xbar) + (y_i - ybar))^2). Expanding, P(t) = "
REDUCED = "inv(X'X - x x')"
UPDATE = f"{REDUCED} = inv(X'X) {{}} inv(X'X) x x' inv(X'X)/(1 - h)"
GENERIC = "Let Q(a, b) = sum((y_i - {})^2). Then dQ/da = -2 sum(y_i - a - b*x_i)."


@pytest.mark.parametrize(
    ("name", "true", "false"),
    [
        ("warm_up", "(x_1 - xbar) + (x_2 - xbar) + ... + (x_n - xbar) = sum(x_i) - n xbar", None),
        ("warm_up", "n + x₁² + … + xₙ² = n + Σx_i^2", "x₁² + … + xₙ² = n + Σx_i^2"),
        ("warm_up", "(x_1 + x_2 + x_3 + ... + x_n)/n = xbar", "(x_1 + x_3 + ... + x_n)/n = xbar"),
        ("warm_up", r"$x_{1} + \dots + x_{n} = n \bar x$", r"$x_{2} + \dots + x_{n} = n \bar x$"),
        ("trace_hat", "tr(I_k) = 1 + 1 + ... + 1 = k", "tr(I_k) = 1 + ... + 1 = n"),
        ("trace_hat", "Spur(E_k) = k", "Spur(Id_n) = k"),
        ("trace_hat", r"$\sum_{a=1}^k1=k$", r"$\sum_{a=1}^k1=n$"),
        ("trace_hat", "Σ_i x_i x_i' = X'X", "Σ_i tr(x_i x_i' + I_k) = tr(X'X + I_k)"),
        ("trace_hat", "Σ_i x_i'x_i = tr(X'X)", "Σ_i (x_i x_i')^2 = (X'X)^2"),
        ("trace_hat", "h_ii = x_i' inv(X'X) x_i", "h_ii = x_i' X'X x_i"),
        ("logit_inverse", "eᶻ e⁻ᶻ = 1", "eᶻ = e⁻ᶻ"),
        ("logit_inverse", "z = 2 artanh(2p - 1)", "z = artanh(2p - 1)"),
        ("logit_inverse", "cosh(z) + sinh(z) = exp(z)", "cosh(z) - sinh(z) = exp(z)"),
        ("warm_up", "SUM x_i^2 + 2 SUM x_i = SUM x_i (x_i + 2)", "SUM x_i^2 = SUM x_i + n"),
        ("warm_up", " - xbar n = Σx_i, near 0\n - Σx_i = n xbar", " - n = n, so 0\n - Σx_i = xbar"),
        ("gradient", "(y'X b is a number, so = its transpose)", "y'X b = -b'X'y = its transpose"),
        ("leave_one_out", "Let G = inv(X'X), so h = x'Gx. As asked.", "Let G = X'X, so h = x'Gx."),
        ("trace_hat", r"$H = X({}^tX X)^{-1}\,{}^tX$", r"$H = X({}^tX X)\,{}^tX$"),
        ("short_cut", "ᵗe e = ᵗe (y - yhat)", "ᵗe e = ᵗy y"),
        ("logit_inverse", r"$1/(1 + e^{-z}) = \text{LHS}$", r"$1/(1 + e^z) = \text{LHS}$"),
        ("warm_up", "By step 2 xbar = sum(x_i)/n.", "By step 2 * xbar = sum(x_i)/n."),
        ("warm_up", "n xbar = Σx_i   | :n", "n xbar = Σx_i   | xbar = Σx_i"),
        ("bias_variance", "Var(T - theta) = E((T - m)^2)", "Var(T - theta) = E((T - theta)^2)"),
        ("leave_one_out", UPDATE.format("+"), UPDATE.format("-")),
        ("leave_one_out", f"c = {REDUCED} (X'y - x v)", f"c = {REDUCED} (X'y + x v)"),
        ("first_order", GENERIC.format("a - b*x_i"), GENERIC.format("b - a*x_i")),
        ("first_order", "RSS_b0 = -2 sum(y_i - b0 - b1*x_i)", "RSS_b1 = -2 sum(y_i - b0 - b1*x_i)"),
        ("trace_hat", "Let A = X (n×k). Then A'A = X'X.", "Let A = X (n×k). Then A = H."),
        ("rho_bounded", "Δ' = Sxy^2 - Sxx Syy <= 0", "Δ' = Sxy^2 - Sxx Syy >= 0"),
        (
            "best_line",
            "If two squares add up to zero then each of them is zero.",
            "If two sums add up to zero then each of them is zero.",
        ),
        ("gradient", "grad RSS = -2 X'y + 2 X'X b", "grad(RSS) = 2 X'y + 2 X'X b"),
        ("first_order", "We use (u²)' = 2uu'.", "We use (u + v)² = u² + v²."),
        ("first_order", "It is flat where B - A*t = 0.", "We use A*(t + B) = A*t + B."),
        ("slope_variance", "We use V(aY) = a^2 V(Y).", "We use V(aY) = a V(Y)."),
        ("rho_bounded", f"{SQUARED}Sxx t^2 + 2 Sxy t + Syy.", f"{SQUARED}Sxx t^2 + 2 Sxy t - Syy."),
        (
            "variance_mle",
            "The derivative with respect to s2 is -n/(2*s2) + RSS/(2*s2^2).",
            "The derivative with respect to s2 is -n/(2*s2) - RSS/(2*s2^2).",
        ),
        (
            "gauss_markov",
            "A diagonal matrix with non-negative entries is positive semidefinite.",
            "A matrix with non-negative entries is positive semidefinite.",
        ),
    ],
)
def test_a_line_beside_a_valid_proof(name, true, false):
    report = THEOREMS[name].check(f"{MODELS[name].strip()}\n{true}")
    assert report.credit == 1, report.message
    if false:
        assert THEOREMS[name].check(f"{MODELS[name].strip()}\n{false}").credit == 0.9


def test_a_counter_example_gives_the_students_own_variable():
    report = THEOREMS["rho_bounded"].check(f"{SQUARED}Sxx t^2 + 2 Sxy t - Syy.")
    assert ", t = " in report.message


def test_a_counter_example_has_a_whole_count_and_the_real_pi():
    message = THEOREMS["variance_mle"].check("l = log(pi) + n").message
    assert "n = 4," in message
    assert "pi = 3.14159," in message


FLAT = "This is zero, so sum({0}(y_i - b0 - b1*x_i)) = 0. "
SPOKEN = "The derivative with respect to {1} is {2}*sum({0}(y_i - b0 - b1*x_i)). " + FLAT
NUMERATOR = (
    "sum(x_i - xbar) = 0, so b1 = sum((x_i - xbar)*y_i)/Sxx. Its terms are independent, and "
    "the numerator has variance {}. Hence Var(b1) = sigma^2/Sxx."
)


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        (
            "first_order",
            SPOKEN.format("", "b0", -2) + SPOKEN.format("x_i*", "b1", -2),
            SPOKEN.format("", "b1", -2) + SPOKEN.format("x_i*", "b0", -2),
        ),
        ("slope_variance", NUMERATOR.format("sigma^2*Sxx"), NUMERATOR.format("n*sigma^2")),
        (
            "warm_up",
            "sum(x_i - xbar) = sum(x_i) - n xbar and sum(x_i) = n xbar, "
            "so we are left with n xbar - n xbar = 0.",
            "sum(x_i) = n xbar, so we are left with n xbar - n xbar = 0.",
        ),
    ],
)
def test_working_that_is_given_in_words_counts_only_if_it_is_right(name, right, wrong):
    assert THEOREMS[name].check(right).credit == 1
    assert THEOREMS[name].check(wrong).credit < 1
