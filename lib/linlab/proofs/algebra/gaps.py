"""The values whose sign a claim gives, and those whose sign would give a claim."""

from collections.abc import Iterator
from typing import NamedTuple

from linlab.proofs.algebra.evaluation import Value
from linlab.proofs.algebra.explicit_matrices import ExplicitMatrix
from linlab.proofs.algebra.polynomials import integer
from linlab.proofs.algebra.prover import Laws, Prover, entries
from linlab.proofs.algebra.ring import ONE, Frac
from linlab.proofs.algebra.signs import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
)
from linlab.proofs.syntax.tree import FREE, Claim, Equation, Node, is_squared

SIGN_OF = {">": POSITIVE, ">=": NONNEGATIVE, "<": NEGATIVE, "<=": NONPOSITIVE, "!=": NONZERO}
MAX_SQUARES = 6


class Gap(NamedTuple):
    """A value whose sign is POSITIVE, NONNEGATIVE or NONZERO."""

    value: Frac
    sign: int


def oriented(claim: Claim) -> Claim:
    """The same claim with its greater side first."""
    if claim.relation[0] != "<":
        return claim
    return Claim((claim.sides[1], claim.sides[0]), claim.relation.replace("<", ">"))


def _unbarred(node: Node) -> Node:
    """A product without the bars around its factors."""
    if node.op == "abs":
        return node.args[0]
    is_product = node.op in ("mul", "group", "abbreviation")
    return Node(node.op, tuple(map(_unbarred, node.args)), text=node.text) if is_product else node


class Gaps:
    """Inequalities come with their greater side first. A matrix raises ZeroDivisionError."""

    def __init__(self, prover: Prover, withheld: Laws) -> None:
        self._algebra = prover.algebra
        self._expand = "linearity" not in withheld
        self._evaluator = prover.evaluator(withheld)
        # Where an inequality is the goal, the facts must not hand over its sign.
        guarded = prover.theorem.proves_inequality
        self.signs = prover.algebra.signs.without_facts() if guarded else prover.algebra.signs

    def scalar(self, node: Node) -> Frac:
        value = self._evaluator.value(node)
        if not isinstance(value, Frac):
            raise ZeroDivisionError
        return value

    def targets(self, claim: Claim) -> Iterator[Gap]:
        """Gaps of which any one gives the claim: a ≥ b follows from a² ≥ b² if a ≥ 0."""
        (high, low), sign = map(self.scalar, claim.sides), SIGN_OF[claim.relation]
        yield Gap(self._algebra.subtract(high, low), sign)
        if sign != NONZERO and not high.num.is_zero and not low.num.is_zero:
            if not self.signs.of_fraction(high) & NEGATIVE:
                yield Gap(self._squares(high, low), sign)
            elif not self.signs.of_fraction(low) & POSITIVE:
                yield Gap(self._squares(low, high), sign)

    def ways(self, claim: Claim) -> Iterator[list[Gap]]:
        """Sets of gaps that together give the claim. |a| ≤ b and a² ≤ b have one for each end."""
        (high, low), sign = map(self.scalar, claim.sides), SIGN_OF[claim.relation]
        gap, lesser = self._algebra.subtract(high, low), claim.sides[1].meaning()
        yield [Gap(gap, sign)]
        if high.num and low.num:
            yield [Gap(high, NONNEGATIVE), Gap(self._squares(high, low), sign)]
        if len(cases := self.signs.by_cases(gap.num)) > 1:
            yield [Gap(self._algebra.fraction(case, gap.den), sign) for case in cases]
        if is_squared(lesser) and not self.signs.of_fraction(high) & NEGATIVE:
            ends = self._either_side(self._algebra.sqrt(high), self.scalar(lesser.args[0]))
            yield [Gap(end, sign) for end in ends]

    def given_by(self, claim: Claim) -> Iterator[Gap]:
        """An inequality, its square and its sum; or what an equation calls a sum of squares."""
        if claim.relation == "=":
            for own, other in (claim.sides, claim.sides[::-1]):
                if self.is_sum_of_squares(own):
                    yield Gap(self.scalar(other), NONNEGATIVE)
            return
        (high, low), sign = map(self.scalar, claim.sides), SIGN_OF[claim.relation]
        gap = self._algebra.subtract(high, low)
        yield Gap(gap, sign)
        if sign == NONZERO:
            return
        if not low.num.is_zero and not self.signs.of_fraction(low) & NEGATIVE:
            yield Gap(self._squares(high, low), sign)
        yield from (Gap(total, sign) for total in self.totals(gap))

    def holds_term_by_term(self, claim: Claim) -> bool:
        """Whether both sides are made of sums, and the gap between their terms has its sign."""
        algebra = self._algebra
        are_sums = all(any(node.op == "sum" for node in side.walk()) for side in claim.sides)
        if claim.relation != ">=" or not are_sums or len(algebra.counts) != 1 or not self._expand:
            return False
        gap = self._evaluator.difference(*map(self._evaluator.value, claim.sides))
        if not isinstance(gap, Frac):
            return False
        (index,) = algebra.counts
        term = algebra.general_term(gap.num, index)
        if term is None or index in algebra.varies(Frac(gap.den)):
            return False
        return not self.signs.through_roots(algebra.divide(term, Frac(gap.den))) & NEGATIVE

    def is_sum_of_squares(self, node: Node) -> bool:
        """Whether it is written as one, or as a variance or a squared length."""
        node = node.meaning()
        if node.op in ("sum", "E", "Var"):
            return self._is_square(node)
        lengths = self._lengths(node.args[0].meaning() if is_squared(node) else node)
        return any(length == self._evaluator.value(node) for length in lengths)

    def zeros(self, equation: Equation) -> Iterator[Frac]:
        """What an equation says is zero: entry by entry, and summed."""
        for zero in entries(self._evaluator.difference(*map(self._evaluator.value, equation))):
            yield from (zero, *self.totals(zero))

    def totals(self, value: Frac) -> Iterator[Frac]:
        """What holds for each i, or each outcome, holds for the sum or the expectation too."""
        algebra = self._algebra
        indices = algebra.varies(value)
        if second := next((index for index in sorted(indices) if "@" in index), None):
            yield from self.totals(algebra.total(second, value, self._expand))
            return
        for index in sorted(indices - {algebra.outer_of.get(inner, "") for inner in indices}):
            yield algebra.total(index, value, self._expand)

    def discriminants(self, gap: Gap) -> Iterator[Gap]:
        """If a t² + b t + c ≥ 0 for every number t, then 4ac ≥ b²."""
        algebra, (num, den) = self._algebra, gap.value
        for atom, degree in algebra.degrees(num).items():
            if degree != 2 or algebra.atoms[atom].name[:1] != FREE or gap.sign == NONZERO:
                continue
            c, b, a = algebra.coefficients(num, atom)
            if not any(atom in algebra.reach(poly) for poly in (a, b, c, den)):
                value = integer(4) * algebra.times(a, c) - algebra.times(b, b)
                yield Gap(algebra.fraction(value, ONE.num), NONNEGATIVE)

    def written(self, sides: list[Node]) -> list[Gap]:
        """The sums, expectations, variances and lengths written here that cannot be negative."""
        found: dict[Frac, None] = {}
        for node in (node for side in sides for node in side.walk()):
            found |= dict.fromkeys(self._lengths(node))
            if node.op not in ("sum", "E", "Var") or len(found) >= MAX_SQUARES:
                continue
            value, term = self._evaluator.value(node), self._evaluator.value(node.args[0])
            if not (isinstance(value, Frac) and isinstance(term, Frac)):
                continue
            if node.op == "Var" or self._is_square(node.args[0]):
                found[value] = None
                if node.op != "Var" and (inner := self._without_bars(node)):
                    signed = self.scalar(inner)
                    found[self._algebra.subtract(value, self._algebra.abs(signed))] = None
                    found[self._squares(value, signed)] = None
        return [Gap(value, NONNEGATIVE) for value in found]

    def _lengths(self, node: Node) -> Iterator[Frac]:
        """The squared length of a written column, where it is |v|, v'v or v·v."""
        evaluator = self._evaluator
        values = map(evaluator.value, node.args if node.op in ("mul", "abs") else ())
        factors: list[Value] = [value for value in values if isinstance(value, ExplicitMatrix)]
        if factors and (node.op == "abs" or len(factors) % 2 == 0):
            column = evaluator.combined("mul", factors[len(factors) // 2 :])
            if isinstance(column, ExplicitMatrix) and column.shape and column.shape[1] == 1:
                yield evaluator.squared_length(column)

    def sizes(self, sides: list[Node]) -> Iterator[Gap]:
        """That |a| ≥ ±a and Σ|a| ≥ ±Σa, for each that is written here."""
        for node in (node for side in sides for node in side.walk()):
            if node.op == "abs":
                signed = node.args[0]
            elif node.op in ("sum", "E") and (inner := self._without_bars(node)):
                signed = inner
            else:
                continue
            if isinstance(value := self._evaluator.value(signed), Frac):
                ends = self._either_side(self.scalar(node), value)
                yield from (Gap(end, NONNEGATIVE) for end in ends)

    def _without_bars(self, total: Node) -> Node | None:
        """Σ a for Σ|a|, and Σ a b/c for Σ|a| |b|/c if c is positive."""
        term = total.args[0]
        if not any(node.op == "abs" for node in term.walk()):
            return None
        signed = _unbarred(term)
        size, value = map(self._evaluator.value, (term, signed))
        if not (isinstance(size, Frac) and isinstance(value, Frac)):
            return None
        is_its_size = self._algebra.subtract(size, self._algebra.abs(value)).num.is_zero
        return Node(total.op, (signed,), text=total.text) if is_its_size else None

    def _either_side(self, bound: Frac, value: Frac) -> tuple[Frac, Frac]:
        return self._algebra.subtract(bound, value), self._algebra.add(bound, value)

    def _squares(self, a: Frac, b: Frac) -> Frac:
        return self._algebra.subtract(self._algebra.power(a, 2), self._algebra.power(b, 2))

    def _is_square(self, term: Node) -> bool:
        """Whether the term of a sum is never negative, as written or once it is factored."""
        term = term.meaning()
        if term.op in ("sum", "E", "distinct", "symmetric"):
            return self._is_square(term.args[0])
        if term.op == "Var" or is_squared(term):
            return True
        return not self.signs.through_roots(self.scalar(term)) & NEGATIVE
