"""An exercise whose answer is a value, worked out from the student's own data with any tool."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from linlab.checking import advice
from linlab.checking.answers import Answers
from linlab.checking.compare import NoOrder, Tolerance, WrongForm, agrees, check_order, right_parts
from linlab.checking.data import Data
from linlab.checking.exercise import Exercise, Mistake
from linlab.checking.kinds.follow_through import FollowThrough
from linlab.checking.markup import code
from linlab.checking.plain import to_plain
from linlab.checking.verdict import Status, Verdict


@dataclass(frozen=True, kw_only=True)
class Analyse(Exercise):
    expected: Callable[[Data], Any]
    mistakes: Sequence[Mistake] = ()
    digits: int = 4  # significant digits to which the answer may be rounded
    decimals: int | None = None  # in place of `digits`
    choices: Sequence[str] = ()
    follows: FollowThrough | None = None
    mistakes_may_tie: bool = False  # on some data, with the right answer or with each other

    kind = "analyse"

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance(1e-7, 0.0, self.digits, self.decimals, tuple(self.choices))

    @property
    def names(self) -> tuple[str, ...]:
        earlier = self.follows.after if self.follows else ()
        return (self.id, *(exercise.id for exercise in earlier))

    def judge(self, answers: Answers, data: Data, seed: str) -> Verdict:
        reply = answers.value(self.id)
        if reply.kind != "value":
            return self._no_value(reply)
        expected = self.expected(data)
        try:
            check_order(reply.data, expected, self.tolerance)
            parts = right_parts(reply.data, expected, self.tolerance)
        except WrongForm as wrong:
            mistake = None if isinstance(wrong, NoOrder) else self._mistake(reply.data, data)
            return mistake.verdict() if mistake else Verdict(Status.WRONG_FORM, message=str(wrong))
        if all(parts):
            return Verdict(Status.RIGHT, 1.0)
        direct = self._wrong(reply.data, expected, parts, data)
        followed = self._followed(reply.data, expected, parts, answers, data)
        return followed if followed and followed.credit > direct.credit else direct

    def prepare(self, data: Data, seed: str) -> None:
        self.expected(data)

    def verify(self, data: Data) -> Iterator[str]:
        """The faults of the definition that show on this data."""
        if self.follows:
            yield from self.follows.faults(self.expected(data), data, self.tolerance)

    def _followed(
        self, answer: Any, expected: Any, parts: list[bool], answers: Answers, data: Data
    ) -> Verdict | None:
        """The verdict if what follows from the student's own earlier answers counts as right."""
        if self.follows is None:
            return None
        followed = self.follows.parts(answer, answers, data, self.tolerance)
        if not any(followed):
            return None
        parts = [right or follows for right, follows in zip(parts, followed, strict=True)]
        earlier = " and ".join(code(exercise.id) for exercise in self.follows.after)
        if all(parts):
            message = (
                f"Follow-through: this is not what your data gives, but it follows rightly from "
                f"your own {earlier}, so it earns its points."
            )
            return Verdict(Status.RIGHT, 1.0, message)
        message = f"Follow-through: what follows rightly from your own {earlier} earns its points."
        message += f" {advice.on_parts(expected, parts)}"
        return Verdict(Status.PARTLY_RIGHT, sum(parts) / len(parts), message)

    def _wrong(self, answer: Any, expected: Any, parts: list[bool], data: Data) -> Verdict:
        credit = sum(parts) / len(parts)
        if mistake := self._mistake(answer, data):
            return mistake.verdict(credit)
        status = Status.PARTLY_RIGHT if credit else Status.WRONG
        return Verdict(status, credit, self._unexplained(answer, expected, parts))

    def known_mistakes(self, data: Data) -> dict[str, Any]:
        results = {mistake.name: mistake.result(data) for mistake in self.mistakes}
        if self.mistakes_may_tie:
            judged_first = [self.expected(data)]
            for name, result in results.items():
                if result is not None:
                    if any(agrees(to_plain(result), r, self.tolerance) for r in judged_first):
                        results[name] = None
                    judged_first.append(result)
        return results

    def _mistake(self, answer: Any, data: Data) -> Mistake | None:
        for mistake in self.mistakes:
            result = mistake.result(data)
            if result is not None and agrees(answer, result, self.tolerance):
                return mistake
        return None

    def _unexplained(self, answer: Any, expected: Any, parts: list[bool]) -> str:
        close = agrees(answer, expected, self.tolerance.one_digit_fewer())
        if close or advice.is_rounded(answer, expected, parts):
            kept = f"{self.digits} significant digits"
            if self.decimals is not None:
                named = {0: "the nearest whole number", 1: "1 decimal"}
                kept = named.get(self.decimals, f"{self.decimals} decimals")
            why = f"Close, but not right to {kept}. Round only at the end, or not at all."
        else:
            why = advice.on_slip(answer, expected, parts, self.tolerance)
        said = f"{advice.on_parts(expected, parts)} {why}".strip()
        return said or "That is not what your data gives."
