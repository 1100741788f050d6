"""From a student's text to a report."""

from dataclasses import replace
from functools import partial

from linlab.proofs import memory
from linlab.proofs.checking.compiled_theorem import CompiledTheorem
from linlab.proofs.checking.credit import progress
from linlab.proofs.checking.decompositions import read_for
from linlab.proofs.checking.derivation import Derivation
from linlab.proofs.checking.follow_through import (
    READING_COST,
    WITH_A_SLIP,
    Mended,
    without_its_slip,
)
from linlab.proofs.checking.steps import State, Step, rests_on
from linlab.proofs.checking.walk import derive
from linlab.proofs.faults import Fault, Problem
from linlab.proofs.feedback.diagnosis import (
    carries_error,
    diagnose,
    listed,
    on_contradiction,
    where_to_look,
)
from linlab.proofs.feedback.pointing import as_typed
from linlab.proofs.feedback.referral import obstacle, unconfirmed_claim
from linlab.proofs.feedback.render import Row, verdict_html
from linlab.proofs.report import Outcome, Report
from linlab.proofs.syntax.lines import Line
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem

# Checking, credit and explanation run in turn. Each gets what the earlier ones left unspent,
# and a share of its own, so that a costly line starves neither of the later two.
CHECK_BUDGET = 240_000
CREDIT_SHARE = 60_000
DIAGNOSIS_SHARE = 25_000

WORDING = {
    Problem.SYNTAX: "a syntax error",
    Problem.UNKNOWN_NAME: "an unknown name",
    Problem.SHAPE: "shapes that do not fit",
    Problem.UNSUPPORTED: "notation the checker lacks",
    Problem.DIVISION: "a division by what may be zero",
    Problem.ROOT: "a root of what may be negative",
    Problem.LOGARITHM: "a logarithm of what may not be positive",
    Problem.SIGN: "a sign lost in a square",
    Problem.FALSE: "a false step",
    Problem.JUMP: "too big a step",
    Problem.CIRCULAR: "the goal assumed",
    Problem.UNSHOWN: "a step the facts do not give",
    Problem.TOO_LARGE: "too large to check",
}
_EMPTY = "There is no proof yet."
_NO_EQUATION = "No equation was found. Words may explain a proof, but its steps are formulas."


@memory.without_collecting()
def judge(compiled: CompiledTheorem, text: str, hints: bool) -> Report:
    compiled, script = read_for(compiled, text)
    theorem = compiled.theorem
    if not script.text:
        return _report(theorem, [], "empty", _EMPTY)
    derivation = derive(compiled, script, CHECK_BUDGET)
    if derivation.is_proved():
        report = _report(theorem, _rows(derivation, hints), "proved", "Proved.", credit=1.0)
        return replace(report, referral=unconfirmed_claim(derivation))
    report = _fallen_short(derivation, text, hints)
    is_in_doubt = report.problem == WORDING[Problem.UNSHOWN]
    return replace(report, referral=obstacle(derivation, is_in_doubt))


def _fallen_short(derivation: Derivation, text: str, hints: bool) -> Report:
    theorem, meter = derivation.prover.theorem, derivation.prover.algebra.meter
    # Reading a long text took time too.
    meter.top_up(max(CREDIT_SHARE - READING_COST * len(text), CREDIT_SHARE // 3))
    # After a false step, some work is kept for following a slip through.
    with meter.at_most(CREDIT_SHARE if derivation.search.is_past_a_fault else meter.left):
        credit, needed = progress(derivation)
    mended = without_its_slip(derivation, text) if credit < WITH_A_SLIP else None
    meter.top_up(DIAGNOSIS_SHARE)
    rows = _rows(derivation, hints)
    if mended and mended.credit > credit:
        credit, rows = mended.credit, _past_the_slip(rows, mended, hints)
    remaining = f"still needing {', '.join(needed)}" if needed else "with no fact left to use"
    if any(row.fault for row in rows):
        return _broken(theorem, rows, credit, remaining)
    open_goals = [g.text for n, g in enumerate(theorem.goals) if n not in derivation.reached]
    message = f"Every line follows, but you have yet to reach {listed(open_goals)}."
    if not derivation.steps:
        message = _NO_EQUATION
    elif all(step.state == State.ANNOUNCED for step in derivation.steps):
        message = "This states the goal, and has yet to prove it."
    elif hints and (advice := on_contradiction(derivation)):
        message = advice
    elif hints and needed:
        message += f" The rest of the way uses {listed(needed)}."
    elif hints:
        message += " You are nearly there: state it with each side as the goal has it."
    return _report(theorem, rows, "unfinished", message, credit, remaining)


def judge_syntax(compiled: CompiledTheorem, text: str) -> Report:
    compiled, script = read_for(compiled, text)
    theorem = compiled.theorem
    if not script.text:
        return _report(theorem, [], "empty", _EMPTY)
    rows = [
        Row(line, "refused" if line.fault else "unchecked", line.fault) for line in script.lines
    ]
    if any(row.fault for row in rows):
        return _broken(theorem, rows)
    message = "Every line can be read. Whether the steps are right has not been checked."
    return _report(theorem, rows, "well_formed", message if rows else _NO_EQUATION)


def _past_the_slip(rows: list[Row], mended: Mended, hints: bool) -> list[Row]:
    """The first refusal names the slip. Later lines that fail only by it are marked as carried."""
    after = _rows(mended.derivation, False)
    sound = {(r.line.number, r.line.text) for r in after if r.mark not in ("refused", "unchecked")}
    first = next((row for row in rows if row.fault), None)
    if first is None or first.fault is None:
        return rows
    if hints and (first.line.number, first.line.text) in sound:
        first.fault.message += f" {where_to_look(mended.slip)}"
    note = f"follows, but for line {first.line.number}"
    return [
        Row(row.line, "carried", note=note)
        if row is not first
        and row.mark in ("refused", "unchecked")
        and (row.line.number, row.line.text) in sound
        else row
        for row in rows
    ]


def _rows(derivation: Derivation, hints: bool) -> list[Row]:
    steps: dict[Line, list[Step]] = {line: [] for line in derivation.script.lines}
    for step in derivation.steps:
        steps[step.line].append(step)
    return [_row(derivation, line, own, hints) for line, own in steps.items()]


def _row(derivation: Derivation, line: Line, steps: list[Step], hints: bool) -> Row:
    if line.fault:
        return Row(line, "refused", line.fault)
    if line in derivation.unchecked:
        return Row(line, "unchecked")
    is_complete = len(derivation.reached) == len(derivation.prover.theorem.goals)
    for step in steps:
        if step.state == State.FAULTY and (source := carries_error(derivation, step)):
            return Row(line, "carried", note=f"follows from line {source.line.number}")
        if step.state == State.FAULTY or (step.state == State.TOO_BIG and not is_complete):
            return Row(line, "refused", diagnose(derivation, step, hints))
    if any(step.state == State.TOO_BIG for step in steps):
        return Row(line, "unneeded", note="not shown, and not needed")
    if line.is_aside or any(step.state == State.ASIDE for step in steps):
        return Row(line, "aside", note="a remark: not confirmed, and not used")
    if not any(step.state == State.FOLLOWS for step in steps):
        if any(step.state == State.ANNOUNCED for step in steps):
            return Row(line, "aside", note="the goal")
        if line.chain.relations and not steps:
            return Row(line, "unchecked")
        return Row(line, "aside")
    if refused := [s for s in rests_on(steps) if s.state not in (State.FOLLOWS, State.ASIDE)]:
        source = min(refused, key=lambda step: step.line.number)
        if source.state == State.ANNOUNCED and not is_complete and hints:
            message = (
                f"This follows only from the goal, stated on line {source.line.number}. "
                "Start from the facts, or join the lines with ⇔ if each step can be reversed."
            )
            return Row(line, "refused", Fault(Problem.CIRCULAR, message))
        note = f"rests on line {source.line.number}"
        return Row(line, "unneeded" if is_complete else "carried", note=note)
    note = _reasons(derivation.prover.theorem, line, steps)
    return Row(line, "follows", note=f"said in words; {note}" if line.is_implied else note)


def _reasons(theorem: ParsedTheorem, line: Line, steps: list[Step]) -> str:
    """What the line was found to use, and a remark on any fact that it cites in vain."""
    cited = {name for step in steps for name in step.reasons.cited}
    results = [result for step in steps for result in step.reasons.results]
    numbers = sorted({result.steps[-1].line.number for result in results} - {line.number})
    uses = [f"`{name}`" for name in theorem.citable if name in cited]
    uses += [f"line {number}" for number in numbers]
    support = frozenset().union(*(step.support for step in steps))
    idle = [name for name in line.cites if name in theorem.citable and name not in support]
    is_assumed = all(step.claim.relation != "=" for step in steps)
    found = f"by {', '.join(uses)}" if uses else "" if is_assumed or results else "algebra"
    return f"{found} ({listed(idle)} not needed)".strip() if idle else found


def _broken(
    theorem: ParsedTheorem, rows: list[Row], credit: float = 0.0, step: str | None = None
) -> Report:
    line, fault = next((row.line, row.fault) for row in rows if row.fault)
    place = f"Line {line.number}"
    if fault.column is not None:
        text, column = as_typed(line, fault.column)
        place += f", at {_near(text[column:])}"
    return Report(
        "too_large" if fault.problem == Problem.TOO_LARGE else "faulty",
        f"{place}: {fault.message}",
        credit,
        WORDING[fault.problem],
        line.number,
        step,
        tuple((row.line.number, row.mark) for row in rows),
        render=partial(verdict_html, theorem, rows, ""),
    )


def _near(rest: str) -> str:
    rest = " ".join(rest.split())
    shown = "".join(c if c.isprintable() and c != "`" else "?" for c in rest[:16])
    return f"`{shown}{'…' if len(rest) > 16 else ''}`" if rest else "its end"


def _report(
    theorem: ParsedTheorem,
    rows: list[Row],
    outcome: Outcome,
    message: str,
    credit: float = 0.0,
    step: str | None = None,
) -> Report:
    marks = tuple((row.line.number, row.mark) for row in rows)
    render = partial(verdict_html, theorem, rows, message)
    return Report(outcome, message, credit, step=step, marks=marks, render=render)
