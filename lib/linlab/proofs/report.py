"""The verdict on a proof."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

Outcome = Literal["empty", "proved", "unfinished", "faulty", "too_large", "well_formed"]


@dataclass(frozen=True)
class Report:
    """`problem` is the kind of the first fault and `line` its number, counted from the first line
    that is not blank. `step` says where the argument broke or stopped, in words that are the same
    for all students who got as far.
    """

    outcome: Outcome
    message: str
    credit: float = 0.0
    problem: str | None = None
    line: int | None = None
    step: str | None = None
    # Typesetting waits until it is asked for.
    render: Callable[[], str] = field(default=str, repr=False, compare=False)

    def html(self) -> str:
        """The student's lines typeset and ticked, with the first bad one explained."""
        return self.render()

    def _repr_html_(self) -> str:
        return self.html()
