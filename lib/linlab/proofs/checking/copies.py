"""Tells a claim that only restates facts from one that does something with them."""

from linlab.proofs.algebra.polynomials import GENERATORS
from linlab.proofs.algebra.prover import Prover, entries
from linlab.proofs.algebra.symbolic_matrices import Matrix
from linlab.proofs.numeric.probes import Tester
from linlab.proofs.syntax.tree import Claim, Equation


def restated(
    prover: Prover, tester: Tester | None, claim: Claim, support: frozenset[str]
) -> tuple[frozenset[str], bool]:
    """The facts that a claim only rearranges, and whether it only adds several facts together.

    `support` holds the facts and laws from which it was derived.
    """
    if claim.relation != "=" or not support or not support <= prover.theorem.facts.keys():
        return frozenset(), False
    if tester:
        own, known = tester.signature(claim.sides), tester.probes.equations
        support = support & own.needs or support
    groups = [prover.equations([name]) for name in sorted(support)]
    if tester:
        held = [any(tester.spans([own], known[e]) for e in group) for group in groups]
    else:
        held = [any(prover.follows(e, (), [claim.sides]) for e in group) for group in groups]
    left = prover.quantities(prover.difference(claim.sides))
    given = [[prover.quantities(prover.difference(e)) for e in group] for group in groups]
    if all(held):
        # A fact times something that may be zero is no longer that fact.
        extra = left.difference(*(quantities for group in given for quantities in group))
        signs = prover.algebra.signs
        if (
            all(isinstance(q, str) or signs.nonzero(GENERATORS[q]) for q in extra)
            or len(groups) > 1
        ):
            return support, False
    if sum(held) > 1 or (tester and _lists_facts(prover, tester, claim)):
        return frozenset(), True
    # Adding facts up leaves every quantity of each in sight, and brings in no new product.
    is_sum = len(groups) > 1 and all(any(q <= left for q in group) for group in given)
    facts = (_monomials(prover, equation) for group in groups for equation in group)
    return frozenset(), is_sum and _monomials(prover, claim.sides) <= set().union(*facts)


def _lists_facts(prover: Prover, tester: Tester, claim: Claim) -> bool:
    """Where one fact follows from others, a column may list facts that it was not derived from."""
    if prover.theorem.shapes or len(entries(prover.difference(claim.sides))) < 3:
        return False
    own, known = tester.signature(claim.sides), tester.probes.equations
    return sum(tester.spans([own], known[e]) for e in prover.equations(prover.theorem.facts)) > 1


def _monomials(prover: Prover, equation: Equation) -> set[object]:
    gap = prover.difference(equation)
    if isinstance(gap, Matrix):
        return set(gap.terms)
    return {tuple(powers) for entry in entries(gap) for _, powers in entry.num.terms}
