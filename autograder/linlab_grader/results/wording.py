"""Numbers, times and lateness, said the same way in every output."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from linlab_grader.results.model import Lateness


def number(value: float, decimals: int = 2) -> str:
    """17.5, not 17.50; 20, not 20.0."""
    return f"{value:.{decimals}f}".rstrip("0").rstrip(".")


def counted(amount: float, noun: str) -> str:
    return f"{number(amount)} {noun}{'' if amount == 1 else 's'}"


def duration(seconds: float) -> str:
    """In its two largest units: "2 days 3 hours"."""
    rest = max(1, round(seconds))
    parts = []
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1)):
        amount, rest = divmod(rest, size)
        if amount:
            parts.append(counted(amount, unit))
    return " ".join(parts[:2])


def moment(utc: datetime, timezone: str) -> str:
    local = utc.replace(tzinfo=UTC).astimezone(ZoneInfo(timezone))
    return f"{local.day} {local:%b %Y, %H:%M %Z}"


def lateness(late: Lateness, timezone: str) -> str:
    """One sentence, or nothing for work that is on time."""
    if late.submitted and late.due and late.seconds:
        due = ("due with an extension " if late.extended else "due ") + moment(late.due, timezone)
        cost = f"{counted(late.penalty, 'point')} off" if late.penalty else "no penalty"
        handed_in = moment(late.submitted, timezone)
        return f"Late by {duration(late.seconds)} (handed in {handed_in}, {due}): {cost}."
    return f"{late.flag}; this score has no penalty." if late.flag else ""
