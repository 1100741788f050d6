"""Exact fractions of polynomials in atoms, with every operation metered and capped in size."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast

from linlab.proofs import memory
from linlab.proofs.algebra.polynomials import GENERATORS, MAX_ATOMS, Poly, integer
from linlab.proofs.faults import Meter, TooLarge

MAX_TERMS = 1_000
MAX_EXPONENT = 100
MAX_DEGREE = 200
MAX_BITS = 256
# Past these a polynomial is left unfactored, which can refuse a step but never accept one.
FACTOR_TERMS = 60
FACTOR_DEGREE = 12

_ONE = integer(1)
_Operation = TypeVar("_Operation", bound=Callable[..., Any])
_RESULTS = memory.Table()


class Frac(NamedTuple):
    """In lowest terms, with no root squared and a denominator that leads with a plus."""

    num: Poly
    den: Poly = _ONE

    def negated(self) -> Frac:
        return Frac(-self.num, self.den)

    def rational(self) -> Fraction | None:
        if not (self.num.is_constant and self.den.is_constant):
            return None
        return Fraction(self.num.lead, self.den.lead)

    @memory.cached
    def key(self) -> str:
        return f"({self.num.text})/({self.den.text})"


def constant(value: Fraction | int) -> Frac:
    return Frac(integer(value.numerator), integer(value.denominator))


ZERO = constant(0)
ONE = constant(1)
MINUS_ONE = constant(-1)


class Atom(NamedTuple):
    """Something that polynomials treat as a variable.

    `kind` is symbol; root; log; exp; moment, the sum or expectation of one monomial; total, a sum
    or expectation that may not be expanded; or Cov, likewise. For a moment or a total, `name` is
    the index it runs over, or EXPECTATION_INDEX. `varies` holds the indices the atom depends on,
    and `inner` every atom inside it.
    """

    kind: str
    name: str
    args: tuple[Frac, ...]
    varies: frozenset[str]
    inner: frozenset[int]


EXPECTATION_INDEX = "E"


def remembered(operation: _Operation) -> _Operation:
    """For an operation that knows nothing of the atoms but what is under each root."""

    @wraps(operation)
    def recall(ring: Ring, *operands: object) -> object:
        key, meter = (operation, ring.roots, *operands), ring.meter
        if (known := _RESULTS.get(key)) is not None:
            if known[1]:  # or an empty meter would refuse what was free at first
                meter.charge(known[1])
            return known[0]
        left = meter.left
        result = operation(ring, *operands)
        _RESULTS.keep(key, (result, left - meter.left))
        return result

    return cast("_Operation", recall)


class Ring:
    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        self.atoms: list[Atom] = []
        self.numbers: dict[tuple[str, str, tuple[Frac, ...]], int] = {}
        self.roots: tuple[tuple[int, Poly], ...] = ()  # each with what is under it, the last first
        self._reach: dict[Poly, frozenset[int]] = {}
        self._varies: dict[Frac, frozenset[str]] = {}
        self._linear: dict[Poly, list[tuple[int, Poly]]] = {}

    def atom(
        self, kind: str, name: str, args: tuple[Frac, ...] = (), varies: Iterable[str] = ()
    ) -> Frac:
        key = (kind, name, args)
        if key not in self.numbers:
            if len(self.atoms) == MAX_ATOMS:
                raise TooLarge("it holds too many different sums and roots")
            inner = frozenset(a for arg in args for part in arg for a in self.reach(part))
            self.adopt(Atom(kind, name, args, frozenset(varies), inner))
        return Frac(GENERATORS[self.numbers[key]])

    def adopt(self, atom: Atom) -> None:
        """Gives a new atom the next number."""
        self.numbers[atom[:3]] = len(self.atoms)
        if atom.kind == "root":
            self.roots = ((len(self.atoms), atom.args[0].num), *self.roots)
        self.atoms.append(atom)

    def degrees(self, poly: Poly) -> dict[int, int]:
        """The atoms written in a polynomial, each with its highest power."""
        self.meter.charge(8 + poly.size // 8)
        return poly.degrees

    def reach(self, poly: Poly) -> frozenset[int]:
        """The atoms written in a polynomial and all those inside them."""
        self.meter.charge(8 + poly.size // 8)
        if poly not in self._reach:
            written = poly.degrees
            self._reach[poly] = frozenset(written).union(*[self.atoms[a].inner for a in written])
        return self._reach[poly]

    def has_root(self, poly: Poly) -> bool:
        return any(self.atoms[atom].kind == "root" for atom in poly.degrees)

    def rooted_atom(self, number: int) -> int | None:
        """The atom of which this one is the root, if there is one."""
        kind, _, args, _, _ = self.atoms[number]
        inside = args[0].num.degrees if kind == "root" else ()
        return next((atom for atom in inside if args[0].num == GENERATORS[atom]), None)

    def varies(self, value: Frac) -> frozenset[str]:
        num, den = value
        self.meter.charge(16 + num.size // 8 + den.size // 8)
        if value not in self._varies:
            written = [*num.degrees, *den.degrees]
            self._varies[value] = frozenset().union(*[self.atoms[a].varies for a in written])
        return self._varies[value]

    def linear_atoms(self, poly: Poly) -> list[tuple[int, Poly]]:
        """The atoms that it may be solved for, each with its coefficient: those of degree one that
        are inside no other, and vary with all the indices that it has.
        """
        if poly not in self._linear:
            written = [self.atoms[atom] for atom in poly.degrees]
            held = frozenset().union(*[atom.inner for atom in written])
            varies = frozenset().union(*[atom.varies for atom in written])
            self._linear[poly] = [
                (atom, poly.derivative(atom))
                for atom, degree in poly.degrees.items()
                if degree == 1 and atom not in held and self.atoms[atom].varies == varies
            ]
        return self._linear[poly]

    @remembered
    def coefficients(self, poly: Poly, atom: int) -> tuple[Poly, ...]:
        """The coefficients of the atom's powers, from the constant up."""
        found = []
        while not poly.is_zero:
            self.meter.charge(4 + poly.size // 2)
            poly, rest = divmod(poly, GENERATORS[atom])
            found.append(rest)
        return tuple(found)

    def times(self, a: Poly, b: Poly) -> Poly:
        pairs = a.size * b.size
        if pairs > 20 * MAX_TERMS:
            raise TooLarge("an expression has too many terms once multiplied out")
        self.meter.charge(3 + pairs // 4)
        return a * b

    def gcd(self, a: Poly, b: Poly) -> Poly:
        if a.size > 1 and b.size > 1:
            degree = max(a.degree, b.degree)
            self.meter.charge(40 + (a.size + b.size) * degree * degree // 4)
        return a.gcd(b)

    def tidy(self, poly: Poly) -> Poly:
        """Replaces each squared root by what is under it, and enforces the caps."""
        self.meter.charge(6 + poly.size // 2)
        if poly.size > MAX_TERMS:
            raise TooLarge("an expression has too many terms once multiplied out")
        if poly.is_zero:
            return poly
        if poly.bits > MAX_BITS:
            raise TooLarge("a number is too big")
        if poly.degree > MAX_DEGREE:
            raise TooLarge("a power is too high")
        for root, radicand in self.roots:
            if poly.degree > 1 and poly.degrees.get(root, 0) > 1:
                high, low = divmod(poly, GENERATORS[root] ** 2)
                return self.tidy(low + self.times(high, radicand))
        return poly

    def fraction(self, num: Poly, den: Poly) -> Frac:
        return Frac(self.tidy(num)) if den.is_one else self._quotient(num, den)

    @remembered
    def _quotient(self, num: Poly, den: Poly) -> Frac:
        num, den = self.tidy(num), self.tidy(den)
        if den.is_zero:
            raise ZeroDivisionError
        common = self.gcd(num, den)
        if den.lead < 0:
            common = -common
        return Frac(num, den) if common.is_one else Frac(num / common, den / common)

    def add(self, a: Frac, b: Frac) -> Frac:
        return self.fraction(a.num + b.num, a.den) if a.den is b.den else self._sum(a, b)

    @remembered
    def _sum(self, a: Frac, b: Frac) -> Frac:
        common = self.gcd(a.den, b.den)
        for_a, for_b = b.den / common, a.den / common
        num = self.times(a.num, for_a) + self.times(b.num, for_b)
        return self.fraction(num, self.times(a.den, for_a))

    def add_all(self, terms: Iterable[Frac]) -> Frac:
        total = ZERO
        for term in terms:
            total = term if total == ZERO else self.add(total, term)
        return total

    def subtract(self, a: Frac, b: Frac) -> Frac:
        return self.add(a, b.negated())

    def multiply(self, a: Frac, b: Frac) -> Frac:
        if a == ONE or b == ONE:
            return b if a == ONE else a
        return self._product(a, b)

    @remembered
    def _product(self, a: Frac, b: Frac) -> Frac:
        return self.fraction(self.times(a.num, b.num), self.times(a.den, b.den))

    @remembered
    def divide(self, a: Frac, b: Frac) -> Frac:
        """The caller answers for `b` not being zero."""
        return self.fraction(self.times(a.num, b.den), self.times(a.den, b.num))

    @remembered
    def power(self, base: Frac, exponent: int) -> Frac:
        result = ONE
        for _ in range(abs(exponent)):
            result = self.multiply(result, base)
        return result if exponent >= 0 else self.divide(ONE, result)

    @remembered
    def factor(self, poly: Poly) -> tuple[int, list[tuple[Poly, int]]]:
        """An integer and powers of polynomials that lead with a plus, whose product is `poly`."""
        if poly.is_constant:
            return poly.lead, []
        monomial = poly.common_term() if poly.lead > 0 else -poly.common_term()
        content, rest = monomial.lead, poly / monomial
        factors = [(GENERATORS[a], power) for a, power in self.degrees(monomial).items()]
        degree = rest.degree
        if degree == 0:
            return content, factors
        if degree == 1 or degree > FACTOR_DEGREE or rest.size > FACTOR_TERMS:
            return content, [*factors, (rest, 1)]
        self.meter.charge(200 + 10 * rest.size * degree)
        unit, more = rest.factors()
        return content * unit, factors + more

    def describe(self, poly: Poly) -> str:
        """The polynomial as a student would type it."""

        def atom_text(match: re.Match[str]) -> str:
            atom = self.atoms[int(match[1])]
            if atom.kind == "symbol":
                return atom.name
            inside = ", ".join(
                self.describe(num) if den.is_one else self.describe_quotient(num, den)
                for num, den in atom.args
            )
            summed = "E" if atom.name == EXPECTATION_INDEX else "sum"
            function = {"root": "sqrt", "moment": summed, "total": summed}.get(atom.kind, atom.kind)
            return f"{function}({inside})"

        return re.sub(r"v(\d+)", atom_text, poly.text)

    def describe_quotient(self, num: Poly, den: Poly) -> str:
        return f"({self.describe(num)})/({self.describe(den)})"
