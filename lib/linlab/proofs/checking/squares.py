"""Finds a proof that turns on multiplying out a square, and never does so on the page."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from linlab.proofs.checking.forms import operands_of, terms_of
from linlab.proofs.checking.steps import Step
from linlab.proofs.syntax.tree import Node, Outline, is_squared, outline


class _Term(NamedTuple):
    node: Node
    is_summed: bool  # it has a sum or an expectation around it, or as a factor


def opens_a_square(step: Step) -> bool:
    """Whether a step parts a summed square of a sum in several terms, or joins or cancels some."""
    if step.copies or step.claim.relation != "=":
        return False
    left, right = (list(_terms(side)) for side in step.claim.sides)
    is_named = any(all(term.node.op == "name" for term in side) for side in (left, right))
    return (
        len(left) != len(right)
        and not is_named
        and any(
            is_summed and node.op == "pow" and node.args[0].meaning().op == "add"
            for term, is_summed in [*left, *right]
            for node in term.walk()
        )
    )


def shows_a_cross_term(step: Step, quotable: Collection[Outline]) -> bool:
    """Whether a step has a term of its own that is doubled, or is a product, a sum or a variance
    with no square in it.
    """
    terms = (term for side in step.claim.sides for term in terms_of(side))
    return any(
        _is_doubled(term)
        or (not _has_square(term) and (is_summed or term.op == "Var" or len(_factors(term)) > 1))
        for whole in terms
        if outline(whole) not in quotable
        for term, is_summed in _terms(whole)
    )


def _terms(node: Node, is_summed: bool = False) -> Iterator[_Term]:
    """The terms of an expression, through its sums and through a bracket that holds squares."""
    for term in (term.meaning() for term in terms_of(node)):
        factors = _factors(term)
        brackets = [factor for factor in factors if factor.op == "add" and _has_square(factor)]
        if term.op in ("sum", "E"):
            yield from _terms(term.args[0], True)
        elif len(brackets) == 1:
            yield from _terms(brackets[0], is_summed)
        else:
            yield _Term(term, is_summed or any(factor.op in ("sum", "E") for factor in factors))


def _factors(term: Node) -> list[Node]:
    return [f.meaning() for f in operands_of(term, "mul") if f.names() and f.op != "over"]


def _is_doubled(term: Node) -> bool:
    return any(factor.op == "number" and factor.text == "2" for factor in operands_of(term, "mul"))


def _has_square(term: Node) -> bool:
    return any(is_squared(node) for node in term.walk())
