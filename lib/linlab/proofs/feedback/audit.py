"""Finds the faults of a theorem's definition before any student meets it."""

from contextlib import suppress
from itertools import combinations

from linlab.proofs.algebra.inequalities import claim_follows
from linlab.proofs.algebra.prover import Prover
from linlab.proofs.algebra.ring import EXPECTATION_INDEX, Frac
from linlab.proofs.algebra.symbolic_matrices import Matrix
from linlab.proofs.checking.compiled_theorem import AUTHOR_BUDGET, CompiledTheorem
from linlab.proofs.checking.walk import derive
from linlab.proofs.faults import TooLarge
from linlab.proofs.feedback.counter_examples import counter_example
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem
from linlab.proofs.syntax.script import read


def audit(compiled: CompiledTheorem) -> list[str]:
    theorem, prover = compiled.theorem, compiled.prover(AUTHOR_BUDGET)
    faults = _undeclared_dependence(prover) + _undeclared_functions(theorem)
    if not compiled.examples:
        faults.append(
            "No numbers were found that satisfy all the facts and assumptions: they may contradict "
            "each other. Write each fact as the definition of one name, where you can."
        )
    for goal, needs in zip(theorem.goals, compiled.needs, strict=True):
        if example := counter_example(prover, compiled.examples, goal.claim):
            faults.append(f"The goal `{goal.text}` is false. {example}")
        elif not needs:
            faults.append(f"The goal `{goal.text}` does not follow from the facts.")
    numbers = range(len(theorem.goals))
    for order in (numbers, numbers[::-1]):
        pairs = zip(order, (None, *order), strict=False)
        lines = [_single_line(prover, number, above) for number, above in pairs]
        if all(lines) and _is_proof(compiled, "\n".join(filter(None, lines))):
            shortcut = "; ".join(f"`{line}`" for line in lines)
            remedies = ["lower the limit"] * (theorem.limit > 1)
            remedies += ["split a fact in two", "list in `laws` a rule that the proof should show"]
            faults.append(
                f"Each goal falls in a single line: {shortcut}. "
                f"To ask for more, {', or '.join(remedies)}."
            )
            break
    return faults


def _is_proof(compiled: CompiledTheorem, text: str) -> bool:
    derivation = derive(compiled, read(text, compiled.theorem), AUTHOR_BUDGET)
    return len(derivation.reached) == len(compiled.theorem.goals)


def _undeclared_functions(theorem: ParsedTheorem) -> list[str]:
    """A name defined from a variable is a function; otherwise its derivative would be zero."""
    moving = {*theorem.functions, *theorem.vocabulary.variables}
    return [
        f"By `{text}`, `{left.text}` is a function. Declare it so."
        for group in theorem.facts.values()
        for text, ((left, right), _) in group
        if left.op == "name" and left.text not in moving and moving.intersection(right.names())
    ]


def _single_line(prover: Prover, number: int, above: int | None) -> str | None:
    """The goal with citations that prove it, given another goal as the free line above."""
    theorem = prover.theorem
    goal = theorem.goals[number]
    free = () if above is None else (theorem.goals[above].claim,)
    for size in range(theorem.limit + 1):
        for cited in combinations(theorem.citable, size):
            with suppress(TooLarge):
                if claim_follows(prover.fork(AUTHOR_BUDGET // 20), goal.claim, cited, free):
                    return f"{goal.text} by {', '.join(cited)}" if cited else goal.text
    return None


def _undeclared_dependence(prover: Prover) -> list[str]:
    """A name defined from something random is random; otherwise E would take it for a constant."""
    faults = []
    for text, ((left, right), _) in prover.theorem.written:
        if left.op != "name" or left.text in prover.theorem.vocabulary.random:
            continue
        value = prover.evaluator().value(right)
        if (isinstance(value, Matrix) and value.is_random()) or (
            isinstance(value, Frac) and EXPECTATION_INDEX in prover.algebra.varies(value)
        ):
            faults.append(f"By `{text}`, `{left.text}` is random. Declare it so.")
    return faults
