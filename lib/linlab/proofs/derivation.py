"""Walks through a proof, keeping what each line has established."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import NamedTuple

from linlab.proofs.faults import Fault, Problem
from linlab.proofs.grids import Grid
from linlab.proofs.ring import Frac
from linlab.proofs.script import Line
from linlab.proofs.tree import Equation, Node
from linlab.proofs.workspace import Workspace, entries


class Result(NamedTuple):
    """An established equation, and the facts that it may rest on."""

    equation: Equation
    support: frozenset[str]


@dataclass
class Chain:
    """Expressions shown to be equal."""

    line: int
    members: list[Node]
    support: frozenset[str] = frozenset()
    # For each label, the place of the last member on the labelled line.
    labels: dict[str, int] = field(default_factory=dict)
    is_list: bool = False  # a matrix that only lists what facts about numbers say

    def readings(self, label: str | None = None) -> list[Equation]:
        """What a reference to the chain may mean: first = last, or else the line as it stands."""
        end = self.labels[label] if label else len(self.members) - 1
        first, last = self.members[0], self.members[-1]
        options = [
            (first, last),
            (first, self.members[end]),
            (self.members[end - 1], self.members[end]),
        ]
        return list(dict.fromkeys(options)) if end else options[:1] * (len(self.members) > 1)


class Step(NamedTuple):
    """One `=`, and the chain on the line above, which it may use without citing it."""

    line: Line
    equation: Equation
    before: Chain | None


class Unjustified(Exception):
    """The step is well defined, but does not follow from what it cites."""

    def __init__(self, step: Step) -> None:
        self.step = step


def too_many(limit: int, cited: int) -> Fault:
    allowed = "one fact or label" if limit == 1 else f"{limit} facts or labels"
    message = (
        f"A step may use at most {allowed} here, and this line cites {cited}. "
        "Split it into smaller steps, and cite on each only what it uses."
    )
    return Fault(Problem.TOO_MANY, message)


class Derivation:
    def __init__(self, space: Workspace) -> None:
        self.space = space
        self.results: list[Result] = []
        self.labelled: dict[str, Chain] = {}
        self.chains: list[Chain] = []
        self.reached: set[int] = set()
        self._goal_forms = [
            [self._forms(side) for side in goal.equation] for goal in space.statement.goals
        ]
        self._seen_sides: set[tuple[int, int, int]] = set()

    def take(self, line: Line) -> None:
        """Adds a line to what is established, or raises Fault or Unjustified."""
        if line.fault:
            raise line.fault
        for member in line.members:
            self.space.evaluator().define(member, line.text)
        members = list(line.members)
        before = next((chain for chain in reversed(self.chains) if len(chain.members) > 1), None)
        if not line.continues:
            self.chains.append(Chain(line.number, [members.pop(0)]))
            self._seen_sides.clear()
            self._match_goals(self.chains[-1].members[0])
        chain = self.chains[-1]
        for member in members:
            step = Step(line, (chain.members[-1], member), before)
            self.space.difference(step.equation)
            support = chain.support | self._justify(step, len(members))
            # A later line may use either the whole chain or this link of it.
            whole = (chain.members[0], member)
            for equation in dict.fromkeys([whole, step.equation]):
                self._refuse_bundle(equation, support)
            chain.members.append(member)
            chain.support = support
            chain.is_list = self._is_list(whole, support)
            if not chain.is_list:
                self.results.append(Result(whole, support))
            self._match_goals(member)
        if line.label:
            chain.labels[line.label] = len(chain.members) - 1
            self.labelled[line.label] = chain

    def counted(self, step: Step) -> list[str]:
        """The citations that count against the limit: naming the line above costs nothing."""
        cites = step.line.cites
        free = [c for c in cites if c in self.labelled and self.labelled[c] is step.before]
        return [name for name in cites if name not in free[:1]]

    def _justify(self, step: Step, links: int) -> frozenset[str]:
        limit, counted = self.space.statement.limit, self.counted(step)
        # One citation to spare is forgiven, as long as the step stands without it.
        if len(counted) > limit * links + 1:
            raise too_many(limit, len(counted))
        for cited in combinations(counted, min(limit, len(counted))):
            if self.stands(step, list(cited)):
                return self._support(step, cited)
        raise Unjustified(step)

    def _support(self, step: Step, cited: tuple[str, ...]) -> frozenset[str]:
        supports = (self.labelled[c].support if c in self.labelled else {c} for c in cited)
        return (step.before.support if step.before else frozenset()).union(*supports)

    def stands(self, step: Step, cited: list[str]) -> bool:
        """Whether the step follows from these facts and labels, and the line above."""
        return any(
            self.space.follows(step.equation, cited, results)
            for results in self.readings(step, cited)
        )

    def readings(self, step: Step, cited: list[str]) -> Iterator[tuple[Equation, ...]]:
        """The earlier results that a step may be using, likeliest first."""
        options = [self.labelled[c].readings(c) for c in cited if c in self.labelled]
        above = self.chains[-1].readings()
        if step.before:
            named = [label for label in step.before.labels if label in step.line.cites]
            above += [e for label in [None, *named[:1]] for e in step.before.readings(label)]
        return product(*filter(None, [*options, list(dict.fromkeys(above))]))

    def _refuse_bundle(self, equation: Equation, support: frozenset[str]) -> None:
        """A matrix that lists several facts would let one label stand for them all."""
        space = self.space
        if len(support) < 2 or not isinstance(space.difference(equation), Grid):
            return
        held = [
            name
            for name, written in space.statement.facts.items()
            if name in support and all(space.follows(w.equation, (), [equation]) for w in written)
        ]
        if len(held) > 1:
            names = " and ".join(f"`{name}`" for name in held)
            message = f"This matrix only bundles {names}. Cite each fact on the line that uses it."
            raise Fault(Problem.TOO_MANY, message)

    def _is_list(self, equation: Equation, support: frozenset[str]) -> bool:
        space = self.space
        if not isinstance(space.difference(equation), Grid):
            return False
        about_numbers = [
            name
            for name in sorted(support)
            if all(isinstance(space.difference(e), Frac) for e in space.equations([name]))
        ]
        return len(about_numbers) > 1 and space.follows(equation, about_numbers)

    def _forms(self, node: Node) -> list[object]:
        """A side of an equation as algebra alone sees it: entry by entry, if it is written out."""
        value = self.space.evaluator(self.space.withheld(())).value(node)
        if self.space.statement.abstract:
            return [value if isinstance(value, Frac) else value.key()]  # type: ignore[union-attr]
        return list(entries(value))

    def _same(self, a: object, b: object) -> bool:
        if isinstance(a, Frac) and isinstance(b, Frac):
            algebra = self.space.algebra
            if a == b or not algebra.roots:
                return a == b
            return algebra.tidy(algebra.times(a.num, b.den) - algebra.times(b.num, a.den)).is_zero()
        return a == b

    def _match_goals(self, member: Node) -> None:
        """A goal is met once both its sides stand in one chain, each as the goal writes it."""
        forms = self._forms(member)
        for goal, sides in enumerate(self._goal_forms):
            width = max(map(len, sides))
            for side, wanted in enumerate(sides):
                # A goal between numbers may be met in one entry of an equation between matrices.
                for place in range(len(forms)) if width == 1 else [0]:
                    found = forms[place : place + 1] if width == 1 else forms
                    if len(found) == len(wanted) and all(map(self._same, found, wanted)):
                        self._seen_sides.add((goal, side, place))
                        if (goal, 1 - side, place) in self._seen_sides:
                            self.reached.add(goal)
