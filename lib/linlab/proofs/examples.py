"""Small numeric cases in which all facts and assumptions hold, to show that a line is false.

These only ever word a refusal. Acceptance is exact and never looks at them.
"""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from linlab.proofs import rewriting
from linlab.proofs.evaluation import Value
from linlab.proofs.grids import Grid
from linlab.proofs.ring import CHANCE, GENERATORS, Frac, Poly
from linlab.proofs.signs import NEGATIVE, NULL, POSITIVE
from linlab.proofs.tree import Equation
from linlab.proofs.words import Letter, Matrix
from linlab.proofs.workspace import Workspace, entries

if TYPE_CHECKING:
    from linlab.proofs.theory import Theory

Array = NDArray[np.float64]

_DRAWS = 3000
_KEPT = 16
_SIZES = (4, 5, 8)
_TOLERANCE = 1e-7
_SQUARES = (4.0, 9.0, 16.0, 25.0, 1.0)
_SMALL = (-3.0, -2.0, -1.0, 1.0, 2.0, 3.0)
_FRACTIONS = (-0.8, -0.6, 0.6, 0.8)


class _Cases:
    """Values of names in many cases at once. Axis 0 numbers the cases, and each index, and chance,
    has an axis. Matrices known by name have two more.
    """

    def __init__(self, space: Workspace, values: dict[str, Array], axes: list[str]) -> None:
        self._algebra = space.algebra
        self._values = values
        self._axes = axes
        self._atoms: dict[int, Array] = {}

    def of(self, value: Frac | Matrix) -> Array:
        if isinstance(value, Frac):
            return self._poly(value.num) / self._poly(value.den)
        products = {w: reduce(np.matmul, map(self._letter, w)) for w in value.terms if w}
        side = next((product.shape[-1] for product in products.values()), 1)
        total = np.zeros((1,) * (len(self._axes) + 3))
        for word, weight in value.terms.items():
            total = total + self.of(weight)[..., None, None] * products.get(word, np.eye(side))
        return total

    def _poly(self, poly: Poly) -> Array:
        self._algebra.meter.charge(30 * len(poly))
        total, written = np.zeros((1,) * (len(self._axes) + 1)), self._algebra.degrees(poly)
        for powers, coefficient in poly.terms():
            factors = (self._atom(a) ** int(powers[a]) for a in written if powers[a])
            total = total + reduce(np.multiply, factors, np.array(float(coefficient)))
        return total

    def _atom(self, number: int) -> Array:
        if number not in self._atoms:
            kind, name, args, _, _ = self._algebra.atoms[number]
            inside = [self.of(arg) for arg in args]
            if kind == "symbol":
                value = self._values[name]
            elif kind == "root":
                value = np.sqrt(inside[0])
            elif kind == "Cov":
                value = self._mean(inside[0] * (inside[1] - self._mean(inside[1])))
            elif name == CHANCE:
                value = self._mean(inside[0])
            else:
                value = inside[0].sum(1 + self._axes.index(name), keepdims=True)
            self._atoms[number] = value
        return self._atoms[number]

    def _mean(self, values: Array) -> Array:
        return values.mean(1 + self._axes.index(CHANCE), keepdims=True)

    def _letter(self, letter: Letter) -> Array:
        if letter.kind == "name":
            return self._values[letter.key]
        inside = self.of(letter.inside)
        if letter.kind == "inv":
            return np.linalg.pinv(np.nan_to_num(inside)).astype(float)
        return self._mean(inside) if letter.kind == "E" else inside.swapaxes(-1, -2)


class Examples:
    def __init__(self, theory: Theory, space: Workspace) -> None:
        self._statement = theory.statement
        self._axes = [*theory.statement.counts, CHANCE]
        self._values: dict[str, Array] = {}
        with np.errstate(all="ignore"):
            for size in _SIZES:
                values = self._draw(theory, space, size)
                kept = np.flatnonzero(self._admissible(theory, space, values))
                if len(kept):
                    # Round numbers first: they are the ones a reader can check by hand.
                    ragged = sum(
                        _any(abs(v * 10 - (v * 10).round()) > 1e-6) for v in values.values()
                    )
                    kept = kept[np.argsort(np.asarray(ragged)[kept], kind="stable")]
                    kept = np.concatenate([kept[:_KEPT], kept[_KEPT:][-_KEPT:]])
                    self._values = {name: value[kept] for name, value in values.items()}
                    break

    def __bool__(self) -> bool:
        return bool(self._values)

    def _draw(self, theory: Theory, space: Workspace, size: int) -> dict[str, Array]:
        statement, algebra = self._statement, space.algebra
        draws = _DRAWS // 10 if statement.abstract else _DRAWS
        generator = np.random.RandomState(size)
        lengths = {index: size - place for place, index in enumerate(statement.counts)}
        lengths[CHANCE] = 8 if statement.abstract else 4
        fixed = {count: lengths[index] for index, count in statement.counts.items()}
        if statement.abstract:
            sides = [side for shape in statement.shapes.values() for side in shape]
            named = list(dict.fromkeys(side for side in sides if isinstance(side, str)))
            fixed = {side: 2 if place else 4 for place, side in enumerate(named)}
        for name in statement.vocabulary.latex:
            space.evaluator().name(name)
        values: dict[str, Array] = {}
        for number, atom in enumerate(algebra.atoms):
            if atom.kind != "symbol":
                continue
            shape = (draws, *(lengths[axis] if axis in atom.varies else 1 for axis in self._axes))
            if atom.name in fixed:
                pool: tuple[float, ...] = (fixed[atom.name],)
            elif atom.varies:
                pool = (-2, -1, 0, 1, 2, 3, 4)
            elif algebra.signs.of(GENERATORS[number]) & NEGATIVE:
                pool = _SMALL + _FRACTIONS
            else:
                pool = _SQUARES
            values[atom.name] = generator.choice(np.array(pool, dtype=float), shape)
        for number, value in reversed(theory.solution):
            if (atom := algebra.atoms[number]).kind == "symbol":
                solved = _Cases(space, values, self._axes).of(value)
                values[atom.name] = solved + np.zeros_like(values[atom.name])
        if statement.abstract:
            self._draw_matrices(space, values, fixed, generator, draws)
        return values

    def _draw_matrices(
        self,
        space: Workspace,
        values: dict[str, Array],
        sizes: dict[str, int],
        generator: np.random.RandomState,
        draws: int,
    ) -> None:
        statement = self._statement
        for name, shape in statement.shapes.items():
            rows, columns = (side if isinstance(side, int) else sizes[side] for side in shape)
            values[name] = generator.randint(-1, 4, (draws, 1, rows, columns)).astype(float)
            if name in statement.vocabulary.random:
                # Eight outcomes with uncorrelated entries and, in most cases, a mean of zero.
                bits = np.arange(8)[:, None] & (np.arange(rows * columns) % 7 + 1)
                noise = ((-1.0) ** np.bitwise_count(bits)).reshape(8, rows, columns)
                spread, shifted = generator.choice([0, 1, 4], (2, draws, 1, 1, 1))
                values[name] = values[name] * (shifted == 1) + noise * np.maximum(spread, 1)
        facts = [space.as_matrix(equation) for equation in space.equations(statement.facts)]
        for name, matrix in reversed(rewriting.solve(space.evaluator().words, facts)[0]):
            values[name] = _Cases(space, values, self._axes).of(matrix) + 0 * values[name]

    def _admissible(
        self, theory: Theory, space: Workspace, values: dict[str, Array]
    ) -> NDArray[np.bool_]:
        cases = _Cases(space, values, self._axes)
        refused = [_any(~np.isfinite(value)) for value in values.values()]
        for equation in space.equations(self._statement.facts):
            refused += [
                _any(~(abs(cases.of(p)) < 1e-9)) for p in _parts(space.difference(equation))
            ]
        for value, allowed in theory.assumed:
            numbers = cases.of(value)
            signs = np.where(numbers > 1e-6, POSITIVE, np.where(numbers < -1e-6, NEGATIVE, NULL))
            refused.append(_any(signs & allowed == 0))
        for matrix in space.evaluator().words.regular:
            refused.append(_any(abs(np.linalg.det(np.nan_to_num(cases.of(matrix)))) < 1e-6))
        return ~reduce(np.logical_or, refused)

    def against(self, space: Workspace, equation: Equation) -> str | None:
        """A case in which the sides differ, in words."""
        if not self._values:
            return None
        cases, left = _Cases(space, self._values, self._axes), space.evaluator().value(equation[0])
        difference = space.difference(equation)
        if isinstance(difference, Grid) and isinstance(left, Grid):
            left = space.evaluator().plus(
                left, space.evaluator().difference(difference, difference)
            )
        elif isinstance(difference, Matrix) and isinstance(left, Frac):
            left = Matrix({(): left}, None)
        lefts = _parts(left) * (len(_parts(difference)) if isinstance(left, Frac) else 1)
        with np.errstate(all="ignore"):
            for place, (part, gap) in enumerate(zip(lefts, _parts(difference), strict=True)):
                a, gaps = cases.of(part), cases.of(gap)
                if isinstance(part, Matrix) and not part.shape:
                    a = a * np.eye(gaps.shape[-1]) if gaps.shape[-1] == gaps.shape[-2] else a
                a, b = np.broadcast_arrays(a, a - gaps)
                wrong = np.argwhere(abs(a - b) > _TOLERANCE * (1 + abs(a) + abs(b)) * 100)
                if len(wrong):
                    at = tuple(wrong[0])
                    where = self._where(difference, place, at, a.shape)
                    given = self._given(equation, at[0])
                    sides = f"the left side is {_number(a[at])} and the right {_number(b[at])}."
                    return f"With {given}{where}, {sides}" if given else sides.capitalize()
        return None

    def _where(self, value: Value, place: int, at: tuple[int, ...], shape: tuple[int, ...]) -> str:
        where = "".join(
            f", {'in outcome' if axis == CHANCE else f'at {axis} ='} {at[n] + 1}"
            for n, axis in enumerate(self._axes, 1)
            if shape[n] > 1
        )
        if isinstance(value, Frac):
            return where
        row, column = divmod(place, len(value.entries[0])) if isinstance(value, Grid) else at[-2:]
        if isinstance(value, Grid) and any(isinstance(side, str) for side in value.shape or ()):
            return f"{where}, in entry {place + 1}"
        return f"{where}, in row {row + 1} and column {column + 1}"

    def _given(self, equation: Equation, case: int) -> str:
        statement = self._statement
        names = [name for side in equation for name in side.names()]
        for name in list(names):
            if name in statement.notation:
                names += statement.notation[name].names()
            elif name in statement.shapes and statement.explicit:
                names += statement.vocabulary.index_of
        shown = []
        for name in dict.fromkeys(names):
            if name not in self._values:
                continue
            value = self._values[name][case]
            if name in statement.shapes and name in statement.vocabulary.random:
                shown.append(f"a random {name}")
            elif name in statement.vocabulary.random and name not in statement.vocabulary.index_of:
                shown.append(f"{name} = {_array(value.ravel())} in four equally likely outcomes")
            else:
                shown.append(f"{name} = {_array(value.squeeze())}")
        return ", ".join(shown)


def _parts(value: Value) -> list[Frac | Matrix]:
    return [value] if isinstance(value, Matrix) else [*entries(value)]


def _any(flags: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each case, whether any of its flags is set."""
    return np.asarray(flags.reshape(len(flags), -1).any(axis=1))


def _number(value: float) -> str:
    return f"{round(float(value), 9) + 0.0:.6g}"


def _array(values: Array) -> str:
    return f"({', '.join(map(_array, values))})" if values.ndim else _number(float(values))
