"""Run nbgrader's generate_assignment on a copy, so that a failure touches nothing."""

import logging
import shutil
import sys
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from linlab_grader.assignment import Assignment
from linlab_grader.course import CourseError
from linlab_grader.release import configure


class _FirstError(logging.Handler):
    """nbgrader logs the cause of a failure and raises something else."""

    cause: BaseException | None = None

    def emit(self, record: logging.LogRecord) -> None:
        self.cause = self.cause or sys.exception()


def generate(assignment: Assignment, scratch: Path) -> Path:
    """The folder, under `scratch`, that holds the student's copy of the assignment."""
    for name, path in assignment.files.items():
        copy = scratch / "source" / assignment.name / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    config = Config()
    configure(config)
    # Saving the cells fails after collection; linlab's own registration in the gradebook does not.
    config.GenerateAssignment.no_database = True
    config.SaveCells.enabled = False
    errors, log = _FirstError(logging.ERROR), logging.Logger("generate_assignment")
    log.addHandler(errors)
    folders = CourseDirectory(root=str(scratch), assignment_id=assignment.name)
    try:
        GenerateAssignment(coursedir=folders, config=config, log=log).start()
    except NbGraderException as error:
        cause = str(errors.cause or error).splitlines()[0]
        raise CourseError(f"nbgrader cannot release {assignment.name}: {cause}") from error
    return scratch / "release" / assignment.name
