"""The results of one assignment, as every output reads them. Times are naive UTC, as in nbgrader."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from linlab.checking import Verdict

Status = Literal["graded", "needs_marking", "unreadable", "missing"]


@dataclass(frozen=True)
class Item:
    """Something that earns points: an exercise, an essay or an ordinary nbgrader test cell."""

    id: str
    """The column of grades.csv: an exercise's id, else the graded cell's grade_id."""
    points: float
    kind: str
    """The exercise's kind; "explain" for any cell marked by a person, "test" for a test cell."""
    notebook: str
    """The notebook's name, without .ipynb."""
    grade_id: str
    """Of the cell that carries the points."""
    section: str = ""
    """The heading of the lesson to read again."""
    statement_html: str = ""
    """What a proof asks, which the notebook's own text leaves to `sheet.show`."""


@dataclass(frozen=True)
class Outline:
    """What is the same for every student."""

    assignment: str
    items: tuple[Item, ...]
    lesson: str = ""
    timezone: str = "UTC"
    """The zone in which pages show times."""

    @property
    def max_score(self) -> float:
        return sum(item.points for item in self.items)


@dataclass(frozen=True)
class Mark:
    """One student's result on one item."""

    score: float | None
    """With any override and extra credit; None while it awaits marking."""
    verdict: Verdict | None = None
    comment: str = ""
    by_hand: bool = False
    """A person gave this score, in formgrader."""


@dataclass(frozen=True)
class Lateness:
    submitted: datetime | None = None
    due: datetime | None = None
    """This student's own due date, with any extension."""
    extended: bool = False
    flag: str = ""
    """What Moodle or Canvas itself says, when it calls the work late."""
    penalty: float = 0.0
    """Points taken off."""

    @property
    def seconds(self) -> float:
        if self.submitted is None or self.due is None:
            return 0.0
        return max(0.0, (self.submitted - self.due).total_seconds())


@dataclass(frozen=True)
class StudentResult:
    student: str
    """The id in the gradebook, which also names the feedback page."""
    name: str
    absent: Literal["unreadable", "missing"] | None = None
    """Why there are no marks."""
    marks: dict[str, Mark] = field(default_factory=dict)
    """By item id."""
    notes: tuple[str, ...] = ()
    """Plain sentences for the instructor."""
    advice: tuple[str, ...] = ()
    """Plain sentences for the student. They never name a classmate."""
    lateness: Lateness = Lateness()

    @property
    def status(self) -> Status:
        if self.absent:
            return self.absent
        return "needs_marking" if any(m.score is None for m in self.marks.values()) else "graded"

    @property
    def score(self) -> float | None:
        """The points so far, less any late penalty."""
        if self.absent:
            return None
        earned = sum(mark.score or 0.0 for mark in self.marks.values())
        return max(0.0, earned - self.lateness.penalty)
