"""What can go wrong in a proof, and the meter that bounds the work of finding out."""

from enum import StrEnum


class Problem(StrEnum):
    """Kinds of fault. The values are stable: class statistics group by them."""

    SYNTAX = "a syntax error"
    UNKNOWN_NAME = "an unknown name"
    CITATION = "a bad citation or label"
    TOO_MANY = "too many facts on one line"
    SHAPE = "shapes that do not fit"
    UNSUPPORTED = "notation the checker lacks"
    DIVISION = "a division by what may be zero"
    ROOT = "a root of what may be negative"
    SIGN = "a sign lost in a square"
    FALSE = "a false step"
    UNCITED = "a fact left uncited"
    JUMP = "too big a step"
    UNSHOWN = "a step the facts do not give"
    TOO_LARGE = "too large to check"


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

    def charge(self, units: int) -> None:
        self.left -= units
        if self.left < 0:
            raise TooLarge("it needs too much algebra. Use fewer or simpler expressions")
