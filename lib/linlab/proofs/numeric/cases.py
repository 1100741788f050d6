"""Exact values read as floating-point numbers, in many cases at once."""

import math
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linlab.proofs.algebra.evaluation import Value
from linlab.proofs.algebra.polynomials import Poly
from linlab.proofs.algebra.prover import Prover, entries
from linlab.proofs.algebra.ring import EXPECTATION_INDEX, ONE, Frac
from linlab.proofs.algebra.stacks import MAX_BLOCKS, place_of
from linlab.proofs.algebra.symbolic_matrices import Letter, Matrix, Word
from linlab.proofs.faults import Meter
from linlab.proofs.syntax.increments import changed_by
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem
from linlab.proofs.syntax.tree import FREE

Array = NDArray[Any]  # real, or complex where it carries a derivative
Values = dict[str, Array]

_ROUNDING = 1e-14
_BLOCK_ROWS = 4  # no named side is longer in any case

SLACK = ("slack 1", "slack 2", "slack 3")


def axes(theorem: ParsedTheorem) -> list[str]:
    return [*theorem.counts, EXPECTATION_INDEX]


def any_number(name: str) -> float:
    """The value of a student's own variable: arbitrary, but the same on every machine."""
    return 1.3 + sum(map(ord, name)) * 0.6180339 % 1


def parts(value: Value) -> list[Frac | Matrix]:
    return [value] if isinstance(value, Matrix) else [*entries(value)]


def _middle(values: Array) -> np.float64:
    """A median, at a tenth of the cost of NumPy's on so few numbers."""
    return np.float64(np.sort(values, axis=None)[values.size // 2])


class Cases:
    """Values of names in many cases at once. Axis 0 numbers the cases, and each index, and chance,
    has an axis. Matrices known by name have two more.
    """

    def __init__(self, prover: Prover, values: Values, is_metered: bool = True) -> None:
        self._algebra = prover.algebra
        self._meter = prover.algebra.meter if is_metered else Meter(sys.maxsize)
        self._values = values
        self._axes = axes(prover.theorem)
        self._atoms: dict[int, Array] = {}
        self._sizes: dict[int, np.float64] = {}
        self._words: dict[Word, Array] = {}
        self._one = np.array(1.0, ndmin=len(self._axes) + 1)

    def take_over(self, other: "Cases") -> None:
        """Starts from what another has worked out, in these cases and of atoms that both have."""
        self._atoms, self._sizes, self._words = {**other._atoms}, {**other._sizes}, {**other._words}

    def of(self, value: Frac | Matrix) -> Array:
        if isinstance(value, Frac):
            top = self._poly(value.num)
            return top if value.den.is_one else top / self._poly(value.den)
        products = {w: self._word(w) for w in value.terms if w}
        side = next((product.shape[-1] for product in products.values()), 1)
        total = np.zeros((1,) * (len(self._axes) + 3))
        for word, weight in value.terms.items():
            term = products[word] if word else np.eye(side)
            total = total + (term if weight == ONE else self.of(weight)[..., None, None] * term)
        return total

    def rounding(self, value: Frac | Matrix) -> float:
        """A bound on the rounding error in a value, whose terms may be large and cancel."""
        if isinstance(value, Matrix):
            products = ((w, abs(self._word(w)).max() if w else 1) for w in value.terms)
            return sum(self.rounding(value.terms[w]) * float(size) for w, size in products)
        size: Any = 0
        for coefficient, powers in value.num.terms:
            term: Any = abs(coefficient)
            for atom, power in powers:
                term *= self._size(atom) ** power
            size += term
        below = 1 if value.den.is_one else _middle(abs(self._poly(value.den)))
        error = float(_ROUNDING * size / below)
        return error if math.isfinite(error) else 0

    def _size(self, atom: int) -> np.float64:
        if atom not in self._sizes:
            self._sizes[atom] = abs(self._atom(atom)).max()
        return self._sizes[atom]

    def _poly(self, poly: Poly) -> Array:
        if poly.is_one:
            return self._one
        self._meter.charge(20 * poly.size)
        total: Any = None
        for coefficient, powers in poly.terms:
            term: Any = None if coefficient == 1 and powers else float(coefficient)
            for atom, power in powers:
                factor = self._atom(atom) if power == 1 else self._atom(atom) ** power
                term = factor if term is None else term * factor
            total = term if total is None else total + term
        return float(poly.lead) * self._one if poly.is_constant else total

    def _atom(self, number: int) -> Array:
        if number not in self._atoms:
            kind, name, args, _, _ = self._algebra.atoms[number]
            inside = [self.of(arg) for arg in args]
            if kind == "symbol":
                value = self._one * any_number(name) if name[0] == FREE else self._values[name]
            elif kind == "root":
                value = np.sqrt(inside[0])
            elif kind in ("log", "exp"):
                value = np.log(inside[0]) if kind == "log" else np.exp(inside[0])
            elif kind == "Cov":
                value = self._covariance(*inside)
            elif name == EXPECTATION_INDEX:
                value = self._mean(inside[0])
            else:
                value = self._total(name, inside[0])
            self._atoms[number] = value
        return self._atoms[number]

    def _total(self, index: str, terms: Array) -> Array:
        axis = 1 + self._axes.index(index)
        if index in self._algebra.outer_of:
            # Groups differ in size, so the later entries of a small one are left out.
            places = np.arange(terms.shape[axis]).reshape(
                [-1 if n == axis else 1 for n in range(terms.ndim)]
            )
            terms = terms * (places < self.of(self._algebra.counts[index]).real)
        return terms.sum(axis, keepdims=True)

    def _covariance(self, a: Array, b: Array) -> Array:
        """A covariance that only the facts define. Where SLACK is given, it may be anything."""
        value = self._mean(a * (b - self._mean(b)))
        for name, feature in zip(SLACK, (a * b, a + b, (a * b) ** 2 / 20), strict=True):
            value = value + self._values.get(name, 0) * self._mean(feature)
        return value

    def _mean(self, values: Array) -> Array:
        axis = 1 + self._axes.index(EXPECTATION_INDEX)
        return np.asarray(values.sum(axis, keepdims=True) / values.shape[axis])

    def _word(self, word: Word) -> Array:
        if word not in self._words:
            self._meter.charge(60)
            if len(word) == 1:
                self._words[word] = self._letter(word[0])
            else:
                self._words[word] = self._word(word[:-1]) @ self._word(word[-1:])
        return self._words[word]

    def _block(self, place: int, side: int | str) -> Array:
        """What puts a block with this many rows into its stack."""
        size = side if isinstance(side, int) else round(self._values[side].flat[0].real)
        rows = np.eye(MAX_BLOCKS * _BLOCK_ROWS, size, -place * _BLOCK_ROWS)
        return rows * self._one[..., None, None]

    def _letter(self, letter: Letter) -> Array:
        if letter.kind == "name" and (changed := changed_by(letter)):
            return np.cos(any_number(letter) * self._values[changed].real)
        if letter.kind == "name":
            place = place_of(letter)
            return self._values[letter] if place is None else self._block(place, letter.shape[1])
        inside = self.of(letter.inside)
        if letter.kind == "inv":
            inside = np.nan_to_num(inside)
            singular = abs(np.linalg.det(inside))[..., None, None] < 1e-12
            return np.linalg.inv(np.where(singular, np.eye(inside.shape[-1]), inside))
        if letter.kind == "rank":
            ranks = np.linalg.matrix_rank(np.nan_to_num(inside.real), tol=1e-6)
            return np.asarray(ranks, float)[..., None, None]
        if letter.kind == "tr":
            return np.trace(inside, axis1=-2, axis2=-1)[..., None, None]
        return self._mean(inside) if letter.kind == "E" else inside.swapaxes(-1, -2)
