"""Simulated classes as they are handed in: run in a real kernel, with its outputs and pictures."""

import copy
import json
import random
import re
from pathlib import Path

import nbgrader

from linlab.execution.names import names_in
from linlab_grader import cells
from linlab_grader.assignment import Assignment, answered
from linlab_grader.simulation.sheets import notebook_with, written_sheets
from linlab_grader.simulation.students import simulated_notebook
from tests.grader.home.kernels import kernels

Class = dict[str, bytes]
Students = dict[str, dict[str, dict]]  # by student, their notebooks by name
PLAIN_EXAMPLE = Path(nbgrader.__file__).parent / "docs/source/user_guide/source/ps1"
# Only so many are run in a kernel. The others get these outputs, cell by cell, which costs the
# graders the same to read.
_RUN = 4
_LOOP = "\nwhile True:\n    pass"
_PLOT = "\nimport matplotlib.pyplot as plt\nplt.scatter([1, 2, 3], [2, 1, 4]);"


def simulate(assignment: Assignment, size: int, is_written: bool = False) -> Students:
    """With `is_written` the answers are dealt from the written sheets, and not the model's."""
    ids = [f"simulated-{number:04}" for number in range(size)]
    made = {id: (_written if is_written else _notebooks)(assignment, id) for id in ids}
    for id, notebooks in made.items():
        _make_unique(assignment, id, notebooks)
    with kernels() as start:
        run = []
        for id in ids[:_RUN]:
            run.append(copy.deepcopy(made[id]))
            for notebook in run[-1].values():
                with start(assignment.course.release / assignment.name) as kernel:
                    kernel.run_all(notebook)
    for number, notebooks in enumerate(made.values()):
        for name, notebook in notebooks.items():
            saved = run[number % len(run)][name]["cells"]
            notebook["cells"] = [
                shown | {"source": own["source"]}
                for own, shown in zip(notebook["cells"], saved, strict=True)
            ]
    return made


def looping(notebooks: dict[str, dict]) -> dict[str, dict]:
    """The same work, but that its last answer in code never ends."""
    return _ending_with(_LOOP, notebooks)


def plotting(notebooks: dict[str, dict]) -> dict[str, dict]:
    """The same work, with a plot of the student's own."""
    return _ending_with(_PLOT, notebooks)


def _ending_with(code: str, notebooks: dict[str, dict]) -> dict[str, dict]:
    changed = copy.deepcopy(notebooks)
    answers = [cell for each in changed.values() for cell in each["cells"] if cells.is_answer(cell)]
    [cell for cell in answers if cell["cell_type"] == "code"][-1]["source"] += code
    return changed


def cleared(notebooks: dict[str, dict]) -> dict[str, dict]:
    """The same work, saved without its outputs."""
    changed = copy.deepcopy(notebooks)
    for cell in (cell for each in changed.values() for cell in each["cells"] if "outputs" in cell):
        cell.update(outputs=[], execution_count=None)
    return changed


def _make_unique(assignment: Assignment, student: str, notebooks: dict[str, dict]) -> None:
    """No two students share an answer's text, so that no cache by text can flatter a grader."""
    for name, notebook in notebooks.items():
        for cell, blank in zip(notebook["cells"], assignment.blanks[name]["cells"], strict=True):
            if cells.is_answer(cell) and cell["source"] != blank["source"]:
                cell["source"] += f"\n# {student}"


def _written(assignment: Assignment, student: str) -> dict[str, dict]:
    (name,) = assignment.masters
    sheet = random.Random(student).choice(list(written_sheets(assignment.name).values()))
    return {name: notebook_with(assignment, student, sheet)}


def _notebooks(assignment: Assignment, student: str) -> dict[str, dict]:
    if not assignment.has_checks:
        return {name: _plain(assignment, name, student) for name in assignment.masters}
    (name,) = assignment.masters
    notebook, model = simulated_notebook(assignment, student), answered(assignment, name, student)
    # A loop may never end after a slip in it, or in a function that it calls. Those who loop have
    # a row of their own.
    called: set[str] = set()
    for cell, right in zip(notebook["cells"][::-1], model["cells"][::-1], strict=True):
        names = names_in(right["source"] if cell["cell_type"] == "code" else "")
        if re.search(r"^\s*while ", cell["source"], re.MULTILINE) or called & {*names.functions}:
            cell["source"] = right["source"]
            called |= names.uses
    return {name: notebook}


def _plain(assignment: Assignment, name: str, student: str) -> dict:
    """Four answers in five are the model's, and the rest are left as given."""
    rng, notebook = random.Random(student), answered(assignment, name, student)
    for cell, blank in zip(notebook["cells"], assignment.blanks[name]["cells"], strict=True):
        if cells.is_answer(cell):
            cell["source"] = cell["source"] if rng.random() < 0.8 else blank["source"]
    return notebook


def as_files(students: Students) -> Class:
    return {
        f"{id}/{name}.ipynb": json.dumps(notebook, indent=1).encode()
        for id, notebooks in students.items()
        for name, notebook in notebooks.items()
    }
