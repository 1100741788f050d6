"""Tells a false claim from one that fails only because it is not meant to hold in every case."""

from linlab.proofs.checking.derivation import Derivation
from linlab.proofs.checking.remarks import is_common_knowledge, is_false_case_of_equality
from linlab.proofs.checking.steps import TRUE_STATES, Step
from linlab.proofs.faults import Fault, Problem
from linlab.proofs.numeric.refutation import cases_where, refute
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.indices import loose_letters
from linlab.proofs.syntax.names import spelling
from linlab.proofs.syntax.tree import FREE, Claim, variable_letter

_LINES_TO_SOLVE = 3


def is_for_every_value(step: Step) -> bool:
    """Whether an equation has one variable on both sides, as when `P(t)` is multiplied out."""
    left, right = ({n for n in side.names() if n[0] == FREE} for side in step.claim.sides)
    is_supposed = cues.HYPOTHETICAL.search(step.line.around) is not None
    return step.claim.relation == "=" and bool(left & right) and not is_supposed


class SpecialCases:
    def __init__(self, derivation: Derivation) -> None:
        self.sentence: int | None = None  # the latest that is about a special case
        self._derivation = derivation
        self._prover = derivation.prover
        self._theorem = derivation.prover.theorem

    def excuses(self, step: Step) -> bool:
        """Whether a step that fails is a remark and no fault."""
        if self._is_solved_next(step):
            step.line.variables = []  # the letter is an unknown, and needs no other explanation
            return True
        if self._is_special_case(step):
            self.sentence = step.line.sentence
            return True
        return self._is_harmless(step)

    def _is_special_case(self, step: Step) -> bool:
        """Whether a claim that fails is a remark: as in "if λ = 0, the two slopes are equal", or
        one about quantities that the exercise does not have.
        """
        line = step.line
        if self._fails_under_its_condition(step):
            return False
        if is_false_case_of_equality(self._prover, step):
            step.fault = Fault(Problem.FALSE, "This does not make the goal's two sides equal.")
            return False
        if line.sentence == self.sentence:
            return True
        is_of_variables = line.variables and not line.leads and not is_for_every_value(step)
        if is_of_variables and not self._variables_cancel(step):
            return True
        if step.claim.relation != "=" and line.has_condition:
            return True
        is_setting = not any(side.meaning().args and side.names() for side in step.claim.sides)
        if is_setting and not step.claim.sides[1].names() and cues.GIVES.match(line.after):
            return True
        if not is_setting and cues.IN_PARTICULAR.search(line.opening):
            others = cues.IN_PARTICULAR.sub("", line.opening) + line.around[len(line.opening) :]
            return cues.HYPOTHETICAL.search(others) is not None
        is_closing = len(self._derivation.reached) == len(self._theorem.goals) and not line.leads
        is_simple = is_setting or is_closing or step.claim.relation != "="
        return is_simple and cues.HYPOTHETICAL.search(line.opening) is not None

    def _variables_cancel(self, step: Step) -> bool:
        """As a model's coefficients do in the variance of its errors."""
        if step.fault or not any(name[0] == FREE for name in step.claim.names()):
            return False
        values = map(self._prover.evaluator().value, step.claim.sides)
        return not any(name[0] == FREE for name in self._prover.names(*values))

    def _fails_under_its_condition(self, step: Step) -> bool:
        """As in "if ρ > 0, then the slope is < 0", where the whole condition is one formula."""
        earlier = [other for other in self._derivation.steps if other.line is not step.line]
        if step.fault or not earlier or not cues.THEN.match(step.line.words):
            return False
        line, cases = earlier[-1].line, self._derivation.compiled.examples
        condition = [other for other in earlier if other.line is line]
        if not cues.IF.search(line.words) or line.variables or step.line.variables:
            return False
        sides = (side for other in condition for side in other.claim.sides)
        if line.fault or any(loose_letters(side, self._theorem.vocabulary) for side in sides):
            return False
        if any(other.fault and other.fault.problem != Problem.FALSE for other in condition):
            return False
        for other in condition:
            cases = cases_where(self._prover, cases, other.claim)
        step.line.is_unconfirmed = not cases
        if refute(self._prover, cases, step.claim) is None:
            return False
        step.fault = Fault(Problem.FALSE, "This can fail though its condition holds.")
        return True

    def _is_harmless(self, step: Step) -> bool:
        """Whether a claim that fails is a range: a well-known one, or one that cannot be judged."""
        is_unread = step.fault and step.fault.problem != Problem.FALSE
        if step.line.is_remark and (is_unread or step.line.variables):
            return True
        return step.fault is None and is_common_knowledge(self._prover, step.claim)

    def _is_solved_next(self, step: Step) -> bool:
        """As `2 t Sxx - 2 Sxy = 0` is, by a `t = Sxy/Sxx` that satisfies it."""
        if step.fault or not step.line.variables or step.claim.relation != "=":
            return False
        others = (s for s in self._derivation.steps if s.line is step.line and s is not step)
        if is_for_every_value(step) or any(s.state not in TRUE_STATES for s in others):
            return False
        lines, readings = self._derivation.script.lines, self._derivation.readings
        for line in lines[lines.index(step.line) + 1 :][:_LINES_TO_SOLVE]:
            if not line.defines or readings.undefined(value := line.chain.members[0], line):
                continue
            for name in sorted(name for name in step.claim.names() if name[0] == FREE):
                if spelling(line.defines).startswith(variable_letter(name)):
                    left, right = (side.replaced(name, value) for side in step.claim.sides)
                    is_defined = not any(readings.undefined(s, line) for s in (left, right))
                    return is_defined and not readings.is_refuted(Claim((left, right)))
        return False
