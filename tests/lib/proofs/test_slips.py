"""A proof with one wrong sign or factor keeps most of its marks, and never all of them."""

import random
import re

import pytest

from tests.lib.proofs.corpus import MODELS, THEOREMS

COVARIANCE = """Cov(X, Y) = E((X - mu_X)*(Y - mu_Y))
= E(X*Y - mu_Y*X - mu_X*Y + mu_X*mu_Y)
= E(X*Y) - mu_Y*E(X) - mu_X*E(Y) + mu_X*mu_Y
= E(X*Y) - E(X)*E(Y)"""
SQUARES = """Let b = Sxy/Sxx.
0 <= sum(((y_i - ybar) - b*(x_i - xbar))^2) = Syy - 2*b*Sxy + b^2*Sxx = Syy - Sxy^2/Sxx
Hence Sxy^2/Sxx <= Syy, and rho^2 = Sxy^2/(Sxx*Syy) <= 1"""
STANDARDISED = """Let u_i = (x_i - xbar)/sqrt(Sxx) and v_i = (y_i - ybar)/sqrt(Syy).
Then sum(u_i^2) = 1, sum(v_i^2) = 1 and sum(u_i*v_i) = Sxy/sqrt(Sxx*Syy) = rho.
0 <= sum((u_i - v_i)^2) = 2 - 2*rho, so rho <= 1.
0 <= sum((u_i + v_i)^2) = 2 + 2*rho, so rho >= -1.
Therefore rho^2 <= 1."""
VARIANCE = "dl/ds2 = -n/(2 s2) + RSS/(2 s2^2) = 0\nn s2 = RSS\ns2 = RSS/n"


@pytest.mark.parametrize(
    ("name", "proof", "right", "wrong", "advice"),
    [
        ("covariance_shortcut", COVARIANCE, "Y + mu_X", "Y - mu_X", "sign of `mu_X*mu_Y`"),
        ("covariance_shortcut", COVARIANCE, "Y + mu_X", "Y + 2*mu_X", "factor of `2*mu_X*mu_Y`"),
        ("rho_bounded", SQUARES, "(y_i - ybar)", "(y_i + ybar)", "sign of `ybar`"),
        ("rho_bounded", STANDARDISED, "(x_i - xbar)", "(x_i + xbar)", "your definition of `u_i`"),
        ("rho_bounded", STANDARDISED, "(u_i + v_i)", "(u_i - v_i)", "sign of `v_i`"),
        ("variance_mle", VARIANCE, "+ RSS", "- RSS", "sign of `RSS/(2 s2^2)`"),
    ],
)
def test_one_slip_costs_three_tenths_and_is_pointed_out(name, proof, right, wrong, advice):
    theorem, slipped = THEOREMS[name], proof.replace(right, wrong, 1)
    assert theorem.check(proof).credit == 1
    report = theorem.check(slipped)
    assert (report.problem, report.credit) == ("a false step", 0.7)
    assert advice in report.message
    assert [mark for _, mark in report.marks].count("refused") == 1
    in_exam = theorem.check(slipped, hints=False)
    assert (in_exam.credit, in_exam.marks) == (0.7, report.marks)
    assert "Look" not in in_exam.message


def test_two_slips_are_not_forgiven():
    twice = SQUARES.replace("- 2*b*Sxy", "- b*Sxy").replace("(y_i - ybar)", "(y_i + ybar)")
    assert THEOREMS["rho_bounded"].check(twice).credit < 0.3


@pytest.mark.parametrize("name", THEOREMS)
def test_a_slip_does_not_make_a_jump_worth_anything(name):
    for goal in THEOREMS[name].spec()["goals"]:
        left, relation, right = re.split("([<>]=?|=)", goal, maxsplit=1)
        for text in (f"{left} {relation} -({right})", f"2*({left}) {relation} {right}\n{goal}"):
            assert THEOREMS[name].check(text).credit == 0


@pytest.mark.parametrize("name", THEOREMS)
def test_a_slip_never_raises_the_credit_of_an_unfinished_proof(name):
    text = "\n".join(MODELS[name].strip().splitlines()[:-1])
    signs = list(re.finditer(" [-+] ", text))
    for sign in random.Random(name).sample(signs, min(len(signs), 2)):
        slipped = text[: sign.start()] + (" - " if "+" in sign[0] else " + ") + text[sign.end() :]
        assert THEOREMS[name].check(slipped).credit <= THEOREMS[name].check(text).credit


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("beta_moments", "E(y) = X beta {} E(eps)"),
        ("sums_of_squares", "sum(e_i*(yhat_i + ybar)) = sum(e_i*yhat_i) {} ybar*sum(e_i)"),
    ],
)
def test_a_wrong_sign_on_a_term_that_is_zero_is_still_wrong(name, line):
    right, wrong = (THEOREMS[name].check(f"{line.format(s)}\n{MODELS[name]}") for s in "+-")
    assert right.credit == 1
    assert (wrong.line, wrong.problem, wrong.credit) == (1, "a false step", 0.9)
