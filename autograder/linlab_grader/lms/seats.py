"""What a roster says of one student, whichever site it came from."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from linlab_grader.lms.table import Table
from linlab_grader.notes import Note
from linlab_grader.results.model import Outline, StudentResult


@dataclass(frozen=True)
class Seat:
    """One row of a roster. Its times are the roster's own, in the instructor's time zone."""

    line: int
    lms_id: str
    name: str
    aliases: tuple[str, ...] = ()  # such as a login, by which a file may be named
    team: str = ""
    submitted: datetime | None = None
    due: datetime | None = None  # given only for an extension or an override
    late: str = ""  # the site's own words
    notes: tuple[Note, ...] = ()


class Roster(Protocol):
    lms: str
    table: Table
    seats: list[Seat]

    def filled(self, outline: Outline, results: Mapping[int, StudentResult]) -> bytes:
        """The file to upload, given the results by line."""


def scaled(result: StudentResult, outline: Outline, maximum: float) -> float | None:
    """The grade out of `maximum`, or None while there is no final score."""
    if result.status != "graded" or result.score is None:
        return None
    return round(result.score * maximum / outline.max_score, 2) if outline.max_score else 0.0
