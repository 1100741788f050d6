"""An exercise whose answer is a derivation, checked line by line."""

import re
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

from linlab.checking.answers import Answers
from linlab.checking.data import Data
from linlab.checking.exercise import Exercise
from linlab.checking.markup import code
from linlab.checking.verdict import Status, Verdict

if TYPE_CHECKING:
    from linlab.proofs import Report, Theorem

_STATUS = {
    "proved": Status.RIGHT,
    "too_large": Status.TOO_LARGE,
    "empty": Status.NOT_ATTEMPTED,
}


@dataclass(frozen=True, kw_only=True)
class Prove(Exercise):
    theorem: "Theorem"

    kind = "prove"

    def judge(self, answers: Answers, data: Data, seed: str) -> Verdict:
        reply = answers.value(self.id)
        if reply.kind != "value":
            return self._no_value(reply)
        text = reply.data
        if isinstance(text, list) and all(isinstance(line, str) for line in text):
            text = "\n".join(text)
        if not isinstance(text, str):
            quotes = code('"""')
            message = f"A proof is text: write it between {quotes} and {quotes}."
            return Verdict(Status.WRONG_FORM, message=message)
        report = self._read(text)
        status = _STATUS.get(report.outcome, Status.PARTLY_RIGHT if report.credit else Status.WRONG)
        detail = "" if report.outcome == "empty" else report.html()
        message, referral = _html(report.message), report.referral and _html(report.referral.reason)
        return Verdict(
            status, report.credit, message, detail, report.problem, report.step, referral
        )

    def statement_html(self) -> str:
        return self.theorem.statement_html()

    def _read(self, text: str) -> "Report":
        return self.theorem.check(text)


def _html(message: str) -> str:
    return re.sub("`([^`]*)`", r"<code>\1</code>", escape(message))
