"""Finds the faults of a theorem's definition before any student meets it."""

from itertools import combinations

from linlab.proofs.ring import CHANCE, Frac
from linlab.proofs.theory import AUTHOR_BUDGET, Theory
from linlab.proofs.words import Matrix
from linlab.proofs.workspace import Workspace


def audit(theory: Theory) -> list[str]:
    statement, space = theory.statement, theory.workspace(AUTHOR_BUDGET)
    faults = _undeclared_dependence(space)
    if not theory.examples:
        faults.append(
            "No numbers were found that satisfy all the facts and assumptions: they may contradict "
            "each other. Write each fact as the definition of one name, where you can."
        )
    for goal, needs in zip(statement.goals, theory.needs, strict=True):
        if example := theory.counter_example(space, goal.equation):
            faults.append(f"The goal `{goal.text}` is false. {example}")
        elif not needs:
            faults.append(f"The goal `{goal.text}` does not follow from the facts.")
    numbers = range(len(statement.goals))
    for order in (numbers, numbers[::-1]):
        pairs = zip(order, (None, *order), strict=False)
        lines = [_single_line(space, number, above) for number, above in pairs]
        if all(lines):
            shortcut = "; ".join(f"`{line}`" for line in lines)
            faults.append(
                f"Each goal falls in a single line: {shortcut}. Lower the limit or add a law."
            )
            break
    return faults


def _single_line(space: Workspace, number: int, above: int | None) -> str | None:
    """The goal with citations that prove it, given another goal as the free line above."""
    statement = space.statement
    goal = statement.goals[number]
    free = () if above is None else (statement.goals[above].equation,)
    for size in range(statement.limit + 1):
        for cited in combinations(statement.citable, size):
            if space.follows(goal.equation, cited, free):
                return f"{goal.text} by {', '.join(cited)}" if cited else goal.text
    return None


def _undeclared_dependence(space: Workspace) -> list[str]:
    """A name defined from something random is random; otherwise E would take it for a constant."""
    faults = []
    for text, (left, right) in space.statement.written:
        if left.op != "name" or left.text in space.statement.vocabulary.random:
            continue
        value = space.evaluator().value(right)
        if (isinstance(value, Matrix) and value.is_random()) or (
            isinstance(value, Frac) and CHANCE in space.algebra.varies(value)
        ):
            faults.append(f"By `{text}`, `{left.text}` is random. Declare it so.")
    return faults
