"""Partial credit: how much nearer the goals the sound lines have come.

A goal needs some number of facts. A result earns credit if it can stand in for several of them,
so that fewer citations remain. A copied fact stands in for one and saves nothing; nor does filler.
"""

from contextlib import suppress
from typing import NamedTuple

from linlab.proofs.derivation import Derivation, Result
from linlab.proofs.faults import TooLarge
from linlab.proofs.theory import Theory
from linlab.proofs.tree import Equation
from linlab.proofs.workspace import Workspace

# The most that a goal earns before it is stated, and a proof before it is free of faults.
UNSTATED = 0.8
FLAWED = 0.9


class Progress(NamedTuple):
    credit: float
    needed: list[str]


class _Route(NamedTuple):
    """Facts and results that together give a goal."""

    facts: frozenset[str]
    results: tuple[Equation, ...] = ()

    def length(self) -> int:
        return len(self.facts) + len(self.results)


def progress(theory: Theory, derivation: Derivation) -> Progress:
    earned = total = 0.0
    needed: set[str] = set()
    for number, (goal, needs) in enumerate(zip(theory.statement.goals, theory.needs, strict=True)):
        start = min(map(len, needs), default=1)
        total += max(start, 1)
        if number in derivation.reached:
            earned += max(start, 1)
        elif needs:
            routes = [_shorten(derivation, goal.equation, _Route(facts)) for facts in needs]
            best = min(routes, key=_Route.length)
            needed |= _after_last_line(derivation, goal.equation, best).facts
            earned += UNSTATED * start * (start - best.length()) / max(start - 1, 1)
    in_order = [name for name in theory.statement.citable if name in needed]
    return Progress(round(min(earned / total, FLAWED), 2), in_order)


def _shorten(derivation: Derivation, goal: Equation, route: _Route) -> _Route:
    """Greedily adds the result that saves most. If the meter runs out, the best so far stands."""
    best = route
    with suppress(TooLarge):
        while True:
            for result in reversed(derivation.results):
                # The result is itself one citation, so it must replace two facts to save one.
                wanted = route.length() - best.length() + 2
                best = _using(derivation.space, goal, route, result, wanted) or best
            if best is route:
                break
            route = best
    return best


def _after_last_line(derivation: Derivation, goal: Equation, route: _Route) -> _Route:
    """A fact that the last line has just used earns nothing yet, but is not "still needed"."""
    with suppress(TooLarge):
        for result in derivation.results[-1:]:
            return _using(derivation.space, goal, route, result, 1) or route
    return route


def _using(
    space: Workspace, goal: Equation, route: _Route, result: Result, wanted: int
) -> _Route | None:
    """The route with this result in it, if it replaces at least `wanted` facts."""
    candidates = sorted(route.facts & result.support)
    if len(candidates) < wanted:
        return None
    results, facts = (*route.results, result.equation), route.facts
    if space.follows(goal, sorted(facts - result.support), results):
        return _Route(facts - result.support, results)
    spare = len(candidates) - wanted
    for name in candidates:
        if spare >= 0 and space.follows(goal, sorted(facts - {name}), results):
            facts -= {name}
        else:
            spare -= 1
    return _Route(facts, results) if spare >= 0 else None
