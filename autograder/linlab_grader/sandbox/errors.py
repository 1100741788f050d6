"""The two ways in which running code fails: by the machine's fault, or by the code's."""

from typing import Literal

from linlab_grader.course import CourseError

Cause = Literal["time", "memory", "disk", "files", "threads", "ended", "garbled", "reply", "budget"]


class SandboxError(CourseError):
    """The sandbox itself does not work. No student is to blame, and no grade may follow."""


class Stopped(Exception):
    """The code in a child reached a limit, died or broke the protocol. The child is gone."""

    def __init__(self, cause: Cause, statement: int = 0) -> None:
        super().__init__(cause)
        self.cause = cause
        self.statement = statement  # how many statements of the cell had finished
