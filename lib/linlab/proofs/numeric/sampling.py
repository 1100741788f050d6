"""Finds numbers that satisfy all of a theorem's facts and assumptions."""

from __future__ import annotations

from collections.abc import Collection
from functools import reduce
from itertools import accumulate, pairwise, starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linlab.proofs.algebra import rewriting
from linlab.proofs.algebra.polynomials import GENERATORS
from linlab.proofs.algebra.prover import Prover
from linlab.proofs.algebra.ring import EXPECTATION_INDEX, Frac
from linlab.proofs.algebra.signs import NEGATIVE, NULL, POSITIVE, Solution
from linlab.proofs.numeric.cases import Array, Cases, Values, axes, parts
from linlab.proofs.syntax.tree import Equation

_KEPT = 16
_SIZES = (4, 5, 8)
_SQUARES = (4, 9, 16, 25, 1)
_SIGNED = (-3, -2, -1, 1, 2, 3, -0.8, -0.6, 0.6, 0.8)
_SHARES = (0.2, 0.25, 0.5, 0.6, 0.8)
_DATA = (-2, -1, 0, 1, 2, 3, 4)
_NEWTON_STARTS = 8
_NEWTON_STEPS = 30
# A complex step this small gives a derivative with no rounding error.
STEP = 1e-30


class Constraints(NamedTuple):
    """Each assumed value with its sign, and the substitutions that solve the facts."""

    assumed: list[tuple[Frac, int]]
    solution: Solution


def sample(prover: Prover, constraints: Constraints) -> Values:
    """Small round numbers if a draw of them fits, or else numbers found by Newton's method."""
    # Round numbers never bring a sum of exponentials to zero.
    is_hopeless = _is_steep(prover) and prover.theorem.counts and prover.theorem.facts_at_point
    with np.errstate(all="ignore"):
        for polish in (True,) if is_hopeless else (False, True):
            for size in _SIZES:
                if found := _Sampler(prover, constraints, size).sample(polish):
                    return found
        # From far away, Newton's method may leave the assumptions behind.
        return _Sampler(prover, constraints, _SIZES[0]).sample(True, from_nearest=True)


class Coordinates:
    """Lays out the numbers of one case in a row, and moves such a row until equations hold."""

    def __init__(self, prover: Prover, values: Values, held: Collection[str] = ()) -> None:
        self._prover = prover
        self._shapes = {name: value.shape[1:] for name, value in values.items()}
        sizes = [value[0].size for value in values.values()]
        self._places = list(starmap(slice, pairwise([0, *accumulate(sizes)])))
        theorem = prover.theorem
        fixed = {*theorem.counts.values(), *(s for shape in theorem.shapes.values() for s in shape)}
        free = np.repeat([name not in fixed and name not in held for name in values], sizes)
        # The directions in which a case may move, one a row.
        moves = self.values(np.eye(len(free))[free])
        for name in theorem.independent:
            # Each term moves its mean and its spread, and so stays independent of the others.
            move, signs = moves[name], _signs(moves[name].shape[1]).T
            moves[name] = move.mean(-1, keepdims=True) + signs * (move * signs).mean(
                -1, keepdims=True
            )
        rows = np.concatenate([move.reshape(len(move), -1) for move in moves.values()], axis=1)
        self.directions: Array = np.unique(rows, axis=0) if theorem.independent else rows

    def point(self, values: Values, case: int) -> Array:
        return np.nan_to_num(np.concatenate([v[case].ravel() for v in values.values()]), nan=1)

    def values(self, points: Array) -> Values:
        pieces = zip(self._shapes.items(), self._places, strict=True)
        return {name: points[:, place].reshape(-1, *shape) for (name, shape), place in pieces}

    def linearised(self, point: Array, equations: list[Equation]) -> tuple[Array, Array]:
        """The gaps in the equations at a point, and their derivatives along each direction."""
        nudged = self.values(point + 1j * STEP * self.directions)
        found = gaps(self._prover, Cases(self._prover, nudged), equations, len(self.directions))
        return found[0].real, found.imag.T / STEP

    def polished(self, point: Array, equations: list[Equation]) -> Array:
        for _ in range(_NEWTON_STEPS):
            residuals, slopes = self.linearised(point, equations)
            if not (1e-13 < abs(residuals).max() < 1e12 and abs(slopes).max() < 1e12):
                break
            point = point - np.linalg.lstsq(slopes, residuals, rcond=1e-8)[0] @ self.directions
            if abs(residuals).max() < 1e-8:
                break
        return point


def gaps(prover: Prover, cases: Cases, equations: list[Equation], count: int) -> Array:
    """For each of `count` cases, a row of how far the equations are from holding."""
    return in_rows([cases.of(p) for e in equations for p in parts(prover.difference(e))], count)


def in_rows(arrays: list[Array], count: int) -> Array:
    """For each of `count` cases, a row of a zero and all its numbers."""
    zeros = np.zeros((count, 1))
    flat = [array.reshape(len(array), -1) for array in arrays]
    return np.concatenate([zeros, *(a if len(a) == count else a + zeros for a in flat)], axis=1)


def admissible(
    prover: Prover, constraints: Constraints, values: Values, equations: list[Equation]
) -> NDArray[np.bool_]:
    """For each case, whether the equations and the assumptions hold in it."""
    cases, count = Cases(prover, values), len(next(iter(values.values())))
    refused = [_any(~(abs(value) < 1e6)) for value in values.values()]
    refused.append(_any(~(abs(gaps(prover, cases, equations, count)) < 1e-9)))
    for value, allowed in constraints.assumed:
        numbers = cases.of(value)
        signs = np.where(numbers > 1e-3, POSITIVE, np.where(numbers < -1e-3, NEGATIVE, NULL))
        refused.append(_any(signs & allowed == 0))
    for matrix in prover.evaluator().symbolic.regular:
        refused.append(_any(abs(np.linalg.det(np.nan_to_num(cases.of(matrix)))) < 1e-3))
    return ~reduce(np.logical_or, refused)


class _Sampler:
    def __init__(self, prover: Prover, constraints: Constraints, size: int) -> None:
        self._prover, self._constraints, theorem = prover, constraints, prover.theorem
        self._draws = 300 if theorem.abstract else 3000
        # The legacy generator is the one whose stream NumPy keeps the same across versions.
        self._generator = np.random.RandomState(size)
        self._lengths = {index: max(size - n, 2) for n, index in enumerate(theorem.counts)}
        self._lengths[EXPECTATION_INDEX] = 8 if theorem.abstract or theorem.independent else 4
        self._fixed = {count: self._lengths[index] for index, count in theorem.counts.items()}
        if theorem.abstract:
            sides = [s for shape in theorem.shapes.values() for s in shape if isinstance(s, str)]
            self._fixed = {side: 4 if side == sides[0] else 2 for side in sides}
        self._facts = prover.with_derived(theorem.facts)
        # A reader would not believe an example in which n is 0.116, or π is 34.
        self._familiar = {"n", "pi"} - theorem.fact_defining.keys()

    def sample(self, polish: bool, from_nearest: bool = False) -> Values:
        # Far from zero, an exponential throws Newton's method off.
        values = self._draw_numbers(0.25 if polish and _is_steep(self._prover) else 1)
        if self._prover.theorem.abstract:
            self._draw_matrices(values)
        if polish:
            row = Coordinates(self._prover, values, self._familiar)
            order = np.arange(self._draws)
            if from_nearest:
                found = gaps(self._prover, Cases(self._prover, values), self._facts, self._draws)
                order = np.argsort(abs(found).max(axis=1), kind="stable")
            starts = (row.point(values, start) for start in order[:_NEWTON_STARTS])
            values = row.values(np.array([row.polished(point, self._facts) for point in starts]))
        kept = np.flatnonzero(admissible(self._prover, self._constraints, values, self._facts))
        # Round numbers first, since a reader can check them; ragged ones catch the most.
        ragged = np.sum([_any(abs(v * 10 - (v * 10).round()) > 1e-6) for v in values.values()], 0)
        kept = kept[np.argsort(ragged[kept], kind="stable")]
        if not len(kept):
            return {}
        # An inequality fails at the extremes, as ρ² < 1 does.
        numbers = [value[kept].ravel() for value in values.values() if value[0].size == 1]
        extremes = [kept[place] for own in numbers for place in (own.argmin(), own.argmax())]
        chosen = list(dict.fromkeys([*kept[:_KEPT], *kept[_KEPT:][-_KEPT:], *extremes]))
        return {name: value[chosen] for name, value in values.items()}

    def _draw_numbers(self, scale: float) -> Values:
        prover, algebra = self._prover, self._prover.algebra
        for name in prover.theorem.vocabulary.latex:
            prover.evaluator().name(name)
        for equation in self._facts:
            prover.difference(equation)
        values: Values = {}
        for number, atom in enumerate(algebra.atoms):
            if atom.kind != "symbol":
                continue
            pool: tuple[float, ...] = _SQUARES
            if atom.name in self._fixed:
                pool = (self._fixed[atom.name],)
            elif algebra.signs.of(GENERATORS[number] - GENERATORS[number] ** 2) == POSITIVE:
                pool = _SHARES
            elif algebra.signs.of(GENERATORS[number]) & NEGATIVE:
                pool = tuple(scale * value for value in (_DATA if atom.varies else _SIGNED))
            elif atom.name == "pi" and "pi" in self._familiar:
                pool = (np.pi,)
            shape = [self._lengths[a] if a in atom.varies else 1 for a in axes(prover.theorem)]
            values[atom.name] = self._generator.choice(np.array(pool, float), (self._draws, *shape))
        self._draw_structure(values)
        for number, value in reversed(self._constraints.solution):
            atom, kept = algebra.atoms[number], [*self._fixed, *prover.theorem.independent]
            if atom.kind == "symbol" and atom.name not in kept:
                values[atom.name] = Cases(prover, values).of(value) + 0 * values[atom.name]
        if not prover.theorem.abstract and len(prover.theorem.functions) == 1:
            self._put_curvatures(values)
        return values

    def _put_curvatures(self, values: Values) -> None:
        """A second derivative that starts at random pulls Newton's method off the assumptions."""
        prover = self._prover
        for left, right in (e for group in prover.theorem.derived.values() for e in group):
            symbol, formula = map(prover.evaluator().value, (left, right))
            if left.args[0].op == "diff" and isinstance(symbol, Frac) and isinstance(formula, Frac):
                name = prover.algebra.describe(symbol.num)
                values[name] = Cases(prover, values).of(formula) + 0 * values[name]

    def _draw_structure(self, values: Values) -> None:
        """Gives groups unequal sizes, and independent sequences outcomes that do not covary."""
        theorem = self._prover.theorem
        for name, size in self._fixed.items():
            values.setdefault(
                name, np.full((self._draws, *(1 for _ in axes(theorem))), float(size))
            )
        for index in theorem.vocabulary.outer_of:
            sizes = values[theorem.counts[index]]
            sizes -= np.arange(sizes[0].size).reshape(sizes.shape[1:]) % 2
        spread = self._generator.choice([1, 4], (self._draws, 1, 1))
        for name in theorem.independent:
            values[name] = values[name][..., :1] + spread * _signs(values[name].shape[1]).T

    def _draw_matrices(self, values: Values) -> None:
        prover, theorem, generator = self._prover, self._prover.theorem, self._generator
        for name, shape in (theorem.shapes | theorem.gradients).items():
            rows, columns = (side if isinstance(side, int) else self._fixed[side] for side in shape)
            values[name] = generator.randint(-1, 4, (self._draws, 1, rows, columns)).astype(float)
            if name in theorem.vocabulary.random:
                # Eight outcomes with uncorrelated entries and, in most cases, a mean of zero.
                noise = _signs(rows * columns).reshape(8, rows, columns)
                spread, shifted = generator.choice([1, 4, 4], (2, self._draws, 1, 1, 1))
                values[name] = values[name] * (shifted == 1) + noise * spread
        facts = [prover.as_matrix(equation) for equation in self._facts]
        for name, matrix in reversed(rewriting.solve(prover.evaluator().symbolic, facts)[0]):
            values[name] = Cases(prover, values).of(matrix) + 0 * values[name]


def _is_steep(prover: Prover) -> bool:
    return any(atom.kind == "exp" for atom in prover.algebra.atoms)


def _signs(count: int) -> Array:
    """Eight outcomes of this many signs. Up to seven, any two of them are independent."""
    return np.array(
        [[(-1.0) ** (a & (b % 7 + 1)).bit_count() for b in range(count)] for a in range(8)]
    )


def _any(flags: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each case, whether any of its flags is set."""
    return np.asarray(flags.reshape(len(flags), -1).any(axis=1))
