"""An assignment's results, as every output reads them. Times are naive UTC, as in nbgrader."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Literal, NamedTuple
from unicodedata import normalize

if TYPE_CHECKING:
    from linlab.checking import Exercise, Verdict
    from linlab_grader.assignment import Assignment, Item
    from linlab_grader.notes import Note

Status = Literal["graded", "needs_marking", "unreadable", "missing"]


@dataclass(frozen=True, eq=False)
class Outline:
    """What is the same for every student. Make one a run: pages cache their fixed parts by it."""

    assignment: Assignment
    timezone: str = "UTC"  # in which times are shown

    @property
    def items(self) -> tuple[Item, ...]:
        return self.assignment.items

    @property
    def max_score(self) -> float:
        return sum(item.points for item in self.items)

    def exercise(self, item: Item) -> Exercise | None:
        """The item's definition in checks.py, if it has one."""
        checks = self.assignment.checks
        return checks.exercises.get(item.id) if checks else None


@dataclass(frozen=True)
class Mark:
    """One student's result on one item."""

    score: float | None
    """With any override and extra credit; None while it awaits marking."""
    verdict: Verdict | None = None
    comment: str = ""
    by_hand: bool = False
    """A person gave this score, in formgrader or on a marking page."""

    @property
    def is_provisional(self) -> bool:
        """Its check could not decide, and its score stands until a person gives one."""
        return bool(self.verdict and self.verdict.referral) and not self.by_hand

    @property
    def is_waiting(self) -> bool:
        return self.score is None or self.is_provisional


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
    notes: tuple[Note, ...] = ()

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
    notes: tuple[Note, ...] = ()
    lateness: Lateness = Lateness()

    @property
    def status(self) -> Status:
        if self.absent:
            return self.absent
        return "needs_marking" if any(m.is_waiting for m in self.marks.values()) else "graded"

    @property
    def is_scored(self) -> bool:
        """Whether every item has a score, if only a provisional one."""
        return not self.absent and all(mark.score is not None for mark in self.marks.values())

    @property
    def score(self) -> float | None:
        """The points so far, less any late penalty."""
        if self.absent:
            return None
        earned = sum(mark.score or 0.0 for mark in self.marks.values())
        return max(0.0, earned - self.lateness.penalty)

    def score_of(self, item_id: str) -> float | None:
        mark = None if self.absent else self.marks.get(item_id)
        return mark.score if mark else None


class Text(NamedTuple):
    """What a student wrote in one cell."""

    source: str
    is_code: bool


class Passage(NamedTuple):
    """One answer, as a student and as their possible source have it."""

    answer: str
    own: Sequence[Text]
    other: Sequence[Text]
    numbers: Sequence[str] = ()  # typed in `own`, and right for the source


@dataclass(frozen=True)
class Copy:
    """Work that looks copied. It is for the instructor's eyes alone."""

    student: str
    source: str  # a classmate's id, or what else was copied
    evidence: str
    passages: tuple[Passage, ...]
    mutual: bool  # nothing shows which of two classmates copied the other


@dataclass(frozen=True)
class Copying:
    copies: tuple[Copy, ...] = ()  # the strongest evidence first
    earlier: int = 0  # how many notebooks of other years were compared
    notices: tuple[str, ...] = ()


def in_order(results: Iterable[StudentResult]) -> list[StudentResult]:
    """Alphabetically, with Émile among the Es."""
    return sorted(results, key=lambda r: (normalize("NFKD", r.student).casefold(), r.student))
