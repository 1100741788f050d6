"""One assignment's scores, marks and times, in nbgrader's tables."""

import sqlite3
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from linlab_grader.assignment import Assignment
from linlab_grader.course import Course
from linlab_grader.gradebook import superseded
from linlab_grader.gradebook.database import (
    EPOCH,
    from_stored,
    new_id,
    to_stored,
    transaction,
)
from linlab_grader.gradebook.migration import open_gradebook
from linlab_grader.gradebook.record import load_records
from linlab_grader.gradebook.structure import add_missing_rows, synchronise

_OF_ASSIGNMENT = """JOIN submitted_notebook n ON n.id = x.notebook_id
    JOIN submitted_assignment s ON s.id = n.assignment_id WHERE s.assignment_id = ?"""


@dataclass(frozen=True)
class Scores:
    """What running a submission gives the gradebook. Cells go by "notebook/cell"."""

    auto: dict[str, float | None]
    unanswered: frozenset[str]
    answers: dict[str, str]  # the digest of each answer
    resubmitted: bool
    # If the work has changed: the answers that linlab last graded, and those that formgrader has
    # been showing. They differ where stock nbgrader has graded since.
    graded_before: dict[str, str]
    shown_before: dict[str, str]
    referred: frozenset[str] = frozenset()  # the cells whose score stands until a person gives one


@dataclass(frozen=True)
class Marks:
    """One submission as the gradebook has it, a person's marks included."""

    id: str
    submitted: datetime | None
    extension: timedelta | None
    scores: dict[str, float | None]
    by_hand: dict[str, float]  # the scores that a person gave, without extra credit
    comments: dict[str, str]
    superseded: dict[str, float]  # marks on earlier answers


def register(course: Course, assignment: Assignment) -> list[str]:
    """Tell the gradebook of an assignment's cells, and return any notices for the instructor."""
    with open_gradebook(course) as db:
        return Gradebook(db, assignment).structure.notices


def due_date(db: sqlite3.Connection, assignment: str) -> datetime | None:
    """That of linlab.toml when the assignment was last graded, or else formgrader's."""
    query = "SELECT max(duedate) FROM assignment WHERE name = ?"
    return from_stored(db.execute(query, [assignment]).fetchone()[0])


def last_due_date(course: Course, assignment: str) -> datetime | None:
    """The gradebook's due date, with the longest extension that it holds."""
    if not course.gradebook.exists():
        return None
    with open_gradebook(course) as db:
        due, end = db.execute(
            """SELECT max(duedate), max(extension) FROM assignment a
            LEFT JOIN submitted_assignment s ON s.assignment_id = a.id WHERE a.name = ?""",
            [assignment],
        ).fetchone()
    date = from_stored(due)
    return date and date + ((from_stored(end) or EPOCH) - EPOCH)


class Gradebook:
    """Making one brings the gradebook's cells in line with source/.

    Call the methods that write inside `database.transaction`.
    """

    def __init__(self, db: sqlite3.Connection, assignment: Assignment) -> None:
        self._db, self._name = db, assignment.name
        with transaction(db):
            self.structure = synchronise(db, assignment, self._archive_cell)

    def save_scores(self, student: str, scores: Scores) -> None:
        db, structure = self._db, self.structure
        (submission,) = db.execute(
            """INSERT INTO submitted_assignment (id, assignment_id, student_id) VALUES (?, ?, ?)
            ON CONFLICT (assignment_id, student_id)
            DO UPDATE SET timestamp = CASE WHEN ? THEN NULL ELSE timestamp END RETURNING id""",
            [new_id(), structure.id, student, scores.resubmitted],
        ).fetchone()
        add_missing_rows(db, structure, submission)
        query = "SELECT notebook_id, id FROM submitted_notebook WHERE assignment_id = ?"
        notebooks = dict(db.execute(query, [submission]))

        def place(cell: str) -> superseded.Place:
            notebook = notebooks[structure.notebooks[cell.partition("/")[0]]]
            ids = structure.graded.get(cell), structure.commented.get(cell)
            return superseded.Place(self._name, student, cell, notebook, *ids)

        for cell, shown in scores.shown_before.items():
            kept_by_nbgrader = self._awaits_review(place(cell))
            marked = scores.graded_before.get(cell, shown) if kept_by_nbgrader else shown
            if scores.answers.get(cell, marked) != marked:
                superseded.archive(db, place(cell), marked)
        for cell in superseded.cells_of(db, self._name, student) & scores.answers.keys():
            superseded.restore(db, place(cell), scores.answers[cell])
        db.executemany(
            """UPDATE grade SET auto_score = ?1,
            needs_manual_grade = (?1 IS NULL OR ?4) AND manual_score IS NULL
            WHERE cell_id = ?2 AND notebook_id = ?3""",
            [
                (scores.auto[cell], id, place(cell).notebook, cell in scores.referred)
                for cell, id in structure.graded.items()
            ],
        )
        db.executemany(
            "UPDATE comment SET auto_comment = ? WHERE cell_id = ? AND notebook_id = ?",
            [
                ("No response." if cell in scores.unanswered else None, id, place(cell).notebook)
                for cell, id in structure.commented.items()
            ],
        )

    def save_mark(
        self,
        submission: str,
        cell: str,
        score: float | None,
        commented: str | None,
        comment: str,
        is_referred: bool = False,
    ) -> None:
        """Store a person's score for `cell` and comment on `commented`, as formgrader does."""
        own = "notebook_id IN (SELECT id FROM submitted_notebook WHERE assignment_id = ?3)"
        self._db.execute(
            f"""UPDATE grade SET manual_score = ?1,
            needs_manual_grade = ?1 IS NULL AND (auto_score IS NULL OR ?4)
            WHERE cell_id = ?2 AND {own}""",
            [score, self.structure.graded[cell], submission, is_referred],
        )
        self._db.execute(
            f"UPDATE comment SET manual_comment = ?1 WHERE cell_id = ?2 AND {own}",
            [comment or None, self.structure.commented.get(commented or ""), submission],
        )

    def marks(self) -> dict[str, Marks]:
        """By student."""
        db, id = self._db, [self.structure.id]
        scores: dict[str, dict[str, float | None]] = defaultdict(dict)
        by_hand: dict[str, dict[str, float]] = defaultdict(dict)
        names = {id: cell for cell, id in self.structure.graded.items()}
        for student, cell, score, manual in db.execute(
            f"""SELECT student_id, cell_id, coalesce(manual_score, auto_score)
            + coalesce(extra_credit, 0), manual_score FROM grade x {_OF_ASSIGNMENT}""",
            id,
        ):
            scores[student][names[cell]] = score
            if manual is not None:
                by_hand[student][names[cell]] = manual
        comments: dict[str, dict[str, str]] = defaultdict(dict)
        names = {id: cell for cell, id in self.structure.commented.items()}
        for student, cell, comment in db.execute(
            f"""SELECT student_id, cell_id, manual_comment FROM comment x {_OF_ASSIGNMENT}
            AND manual_comment != ''""",
            id,
        ):
            comments[student][names[cell]] = comment
        archived: dict[str, dict[str, float]] = defaultdict(dict)
        for student, cell, score in superseded.scores(db, self._name):
            archived[student][cell] = score
        marks = {}
        for row in db.execute("SELECT * FROM submitted_assignment WHERE assignment_id = ?", id):
            student, end = row["student_id"], from_stored(row["extension"])
            marks[student] = Marks(
                row["id"],
                from_stored(row["timestamp"]),
                end - EPOCH if end else None,
                scores[student],
                by_hand[student],
                comments[student],
                archived[student],
            )
        return marks

    def set_due(self, due: datetime | None) -> None:
        query = "UPDATE assignment SET duedate = ? WHERE id = ?"
        self._db.execute(query, [to_stored(due), self.structure.id])

    def set_timing(
        self,
        submission: str,
        submitted: datetime | None,
        extension: timedelta | None,
        penalties: Mapping[str, float],
    ) -> None:
        """`submission` is the id in its `Marks`, and `penalties` are by notebook."""
        end = None if extension is None else EPOCH + extension
        self._db.execute(
            "UPDATE submitted_assignment SET timestamp = ?, extension = ? WHERE id = ?",
            [to_stored(submitted), to_stored(end), submission],
        )
        self._db.executemany(
            """UPDATE submitted_notebook SET late_submission_penalty = ?
            WHERE notebook_id = ? AND assignment_id = ?""",
            [
                (penalties.get(name) or None, id, submission)
                for name, id in self.structure.notebooks.items()
            ],
        )

    def _awaits_review(self, place: superseded.Place) -> bool:
        """Stock nbgrader keeps a mark when it regrades, and flags it until it is given anew."""
        query = "SELECT needs_manual_grade FROM grade WHERE cell_id = ? AND notebook_id = ?"
        row = self._db.execute(query, [place.grade, place.notebook]).fetchone()
        return bool(row and row[0])

    def _archive_cell(self, cell: str, id: str) -> None:
        """Keep the marks on a cell that source/ no longer has."""
        records = load_records(self._db, self._name)
        rows = self._db.execute(
            """SELECT student_id, n.id FROM base_cell c
            JOIN submitted_notebook n ON n.notebook_id = c.notebook_id
            JOIN submitted_assignment s ON s.id = n.assignment_id WHERE c.id = ?""",
            [id],
        )
        for student, notebook in rows.fetchall():
            place = superseded.Place(self._name, student, cell, notebook, id, id)
            superseded.archive(self._db, place, records[student].result.answers.get(cell, ""))
