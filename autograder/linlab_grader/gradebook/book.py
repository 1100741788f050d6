"""One assignment's part of the gradebook."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from linlab_grader.assignment import Assignment
from linlab_grader.course import Course
from linlab_grader.gradebook import database, shelf
from linlab_grader.gradebook.database import EPOCH, from_stored, new_id, to_stored
from linlab_grader.gradebook.record import Record
from linlab_grader.gradebook.structure import add_missing_rows, synchronise
from linlab_grader.lms.matching import Sender

_OF_ASSIGNMENT = """JOIN submitted_notebook n ON n.id = x.notebook_id
    JOIN submitted_assignment s ON s.id = n.assignment_id WHERE s.assignment_id = ?"""


@dataclass(frozen=True)
class Scores:
    """What running a submission gives the gradebook. Cells go by "notebook/cell"."""

    auto: dict[str, float | None]
    unanswered: frozenset[str]
    changed: dict[str, str]  # for each answer that is not what it was, the digest that it had


@dataclass
class Marks:
    """One submission as the gradebook has it, a person's marks included."""

    submitted: datetime | None
    extension: timedelta | None
    scores: dict[str, float | None] = field(default_factory=dict)
    by_hand: set[str] = field(default_factory=set)
    comments: dict[str, str] = field(default_factory=dict)
    shelved: dict[str, float] = field(default_factory=dict)  # marks on earlier answers


def register(course: Course, assignment: Assignment) -> list[str]:
    """Tell the gradebook of an assignment's cells, and return any notices for the instructor."""
    with Gradebook.open(course, assignment) as book:
        return book.structure.notices


class Gradebook:
    """The methods that write are called inside `transaction`."""

    def __init__(self, db: sqlite3.Connection, assignment: Assignment) -> None:
        self._db, self._name = db, assignment.name
        with self.transaction():
            self.structure = synchronise(db, assignment, self._shelve_cell)

    @classmethod
    @contextmanager
    def open(cls, course: Course, assignment: Assignment) -> Iterator["Gradebook"]:
        with database.connect(course.gradebook) as db:
            yield cls(db, assignment)

    def transaction(self) -> AbstractContextManager[None]:
        return database.transaction(self._db)

    def records(self) -> dict[str, Record]:
        """For all who have handed in, those whom nbgrader graded included."""
        rows = self._db.execute(
            """SELECT student, record FROM linlab_record JOIN student s ON s.id = student
            WHERE assignment = ?""",
            [self._name],
        )
        stored = {student: Record.from_json(text) for student, text in rows}
        # Removing a student or a submission with nbgrader removes it from linlab's outputs too.
        records = {student: record for student, record in stored.items() if record.unreadable}
        for student, first, last in self._db.execute(
            """SELECT s.id, first_name, last_name FROM submitted_assignment
            JOIN student s ON s.id = student_id WHERE assignment_id = ?""",
            [self.structure.id],
        ):
            name = " ".join(filter(None, (first, last))) or student
            records[student] = stored.get(student) or Record(Sender(student, name))
        return records

    def keep(self, record: Record) -> None:
        sender = record.sender
        name = sender.name if sender.name != sender.student and sender.lms else None
        self._db.execute(
            "INSERT OR IGNORE INTO student (id, last_name, lms_user_id) VALUES (?, ?, ?)",
            # formgrader puts a name into its pages as it is.
            [sender.student, name and name.translate(dict.fromkeys(b'<>"&\\')), sender.lms_id],
        )
        values = [self._name, sender.student, record.to_json()]
        self._db.execute("REPLACE INTO linlab_record VALUES (?, ?, ?)", values)

    def forget(self, student: str) -> None:
        self._db.execute(
            "DELETE FROM linlab_record WHERE assignment = ? AND student = ?", [self._name, student]
        )

    def score(self, record: Record, scores: Scores, resubmitted: bool) -> None:
        db, structure, student = self._db, self.structure, record.sender.student
        (submission,) = db.execute(
            """INSERT INTO submitted_assignment (id, assignment_id, student_id) VALUES (?, ?, ?)
            ON CONFLICT (assignment_id, student_id)
            DO UPDATE SET timestamp = CASE WHEN ? THEN NULL ELSE timestamp END RETURNING id""",
            [new_id(), structure.id, student, resubmitted],
        ).fetchone()
        add_missing_rows(db, structure, submission)
        query = "SELECT notebook_id, id FROM submitted_notebook WHERE assignment_id = ?"
        notebooks = dict(db.execute(query, [submission]))

        def place(cell: str) -> shelf.Place:
            notebook = notebooks[structure.notebooks[cell.partition("/")[0]]]
            ids = structure.graded.get(cell), structure.commented.get(cell)
            return shelf.Place(self._name, student, cell, notebook, *ids)

        for cell, answer in scores.changed.items():
            shelf.put_away(db, place(cell), answer)
        for cell in shelf.cells_of(db, self._name, student) & record.answers.keys():
            shelf.bring_back(db, place(cell), record.answers[cell])
        db.executemany(
            """UPDATE grade SET auto_score = ?1,
            needs_manual_grade = ?1 IS NULL AND manual_score IS NULL
            WHERE cell_id = ?2 AND notebook_id = ?3""",
            [
                (scores.auto[cell], id, place(cell).notebook)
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

    def marks(self) -> dict[str, Marks]:
        db, id = self._db, [self.structure.id]
        marks = {}
        for row in db.execute("SELECT * FROM submitted_assignment WHERE assignment_id = ?", id):
            extension = end - EPOCH if (end := from_stored(row["extension"])) else None
            marks[row["student_id"]] = Marks(from_stored(row["timestamp"]), extension)
        names = {id: cell for cell, id in self.structure.graded.items()}
        for student, cell, score, by_hand in db.execute(
            f"""SELECT student_id, cell_id, coalesce(manual_score, auto_score)
            + coalesce(extra_credit, 0), manual_score IS NOT NULL FROM grade x {_OF_ASSIGNMENT}""",
            id,
        ):
            marks[student].scores[names[cell]] = score
            if by_hand:
                marks[student].by_hand.add(names[cell])
        names = {id: cell for cell, id in self.structure.commented.items()}
        for student, cell, comment in db.execute(
            f"""SELECT student_id, cell_id, manual_comment FROM comment x {_OF_ASSIGNMENT}
            AND manual_comment != ''""",
            id,
        ):
            marks[student].comments[names[cell]] = comment
        for student, cell, score in shelf.scores(db, self._name):
            if student in marks:
                marks[student].shelved[cell] = score
        return marks

    def due(self, new: datetime | None = None) -> datetime | None:
        """The assignment's due date, after setting it if one is given."""
        (stored,) = self._db.execute(
            "UPDATE assignment SET duedate = coalesce(?, duedate) WHERE id = ? RETURNING duedate",
            [to_stored(new), self.structure.id],
        ).fetchone()
        return from_stored(stored)

    def set_timing(self, student: str, marks: Marks, penalties: Mapping[str, float]) -> None:
        """`penalties` are by notebook."""
        extension = None if marks.extension is None else EPOCH + marks.extension
        (submission,) = self._db.execute(
            """UPDATE submitted_assignment SET timestamp = ?, extension = ?
            WHERE assignment_id = ? AND student_id = ? RETURNING id""",
            [to_stored(marks.submitted), to_stored(extension), self.structure.id, student],
        ).fetchone()
        self._db.executemany(
            """UPDATE submitted_notebook SET late_submission_penalty = ?
            WHERE notebook_id = ? AND assignment_id = ?""",
            [
                (penalties.get(name) or None, id, submission)
                for name, id in self.structure.notebooks.items()
            ],
        )

    def _shelve_cell(self, cell: str, id: str) -> None:
        """Keep the marks on a cell that source/ no longer has."""
        answers: dict[str, str] = defaultdict(str)
        query = "SELECT student, record FROM linlab_record WHERE assignment = ?"
        for student, text in self._db.execute(query, [self._name]):
            answers[student] = Record.from_json(text).answers.get(cell, "")
        rows = self._db.execute(
            """SELECT student_id, n.id FROM base_cell c
            JOIN submitted_notebook n ON n.notebook_id = c.notebook_id
            JOIN submitted_assignment s ON s.id = n.assignment_id WHERE c.id = ?""",
            [id],
        )
        for student, notebook in rows.fetchall():
            place = shelf.Place(self._name, student, cell, notebook, id, id)
            shelf.put_away(self._db, place, answers[student])
