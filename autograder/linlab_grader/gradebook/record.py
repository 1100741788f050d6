"""What linlab keeps about a submission besides its scores."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from linlab_grader.course import CourseError
from linlab_grader.lms.matching import Sender
from linlab_grader.notes import Note

VERSION = 1


@dataclass
class Record:
    sender: Sender
    origin: str = ""  # the folder or zip that it came from
    digests: list[str] = field(default_factory=list)  # of its files: as they came, and as stored
    earlier: list[str] = field(default_factory=list)  # likewise of the submissions it replaced
    setup: str = ""  # a digest of all else that decides the result: checks, limits, linlab itself
    written: list[list[int]] = field(default_factory=list)  # size and time of autograded/'s files
    work: str = ""  # a digest of the student's cells
    answers: dict[str, str] = field(default_factory=dict)  # likewise by "notebook/cell"
    verdicts: dict[str, dict[str, Any]] = field(default_factory=dict)
    typed_id: str | None = None
    notes: list[Note] = field(default_factory=list)
    # Why the latest files could not be graded. The fields above then describe any earlier ones.
    unreadable: list[Note] = field(default_factory=list)
    stamp: str | None = None  # the text of timestamp.txt
    extended: bool = False  # the gradebook's extension came from linlab.toml or a roster
    page: str = ""  # a digest of what the feedback page shows

    def to_json(self) -> str:
        return json.dumps({"version": VERSION} | vars(self), default=asdict)

    @classmethod
    def from_json(cls, text: str) -> "Record":
        fields = json.loads(text)
        if fields.pop("version") > VERSION:
            raise CourseError("gradebook.db was written by a newer linlab: upgrade this one.")
        for name in ("notes", "unreadable"):
            fields[name] = [Note(**note) for note in fields[name]]
        return cls(**fields | {"sender": Sender(**fields["sender"])})
