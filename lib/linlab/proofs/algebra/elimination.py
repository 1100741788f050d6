"""Whether polynomials vanish wherever others do. A yes is exact; a no means "not shown".

Each premise is solved for an atom whose coefficient is provably not zero, and the result is
substituted everywhere. What cannot be solved is used by division.
"""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from linlab.proofs.algebra.polynomials import GENERATORS, Poly
from linlab.proofs.algebra.ring import ONE, Frac
from linlab.proofs.algebra.scalars import Algebra
from linlab.proofs.algebra.signs import NEGATIVE, NONPOSITIVE, Solution, times

# What to solve for, best first. The order decides which steps are found, never which are true.
_POINTWISE, _INSIDE_TOTAL, _FREE, _TOTAL, _COUNT, _UNDER_ROOT, _ROOT = range(7)
_ALTERNATIVES = 3
_RETRIES = 10


class _Choice(NamedTuple):
    rank: int
    premise: int
    atom: int
    value: Frac


class Elimination:
    def __init__(self, algebra: Algebra) -> None:
        self._algebra = algebra
        self._nonzero = algebra.signs.nonzero
        self._counts = {a for count in algebra.counts.values() for a in algebra.degrees(count.num)}
        self._retries = _RETRIES

    def follows(self, premises: list[Poly], targets: list[Poly]) -> bool:
        targets = [target for target in targets if target and not self._algebra.cancels(target)]
        if not targets:
            return True
        premises = [premise for premise in premises if not premise.is_zero]
        choices = self._choices(premises, targets)
        choice = next(choices, None)
        if choice is None:
            stripped = [self._stripped(premise) for premise in premises]
            if stripped != premises:
                return self.follows(stripped, targets)
            return all(self._divides(premises, target) for target in targets)
        if self._try(choice, premises, targets):
            return True
        if choice.rank < _UNDER_ROOT:
            return False
        # Under a root, one substitution can hide a factor that another would show.
        for other in islice(choices, _ALTERNATIVES):
            if self._may_retry() and self._try(other, premises, targets):
                return True
        return all(self._divides(premises, target) for target in targets)

    def solve(
        self, premises: list[Poly], first: Collection[int] = (), last: Collection[int] = ()
    ) -> Solution:
        """Solves as many premises as it can, preferring some atoms and sparing others."""
        solution: Solution = []
        while choice := next(self._choices(premises, [], first, last), None):
            if choice.rank == _ROOT:
                break
            solution.append((choice.atom, choice.value))
            premises = self._remaining(choice, premises)
        return solution

    def _may_retry(self) -> bool:
        self._retries -= 1
        return self._retries >= 0

    def _try(self, choice: _Choice, premises: list[Poly], targets: list[Poly]) -> bool:
        targets = [self._put(choice, target) for target in targets]
        if all(target.is_zero for target in targets):
            return True
        return self.follows(self._remaining(choice, premises), targets)

    def _put(self, choice: _Choice, poly: Poly) -> Poly:
        return self._algebra.substitute(Frac(poly), choice.atom, choice.value).num

    def _remaining(self, choice: _Choice, premises: list[Poly]) -> list[Poly]:
        algebra = self._algebra
        rest = [self._put(choice, p) for place, p in enumerate(premises) if place != choice.premise]
        if choice.rank == _ROOT:
            radicand = algebra.atoms[choice.atom].args[0]
            rest.append(algebra.subtract(radicand, algebra.power(choice.value, 2)).num)
        return [premise for premise in rest if not premise.is_zero]

    def _choices(
        self,
        premises: list[Poly],
        targets: list[Poly],
        first: Collection[int] = (),
        last: Collection[int] = (),
    ) -> Iterator[_Choice]:
        algebra, atoms = self._algebra, self._algebra.atoms
        written = [algebra.degrees(poly) for poly in premises + targets]
        under_root: set[int] = set()
        inside_total: set[int] = set()
        for number in set().union(*written):
            if atoms[number].kind != "moment":
                holder = under_root if atoms[number].kind == "root" else inside_total
                holder |= atoms[number].inner

        def rank(number: int) -> int:
            atom = atoms[number]
            if atom.kind == "root":
                return _ROOT
            if atom.varies:
                return _POINTWISE
            if number in under_root:
                return _UNDER_ROOT
            if number in self._counts:
                return _COUNT
            if atom.kind in ("total", "Cov", "log", "exp"):
                return _TOTAL
            return _INSIDE_TOTAL if number in inside_total else _FREE

        options = []
        for place, premise in enumerate(premises):
            algebra.meter.charge(len(written[place]) * (3 + premise.size // 4))
            for atom, slope in algebra.linear_atoms(premise):
                # What varies goes first, names before sums: it changes the sums that hold it.
                kind, _, _, varies, _ = atoms[atom]
                is_sum = bool(varies) and kind != "symbol"
                wish = (-len(varies), is_sum, atom in last, atom not in first)
                ease = (rank(atom), not slope.is_constant, slope.size, premise.size)
                options.append((wish, ease, place, atom, slope))
        for _, ease, place, atom, slope in sorted(options):
            if self._nonzero(slope):
                value = algebra.fraction(slope * GENERATORS[atom] - premises[place], slope)
                yield _Choice(ease[0], place, atom, value)

    def _stripped(self, premise: Poly) -> Poly:
        """The premise without repeated factors and those that cannot be zero."""
        kept = ONE.num
        for factor, _ in self._algebra.factor(premise)[1]:
            if not self._nonzero(factor):
                kept = self._algebra.times(kept, factor)
        return kept

    def _divides(self, premises: list[Poly], target: Poly) -> bool:
        """The last resort: one factor of a premise at a time, long division, or squaring a root."""
        algebra = self._algebra
        if target.is_zero:
            return True
        for premise in premises:
            if not premise.is_constant and algebra.gcd(premise, target) in (premise, -premise):
                return True
        for place, premise in enumerate(premises):
            cases = [factor for factor, _ in algebra.factor(premise)[1]]
            if len(cases) > 1 and not algebra.varies(Frac(premise)) and self._may_retry():
                others = premises[:place] + premises[place + 1 :]
                return all(self.follows([case, *others], [target]) for case in cases)
        for place, premise in enumerate(premises):
            for atom, degree in algebra.degrees(premise).items():
                if algebra.atoms[atom].kind == "root":
                    continue
                lead = algebra.coefficients(premise, atom)[-1]
                others = premises[:place] + premises[place + 1 :]
                reducible = any(
                    algebra.degrees(p).get(atom, 0) >= degree for p in [target, *others]
                )
                if reducible and self._nonzero(lead) and self._may_retry():
                    reduced = [self._remainder(p, premise, atom) for p in [target, *others]]
                    if self.follows(reduced[1:], reduced[:1]):
                        return True
        squared = self._squared(target)
        return squared is not None and self.follows(premises, [squared])

    def _remainder(self, poly: Poly, divisor: Poly, atom: int) -> Poly:
        algebra = self._algebra
        *lower, lead = algebra.coefficients(divisor, atom)
        while len(coefficients := algebra.coefficients(poly, atom)) > len(lower):
            shift = coefficients[-1] * GENERATORS[atom] ** (len(coefficients) - 1 - len(lower))
            poly = algebra.times(poly, lead) - algebra.times(shift, divisor)
        return algebra.tidy(poly)

    def _squared(self, target: Poly) -> Poly | None:
        """a + b√r is zero if a² − b²r is, provided that a and b never have the same sign."""
        algebra = self._algebra
        written = algebra.degrees(target)
        for root, _ in algebra.roots:
            if root not in written:
                continue
            a, b = algebra.coefficients(target, root)
            if a.is_zero:
                continue
            common = algebra.gcd(a, b)
            a, b = a / common, b / common
            if times(algebra.signs.of(a), algebra.signs.of(b)) in (NEGATIVE, NONPOSITIVE):
                conjugate = a - b * GENERATORS[root]
                return algebra.tidy(algebra.times(target, conjugate))
        return None
