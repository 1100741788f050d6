"""Formgrader's Resolve button clears a flag and stores no mark: it accepts the checker's."""

from collections.abc import Mapping

from linlab_grader.assignment import Assignment
from linlab_grader.gradebook import Gradebook
from linlab_grader.gradebook.record import Record
from linlab_grader.grading.stored_files import autograded_digest


def keep_resolved(assignment: Assignment, book: Gradebook, records: Mapping[str, Record]) -> None:
    """Store each accepted score as a person's mark, which then stays with its answer."""
    for student, record in records.items():
        result = record.result
        for item in assignment.items:
            cell = f"{item.notebook}/{item.cell}"
            submission = result.is_referred(item.id) and book.unflagged(student, cell)
            # Stock nbgrader clears the flag too, when it grades.
            if submission and autograded_digest(assignment, student) == result.autograded_digest:
                score = round(result.verdicts[item.id]["credit"] * item.points, 4)
                book.save_mark(submission, cell, score, None, "")
