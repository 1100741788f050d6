"""Square roots, sums, expectations and substitution, on top of the ring."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

import flint

from linlab.proofs import memory
from linlab.proofs.algebra import logarithms
from linlab.proofs.algebra.polynomials import GENERATORS, Poly
from linlab.proofs.algebra.ring import (
    EXPECTATION_INDEX,
    ONE,
    ZERO,
    Frac,
    Ring,
    constant,
    remembered,
)
from linlab.proofs.algebra.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, Signs
from linlab.proofs.faults import Fault, Meter, Problem

_LARGEST_FACTORED = 10**12
_INSEPARABLE = "This double sum does not come apart. Put the sum over `i` outside, or split it."


class Algebra(Ring):
    """`counts` gives the number of terms for each index, and `outer_of` the index of a count that
    is a sequence. The `independent` sequences are so from one index to the next.

    An index such as `i@j` is a second letter for the terms of `i`.
    """

    def __init__(
        self,
        meter: Meter,
        counts: Mapping[str, str],
        outer_of: Mapping[str, str],
        independent: Collection[str],
    ) -> None:
        super().__init__(meter)
        self.outer_of = outer_of
        self._independent = independent
        self.counts = {
            index: self.atom("symbol", name, (), outer_of.get(index, ""))
            for index, name in counts.items()
        }
        self._totals: dict[tuple[str, bool, Frac], Frac] = {}
        self.signs = Signs(self, self.substitute)

    def fork(self, meter: Meter) -> Algebra:
        """A copy to check one proof in, so that no proof leaves a trace for the next."""
        twin = memory.copied(self)
        twin.meter = meter
        twin.atoms, twin.numbers, twin._totals = [*self.atoms], {**self.numbers}, {**self._totals}
        twin._reach, twin._varies = {**self._reach}, {**self._varies}
        twin._linear = {**self._linear}
        twin.signs = self.signs.fork(twin, twin.substitute)
        return twin

    def sqrt(self, value: Frac) -> Frac:
        """The caller answers for `value` not being negative."""
        if value.num.is_zero:
            return value
        top, above = self.factor(value.num)
        bottom, below = self.factor(value.den)
        root = self._root(top * bottom, above + below)
        if value.den.is_one:
            return root
        return self.divide(root, self._root(bottom**2, [(f, 2 * power) for f, power in below]))

    def abs(self, value: Frac) -> Frac:
        return self.sqrt(self.multiply(value, value))

    def _root(self, content: int, factors: list[tuple[Poly, int]]) -> Frac:
        """The root of a product. Only a factor of known sign gets a root of its own."""
        result, doubtful = ONE, []
        for factor, power in factors:
            sign = self.signs.of(factor)
            if sign in (NEGATIVE, NONPOSITIVE):
                factor, content = -factor, content * (-1) ** power
            if sign in (POSITIVE, NEGATIVE):
                result = self.multiply(result, self._half_power(factor, power))
            else:
                doubtful.append((factor, power, sign in (NONNEGATIVE, NONPOSITIVE)))
        if content > 0 and all(signed or power % 2 == 0 for _, power, signed in doubtful):
            for factor, power, signed in doubtful:
                half = (factor, power) if signed else (self.times(factor, factor), power // 2)
                result = self.multiply(result, self._half_power(self.tidy(half[0]), half[1]))
        else:
            rest = constant(1 if content > 0 else -1)
            for factor, power, _ in doubtful:
                rest = self.multiply(rest, self.power(Frac(factor), power))
            result = self.multiply(result, self._half_power(rest.num, 1))
        size = abs(content)
        for prime, power in flint.fmpz(size).factor() if size < _LARGEST_FACTORED else [(size, 1)]:
            result = self.multiply(result, self._half_power(constant(int(prime)).num, power))
        return result

    def _half_power(self, poly: Poly, power: int) -> Frac:
        whole = self.power(Frac(poly), power // 2)
        if power % 2 == 0:
            return whole
        return self.multiply(whole, self.atom("root", "", (Frac(poly),), self.varies(Frac(poly))))

    def total(self, index: str, value: Frac, expand: bool) -> Frac:
        """The sum over an index, or the expectation if the index is EXPECTATION_INDEX."""
        key = (index, expand, value)
        if key not in self._totals:
            self._totals[key] = self._total(index, value, expand)
        return self._totals[key]

    def _total(self, index: str, value: Frac, expand: bool) -> Frac:
        varies = self.varies(value)
        if index not in varies:
            return self.multiply(value, self._count(index))
        if any(self.outer_of.get(inner) == index for inner in varies):
            raise Fault(Problem.SYNTAX, "Sum within each group first, and then over the groups.")
        if not expand:
            return self.atom("total", index, (value,), varies - {index})
        num, below, fixed = value.num, ONE.num, value.den
        if index in self.varies(Frac(fixed)):
            for factor, power in self.factor(fixed)[1]:
                if index in self.varies(Frac(factor)):
                    below = self.times(below, factor**power)
            fixed = fixed / below
        parts = [(num, ONE)]
        if not below.is_one:
            # Dividing out first gives Σ(y + 1/v) the same moments as Σy + Σ1/v.
            whole, rest = divmod(num, below)
            parts = [(whole, ONE), (rest, self.fraction(ONE.num, below))]
        terms = (
            self.multiply(Frac(weight), self._moment(index, self.multiply(Frac(monomial), inside)))
            for poly, inside in parts
            if poly
            for monomial, weight in self._split(poly, self._moving(poly, index))
        )
        return (
            self.divide(self.add_all(terms), Frac(fixed))
            if not fixed.is_one
            else self.add_all(terms)
        )

    def _count(self, index: str) -> Frac:
        return self.counts.get(index.partition("@")[0], ONE)

    def _moving(self, poly: Poly, index: str) -> list[int]:
        return [atom for atom in self.degrees(poly) if index in self.atoms[atom].varies]

    def _split(self, poly: Poly, atoms: list[int]) -> Iterator[tuple[Poly, Poly]]:
        """The monomials in these atoms, each with its coefficient."""
        if not atoms:
            yield ONE.num, poly
            return
        for power, part in enumerate(self.coefficients(poly, atoms[0])):
            if not part.is_zero:
                for monomial, weight in self._split(part, atoms[1:]):
                    yield monomial * GENERATORS[atoms[0]] ** power, weight

    def _moment(self, index: str, monomial: Frac) -> Frac:
        varies = self.varies(monomial)
        if index not in varies:
            return self.multiply(monomial, self._count(index))
        if any(other.startswith(f"{index}@") for other in varies):
            raise Fault(Problem.UNSUPPORTED, _INSEPARABLE)
        if "@" in index:
            return self._over_second_letter(index, monomial)
        if index == EXPECTATION_INDEX and self._independent and (split := self._split_up(monomial)):
            return split
        if index == EXPECTATION_INDEX and monomial.den.is_one and monomial.num.degree == 1:
            (number,) = self.degrees(monomial.num)
            if (atom := self.atoms[number]).kind == "moment":
                return self.total(
                    atom.name, self.total(EXPECTATION_INDEX, atom.args[0], True), True
                )
        return self.atom("moment", index, (monomial,), varies - {index})

    def same_term(self, index: str) -> Frac:
        """Kronecker's δ for an index such as `i@j`: 1 where the letters agree, and else 0."""
        return self.atom("symbol", f"δ@{index[-1]}", (), (index, index.partition("@")[0]))

    def _with_first_letter(self, index: str, value: Frac) -> Frac:
        own, suffix = index.partition("@")[0], f"@{index[-1]}"
        for number in sorted({atom for part in value for atom in self.reach(part)}):
            kind, name, _, varies, _ = self.atoms[number]
            if kind == "symbol" and name.endswith(suffix):
                twin = (
                    self.atom(kind, name.removesuffix(suffix), (), varies - {index} | {own})
                    if name[0] != "δ"
                    else ONE
                )
                value = self.substitute(value, number, twin)
        return value

    def _over_second_letter(self, index: str, monomial: Frac) -> Frac:
        (delta,), own = self.degrees(self.same_term(index).num), index.partition("@")[0]
        if delta in self.degrees(monomial.num):
            return self._with_first_letter(index, monomial)
        if self.varies(monomial) - {index, EXPECTATION_INDEX}:
            raise Fault(Problem.UNSUPPORTED, _INSEPARABLE)
        return self.total(own, self._with_first_letter(index, monomial), True)

    def _split_up(self, monomial: Frac) -> Frac | None:
        """The expectation of a product of two things made of independent terms, if it is one.

        Each is a sum over the index or one term of such a sum. Only terms of one index covary.
        """
        (own,) = self.counts
        if not monomial.den.is_one or not all(
            map(self._is_of_own_index, self.degrees(monomial.num))
        ):
            return None
        blocks: list[tuple[str, Frac]] = []  # each with its letter, or none if it is summed
        loose: dict[str, Frac] = {}
        for number, power in self.degrees(monomial.num).items():
            letters, factor = (
                self.atoms[number].varies - {EXPECTATION_INDEX},
                Frac(GENERATORS[number]),
            )
            if len(letters) > 1:
                return None
            for letter in letters:
                loose[letter] = self.multiply(loose.get(letter, ONE), self.power(factor, power))
            blocks += [] if letters else [("", factor)] * power
        blocks += sorted(loose.items(), key=lambda block: block[0])
        letters_used = [letter for letter, _ in blocks]
        if (
            len(blocks) != 2
            or (letters_used[0] not in ("", own))
            or (not letters_used[0] and "@" in letters_used[1])
        ):
            return None
        first, second = (self._term_of(letter, block) for letter, block in blocks)
        joint = self.covariance(first, second, True)
        if not any(letters_used):
            joint = self.total(own, joint, True)
        elif "@" in letters_used[1]:
            joint = self.multiply(joint, self.same_term(letters_used[1]))
        means = (self.total(EXPECTATION_INDEX, block, True) for _, block in blocks)
        return self.add(self.multiply(*means), joint)

    def _term_of(self, letter: str, block: Frac) -> Frac:
        if letter:
            return self._with_first_letter(letter, block) if "@" in letter else block
        (number,) = self.degrees(block.num)
        return self.atoms[number].args[0]

    def _is_of_own_index(self, number: int) -> bool:
        """Whether all that is random in an atom is the i-th of the independent sequences, but for
        the atom's being their sum. ȳ is not, and nor is a root of a sum.
        """
        atom = self.atoms[number]
        is_sum = atom.kind == "moment" and atom.name != EXPECTATION_INDEX
        parts = [self.atoms[inner] for inner in atom.inner] + ([] if is_sum else [atom])
        return all(
            part.name.partition("@")[0] in self._independent
            if part.kind == "symbol"
            else part.kind in ("root", "log", "exp")
            for part in parts
            if EXPECTATION_INDEX in part.varies
        )

    def log(self, value: Frac) -> Frac:
        return logarithms.log(self, self.signs, value)

    def exp(self, value: Frac) -> Frac:
        return logarithms.exp(self, self.sqrt, value)

    def cancels(self, poly: Poly) -> bool:
        """Whether a combination of sums is zero term by term, once put over one denominator."""
        sums = [a for a in self.degrees(poly) if self.atoms[a].kind == "moment"]
        indices = {self.atoms[a].name for a in sums if not self.atoms[a].args[0].den.is_one}
        if len(indices) != 1 or (index := indices.pop()) not in self.counts:
            return False
        term = self.general_term(poly, index)
        return term is not None and term.num.is_zero

    def general_term(self, poly: Poly, index: str) -> Frac | None:
        """A term whose sum over the index is the polynomial, if that is linear in such sums."""
        sums = [a for a in self.degrees(poly) if self.atoms[a][:2] == ("moment", index)]
        if index in self.varies(Frac(poly)):
            return None
        term = ZERO
        for monomial, weight in self._split(poly, sums):
            if monomial.degree > 1:
                return None
            inside = next((self.atoms[a].args[0] for a in self.degrees(monomial)), None)
            term = self.add(
                term, self.multiply(Frac(weight), inside or self.divide(ONE, self.counts[index]))
            )
        return term

    def covariance(self, a: Frac, b: Frac, expand: bool) -> Frac:
        if not expand:
            varies = (self.varies(a) | self.varies(b)) - {EXPECTATION_INDEX}
            return self.atom("Cov", "", tuple(sorted((a, b), key=Frac.key)), varies)
        means = self.multiply(
            self.total(EXPECTATION_INDEX, a, True), self.total(EXPECTATION_INDEX, b, True)
        )
        return self.subtract(self.total(EXPECTATION_INDEX, self.multiply(a, b), True), means)

    def substitute(self, target: Frac, atom: int, value: Frac) -> Frac:
        """Puts the value for the atom, under roots and sums too."""
        above, below = self.degrees(target.num), self.degrees(target.den)
        for written in sorted({*above, *below}) if below else above:
            if written == atom:
                target = self._replace(target, atom, value)
            elif atom in self.atoms[written].inner:
                target = self._replace(target, written, self._rebuild(written, atom, value))
        return target

    def _rebuild(self, holder: int, atom: int, value: Frac) -> Frac:
        kind, name, args, _, _ = self.atoms[holder]
        first, *others = (self.substitute(arg, atom, value) for arg in args)
        if kind == "root":
            return self.sqrt(first)
        if kind in ("log", "exp"):
            return self.log(first) if kind == "log" else self.exp(first)
        if kind == "Cov":
            return self.covariance(first, others[0], False)
        return self.total(name, first, kind == "moment")

    def _replace(self, target: Frac, atom: int, value: Frac) -> Frac:
        top = self._evaluate(target.num, atom, value)
        if target.den.is_one:
            return top
        return self.divide(top, self._evaluate(target.den, atom, value))

    @remembered
    def _evaluate(self, poly: Poly, atom: int, value: Frac) -> Frac:
        coefficients = self.coefficients(poly, atom)
        if len(coefficients) < 2:
            return Frac(poly)
        num, den = coefficients[-1], ONE.num
        for coefficient in reversed(coefficients[:-1]):
            den = self.times(den, value.den)
            num = self.times(num, value.num) + self.times(coefficient, den)
        return self.fraction(num, den)
