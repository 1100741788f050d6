"""Tells the first real step towards a goal from a fact that was copied or moved about."""

from collections.abc import Iterator
from itertools import pairwise

from linlab.proofs.algebra.explicit_matrices import ExplicitMatrix
from linlab.proofs.algebra.inequalities import claim_follows
from linlab.proofs.algebra.prover import Prover, entries
from linlab.proofs.algebra.ring import Frac
from linlab.proofs.checking.forms import has_operation
from linlab.proofs.checking.steps import Result
from linlab.proofs.syntax.tree import Claim, Equation, Node, outline


def is_first_step(prover: Prover, result: Result, goal: Claim, facts: frozenset[str]) -> bool:
    """Whether the result is work of the student's own on the way from these facts to the goal.

    It is if it works out a derivative, multiplies out named matrices of a fact, does all that a law
    is needed for, works out a rank on the way to a trace, or stands in for a fact after something
    has been eliminated from it.
    """
    used = facts & result.support
    if not used:
        return False
    derivatives = [side for side in result.claim.sides if side.meaning().op == "diff"]
    if len(derivatives) == 1 and any(prover.theorem.derived.get(name) for name in used):
        return True
    if has_operation(result.claim.sides, "rank") and has_operation(goal.sides, "tr"):
        return not used.isdisjoint(prover.theorem.laws)
    if _multiplies_out(prover, result.claim.sides, facts):
        return True
    if _shows_a_fact(prover, result):
        used &= set(prover.theorem.laws)
    return any(
        claim_follows(prover, goal, sorted(facts - {name}), [result.claim]) for name in sorted(used)
    )


def is_verbatim(prover: Prover, claim: Claim) -> bool:
    """Whether a claim is a fact as the theorem writes it, either way round."""
    facts = prover.equations(prover.theorem.facts)
    written = sorted(map(outline, claim.sides))
    return any(sorted(map(outline, fact)) == written for fact in facts)


def only_lists_facts(prover: Prover, result: Result) -> bool:
    """Whether the result is a matrix that only lists what several facts about numbers say."""
    if not isinstance(prover.difference(result.claim.sides), ExplicitMatrix):
        return False
    cited = (name for step in result.steps if step.copies for name in step.reasons.cited)
    about_numbers = [
        name
        for name in sorted(result.support.union(cited))
        if all(isinstance(prover.difference(e), Frac) for e in prover.equations([name]))
    ]
    return len(about_numbers) > 1 and prover.follows(result.claim.sides, about_numbers)


def _shows_a_fact(prover: Prover, result: Result) -> bool:
    """Copying, rearranging or adding up facts leaves every quantity of one of them in sight."""
    if prover.theorem.abstract:
        return True
    present = prover.quantities(prover.difference(result.claim.sides))
    facts = map(prover.difference, prover.equations(sorted(result.support)))
    return any(
        prover.quantities(*(Frac(entry.num) for entry in entries(fact))) <= present
        for fact in facts
    )


def _multiplies_out(prover: Prover, equation: Equation, facts: frozenset[str]) -> bool:
    """As in `X'X = [[n, ...], ...]`, where a fact holds `X'X`."""
    named = prover.theorem.shapes.keys()
    products = [
        outline(product)
        for fact in prover.equations(sorted(facts))
        for side in fact
        for product in _products(side)
        if named & product.names()
    ]
    return any(
        outline(product) in products
        and written.has("matrix")
        and not any(node.op == "rows" or node.text in named for node in written.walk())
        for product, written in (equation, equation[::-1])
    )


def _products(side: Node) -> Iterator[Node]:
    """Each pair of neighbouring factors, and each inverse."""
    for node in side.walk():
        if node.op == "mul":
            yield from (Node("mul", pair) for pair in pairwise(node.args))
        elif node.op == "inv":
            yield node
