"""Finds the step that does a goal's whole job, though each step is within the limit."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby

from linlab.proofs.algebra.combinations import combinations_of
from linlab.proofs.algebra.prover import Prover
from linlab.proofs.checking.forms import has_operation, terms_of, unsigned
from linlab.proofs.checking.goals import Goals
from linlab.proofs.checking.page import Page
from linlab.proofs.checking.skipped_calculus import Calculus
from linlab.proofs.checking.squares import opens_a_square, shows_a_cross_term
from linlab.proofs.checking.step_size import beyond_one
from linlab.proofs.checking.steps import Result, Step, rests_on
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.script import Script
from linlab.proofs.syntax.tree import Node, outline


class Leaps:
    def __init__(self, prover: Prover, page: Page, goals: Goals, script: Script) -> None:
        self._text = script.text
        self._prover = prover
        self._theorem = prover.theorem
        self._page = page
        self._goals = goals
        self._forms = page.forms
        self.calculus = Calculus(prover, page, goals, script.lines)

    def find(self, steps: Iterable[Step], needs: frozenset[str], done: list[Step]) -> Step | None:
        """Among the steps that give a goal, one that does the whole job and is over the limit.

        This is what stops a goal from falling to a single line once its facts are copied out.
        The steps in `done` give other goals, which are then facts like any other.
        """
        theorem, used, theirs = self._theorem, rests_on(steps), rests_on(done)
        if self.calculus.is_skipped(used):
            return max(used, key=lambda step: len(step.support))
        for step in used:
            reasons = step.reasons
            # Citing its facts lets a step stand, unless it is the goal and has nothing behind it.
            if not step.support or (step.is_cited and not self._is_goal_from_copies(step)):
                continue
            uses_law = any(name in theorem.laws for name in reasons.cited)
            size = len(reasons.cited) + sum(1 + beyond_one(r) for r in reasons.results)
            packed = sum(max(len(r.support) - 1, 1) for r in reasons.results if r.is_packed)
            packed += sum(
                result.steps[-1] in done and not self._is_put_in(step, result)
                for result in reasons.results
            )
            is_over = (
                size > theorem.limit
                and (uses_law or needs <= step.support or self._touches_goal(step))
                and self._page.hidden(step, is_whole_job=True) + packed - self._solved(step)
                > theorem.limit
                and not self._returns_to_start(step)
                and not self._only_names_sums(step)
            )
            if not (is_over or self._only_quotes(step) or self._swaps_definitions(step)):
                continue
            if self._is_by_analogy(step):
                continue
            own = [other for other in used if other is not step and other not in theirs]
            own = [other for other in own if not self._only_wraps_a_goal(other)]
            if self._prepares_a_rank(step, own):
                continue
            if uses_law and self._is_a_goal_in_disguise(step):
                # What follows only turns it into the goal, though that may take the law again.
                own = [other for other in own if step not in rests_on([other])]
            if not any(map(self._page.is_work, own)) and not (
                uses_law and step.goal is None and self._has_lemma_for_law(step)
            ):
                return step
        return self._expands_unseen(used)

    def _only_wraps_a_goal(self, step: Step) -> bool:
        """As both steps of `S = 2*S = 0` do, so that neither is working for the other."""
        is_from_facts = not step.support.isdisjoint(self._theorem.facts)
        return is_from_facts and step.goal is None and self._goals.is_dressed_up(step.claim)

    def _is_a_goal_in_disguise(self, step: Step) -> bool:
        goals, claim = self._goals, step.claim
        return goals.is_rearranged(claim, self._theorem.laws) or goals.is_dressed_up(claim)

    def _prepares_a_rank(self, step: Step, others: list[Step]) -> bool:
        """As the end of `H H = ... = H` does, where the job is then done by rank."""
        return (
            not has_operation(step.claim.sides, "tr")
            and any(other.chain == step.chain for other in others)
            and any(has_operation(other.claim.sides, "rank") for other in self._page.taken)
        )

    def _only_names_sums(self, step: Step) -> bool:
        """As `sum((u_i - v_i)^2) = A - 2*C + B` does, where the goal is an inequality. The job
        there is to find the square, and each name in the step says which fact it uses.
        """
        defining = {self._theorem.fact_defining.get(name) for name in step.claim.names()}
        return (
            self._theorem.proves_inequality
            and step.claim.relation == "="
            and not self._theorem.shapes
            and defining.issuperset(step.support)
            and any(map(combinations_of(self._prover).gaps.is_sum_of_squares, step.claim.sides))
        )

    def _is_by_analogy(self, step: Step) -> bool:
        """Whether a step is said to go like an earlier chain, which has its shape."""
        if not cues.LIKEWISE.search(step.line.words[-200:]):
            return False
        earlier = self._page.taken[: self._page.taken.index(step)]
        chains = ([*steps] for _, steps in groupby(earlier, lambda other: other.chain))
        ends = ((c[0].claim.sides[0], c[-1].claim.sides[1]) for c in chains if c[1:])
        return _shape(step.claim.sides) in map(_shape, ends)

    def _expands_unseen(self, used: list[Step]) -> Step | None:
        """The step that multiplies out the goal's square, if no line or word has its cross term."""
        theorem, taken = self._theorem, self._page.taken
        if theorem.functions or theorem.shapes or theorem.proves_inequality:
            return None
        chains = {step.chain for step in used if self._has_goal(step.claim.sides[0])}
        own = (step for step in taken if step.chain in chains and not step.line.cites)
        opening = next(filter(opens_a_square, own), None)
        if opening is None or any(shows_a_cross_term(step, self._forms.quotable) for step in taken):
            return None
        if cues.CROSS_TERM.search(self._text):
            return None
        # A goal's path passes over pure algebra, so the next step answers for that.
        return next((step for step in taken[taken.index(opening) :] if step in used), used[0])

    def _has_goal(self, side: Node) -> bool:
        """Whether an expression is a side of a goal, or has all its names."""
        names = set(side.names())
        goals = (goal.claim for goal in self._theorem.goals)
        return self._forms.is_goal_side(side) or any(goal.names() <= names for goal in goals)

    def _swaps_definitions(self, step: Step) -> bool:
        """Whether a step goes from one stated sum to another, by facts out of sight."""
        return (
            len(step.reasons.cited) > 1
            and not (step.line.cites or step.line.has_reason_in_words)
            and all(side.has("sum") for side in step.claim.sides)
            and self._forms.has_no_new_sum([step.claim])
            and not any(
                self._page.is_work(s) or not s.support for s in self._page.taken if s is not step
            )
            and self._page.hidden(step) > 1
        )

    def _solved(self, step: Step) -> int:
        """How many facts the student has solved for a name that a step short of the goal lacks."""
        forms, facts = self._forms, self._prover.equations
        if any(forms.is_goal_side(side) or forms.is_constant(side) for side in step.claim.sides):
            return 0
        return sum(
            any(
                left.op == "name"
                and left.text not in step.claim.names()
                and all(left.text not in (a.text, b.text) for a, b in facts([fact]))
                for left, _ in self._page.restated.get(fact, ())
            )
            for fact in step.support
        )

    def _returns_to_start(self, step: Step) -> bool:
        """As the last step of `a = b = 0` does, where few facts give `a = 0`, which is no goal."""
        cited, results = step.reasons
        if len(results) != 1 or results[0].steps[0].chain != step.chain:
            return False
        ends = results[0].claim.sides[0], step.claim.sides[1]
        return (
            len(cited) <= self._theorem.limit
            and step.claim.relation == "="
            and not any(map(self._forms.is_goal_side, ends))
            and self._prover.follows(ends, cited)
        )

    def _is_put_in(self, step: Step, result: Result) -> bool:
        contexts = [None, *(other.claim.sides for other in step.reasons.results)]
        return any(self._page.is_substituted(step, result.claim.sides, sides) for sides in contexts)

    def _is_goal_from_copies(self, step: Step) -> bool:
        results = step.reasons.results
        return step.goal is not None and all(r.copies or r.is_packed for r in results)

    def _only_quotes(self, step: Step) -> bool:
        """Whether a step sets terms of the statement equal, and hides both a fact and the
        multiplying out of squares that no other line works on.
        """
        if step.copies or not self._is_quotation(step):
            return False
        nodes = (node for side in step.claim.sides for node in side.walk())
        squares = {
            self._forms.form(n) for n in nodes if n.op == "pow" and n.args[0].meaning().op == "add"
        }
        working = (
            other
            for other in self._page.taken
            if not other.copies and not self._is_quotation(other)
        )
        sides = (side for other in working for side in other.claim.sides)
        return bool(squares and self._page.hidden(step)) and not any(
            squares & self._forms.parts_of(s) for s in sides
        )

    def _is_quotation(self, step: Step) -> bool:
        """Whether a step is an equation whose every term is in the statement."""
        terms = (term for side in step.claim.sides for term in terms_of(side))
        return step.claim.relation == "=" and self._forms.quotable.issuperset(map(outline, terms))

    def only_adds_definitions(self, step: Step) -> bool:
        """As `BSS + WSS = ...` does, if it has just the definition of each name."""
        sides = [terms_of(side) for side in step.claim.sides]
        return (
            step.goal is None
            and len(step.support) > 1
            and any(terms[1:] and all(term.op == "name" for term in terms) for terms in sides)
            and self._is_quotation(step)
            and not self._page.is_work(step)
        )

    def _has_lemma_for_law(self, step: Step) -> bool:
        """As `inv(X'X)' = inv(X'X)` is, before a step that transposes `inv(X'X)`."""
        laws = set(step.reasons.cited) & set(self._theorem.laws)
        parts = set().union(*map(self._forms.parts_of, step.claim.sides))
        return any(
            other is not step
            and laws.intersection(other.reasons.cited)
            and not self._only_wraps_a_goal(other)
            and any(
                side.meaning().args and self._forms.form(side) in parts
                for side in other.claim.sides
            )
            for other in self._page.taken
        )

    def _touches_goal(self, step: Step) -> bool:
        sides = step.claim.sides
        gaps = (
            self._prover.difference(e, self._prover.withheld(()))
            for e in [sides, *(g.equation for g in self._theorem.goals)]
        )
        own, *goals = map(unsigned, gaps)
        return (
            own in goals
            or any(map(self._forms.is_goal_side, sides))
            or all(map(self._forms.is_given, sides))
        )


def _shape(sides: Iterable[Node]) -> list[str]:
    """What is written, whatever the names."""
    return [part.partition(" ")[0] for side in sides for part in outline(side)]
