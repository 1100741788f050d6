"""Runs the steps of one notebook, and says what each check and each test gave."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from html import escape
from typing import Any

from linlab.checking.verdict import Judgement, Status
from linlab.execution.order import STOPPED, Attempt, Failure, Run
from linlab.execution.steps import Step
from linlab_grader import cells
from linlab_grader.assignment import Assignment
from linlab_grader.judge import obstacles, tests
from linlab_grader.judge.instructors_code import intentions
from linlab_grader.judge.kernel import SandboxKernel
from linlab_grader.judge.outputs import Output
from linlab_grader.judge.reliance import Reliance, reliance
from linlab_grader.judge.session import Message, Session
from linlab_grader.judge.working_files import files_left, working_files
from linlab_grader.notes import Note
from linlab_grader.sandbox import Sandbox


@dataclass(frozen=True)
class Execution:
    outputs: Mapping[Step, list[Output]]  # safe to show
    attempts: Sequence[Attempt]  # in the order in which they ran
    repaired: Sequence[Step]  # the cells that ran late, if that earned marks
    judgements: Mapping[str, Judgement]  # by exercise
    faults: Mapping[str, str]  # the exercises that the instructor's code failed to judge, and why
    obstacles: Mapping[str, str]  # by exercise or test: the grader's lack that may have failed it
    changed: Mapping[str, frozenset[str]]  # by a given cell: what it relied on and found changed
    student: str | None  # the id of the worksheet that was opened, if one was
    figures: Mapping[str, Any]  # the right answers for that id
    notes: Sequence[Note]
    files: Mapping[str, bytes]  # that a first run left, if another notebook follows


def execute(
    sandbox: Sandbox,
    assignment: Assignment,
    name: str,
    steps: Sequence[Step],
    *,
    seed: str,
    files: Mapping[str, bytes],
    may_repeat: Callable[[Step], bool],
    notebook_is_newer: bool,
    typed_id: str,
    apart: frozenset[str] | None = None,
) -> Execution:
    """Run the steps of the notebook `name`. Only a failure of the sandbox itself raises.

    A second run keeps the assignment's names and files in `apart` from the student's code.
    """
    ids = set(filter(None, map(cells.exercise_of, assignment.masters[name]["cells"])))
    intended = intentions(assignment)
    request_for = partial(tests.request, intended, assignment.blanks[name])
    if any(step.test for step in steps):
        watch = {"files": tuple(assignment.public_files), "apart": apart}
        request_for = partial(_watched, request_for, reliance(steps), watch)
    # One way, so that the student's random numbers say nothing of the checks' inputs.
    child_seed = hashlib.sha256(f"child {seed}".encode()).hexdigest()
    modules = (files[path].decode(errors="replace") for path in files if path.endswith(".py"))
    code = "\n".join([*(step.source for step in steps if not step.spare), *modules])
    with Session(sandbox, working_files(assignment, files), child_seed, code) as session:
        kernel = SandboxKernel(
            session, sandbox, ids, request_for, notebook_is_newer, intended.written_modules
        )
        card = None
        if ids:
            from linlab_grader.judge.scorecards import open_card  # which needs NumPy and pandas

            card = open_card(assignment, ids, kernel, seed, typed_id)
        run = Run(steps, kernel, card)
        run.as_saved()
        first_pass = len(run.attempts)
        run.repair(cache(may_repeat))
        is_followed = apart is None and name != list(assignment.masters)[-1]
        left = files_left(session, assignment, sandbox.limits) if is_followed else {}
    notes = list(kernel.notes)
    if session.dropped_threads:
        text = "A thread left running by one cell broke a later one, so it was not started."
        notes.append(Note(text))
    judgements, faults = (card.finish(), card.faults) if card else ({}, {})
    for id in card.unchecked if card else ():
        text = f"{id} was changed below its check and not checked again. The later value is better."
        notes.append(Note(text, id, attention=True))
    gained = any(step.test for step in run.advanced) or any(
        judged.moment > first_pass and judged.verdict.credit for judged in judgements.values()
    )
    failures = {step.name: failure for step, failure in run.failures.items() if not step.spare}
    return Execution(
        outputs=kernel.outputs,
        attempts=run.attempts,
        repaired=run.advanced if gained else (),
        judgements={id: _explained(j, failures.get(id)) for id, j in judgements.items()},
        faults={id: why for id, why in faults.items() if id not in judgements},
        obstacles=_obstacles(run, kernel, judgements),
        changed=kernel.changed,
        student=card.student if card else None,
        figures=card.figures() if card else {},
        notes=notes,
        files=left,
    )


def _watched(
    request_for: Callable[[Step, str], Message],
    relied_on: Reliance,
    watch: Message,
    step: Step,
    label: str,
) -> Message:
    """The request for a step, with what the child is to watch for changes."""
    request = request_for(step, label) | watch
    if not step.given:
        return request
    reads, wanted = relied_on.reads[step.source], relied_on.wanted
    return request | {
        "relies": {"reads": reads, "sets": step.names.binds & wanted, "wanted": wanted}
    }


def _explained(judged: Judgement, failure: Failure | None) -> Judgement:
    """An answer that is missing because its cell failed was attempted: say what happened."""
    verdict = judged.verdict
    if verdict.status is not Status.NOT_ATTEMPTED or failure is None:
        return judged
    if failure.error == "NotImplementedError":
        return judged
    if failure.error == STOPPED:
        message = escape(failure.message[0].upper() + failure.message[1:]) + "."
    else:
        why = escape(f"{failure.error}: {failure.message}".removesuffix(": ")[:400])
        message = f"The cell stopped before it gave an answer: <code>{why}</code>"
    return replace(judged, verdict=replace(verdict, status=Status.WRONG, message=message))


def _obstacles(
    run: Run, kernel: SandboxKernel, judgements: Mapping[str, Judgement]
) -> dict[str, str]:
    """What the grader lacked, for each test that it bears on and each exercise that lost by it."""
    lacking = [id for id, judged in judgements.items() if not judged.verdict.is_complete]
    found = {id: kernel.answer_obstacles.get(id) for id in lacking}
    if not (in_cells := kernel.cell_obstacles):
        return {id: why for id, why in found.items() if why}
    for id in lacking:
        for attempts in (run.attempts[: judgements[id].moment], run.attempts):
            found[id] = found[id] or obstacles.blocked_by(frozenset({id}), attempts, in_cells)
    for moment, (step, _, failure) in enumerate(run.attempts):
        if step.test:  # even one that raised nothing: it may have caught the error
            blocked = obstacles.blocked_by(step.names.uses, run.attempts[:moment], in_cells)
            found[step.name] = in_cells.get(step, blocked) if failure else blocked
    return {id: why for id, why in found.items() if why}
