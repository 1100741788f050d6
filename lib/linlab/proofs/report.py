"""The verdict on a proof."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Outcome = Literal["empty", "proved", "unfinished", "faulty", "too_large", "well_formed"]
# A line that is `carried` follows from one that was refused. One that is `unneeded` is true but
# too big a step, in a proof that does without it. An `aside` claims nothing.
Mark = Literal["follows", "refused", "carried", "unneeded", "aside", "unchecked"]


class Referral(NamedTuple):
    """Why the checker cannot decide a proof. Text to type stands in `backticks` in the reason."""

    kind: Literal["unread", "theory", "words", "unconfirmed"]
    line: int
    reason: str


@dataclass(frozen=True)
class Report:
    """`problem` is the kind of the first fault and `line` its number, counted from the first line
    that is not blank. `step` says where the argument broke or stopped, in words that are the same
    for all students who got as far. `marks` holds each formula's line number and mark.
    With a `referral`, a person should read the proof, and `credit` is only the checker's own mark.
    """

    outcome: Outcome
    message: str
    credit: float = 0.0
    problem: str | None = None
    line: int | None = None
    step: str | None = None
    marks: tuple[tuple[int, Mark], ...] = ()
    referral: Referral | None = None
    # Typesetting waits until it is asked for.
    render: Callable[[], str] = field(default=str, repr=False, compare=False)

    def html(self) -> str:
        """The student's lines typeset and marked, with the bad ones explained."""
        return self.render()

    def _repr_html_(self) -> str:
        return self.html()
