"""How much a step leaves to the reader.

The unit is one fact whose use the reader must work out. What the student has put in sight costs
less, and a step may cost half a unit more than the theorem's limit.
"""

from __future__ import annotations

from linlab.proofs.algebra.prover import Prover
from linlab.proofs.checking.page import Page
from linlab.proofs.checking.steps import Reasons, Result, Step
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.tree import Equation

SUBSTITUTED = 0.25  # both sides of the premise are written out, one in place of the other
FAMILIAR = 0.5  # a result of the student's own, or a fact whose every name is in the step
MARGIN = 0.5


class StepSize:
    def __init__(self, prover: Prover, page: Page) -> None:
        self._prover = prover
        self._theorem = prover.theorem
        self._page = page
        self._forms = page.forms

    def allows(self, step: Step, reasons: Reasons) -> bool:
        limit = self._theorem.limit
        above = next((result for result in reasons.results if result in step.above), None)
        others = [result for result in reasons.results if result is not above]
        bundled = beyond_one(above) if above else 0
        if above and above.copies and set(reasons.cited) & set(self._theorem.laws):
            # A law applied to a fact out of sight is no easier for the fact's being copied above.
            own = self._forms.names_in(step.claim.sides) | set(self._theorem.counts.values())
            bundled += not self._forms.names_in(above.claim.sides) <= own
        if len(reasons.cited) + len(others) + bundled <= limit:
            return True
        context = above.claim.sides if above else None
        cost = bundled + sum(self._cost_of_result(step, result, context) for result in others)
        if self._theorem.abstract and set(reasons.cited) & set(self._theorem.laws):
            # A law that is applied to a result out of sight makes that result no longer familiar.
            in_sight = self._forms.names_in([*step.claim.sides, *(context or ())])
            cost += FAMILIAR * sum(
                not self._forms.names_in(r.claim.sides) <= in_sight for r in others
            )
        costs = {name: self._cost_of_fact(step, name, context, reasons) for name in reasons.cited}
        cost += sum(costs.values())
        if limit + MARGIN < cost <= limit + MARGIN + FAMILIAR:
            # One fact that has been worked with before is familiar too.
            dear = {name for name, own in costs.items() if own == 1}
            is_bold = step.goal is not None or dear.intersection(self._theorem.facts)
            if is_bold and dear.intersection(self._theorem.laws):
                return False
            earlier = (
                s for s in self._page.taken if s is not step and dear.intersection(s.reasons.cited)
            )
            return any(map(self._page.is_work, earlier))
        return cost <= limit + MARGIN

    def out_of_sight(self, step: Step, reasons: Reasons) -> int:
        """How many facts a step uses that have a name which is nowhere to be seen."""
        above = next((result for result in reasons.results if result in step.above), None)
        context = above.claim.sides if above else None
        facts = (name for name in reasons.cited if name in self._theorem.facts)
        return sum(self._cost_of_fact(step, name, context, reasons) == 1 for name in facts)

    def _cost_of_result(self, step: Step, result: Result, context: Equation | None) -> float:
        if not beyond_one(result) and self._page.is_substituted(step, result.claim.sides, context):
            return SUBSTITUTED
        return 1 + beyond_one(result) if result.is_packed or result.copies else FAMILIAR

    def _cost_of_fact(
        self, step: Step, name: str, context: Equation | None, reasons: Reasons
    ) -> float:
        if self._page.is_shown(step, name, reasons):
            return SUBSTITUTED if name in self._theorem.facts else FAMILIAR
        if step.goal is None and self._is_put_in_by_name(step, name):
            return FAMILIAR
        in_sight = self._forms.names_in([*step.claim.sides, *(context or ())])
        for equation in self._prover.equations([name]):
            names = self._forms.names_in(equation) - set(self._theorem.counts.values())
            is_definition = equation[0].op == "name" or self._page.is_unfolded(step, equation)
            if (is_definition or name in self._page.restated) and names <= in_sight:
                return FAMILIAR
            if equation[0].text in in_sight and self._page.names_a_sum(equation, name, reasons):
                return FAMILIAR
        return 1

    def _is_put_in_by_name(self, step: Step, name: str) -> bool:
        """As in "plugging in the intercept", before a step that has all of that definition."""
        words = step.line.words[-120:]
        if len(name) < 4 or name not in words or not cues.PUTS_IN.search(words):
            return False
        names, defined = step.claim.names(), self._theorem.fact_defining
        return any(
            left.op == "name"
            and all(x in names or defined.get(x, "#") in words for x in right.names())
            for left, right in self._prover.equations([name])
        )


def beyond_one(result: Result) -> float:
    """What a result that only bundles facts costs for those after the first."""
    if result.copies:
        return len(result.copies) - 1
    return FAMILIAR * (len(result.support) - 1) if result.is_packed else 0
