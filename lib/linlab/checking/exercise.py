"""What every kind of exercise has in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from html import escape
from typing import Any, ClassVar

from linlab.checking.advice import on_trouble
from linlab.checking.answers import Answers, Reply
from linlab.checking.data import Data
from linlab.checking.markup import code, inline
from linlab.checking.verdict import Status, Verdict

BARRED = "handed the work to a library"


@dataclass(frozen=True)
class Mistake:
    """A wrong answer that people give, and what to tell them.

    `result` has the signature of the exercise's `expected`. It returns None where the mistake
    cannot be told from the right answer.
    """

    name: str  # completes "14 of 52 ...", as in "divided by n"
    result: Callable[..., Any]
    message: str
    credit: float = 0.0  # for a near miss: the share that it earns of the points it would lose

    def __post_init__(self) -> None:
        if not 0 <= self.credit < 1:
            raise ValueError(f"the credit of {self.name!r} must be at least 0 and less than 1")

    def verdict(self, credit: float = 0.0, detail: str = "") -> Verdict:
        """`credit` is what the answer earns apart from being a near miss."""
        credit += self.credit * (1 - credit)
        status = Status.PARTLY_RIGHT if credit else Status.KNOWN_MISTAKE
        return Verdict(status, credit, inline(self.message), detail, mistake=self.name)


@dataclass(frozen=True)
class Exercise(ABC):
    id: str  # the name that the student defines
    _: KW_ONLY
    points: float = 1
    hints: Sequence[str] = ()
    section: str = ""  # the heading of the lesson that teaches it

    kind: ClassVar[str]

    @abstractmethod
    def judge(self, answers: Answers, data: Data, seed: str) -> Verdict:
        """Ask for the student's answer and say what it is worth."""

    def prepare(self, data: Data, seed: str) -> None:  # noqa: B027  (most kinds have no such work)
        """Do early the part of `judge` that needs no answer, and whose result is kept."""

    @property
    def names(self) -> tuple[str, ...]:
        """The answers that its verdict depends on."""
        return (self.id,)

    def known_mistakes(self, data: Data) -> dict[str, Any]:
        """For each mistake's name, an answer that makes it on this data, or None."""
        return {}

    def statement_html(self) -> str:
        """The part of the statement that comes from the definition."""
        return ""

    def score(self, verdict: Verdict) -> float:
        return round(float(verdict.credit * self.points), 4)

    def _no_value(self, reply: Reply, detail: str = "") -> Verdict:
        """The verdict on a reply that holds no value."""
        name = code(self.id)
        match reply.kind:
            case "blank":
                return Verdict(Status.NOT_ATTEMPTED, message="Fill in the cell above and run it.")
            case "missing":
                message = f"Nothing is called {name} yet. Did the cell above run without an error?"
                return Verdict(Status.NOT_ATTEMPTED, message=message)
            case "unusable":
                message = f"{name} gives {escape(reply.data)}.{on_trouble(reply.data)}"
                return Verdict(Status.WRONG_FORM, message=message)
            case "barred":
                message = (
                    f"{name} runs {code(reply.data)}, which is barred here and earns nothing. "
                    "Compute the result from its formula."
                )
                return Verdict(Status.KNOWN_MISTAKE, message=message, mistake=BARRED)
        message = f"{name} stopped: {code(reply.data)}{on_trouble(reply.data)}"
        return Verdict(Status.WRONG, message=message, detail=detail)
