"""Integer polynomials in numbered atoms: FLINT's, with each operation done only once.

Proofs of one theorem are made of the same few hundred small polynomials. So there is one object for
each, which is its own key, and which keeps what has been worked out about it.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, partial
from typing import Any
from weakref import ref

import flint

from linlab.proofs import memory

MAX_ATOMS = 96

Powers = tuple[tuple[int, int], ...]  # atoms, each with its power


@cache
def _context(atoms: int) -> Any:
    return flint.fmpz_mpoly_ctx.get(("v", atoms), "lex")


_CONTEXT = _context(MAX_ATOMS)


class _Key:
    """FLINT's polynomial, made hashable."""

    __slots__ = ("_hash", "coefficients", "degrees", "raw")

    def __init__(self, raw: Any, degrees: dict[int, int]) -> None:
        self.raw, self.degrees = raw, degrees
        self.coefficients = tuple(map(int, raw.coeffs()))
        self._hash = hash((self.coefficients, *degrees.items()))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: Any) -> bool:
        return bool(self.raw == other.raw)


class Poly:
    """`size` counts the terms, `lead` is the first one's coefficient, and `degree` the total.
    `degrees` holds the atoms that are written in it, in order, each with its highest power.
    """

    def __init__(self, key: _Key) -> None:
        self._raw, self._coefficients, self.degrees = key.raw, key.coefficients, key.degrees
        self.size = len(key.coefficients)
        self.degree = int(key.raw.total_degree())
        self.lead = key.coefficients[0] if self.size else 0
        self.bits = max(map(int.bit_length, key.coefficients), default=0)
        self.is_zero = not self.size
        self.is_constant = self.degree <= 0
        self.is_one = self.is_constant and self.lead == 1

    def _in_own_atoms(self) -> Any:
        """FLINT's time grows with the number of variables, even of those that are not used."""
        context = _context(len(self.degrees))
        return self._raw.project_to_context(context, {a: n for n, a in enumerate(self.degrees)})

    @memory.lazy
    def terms(self) -> list[tuple[int, Powers]]:
        """Each term's coefficient and powers."""
        if self.size < 2:
            return [(self.lead, tuple(self.degrees.items()))] * self.size
        rows = (map(int, row) for row in self._in_own_atoms().monoms())
        powers = [tuple([p for p in zip(self.degrees, row, strict=True) if p[1]]) for row in rows]
        return list(zip(self._coefficients, powers, strict=True))

    @memory.lazy
    def text(self) -> str:
        """As in `2*v0^2 - v3`. python-flint 0.9 never frees the text that it prints."""
        terms = []
        for coefficient, powers in self.terms:
            factors = [f"v{atom}^{power}" if power > 1 else f"v{atom}" for atom, power in powers]
            number = [] if factors and abs(coefficient) == 1 else [str(abs(coefficient))]
            terms.append("-" * (coefficient < 0) + "*".join(number + factors))
        return " + ".join(terms).replace("+ -", "- ") or "0"

    def __bool__(self) -> bool:
        return not self.is_zero

    @memory.cached
    def __neg__(self) -> Poly:
        return _with_degrees(-self._raw, self.degrees)

    @memory.cached
    def __add__(self, other: Poly) -> Poly:
        if self.is_zero or other.is_zero:
            return other if self.is_zero else self
        return self._joined(other, self._raw + other._raw)

    @memory.cached
    def __sub__(self, other: Poly) -> Poly:
        return self._joined(other, self._raw - other._raw)

    def _joined(self, other: Poly, raw: Any) -> Poly:
        """A sum or a difference. Unless terms have met, it has every power that the two have."""
        degrees = {**self.degrees, **other.degrees}
        if len(raw) < self.size + other.size:
            return _poly(raw, degrees)
        own = self.degrees
        return _with_degrees(raw, {a: max(d, own.get(a, 0)) for a, d in sorted(degrees.items())})

    @memory.cached
    def __mul__(self, other: Poly) -> Poly:
        if self.is_one or other.is_zero:
            return other
        if other.is_one or self.is_zero:
            return self
        return _with_degrees(self._raw * other._raw, self._degrees_times(other, 1))

    @memory.cached
    def __pow__(self, power: int) -> Poly:
        if power == 1:
            return self
        return _with_degrees(self._raw**power, self._degrees_times(self, power - 1))

    @memory.cached
    def __truediv__(self, factor: Poly) -> Poly:
        if factor.is_one or self.is_zero:
            return self
        return _with_degrees(self._raw / factor._raw, self._degrees_times(factor, -1))

    def _degrees_times(self, other: Poly, power: int) -> dict[int, int]:
        """Those of the product with a power of another. Asking FLINT takes far longer."""
        degrees = {**self.degrees}
        for atom, degree in other.degrees.items():
            degrees[atom] = degrees.get(atom, 0) + power * degree
        return {atom: degree for atom, degree in sorted(degrees.items()) if degree}

    @memory.cached
    def __divmod__(self, divisor: Poly) -> tuple[Poly, Poly]:
        whole, rest = divmod(self._raw, divisor._raw)
        if not len(whole):
            return integer(0), self
        if not len(rest):
            return _with_degrees(whole, self._degrees_times(divisor, -1)), integer(0)
        atoms = {*self.degrees, *divisor.degrees}
        return _poly(whole, atoms), _poly(rest, atoms)

    @memory.cached
    def derivative(self, atom: int) -> Poly:
        return _poly(self._raw.derivative(atom), self.degrees)

    @memory.cached
    def gcd(self, other: Poly) -> Poly:
        if self.is_one or other.is_one:
            return self if self.is_one else other
        return _poly(self._raw.gcd(other._raw), {*self.degrees, *other.degrees})

    @memory.cached
    def common_term(self) -> Poly:
        """The greatest term that divides all of them."""
        if self.size == 1:
            return self if self.lead > 0 else -self
        return _poly(self._raw.term_content(), self.degrees)

    @memory.cached
    def factors(self) -> tuple[int, list[tuple[Poly, int]]]:
        try:
            content, factors = self._in_own_atoms().factor()
        except OverflowError:
            # python-flint 0.9 cannot sort factors whose coefficients exceed a C int.
            return 1, [(self, 1)]
        back = dict(enumerate(self.degrees))
        powers = [(factor.project_to_context(_CONTEXT, back), int(n)) for factor, n in factors]
        return int(content), [(_poly(factor, self.degrees), n) for factor, n in powers]


# A WeakValueDictionary takes several times as long.
_IN_USE: dict[_Key, ref[Poly]] = {}


def _poly(raw: Any, atoms: Iterable[int]) -> Poly:
    """The one object for a polynomial that has at most these atoms."""
    powers = () if len(raw) < 2 and raw.is_constant() else raw.degrees()
    return _with_degrees(raw, {a: d for a in sorted(atoms) if powers and (d := int(powers[a]))})


def _with_degrees(raw: Any, degrees: dict[int, int]) -> Poly:
    key = _Key(raw, degrees)
    if (reference := _IN_USE.get(key)) is None or (known := reference()) is None:
        known = Poly(key)
        _IN_USE[key] = ref(known, partial(_IN_USE.pop, key))
        memory.weigh(known.size)
    return known


@memory.cached
def integer(value: int) -> Poly:
    return _poly(_CONTEXT.constant(value), ())


GENERATORS = tuple(_poly(raw, [atom]) for atom, raw in enumerate(_CONTEXT.gens()))
