"""What a check concludes about one answer."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self


class Status(StrEnum):
    """The value is the key that is stored; `label` is what people read."""

    NOT_ATTEMPTED = "not_attempted"
    WRONG_FORM = "wrong_form"
    KNOWN_MISTAKE = "known_mistake"
    WRONG = "wrong"
    PARTLY_RIGHT = "partly_right"
    RIGHT = "right"
    TOO_LARGE = "too_large"
    WELL_FORMED = "well_formed"  # the best that a sealed exam says at home

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Status.NOT_ATTEMPTED: "not attempted",
    Status.WRONG_FORM: "wrong shape or type",
    Status.KNOWN_MISTAKE: "known mistake",
    Status.WRONG: "wrong",
    Status.PARTLY_RIGHT: "partly right",
    Status.RIGHT: "right",
    Status.TOO_LARGE: "too large to check",
    Status.WELL_FORMED: "well formed",
}
# The keys in gradebook records of version 1, where they differ.
_FIRST_KEYS = {
    "not attempted": Status.NOT_ATTEMPTED,
    "wrong shape or type": Status.WRONG_FORM,
    "known mistake": Status.KNOWN_MISTAKE,
    "partly right": Status.PARTLY_RIGHT,
    "too large to check": Status.TOO_LARGE,
    "well formed": Status.WELL_FORMED,
}


@dataclass(frozen=True)
class Verdict:
    status: Status
    credit: float = 0.0  # the share of the points earned
    message: str = ""  # HTML in which the student's text is escaped
    detail: str = ""  # likewise: the input that failed, or the typeset proof
    mistake: str | None = None  # a name that a class report can count
    step: str | None = None  # where a proof broke or stopped
    # HTML: why a person must read the answer. Until one has, the credit is provisional.
    referral: str | None = None

    @property
    def is_complete(self) -> bool:
        """Whether nothing is left to mend, as far as this check can tell."""
        return self.status in (Status.RIGHT, Status.WELL_FORMED)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"status": self.status.value}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        key = fields["status"]
        return replace(cls(**fields), status=_FIRST_KEYS.get(key) or Status(key))


@dataclass(frozen=True)
class Judgement:
    """A verdict in the run of a whole notebook."""

    verdict: Verdict
    student: str  # whose data it was judged on
    moment: int  # how many cells had been run
