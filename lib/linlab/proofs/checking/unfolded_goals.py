"""Finds a goal that is only asserted, with some of its names replaced by their definitions."""

from collections import Counter

from linlab.proofs.algebra.prover import Prover
from linlab.proofs.checking.page import Page
from linlab.proofs.checking.steps import Reasons, Step
from linlab.proofs.faults import Fault, TooLarge
from linlab.proofs.syntax.tree import Claim, Node, outline

_MAX_DEPTH = 4


def asserts_unfolded_goal(prover: Prover, page: Page, step: Step, reasons: Reasons) -> bool:
    """Whether a step with no working behind it does what the goal could not do in one step."""
    if not reasons.cited or step.line.cites or step.line.has_reason_in_words:
        return False
    if any(not s.copies and s.goal is None and _says_something(s) for s in page.taken):
        return False
    # In a chain, the definitions were put in on the page.
    is_in_chain = any(result.steps[-1].chain == step.chain for result in step.above)
    if is_in_chain or any(result.steps[1:] for result in reasons.results):
        return False
    facts = set(reasons.cited).union(*(result.support for result in reasons.results))
    put_in = definitions_put_in(prover, page, step.claim)
    return bool(put_in) and len(facts | put_in) > prover.theorem.limit


def definitions_put_in(prover: Prover, page: Page, claim: Claim) -> set[str]:
    """The facts that turn a goal into this claim, if putting in definitions does."""
    defined = prover.theorem.fact_defining.keys()
    for goal in (g for g in prover.theorem.goals if g.claim.names() - defined <= claim.names()):
        sides, used = _unfolded(prover, goal.claim, claim.names())
        if used and _is_like(page, claim, sides):
            return used
    return set()


def _says_something(step: Step) -> bool:
    return bool(step.claim.names()) and len(set(map(outline, step.claim.sides))) > 1


def _unfolded(prover: Prover, goal: Claim, kept: set[str]) -> tuple[list[Node], set[str]]:
    """The goal's sides with each defined name written out, unless it is kept; and their facts."""
    sides, used = list(goal.sides), set()
    for _ in range(_MAX_DEPTH):
        names = {name for side in sides for name in side.names()} - kept
        for name in sorted(names & prover.theorem.fact_defining.keys()):
            fact = prover.theorem.fact_defining[name]
            for left, body in prover.equations([fact]):
                if left.op == "name" and left.text == name:
                    sides = [side.replaced(name, body) for side in sides]
                    used.add(fact)
    return sides, used


def _is_like(page: Page, claim: Claim, sides: list[Node]) -> bool:
    """Whether a claim has these sides, with at most their terms and factors in another order."""
    own, unfolded = (
        Counter(node.text for side in both for node in side.walk() if not node.args)
        for both in (claim.sides, sides)
    )
    try:
        return own == unfolded and {*map(page.forms.form, claim.sides)} == {
            *map(page.forms.form, sides)
        }
    except TooLarge:
        raise
    except Fault:
        return False  # a number that is defined as a 1 × 1 matrix cannot be a divisor
