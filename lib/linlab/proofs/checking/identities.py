"""Lets a function be differentiated in the form that the proof has given it."""

from contextlib import suppress

from linlab.proofs.algebra.prover import Prover
from linlab.proofs.checking.steps import Reasons, Result, Step, rests_on
from linlab.proofs.faults import Fault
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem
from linlab.proofs.syntax.tree import Node


def by_differentiating(prover: Prover, step: Step, results: list[Result]) -> Reasons | None:
    """The latest formula for a function, if it holds everywhere and the step is its derivative.

    One that rests on the function's definition alone is left to the search, which has that.
    """
    theorem, derivative = prover.theorem, step.claim.sides[0].meaning()
    if derivative.op != "diff" or step.claim.relation != "=":
        return None
    name = derivative.args[0].meaning()
    formulas = (r for r in reversed(results) if r.claim.sides[0].meaning().text == name.text)
    result = next(formulas, None) if name.text in theorem.functions else None
    if result is None or result.claim.relation != "=":
        return None
    used = {fact for other in rests_on(result.steps) for fact in other.reasons.cited}
    rewriting = {fact for fact in used & theorem.facts.keys() if not theorem.derived[fact]}
    if not rewriting or not all(_holds_everywhere(theorem, fact) for fact in used):
        return None
    slope = Node("diff", result.claim.sides[1:], text=derivative.text)
    with suppress(Fault):
        prover.evaluator().define(slope, "")
        lemmas = [
            other.claim.sides
            for other in rests_on(result.steps)
            if other.claim.relation == "=" and other not in result.steps
        ]
        if prover.follows((slope, step.claim.sides[1]), sorted(rewriting), lemmas):
            return Reasons((), (result,))
    return None


def _holds_everywhere(theorem: ParsedTheorem, fact: str) -> bool:
    """Whether a fact or a law only defines functions, or says nothing of what varies."""
    moving = {*theorem.functions, *theorem.vocabulary.variables}
    moving |= {name for name, body in theorem.notation.items() if moving & {*body.names()}}
    return all(
        written.equation[1] in theorem.definitions.values()
        or moving.isdisjoint(written.claim.names())
        for written in theorem.facts.get(fact, ())
    )
