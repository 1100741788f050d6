"""The steps of a proof so far, and the decision of whether one more stands."""

from __future__ import annotations

import re
from dataclasses import replace
from unicodedata import normalize

from linlab.proofs.algebra.combinations import combinations_of
from linlab.proofs.algebra.gaps import oriented
from linlab.proofs.algebra.inequalities import claim_follows
from linlab.proofs.algebra.prover import entries
from linlab.proofs.algebra.ring import Frac
from linlab.proofs.checking.assertions import Assertions
from linlab.proofs.checking.by_rank import ByRank
from linlab.proofs.checking.circularity import (
    argues_from,
    assumed_goal,
    is_given_as_reason,
    leaves_open,
    puts_in,
    quotes_the_inverse,
)
from linlab.proofs.checking.compiled_theorem import CompiledTheorem
from linlab.proofs.checking.copies import restated
from linlab.proofs.checking.first_steps import is_verbatim
from linlab.proofs.checking.forms import has_operation
from linlab.proofs.checking.goals import Goals
from linlab.proofs.checking.identities import by_differentiating
from linlab.proofs.checking.leaps import Leaps
from linlab.proofs.checking.operations import wrong_operation
from linlab.proofs.checking.page import Page
from linlab.proofs.checking.readings import Readings
from linlab.proofs.checking.rules import (
    LUCKY_DERIVATIVE,
    LUCKY_EXPANSION,
    SPLIT,
    false_rule,
    is_a_fact,
    is_lucky_derivative,
    is_lucky_expansion,
)
from linlab.proofs.checking.search import Search
from linlab.proofs.checking.step_size import StepSize
from linlab.proofs.checking.steps import Reasons, Result, State, Step, rests_on
from linlab.proofs.faults import Fault, Problem
from linlab.proofs.numeric.probes import Tester
from linlab.proofs.numeric.refutation import refute
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.lines import SENTENCE_END, Line
from linlab.proofs.syntax.script import Script
from linlab.proofs.syntax.tree import Claim, Node


class Derivation:
    """`steps` holds every step with its state, and `reached` the steps that give each goal."""

    def __init__(self, compiled: CompiledTheorem, script: Script, budget: int) -> None:
        self.compiled = compiled
        self.script = script
        self.prover = compiled.prover(budget)
        self.tester = Tester(self.prover, compiled.probes) if compiled.probes else None
        self.goals = Goals(self.prover)
        self.page = Page(self.prover, self.goals)
        self.leaps = Leaps(self.prover, self.page, self.goals, script)
        size = StepSize(self.prover, self.page)
        self._by_rank = ByRank(self.prover, script.text)
        self.search = Search(self.prover, self.tester, size, self._by_rank)
        self.steps: list[Step] = []
        self.results: list[Result] = []
        self.reached: dict[int, list[Step]] = {}
        self.sound: set[Step] = set()
        self.unchecked: list[Line] = []
        self.work = 0  # that it took to judge the steps
        self._theorem = compiled.theorem
        self.readings = Readings(self.prover, self.tester, compiled.examples)
        self.assertions = Assertions(self.prover, self.page, size, self.goals, script.text)
        self.labelled: dict[str, list[Result]] = {}

    def is_proved(self) -> bool:
        return (
            len(self.reached) == len(self._theorem.goals)
            and not any(line.fault for line in self.script.lines)
            and all(step.state != State.FAULTY for step in self.steps)
        )

    def is_sound(self, result: Result) -> bool:
        return self.sound.issuperset(result.steps)

    def sound_results(self) -> list[Result]:
        return [result for result in self.results if self.is_sound(result)]

    def judge(self, step: Step) -> None:
        is_bound = step.claim.relation != "=" and self._theorem.proves_inequality
        if is_bound and self.readings.is_refuted(step.claim):
            return
        sound = self.sound_results()
        gap = self.prover.difference(step.claim.sides, self.prover.withheld(()))
        if step.claim.relation == "=" and not any(entry.num for entry in entries(gap)):
            reasons: Reasons | None = Reasons()
        else:
            reasons = by_differentiating(self.prover, step, sound)
            if reasons is None or self.readings.is_refuted(step.claim):
                reasons = self.search.find(step, sound) or self._as_cited(step, sound)
            if reasons is None and is_bound and self._is_term_by_term(step):
                reasons = Reasons()
        is_asserted = None  # until it is asked
        if reasons and reasons.cited:
            is_asserted = self.is_only_asserted(step, reasons)
            if is_asserted and (fewer := self.search.find(step, sound, len(reasons.cited) - 1)):
                reasons, is_asserted = fewer, None
        if reasons and step.claim.relation == "=" and (message := self.false_rule(step, reasons)):
            step.fault = Fault(Problem.FALSE, message)
            return
        if reasons and (fault := wrong_operation(self.prover, step, reasons, sound)):
            step.fault = fault
            return
        if reasons and step.goal is not None and leaves_open(step.line, self.script.lines):
            step.state, step.support = State.ANNOUNCED, self.needs_of(step.claim)
            return
        if reasons and (self._puts_in_goal(step, reasons) or self._argues_from_goal(step, reasons)):
            step.fault = assumed_goal()
            return
        if reasons and is_asserted is None:
            is_asserted = self.is_only_asserted(step, reasons)
        if reasons and not is_asserted:
            self.accept(step, reasons)
            return
        if reasons is None and not self._is_true(step):
            return
        step.state = State.TOO_BIG
        # An inequality that is not shown may do the work of every fact, as a quoted theorem does.
        step.support = frozenset(self._theorem.facts) if is_bound else self.needs_of(step.claim)
        if step.goal is not None and self._announces(step):
            return
        if signed := self._by_same_sign(step, sound):
            self.accept(step, signed)
            return
        if reasons is None and len(sound) < len(self.results):
            reasons = self.search.find(step, self.results)
        if reasons is not None and not self.is_only_asserted(step, reasons):
            self.accept(step, reasons)

    def _is_term_by_term(self, step: Step) -> bool:
        """Whether a bound holds for each term of its sums, by a rule that is named or quoted."""
        lines = self.script.lines[: self.script.lines.index(step.line) + 1]
        named = filter(cues.AM_GM.search, SENTENCE_END.split(self.script.text))
        quoted = (line.text for line in lines if len(line.rule_letters) > 1)
        is_argued = any(not cues.DOUBTS.search(sentence) for sentence in named) or any(
            re.search("[<>≤≥]", text) and re.search(r"[\^²√]|\*\*|sqrt", text) for text in quoted
        )
        if cues.OBVIOUS.search(step.line.opening):
            return False
        gaps = combinations_of(self.prover).gaps
        return bool(is_argued) and gaps.holds_term_by_term(oriented(step.claim))

    def _puts_in_goal(self, step: Step, reasons: Reasons) -> bool:
        """Whether a step uses an open goal, though it could have been had in another way."""
        goals = [g.claim for n, g in enumerate(self._theorem.goals) if n not in self.reached]
        return any(quotes_the_inverse(step, goal) for goal in goals) or (
            any(puts_in(step.claim, goal) for goal in goals)
            and any(reasons)
            and not any(self.goals.stated_by(r.claim) is not None for r in self.sound_results())
            and not cues.EQUIVALENT.search(step.line.words)
            and not self._as_cited(step, self.sound_results())
        )

    def _argues_from_goal(self, step: Step, reasons: Reasons) -> bool:
        """Whether the words give an open goal as the reason for a step that needs a fact unseen."""
        line, goals = step.line, enumerate(self._theorem.goals)
        if not reasons.cited and step.claim.relation == "=":
            return False
        is_argued = any(argues_from(line, goal.text) for n, goal in goals if n not in self.reached)
        if step.claim.relation != "=":
            return is_argued and any(reasons) and step.goal is None
        return (
            is_argued
            and not line.chain.continues
            and not self.page.forms.is_goal_side(line.chain.members[0])
            # A step that builds on earlier work may hide one fact.
            and self.page.hidden(replace(step, reasons=reasons))
            > any(s.line is not line and not s.copies for r in reasons.results for s in r.steps)
            and not is_verbatim(self.prover, step.claim)
        )

    def _as_cited(self, step: Step, usable: list[Result]) -> Reasons | None:
        reasons = self.search.as_cited(step, self.labelled, usable)
        step.is_cited = reasons is not None
        return reasons

    def false_rule(self, step: Step, reasons: Reasons) -> str | None:
        """What is wrong with a step that applies a false rule, and is true only by the facts."""
        if is_lucky_derivative(self.prover, step, reasons):
            return LUCKY_DERIVATIVE
        if is_lucky_expansion(self.prover, step, reasons, self.steps):
            return LUCKY_EXPANSION
        message = false_rule(self.prover, step, reasons, self.readings.is_refuted)
        if message is None:
            return None
        # A theorem may give E(XY) = E(X) E(Y) as a fact.
        if message == SPLIT:
            return None if is_a_fact(self.prover, step.claim) else message
        return None if self._as_cited(step, self.sound_results()) else message

    def _is_true(self, step: Step) -> bool:
        """Whether all the facts give the step. An inequality need only escape the examples."""
        if self.readings.is_refuted(step.claim):
            return False
        if self._theorem.abstract and has_operation(step.claim.sides, "rank"):
            return self._by_rank.is_true(step.claim)  # the examples all have the same sizes
        if step.claim.relation != "=":
            return True
        if self._theorem.abstract and self._depends_on_sizes(step.claim):
            goals = [goal.claim for goal in self._theorem.goals]
            return claim_follows(self.prover, step.claim, self._theorem.citable, goals)
        # Between named matrices, the search gives up long before the numbers could mislead.
        if step.goal is not None or self._theorem.abstract or self._theorem.functions:
            return refute(self.prover, self.compiled.examples, step.claim) is None
        above = [result.claim for result in step.above]
        return claim_follows(self.prover, step.claim, self._theorem.citable) or any(
            claim_follows(self.prover, step.claim, self._theorem.laws, [claim]) for claim in above
        )

    def _depends_on_sizes(self, claim: Claim) -> bool:
        """As `tr(H) = 2` does. Named matrices have the same sizes in all the examples."""
        gap = self.prover.difference(claim.sides)
        if isinstance(gap, Frac):
            return not set(self._theorem.sizes).isdisjoint(self.prover.names(gap))
        values = map(self.prover.evaluator(self.prover.withheld(())).value, claim.sides)
        return has_operation(claim.sides, "tr") and any(isinstance(v, Frac) for v in values)

    def is_only_asserted(self, step: Step, reasons: Reasons) -> bool:
        is_asserted = self.assertions.is_only_asserted(step, reasons, self.steps)
        return is_asserted and not self._as_cited(step, self.sound_results())

    def _announces(self, step: Step) -> bool:
        """Takes a goal that does not yet follow as announced, or as assumed, if it is."""
        line, lines = step.line, self.script.lines
        later = lines[lines.index(line) + 1 :]
        if cues.ANNOUNCES.search(line.opening):
            step.state = State.ANNOUNCED
        elif is_given_as_reason(line) or (
            cues.SUPPOSES.search(line.opening) and not self.is_reversible(line)
        ):
            step.state, step.fault = State.FAULTY, assumed_goal()
        elif later and not cues.OBVIOUS.search(line.opening) and not line.cites:
            is_opening = not any(other.support for other in self.sound)
            is_heading = is_opening and not cues.OPERATES.match(later[0].words)
            if is_heading or re.match(r"\W*:", later[0].words):
                step.state = State.ANNOUNCED
        return step.state != State.TOO_BIG

    def _by_same_sign(self, step: Step, usable: list[Result]) -> Reasons | None:
        """A true equation may be had from its square, by saying that the signs agree."""
        lines = self.script.lines[: self.script.lines.index(step.line) + 1]
        nearby = " ".join(line.words for line in lines[-3:])
        if step.claim.relation != "=" or not cues.SAME_SIGN.search(nearby) or self._theorem.shapes:
            return None
        if not claim_follows(self.prover, step.claim, self._theorem.citable):
            return None
        left, right = (Node("mul", (side, side)) for side in step.claim.sides)
        return self.search.find(
            Step(step.line, Claim((left, right)), step.chain, step.above), usable
        )

    def accept(self, step: Step, reasons: Reasons) -> None:
        step.state, step.reasons = State.FOLLOWS, reasons
        step.support = frozenset(reasons.cited).union(*(r.support for r in reasons.results))
        step.copies, step.is_packed = self.restated(step.claim, step.support)
        step.support = step.copies or step.support
        if all(map(self.is_sound, reasons.results)):
            self.sound.add(step)
            self.page.note(step)

    def restated(self, claim: Claim, support: frozenset[str]) -> tuple[frozenset[str], bool]:
        copies, is_packed = restated(self.prover, self.tester, claim, support)
        if not copies and not is_packed and support:
            is_packed = self.page.spells_out(claim, support)
        return copies, is_packed

    def reach(self, steps: list[Step]) -> None:
        """Notes the goals that these steps give. A step that proves to be a leap is refused."""
        for goal in range(len(self._theorem.goals)):
            while goal not in self.reached and not self._never_names_its_size(goal):
                path = self.goals.path(goal, [step for step in steps if step in self.sound])
                if path is None:
                    break
                if not self.revise_leap(goal, path):
                    self.reached[goal] = path

    def _never_names_its_size(self, goal: int) -> bool:
        """`tr(I)` equals a size by algebra alone, but the proof must say which."""
        size = self._theorem.goals[goal].equation[1].text
        return size in self._theorem.sizes and not re.search(
            rf"(?<![a-z]){size}\b", normalize("NFKC", self.script.text)
        )

    def revise_leap(self, goal: int, path: list[Step]) -> bool:
        """Whether steps that give a goal have a leap. It gets other reasons, or is refused."""
        if (leap := self.leap(goal, path)) is None:
            return False
        if reasons := self._other_reasons(leap):
            leap.reasons = reasons
        else:
            leap.state, leap.reasons = State.TOO_BIG, Reasons()
            if leap.goal is not None:
                self._announces(leap)
            self.update_sound()
        return True

    def leap(self, goal: int, path: list[Step]) -> Step | None:
        done = [step for steps in self.reached.values() for step in steps]
        return self.leaps.find(path, self.needs_of(self._theorem.goals[goal].claim), done)

    def _other_reasons(self, leap: Step) -> Reasons | None:
        """Those that the student cites, or else some that lean more on the earlier lines."""
        usable = self.results_before(leap)
        cited = None if leap.is_cited else self._as_cited(leap, usable)
        return cited or self.search.find(leap, usable, len(leap.reasons.cited) - 1)

    def needs_of(self, claim: Claim) -> frozenset[str]:
        if self.tester and claim.relation == "=":
            return self.tester.signature(claim.sides).needs
        return frozenset()

    def results_before(self, step: Step) -> list[Result]:
        earlier = set(self.steps[: self.steps.index(step)])
        return [result for result in self.sound_results() if earlier.issuperset(result.steps)]

    def forget(self, line: Line) -> None:
        """Takes back the steps of a line, which is to be read in another way."""
        self.steps = [step for step in self.steps if step.line is not line]
        self.results = [result for result in self.results if result.steps[-1].line is not line]
        self.page.taken = [step for step in self.page.taken if step.line is not line]
        self.update_sound()

    def update_sound(self) -> None:
        self.sound = {
            step
            for step in self.steps
            if all(other.state == State.FOLLOWS for other in rests_on([step]))
        }
        self.reached = {g: path for g, path in self.reached.items() if self.sound.issuperset(path)}

    def is_reversible(self, line: Line) -> bool:
        """Whether the next formula is said to be equivalent to this one."""
        lines = self.script.lines
        later = lines[lines.index(line) + 1 :]
        later = [other for other in later if not other.chain.continues and not other.bracketed]
        if self.script.is_reversible or any(cues.EQUIVALENT.search(x.words) for x in later[:1]):
            return True
        is_announced = any(s.line is line and s.state == State.ANNOUNCED for s in self.steps)
        return is_announced and any(cues.SUFFICES.search(other.words) for other in later)
