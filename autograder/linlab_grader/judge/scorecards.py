"""The grader's scorecards. A check that itself fails is the instructor's fault, not a student's."""

import pickle
import traceback
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from linlab.checking import (
    Analyse,
    Answers,
    Data,
    Exercise,
    Prove,
    Reply,
    normalise_id,
    student_data,
)
from linlab.checking.scorecard import Notebook, Scorecard
from linlab.checking.sealed import seal, unseal
from linlab.checking.verdict import Judgement, Status, Verdict
from linlab_grader.assignment import Assignment
from linlab_grader.judge.answers import SandboxAnswers
from linlab_grader.judge.figures import true_figures
from linlab_grader.judge.kernel import SandboxKernel
from linlab_grader.sandbox import SandboxError

_UNJUDGED = Verdict(Status.WRONG)


def open_card(
    assignment: Assignment, ids: Collection[str], kernel: SandboxKernel, seed: str, typed_id: str
) -> "WorksheetCard":
    """The card for these exercises, to which the notebook's own checks are sent as well.

    `typed_id` is a guess at the student's id, which saves time if it is right.
    """
    assert assignment.checks is not None
    defined = assignment.checks.exercises
    exercises = {id: _remembering(each) for id, each in defined.items() if id in ids}
    data_of = cache(partial(student_data, assignment.data_folder))
    if likely := normalise_id(typed_id):
        # A fault of data.py is told by the check that meets it. What has no pickle, a child draws.
        with suppress(Exception):
            kernel.session.data[likely] = pickle.dumps(vars(data_of(likely)))
        # In one go this is quicker than between cells, which push it out of the processor's cache.
        for exercise in exercises.values():
            with suppress(Exception):
                exercise.prepare(data_of(likely), seed)
    kind = ExamCard if assignment.checks.sealed else WorksheetCard
    card = kind(exercises, SandboxAnswers(kernel), data_of, seed)

    def on_check(student: str, exercise: str | None) -> object:
        kernel.student = student[:1000]
        return card.reply(normalise_id(kernel.student), exercise)

    kernel.session.on_check = on_check
    return card


def _remembering(exercise: Exercise) -> Exercise:
    """One that works out a student's right answer once: for its form, its verdict and markers."""
    if isinstance(exercise, Analyse):
        return replace(exercise, expected=cache(exercise.expected))
    return exercise


class WorksheetCard(Scorecard):
    def __init__(
        self,
        exercises: Mapping[str, Exercise],
        notebook: Notebook,
        data_of: Callable[[str], Data],
        seed: str,
    ) -> None:
        super().__init__(exercises, notebook, data_of, seed)
        self.faults: dict[str, str] = {}  # why the check of each exercise failed
        self.unchecked: list[str] = []  # answers that were later improved, which does not count

    def finish(self) -> dict[str, Judgement]:
        """What counts for each exercise, once the run is over. One whose check failed has none."""
        return {
            id: judged
            for id, judged in self.counted.items()
            if id not in self.faults or judged.verdict.is_complete
        }

    def figures(self) -> dict[str, Any]:
        return true_figures(self._exercises, partial(self._data_of, self.student or ""))

    def _verdict(self, exercise: Exercise, answers: Answers, student: str) -> Verdict:
        try:
            return super()._verdict(exercise, answers, student)
        except SandboxError:
            raise
        except Exception as error:
            self.faults[exercise.id] = traceback.format_exception_only(error)[-1].strip()[:300]
            return _UNJUDGED


class _Recording:
    """Takes down the replies to an exercise's question, and shows them only when asked again."""

    def __init__(self, answers: Answers, replies: Sequence[Reply] = ()) -> None:
        self._answers = answers
        self.replies = list(replies)
        self.is_function = False

    def value(self, name: str) -> Reply:
        if self.replies:
            return self.replies[0]
        self.replies = [self._answers.value(name)]
        return Reply("blank")

    def call(self, name: str, inputs: list[tuple], barred: tuple[str, ...]) -> list[Reply]:
        if self.replies:
            return self.replies
        self.replies, self.is_function = self._answers.call(name, inputs, barred), True
        return [Reply("blank")] * len(inputs)


class _Sighting(NamedTuple):
    recording: _Recording
    student: str
    moment: int
    is_check: bool
    is_formed: bool


class _FinalAnswers(NamedTuple):
    """The answers that count. A later part follows through from these, and from no others."""

    sightings: Mapping[str, _Sighting]

    def value(self, name: str) -> Reply:
        sighting = self.sightings.get(name)
        return sighting.recording.replies[0] if sighting else Reply("missing")

    def call(self, name: str, inputs: list[tuple], barred: tuple[str, ...]) -> list[Reply]:
        return self.sightings[name].recording.replies


class ExamCard(WorksheetCard):
    """An exam tells no one what is right, so the best of several answers must not count.

    The last well-formed answer that was checked counts, or else the first that was well formed.
    None is judged until the run is over, so not even the time that judging takes tells anything.
    A proof is the exception, since its check is open at home too.
    """

    @cached_property
    def _sightings(self) -> dict[str, list[_Sighting]]:
        return defaultdict(list)

    @cached_property
    def _proofs(self) -> dict[tuple[str, str], Verdict]:
        return {}

    def finish(self) -> dict[str, Judgement]:
        final = {id: _chosen(sightings) for id, sightings in self._sightings.items()}
        for id, chosen in final.items():
            verdict = self._verdict(self._exercises[id], _FinalAnswers(final), chosen.student)
            self.counted[id] = Judgement(verdict, chosen.student, chosen.moment)
            last = self._sightings[id][-1]
            if last is not chosen and last.is_formed and verdict.credit < 1:
                revised = _FinalAnswers(final | {id: last})
                later = self._verdict(self._exercises[id], revised, last.student)
                if later.credit > verdict.credit:
                    self.unchecked.append(id)
        return super().finish()

    def _verdict(self, exercise: Exercise, answers: Answers, student: str) -> Verdict:
        """A proof is read once, though its form is asked for first and its credit later."""
        if not isinstance(exercise, Prove):
            return super()._verdict(exercise, answers, student)
        reply = answers.value(exercise.id)
        if (key := (exercise.id, repr(reply))) not in self._proofs:
            self._proofs[key] = super()._verdict(exercise, _Recording(answers, [reply]), student)
        return self._proofs[key]

    def _is_settled(self, id: str) -> bool:
        return any(sighting.is_formed for sighting in self._sightings.get(id, ()))

    def _is_followed(self, id: str) -> bool:
        return True

    def _judge(self, exercise: Exercise, student: str, is_check: bool) -> Verdict:
        recording = _Recording(self._notebook)
        self._verdict(exercise, recording, student)
        if exercise.id in self.faults:
            return _UNJUDGED
        is_formed = self._is_formed(exercise, recording, student)
        sighting = _Sighting(recording, student, self.moment, is_check, is_formed)
        self._sightings[exercise.id].append(sighting)
        if is_formed:
            return Verdict(Status.WELL_FORMED)
        return Verdict(Status.WRONG_FORM if _is_attempted(sighting) else Status.NOT_ATTEMPTED)

    def _is_formed(self, exercise: Exercise, recording: _Recording, student: str) -> bool:
        """By the check that the student has. A function was called on other inputs than there."""
        if recording.replies[0].kind != "value" or recording.is_function:
            return recording.replies[0].kind == "value"
        if isinstance(exercise, Prove):  # whose check is open, and the same at home
            return self._verdict(exercise, recording, student).is_complete
        try:
            at_home = unseal(seal(exercise, self._data_of(student)))
        except Exception:  # the instructor's fault, which the judgement proper will report
            return True
        return self._verdict(at_home, recording, student).is_complete


def _is_attempted(sighting: _Sighting) -> bool:
    return sighting.recording.replies[0].kind not in ("blank", "missing")


def _chosen(sightings: list[_Sighting]) -> _Sighting:
    formed = [sighting for sighting in sightings if sighting.is_formed]
    usable = formed or list(filter(_is_attempted, sightings)) or sightings
    checked = [sighting for sighting in usable if sighting.is_check]
    return checked[-1] if checked else usable[0]
