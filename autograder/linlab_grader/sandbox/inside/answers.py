"""The child's side of checked exercises. Only an assignment that uses linlab loads it."""

import ast
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

import linlab.checking
from linlab.checking.barring import ONE_CALL_FITS
from linlab.checking.session import GradedWorksheet, opened_id
from linlab.checking.views import CheckResult, ScoreTable
from linlab.execution import statements
from linlab_grader.sandbox.inside import errors, private
from linlab_grader.sandbox.inside.patches import Target

_SIMPLE = (float, int, bool, str, np.float64, np.int64, np.bool_, np.str_)
_MOST_AT_HAND = 200  # items, or characters of one
_LONGEST_AT_HAND = 10_000  # characters of an answer that is text, as a proof is
_SAMPLE = """
import pandas as pd

def mean(x):
    return sum([each**2 for each in x if each > 0]) / len(x), x - x.mean()

values = 1, "a", {"b": [True, np.int64(2)]}, {0.5}, pd.Series([1.5]), np.ones((2, 2))[:, 1:]
"""


class Answering:
    def __init__(self, variables: dict[str, Any]) -> None:
        served = private.load()
        self._variables = variables
        self._fingerprint = served["linlab.execution.fingerprint"].fingerprint
        namespace = served["linlab.checking.answers"].Namespace
        self._answers = namespace(variables, inputs_are_copies=True)
        own = (*served.values(), type(self._answers), Answering, sys.modules[__name__])
        public = (*(sys.modules[name] for name in private.COPIED), linlab.checking.Namespace)
        self.code: list[Target] = [(owner, None) for owner in (*own, *public)]

    def rehearse(self) -> None:
        """Serve some answers of no one's, so that no child is the first to run this code."""
        variables = {"np": np, "__name__": "__main__"}
        answers = type(self._answers)(variables)
        for _ in range(10):
            for code in statements.compile_statements(ast.parse(_SAMPLE).body, _SAMPLE, "<sample>"):
                exec(code, variables)
            answers.call("mean", [(np.arange(3.0),), (np.arange(3),)], ONE_CALL_FITS)
            for name in ("mean", "values"):
                self._fingerprint(name, variables), answers.value(name)

    def send_checks_to(self, judge: Callable[[str, str | None], Any]) -> None:
        GradedWorksheet.judge = judge

    def take_data(self, folder: Path, drawn: dict[str, bytes]) -> None:
        """`drawn` has, by id, the data that the judge drew for that student."""
        GradedWorksheet.drawn = {(folder, id): data for id, data in drawn.items()}

    def student(self) -> str | None:
        return opened_id(self._variables)

    def is_verdict(self, value: object) -> bool:
        return type(value) in (CheckResult, ScoreTable)

    def at_hand(self, name: str) -> list[Any] | None:
        """An answer's name, reply and fingerprint, if reading it can run no code of the student's.

        They go with the reply to its cell, which saves the judge two requests.
        """
        with suppress(Exception):
            if _is_simple(self._variables[name]):
                return [name, self._answers.value(name), self._fingerprint(name, self._variables)]
        return None

    def replies(self, request: dict[str, Any]) -> list[Any]:
        """To a question for a value, or for a function's results."""
        try:
            if request["do"] == "value":
                return [self._answers.value(request["name"])]
            return self._answers.call(request["name"], request["inputs"], request["barred"])
        except BaseException as error:
            return [("failed", errors.describe(error)["name"])] * len(request.get("inputs", [()]))


def _is_simple(value: Any) -> bool:
    """Types are compared by identity, since a class may define what it is equal to."""
    if type(value) is str:
        return len(value) <= _LONGEST_AT_HAND
    if type(value) is np.ndarray:
        return value.dtype.kind in "fiub" and value.size <= _MOST_AT_HAND
    parts = value if type(value) is tuple or type(value) is list else [value]
    return len(parts) <= _MOST_AT_HAND and all(
        any(type(part) is kind for kind in _SIMPLE)
        and (not isinstance(part, str) or len(part) <= _MOST_AT_HAND)
        for part in parts
    )
