"""Verdicts and scores as a notebook shows them. Styles are inline and suit both themes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from linlab.checking.exercise import Exercise
from linlab.checking.markup import as_text, code, inline
from linlab.checking.verdict import Status, Verdict

_LOOKS = {
    Status.RIGHT: ("✓", "0,158,115", "Right"),
    Status.WELL_FORMED: ("✓", "0,114,178", "Well formed"),
    Status.PARTLY_RIGHT: ("◐", "230,159,0", "Partly right"),
    Status.KNOWN_MISTAKE: ("✗", "213,94,0", "Not yet"),
    Status.WRONG: ("✗", "213,94,0", "Not yet"),
    Status.WRONG_FORM: ("✗", "213,94,0", "Wrong shape or type"),
    Status.TOO_LARGE: ("✗", "213,94,0", "Too large to check"),
    Status.NOT_ATTEMPTED: ("○", "128,128,128", "Not attempted"),
}
_REFERRED = ("?", "0,114,178", "For a person to read")
_WAYS_ON = (
    "If you hand it in as it is, a person will read it and give the mark. "
    "Or rewrite it so that the check can follow it, and have your mark at once."
)


def _look(verdict: Verdict) -> tuple[str, str, str]:
    """A verdict's sign, colour and title."""
    return _REFERRED if verdict.referral else _LOOKS[verdict.status]


def _label(verdict: Verdict) -> str:
    return _REFERRED[2].lower() if verdict.referral else verdict.status.label


def _count(score: float, points: float) -> str:
    return f"{round(score, 2):g} / {points:g}"


def _hints(hints: Sequence[str], shown: int = 0) -> str:
    """Nested, so that each hint is offered only once the one before is open."""
    if shown == len(hints):
        return ""
    return (
        '<details style="margin-top:.4em"><summary style="cursor:pointer;display:list-item">'
        f"Hint {shown + 1} of {len(hints)}</summary>"
        f'<div style="margin:.2em 0 0 1.1em">{inline(hints[shown])}</div>'
        f"{_hints(hints, shown + 1)}</details>"
    )


@dataclass(frozen=True)
class CheckResult:
    """What a check cell shows. Its plain text is the score, which is how nbgrader reads it."""

    exercise: Exercise
    verdict: Verdict
    aside: str = ""  # the running score, at home
    warning: str = ""
    sealed: bool = False

    def __repr__(self) -> str:
        return repr(self.exercise.score(self.verdict))

    def __str__(self) -> str:
        """What `print` shows."""
        _, _, title = _look(self.verdict)
        parts = [f"{title}{self._score}.", self._referral or self.verdict.message, self.warning]
        return " ".join(as_text(part) for part in parts if part)

    @property
    def _score(self) -> str:
        count = _count(self.exercise.score(self.verdict), self.exercise.points)
        return "" if self.sealed else f" · {count}{' for now' if self.verdict.referral else ''}"

    @property
    def _referral(self) -> str:
        return f"{self.verdict.referral} {_WAYS_ON}" if self.verdict.referral else ""

    def _repr_html_(self) -> str:
        exercise, verdict, score = self.exercise, self.verdict, self._score
        mark, colour, title = _look(verdict)
        # A typeset proof carries its own explanation, at the line that needs it.
        explained = exercise.kind == "prove" and verdict.detail
        paragraphs = ["" if explained else verdict.message, self._referral, self.warning]
        text = "".join(f'<div style="margin-top:.3em">{part}</div>' for part in paragraphs if part)
        hints = "" if verdict.status is Status.RIGHT else _hints(exercise.hints)
        return (
            f'<div class="linlab-verdict" style="border-left:4px solid rgb({colour});'
            f'background-color:rgba({colour},.1);padding:.5em .8em;line-height:1.45">'
            f'<span style="float:right;opacity:.7">{self.aside}</span>'
            f"<strong>{mark} {title}</strong>{score}{text}{verdict.detail}{hints}</div>"
        )

    def bundle(self) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}


@dataclass(frozen=True)
class ScoreTable:
    rows: list[tuple[Exercise, Verdict]]
    sealed: bool
    warning: str = ""  # HTML, about the id
    remark: str = ""  # HTML, about names that were used again

    @property
    def complete(self) -> bool:
        return not self.warning and all(verdict.is_complete for _, verdict in self.rows)

    def total(self) -> str:
        if self.sealed:
            formed = sum(verdict.status is Status.WELL_FORMED for _, verdict in self.rows)
            return f"{formed} of {len(self.rows)} well formed"
        score = sum(exercise.score(verdict) for exercise, verdict in self.rows)
        return _count(score, sum(exercise.points for exercise, _ in self.rows))

    def _points(self, exercise: Exercise, verdict: Verdict) -> str:
        return "" if self.sealed else _count(exercise.score(verdict), exercise.points)

    def __repr__(self) -> str:
        width = max((len(exercise.id) for exercise, _ in self.rows), default=5)
        lines = []
        for exercise, verdict in self.rows:
            fine = verdict.is_complete or verdict.status is Status.NOT_ATTEMPTED
            said = verdict.referral or ("" if fine else verdict.message)
            why = f": {as_text(said)}" if said else ""
            points = self._points(exercise, verdict)
            lines.append(f"{exercise.id:<{width}}  {points:>9}  {_label(verdict)}{why}")
        lines.append(f"{'total':<{width}}  {self.total():>9}")
        return "\n".join([*lines, *map(as_text, filter(None, (self.warning, self.remark)))])

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        left = '<td style="text-align:left">'
        rows = "".join(
            f"<tr>{left}{code(exercise.id)}</td>"
            f'{left}<span style="color:rgb({_look(verdict)[1]})">'
            f"{_look(verdict)[0]}</span> {_label(verdict)}</td>"
            f"<td>{self._points(exercise, verdict)}</td></tr>"
            for exercise, verdict in self.rows
        )
        total = (
            f'<tr>{left}<b>Checked by machine</b></td><td colspan="2"><b>{self.total()}</b></td>'
        )
        html = f'<table class="linlab-score">{rows}{total}</tr></table>'
        html += "".join(f"<p>{text}</p>" for text in (self.warning, self.remark) if text)
        return {"text/plain": repr(self), "text/html": html}, {"complete": self.complete}


@dataclass(frozen=True)
class Statement:
    exercise: Exercise

    def __repr__(self) -> str:
        return f"<the statement of {self.exercise.id}>"

    def _repr_html_(self) -> str:
        return self.exercise.statement_html()
