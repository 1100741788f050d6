"""Finishes a chain that states a goal with some of its names written out by their definitions."""

from contextlib import suppress

from linlab.proofs.checking.derivation import Derivation
from linlab.proofs.checking.forms import operands_of
from linlab.proofs.checking.steps import Reasons, Result, State, Step
from linlab.proofs.faults import Fault
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.lines import Line
from linlab.proofs.syntax.parser import Chain
from linlab.proofs.syntax.tree import Claim, Equation, Node, outline

_MAX_CHAINS = 4
_DEFINED = ("name", "Var", "Cov")


def name_definitions(derivation: Derivation) -> None:
    """The step that is left out is put in, and is then held to the same rules as a written one."""
    goals = derivation.prover.theorem.goals
    is_refused = any(step.state in (State.FAULTY, State.TOO_BIG) for step in derivation.steps)
    if len(derivation.reached) == len(goals) or is_refused:
        return
    if any(line.fault for line in derivation.script.lines):
        return
    runs = {result.steps[-1].chain: result for result in derivation.sound_results()}
    for number, (text, goal) in enumerate(goals):
        for run in list(runs.values())[: -_MAX_CHAINS - 1 : -1]:
            if number not in derivation.reached and run.support:
                with suppress(Fault):  # the shapes may differ
                    _finish(derivation, number, text, goal, run)


def _finish(derivation: Derivation, number: int, text: str, goal: Claim, run: Result) -> None:
    if run.claim.relation != goal.relation:
        return
    pairs = list(zip(goal.sides, run.claim.sides, strict=True))
    found = [_naming(derivation, side, end) for side, end in pairs]
    if None in found:
        return
    if run.copies and not any(reasons.results for reasons in found if reasons):
        return  # a fact that is only copied proves nothing
    last = run.steps[-1]
    # Several definitions are left to the reader only by a closing sentence.
    stated = {outline(node) for side in run.claim.sides for node in side.walk()}
    named = (node for side in goal.sides for node in side.walk() if node.op in _DEFINED)
    is_several = len({outline(node) for node in named} - stated) > 1
    is_closed = derivation.script.ends_in_words
    if (is_several and not is_closed) or cues.LEAVES_OPEN.search(last.line.after):
        return
    chain = Chain(False, [*goal.sides], [goal.relation])
    line = Line(last.line.number, text, chain=chain, is_implied=True)
    added = []
    for (side, end), reasons in zip(pairs, found, strict=True):
        if reasons and any(reasons):
            added.append(Step(line, Claim((end, side)), last.chain, [run]))
            derivation.accept(added[-1], reasons)
    path = [*run.steps, *added]
    # Naming is no work, so it cannot stand behind a step that does the goal's whole job.
    if not added or derivation.goals.path(number, path) is None or derivation.leap(number, path):
        derivation.sound.difference_update(added)
        derivation.page.taken = [step for step in derivation.page.taken if step not in added]
        return
    derivation.steps += added
    derivation.script.lines.insert(derivation.script.lines.index(last.line) + 1, line)
    derivation.reached[number] = path


def _naming(derivation: Derivation, side: Node, end: Node) -> Reasons | None:
    """The definitions that turn a goal's side into a chain's end, each written out there."""
    forms, theorem = derivation.page.forms, derivation.prover.theorem
    own, written = {outline(node) for node in side.walk()}, set(map(outline, end.walk()))

    def is_put_in(definition: Equation) -> bool:
        name, body = definition
        return (
            name.op in _DEFINED
            and outline(name) in own - written
            and bool(body.names())
            and forms.form(body) in forms.parts_of(end)
        )

    facts = [
        name for name, group in theorem.facts.items() if any(is_put_in(w.equation) for w in group)
    ]
    # Inside an expectation or a variance, the proof's own formula for an estimator will do.
    estimators = {outline(node.args[0]) for node in side.walk() if node.op in ("E", "Var")}
    results = [
        result
        for result in derivation.sound_results()
        if result.claim.relation == "="
        and outline(result.claim.sides[0]) in estimators
        and is_put_in(result.claim.sides)
    ]
    reasons = Reasons(tuple(facts), tuple(results[:1]))
    used = [e for e in derivation.prover.equations(facts) if is_put_in(e)]
    used += [result.claim.sides for result in reasons.results]
    if not used:
        return reasons if forms.form(side) == forms.form(end) else None
    # Putting a definition in never makes the terms fewer, so more than naming is left to do.
    if len(operands_of(end, "add")) < len(operands_of(side, "add")) and theorem.abstract:
        return None
    return reasons if derivation.prover.follows((side, end), (), used) else None
