"""The steps of `nbgrader autograde` that run a notebook and store its grades."""

import atexit
import re
from contextlib import suppress
from typing import Any

import nbformat
from nbgrader.preprocessors import NbGraderPreprocessor, SaveAutoGrades
from traitlets import Bool

from linlab_grader.cells import CHECK_SUFFIX
from linlab_grader.judge import execute
from linlab_grader.nbgrader_door.reading import Work
from linlab_grader.notes import Note
from linlab_grader.sandbox import Sandbox, SandboxError

# nbgrader makes its steps anew for each notebook, and formgrader its converter for each click.
_running: dict[tuple[object, ...], Sandbox] = {}


@atexit.register
def close_sandbox() -> None:
    while _running:
        _running.popitem()[1].close()


def _sandbox(work: Work, confined: bool) -> Sandbox:
    hidden = (work.course.root, work.assignment.folder.parent)
    key = (hidden, work.settings.limits, confined)
    with suppress(KeyError, SandboxError):
        _running[key].check_alive()
        return _running[key]
    close_sandbox()
    sandbox = Sandbox(work.settings.limits, hidden, confined)
    try:
        sandbox.verify()
    except BaseException:
        sandbox.close()
        raise
    return _running.setdefault(key, sandbox)


class SandboxedExecute(NbGraderPreprocessor):
    confined = Bool(True, help="False is the `--no-sandbox` of `linlab grade`.").tag(config=True)

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        work: Work = self.parent.work
        files = {
            name: content
            for name, content in work.selection.files.items()
            if not name.endswith(".ipynb")
        }
        sandbox = _sandbox(work, self.confined)
        done = execute(sandbox, work.assignment, nb, work.repaired.seed, files)
        notes = [*work.selection.notes, *work.repaired.notes, *done.notes]
        if done.student == "":
            notes.append(Note("No id was typed in the cell `student`."))
        for id, why in done.faults.items():
            notes.append(Note(f"The check of {id} failed ({why}): mark it by hand.", id, False))
        for note in notes:
            self.log.warning("%s: %s", resources["nbgrader"]["student"], note.text)
        resources["unjudged"] = [id + CHECK_SUFFIX for id in done.faults]
        executed = nbformat.from_dict(done.notebook)
        if told := [note.text for note in notes if note.for_student]:
            executed.cells.insert(0, _notes_cell(told))
        return executed, resources


def _notes_cell(notes: list[str]) -> Any:
    """At the top of the notebook, where formgrader and nbgrader's feedback show it."""
    # A note may quote a student: as entities, its punctuation is neither HTML nor Markdown.
    quoted = (re.sub(r"[^\w ,.]|_", lambda mark: f"&#{ord(mark[0])};", note) for note in notes)
    items = "".join(f"<li>{note}</li>" for note in quoted)
    text = f"<div><strong>Notes from grading</strong><ul>{items}</ul></div>"
    return nbformat.v4.new_markdown_cell(text, id="linlab-notes")


class SaveGrades(SaveAutoGrades):
    """An exercise that the instructor's own check failed to judge waits for a person."""

    def _add_score(self, cell: Any, resources: Any) -> None:
        super()._add_score(cell, resources)
        if (id := cell.metadata.nbgrader.grade_id) in resources["unjudged"]:
            place = (self.notebook_id, self.assignment_id, self.student_id)
            grade = self.gradebook.find_grade(id, *place)
            grade.auto_score, grade.needs_manual_grade = None, True
            self.gradebook.db.commit()
