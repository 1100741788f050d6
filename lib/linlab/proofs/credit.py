"""Partial credit: how much nearer the goals the sound lines have come.

A goal needs some number of facts. A result earns credit if it can stand in for several of them,
so that fewer citations remain. A copied fact stands in for one and saves nothing; nor does filler.
Real work that has saved no citation yet counts as saving half of one.
"""

from contextlib import suppress
from typing import NamedTuple

from linlab.proofs.derivation import Derivation, Result
from linlab.proofs.faults import TooLarge
from linlab.proofs.first_steps import is_first_step
from linlab.proofs.theory import Theory
from linlab.proofs.tree import Equation
from linlab.proofs.workspace import Workspace

# The most that a goal earns before it is stated, and a proof before it is free of faults.
UNSTATED = 0.8
FLAWED = 0.9
_FIRST_STEP = 0.5
_LEMMAS = 8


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
    goals = [goal.equation for goal in theory.statement.goals]
    starts = [max(min(map(len, needs), default=1), 1) for needs in theory.needs]
    # The cheap search runs for every goal before the dear one, since they share a meter.
    routes = {
        number: [_shorten(derivation, goals[number], _Route(facts)) for facts in needs]
        for number, needs in enumerate(theory.needs)
        if needs and number not in derivation.reached
    }
    begun = {
        number
        for number, found in routes.items()
        if any(route.results for route in found)
        or _has_begun(derivation, goals[number], theory.needs[number])
    }
    earned: float = sum(starts[number] for number in derivation.reached)
    needed: set[str] = set()
    for number, found in routes.items():
        found += _by_lemmas(theory, derivation, goals[number])
        best = min(found, key=lambda route: (route.length(), len(route.facts)))
        needed |= _after_last_line(derivation, goals[number], best).facts
        start = starts[number]
        saved = max(start - best.length(), _FIRST_STEP * (number in begun))
        earned += UNSTATED * start * saved / max(start - 1, 1)
    in_order = [name for name in theory.statement.citable if name in needed]
    return Progress(round(min(earned / sum(starts), FLAWED), 2), in_order)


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


def _has_begun(derivation: Derivation, goal: Equation, needs: list[frozenset[str]]) -> bool:
    with suppress(TooLarge):
        return any(
            is_first_step(derivation.space, result, goal, facts)
            for result in reversed(derivation.results)
            for facts in needs
        )
    return False


def _by_lemmas(theory: Theory, derivation: Derivation, goal: Equation) -> list[_Route]:
    """Lemmas may save a fact only together: starts from them all and drops what can be spared."""
    ends = [c for c in derivation.chains if len(c.support) > 1 and not c.is_list][-_LEMMAS:]
    if len(ends) < 2:
        return []
    space, facts = derivation.space, theory.statement.citable
    results = [chain.readings()[0] for chain in ends]
    with suppress(TooLarge):
        for name in [name for name in facts if any(name in chain.support for chain in ends)]:
            if space.follows(goal, fewer := [n for n in facts if n != name], results):
                facts = fewer
        for result in list(results):
            if space.follows(goal, facts, others := [r for r in results if r != result]):
                results = others
        return [_Route(frozenset(facts), tuple(results))]
    return []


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
