"""An exercise whose answer is points or numbers of the student's choice, with a stated property."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np

import linlab
from linlab.checking.answers import Answers
from linlab.checking.compare import WrongForm, as_array
from linlab.checking.data import Data
from linlab.checking.exercise import Exercise
from linlab.checking.markup import inline
from linlab.checking.verdict import Status, Verdict

MAX_MAGNITUDE = 1e9


@dataclass(frozen=True)
class Condition:
    """One thing that the construction must satisfy. The first that fails is explained."""

    name: str  # the failure, completing "14 of 52 ..."
    holds: Callable[[np.ndarray, Data], bool]
    message: str | Callable[[np.ndarray, Data], str]
    counterexample: Callable[[Data], Any]  # fails here first; `linlab release` tries it


@dataclass(frozen=True, kw_only=True)
class Construct(Exercise):
    conditions: Sequence[Condition]
    rows: tuple[int, int]  # the fewest and the most
    columns: int = 2  # 1 gives a flat array

    kind = "construct"

    def judge(self, answers: Answers, data: Data, seed: str) -> Verdict:
        reply = answers.value(self.id)
        if reply.kind != "value":
            return self._no_value(reply)
        try:
            points = self._points(reply.data)
        except WrongForm as wrong:
            return Verdict(Status.WRONG_FORM, message=str(wrong))
        try:
            with warnings.catch_warnings(action="ignore"):
                return self._test(points, data)
        except (linlab.DataError, ZeroDivisionError, np.linalg.LinAlgError) as error:
            message = f"The property cannot be measured on these values: {escape(str(error))}"
            return Verdict(Status.WRONG, message=message)

    def known_mistakes(self, data: Data) -> dict[str, Any]:
        return {condition.name: condition.counterexample(data) for condition in self.conditions}

    def _test(self, points: np.ndarray, data: Data) -> Verdict:
        for condition in self.conditions:
            if not condition.holds(points, data):
                message = condition.message
                text = message if isinstance(message, str) else message(points, data)
                return Verdict(Status.KNOWN_MISTAKE, message=inline(text), mistake=condition.name)
        return Verdict(Status.RIGHT, 1.0)

    def _points(self, answer: Any) -> np.ndarray:
        points = np.atleast_2d(as_array(answer))
        if points.ndim == 2 and points.shape[1] != self.columns:
            points = points.T  # given as one list for each coordinate
        fewest, most = self.rows
        count = str(most) if fewest == most else f"from {fewest} to {most}"
        things = "numbers" if self.columns == 1 else f"rows of {self.columns} numbers"
        if points.ndim != 2 or points.shape[1] != self.columns:
            shape = as_array(answer).shape
            raise WrongForm(f"Give {count} {things}. This has shape {shape}.")
        if not fewest <= len(points) <= most:
            raise WrongForm(f"Give {count} {things}. This has {len(points)}.")
        if not (np.abs(points) <= MAX_MAGNITUDE).all():
            raise WrongForm(f"Every number must lie within ±{MAX_MAGNITUDE:,.0f}.")
        return points[:, 0] if self.columns == 1 else points
