"""Whether an inequality follows from other claims. A yes is exact; a no means "not shown".

The gap between its sides must be a multiple, of known sign, of gaps that are given or that are
written as sums of squares, plus a rest whose sign the assumptions show. Where the multiples are
plain numbers, any number of gaps may be added up.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import tee

from linlab.proofs.algebra.combinations import adding_up_to, combinations_of
from linlab.proofs.algebra.elimination import Elimination
from linlab.proofs.algebra.evaluation import Value
from linlab.proofs.algebra.gaps import MAX_SQUARES, SIGN_OF, Gap, oriented
from linlab.proofs.algebra.prover import Laws, Prover
from linlab.proofs.algebra.ring import ONE, ZERO, Frac
from linlab.proofs.algebra.shapes import fits
from linlab.proofs.algebra.signs import (
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Signs,
    times,
)
from linlab.proofs.algebra.symbolic_matrices import Matrix
from linlab.proofs.faults import Fault, Problem
from linlab.proofs.syntax.tree import Claim, Equation, Node, is_squared, outline


def claim_follows(
    prover: Prover, claim: Claim, cited: Collection[str] = (), results: Iterable[Claim] = ()
) -> bool:
    """Whether a claim of any relation follows from the facts and laws cited and these results."""
    results = list(results)
    equations = [result.sides for result in results if result.relation == "="]
    if claim.relation == "=":
        return prover.follows(claim.sides, cited, equations)
    require_numbers(prover, claim)
    # Where a result works out each side, it is quickest to compare what they come to.
    values = {outline(left): right for left, right in equations}
    left, right = (values.get(outline(side)) for side in claim.sides)
    if left and right and claim_follows(prover, Claim((left, right), claim.relation)):
        return True
    inequalities = [oriented(result) for result in results if result.relation != "="]
    decision = _Decision(
        prover, prover.withheld(cited), prover.given(cited, equations, claim.sides)
    )
    try:
        return decision.follows(oriented(claim), inequalities)
    except ZeroDivisionError:
        return False


def require_numbers(prover: Prover, claim: Claim) -> None:
    gap = prover.difference(claim.sides)
    if claim.relation != "=" and not isinstance(gap, Frac) and not fits(gap.shape, (1, 1)):
        raise Fault(Problem.UNSUPPORTED, "An inequality compares numbers, and these are matrices.")


class _Decision:
    def __init__(self, prover: Prover, withheld: Laws, equations: list[Equation]) -> None:
        self._prover = prover
        self._algebra = prover.algebra
        self._withheld = withheld
        self._evaluator = prover.evaluator(withheld)
        self._equations = equations
        self._gaps = combinations_of(prover, withheld).gaps
        self._signs = self._gaps.signs

    def follows(self, claim: Claim, given: list[Claim]) -> bool:
        self._algebra.meter.charge(50)
        sides = [side for c in (claim, *given) for side in c.sides]
        sides += [side for equation in self._equations for side in equation]
        if any(isinstance(self._evaluator.value(side), Matrix) for side in sides):
            return self._among_matrices(claim, given, sides)
        gaps, equations = self._gaps, [Claim(equation) for equation in self._equations]
        targets = list(gaps.targets(claim))
        if not self._signs.through_roots(targets[0].value) & ~targets[0].sign:
            return True
        if adding_up_to(self._prover, claim, [*given, *equations], self._withheld) is not None:
            return True
        known = [gap for premise in given for gap in gaps.given_by(premise)]
        known += gaps.written(sides)
        known += [gap for equation in equations for gap in gaps.given_by(equation)]
        known += [gap for own in known for gap in gaps.discriminants(own)]
        # Most inequalities are a multiple of one gap, so that is tried in every form first.
        first, second = tee(self._forms(targets, list(dict.fromkeys(known))))
        return any(self._is_multiple(t, gaps) for own, gaps in first for t in own) or any(
            self._shown(t, gaps) for own, gaps in second for t in own
        )

    def _forms(self, targets: list[Gap], known: list[Gap]) -> Iterator[tuple[list[Gap], list[Gap]]]:
        """The gaps as they are written, and with the equations put in."""
        yield targets, known
        premises = self._prover.premises(self._equations, self._withheld)
        # Solving for what the claim lacks brings the premises to it; otherwise it goes to them.
        own = {atom for part in targets[0].value for atom in self._algebra.reach(part)}
        for first, last in (((), own), (own, ())) if premises else ():
            solved = [*targets, *known]
            with suppress(ZeroDivisionError):
                for atom, value in Elimination(self._algebra).solve(premises, first, last):
                    solved = [Gap(self._algebra.substitute(v, atom, value), s) for v, s in solved]
                yield solved[: len(targets)], solved[len(targets) :]

    def _is_multiple(self, target: Gap, known: list[Gap]) -> bool:
        """Whether the target has its sign by itself, or as a multiple of one gap."""
        signs = self._signs
        if not signs.of_fraction(target.value) & ~target.sign:
            return True
        ratios = (
            (self._algebra.divide(target.value, gap.value), gap.sign)
            for gap in known
            if not self._algebra.gcd(target.value.num, gap.value.num).is_constant
        )
        return any(
            signs.nonzero(ratio.den) and not times(signs.of_fraction(ratio), sign) & ~target.sign
            for ratio, sign in ratios
        )

    def _shown(self, target: Gap, known: list[Gap], depth: int = 2) -> bool:
        """Whether the target has its sign once the gaps are assumed, or some are taken away."""
        algebra = self._algebra
        known = [gap for gap in known if gap.value.rational() is None]
        if not known or not depth:
            return False
        if depth == 2 and not self._given(known).of_fraction(target.value) & ~target.sign:
            return True
        if target.sign == NONZERO:
            return False
        for place, gap in enumerate(known):
            for weight in self._weights(target.value, gap.value) if gap.sign != NONZERO else ():
                rest = algebra.subtract(target.value, algebra.multiply(weight, gap.value))
                wanted = NONNEGATIVE if gap.sign == POSITIVE else target.sign
                left, others = Gap(rest, wanted), known[place + 1 :] if depth > 1 else []
                if self._is_multiple(left, others) or self._shown(left, others, depth - 1):
                    return True
        return False

    def _given(self, known: list[Gap]) -> Signs:
        signs = self._signs.without_facts()
        for gap in known:
            signs.assume(*gap)
        return signs

    def _weights(self, target: Frac, gap: Frac) -> list[Frac]:
        """Positive multiples of a gap that are worth taking away: those that cancel something."""
        algebra, found = self._algebra, {ONE.key(): ONE}
        ours = algebra.degrees(target.num)
        for atom, degree in algebra.degrees(gap.num).items():
            if ours.get(atom) == degree and len(found) < 3:
                top, bottom = (
                    algebra.fraction(algebra.coefficients(value.num, atom)[-1], value.den)
                    for value in (target, gap)
                )
                weight = algebra.divide(top, bottom)
                if self._signs.nonzero(weight.den) and self._signs.of_fraction(weight) == POSITIVE:
                    found[weight.key()] = weight
        return list(found.values())

    def _among_matrices(self, claim: Claim, given: list[Claim], sides: list[Node]) -> bool:
        """For 1 × 1 matrices, the gap must be a positive multiple of a given one or of a v'v."""
        prover, matrices = self._prover, self._evaluator.symbolic
        if claim.relation == "!=":
            return False
        premises = [prover.as_matrix(equation, self._withheld) for equation in self._equations]
        target = self._number(prover.difference(claim.sides, self._withheld))
        wanted = SIGN_OF[claim.relation]
        known = [
            (self._number(prover.difference(c.sides, self._withheld)), SIGN_OF[c.relation])
            for c in given
        ]
        known += [(square, NONNEGATIVE) for square in self._lengths(sides, target)]
        weights = (weight for matrix in (target, *premises) for weight in matrix.terms.values())
        scales = [scale for weight in weights for scale in (weight, weight.negated())]
        for gap, sign in [*known, (self._number(ZERO), NULL)]:
            if sign & ~wanted:
                continue
            shared = [word for word in gap.terms if word in target.terms]
            ratios = [self._algebra.divide(target.terms[w], gap.terms[w]) for w in shared[:2]]
            for weight in {
                w.key(): w for w in [*ratios, ONE, *(scales if gap.terms and not ratios else ())]
            }.values():
                if (
                    not self._signs.nonzero(weight.den)
                    or self._signs.of_fraction(weight) != POSITIVE
                ):
                    continue
                rest = matrices.subtract(target, matrices.scale(weight, gap))
                is_number = list(rest.terms) == [()]
                if is_number and not self._signs.of_fraction(rest.terms[()]) & NEGATIVE:
                    return True
                if prover.decisions.matrix_follows(matrices, premises, rest, search=False):
                    return True
        return False

    def _number(self, value: Value) -> Matrix:
        if isinstance(value, Frac):
            return Matrix({} if value.num.is_zero else {(): value}, (1, 1))
        assert isinstance(value, Matrix)
        return value

    def _lengths(self, sides: list[Node], target: Matrix) -> list[Matrix]:
        """Each variance or product v'v that is written here, and each v'v in the target."""
        evaluator, matrices = self._evaluator, self._evaluator.symbolic
        products = [
            [matrices.product([Matrix({(x,): ONE}, x.shape)]) for x in w] for w in target.terms
        ]
        for node in (node for side in sides for node in side.walk()):
            factors = (
                node.args[:1] * 2 if is_squared(node) else node.args if node.op == "mul" else ()
            )
            values = map(evaluator.value, factors)
            products.append([value for value in values if isinstance(value, Matrix)])
        # A variance is the mean of such a length.
        means = (n for side in sides for n in side.walk() if n.op in ("Var", "E"))
        squares = (n for n in means if n.op == "Var" or is_squared(n.args[0].meaning()))
        variances = map(evaluator.value, squares)
        found = {v.key(): v for v in variances if isinstance(v, Matrix) and v.shape == (1, 1)}
        for factors_ in filter(None, products):
            whole = matrices.product(factors_)
            for start in range(1, len(factors_)) if whole.shape == (1, 1) else ():
                vector = matrices.product(factors_[start:])
                square = matrices.product([matrices.transpose(vector), vector])
                if square.terms == whole.terms:
                    found[square.key()] = square
        return list(found.values())[:MAX_SQUARES]
