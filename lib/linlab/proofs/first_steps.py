"""Tells the first real step towards a goal from a fact that was copied or moved about."""

from collections.abc import Iterator
from itertools import pairwise

from linlab.proofs.derivation import Result
from linlab.proofs.tree import Equation, Node
from linlab.proofs.workspace import Workspace


def is_first_step(space: Workspace, result: Result, goal: Equation, facts: frozenset[str]) -> bool:
    """Whether the result is work of the student's own on the way from these facts to the goal.

    It is if it multiplies out named matrices of a fact, does all that a law is needed for, or
    stands in for a fact after something has been eliminated from it.
    """
    used = facts & result.support
    if not used:
        return False
    if _multiplies_out(space, result.equation, facts):
        return True
    if _shows_a_fact(space, result):
        used &= set(space.statement.laws)
    return any(
        space.follows(goal, sorted(facts - {name}), [result.equation]) for name in sorted(used)
    )


def _shows_a_fact(space: Workspace, result: Result) -> bool:
    """Copying, rearranging or adding up facts leaves every quantity of one of them in sight."""
    if space.statement.abstract:
        return True
    present = _quantities(space, result.equation)
    facts = space.equations(sorted(result.support))
    return any(_quantities(space, fact) <= present for fact in facts)


def _quantities(space: Workspace, equation: Equation) -> set[int]:
    """The names and sums in an equation, once it is multiplied out."""
    algebra = space.algebra
    atoms = (atom for poly in space.zeros(equation) for atom in algebra.reach(poly))
    return {atom for atom in atoms if algebra.atoms[atom].kind != "root"}


def _multiplies_out(space: Workspace, equation: Equation, facts: frozenset[str]) -> bool:
    """As in `X'X = [[n, ...], ...]`, where a fact holds `X'X`."""
    named = space.statement.shapes.keys()
    products = [
        _outline(product)
        for fact in space.equations(sorted(facts))
        for side in fact
        for product in _products(side)
        if named & product.names()
    ]
    return any(
        _outline(product) in products
        and any(node.op == "matrix" for node in entries.walk())
        and not any(node.op == "rows" or node.text in named for node in entries.walk())
        for product, entries in (equation, equation[::-1])
    )


def _products(side: Node) -> Iterator[Node]:
    """Each pair of neighbouring factors, and each inverse."""
    for node in side.walk():
        if node.op == "mul":
            yield from (Node("mul", pair, 0, 0) for pair in pairwise(node.args))
        elif node.op == "inv":
            yield node


def _outline(tree: Node) -> list[tuple[str, str]]:
    return [(node.op, node.text) for node in tree.walk() if node.op != "group"]
