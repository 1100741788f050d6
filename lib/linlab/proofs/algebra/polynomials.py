"""Integer polynomials in numbered atoms, with each operation done only once.

Proofs of one theorem are made of the same few hundred small polynomials. So there is one object for
each, which is its own key, and which keeps what has been worked out about it.

FLINT does the arithmetic, but for the simplest on a few terms: that takes less time than to ask
FLINT what is in its answer.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from functools import cache, partial
from typing import Any
from weakref import ref

import flint

from linlab.proofs import memory
from linlab.proofs.algebra.monomials import (
    MAX_ATOMS,
    MAX_POWER,
    Powers,
    common,
    divides,
    packed,
    unpacked,
)

_FEW = 24  # terms

_Terms = tuple[
    tuple[int, int], ...
]  # packed monomials, the greatest first, with their coefficients


@cache
def _context(atoms: int) -> Any:
    return flint.fmpz_mpoly_ctx.get(("v", atoms), "lex")


_ATOMS = _context(MAX_ATOMS).gens()


class _Key:
    """FLINT's polynomial, made hashable."""

    __slots__ = ("_hash", "raw")

    def __init__(self, raw: Any, coefficients: list[int], degrees: dict[int, int]) -> None:
        self.raw = raw
        self._hash = hash((*coefficients, *degrees.items()))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Key) and bool(self.raw == other.raw)


class Poly:
    """`size` counts the terms, `lead` is the first one's coefficient, and `degree` the total."""

    def __init__(self, few: _Terms | None, coefficients: list[int], degree: int) -> None:
        self._few, self._coefficients, self.degree = few, coefficients, degree
        self.size = size = len(coefficients)
        self.lead = lead = coefficients[0] if size else 0
        self.bits = max(map(int.bit_length, coefficients)) if size > 1 else lead.bit_length()
        self.is_zero = not size
        self.is_constant = degree <= 0
        self.is_one = degree == 0 and lead == 1
        memory.weigh(size)

    @memory.lazy
    def degrees(self) -> dict[int, int]:
        """The atoms that are written in it, in order, each with its highest power."""
        return dict(sorted([power for _, powers in self.terms for power in powers]))

    @memory.lazy
    def _raw(self) -> Any:
        terms = (
            math.prod([_ATOMS[a] ** p for a, p in powers], start=c) for c, powers in self.terms
        )
        return sum(terms, _context(MAX_ATOMS).constant(0))

    @memory.lazy
    def terms(self) -> list[tuple[int, Powers]]:
        """Each term's coefficient and powers."""
        if self._few is not None:
            return [(c, unpacked(m)) for m, c in self._few]
        return list(zip(self._coefficients, _powers(self._raw, [*self.degrees]), strict=True))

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
        if self._few is None:
            return _from_flint(-self._raw, self.degrees)
        return _from_terms(tuple([(m, -c) for m, c in self._few]))

    @memory.cached
    def __add__(self, other: Poly) -> Poly:
        return self._joined(other, 1) if self.size else other

    @memory.cached
    def __sub__(self, other: Poly) -> Poly:
        return self._joined(other, -1)

    def _joined(self, other: Poly, sign: int) -> Poly:
        if other.is_zero:
            return self
        if self._few is None or other._few is None or self.size + other.size > _FEW:
            return _from_flint(self._raw + sign * other._raw, {*self.degrees, *other.degrees})
        total = dict(self._few)
        for m, c in other._few:
            total[m] = total.get(m, 0) + sign * c
        return _collected(total)

    @memory.cached
    def __mul__(self, other: Poly) -> Poly:
        if self.is_one or other.is_zero:
            return other
        if other.is_one or self.is_zero:
            return self
        is_small = _is_small(self.size * other.size, self.degree + other.degree)
        if self._few is None or other._few is None or not is_small:
            return _from_flint(self._raw * other._raw, {*self.degrees, *other.degrees})
        total: dict[int, int] = {}
        for m, c in self._few:
            for n, d in other._few:
                total[m + n] = total.get(m + n, 0) + c * d
        return _collected(total)

    @memory.cached
    def __pow__(self, power: int) -> Poly:
        if power > 2:
            return _from_flint(self._raw**power, self.degrees)
        return (integer(1), self)[power] if power < 2 else self * self

    @memory.cached
    def __truediv__(self, factor: Poly) -> Poly:
        if factor.is_one or self.is_zero:
            return self
        if factor is self:
            return integer(1)
        if self._few is None or factor._few is None or factor.size != 1:
            return _from_flint(self._raw / factor._raw, self.degrees)
        ((n, d),) = factor._few
        return _from_terms(tuple([(m - n, c // d) for m, c in self._few]))

    @memory.cached
    def __divmod__(self, divisor: Poly) -> tuple[Poly, Poly]:
        if self._few is None or divisor._few is None or divisor.size != 1 or divisor.lead != 1:
            whole, rest = divmod(self._raw, divisor._raw)
            atoms = {*self.degrees, *divisor.degrees}
            return _from_flint(whole, atoms), _from_flint(rest, atoms)
        n, above, below = divisor._few[0][0], [], []
        for m, c in self._few:
            if divides(n, m):
                above.append((m - n, c))
            else:
                below.append((m, c))
        return _from_terms(tuple(above)), _from_terms(tuple(below))

    @memory.cached
    def derivative(self, atom: int) -> Poly:
        if self._few is None:
            return _from_flint(self._raw.derivative(atom), self.degrees)
        n = packed([(atom, 1)])
        having = [(m, c) for m, c in self._few if divides(n, m)]
        return _from_terms(tuple([(m - n, c * dict(unpacked(m))[atom]) for m, c in having]))

    @memory.cached
    def gcd(self, other: Poly) -> Poly:
        if self.is_one or other.is_one:
            return self if self.is_one else other
        if self.is_zero or other.is_zero or self is other:
            both = self or other
            return -both if both.lead < 0 else both
        if (
            self._few
            and other._few
            and (self._shares_only_a_term(other) or other._shares_only_a_term(self))
        ):
            return _common_term(self._few + other._few)
        return _from_flint(self._raw.gcd(other._raw), self.degrees)

    def _shares_only_a_term(self, other: Poly) -> bool:
        """Whether it plainly has at most a term in common with another: a common factor divides
        each of its coefficients in the atoms that the other lacks, and one of those is a term.
        """
        if self.size == 1:
            return True
        parts = [[p for p in powers if p[0] not in other.degrees] for _, powers in self.terms]
        return any(parts.count(part) == 1 for part in parts)

    def _is_irreducible(self) -> bool:
        """Whether it plainly is, as x A + B is if A or B is one term and nothing divides both."""
        if not self._few or self.lead < 0 or not self.common_term().is_one:
            return False
        linear = (packed([power]) for power in self.degrees.items() if power[1] == 1)
        return any(sum([divides(x, m) for m, _ in self._few]) in (1, self.size - 1) for x in linear)

    @memory.cached
    def common_term(self) -> Poly:
        """The greatest term that divides all of them."""
        if not self._few:
            return _from_flint(self._raw.term_content(), self.degrees)
        return _common_term(self._few)

    @memory.cached
    def factors(self) -> tuple[int, list[tuple[Poly, int]]]:
        if self._is_irreducible():
            return 1, [(self, 1)]
        atoms = [*self.degrees]
        try:
            content, factors = _in_own_atoms(self._raw, atoms).factor()
        except OverflowError:
            # python-flint 0.9 cannot sort factors whose coefficients exceed a C int.
            return 1, [(self, 1)]
        if content == 1 and [n for _, n in factors] == [1]:
            return 1, [(self, 1)]
        back, context = dict(enumerate(atoms)), _context(MAX_ATOMS)
        powers = [(factor.project_to_context(context, back), int(n)) for factor, n in factors]
        return int(content), [(_from_flint(factor, atoms), n) for factor, n in powers]


# A WeakValueDictionary takes several times as long.
_IN_USE: dict[Hashable, ref[Poly]] = {}


def _in_use(key: Hashable) -> Poly | None:
    reference = _IN_USE.get(key)
    return None if reference is None else reference()


def _noted(key: Hashable, poly: Poly) -> Poly:
    _IN_USE[key] = ref(poly, partial(_IN_USE.pop, key))
    return poly


def _is_small(size: int, degree: int) -> bool:
    return size <= _FEW and degree <= MAX_POWER


def _from_terms(few: _Terms) -> Poly:
    """The one object for a small polynomial."""
    if (known := _in_use(few)) is None:
        degree = max([m & MAX_POWER for m, _ in few]) if few else -1
        known = _noted(few, Poly(few, [c for _, c in few], degree))
    return known


def _collected(total: dict[int, int]) -> Poly:
    return _from_terms(tuple(sorted([term for term in total.items() if term[1]], reverse=True)))


def _common_term(few: _Terms) -> Poly:
    monomials, coefficients = zip(*few, strict=True)
    return _from_terms(((common(monomials), math.gcd(*coefficients)),))


def _from_flint(raw: Any, atoms: Iterable[int]) -> Poly:
    """The one object for a polynomial that has at most these atoms."""
    coefficients, degree = list(map(int, raw.coeffs())), int(raw.total_degree())
    if _is_small(len(coefficients), degree):
        powers = _powers(raw, sorted(atoms)) if degree > 0 else [()] * len(coefficients)
        return _from_terms(tuple(zip(map(packed, powers), coefficients, strict=True)))
    highest = raw.degrees()
    degrees = {atom: power for atom in sorted(atoms) if (power := int(highest[atom]))}
    key = _Key(raw, coefficients, degrees)
    if (known := _in_use(key)) is None:
        known = _noted(key, Poly(None, coefficients, degree))
        known._raw, known.degrees = raw, degrees
    return known


def _in_own_atoms(raw: Any, atoms: list[int]) -> Any:
    """FLINT's time grows with the number of variables, even of those that are not used."""
    return raw.project_to_context(_context(len(atoms)), {a: n for n, a in enumerate(atoms)})


def _powers(raw: Any, atoms: list[int]) -> list[Powers]:
    rows = (map(int, row) for row in _in_own_atoms(raw, atoms).monoms())
    return [tuple([p for p in zip(atoms, row, strict=True) if p[1]]) for row in rows]


@memory.cached
def integer(value: int) -> Poly:
    return _from_terms(((0, value),) if value else ())


GENERATORS = tuple(_from_terms(((packed([(atom, 1)]), 1),)) for atom in range(MAX_ATOMS))
