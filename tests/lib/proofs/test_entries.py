"""Matrices that are known by name, written entry by entry."""

import random
import re

import numpy as np
import pytest

from linlab.proofs import Theorem
from tests.lib.proofs.corpus import MODELS, THEOREMS


@pytest.mark.parametrize(
    ("name", "true", "false"),
    [
        ("expected_rss", "sum_i H_ii = k", "sum_i H_ii^2 = k^2"),
        ("expected_rss", r"$\sum_{i=1}^n H_{ii} = k$", r"$\sum_{i=1}^k H_{ii} = k$"),
        ("expected_rss", "sum_i sum_j h_ij e_i e_j = e'He", "sum_i sum_j H_ij eps_i eps_j = e'H e"),
        ("expected_rss", "e_i = eps_i - sum_j h_ij eps_j", "e_i = eps_j - sum_j h_ij eps_j"),
        ("expected_rss", "E(eps_i eps_j) = sigma^2 delta_ij", "Cov(e_i, e_j) = sigma^2 delta_ij"),
        ("expected_rss", "sum_{i=1}^n (1 - h_ii) = n - tr(H)", "sum_i (1 - h_ii) = 1 - tr(H)"),
        ("trace_hat", "(X'X)_ab = sum_i X_ia X_ib", "(X'X)_ab = sum_i X_ai X_bi"),
        (
            "trace_hat",
            "sum_{i=1}^n sum_{a=1}^k X_ia^2 = tr(X'X)",
            "sum_{i=1}^k X_ia X_ib = (X'X)_ab",
        ),
        ("gradient", "∂(X b)_i/∂b_j = X_ij", "∂(X b)_i/∂b_j = X_ji"),
    ],
)
def test_a_line_about_all_the_entries_is_a_step(name, true, false):
    assert THEOREMS[name].check(true).marks == ((1, "follows"),)
    assert THEOREMS[name].check(false).marks == ((1, "refused"),)


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("E(eps_i eps_j) = 0 for i != j", "E(e_i e_j) = 0 for i != j"),
        ("E(eps_i eps_j) = sigma^2 if i = j", "E(eps_i eps_j) = sigma^2"),
        ("Cov(eps_i, eps_j) = 0", "Cov(eps_i, eps_j) = 0 for all i, j"),
        ("Var(e_i) = sigma^2 (1 - h_ii)", "Var(e_i) = sigma^2"),
        ("0 <= h_ii <= 1", "h_ii <= 1/2"),
        ("h_ii = sum_j h_ij^2", "H = h_ii"),
    ],
)
def test_a_remark_about_some_entries_must_be_true(true, false):
    theorem, model = THEOREMS["expected_rss"], MODELS["expected_rss"]
    assert theorem.check(f"{model}\n{true}").outcome == "proved"
    assert theorem.check(f"{model}\n{false}").credit == 0.9


@pytest.mark.parametrize(("rest", "is_proof"), [("h_{ij}^2", True), ("2 h_{ij}^2", False)])
def test_a_leverage_may_be_bounded_by_the_entries_of_its_row(rest, is_proof):
    proof = (
        r"As $H = HH = HH^\top$, $h_{ii} = \sum_j h_{ij}^2 = h_{ii}^2 + \sum_{j \ne i} #"
        r" \ge h_{ii}^2$. So $0 \le h_{ii} \le 1$."
    )
    report = THEOREMS["leverage_bounds"].check(proof.replace("#", rest))
    assert (report.credit == 1) == is_proof, report.message


@pytest.mark.parametrize(
    ("name", "remark"),
    [
        ("short_cut", "With an intercept, sum(e_i) = 0."),
        ("leverage_bounds", "Here u_i = 1, and u_j = 0 otherwise."),
    ],
)
def test_entries_in_passing_that_cannot_be_checked_cost_nothing(name, remark):
    report = THEOREMS[name].check(f"{MODELS[name]}\n{remark}")
    assert (report.outcome, report.marks[-1][1]) == ("proved", "aside")


def test_the_verdict_says_how_entries_were_read():
    html = THEOREMS["gradient"].check("let r_i = y_i - sum_{j=1}^k X_ij b_j").html()
    assert "your entries, read as matrices" in html
    assert r"{(y - X\,\hat{\beta})}_{i}" in html


SHAPES = {"A": (3, 3), "B": (3, 3), "u": (3,), "v": (3,)}
ANY_MATRICES = Theorem(
    scalars="n",
    matrices={name: ["n", "n" if shape[1:] else 1] for name, shape in SHAPES.items()},
    facts={},
    goals="A = B",
)


def random_product(rng, free):
    """Factors as (name, letters), in which each letter but the free ones stands twice."""
    while True:
        names = rng.choices(list(SHAPES), k=rng.randint(1, 4))
        pairs, odd = divmod(sum(len(SHAPES[name]) for name in names) - len(free), 2)
        if 0 < pairs < 3 and not odd:
            letters = rng.sample([*free, *"kl"[:pairs] * 2], len(free) + 2 * pairs)
            return [(name, "".join(letters.pop() for _ in SHAPES[name])) for name in names]


def mutated(factors, rng):
    """The factors in another order, and perhaps with two of their letters exchanged."""
    letters = [letter for _, own in factors for letter in own]
    a, b = rng.choices(range(len(letters)), k=2)
    letters[a], letters[b] = letters[b], letters[a]
    changed = [(name, "".join(letters.pop(0) for _ in own)) for name, own in factors]
    return rng.sample(changed, len(changed))


def typed(factors):
    terms = " ".join(f"{name}_{letters}" for name, letters in factors)
    return "".join(f"sum_{x} " for x in sorted(set(re.findall("[kl]", terms)))) + terms


def value(factors, free, arrays):
    subscripts = ",".join(letters for _, letters in factors)
    return np.einsum(f"{subscripts}->{free}", *(arrays[name] for name, _ in factors))


@pytest.mark.parametrize("free", ["", "i", "ij"])
def test_sums_over_entries_are_ticked_exactly_where_numpy_agrees(free):
    rng, numbers = random.Random(free), np.random.default_rng(0)
    arrays = {name: numbers.normal(size=shape) for name, shape in SHAPES.items()}
    verdicts = []
    for _ in range(80):
        left = random_product(rng, free)
        right = mutated(left, rng)
        line = f"{typed(left)} = {typed(right)}"
        is_true = np.allclose(value(left, free, arrays), value(right, free, arrays))
        report = ANY_MATRICES.check(line)
        verdicts.append(report.marks == ((1, "follows"),))
        # Among named matrices, u'v cannot multiply a square matrix.
        is_unread = free == "ij" and report.problem == "shapes that do not fit"
        assert verdicts[-1] == is_true or is_unread, line
    assert 5 < sum(verdicts) < 75
