"""Reads a folder of submitted/ as `linlab grade` would, in place of nbgrader's sanitising."""

import mimetypes
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import NotebookExporter
from nbgrader.api import Gradebook
from nbgrader.converters import NbGraderException

from linlab_grader.assignment import Assignment
from linlab_grader.course import Course
from linlab_grader.intake.contents import Contents
from linlab_grader.intake.entries import list_folder
from linlab_grader.intake.selection import Selection, select
from linlab_grader.repair import Repaired, repair
from linlab_grader.settings import Settings


@dataclass(frozen=True)
class Work:
    """One notebook of one student, ready to run."""

    course: Course
    assignment: Assignment
    settings: Settings
    selection: Selection
    repaired: Repaired


def expect_renamed_notebooks(assignment: str, student: str, notebooks: list[str]) -> None:
    """nbgrader skips a file whose name it does not know: list it under the name that it knows."""
    folder, course = Path(notebooks[0]).parent, Course(Path.cwd())
    known = Assignment.load(course, folder.name)
    if any(Path(notebook).stem not in known.sources for notebook in notebooks):
        found = _select(folder, known, Settings.load(course.root)).notebooks
        notebooks[:] = [str(folder / f"{name}.ipynb") for name in found or known.sources]


def _select(folder: Path, assignment: Assignment, settings: Settings) -> Selection:
    return select(Contents(list_folder(folder), settings.intake), assignment, settings.intake)


class RepairingExporter(NotebookExporter):
    """nbgrader converts each notebook twice: from submitted/, then again in autograded/."""

    parent: Any  # nbgrader's Autograde
    work: Work

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        if self.parent._sanitizing:
            self.work = self._read(Path(filename), resources["nbgrader"])
            # Nothing of the student's is stored until it has been made safe to show.
            notebook = self.work.assignment.blanks[Path(filename).stem]
        else:
            notebook = self.work.repaired.notebook
        return self.from_notebook_node(nbformat.from_dict(notebook), resources, **options)

    def _read(self, path: Path, about: dict[str, str]) -> Work:
        directories = self.parent.coursedir
        course, name = Course(Path(directories.root)), about["assignment"]
        source = directories.format_path(directories.source_directory, ".", name)
        assignment, settings = Assignment(name, Path(source)), Settings.load(course.root)
        assignment.verify_points()
        selection = _select(path.parent, assignment, settings)
        if (notebook := selection.notebooks.get(path.stem)) is None:
            _forget_submission(about)
            causes = " ".join(note.text for note in selection.notes) or "It is another notebook."
            raise NbGraderException(f"{about['student']}'s {path.name} is unreadable. {causes}")
        autograded = directories.format_path(
            directories.autograded_directory, about["student"], name
        )
        _remove_unsafe_copies(Path(autograded), assignment, selection)
        repaired = repair(notebook, assignment.masters[path.stem], assignment.blanks[path.stem])
        return Work(course, assignment, settings, selection, repaired)


def _remove_unsafe_copies(folder: Path, assignment: Assignment, selection: Selection) -> None:
    """nbgrader has copied here the checks, the student's pages and whatever their links led to.

    Formgrader serves this folder, and `nbgrader generate_feedback` copies it for the student.
    """
    theirs = (name for name in selection.files if not _can_hold_script(name))
    kept = {*assignment.public_files, *theirs, "timestamp.txt"}
    for path in list(folder.rglob("*")):
        wanted = path.relative_to(folder).as_posix() in kept or path.suffix == ".ipynb"
        if path.is_file() and not wanted:
            path.unlink()


def _can_hold_script(name: str) -> bool:
    return (mimetypes.guess_type(name)[0] or "").endswith(("html", "xml"))


def _forget_submission(about: dict[str, str]) -> None:
    """nbgrader would export it as a score of 0. One that a person has marked is kept."""
    with Gradebook(about["db_url"]) as gradebook:
        submission = gradebook.find_submission(about["assignment"], about["student"])
        grades = (grade for notebook in submission.notebooks for grade in notebook.grades)
        if all(grade.manual_score is None for grade in grades):
            gradebook.remove_submission(about["assignment"], about["student"])
