"""Due dates, extensions and the late penalty: the [deadlines] table of linlab.toml."""

import math
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from linlab_grader.course import Course, CourseError
from linlab_grader.lms.dates import read_date, to_utc
from linlab_grader.lms.matching import Sender
from linlab_grader.lms.names import squeezed
from linlab_grader.lms.seats import Seat
from linlab_grader.notes import Note

_KEYS = ("timezone", "percent_per_day", "grace_minutes", "due", "extensions")


@dataclass(frozen=True)
class Timing:
    """What this run learnt of one submission. None leaves the gradebook's value as it is."""

    submitted: datetime | None
    extension: timedelta | None
    flag: str
    notes: tuple[Note, ...]


@dataclass(frozen=True)
class Deadlines:
    """The rules for one assignment. Times are naive UTC, as nbgrader stores them."""

    zone: ZoneInfo | None = None
    percent_per_day: float = 0.0
    grace_minutes: float = 0.0
    due: datetime | None = None
    extensions: dict[str, datetime] = field(default_factory=dict)

    @classmethod
    def load(cls, root: Path, assignment: str | None = None) -> "Deadlines":
        table = _read_table(root)
        zone = _zone(table)
        known = Course(root).assignment_names()
        dues = _dates(_by_assignment(table, "due", known), "due", zone)
        extensions = {
            name: _dates(students, f"extensions.{name}", zone)
            for name, students in _by_assignment(table, "extensions", known).items()
        }
        return cls(
            zone,
            _amount(table, "percent_per_day"),
            _amount(table, "grace_minutes"),
            dues.get(assignment or ""),
            extensions.get(assignment or "", {}),
        )

    @property
    def timezone(self) -> str:
        return self.zone.key if self.zone else "UTC"

    def penalty(self, score: float, seconds_late: float) -> float:
        """The points to take off: a share of the score for each day of lateness begun."""
        if seconds_late <= 60 * self.grace_minutes:
            return 0.0
        days = math.ceil(seconds_late / 86400)
        return score * min(100.0, days * self.percent_per_day) / 100

    def timing(
        self, sender: Sender, seat: Seat | None, due: datetime | None, stamp: str | None = None
    ) -> Timing:
        """`stamp` is the text of nbgrader's timestamp.txt. The roster's time comes before it."""
        submitted, notes = None, []
        if seat and seat.submitted and self.zone:
            submitted = to_utc(seat.submitted, self.zone)
        elif stamp and stamp.strip():
            try:
                submitted = to_utc(read_date(stamp), UTC)
            except ValueError as error:
                text = f"timestamp.txt was ignored: {stamp.strip()[:40]!r} {error}."
                notes.append(Note(text, for_student=False, attention=True))
        granted = [date for who, date in self.extensions.items() if _is_called(sender, who)]
        if not granted and seat and seat.due and self.zone:
            granted = [to_utc(seat.due, self.zone)]
        extension = max(max(granted) - due, timedelta()) if granted and due else None
        flag = "Canvas marks it late" if sender.flagged_late else ""
        if seat and seat.late:
            flag = f"Moodle says “{seat.late}”"
        return Timing(submitted, extension, flag, tuple(notes))

    def check_names(self, senders: Sequence[Sender]) -> list[str]:
        """A sentence on each extension that does not name exactly one submission."""
        notices = []
        for who in self.extensions:
            named = [sender.student for sender in senders if _is_called(sender, who)]
            if len(named) != 1:
                went = f"went to {' and '.join(named)}" if named else "fits no submission"
                notices.append(
                    f"The extension for {who!r} in linlab.toml {went}: "
                    "name the student as grades.csv does."
                )
        return notices


def _is_called(sender: Sender, who: str) -> bool:
    return squeezed(who) in map(squeezed, (sender.student, sender.name, sender.lms_id or "-"))


def _error(cause: str) -> CourseError:
    return CourseError(f"In linlab.toml, {cause}.")


def _read_table(root: Path) -> dict[str, Any]:
    path = root / "linlab.toml"
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except (OSError, ValueError) as error:
        raise CourseError(f"linlab.toml cannot be read: {error}.") from error
    table = _table(settings.get("deadlines", {}), "deadlines")
    if unknown := [key for key in table if key not in _KEYS]:
        raise _error(f"[deadlines] has no key {unknown[0]!r}: its keys are {', '.join(_KEYS)}")
    return table


def _table(value: object, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _error(f"{where} must be a table: write [{where}] and one name = value a line")
    return value


def _zone(table: dict[str, Any]) -> ZoneInfo | None:
    if "timezone" not in table:
        return None
    try:
        return ZoneInfo(table["timezone"])
    except (KeyError, ValueError, TypeError, OSError) as error:
        cause = f'{table["timezone"]!r} is not a time zone: write one like "Europe/Paris"'
        raise _error(cause) from error


def _amount(table: dict[str, Any], key: str) -> float:
    value = table.get(key, 0)
    if type(value) not in (int, float) or not 0 <= value < math.inf:
        raise _error(f"deadlines.{key} must be a number, 0 or more, not {value!r}")
    return value


def _by_assignment(table: dict[str, Any], key: str, known: list[str]) -> dict[str, Any]:
    entries = _table(table.get(key, {}), f"deadlines.{key}")
    if unknown := [name for name in entries if name not in known]:
        raise _error(f"deadlines.{key} names {unknown[0]!r}, which is not an assignment in source/")
    return entries


def _dates(entries: object, key: str, zone: ZoneInfo | None) -> dict[str, datetime]:
    dates = {}
    for name, value in _table(entries, f"deadlines.{key}").items():
        if zone is None:
            raise _error('dates need a zone: put one like timezone = "Europe/Paris" in [deadlines]')
        try:
            dates[name] = to_utc(read_date(str(value)), zone)
        except ValueError as error:
            cause = f'{value!r} for {name} in deadlines.{key} {error}: write "2027-01-15 23:59"'
            raise _error(cause) from error
    return dates
