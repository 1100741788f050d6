"""Looks among a theorem's examples for one in which a claim fails."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from linlab.proofs.algebra.prover import Prover
from linlab.proofs.algebra.symbolic_matrices import Matrix
from linlab.proofs.numeric.cases import Array, Cases, Values, parts
from linlab.proofs.syntax.tree import Claim

_TOLERANCE = 1e-5


class Refutation(NamedTuple):
    """The sides differ in the entry `place` of a written matrix, at this position of arrays of this
    shape. The position starts with the number of the case.
    """

    place: int
    position: tuple[int, ...]
    shape: tuple[int, ...]
    left: float
    right: float


def refute(prover: Prover, values: Values, claim: Claim) -> Refutation | None:
    for place, (left, right, fails) in enumerate(_compared(prover, values, claim)):
        if fails.any():
            at = tuple(np.argwhere(fails)[0])
            return Refutation(place, at, left.shape, float(left[at]), float(right[at]))
    return None


def cases_where(prover: Prover, values: Values, claim: Claim) -> Values:
    """The cases in which a claim holds."""
    holds = np.ones(len(next(iter(values.values()), ())), bool)
    for _, _, fails in _compared(prover, values, claim):
        holds &= ~fails.reshape(len(fails), -1).any(axis=1)
    return {name: value[holds] for name, value in values.items()} if holds.any() else {}


def failures(prover: Prover, values: Values, claim: Claim) -> list[Array]:
    """Where a claim fails: in which cases, and for named matrices in which entries."""
    return [fails for _, _, fails in _compared(prover, values, claim)]


def sides_in(prover: Prover, values: Values, claim: Claim) -> list[tuple[Array, Array]]:
    """The numbers on both sides: for each entry of a written matrix, or else once."""
    return [(left, right) for left, right, _ in _compared(prover, values, claim)]


def _compared(prover: Prover, values: Values, claim: Claim) -> Iterator[tuple[Array, Array, Array]]:
    """For each entry of a written matrix, or else once: both sides, and where the claim fails."""
    if not values:
        return
    evaluator, cases = prover.evaluator(), Cases(prover, values)
    difference = prover.difference(claim.sides)
    # Adding a zero of the right shape spells out a side that is just 0 or I.
    zero = evaluator.difference(difference, difference)
    left = evaluator.plus(zero, evaluator.value(claim.sides[0]))
    for part, gap in zip(parts(left), parts(difference), strict=True):
        with np.errstate(all="ignore"):
            a, gaps = cases.of(part), cases.of(gap)
            if isinstance(part, Matrix) and list(part.terms) == [()]:
                a = a * np.eye(gaps.shape[-1])
            a, b = np.broadcast_arrays(a, a - gaps)
            margin, tie = _TOLERANCE * (1 + abs(a) + abs(b)), abs(a - b) < 1e-11
            fails = {
                "=": abs(a - b) > margin,
                "!=": tie,
                "<=": a - b > margin,
                ">=": b - a > margin,
                "<": (a - b > margin) | tie,
                ">": (b - a > margin) | tie,
            }[claim.relation]
        yield a, b, fails
