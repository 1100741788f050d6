"""What can be proved about a sign from the assumptions and all the facts.

A sign is the set of values still possible, as bits. Every rule here only removes values that
cannot occur, so "unknown" is always a safe answer.

Signs need no citation, so they must never give away an equation. If the goal's left side less its
right were known to be zero, or both at least and at most zero, the goal would follow from that.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from operator import or_

from linlab.proofs import memory
from linlab.proofs.algebra.polynomials import GENERATORS, Poly
from linlab.proofs.algebra.ring import ONE, ZERO, Frac, Ring
from linlab.proofs.faults import TooLarge

NEGATIVE, NULL, POSITIVE = 1, 2, 4
NONPOSITIVE, NONZERO, NONNEGATIVE, UNKNOWN = 3, 5, 6, 7
_MAX_CASES = 4

# Substitutions that solve the facts, in the order they were found.
Solution = list[tuple[int, Frac]]
Substitute = Callable[[Frac, int, Frac], Frac]


def times(a: int, b: int) -> int:
    if a == POSITIVE or b == POSITIVE:
        return b if a == POSITIVE else a
    same = a & b & NONZERO
    opposite = (a & NEGATIVE and b & POSITIVE) or (a & POSITIVE and b & NEGATIVE)
    return (POSITIVE if same else 0) | (NEGATIVE if opposite else 0) | ((a | b) & NULL)


def _raised(sign: int, power: int) -> int:
    return sign if power % 2 else (sign & NULL) | (POSITIVE if sign & NONZERO else 0)


def _of_number(number: int) -> int:
    return POSITIVE if number > 0 else NEGATIVE if number < 0 else NULL


class Signs:
    """`substitute(target, atom, value)` puts the value for the atom."""

    def __init__(self, algebra: Ring, substitute: Substitute) -> None:
        self._algebra = algebra
        self._substitute = substitute
        self._assumed: dict[Poly, int] = {}
        # From n > 2: n is u + 2 for a positive u. Each is (atom, u + 2 with u in its slot, sign).
        self._shifts: list[tuple[int, Poly, int]] = []
        self._solutions: list[Solution] = []
        self._solving = False
        self._found: dict[tuple[Poly, bool], int] = {}

    def fork(self, algebra: Ring, substitute: Substitute) -> Signs:
        twin = memory.copied(self)
        twin._algebra, twin._substitute, twin._found = algebra, substitute, {**self._found}
        return twin

    def without_facts(self) -> Signs:
        """A copy that knows the assumptions alone, and may be given more."""
        twin = memory.copied(self)
        twin._assumed, twin._shifts = {**self._assumed}, [*self._shifts]
        twin._solutions, twin._found = [], {}
        return twin

    def assume(self, value: Frac, sign: int) -> None:
        algebra = self._algebra
        content, factors = algebra.factor(algebra.times(value.num, value.den))
        sign, unsigned = times(sign, _of_number(content)), ONE.num
        for factor, power in factors:
            known = self.of(factor)
            if known in (POSITIVE, NEGATIVE):
                sign = times(sign, _raised(known, power))
                continue
            if not sign & NULL:
                self._note(factor, NONZERO)
            if power % 2 or sign & NULL:
                unsigned *= factor**power
        if not unsigned.is_constant:
            self._note(unsigned, sign)
        if unsigned.degree == 1 and unsigned.size > 1:
            for atom in algebra.degrees(unsigned):
                rest, slope = algebra.coefficients(unsigned, atom)
                if slope.is_constant and abs(slope.lead) == 1:
                    self._shifts.append((atom, (GENERATORS[atom] - rest) * slope, sign))
        self._found.clear()

    def _note(self, poly: Poly, sign: int) -> None:
        self._assumed[poly] = self._assumed.get(poly, UNKNOWN) & sign

    def learn(self, solution: Solution, assumptions: list[tuple[Frac, int]]) -> None:
        """Takes a way to solve the facts, and the assumptions as they read after it."""
        for value, sign in assumptions:
            self.assume(self._solved(value, solution), sign)
        self._solutions.append(solution)
        self._found.clear()

    def _solved(self, value: Frac, solution: Solution) -> Frac:
        self._solving = True
        try:
            for atom, replacement in solution:
                value = self._substitute(value, atom, replacement)
        finally:
            self._solving = False
        return value

    def of_fraction(self, value: Frac) -> int:
        return times(self.of(value.num), self.of(value.den) & NONZERO)

    def through_roots(self, value: Frac) -> int:
        """A closer look, for a square such as (|a| − b/√c)², whose roots hide its factors.

        What is under a root is written as the root's square, and |a| is a or −a.
        """
        sign, poly = self.of_fraction(value), value.num
        if sign & NONZERO != NONZERO:
            return sign
        for root in value.num.degrees:
            if (inner := self._algebra.rooted_atom(root)) is not None:
                poly = self._put(poly, inner, GENERATORS[root] ** 2)
        cases = (Frac(case, value.den) for case in self.by_cases(poly))
        return sign & reduce(or_, map(self.of_fraction, cases))

    def by_cases(self, poly: Poly) -> list[Poly]:
        """The polynomial with a and with −a for each |a|. It is always equal to one of these."""
        cases = [poly]
        for root, radicand in self._algebra.roots:
            content, factors = self._algebra.factor(radicand) if root in poly.degrees else (0, [])
            if content == 1 and [power for _, power in factors] == [2] and len(cases) < _MAX_CASES:
                values = factors[0][0], -factors[0][0]
                cases = [self._put(case, root, value) for case in cases for value in values]
        return cases

    def _put(self, poly: Poly, atom: int, value: Poly) -> Poly:
        """Puts a value for an atom where it is written, and not inside other atoms."""
        result = ZERO.num
        for coefficient in reversed(self._algebra.coefficients(poly, atom)):
            result = self._algebra.times(result, value) + coefficient
        return result

    def nonzero(self, poly: Poly) -> bool:
        return not self.of(poly) & NULL

    def of(self, poly: Poly) -> int:
        if poly.is_constant:
            return _of_number(poly.lead)
        self._algebra.meter.charge(4 + poly.size)
        key = (poly, self._solving)
        if key not in self._found:
            # Assumptions such as a ≥ b can lead from the sign of a back to itself.
            self._found[key] = UNKNOWN
            try:
                self._found[key] = self._of_product(poly)
            except TooLarge:
                del self._found[key]  # a later try may have the work to spare
                raise
        return self._found[key]

    def _of_product(self, poly: Poly) -> int:
        content, factors = self._algebra.factor(poly)
        if content == 1 and len(factors) == 1 and factors[0][1] == 1:
            return self._of_factor(poly)
        settled, doubtful, together = _of_number(content), POSITIVE, ONE.num
        for factor, power in factors:
            sign = _raised(self.of(factor), power)
            if sign in (POSITIVE, NEGATIVE):
                settled = times(settled, sign)
            else:
                doubtful, together = times(doubtful, sign), together * factor**power
        return times(settled, doubtful & self._assumed.get(together, UNKNOWN))

    def _of_factor(self, poly: Poly) -> int:
        sign = self._assumed.get(poly, UNKNOWN)
        if sign in (POSITIVE, NEGATIVE):
            return sign
        written = self._algebra.degrees(poly)
        sign &= self._of_atom(*written) if poly.size == 1 else self._term_by_term(poly, {})
        for atom, shifted, shift_sign in self._shifts:
            if sign not in (POSITIVE, NEGATIVE) and atom in written:
                sign &= self._term_by_term(self._put(poly, atom, shifted), {atom: shift_sign})
        if self._solving or sign in (POSITIVE, NEGATIVE):
            return sign
        solved = self._by_facts(poly, sign)
        # Roots can disguise a zero z, and then z² + g ≥ 0 and z² − g ≥ 0 would give g = 0.
        atoms = (self._algebra.atoms[atom] for atom in self._algebra.reach(poly))
        has_roots = any(atom.kind in ("root", "log", "exp") for atom in atoms)
        return sign if solved == NULL or (solved & NULL and has_roots) else solved

    def vanishes(self, poly: Poly) -> bool:
        """Whether all the facts together make this zero. It may only explain a refusal."""
        return self._by_facts(poly, self.of(poly)) == NULL

    def _by_facts(self, poly: Poly, sign: int) -> int:
        for solution in self._solutions:
            if sign not in (POSITIVE, NEGATIVE, NULL):
                solved = self._solved(Frac(poly), solution)
                self._solving = True
                try:
                    sign &= self.of_fraction(solved)
                finally:
                    self._solving = False
        return sign

    def _of_atom(self, number: int) -> int:
        kind, _, args, _, _ = self._algebra.atoms[number]
        if kind == "symbol":
            return UNKNOWN
        if kind == "log":
            return self.of_fraction(self._algebra.subtract(args[0], ONE))
        if kind == "exp":
            return POSITIVE
        if kind == "Cov":
            return NONNEGATIVE if args[0] == args[1] else UNKNOWN
        inside = self.of_fraction(args[0])
        if kind == "root":
            return NONNEGATIVE if inside & NULL else POSITIVE
        return UNKNOWN if inside & NONZERO == NONZERO else inside

    def _term_by_term(self, poly: Poly, given: dict[int, int]) -> int:
        """A sum has a sign if all its terms lean the same way."""
        self._algebra.meter.charge(10 * poly.size)
        atoms = {a: given.get(a) or self.of(GENERATORS[a]) for a in self._algebra.degrees(poly)}
        seen, may_vanish = 0, NULL
        for coefficient, powers in poly.terms:
            sign = _of_number(coefficient)
            for atom, power in powers:
                sign = times(sign, _raised(atoms[atom], power))
            seen, may_vanish = seen | sign & NONZERO, may_vanish & sign
            if seen == NONZERO:
                return UNKNOWN
        return seen | may_vanish
