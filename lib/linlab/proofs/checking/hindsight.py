"""What can be decided only once the whole proof has been read."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from linlab.proofs.algebra.inequalities import claim_follows
from linlab.proofs.checking.circularity import (
    assumed_goal,
    concludes_in_words,
    drawn_from,
    is_explained,
)
from linlab.proofs.checking.derivation import Derivation
from linlab.proofs.checking.endings import name_definitions
from linlab.proofs.checking.first_steps import is_verbatim
from linlab.proofs.checking.forms import has_operation, unsigned
from linlab.proofs.checking.operations import drops_a_sum
from linlab.proofs.checking.remarks import follows_at_last, judge_remarks
from linlab.proofs.checking.steps import TRUE_STATES, Reasons, State, Step, rests_on
from linlab.proofs.checking.unfolded_goals import definitions_put_in
from linlab.proofs.faults import Fault, Problem, TooLarge
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.lines import Line
from linlab.proofs.syntax.parser import Chain
from linlab.proofs.syntax.tree import Claim

_MAX_CONCLUSIONS = 3
_MAX_NEAR = 6


def review(derivation: Derivation) -> None:
    """Takes in reasons that follow their claims and conclusions in words, and refuses circles."""
    with suppress(TooLarge):
        _look_back(derivation)
        _conclude(derivation)
        _refuse_leaps_short_of_goals(derivation)
        name_definitions(derivation)
        _refuse_goals_in_disguise(derivation)
        _refuse_unexplained(derivation)
        _refuse_dropped_sums(derivation)
    _refuse_circles(derivation)
    _refuse_doubtful_inequalities(derivation)
    judge_remarks(derivation)


def _look_back(derivation: Derivation) -> None:
    """Lets a claim be proved by the lines after it, and lets two chains meet."""
    if len(derivation.reached) == len(derivation.prover.theorem.goals):
        return
    first_sound = set(derivation.sound)
    for place, step in reversed(list(enumerate(derivation.steps))):
        if step.state in TRUE_STATES and step not in derivation.sound:
            _prove_afterwards(derivation, step, derivation.steps[place + 1 :], first_sound)
    for number in dict.fromkeys(step.chain for step in derivation.steps):
        derivation.reach([step for step in derivation.steps if step.chain == number])
    announced = any(step.state == State.ANNOUNCED for step in derivation.steps)
    is_worded = any(line.is_implied for line in derivation.script.lines)
    if announced or is_worded or derivation.script.ends_in_words:
        derivation.reach(derivation.steps)


def _prove_afterwards(
    derivation: Derivation, step: Step, later: list[Step], first_sound: set[Step]
) -> None:
    """Working backwards from the goal proves it only where the steps are said to reverse."""
    following = next((s for s in later if s.chain != step.chain and not s.line.bracketed), None)
    own = [other for other in later if other.chain == step.chain]
    if following is None and own and step.goal is None:
        # As in `a = b = c`, where c is the definition of a.
        whole = Claim((step.claim.sides[0], own[-1].claim.sides[1]))
        following = own[0] if derivation.page.is_definition(whole) else None
    if following is None:
        return
    if derivation.is_reversible(step.line):
        allowed = derivation.sound
    elif any(_is_unproved_goal(derivation, other) for other in rests_on([step])):
        reasons_given = (other for other in later if other.line.sentence == step.line.sentence)
        allowed = first_sound.difference(later).union(first_sound.intersection(reasons_given))
        if step.state == State.ANNOUNCED or not cues.BECAUSE.search(following.line.words):
            return
    else:
        allowed = first_sound
    usable = [result for result in derivation.results if allowed.issuperset(result.steps)]
    if (
        not any(other in allowed and other.support for other in later)
        and step.state == State.TOO_BIG
    ) and not derivation.is_reversible(step.line):
        return
    earlier_above = step.above
    step.above = [
        *[r for r in usable if r.steps[0].chain == following.chain][:-3:-1],
        *step.above,
    ]
    reasons = derivation.search.find(step, usable)
    if reasons is None or (
        step.state != State.FOLLOWS and not any(set(r.steps) & set(later) for r in reasons.results)
    ):
        step.above = earlier_above
        return
    if derivation.assertions.skips_a_covariance(step, reasons):
        return
    derivation.accept(step, reasons)
    derivation.update_sound()


def _is_unproved_goal(derivation: Derivation, step: Step) -> bool:
    return step.state != State.FOLLOWS and (
        derivation.goals.is_stated_somehow(step)
        or bool(definitions_put_in(derivation.prover, derivation.page, step.claim))
    )


def _conclude(derivation: Derivation) -> None:
    """Takes "which gives the result" for the goal, where only algebra is left to do."""
    if len(derivation.reached) == len(derivation.prover.theorem.goals):
        return
    last_of_line = {step.line: step for step in derivation.steps}
    # After one goal, "QED" says nothing of another.
    spent = {step.chain for path in derivation.reached.values() for step in path}
    unspent = {step for step in derivation.sound if step.chain not in spent}
    ends = [step for step in last_of_line.values() if step in unspent]
    closed = {step.line.sentence: step.line for step in ends if _concludes(step.line)}
    is_of_all = any(cues.BOTH.search(line.after) for line in closed.values())
    for goal, (text, claim) in enumerate(derivation.prover.theorem.goals):
        # A conclusion is drawn from each formula of its sentence; one of "both", from any.
        said = {s.chain for s in ends if concludes_in_words(s.line, text)}
        closing = [
            step
            for step in ends
            if step.chain in said
            or (step is ends[-1] and _is_as_announced(derivation, step, claim))
            or step.line in closed.values()
            or ((is_of_all or step.line.sentence in closed) and not step.copies)
        ]
        for last in closing[: -_MAX_CONCLUSIONS - 1 : -1]:
            if goal not in derivation.reached:
                final = [*closed.values()][-1] if is_of_all else last.line
                _imply(derivation, goal, last, closed.get(last.line.sentence, final).after)


def _is_as_announced(derivation: Derivation, last: Step, goal: Claim) -> bool:
    """Whether a proof that said where it was going ends at the goal with terms moved across."""
    prover, lines = derivation.prover, derivation.script.lines
    if not cues.ANNOUNCES.search(lines[0].words) or cues.LEAVES_OPEN.search(last.line.after):
        return False
    runs = (r.claim for r in derivation.results if r.steps[-1] is last)
    gap, *own = (unsigned(prover.difference(c.sides, prover.withheld(()))) for c in (goal, *runs))
    return goal.relation == "=" and gap in own


def _imply(derivation: Derivation, goal: int, last: Step, words: str) -> None:
    text, claim = derivation.prover.theorem.goals[goal]
    chain = Chain(False, [*claim.sides], [claim.relation])
    line = Line(last.line.number, text, chain=chain, is_implied=True)
    results = derivation.sound_results()
    above = [result for result in reversed(results) if result.steps[-1] is last]
    step = Step(line, claim, -1 - goal, above, goal=goal)
    # The search names the fact where a line only rearranges it.
    copies = (s.copies for s in derivation.sound if not is_verbatim(derivation.prover, s.claim))
    flat = derivation.prover.theorem.facts_at_point if cues.IS_FLAT.search(words) else ()
    worked = frozenset(flat).union(*copies)
    reasons = derivation.search.find(step, results)
    if reasons and not reasons.results:
        reasons = derivation.search.with_one_of(step, worked)
    if reasons is None or set(above).isdisjoint(reasons.results):
        return
    if not worked.issuperset(reasons.cited):
        return
    if derivation.is_only_asserted(step, reasons):
        return
    derivation.accept(step, reasons)
    if derivation.leap(goal, [step]):
        derivation.sound.discard(step)
        return
    derivation.steps.append(step)
    derivation.script.lines.insert(derivation.script.lines.index(last.line) + 1, line)
    derivation.reached[goal] = [step]


def _refuse_leaps_short_of_goals(derivation: Derivation) -> None:
    """A line that only algebra parts from an equation to be proved must be worked for."""
    for goal, (_, claim) in enumerate(derivation.prover.theorem.goals):
        if goal in derivation.reached or claim.relation != "=":
            continue
        needs = derivation.needs_of(claim)
        worked = (r for r in derivation.sound_results() if r.support and not r.copies)
        near = [
            r for r in worked if r.support >= needs and not has_operation(r.claim.sides, "diff")
        ]
        for result in near[-_MAX_NEAR:]:
            if claim_follows(derivation.prover, claim, (), [result.claim]):
                while derivation.is_sound(result) and derivation.revise_leap(goal, [*result.steps]):
                    pass


def _refuse_circles(derivation: Derivation) -> None:
    """A goal is not proved by lines that the student drew from it, though they are true."""
    for place, step in enumerate(derivation.steps):
        if step.goal not in derivation.reached or step.state not in (
            State.TOO_BIG,
            State.ANNOUNCED,
        ):
            continue
        drawn = [
            other
            for other in drawn_from(step, derivation.steps[place + 1 :])
            if other.support and not is_verbatim(derivation.prover, other.claim)
        ]
        used = rests_on(derivation.reached[step.goal])
        if set(drawn).intersection(used) and not derivation.is_reversible(step.line):
            step.state, step.fault = State.FAULTY, assumed_goal()
            del derivation.reached[step.goal]


def _refuse_goals_in_disguise(derivation: Derivation) -> None:
    """A jump that does a goal's whole job is assumed, if the proof leans on it."""
    for place, jump in enumerate(derivation.steps):
        line, heralds = jump.line, (cues.ANNOUNCES, cues.EQUIVALENT)
        if jump.state != State.TOO_BIG or is_explained(line):
            continue
        if any(cue.search(line.opening) for cue in heralds):
            continue
        for goal, path in list(derivation.reached.items()):
            others = rests_on(s for g, own in derivation.reached.items() if g != goal for s in own)
            earlier = (s for s in derivation.steps[:place] if s.support and s not in others)
            needs = derivation.needs_of(derivation.prover.theorem.goals[goal].claim)
            if not needs or not needs <= jump.support:
                continue
            used = set(rests_on(path))
            later = [step for step in derivation.steps[place + 1 :] if step in used]
            if not all(step.copies for step in earlier):
                # After some work, only the goal itself is suspect, and only if more is made of it.
                is_goal = derivation.goals.is_rearranged
                later = [s for s in later if is_goal(jump.claim) and not is_goal(s.claim)]
            if any(_leans_on(derivation, step, jump) for step in later):
                jump.state, jump.fault = State.FAULTY, assumed_goal()
                del derivation.reached[goal]


def _refuse_unexplained(derivation: Derivation) -> None:
    """A step needs no reason. But if words argue for it, and never point at the several facts that
    it brings in, then their argument is not the one that makes it true.
    """
    text, page = derivation.script.text, derivation.page
    at_point = derivation.prover.theorem.facts_at_point
    for step in rests_on(step for path in derivation.reached.values() for step in path):
        line = step.line
        if not step.reasons.cited or line.cites or step.copies:
            continue
        is_argued = line.has_reason_in_words and cues.ARGUES.search(line.words)
        if not is_argued or cues.POINTS_AT_FACTS.search(text):
            continue
        unseen = page.unmentioned(step, step.reasons, text).difference(at_point)
        if len(derivation.prover.equations(unseen)) > 1 and not page.quotes(step, unseen):
            step.state, step.reasons = State.TOO_BIG, Reasons()
            derivation.update_sound()


def _refuse_dropped_sums(derivation: Derivation) -> None:
    """Both lines may be true, and serve the proof, though the first does not give the second."""
    for before, step in pairwise(derivation.steps):
        if step.state in TRUE_STATES and drops_a_sum(derivation.prover, step, before):
            message = "An inequality between sums does not give one between their terms."
            step.line.fault = Fault(Problem.UNSHOWN, message)


def _refuse_doubtful_inequalities(derivation: Derivation) -> None:
    """A proof may do without a true step, but examples cannot show that an inequality is true."""
    prover = derivation.prover
    if len(derivation.reached) < len(prover.theorem.goals):
        return
    for step in derivation.steps:
        if step.state not in (State.TOO_BIG, State.ANNOUNCED) or step.claim.relation == "=":
            continue
        is_conditional = cues.HYPOTHETICAL.search(step.line.opening) or step.line.has_condition
        if is_conditional or any(follows_at_last(prover, claim) for claim in _from_start(step)):
            continue
        if step.line.is_remark:
            step.state = State.ASIDE
            continue
        relation = step.claim.relation
        only_ties = relation == "!=" or (
            relation in ("<", ">")
            and follows_at_last(prover, Claim(step.claim.sides, f"{relation}="))
        )
        doubt = "the two sides cannot be equal" if only_ties else "this always holds"
        step.state, step.fault = (
            State.FAULTY,
            Fault(Problem.UNSHOWN, f"Nothing shows that {doubt}."),
        )


def _from_start(step: Step) -> list[Claim]:
    """The claim, and for the last link of `a = b < c` also `a < c`, which says the same."""
    (left, right), relation = step.claim
    runs = (r.claim for r in step.above[:1] if r.claim.relation == "=")
    starts = [start for (start, end), _ in runs if end is left]
    return [Claim((side, right), relation) for side in (left, *starts)]


def _leans_on(derivation: Derivation, step: Step, jump: Step) -> bool:
    """Whether a step follows more plainly from a refused one than from the reasons found for it."""

    def effort(reasons: Reasons) -> tuple[int, int]:
        hidden = derivation.page.hidden(replace(step, reasons=reasons))
        return hidden, len(reasons.cited) + len(reasons.results)

    if effort(step.reasons) <= (0, 1):
        return False
    results = [result for result in derivation.results if result.steps == (jump,)]
    search, near = derivation.search, [*results, *derivation.results_before(jump)[-2:]]
    reasons = search.find(replace(step, above=results), results)
    if not (reasons and reasons.results):
        reasons = search.find(replace(step, above=near), near, 0)
    if reasons is None or set(results).isdisjoint(reasons.results):
        return False
    return effort(reasons) < effort(step.reasons)


def _concludes(line: Line) -> bool:
    doubts = (cues.LEAVES_OPEN, cues.WITHHOLDS, cues.OBVIOUS)
    return bool(cues.CONCLUDES.search(line.after)) and not any(c.search(line.after) for c in doubts)
