"""What linlab keeps about a submission besides its scores."""

import json
import sqlite3
from dataclasses import dataclass, field
from typing import Any

from linlab_grader.course import CourseError
from linlab_grader.notes import Note
from linlab_grader.submitter import Submitter

VERSION = 2


@dataclass(frozen=True)
class Files:
    """The files that were handed in, which lie in submitted/."""

    origin: str = ""  # the folder or zip that they came from
    digests: tuple[str, ...] = ()  # as they came, and as stored
    earlier: tuple[str, ...] = ()  # likewise of the submissions that they replaced
    stamp: str | None = None  # the text of their timestamp.txt
    copied: bool = False  # by linlab, so that the folder in submitted/ is nobody else's
    # What choosing among them showed, which the chosen ones no longer do.
    notes: tuple[Note, ...] = ()
    damaged: tuple[str, ...] = ()
    # Where the site puts this copy among the student's, as `Submission.position` does, and
    # likewise every copy so far, by the digest of its contents.
    position: str | None = None
    positions: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Result:
    """What grading the files gave, but for the scores, which are in nbgrader's tables."""

    config_digest: str = ""  # of all else that decides the result: checks, limits, linlab itself
    cells_digest: str = ""  # of the student's cells
    autograded_digest: str = ""  # of the notebooks written for formgrader
    answers: dict[str, str] = field(default_factory=dict)  # digests, by "notebook/cell"
    verdicts: dict[str, dict[str, Any]] = field(default_factory=dict)
    typed_id: str | None = None
    notes: tuple[Note, ...] = ()
    figures: dict[str, Any] = field(default_factory=dict)  # right for their data, by exercise

    def is_referred(self, exercise: str) -> bool:
        """Whether its check gave a score, but asks for a person's."""
        return bool(self.verdicts.get(exercise, {}).get("referral"))


@dataclass(frozen=True)
class Record:
    submitter: Submitter
    files: Files = field(default_factory=Files)
    result: Result = field(default_factory=Result)
    # Why the latest files could not be graded. `result` then describes any earlier ones.
    unreadable: tuple[Note, ...] = ()

    @property
    def student(self) -> str:
        return self.submitter.student


def load_records(db: sqlite3.Connection, assignment: str) -> dict[str, Record]:
    """By student, for all who have handed in, those whom stock nbgrader graded included."""
    rows = db.execute(
        """SELECT student, record FROM linlab_record JOIN student s ON s.id = student
        WHERE assignment = ?""",
        [assignment],
    )
    stored = {student: _from_json(text) for student, text in rows}
    # Removing a student or a submission with nbgrader removes it from linlab's outputs too.
    records = {student: record for student, record in stored.items() if record.unreadable}
    for student, first, last in db.execute(
        """SELECT s.id, first_name, last_name FROM submitted_assignment
        JOIN student s ON s.id = student_id JOIN assignment a ON a.id = assignment_id
        WHERE a.name = ?""",
        [assignment],
    ):
        name = " ".join(filter(None, (first, last))) or student
        records[student] = stored.get(student) or Record(Submitter(student, name))
    return records


def save_record(db: sqlite3.Connection, assignment: str, record: Record) -> None:
    db.execute("INSERT OR IGNORE INTO student (id) VALUES (?)", [record.student])
    text = json.dumps({"version": VERSION} | vars(record), default=vars)
    db.execute("REPLACE INTO linlab_record VALUES (?, ?, ?)", [assignment, record.student, text])


def delete_record(db: sqlite3.Connection, assignment: str, student: str) -> None:
    query = "DELETE FROM linlab_record WHERE assignment = ? AND student = ?"
    db.execute(query, [assignment, student])


def notes_from(stored: list[dict[str, Any]]) -> tuple[Note, ...]:
    return tuple(Note(**note) for note in stored)


def _from_json(text: str) -> Record:
    stored = json.loads(text)
    if stored["version"] > VERSION:
        raise CourseError("gradebook.db was written by a newer linlab: upgrade this one.")
    files, result = stored["files"], stored["result"]
    files |= {name: tuple(files[name]) for name in ("digests", "earlier", "damaged")}
    return Record(
        Submitter(**stored["submitter"]),
        Files(**files | {"notes": notes_from(files["notes"])}),
        Result(**result | {"notes": notes_from(result["notes"])}),
        notes_from(stored["unreadable"]),
    )
