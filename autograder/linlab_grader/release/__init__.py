"""From source/ to release/: verify an assignment, then have nbgrader make the student's copy."""

from typing import Any


def configure(c: Any) -> None:
    """Make `nbgrader generate_assignment` and formgrader write what `linlab release` writes."""
    from linlab_grader.release import nbgrader_steps

    c.GenerateAssignment.preprocessors = nbgrader_steps.PREPROCESSORS
    c.GenerateAssignment.post_convert_hook = nbgrader_steps.seal_if_exam
