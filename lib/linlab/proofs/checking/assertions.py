"""Tells a step that is only asserted from one that is shown, where both are within the limit."""

from dataclasses import replace

from linlab.proofs.algebra.inequalities import claim_follows
from linlab.proofs.algebra.prover import Prover
from linlab.proofs.checking.first_steps import is_verbatim
from linlab.proofs.checking.forms import has_operation, operands_of, unpadded
from linlab.proofs.checking.goals import Goals
from linlab.proofs.checking.page import Page
from linlab.proofs.checking.step_size import StepSize
from linlab.proofs.checking.steps import Reasons, State, Step
from linlab.proofs.checking.unfolded_goals import asserts_unfolded_goal
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.tree import Claim, Node, is_squared, outline


class Assertions:
    """`text` is the whole proof, in which a fact may be named."""

    def __init__(self, prover: Prover, page: Page, size: StepSize, goals: Goals, text: str) -> None:
        self._prover = prover
        self._page = page
        self._size = size
        self._goals = goals
        self._text = text

    def is_only_asserted(self, step: Step, reasons: Reasons, earlier: list[Step]) -> bool:
        if self._withholds(step, reasons) or self._splits_dependent_terms(step, reasons):
            return True
        if reasons.cited and (
            self._drops_cross_term(step, reasons) or self.skips_a_covariance(step, reasons)
        ):
            return True
        if reasons.cited and (
            self._is_argued_roughly(step, reasons) or self._drops_a_random_term(step, reasons)
        ):
            return True
        if asserts_unfolded_goal(self._prover, self._page, step, reasons):
            return True
        is_goal, last = self._is_as_printed(step), step.claim.sides[1]
        if is_goal and self._skips_a_derivative(step, reasons):
            return True
        if is_goal and (self._undoes_a_factor(step) or self._inverts_unseen(step, reasons)):
            return True
        ends_at_goal = is_goal or (bool(last.args) and self._page.forms.is_goal_side(last))
        if not reasons.results:
            if is_goal:
                return self._is_bare_goal(step, earlier)
            return ends_at_goal and self._hides_two_facts(step, reasons)
        if is_goal and (
            self._hides_two_facts(step, reasons) or self._expands_unseen(step, reasons)
        ):
            return True
        if (
            reasons.cited
            and (ends_at_goal or self._goals.is_rearranged(step.claim))
            and self._rests_on_unseen(step, reasons)
        ):
            return True
        return is_goal and self._is_waved_through(step, reasons)

    def _withholds(self, step: Step, reasons: Reasons) -> bool:
        """As in "it is well known that", before a step that uses a fact out of sight."""
        line = step.line
        words = (line.link or line.words)[-200:].rpartition(". ")[2]
        if cues.OBVIOUS.search(words) and _takes_variance(step, reasons):
            return len(reasons.cited) > 1
        if not cues.WITHHOLDS.search(words) and not cues.WISHES.search(line.around):
            return False
        is_several = len(reasons.cited) + len(reasons.results) > 1
        if is_several and self._size.out_of_sight(step, reasons):
            return True
        is_copy = is_verbatim(self._prover, step.claim)
        return not is_copy and self._page.hidden(replace(step, reasons=reasons)) > 0

    def _is_argued_roughly(self, step: Step, reasons: Reasons) -> bool:
        """Whether a step that hides a fact is drawn from an approximation or, though nothing is
        random, from chance.
        """
        line, theorem = step.line, self._prover.theorem
        words = line.words[-200:]
        is_exact = not theorem.vocabulary.random and not theorem.shapes and not theorem.functions
        is_rough = cues.ROUGHLY.search(words) or (
            is_exact and cues.BY_CHANCE.search(words) and cues.CROSS_TERM.search(words)
        )
        return bool(is_rough and cues.DRAWS.search(line.opening)) and (
            self._page.hidden(replace(step, reasons=reasons)) > 0
        )

    def _splits_dependent_terms(self, step: Step, reasons: Reasons) -> bool:
        """Whether a variance is taken term by term, though each term holds ȳ and no line has
        shown why that does no harm.
        """
        theorem = self._prover.theorem
        if not theorem.independent or not reasons.cited:
            return False
        shared = theorem.vocabulary.random - theorem.vocabulary.index_of.keys()

        before, after = (
            [node.args[0].meaning() for node in side.walk() if node.op == "Var"]
            for side in step.claim.sides
        )
        is_split = all(inside.op == "name" and inside.text not in shared for inside in after)
        if not is_split or not any(shared.intersection(inside.names()) for inside in before):
            return False
        used = [*self._prover.equations(reasons.cited), *(r.claim.sides for r in reasons.results)]
        sides = (side for equation in [step.claim.sides, *used] for side in equation)
        sums = (node for side in sides for node in side.walk() if node.op == "sum")
        facts = {theorem.fact_defining.get(name) for s in sums for name in shared & {*s.names()}}
        worked = (
            other.support
            for other in self._page.taken
            if not is_verbatim(self._prover, other.claim)
        )
        return bool(facts.intersection(reasons.cited).difference(*worked))

    def _drops_a_random_term(self, step: Step, reasons: Reasons) -> bool:
        """Whether ȳ leaves a variance by the mean of the x_i, which no line or word has used."""
        theorem, sides = self._prover.theorem, [side.meaning() for side in step.claim.sides]
        if not theorem.independent or any(side.op != "Var" for side in sides):
            return False
        shared = theorem.vocabulary.random - theorem.vocabulary.index_of.keys()
        means = {fact for name, fact in theorem.fact_defining.items() if name.endswith("bar")}
        worked = (s.support for s in self._page.taken if not is_verbatim(self._prover, s.claim))
        return (
            shared.isdisjoint(sides[1].names())
            and bool(means.intersection(reasons.cited).difference(*worked))
            and not cues.VANISHES.search(self._text)
        )

    def _drops_cross_term(self, step: Step, reasons: Reasons) -> bool:
        """Whether a proof opens by splitting its goal's square in two, with no word of the rest."""
        chain = [s for r in step.above[:1] for s in r.steps if s.chain == step.chain] or [step]
        start, (whole, split) = chain[0].claim.sides[0], step.claim.sides
        terms = operands_of(split, "add")
        return (
            len(terms) == 2
            and all(map(_is_square, terms))
            and (self._names_one_term(whole.meaning()) or _is_square(whole))
            and self._is_opening()
            and self._page.forms.is_goal_side(start)
            and not cues.VANISHES.search(self._text)
            and self._page.hidden(replace(step, reasons=reasons)) > 0
        )

    def skips_a_covariance(self, step: Step, reasons: Reasons) -> bool:
        """Whether the covariance of two statistics is left out with no word, or just called 0."""
        theorem = self._prover.theorem
        whole, split = step.claim.sides
        if self._asserts_no_covariance(step, reasons):
            return True
        if whole.meaning().op != "Var" or not any(reasons):
            return False
        # The terms of an independent sequence have no covariance to speak of.
        terms = (node.args[0].meaning() for node in split.walk() if node.op == "Var")
        statistics = {outline(n) for n in terms if n.text not in theorem.vocabulary.index_of}
        if len(statistics) < 2 or cues.COVARIANCE.search(self._text):
            return False
        facts = self._prover.equations(self._page.unmentioned(step, reasons, self._text))
        return bool(theorem.independent) or any(not right.names() for _, right in facts)

    def _asserts_no_covariance(self, step: Step, reasons: Reasons) -> bool:
        """Whether a covariance is said to be zero, by several facts, and no line shows why."""
        left, right = (side.meaning() for side in step.claim.sides)
        if left.op != "Cov" or right.names() or len(reasons.cited) < 2 or step.line.cites:
            return False
        return not step.line.has_reason_in_words and not any(
            other.claim.sides[0].meaning().op == "Cov" or not other.claim.sides[1].names()
            for other in self._page.taken
            if other.claim.relation == "="
        )

    def _names_one_term(self, node: Node) -> bool:
        """Unlike a name that is defined as a sum of two squares."""
        facts = self._prover.equations(self._prover.theorem.facts)
        bodies = (body for name, body in facts if name.op == "name" and name.text == node.text)
        return node.op == "name" and not any(
            len(terms := operands_of(body, "add")) == 2
            and all(map(_is_square, terms))
            and all(term.op != "sum" for term in terms)
            for body in bodies
        )

    def _is_opening(self) -> bool:
        return sum(not step.copies for step in self._page.taken) < 2

    def _hides_two_facts(self, step: Step, reasons: Reasons) -> bool:
        """The goal's side can be copied, so a step to it with little before must show its way."""
        if not self._is_opening():
            return False
        facts = [name for name in reasons.cited if name in self._prover.theorem.facts]
        return len(facts) > 1 and sum(not self._page.is_shown(step, n, reasons) for n in facts) > 1

    def _expands_unseen(self, step: Step, reasons: Reasons) -> bool:
        """Whether a step puts a definition into squares and multiplies them out, all unseen."""
        sides = (side for result in reasons.results for side in result.claim.sides)
        squares = (n for side in sides for n in side.walk() if n.op == "pow")
        inside = {x for n in squares if n.args[0].meaning().op == "add" for x in n.names()}
        facts = {self._prover.theorem.fact_defining.get(x) for x in inside - step.claim.names()}
        return self._is_opening() and any(
            name in facts and not self._page.is_shown(step, name, reasons) for name in reasons.cited
        )

    def _inverts_unseen(self, step: Step, reasons: Reasons) -> bool:
        """Whether a step needs a fact's inverse beside other facts, and no line has either."""
        seen = set().union(*(other.support for other in self._page.taken))
        facts = self._prover.equations(name for name in reasons.cited if name not in seen)
        claims = (other.claim for other in [*self._page.taken, step])
        return (
            len(reasons.cited) > 1
            and any(has_operation(fact, "inv") for fact in facts)
            and not any(has_operation(claim.sides, "inv") for claim in claims)
        )

    def _skips_a_derivative(self, step: Step, reasons: Reasons) -> bool:
        """Whether a goal needs the derivative by a variable that no line or word takes up."""
        prover, theorem = self._prover, self._prover.theorem
        if set(reasons.cited).isdisjoint(theorem.facts_at_point):
            return False
        sides = (side for other in self._page.taken for side in other.claim.sides)
        taken = {node.text for side in sides for node in side.walk() if node.op == "diff"}
        said = step.line.words[-200:] + step.line.around
        if not taken or step.line.cites or cues.DIFFERENTIATES.search(said):
            return False
        zeros = [e for e in prover.equations(theorem.facts_at_point) if e[0].text in taken]
        zeros += [result.claim.sides for result in reasons.results]
        defining = theorem.citable_everywhere
        return not prover.follows(step.claim.sides, defining, zeros)

    def _is_as_printed(self, step: Step) -> bool:
        """Whether a step states a goal, perhaps padded or dressed up, and shows no working."""
        if step.goal is None:
            return self._goals.is_dressed_up(step.claim)
        both = step.claim.sides, self._prover.theorem.goals[step.goal].equation
        own, printed = (sum(len(outline(unpadded(s))) for s in sides) for sides in both)
        return own <= printed + 3

    def _undoes_a_factor(self, step: Step) -> bool:
        """Whether the line above is the step squared, or times something, and does not give it.

        The facts may give the step by another way, but that is not the way that was written.
        """
        prover = self._prover
        if not step.above or prover.theorem.shapes:
            return False
        above = step.above[0].claim
        if {above.relation, step.claim.relation} != {"="}:
            return False
        (premise, *_), (target, *_) = prover.zeros(above.sides), prover.zeros(step.claim.sides)
        is_multiple = bool(premise and target) and prover.algebra.gcd(premise, target) in (
            target,
            -target,
        )
        return is_multiple and not prover.follows(
            step.claim.sides, prover.theorem.laws, [above.sides]
        )

    def _is_bare_goal(self, step: Step, earlier: list[Step]) -> bool:
        """Whether a goal that the facts give at once is announced, or repeats a refused step."""
        said = (cues.ANNOUNCES, cues.OBVIOUS, cues.WITHHOLDS, cues.SUPPOSES)
        if any(cue.search(step.line.opening) for cue in said):
            return True
        is_opening = all(other.state != State.FOLLOWS for other in earlier)
        if is_opening and earlier and earlier[-1].goal is not None:
            return True
        refused = [s.claim for s in earlier if s.state == State.TOO_BIG and s.goal is None]
        return any(claim_follows(self._prover, step.claim, (), [claim]) for claim in refused[-3:])

    def _rests_on_unseen(self, step: Step, reasons: Reasons) -> bool:
        page = self._page
        return (
            max(page.unseen_names(step, reasons), len(page.unmentioned(step, reasons, self._text)))
            > 1
        )

    def _joins_copies(self, reasons: Reasons) -> bool:
        """Whether a step draws on too many facts, which the page has only copied or put in."""
        facts = set(reasons.cited).union(*(result.support for result in reasons.results))
        return (
            len(reasons.results) > 1
            and len(facts) > self._prover.theorem.limit
            and all(step.copies for step in self._page.taken)
        )

    def _is_waved_through(self, step: Step, reasons: Reasons) -> bool:
        """Whether a goal is called obvious, or has nothing of its own behind it."""
        is_called_so = any(c.search(step.line.opening) for c in (cues.OBVIOUS, cues.WITHHOLDS))
        is_doubtful = is_called_so or _takes_variance(step, reasons) or self._joins_copies(reasons)
        if is_doubtful and self._page.hidden(replace(step, reasons=reasons)):
            return True
        on_other_goals = all(self._goals.stated_by(r.claim) is not None for r in reasons.results)
        return on_other_goals and self._size.out_of_sight(step, reasons) > 1


def _is_square(node: Node) -> bool:
    """Whether an expression is a square, or a weighted sum or mean of squares."""
    node = node.meaning()
    if node.op in ("sum", "E", "mul"):
        return _is_square(node.args[-1])
    return is_squared(node)


def _takes_variance(step: Step, reasons: Reasons) -> bool:
    """Whether a step finds a variance from results that hold none, which is a proof in itself."""

    def operations(claim: Claim) -> set[str]:
        return {node.op for side in claim.sides for node in side.walk()}

    used = set().union(*(operations(r.claim) for r in reasons.results if not r.copies))
    return "Var" in operations(step.claim) and not used & {"Var", "Cov", "E"}
