"""Proof by contradiction: a supposition, what is drawn from it, and why that cannot be.

What rests on a supposition is never a result of the proof. Once one small step from the sound
results denies any of it, the denial of the supposition is a result, with all their reasons.
"""

from contextlib import suppress
from dataclasses import replace

from linlab.proofs.algebra.inequalities import claim_follows
from linlab.proofs.algebra.prover import entries
from linlab.proofs.checking.derivation import Derivation
from linlab.proofs.checking.steps import Reasons, Result, State, Step, rests_on
from linlab.proofs.faults import TooLarge
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.lines import Line
from linlab.proofs.syntax.parser import Chain
from linlab.proofs.syntax.tree import FREE, Claim

_NEGATION = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_REMARK_BUDGET = 15_000
_AHEAD = 8  # lines, in which the contradiction may be still to come
_TRIED = 2  # of the latest consequences


def _denial(claim: Claim) -> Claim:
    return Claim(claim.sides, _NEGATION[claim.relation])


def _declares(line: Line) -> bool:
    return bool(cues.CONTRADICTS.search(cues.NO_CONTRADICTION.sub("", line.after)))


def unrefuted_supposition(derivation: Derivation) -> Step | None:
    """The denial of an open goal, if the words declare a contradiction that was not reached."""
    lines = derivation.script.lines
    for step in derivation.steps:
        line = step.line
        if step.state != State.ASIDE or not cues.SUPPOSES.search(line.opening):
            continue
        if any(map(_declares, lines[lines.index(line) :])):
            goal = derivation.goals.stated_by(_denial(step.claim))
            if goal is not None and goal not in derivation.reached:
                return step
    return None


class Contradiction:
    def __init__(self, derivation: Derivation) -> None:
        self._derivation = derivation
        self._prover = derivation.prover
        self._supposed: list[Result] = []  # the supposition, and what small steps draw from it
        self._remarks: list[Claim] = []  # those, and what only a bigger step would draw
        self._is_declared = False  # the words have spoken of a contradiction
        self._latest: Line | None = None

    def takes(self, step: Step) -> bool:
        """Whether a claim that fails supposes something false, or follows from doing so."""
        derivation, theorem = self._derivation, self._prover.theorem
        if step.fault or len(derivation.reached) == len(theorem.goals):
            return False
        result = Result(step.claim, (step,))
        if self._supposes(step):
            self.finish()
            self._supposed, self._remarks, self._is_declared = [result], [step.claim], False
            return True
        if not self._supposed:
            return False
        if step.claim.relation != "=":
            near = replace(step, above=[self._supposed[-1], *step.above])
            usable = [*derivation.sound_results(), *self._supposed]
            if reasons := derivation.search.find(near, usable):
                step.reasons = reasons
                self._supposed.append(result)
                self._remarks.append(step.claim)
                return True
        for facts in ([], theorem.citable):
            with suppress(TooLarge), self._prover.algebra.meter.at_most(_REMARK_BUDGET):
                if claim_follows(self._prover, step.claim, facts, self._remarks[-2:]):
                    self._remarks.append(step.claim)
                    return True
        return False

    def before(self, line: Line) -> None:
        """Ends the supposition before a line that comes after its contradiction, or denies it."""
        if not self._supposed or cues.CONTRADICTS_NEXT.search(line.words[-60:]):
            return
        lines = self._derivation.script.lines
        is_ahead = any(_declares(other) for other in lines[lines.index(line) :][:_AHEAD])
        if (self._is_declared and not is_ahead) or self._denies(line):
            self._settle()

    def after(self, line: Line) -> None:
        self._latest = line
        self._is_declared |= bool(self._supposed) and _declares(line)

    def finish(self) -> None:
        if self._is_declared:
            self._settle()

    def _supposes(self, step: Step) -> bool:
        """The denial of a goal, or of another inequality that holds in all the examples."""
        derivation, line, denial = self._derivation, step.line, _denial(step.claim)
        is_supposed = cues.SUPPOSES.search(line.opening)
        if derivation.goals.stated_by(denial) is not None:
            return bool(is_supposed or cues.HYPOTHETICAL.search(line.opening))
        return (
            bool(cues.SUPPOSES.search(line.words) and is_supposed)
            and self._prover.theorem.proves_inequality
            and len(line.chain.relations) == 1
            and self._can_be_denied(step.claim)
            and not derivation.readings.is_refuted(denial)
        )

    def _can_be_denied(self, claim: Claim) -> bool:
        """The denial of a claim about every i, or every t, is not that of its relation."""
        gap = entries(self._prover.difference(claim.sides))
        return (
            claim.relation not in ("=", "!=")
            and not any(name[0] == FREE for name in claim.names())
            and not any(map(self._prover.algebra.varies, gap))
        )

    def _denies(self, line: Line) -> bool:
        """Whether a line compares the supposition's two sides again."""
        members = line.chain.members
        if line.fault or any(self._derivation.readings.undefined(m, line) for m in members):
            return False
        sides = self._supposed[0].claim.sides
        return {*map(self._prover.form, sides)} == {*map(self._prover.form, members)}

    def _settle(self) -> None:
        """Takes the denial of the supposition as a result, if something impossible has followed."""
        if not self._supposed or not self._can_be_denied(self._supposed[0].claim):
            return
        derivation, supposition = self._derivation, self._supposed[0].steps[0]
        sound = derivation.sound_results()
        for result in self._supposed[: -_TRIED - 1 : -1]:
            last, denial = result.steps[0], _denial(result.claim)
            drawn = [step for step in rests_on([last]) if step not in derivation.sound]
            above = [r for r in [*last.above, *sound[:-3:-1]] if r in sound]
            step = replace(last, claim=denial, above=above, reasons=Reasons())
            step.goal = derivation.goals.stated_by(denial)
            reasons = derivation.search.find(step, sound) if supposition in drawn else None
            if reasons and not derivation.is_only_asserted(step, reasons):
                self._conclude(supposition, [reasons, *(own.reasons for own in drawn)])
                self._supposed, self._remarks, self._is_declared = [], [], False
                return

    def _conclude(self, supposition: Step, reasons: list[Reasons]) -> None:
        derivation, claim = self._derivation, _denial(supposition.claim)
        latest, lines = self._latest or supposition.line, derivation.script.lines
        left, right = (supposition.line.text[side.start : side.end] for side in claim.sides)
        claim = Claim((claim.sides[0].moved(0, 0), claim.sides[1].moved(0, 0)), claim.relation)
        chain = Chain(False, [*claim.sides], [claim.relation])
        line = Line(latest.number, f"{left} {claim.relation} {right}", chain=chain, is_implied=True)
        lines.insert(lines.index(latest) + 1, line)
        cited = dict.fromkeys(name for own in reasons for name in own.cited)
        results = dict.fromkeys(r for own in reasons for r in own.results if derivation.is_sound(r))
        step = Step(line, claim, supposition.chain, [], goal=derivation.goals.stated_by(claim))
        derivation.accept(step, Reasons(tuple(cited), tuple(results)))
        derivation.steps.append(step)
        derivation.results.append(Result(claim, (step,)))
        derivation.reach([step])
