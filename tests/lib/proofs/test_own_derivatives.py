"""Derivatives that are worked out as a proof is read, and counts that an assumption forces."""

import numpy as np
import pytest

from linlab.proofs import Theorem
from tests.lib.proofs.corpus import THEOREMS

NUMBERS = Theorem(scalars="a c", facts={"one": "a = c"}, goals="c = a")


def marks(theorem, text):
    return [mark for _, mark in theorem.check(text).marks]


@pytest.mark.parametrize(
    "body", ["t^3 - 2*t", "(1 - 3*t)^2*(t + 2)", "t/(1 + t^2)", "-(2 - t)/(3 + t^2)^2", "5 - t"]
)
@pytest.mark.parametrize("at", [-2, 0, 3])
def test_the_slope_of_an_own_function_is_that_of_its_values(body, at):
    slope = eval(body.replace("^", "**"), {"t": at + 1e-30j}).imag / 1e-30
    low, high = f"({slope - 1e-3:.5f})", f"({slope + 1e-3:.5f})"
    opening = f"let f(t) = {body}\n"
    assert marks(NUMBERS, f"{opening}{low} < f'({at}) < {high}")[-1] == "follows"
    assert marks(NUMBERS, f"{opening}f'({at}) >= {high}")[-1] == "refused"


@pytest.mark.parametrize(
    ("of", "slope"),
    [
        ("ybar", "1/n"),
        ("ybar", "1"),
        ("b1", "(x_j - xbar)/Sxx"),
        ("b1", "x_j/Sxx"),
        ("b1", "(x_j - xbar)*(1 - 1/n)/Sxx"),
        ("(ybar - b1*xbar)", "1/n - xbar*(x_j - xbar)/Sxx"),
        ("(ybar^2)", "2*ybar/n"),
        ("(ybar^2)", "2*ybar"),
    ],
)
def test_a_derivative_by_one_observation_is_that_of_the_numbers(of, slope):
    x, y = np.random.default_rng(0).normal(size=(2, 6))

    def value(text, y):
        names = {"n": 6, "x_j": x[2], "xbar": x.mean(), "ybar": y.mean(), "Sxx": 6 * x.var()}
        names["b1"] = (x - x.mean()) @ (y - y.mean()) / names["Sxx"]
        return eval(text.replace("^", "**"), names)

    is_right = np.isclose(value(of, y + 1e-30j * np.eye(6)[2]).imag / 1e-30, value(slope, y))
    found = marks(THEOREMS["slope_variance"], f"d{of}/dy_j = {slope}")
    assert found == ["follows" if is_right else "refused"]


@pytest.mark.parametrize(
    ("assumed", "claim", "follows"),
    [
        ("S > 0", "n >= 2", True),
        ("S > 0", "n > 2", False),
        ("S >= 0", "n >= 2", False),
        ("m > 0", "n >= 2", False),
        ("S + m^2 > 0", "n >= 2", False),
    ],
)
def test_a_count_is_two_or_more_only_if_one_term_breaks_an_assumption(assumed, claim, follows):
    theorem = Theorem(
        scalars="m S",
        sequences={"n": "x_i"},
        facts={"mean": "m = sum(x_i)/n", "spread": "S = sum((x_i - m)^2)"},
        assume=assumed,
        goals="S = sum(x_i^2) - n*m^2",
    )
    assert (marks(theorem, claim) == ["follows"]) == follows
