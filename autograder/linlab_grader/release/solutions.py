"""Verify, with the grader itself, that the solutions earn full marks and a blank earns none."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial

from linlab.checking import Status
from linlab.checking.markup import as_text
from linlab_grader import cells
from linlab_grader.assignment import Assignment
from linlab_grader.cells import Cell
from linlab_grader.graders import Grader, grade_with
from linlab_grader.model_answers import WAYS_ROUND, grade_model_answers
from linlab_grader.notebook_grading import NotebookResult
from linlab_grader.parallel import parallel_map
from linlab_grader.release.findings import Finding


def solution_findings(
    assignment: Assignment, sandbox: Grader, students: list[str]
) -> Iterator[Finding]:
    for name, master in assignment.masters.items():
        yield from _blank_findings(
            assignment, name, grade_with(sandbox, assignment, name, master, {})
        )
    find = partial(_findings_for, assignment, sandbox)
    found = find(students[0])
    # Without checks.py, every student has the same data and the same tests.
    if assignment.has_checks and not any(finding.refuses for finding in found):
        with closing(parallel_map(find, students[1:], _killed)) as others:
            found = next((each for each in others if any(f.refuses for f in each)), found)
    yield from found


def _findings_for(assignment: Assignment, sandbox: Grader, student: str) -> list[Finding]:
    runs = grade_model_answers(sandbox, assignment, student)
    return [f for name, run in runs.items() for f in _findings_in(assignment, name, student, run)]


def _findings_in(
    assignment: Assignment, name: str, student: str, run: NotebookResult
) -> list[Finding]:
    whose = f"For {student!r}, " if assignment.has_checks else f"In {name}.ipynb, "
    lost, raised = list(_lost_marks(assignment, name, run)), list(_errors(assignment, name, run))
    found = [Finding(whose + text, refuses=bool(lost)) for text in (*raised, *lost)]
    found += [
        Finding(
            f"{whose}the solution of {id} would go to a person. {as_text(verdict.referral)}", False
        )
        for id, verdict in run.verdicts.items()
        if verdict.referral
    ]
    if lost:
        found += [Finding(note.text) for note in run.notes]
    if run.obstacles:
        found.append(Finding(WAYS_ROUND))
    return found


def _killed(student: str) -> list[Finding]:
    return [Finding(f"For {student!r}, the process that ran the solutions was killed.")]


def _lost_marks(assignment: Assignment, name: str, run: NotebookResult) -> Iterator[str]:
    for item in assignment.items:
        if item.notebook == name and not item.manual and run.scores[item.cell] != item.points:
            why = as_text(run.verdicts[item.id].message) if item.id in run.verdicts else ""
            test = next(c for c in run.notebook["cells"] if cells.grade_id(c) == item.cell)
            if any(output.get("name") == "stderr" for output in test["outputs"]):
                why = "Its test writes to stderr, which nbgrader counts as a failure."
            score = run.scores[item.cell] or 0
            yield f"the solution of {item.id} scores {score:g} of {item.points:g}. {why}".strip()


def _blank_findings(assignment: Assignment, name: str, run: NotebookResult) -> Iterator[Finding]:
    if assignment.has_checks and run.student_id:
        yield Finding(
            f"Every student would have the id {run.student_id!r}, and the same data: make the cell "
            "that sets `student` an autograded answer with the id student."
        )
    for position, cell in enumerate(assignment.masters[name]["cells"]):
        if cells.is_test(cell) and run.scores[cells.tags(cell)["grade_id"]]:
            where = cells.describe(cell, position)
            # An ordinary test may be meant as a free point.
            refuses = bool(cells.exercise_of(cell))
            yield Finding(f"An untouched {name}.ipynb earns points in {where}.", refuses)
    for id, verdict in run.verdicts.items():
        if verdict.status is not Status.NOT_ATTEMPTED:
            yield Finding(f"On an untouched worksheet, {id} is judged {verdict.status.label}.")


def _errors(assignment: Assignment, name: str, run: NotebookResult) -> Iterator[str]:
    sources = assignment.sources[name]["cells"]
    for cell in run.notebook["cells"]:
        for output in cell.get("outputs", ()):
            if output["output_type"] == "error":
                position = next((at for at, s in enumerate(sources) if _is_same(s, cell)), None)
                if position is None or not _is_meant_to_raise(sources[position]):
                    where = (
                        "a cell"
                        if position is None
                        else cells.describe(sources[position], position)
                    )
                    yield f"{where} raises {output['ename']}: {output['evalue']}"


def _is_same(source: Cell, executed: Cell) -> bool:
    id = cells.grade_id(source)
    return id == cells.grade_id(executed) if id else source["source"] == executed["source"]


def _is_meant_to_raise(cell: Cell) -> bool:
    return "raises-exception" in cell["metadata"].get("tags", ())
