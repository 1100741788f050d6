"""Exact values read as floating-point numbers, in many cases at once."""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from linlab.proofs.evaluation import Value
from linlab.proofs.ring import CHANCE, Frac, Poly
from linlab.proofs.statement import Statement
from linlab.proofs.words import Letter, Matrix
from linlab.proofs.workspace import Workspace, entries

Array = NDArray[np.float64]
Values = dict[str, Array]


def axes(statement: Statement) -> list[str]:
    return [*statement.counts, CHANCE]


def parts(value: Value) -> list[Frac | Matrix]:
    return [value] if isinstance(value, Matrix) else [*entries(value)]


class Cases:
    """Values of names in many cases at once. Axis 0 numbers the cases, and each index, and chance,
    has an axis. Matrices known by name have two more.
    """

    def __init__(self, space: Workspace, values: Values) -> None:
        self._algebra = space.algebra
        self._values = values
        self._axes = axes(space.statement)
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
