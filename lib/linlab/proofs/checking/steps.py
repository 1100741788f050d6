"""The steps of a proof, and the results that later steps may use."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from linlab.proofs.faults import Fault
from linlab.proofs.syntax.lines import Line
from linlab.proofs.syntax.tree import Claim


class State(Enum):
    FOLLOWS = auto()  # from its reasons, which may themselves be refused
    TOO_BIG = auto()  # true, but not shown
    ANNOUNCED = auto()  # a goal, stated before it is proved
    ASIDE = auto()  # claims nothing, as a special case does
    FAULTY = auto()  # false, undefined, or not known to be true


TRUE_STATES = (State.FOLLOWS, State.TOO_BIG, State.ANNOUNCED)


class Reasons(NamedTuple):
    """The facts and laws that a step uses, and the earlier results."""

    cited: tuple[str, ...] = ()
    results: tuple[Result, ...] = ()


@dataclass(eq=False)
class Step:
    """One relation sign. `above` are the results of the line before and of its own chain."""

    line: Line
    claim: Claim
    chain: int
    above: list[Result]
    state: State = State.FAULTY
    reasons: Reasons = field(default_factory=Reasons)
    fault: Fault | None = None
    goal: int | None = None  # the goal that it states
    # Whether the student's own `by` gives its reasons, within the theorem's limit.
    is_cited: bool = False
    # The facts that it only restates, and whether it only adds facts together.
    copies: frozenset[str] = frozenset()
    is_packed: bool = False
    # The facts and laws that it rests on, through other steps too.
    support: frozenset[str] = frozenset()


@dataclass(eq=False)
class Result:
    """What one step says, or a run of steps in one chain. `copies` and `is_packed` are a step's."""

    claim: Claim
    steps: tuple[Step, ...]
    copies: frozenset[str] = frozenset()
    is_packed: bool = False

    @property
    def is_bundle(self) -> bool:
        """Whether it only holds several facts together."""
        return len(self.copies) > 1 if self.copies else self.is_packed and len(self.support) > 1

    @property
    def support(self) -> frozenset[str]:
        if len(self.steps) == 1:
            return self.steps[0].support
        return frozenset().union(*[step.support for step in self.steps])


def rests_on(steps: Iterable[Step]) -> list[Step]:
    """These steps and all that they use, however remotely."""
    found = dict.fromkeys(steps)
    pending = list(found)
    while pending:
        for result in pending.pop().reasons.results:
            new = [step for step in result.steps if step not in found]
            found.update(dict.fromkeys(new))
            pending += new
    return list(found)
