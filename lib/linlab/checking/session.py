"""The `sheet` of a worksheet: the student's data, their checks and their running score."""

import copy
import difflib
import sys
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from linlab.checking.answers import Namespace
from linlab.checking.data import normalise_id, student_data
from linlab.checking.definitions import Checks, load_checks
from linlab.checking.exercise import Exercise
from linlab.checking.verdict import Status, Verdict
from linlab.checking.views import CheckResult, ScoreTable, Statement


class Worksheet:
    judged_elsewhere: ClassVar[bool] = False
    latest: ClassVar["Worksheet | None"] = None  # how `linlab check` finds it, whatever its name

    def __init__(self, student: object, folder: Path, variables: Mapping[str, Any]) -> None:
        self.student = normalise_id(student)
        self._folder = folder
        self._variables = variables
        self._verdicts: dict[str, Verdict] = {}
        self.data = student_data(folder, self.student)
        if not self.judged_elsewhere:
            self._untouched_data = copy.deepcopy(self.data)

    @cached_property
    def _checks(self) -> Checks:
        return load_checks(self._folder)

    def check(self, exercise_id: str) -> CheckResult | None:
        """Say what the answer called `exercise_id` is worth, and why."""
        if self.judged_elsewhere:
            return None
        exercise = self._exercise(exercise_id)
        verdict = self._judge(exercise)
        warning = ""
        if normalise_id(self._variables.get("student", self.student)) != self.student:
            warning = "<b>Your id has changed.</b> Run the notebook again from the top."
        aside = f"So far: {self._table().total()}"
        return CheckResult(exercise, verdict, aside, warning, self._checks.sealed)

    def show(self, exercise_id: str) -> Statement | None:
        """The facts and the goal of a proof."""
        return None if self.judged_elsewhere else Statement(self._exercise(exercise_id))

    def score(self) -> ScoreTable | None:
        """The latest verdict on each exercise. Those not yet checked are checked now."""
        if self.judged_elsewhere:
            return None
        for exercise in self._checks.exercises.values():
            if exercise.id not in self._verdicts:
                self._judge(exercise)
        return self._table()

    def _exercise(self, exercise_id: str) -> Exercise:
        exercises = self._checks.exercises
        if isinstance(exercise_id, str) and exercise_id in exercises:
            return exercises[exercise_id]
        name = getattr(exercise_id, "__name__", str(exercise_id))
        (nearest,) = difflib.get_close_matches(name, exercises, n=1, cutoff=0)
        raise ValueError(f'Give the name of an exercise, in quotes. Did you mean "{nearest}"?')

    def _judge(self, exercise: Exercise) -> Verdict:
        verdict = exercise.judge(Namespace(self._variables), self._untouched_data, self.student)
        self._verdicts[exercise.id] = verdict
        return verdict

    def _table(self) -> ScoreTable:
        unchecked = Verdict(Status.NOT_ATTEMPTED)
        exercises = self._checks.exercises.values()
        rows = [(exercise, self._verdicts.get(exercise.id, unchecked)) for exercise in exercises]
        return ScoreTable(rows, self._checks.sealed)


def worksheet(student: object) -> Worksheet:
    """Open the worksheet of the current folder, with the simulated data of this student."""
    folder = Path.cwd()
    if not Worksheet.judged_elsewhere:
        load_checks(folder)  # a notebook moved from its folder should say so at once
        if not normalise_id(student):
            print("Put your student id in the cell above, then run both again: your data needs it.")
    Worksheet.latest = Worksheet(student, folder, sys._getframe(1).f_globals)
    return Worksheet.latest


def leave_checks_to_the_judge() -> None:
    """Make checks do nothing, as they must in the grader's sandbox, which has no definitions."""
    Worksheet.judged_elsewhere = True
