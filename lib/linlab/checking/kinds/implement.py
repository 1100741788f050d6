"""An exercise whose answer is a function, judged by calling it on drawn inputs."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from html import escape
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linlab.checking import advice
from linlab.checking.answers import Answers, Reply
from linlab.checking.barring import ONE_CALL_FITS
from linlab.checking.compare import (
    NoOrder,
    Tolerance,
    WrongForm,
    agrees,
    check_order,
    right_parts,
    unlabelled,
)
from linlab.checking.data import Data, seed_from, seeded
from linlab.checking.exercise import Exercise, Mistake
from linlab.checking.kinds.inputs import Case, Draw, mistaken_result, telling_cases
from linlab.checking.markup import code, inline
from linlab.checking.plain import to_plain
from linlab.checking.verdict import Status, Verdict

ORDINARY_DRAWS = 5
CREDIT_WITHOUT_EDGES = 0.5
ATTEMPTS = 20  # sets of inputs tried, to find one that tells every mistake apart
_SHOWN_CHARACTERS = 1500
_RNG = np.random.RandomState()  # seeded for each use, in a tenth of the time that a new one takes


class _Trial(NamedTuple):
    edge: str  # empty for an ordinary draw
    arguments: tuple
    expected: Any
    reply: Reply


@dataclass(frozen=True, kw_only=True)
class Implement(Exercise):
    draw: Draw
    expected: Callable[..., Any]
    edges: Mapping[str, Draw] = field(default_factory=dict)  # each key completes "fails when ..."
    mistakes: Sequence[Mistake] = ()
    barred: Sequence[str] = ()  # besides the one-call fits
    allowed: Sequence[str] = ()  # one-call fits that may be used here
    rtol: float = 1e-6
    atol: float = 1e-8  # 0 for a p-value, whose tiny values matter
    seeded_as: str = ""  # the id of an exercise whose random numbers `draw` and `edges` get too

    kind = "implement"

    @property
    def all_barred(self) -> tuple[str, ...]:
        return tuple(name for name in (*ONE_CALL_FITS, *self.barred) if name not in self.allowed)

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance(self.rtol, self.atol)

    def judge(self, answers: Answers, data: Data, seed: str) -> Verdict:
        cases = self._latest_cases(seed)
        replies = answers.call(self.id, [case.arguments for case in cases], self.all_barred)
        for reply in replies:
            if reply.kind == "barred":
                return self._no_value(reply)
        if replies[0].kind in ("blank", "missing"):
            return self._no_value(replies[0])

        trials = [_Trial(*case, reply) for case, reply in zip(cases, replies, strict=True)]
        failed = [trial for trial in trials if not self._gives(trial.reply, trial.expected)]
        if not failed:
            return Verdict(Status.RIGHT, 1.0)
        if failed[0].edge:
            return self._fails_on_edge(failed[0], trials)
        ordinary = [trial for trial in trials if not trial.edge]
        smallest = min((trial for trial in failed if not trial.edge), key=_size)
        if advice_on_order := self._disorder(smallest):
            detail = self._example(smallest)
            return Verdict(Status.WRONG_FORM, message=advice_on_order, detail=detail)
        if mistake := self._mistake(ordinary, trials):
            return mistake.verdict(detail=self._example(smallest))
        return self._unexplained(smallest, ordinary)

    def prepare(self, data: Data, seed: str) -> None:
        self._latest_cases(seed)

    def cases(self, seed: str) -> list[Case]:
        """The seed's own inputs, and fixed ones that show every mistake. Edges come last."""
        _RNG.seed(seed_from(seed, self.seeded_as or self.id))
        cases = [*self._draw(_RNG), *self._fixed[0]]
        return sorted(cases, key=lambda case: bool(case.edge))

    @cached_property
    def _latest_cases(self) -> Callable[[str], list[Case]]:
        """One seed is often judged again: for each known mistake, or at an exam's end."""
        return lru_cache(maxsize=1)(self.cases)

    def verify(self) -> Iterator[str]:
        """Why some seed might get inputs that hide a mistake. Nothing, if none can."""
        yield from self._fixed[1]

    @cached_property
    def _fixed(self) -> tuple[list[Case], list[str]]:
        """The first inputs that tell every mistake apart, or the last tried and their faults."""
        rng = seeded("reserve", self.id)
        for _ in range(ATTEMPTS):
            cases, faults = telling_cases(self._draw(rng), self.mistakes, self.tolerance)
            if not faults:
                break
        return cases, faults

    def _draw(self, rng: np.random.RandomState) -> list[Case]:
        draws = [("", self.draw)] * ORDINARY_DRAWS + list(self.edges.items())
        inputs = [(edge, draw(rng)) for edge, draw in draws]
        return [Case(edge, arguments, self.expected(*arguments)) for edge, arguments in inputs]

    def known_mistakes(self, data: Data) -> dict[str, Any]:
        return {mistake.name: mistake.result for mistake in self.mistakes}

    def _gives(self, reply: Reply, result: Any) -> bool:
        return reply.kind == "value" and agrees(reply.data, result, self.tolerance)

    def _mistake(self, shown: list[_Trial], trials: list[_Trial]) -> Mistake | None:
        """One that explains all that is `shown`; of several, the one that explains most trials."""

        def explains(mistake: Mistake, trial: _Trial) -> bool:
            result = mistaken_result(mistake, trial.arguments, trial.expected)
            return result is not None and self._gives(trial.reply, result)

        fitting = [m for m in self.mistakes if all(explains(m, trial) for trial in shown)]
        if len(fitting) > 1:
            return max(fitting, key=lambda m: sum(explains(m, trial) for trial in trials))
        return next(iter(fitting), None)

    def _disorder(self, trial: _Trial) -> str:
        """What to say if the reply is a set or a dict that fails for want of an order."""
        try:
            if trial.reply.kind == "value":
                check_order(trial.reply.data, trial.expected, self.tolerance)
                right_parts(trial.reply.data, trial.expected, self.tolerance)
        except WrongForm as wrong:
            return str(wrong) if isinstance(wrong, NoOrder) else ""
        return ""

    def _fails_on_edge(self, failed: _Trial, trials: list[_Trial]) -> Verdict:
        detail = self._example(failed)
        ordinary = [trial for trial in trials if not trial.edge]
        if mistake := self._mistake([failed, *ordinary], trials):
            return mistake.verdict(CREDIT_WITHOUT_EDGES, detail)
        message = f"It works on ordinary inputs, but fails when {inline(failed.edge)}."
        if failed.reply.kind == "failed":
            message += f" It stopped: {code(failed.reply.data)}"
            message += advice.on_trouble(failed.reply.data)
        return Verdict(Status.PARTLY_RIGHT, CREDIT_WITHOUT_EDGES, message, detail)

    def _unexplained(self, trial: _Trial, ordinary: list[_Trial]) -> Verdict:
        detail = self._example(trial)
        if trial.reply.kind != "value":
            return self._no_value(trial.reply, detail)
        if trial.reply.data is None:
            message = f"{code(self.id)} returns nothing. End it with {code('return')}."
            return Verdict(Status.WRONG_FORM, message=message)
        try:
            parts = right_parts(trial.reply.data, trial.expected, self.tolerance)
        except WrongForm as wrong:
            return Verdict(Status.WRONG_FORM, message=str(wrong), detail=detail)
        slip = advice.on_slip(trial.reply.data, trial.expected, parts, self.tolerance)
        # A wrong formula can meet the right one by chance, so one input cannot clear a part.
        if not all(self._has_parts(other, parts) for other in ordinary):
            parts = [False] * len(parts)
        said = f"{advice.on_parts(trial.expected, parts)} {slip}".strip()
        message = f"{said or 'It gives another result than it should.'} Try it on this input."
        if agrees(trial.reply.data, trial.expected, Tolerance(1e-3, 5e-5)):
            message = (
                "Close, but not exact. If you round the result or stop a loop too soon, don't."
            )
        return Verdict(Status.WRONG, message=message, detail=detail)

    def _has_parts(self, trial: _Trial, wanted: list[bool]) -> bool:
        """Whether the reply is right in each of the parts marked in `wanted`."""
        if trial.reply.kind != "value":
            return False
        try:
            parts = right_parts(trial.reply.data, trial.expected, self.tolerance)
        except WrongForm:
            return False
        return all(right for right, asked in zip(parts, wanted, strict=False) if asked)

    def _example(self, trial: _Trial) -> str:
        """The failing call, as code to paste."""
        names = list(inspect.signature(self.expected).parameters)[: len(trial.arguments)]
        lines = [
            f"{name} = {_literal(value)}"
            for name, value in zip(names, trial.arguments, strict=True)
        ]
        lines.append(f"{self.id}({', '.join(names)})")
        if trial.reply.kind == "value":
            lines.append(f"# gives      {_brief(trial.reply.data)}")
            lines.append(f"# should be  {_brief(to_plain(trial.expected))}")
        text = "\n".join(
            line if len(line) <= _SHOWN_CHARACTERS else f"{line[:_SHOWN_CHARACTERS]} …"
            for line in lines
        )
        return f'<pre style="white-space:pre-wrap;margin:.5em 0 0">{escape(text)}</pre>'


def _size(trial: _Trial) -> int:
    return sum(np.size(argument) for argument in trial.arguments if hasattr(argument, "shape"))


def _literal(value: Any) -> str:
    if isinstance(value, pd.DataFrame):
        return f"pd.DataFrame({value.to_dict('list')})"
    if isinstance(value, np.ndarray | pd.Series):
        return f"np.array({value.tolist()})"
    return repr(value.item() if isinstance(value, np.generic) else value)


def _brief(data: Any, most: int = 8) -> str:
    data = unlabelled(data)
    if isinstance(data, list):
        items = [_brief(item, most // 2 + 1) for item in data[:most]]
        return f"[{', '.join(items + ['…'] * (len(data) > most))}]"
    return f"{data:.7g}" if isinstance(data, float) else repr(data)[:60]
