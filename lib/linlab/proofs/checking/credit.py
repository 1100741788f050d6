"""Partial credit: how much nearer the goals the sound lines have come.

A goal needs some number of facts. A result earns credit if it can stand in for several of them,
so that fewer citations remain. A copied fact stands in for one and saves nothing; nor does filler.
Real work that has saved no citation yet counts as saving half of one. Work that builds on a true
step that was too big counts for the facts that it brings in.
"""

from contextlib import suppress
from typing import NamedTuple

from linlab.proofs.algebra.inequalities import claim_follows
from linlab.proofs.algebra.prover import Prover
from linlab.proofs.checking.derivation import Derivation
from linlab.proofs.checking.first_steps import is_first_step, is_verbatim, only_lists_facts
from linlab.proofs.checking.steps import Result, State, Step, rests_on
from linlab.proofs.faults import Fault, TooLarge
from linlab.proofs.syntax.tree import Claim

# The most that a goal earns before it is stated, and a proof before it is free of faults.
UNSTATED = 0.8
FLAWED = 0.9
_BROKEN = 0.5  # of a goal whose argument runs through a false link
_FIRST_STEP = 0.5
_LEMMAS = 8
_NEXT_STEPS = 2  # after a false line, that may be drawn from it


class Progress(NamedTuple):
    credit: float
    needed: list[str]


class _Route(NamedTuple):
    """Facts and results that together give a goal."""

    facts: frozenset[str]
    results: tuple[Claim, ...] = ()

    def length(self) -> int:
        return len(self.facts) + len(self.results)


def progress(derivation: Derivation) -> Progress:
    compiled, prover = derivation.compiled, derivation.prover
    goals = [goal.claim for goal in compiled.theorem.goals]
    starts = [max(min(map(len, needs), default=1), 1) for needs in compiled.needs]
    bare = _bare_goals(derivation)
    reached = {number for number, path in derivation.reached.items() if not bare.issuperset(path)}
    results = _results(derivation, derivation.sound - bare)
    # The cheap search runs for every goal before the dear one, since they share a meter.
    routes = {
        number: [_shorten(prover, results, goals[number], _Route(facts)) for facts in needs]
        for number, needs in enumerate(compiled.needs)
        if needs and number not in reached
    }
    begun = {
        number
        for number, found in routes.items()
        if any(route.results for route in found)
        or _has_begun(prover, results, goals[number], compiled.needs[number])
    }
    earned = sum(starts[n] * (_BROKEN if _crosses_a_fault(derivation, n) else 1) for n in reached)
    needed: set[str] = set()
    for number, found in routes.items():
        found += _by_lemmas(prover, results, goals[number])
        best = min(found, key=lambda route: (route.length(), len(route.facts)))
        if number not in derivation.reached:
            needed |= _after_last_line(prover, results, goals[number], best).facts
        start = starts[number]
        saved = max(start - best.length(), _FIRST_STEP * (number in begun))
        if followed := _followed_through(derivation, goals[number], best):
            saved = max(saved, min(saved + followed, start - 1 - _FIRST_STEP))
        earned += UNSTATED * start * saved / max(start - 1, 1)
    in_order = [name for name in compiled.theorem.citable if name in needed]
    return Progress(round(min(earned / sum(starts), FLAWED), 2), in_order)


def _bare_goals(derivation: Derivation) -> set[Step]:
    """The steps that write down a goal, however dressed up, with no working and no reason."""
    bare: set[Step] = set()
    for place, step in enumerate(derivation.steps):
        if step not in derivation.sound or step.line.cites or len(step.line.chain.relations) > 1:
            continue
        earlier = derivation.steps[:place]
        if not {step, *earlier}.issuperset(rests_on([step])):
            continue  # the proof works backwards
        working = (s for s in earlier if s in derivation.sound and s not in bare)
        with suppress(TooLarge):
            if derivation.goals.is_stated_somehow(step) and not any(
                other.support & step.support and not is_verbatim(derivation.prover, other.claim)
                for other in working
            ):
                bare.add(step)
    return bare


def _crosses_a_fault(derivation: Derivation, goal: int) -> bool:
    """Whether a goal rests on the part of a chain after a false link, or on a step that was drawn
    from a false line. The checker then found a way that the student did not take.
    """
    used, steps = rests_on(derivation.reached[goal]), derivation.steps
    false_lines = {step.line for step in steps if step.state == State.FAULTY}
    false_lines.update(line for line in derivation.script.lines if line.fault)
    if len(false_lines) > 1:
        # After several, the working that is left must stand in plain sight.
        after = (s for s in used if s.line.number > min(line.number for line in false_lines))
        with suppress(TooLarge):
            if any(derivation.page.hidden(step) for step in after):
                return True
    for place, false in enumerate(steps):
        later = [step for step in steps[place + 1 :] if step in used]
        if false.state != State.FAULTY or not later:
            continue
        if false.fault and any(step.chain == false.chain for step in later):
            return True
        with suppress(Fault):
            near = (s for s in later[:_NEXT_STEPS] if s.reasons.cited and s.chain != false.chain)
            if any(_is_plainer_with(derivation, step, false.claim) for step in near):
                return True
    return False


def _is_plainer_with(derivation: Derivation, step: Step, false: Claim) -> bool:
    """Whether a false claim can stand in for a fact that a step uses out of sight."""
    cited, results = step.reasons
    hidden = (name for name in cited if not derivation.page.is_shown(step, name, step.reasons))
    premises = [false, *(result.claim for result in results)]
    others = ([other for other in cited if other != name] for name in hidden)
    return any(claim_follows(derivation.prover, step.claim, rest, premises) for rest in others)


def _results(derivation: Derivation, sound: set[Step]) -> list[Result]:
    """What each sound run of steps says, from its start."""
    longest: dict[object, Result] = {}
    for result in derivation.results:
        # After a refused step, a chain starts afresh.
        steps = result.steps
        start = max((n + 1 for n, step in enumerate(steps) if step not in sound), default=0)
        if start and steps[start:] and all(step.claim.relation == "=" for step in steps[start:]):
            ends = (steps[start].claim.sides[0], result.claim.sides[1])
            longest[steps[-1]] = Result(Claim(ends), steps[start:])
        elif not start:
            longest[steps[-1]] = result
    found = [
        result
        for result in longest.values()
        if result.support and (result.steps[-1].line.cites or not _is_mere_sum(derivation, result))
    ]
    found = [result for result in found if not _leaves_a_derivative(result)]
    with suppress(TooLarge):
        found = [r for r in found if not derivation.leaps.calculus.is_skipped(rests_on(r.steps))]
        return [result for result in found if not only_lists_facts(derivation.prover, result)]
    return []


def _leaves_a_derivative(result: Result) -> bool:
    """Whether a result has the derivative of a formula, which the checker would work out for it."""
    nodes = (node for side in result.claim.sides for node in side.walk())
    return any(
        node.op == "diff" and node.args[0].meaning().op not in ("name", "diff") for node in nodes
    )


def _is_mere_sum(derivation: Derivation, result: Result) -> bool:
    with suppress(TooLarge):
        if all(map(derivation.leaps.only_adds_definitions, result.steps)):
            return True
        return result.is_packed and derivation.page.spells_out(result.claim, result.support)
    return True


def _shorten(prover: Prover, results: list[Result], goal: Claim, route: _Route) -> _Route:
    """Greedily adds the result that saves most. If the meter runs out, the best so far stands."""
    best = route
    with suppress(TooLarge):
        while True:
            for result in reversed(results):
                # The result is itself one citation, so it must replace two facts to save one.
                wanted = route.length() - best.length() + 2
                best = _using(prover, goal, route, result, wanted) or best
            if best is route:
                break
            route = best
    return best


def _has_begun(
    prover: Prover, results: list[Result], goal: Claim, needs: list[frozenset[str]]
) -> bool:
    with suppress(TooLarge):
        return any(
            is_first_step(prover, result, goal, facts)
            for result in reversed(results)
            for facts in needs
        )
    return False


def _by_lemmas(prover: Prover, results: list[Result], goal: Claim) -> list[_Route]:
    """Lemmas may save a fact only together: starts from them all and drops what can be spared."""
    last_of_chain = {result.steps[-1].chain: result for result in results}
    ends = [result for result in last_of_chain.values() if len(result.support) > 1][-_LEMMAS:]
    if len(ends) < 2:
        return []
    facts, lemmas = prover.theorem.citable, [result.claim for result in ends]
    with suppress(TooLarge):
        for name in [name for name in facts if any(name in result.support for result in ends)]:
            if claim_follows(prover, goal, fewer := [n for n in facts if n != name], lemmas):
                facts = fewer
        for lemma in list(lemmas):
            if claim_follows(prover, goal, facts, others := [x for x in lemmas if x != lemma]):
                lemmas = others
        return [_Route(frozenset(facts), tuple(lemmas))]
    return []


def _followed_through(derivation: Derivation, goal: Claim, route: _Route) -> float:
    """How many of the facts still needed are worked in by steps that build on one too big."""
    with suppress(TooLarge):
        for result in reversed(derivation.results):
            steps = rests_on(result.steps)
            refused = [step for step in steps if step.state != State.FOLLOWS]
            if not refused or any(map(derivation.goals.is_stated_somehow, refused)):
                continue
            skipped = frozenset().union(*(step.support for step in refused))
            later = derivation.steps[min(map(derivation.steps.index, refused)) :]
            after = [s for s in steps if s in later and not _is_restated(derivation, s)]
            brought = (route.facts - skipped).intersection(
                n for s in after for n in s.reasons.cited
            )
            rest = sorted(route.facts - result.support)
            if brought and claim_follows(
                derivation.prover, goal, rest, [*route.results, result.claim]
            ):
                return len(brought) - _FIRST_STEP
    return 0


def _is_restated(derivation: Derivation, step: Step) -> bool:
    return step.is_packed or (bool(step.copies) and is_verbatim(derivation.prover, step.claim))


def _after_last_line(prover: Prover, results: list[Result], goal: Claim, route: _Route) -> _Route:
    """A fact that the last line has just used earns nothing yet, but is not "still needed"."""
    with suppress(TooLarge):
        for result in results[-1:]:
            return _using(prover, goal, route, result, 1) or route
    return route


def _using(
    prover: Prover, goal: Claim, route: _Route, result: Result, wanted: int
) -> _Route | None:
    """The route with this result in it, if it replaces at least `wanted` facts."""
    candidates = sorted(route.facts & result.support)
    if len(candidates) < wanted:
        return None
    results, facts = (*route.results, result.claim), route.facts
    if claim_follows(prover, goal, sorted(facts - result.support), results):
        return _Route(facts - result.support, results)
    spare = len(candidates) - wanted
    for name in candidates:
        if spare >= 0 and claim_follows(prover, goal, sorted(facts - {name}), results):
            facts -= {name}
        else:
            spare -= 1
    return _Route(facts, results) if spare >= 0 else None
