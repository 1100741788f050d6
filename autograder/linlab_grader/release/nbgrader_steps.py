"""What linlab adds to nbgrader's generate_assignment: its stubs, and the sealing of exams."""

import json
from pathlib import Path
from typing import Any

from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions, NbGraderPreprocessor

from linlab.checking import load_checks, sealed, student_data
from linlab_grader.blank import checked_ids, without_solution


class BlankAnswers(NbGraderPreprocessor):
    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        checked = checked_ids(nb)
        for cell in nb.cells:
            cell.source = without_solution(cell, checked)
        nb.metadata.pop("celltoolbar", None)
        return nb, resources


PREPROCESSORS = [
    BlankAnswers if step is ClearSolutions else step
    for step in GenerateAssignment.class_traits()["preprocessors"].default()
]


def seal_if_exam(assignment: str, student: str, notebooks: list[str]) -> None:
    """In the release of an exam, replace the checks by the mere forms of the answers."""
    source = Path(notebooks[0]).parent
    released = source.parent.parent / "release" / source.name
    if not (source / "checks.py").exists() or not (checks := load_checks(source)).sealed:
        return
    (released / "checks.py").unlink()
    data = student_data(source, "")
    forms = [sealed.seal(exercise, data) for exercise in checks.exercises.values()]
    text = json.dumps({"format": sealed.FORMAT, "exercises": forms}, indent=1, ensure_ascii=False)
    (released / sealed.FILE).write_text(text + "\n", encoding="utf-8", newline="")
