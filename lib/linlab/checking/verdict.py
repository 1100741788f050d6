"""What a check concludes about one answer."""

from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any, Self


class Status(StrEnum):
    NOT_ATTEMPTED = "not attempted"
    WRONG_FORM = "wrong shape or type"
    KNOWN_MISTAKE = "known mistake"
    WRONG = "wrong"
    PARTLY_RIGHT = "partly right"
    RIGHT = "right"
    TOO_LARGE = "too large to check"
    WELL_FORMED = "well formed"  # the best that a sealed exam says at home


@dataclass(frozen=True)
class Verdict:
    status: Status
    credit: float = 0.0  # the share of the points earned
    message: str = ""  # HTML in which the student's text is escaped
    detail: str = ""  # likewise: the input that failed, or the typeset proof
    mistake: str | None = None  # a name that a class report can count
    step: str | None = None  # where a proof broke or stopped

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"status": self.status.value}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        return replace(cls(**fields), status=Status(fields["status"]))
