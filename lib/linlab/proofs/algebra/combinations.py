"""Finds the claims that give an inequality when they are only scaled by numbers and added up.

Each product of atoms counts as an unknown of its own. The inequality is denied, and the unknowns
are eliminated one by one (Fourier and Motzkin's method) until a false claim about numbers is left.
More claims never hide an answer, so this can be asked of a whole proof at once.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, takewhile
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from flint import fmpq

from linlab.proofs.algebra.gaps import Gap, Gaps, oriented
from linlab.proofs.algebra.polynomials import GENERATORS, Poly, Powers
from linlab.proofs.algebra.prover import Laws, Prover
from linlab.proofs.algebra.ring import ONE, Frac
from linlab.proofs.algebra.signs import NEGATIVE, NONNEGATIVE, NONZERO, NULL, POSITIVE
from linlab.proofs.faults import Fault
from linlab.proofs.syntax.tree import Claim

_MAX_ROWS = 80
_BUDGET = 10_000

_Weights = dict[Any, fmpq]
# Twice the power of each atom, and a divisor that has several terms.
_Unknown = tuple[Powers, Poly]
_NUMBER: _Unknown = ((), ONE.num)


class _Row(NamedTuple):
    """A sum of unknowns that has this sign, and how much of each claim went into it."""

    terms: _Weights
    sign: int
    sources: _Weights


class Combinations:
    def __init__(self, prover: Prover, withheld: Laws) -> None:
        self._algebra = prover.algebra
        self.gaps = Gaps(prover, withheld)
        self._rows: dict[Claim, list[_Row]] = {}
        self._values: dict[_Unknown, Frac] = {}
        self._signs: dict[_Unknown, list[_Row]] = {}

    def needed(self, claim: Claim, premises: Iterable[Claim]) -> set[Claim] | None:
        """Premises that add up to the claim, the earlier ones for preference; None if none do."""
        if claim.relation == "!=":
            return None
        gaps, claim = self.gaps, oriented(claim)
        with suppress(ZeroDivisionError):
            rows = [row for premise in premises for row in self._rows_of(premise)]
            sides = [*claim.sides]
            rows += [self._row(*gap) for gap in [*gaps.written(sides), *gaps.sizes(sides)]]
            for way in gaps.ways(claim):
                found = list(takewhile(bool, (self._giving(target, rows) for target in way)))
                if len(found) == len(way):
                    return {source for row in found if row for source, _ in row.sources}
        return None

    def _rows_of(self, premise: Claim) -> list[_Row]:
        if premise not in self._rows:
            gaps, sides = self.gaps, [*premise.sides]
            known = [*gaps.given_by(oriented(premise)), *gaps.written(sides), *gaps.sizes(sides)]
            known += [gap for own in known for gap in gaps.discriminants(own)]
            rows = [self._row(*gap, premise) for gap in dict.fromkeys(known) if gap.sign != NONZERO]
            if premise.relation == "=":
                rows += [self._row(zero, NULL, premise) for zero in gaps.zeros(premise.sides)]
            self._rows[premise] = rows
        return self._rows[premise]

    def _row(self, value: Frac, sign: int, source: Claim | None = None) -> _Row:
        num, den = value
        self._algebra.meter.charge(4 * num.size)
        (scale, below), divisor = (den.terms[0], ONE.num) if den.size == 1 else ((1, ()), den)
        terms: _Weights = {}
        for coefficient, powers in num.terms:
            unknown = self._halves(powers, below), divisor
            if unknown not in self._values:
                product = ONE.num
                for atom, power in powers:
                    product *= GENERATORS[atom] ** power
                self._values[unknown] = Frac(product, den)
            terms = _plus(terms, {unknown: fmpq(coefficient, scale)}, 1)
        # Each row has a mark of its own, so that two rows of one claim cannot cancel it.
        return _Row(terms, sign, {(source, value): fmpq(1)} if source else {})

    def _halves(self, above: Powers, below: Powers) -> Powers:
        """The root of an atom is half a power of it, so that √a/a and 1/√a are one unknown."""
        halves = []
        for atom, power in [*above, *((atom, -power) for atom, power in below)]:
            inner = self._algebra.rooted_atom(atom)
            halves.append((atom, 2 * power) if inner is None else (inner, power))
        return _times(tuple(halves))

    def _sign_of(self, unknown: _Unknown) -> list[_Row]:
        if unknown not in self._signs:
            sign = self.gaps.signs.of_fraction(self._values[unknown])
            is_known = unknown != _NUMBER and not sign & NEGATIVE
            self._signs[unknown] = [_Row({unknown: fmpq(1)}, sign | POSITIVE, {})] * is_known
        return self._signs[unknown]

    def _giving(self, target: Gap, rows: list[_Row]) -> _Row | None:
        """The absurdity that comes of denying the target, if one does."""
        opposite = NONNEGATIVE if target.sign == POSITIVE else POSITIVE
        bounds = [self._row(target.value.negated(), opposite)]
        bounds += [row for row in rows if row.sign != NULL]
        unknowns = dict.fromkeys(unknown for row in bounds for unknown in row.terms)
        bounds = [row for unknown in unknowns for row in self._sign_of(unknown)] + bounds
        equations = [row for row in rows if row.sign == NULL]
        equations += [new for row in equations for new in self._multiples(row, unknowns)]
        while equations:
            pivot, *equations = equations
            if unknown := next((u for u in pivot.terms if u != _NUMBER), None):
                equations, bounds = (
                    [self._without(unknown, row, pivot) for row in own]
                    for own in (equations, bounds)
                )
        return self._absurdity(bounds)

    def _multiples(self, equation: _Row, unknowns: Iterable[_Unknown]) -> Iterator[_Row]:
        """A name's definition times each factor of its sum: c Σx² is c S if S = Σx²."""
        lone = {
            self._algebra.atoms[powers[0][0]].kind: powers[0]
            for powers, divisor in equation.terms
            if len(powers) == 1 and powers[0][1] == 2 and divisor.is_one
        }
        if "symbol" not in lone or "moment" not in lone:
            return
        if not all(divisor.is_one for _, divisor in equation.terms):
            return
        for powers, divisor in [unknown for unknown in unknowns if lone["moment"] in unknown[0]]:
            factor = tuple(power for power in powers if power != lone["moment"])
            if factor or not divisor.is_one:
                self._algebra.meter.charge(6 * len(equation.terms))
                terms = {
                    (_times(own, factor), divisor): w for (own, _), w in equation.terms.items()
                }
                marks = {(claim, (mark, factor)): fmpq(1) for claim, mark in equation.sources}
                yield _Row(terms, NULL, marks)

    def _absurdity(self, bounds: list[_Row]) -> _Row | None:
        """A false claim about numbers alone that these inequalities give."""
        while bounds and len(bounds) <= _MAX_ROWS:
            if false := [row for row in bounds if _is_false(row)]:
                return min(false, key=lambda row: len(row.sources))
            self._algebra.meter.charge(sum(1 + len(row.terms) for row in bounds) // 2)
            counts = Counter((u, w > 0) for row in bounds for u, w in row.terms.items())
            pairs = {u: counts[u, True] * counts[u, False] for u, _ in counts if u != _NUMBER}
            if not pairs:
                break
            # An unknown with a bound on one side only can satisfy all its rows.
            if loose := {unknown for unknown, count in pairs.items() if not count}:
                bounds = [row for row in bounds if loose.isdisjoint(row.terms)]
                continue
            unknown = min(pairs, key=pairs.__getitem__)
            lower = [row for row in bounds if row.terms.get(unknown, 0) > 0]
            upper = [row for row in bounds if row.terms.get(unknown, 0) < 0]
            bounds = [row for row in bounds if unknown not in row.terms]
            bounds = _distinct(
                bounds + [self._without(unknown, a, b) for a in lower for b in upper]
            )
        return None

    def _without(self, unknown: Hashable, row: _Row, other: _Row) -> _Row:
        """The row plus a multiple of the other, which is an equation or has the opposite bound."""
        if unknown not in row.terms:
            return row
        self._algebra.meter.charge(4 + len(other.terms) + len(other.sources))
        weight = -row.terms[unknown] / other.terms[unknown]
        return _Row(
            _plus(row.terms, other.terms, weight),
            POSITIVE if other.sign == POSITIVE else row.sign,
            _plus(row.sources, other.sources, weight),
        )


_OF_PROVER: WeakKeyDictionary[Prover, dict[Laws, Combinations]] = WeakKeyDictionary()


def combinations_of(prover: Prover, withheld: Laws = frozenset()) -> Combinations:
    """One for each proof, whose steps ask about the same claims again and again."""
    own = _OF_PROVER.setdefault(prover, {})
    if withheld not in own:
        own[withheld] = Combinations(prover, withheld)
    return own[withheld]


def adding_up_to(
    prover: Prover, claim: Claim, premises: Iterable[Claim], withheld: Laws = frozenset()
) -> set[Claim] | None:
    """The premises that `Combinations.needed` finds within a fixed amount of work."""
    with suppress(Fault), prover.algebra.meter.at_most(_BUDGET):
        return combinations_of(prover, withheld).needed(claim, premises)
    return None


def _plus(first: _Weights, second: _Weights, weight: fmpq | int) -> _Weights:
    total = {**first}
    for key, value in second.items():
        if new := total.get(key, 0) + weight * value:
            total[key] = new
        else:
            total.pop(key, None)
    return total


def _times(*factors: Powers) -> Powers:
    total: dict[int, int] = {}
    for atom, power in chain(*factors):
        total[atom] = total.get(atom, 0) + power
    return tuple(sorted([item for item in total.items() if item[1]]))


def _is_false(row: _Row) -> bool:
    number = row.terms.get(_NUMBER, 0)
    return row.terms.keys() <= {_NUMBER} and (number < 0 or (not number and row.sign == POSITIVE))


def _distinct(rows: list[_Row]) -> list[_Row]:
    """Of rows that say the same, the one with the fewest sources."""
    kept: dict[Hashable, _Row] = {}
    for row in sorted(rows, key=lambda row: len(row.sources)):
        size = max(map(abs, row.terms.values()), default=1)
        weights = ((unknown, weight / size) for unknown, weight in row.terms.items())
        kept.setdefault((row.sign, frozenset((u, int(w.p), int(w.q)) for u, w in weights)), row)
    return list(kept.values())
