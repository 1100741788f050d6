"""What can go wrong in a proof, and the meter that bounds the work of finding out."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum, auto


class Problem(StrEnum):
    """Kinds of fault. The feedback has the words for each."""

    SYNTAX = auto()
    UNKNOWN_NAME = auto()
    SHAPE = auto()
    UNSUPPORTED = auto()
    DIVISION = auto()
    ROOT = auto()
    LOGARITHM = auto()
    SIGN = auto()
    FALSE = auto()
    JUMP = auto()
    CIRCULAR = auto()
    UNSHOWN = auto()
    TOO_LARGE = auto()


class Fault(Exception):
    """A reason to refuse a line. Text to type stands in `backticks` in the message."""

    def __init__(self, problem: Problem, message: str, column: int | None = None) -> None:
        super().__init__(message)
        self.problem = problem
        self.message = message
        self.column = column


class TooLarge(Fault):
    def __init__(self, cause: str) -> None:
        super().__init__(Problem.TOO_LARGE, f"This is too large to check: {cause}.")


class Meter:
    """Counts work, not time, so a proof gets the same verdict on every machine.

    A unit is about a microsecond.
    """

    def __init__(self, budget: int) -> None:
        self.left = budget

    def top_up(self, units: int) -> None:
        self.left = max(self.left, 0) + units

    @contextmanager
    def at_most(self, units: int) -> Iterator[None]:
        """Lets what is inside spend only so much."""
        held = max(self.left - units, 0)
        self.left -= held
        try:
            yield
        finally:
            self.left += held

    def charge(self, units: int) -> None:
        self.left -= units
        if self.left < 0:
            self.left = -1  # whether the work was charged in one piece or in several
            raise TooLarge("it needs too much algebra. Use fewer or simpler expressions")
