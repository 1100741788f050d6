"""From a student's text to a report."""

from functools import partial

from linlab.proofs.credit import progress
from linlab.proofs.derivation import Derivation, Unjustified, too_many
from linlab.proofs.diagnosis import diagnose, listed
from linlab.proofs.faults import Fault, Problem
from linlab.proofs.render import verdict_html
from linlab.proofs.report import Outcome, Report
from linlab.proofs.script import Line, read
from linlab.proofs.statement import Statement
from linlab.proofs.theory import Theory

# Checking, explanation and credit run in turn. Each gets what the earlier ones left unspent,
# and a share of its own, so that a costly line starves neither of the later two.
CHECK_BUDGET = 160_000
DIAGNOSIS_SHARE = 30_000
CREDIT_SHARE = 60_000

_EMPTY = "There is no proof yet. Write one step a line."


def judge(theory: Theory, text: str) -> Report:
    statement = theory.statement
    lines = read(text, statement)
    if not lines:
        return _report(statement, lines, "empty", _EMPTY)
    derivation = Derivation(theory.workspace(CHECK_BUDGET))
    algebra = derivation.space.algebra
    broken = None
    for line in lines:
        try:
            derivation.take(line)
            continue
        except Fault as fault:
            line.fault = fault
        except Unjustified as refusal:
            algebra.meter.top_up(DIAGNOSIS_SHARE)
            line.fault = diagnose(theory, derivation, refusal.step)
        broken = line
        break
    open_goals = [g.text for n, g in enumerate(statement.goals) if n not in derivation.reached]
    if not broken and not open_goals:
        return _report(statement, lines, "proved", "Proved: every line follows.", credit=1.0)
    algebra.meter.top_up(CREDIT_SHARE)
    credit, needed = progress(theory, derivation)
    if broken:
        facts = [name for name in statement.citable if name in broken.cites]
        step = f"citing {', '.join(facts)}" if facts else _remaining(needed)
        return _broken(statement, lines, broken, credit, step)
    message = f"Every line follows, but you have yet to reach {listed(open_goals)}. "
    if needed:
        message += f"The rest of the way uses {listed(needed)}."
    else:
        message += "You are nearly there: state it with each side as the goal has it."
    return _report(statement, lines, "unfinished", message, credit, step=_remaining(needed))


def judge_syntax(statement: Statement, text: str) -> Report:
    lines = read(text, statement)
    if not lines:
        return _report(statement, lines, "empty", _EMPTY)
    message = "Every line can be read. Whether the steps are right has not been checked."
    above: set[str | None] = set()  # the labels of the chain above, and of the one in hand
    labels: set[str | None] = set()
    has_step = False
    for line in lines:
        if not line.continues:
            above, labels, has_step = labels if has_step else above, set(), False
        labels.add(line.label)
        has_step = has_step or line.continues or len(line.members) > 1
        excess = 0 if line.fault else _excess_citations(statement, line, above | labels)
        if excess > 1:
            line.fault = too_many(statement.limit, len(line.cites))
        if line.fault:
            return _broken(statement, lines, line, ticks=False)
        if excess > 0:
            message += f" Line {line.number} cites more than a step may use: split it to be safe."
    return _report(statement, lines, "well_formed", message, ticks=False)


def _excess_citations(statement: Statement, line: Line, near: set[str | None]) -> int:
    """How far a line is surely over the limit. One label of the line above is free."""
    links = len(line.members) - (not line.continues)
    free = any(name in near for name in line.cites)
    return len(line.cites) - free - statement.limit * max(links, 1)


def _remaining(needed: list[str]) -> str:
    return f"still needing {', '.join(needed)}" if needed else "with no fact left to use"


def _broken(
    statement: Statement,
    lines: list[Line],
    line: Line,
    credit: float = 0.0,
    step: str | None = None,
    ticks: bool = True,
) -> Report:
    fault = line.fault
    assert fault is not None
    place = f"Line {line.number}" + ("" if fault.column is None else f", at {_near(line)}")
    return Report(
        "too_large" if fault.problem == Problem.TOO_LARGE else "faulty",
        f"{place}: {fault.message}",
        credit,
        fault.problem.value,
        line.number,
        step,
        partial(verdict_html, statement, lines, line, fault.message, ticks),
    )


def _near(line: Line) -> str:
    assert line.fault is not None
    rest = line.text[line.fault.column :].split("  ")[0]
    shown = "".join(c if c.isprintable() and c != "`" else "?" for c in rest[:16])
    return f"`{shown}{'…' * (len(rest) > 16)}`" if rest else "its end"


def _report(
    statement: Statement,
    lines: list[Line],
    outcome: Outcome,
    message: str,
    credit: float = 0.0,
    step: str | None = None,
    ticks: bool = True,
) -> Report:
    render = partial(verdict_html, statement, lines, None, message, ticks)
    return Report(outcome, message, credit, step=step, render=render)
