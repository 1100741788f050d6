"""The verdicts that count when a whole notebook is run.

An answer is judged wherever the student could see a verdict on it: at each of its checks, at each
score and at the end. The best counts, so that using a name again below its check costs nothing.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from linlab.checking.answers import Answers
from linlab.checking.data import Data
from linlab.checking.exercise import Exercise
from linlab.checking.verdict import Judgement, Status, Verdict

MOST_JUDGEMENTS = 100  # of one exercise at its checks, and again elsewhere: some check in a loop

Row = tuple[str, float, str, float]  # an exercise's id and points, a verdict's status and credit


class Notebook(Answers, Protocol):
    """A notebook that is being run."""

    @property
    def student(self) -> str | None:
        """The id that its worksheet was opened with; None until it is."""

    def fingerprints(self, names: Sequence[str]) -> list[str]: ...


class Scorecard:
    def __init__(
        self,
        exercises: Mapping[str, Exercise],
        notebook: Notebook,
        data_of: Callable[[str], Data],
        seed: str,
    ) -> None:
        self.moment = 0
        self.counted: dict[str, Judgement] = {}
        self._exercises, self._notebook = exercises, notebook
        self._data_of, self._seed = data_of, seed
        self._latest: dict[str, Verdict] = {}
        self._states: dict[str, tuple[str, list[str]]] = {}  # the id and fingerprints last judged
        self._times: Counter[tuple[str, bool]] = Counter()

    def check(self, exercise: str) -> None:
        """Judge an answer for a check of the student's. Before the set-up, none would run."""
        if self._notebook.student is not None and exercise in self._exercises:
            self._take(exercise, self._notebook.student, is_check=True)

    def review(self, exercises: Iterable[str] | None = None) -> None:
        """Judge the answers that lack marks and have changed; by default, of all exercises."""
        student = self._notebook.student
        if student is None and exercises is not None:
            return
        named = self._exercises if exercises is None else exercises
        ids = [id for id in named if id in self._exercises and self._is_followed(id)]
        now = self._fingerprints([id for id in ids if id in self._states])
        for id in ids:
            if id not in now or (student or "", now[id]) != self._states[id]:
                self._take(id, student or "", is_check=False)

    def reply(self, student: str, exercise: str | None) -> list[Row]:
        """What the notebook's own call of `sheet.check(exercise)`, or of `sheet.score()`, gets.

        It holds no message, which could show the expected results on the grader's inputs.
        """
        ids = list(self._exercises) if exercise is None else [exercise]
        if exercise is None:
            self.review()
        elif exercise in self._exercises:
            self._take(exercise, student, is_check=True)
        return [
            (id, self._exercises[id].points, verdict.status.value, verdict.credit)
            for id in ids
            if (verdict := self._latest.get(id))
        ]

    @property
    def student(self) -> str | None:
        return self._notebook.student

    def is_complete(self) -> bool:
        return all(map(self._is_settled, self._exercises))

    def _is_settled(self, id: str) -> bool:
        return id in self.counted and self.counted[id].verdict.is_complete

    def _is_followed(self, id: str) -> bool:
        """Whether a change to this answer is of any interest."""
        return not self._is_settled(id)

    def _fingerprints(self, ids: list[str]) -> dict[str, list[str]]:
        """Of the answers that each of these exercises depends on, asked for in one go."""
        names = list(dict.fromkeys(name for id in ids for name in self._exercises[id].names))
        found = dict(zip(names, self._notebook.fingerprints(names) if names else (), strict=True))
        return {id: [found[name] for name in self._exercises[id].names] for id in ids}

    def _take(self, id: str, student: str, is_check: bool) -> None:
        if self._times[id, is_check] >= MOST_JUDGEMENTS:
            return
        self._times[id, is_check] += 1
        self._latest[id] = self._judge(self._exercises[id], student, is_check)
        if self._is_followed(id):
            self._states[id] = student, self._fingerprints([id])[id]

    def _judge(self, exercise: Exercise, student: str, is_check: bool) -> Verdict:
        """Judge the answer as it stands, count it if it is the best, and return the verdict."""
        verdict = self._verdict(exercise, self._notebook, student)
        best = self.counted.get(exercise.id)
        # Of two that earn the same, a check explains the answer, and a review perhaps a reuse.
        if best is None or (*_rank(verdict), is_check) > (*_rank(best.verdict), False):
            self.counted[exercise.id] = Judgement(verdict, student, self.moment)
        # An attempt that waits for a person may be worth more than any that the check has decided.
        leader = self.counted[exercise.id]
        waiting = verdict if verdict.referral or best is None else best.verdict
        if waiting.referral and not (leader.verdict.referral or leader.verdict.is_complete):
            held = replace(waiting, status=leader.verdict.status, credit=leader.verdict.credit)
            self.counted[exercise.id] = replace(leader, verdict=held)
        return verdict

    def _verdict(self, exercise: Exercise, answers: Answers, student: str) -> Verdict:
        return exercise.judge(answers, self._data_of(student), self._seed)


def _rank(verdict: Verdict) -> tuple[float, bool, bool, bool]:
    is_attempted = verdict.status is not Status.NOT_ATTEMPTED
    is_final = verdict.is_complete and not verdict.referral
    return verdict.credit, verdict.is_complete, is_final, is_attempted
