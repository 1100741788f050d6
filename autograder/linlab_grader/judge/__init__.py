"""Runs one repaired notebook in the sandbox, and scores it from outside."""

from linlab_grader.judge.execution import execute
from linlab_grader.judge.result import Execution

__all__ = ["Execution", "execute"]
