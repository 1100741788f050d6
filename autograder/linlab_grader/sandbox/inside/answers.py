"""The child's side of checked exercises. Only an assignment that uses linlab loads it."""

import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

import linlab.checking
from linlab.checking.session import GradedWorksheet, opened_id
from linlab.checking.views import CheckResult, ScoreTable
from linlab_grader.sandbox.inside import errors, private
from linlab_grader.sandbox.inside.patches import Target

_SIMPLE = (float, int, bool, str, np.float64, np.int64, np.bool_, np.str_)
_MOST_AT_HAND = 200  # items, or characters


class Answering:
    def __init__(self, variables: dict[str, Any]) -> None:
        served = private.load()
        self._variables = variables
        self._barring = served["linlab.checking.barring"]
        self._fingerprint = served["linlab.execution.fingerprint"].fingerprint
        namespace = served["linlab.checking.answers"].Namespace
        self._answers = namespace(variables, inputs_are_copies=True)
        own = (*served.values(), type(self._answers), Answering, sys.modules[__name__])
        public = (*(sys.modules[name] for name in private.COPIED), linlab.checking.Namespace)
        self.code: list[Target] = [(owner, None) for owner in (*own, *public)]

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
            # An outer watch, for a result that does its work only as it is read.
            fits = tuple(set(request["barred"]) & set(self._barring.ONE_CALL_FITS))
            question = (request["name"], request["inputs"], request["barred"])
            return self._barring.call_watched(self._answers.call, question, fits, {})
        except self._barring.BarredCall as barred:
            return [("barred", str(barred))] * len(request["inputs"])
        except BaseException as error:
            return [("failed", errors.describe(error)["name"])] * len(request.get("inputs", [()]))


def _is_simple(value: Any) -> bool:
    """Types are compared by identity, since a class may define what it is equal to."""
    if type(value) is np.ndarray:
        return value.dtype.kind in "fiub" and value.size <= _MOST_AT_HAND
    parts = value if type(value) is tuple or type(value) is list else [value]
    return len(parts) <= _MOST_AT_HAND and all(
        any(type(part) is kind for kind in _SIMPLE)
        and (not isinstance(part, str) or len(part) <= _MOST_AT_HAND)
        for part in parts
    )
