"""Finds numbers that satisfy all of a theorem's facts and assumptions."""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from linlab.proofs import rewriting
from linlab.proofs.numeric import Array, Cases, Values, axes, parts
from linlab.proofs.ring import CHANCE, GENERATORS
from linlab.proofs.signs import NEGATIVE, NULL, POSITIVE
from linlab.proofs.workspace import Workspace

if TYPE_CHECKING:
    from linlab.proofs.theory import Theory

_KEPT = 16
_SIZES = (4, 5, 8)
_SQUARES = (4, 9, 16, 25, 1)
_SIGNED = (-3, -2, -1, 1, 2, 3, -0.8, -0.6, 0.6, 0.8)
_DATA = (-2, -1, 0, 1, 2, 3, 4)
_NEWTON_STARTS = 8
_NEWTON_STEPS = 30
_NUDGE = 1e-7


def sample(theory: Theory, space: Workspace) -> Values:
    """Small round numbers if a draw of them fits, or else numbers found by Newton's method."""
    with np.errstate(all="ignore"):
        for polish in (False, True):
            for size in _SIZES:
                if found := _Sampler(theory, space, size).sample(polish):
                    return found
    return {}


class _Sampler:
    def __init__(self, theory: Theory, space: Workspace, size: int) -> None:
        self._theory, self._space, statement = theory, space, theory.statement
        self._draws = 300 if statement.abstract else 3000
        # The legacy generator is the one whose stream NumPy keeps the same across versions.
        self._generator = np.random.RandomState(size)
        self._lengths = {index: max(size - n, 2) for n, index in enumerate(statement.counts)}
        self._lengths[CHANCE] = 8 if statement.abstract else 4
        self._fixed = {count: self._lengths[index] for index, count in statement.counts.items()}
        if statement.abstract:
            sides = [s for shape in statement.shapes.values() for s in shape if isinstance(s, str)]
            self._fixed = {side: 4 if side == sides[0] else 2 for side in sides}
        self._facts = space.equations(statement.facts)

    def sample(self, polish: bool) -> Values:
        values = self._draw_numbers()
        if self._space.statement.abstract:
            self._draw_matrices(values)
        if polish:
            found = [self._polished(values, start) for start in range(_NEWTON_STARTS)]
            values = {name: np.concatenate([case[name] for case in found]) for name in values}
        kept = np.flatnonzero(self._admissible(values))
        # Round numbers first, since a reader can check them; ragged ones catch the most.
        ragged = np.sum([_any(abs(v * 10 - (v * 10).round()) > 1e-6) for v in values.values()], 0)
        kept = kept[np.argsort(ragged[kept], kind="stable")]
        kept = np.concatenate([kept[:_KEPT], kept[_KEPT:][-_KEPT:]])
        return {name: value[kept] for name, value in values.items()} if len(kept) else {}

    def _draw_numbers(self) -> Values:
        space, algebra = self._space, self._space.algebra
        for name in space.statement.vocabulary.latex:
            space.evaluator().name(name)
        values: Values = {}
        for number, atom in enumerate(algebra.atoms):
            if atom.kind != "symbol":
                continue
            pool: tuple[float, ...] = _SQUARES
            if atom.name in self._fixed:
                pool = (self._fixed[atom.name],)
            elif algebra.signs.of(GENERATORS[number]) & NEGATIVE:
                pool = _DATA if atom.varies else _SIGNED
            shape = [self._lengths[a] if a in atom.varies else 1 for a in axes(space.statement)]
            values[atom.name] = self._generator.choice(np.array(pool, float), (self._draws, *shape))
        for number, value in reversed(self._theory.solution):
            if (atom := algebra.atoms[number]).kind == "symbol" and atom.name not in self._fixed:
                values[atom.name] = Cases(space, values).of(value) + 0 * values[atom.name]
        return values

    def _draw_matrices(self, values: Values) -> None:
        space, statement, generator = self._space, self._space.statement, self._generator
        for name, shape in statement.shapes.items():
            rows, columns = (side if isinstance(side, int) else self._fixed[side] for side in shape)
            values[name] = generator.randint(-1, 4, (self._draws, 1, rows, columns)).astype(float)
            if name in statement.vocabulary.random:
                # Eight outcomes with uncorrelated entries and, in most cases, a mean of zero.
                bits = np.arange(8)[:, None] & (np.arange(rows * columns) % 7 + 1)
                noise = ((-1.0) ** np.bitwise_count(bits)).reshape(8, rows, columns)
                spread, shifted = generator.choice([1, 4, 4], (2, self._draws, 1, 1, 1))
                values[name] = values[name] * (shifted == 1) + noise * spread
        facts = [space.as_matrix(equation) for equation in self._facts]
        for name, matrix in reversed(rewriting.solve(space.evaluator().words, facts)[0]):
            values[name] = Cases(space, values).of(matrix) + 0 * values[name]

    def _residuals(self, values: Values) -> Array:
        """For each case, how far each fact is from holding."""
        cases, count = Cases(self._space, values), len(next(iter(values.values())))
        gaps = [
            cases.of(part) for fact in self._facts for part in parts(self._space.difference(fact))
        ]
        flat = [gap.reshape(len(gap), -1) + np.zeros((count, 1)) for gap in gaps]
        return np.concatenate([np.zeros((count, 1)), *flat], axis=1)

    def _polished(self, values: Values, start: int) -> Values:
        """One drawn case, moved until the facts hold. Each nudge is evaluated as a case."""
        sizes = [value[0].size for value in values.values()]
        free = np.repeat([name not in self._fixed for name in values], sizes)
        nudges = np.vstack([np.zeros(len(free)), np.diag(free * _NUDGE)])

        def unpacked(points: Array) -> Values:
            pieces = zip(values, np.split(points, np.cumsum(sizes)[:-1], axis=1), strict=True)
            return {name: piece.reshape(-1, *values[name].shape[1:]) for name, piece in pieces}

        point = np.nan_to_num(np.concatenate([v[start].ravel() for v in values.values()]), nan=1)
        for _ in range(_NEWTON_STEPS):
            residuals = self._residuals(unpacked(point + nudges))
            if not 1e-12 < abs(residuals).max() < 1e12 or abs(residuals[0]).max() < 1e-12:
                break
            slopes = (residuals[1:] - residuals[0]).T / _NUDGE
            point = point - np.linalg.lstsq(slopes, residuals[0], rcond=1e-6)[0] * free
        return unpacked(point[None])

    def _admissible(self, values: Values) -> NDArray[np.bool_]:
        cases = Cases(self._space, values)
        refused = [_any(~(abs(value) < 1e6)) for value in values.values()]
        refused.append(_any(~(abs(self._residuals(values)) < 1e-9)))
        for value, allowed in self._theory.assumed:
            numbers = cases.of(value)
            signs = np.where(numbers > 1e-3, POSITIVE, np.where(numbers < -1e-3, NEGATIVE, NULL))
            refused.append(_any(signs & allowed == 0))
        for matrix in self._space.evaluator().words.regular:
            refused.append(_any(abs(np.linalg.det(np.nan_to_num(cases.of(matrix)))) < 1e-3))
        return ~reduce(np.logical_or, refused)


def _any(flags: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each case, whether any of its flags is set."""
    return np.asarray(flags.reshape(len(flags), -1).any(axis=1))
