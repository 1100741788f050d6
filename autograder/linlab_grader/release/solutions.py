"""Verify, with the grader's own engine, that solutions earn full marks and blanks earn none."""

from collections.abc import Iterator

from linlab.checking import Status
from linlab.checking.markup import as_text
from linlab_grader import cells
from linlab_grader.assignment import Assignment
from linlab_grader.cells import CHECK_SUFFIX, Notebook
from linlab_grader.judge import Execution, execute
from linlab_grader.sandbox import Sandbox


def answered(assignment: Assignment, name: str, student: str) -> Notebook:
    """The notebook `name` as handed in by a student who gave the model answers."""
    master = assignment.masters[name]
    filled = []
    for cell, source in zip(master["cells"], assignment.sources[name]["cells"], strict=True):
        if cells.grade_id(cell) == "student":
            cell = cell | {"source": f"student = {student!r}"}
        elif cells.is_answer(cell):
            cell = cell | {"source": source["source"]}
        filled.append(cell)
    return master | {"cells": filled}


def solution_faults(assignment: Assignment, sandbox: Sandbox, students: list[str]) -> Iterator[str]:
    for name, master in assignment.masters.items():
        yield from _blank_faults(execute(sandbox, assignment, master, "blank", {}))
        # Without checks.py, every student has the same data and the same tests.
        for student in students if assignment.checks else students[:1]:
            run = execute(sandbox, assignment, answered(assignment, name, student), student, {})
            if faults := list(_lost_marks(run)):
                yield from (f"For {student!r}, {fault}" for fault in faults)
                break


def _lost_marks(run: Execution) -> Iterator[str]:
    yield from (f"the check of {id} fails: {why}" for id, why in run.faults.items())
    yield from _errors(run.notebook)
    for cell in filter(cells.is_test, run.notebook["cells"]):
        id = cells.tags(cell)["grade_id"].removesuffix(CHECK_SUFFIX)
        if (score := cells.auto_score(cell)) != cells.points(cell) and id not in run.faults:
            why = as_text(run.verdicts[id].message) if id in run.verdicts else ""
            yield f"the solution of {id} scores {score:g} of {cells.points(cell):g}. {why}".strip()


def _blank_faults(run: Execution) -> Iterator[str]:
    for cell in filter(cells.is_test, run.notebook["cells"]):
        if cells.auto_score(cell):
            yield f"An untouched worksheet earns points in {cells.grade_id(cell)}."
    for id, verdict in run.verdicts.items():
        if verdict.status is not Status.NOT_ATTEMPTED:
            yield f"On an untouched worksheet, {id} is judged {verdict.status}."


def _errors(notebook: Notebook) -> Iterator[str]:
    for cell in notebook["cells"]:
        for output in cell.get("outputs", ()):
            if output["output_type"] == "error":
                where = cells.grade_id(cell) or cell["id"]
                yield f"the cell {where} raises {output['ename']}: {output['evalue']}"
