"""One run of `linlab grade`, from its arguments to its summary.

The sandbox's parent takes a second to warm up, and so do this process's own imports. It is
therefore started first, and all that is heavy is imported afterwards.
"""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from linlab_grader.assignment import Assignment
from linlab_grader.course import Course, CourseError
from linlab_grader.sandbox import Sandbox
from linlab_grader.settings import Settings

if TYPE_CHECKING:
    from linlab_grader.grading.summary import Summary


@dataclass(frozen=True)
class Options:
    roster: Path | None = None
    column: str | None = None  # of Canvas's gradebook
    confined: bool = True


def grade(course: Course, name: str, input: Path, options: Options | None = None) -> "Summary":
    """Grade a folder, a zip or a notebook into the gradebook and results/<name>/."""
    course, options = Course(course.root.resolve()), options or Options()
    assignment, settings = Assignment.load(course, name), Settings.load(course.root)
    if not Path(input).exists():
        raise CourseError(f"There is no folder or file {input}.")
    input = Path(input).resolve()
    # Each worker has a core to itself, so further threads would only get in its way.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    try:
        with Sandbox(settings.limits, [course.root, input], options.confined) as sandbox:
            from linlab_grader.grading.stages import Stages

            return Stages(course, assignment, settings, sandbox).run(
                input, options.roster, options.column
            )
    except OSError as error:
        path = error.filename2 or error.filename  # of a move, its destination
        where = f" ({path})" if path else ""
        raise CourseError(
            f"Grading stopped: {error.strerror or error}{where}. What was graded is kept: "
            "put that right and run it again."
        ) from error
