"""The late penalty of linlab.toml, for `nbgrader autograde` and formgrader's button."""

from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import LateSubmissionPlugin

from linlab_grader.lms.deadlines import Deadlines


class LatePenalty(LateSubmissionPlugin):
    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float:
        root = Path(CourseDirectory(parent=self).root)
        return Deadlines.load(root).penalty(score, total_seconds_late)
