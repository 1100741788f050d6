"""Finds a proof that leaves its derivative, logarithm or inverse for the checker to work out."""

from collections.abc import Iterable
from itertools import takewhile

from linlab.proofs.algebra.prover import Prover
from linlab.proofs.checking.forms import has_log, has_operation, operands_of, terms_of
from linlab.proofs.checking.goals import Goals
from linlab.proofs.checking.page import Page
from linlab.proofs.checking.steps import Step
from linlab.proofs.syntax.lines import Line
from linlab.proofs.syntax.tree import Node, Outline, outline


class Calculus:
    def __init__(self, prover: Prover, page: Page, goals: Goals, lines: list[Line]) -> None:
        self._lines = lines
        self._prover = prover
        self._theorem = prover.theorem
        self._page = page
        self._forms = page.forms
        self._goals = goals

    def is_skipped(self, used: list[Step]) -> bool:
        """Whether these steps leave to the checker a derivative, the undoing of a logarithm, or
        the inverse of a written matrix.
        """
        return (
            self._undoes_log_unseen(used)
            or self._differentiates_unseen(used)
            or self._inverts_unseen(used)
        )

    def _inverts_unseen(self, used: list[Step]) -> bool:
        """Whether an inverse is solved for its unknowns, and no line multiplies anything out."""
        theorem, equations = self._theorem, self._prover.equations
        if not theorem.explicit:
            return False
        facts = {n for n in theorem.facts if any(has_operation(e, "inv") for e in equations([n]))}
        if self._writes_down_the_solution(used):
            return True
        solving = [s for s in used if s.support & facts and not has_operation(s.claim.sides, "inv")]
        return (
            bool(solving)
            and all(any(map(self._forms.is_goal_side, step.claim.sides)) for step in solving)
            and self._forms.has_no_new_sum(step.claim for step in self._page.taken)
        )

    def _writes_down_the_solution(self, used: list[Step]) -> bool:
        """Whether the only step that gets rid of an inverse goes from its name to a goal's side."""
        inverting = [
            step
            for step in self._page.taken
            if not step.copies and len({side.has("inv") for side in step.claim.sides}) > 1
        ]
        if len(inverting) != 1 or inverting[0] not in used:
            return False
        named, solution = inverting[0].claim.sides
        entries = (n for n in solution.walk() if n.op == "row")
        if named.has("matrix"):
            return False
        return any(row.args[0].args and self._forms.is_goal_side(row.args[0]) for row in entries)

    def _differentiates_unseen(self, used: list[Step]) -> bool:
        """Whether a goal rests on a derivative, and no line has more than the statement's terms."""
        defining = {name for name, derived in self._theorem.derived.items() if derived}
        if all(step.support.isdisjoint(self._theorem.facts_at_point) for step in used):
            return False
        if any(map(self._differentiates_a_multiple, used)):
            return False
        # Putting one inner definition into another is no part of differentiating.
        points = self._prover.equations(self._theorem.facts_at_point)
        outer = {
            self._theorem.fact_defining.get(name) for left, _ in points for name in left.names()
        }
        chains = {
            step.chain
            for step in self._page.taken
            if step.support & defining
            and (
                step.support & outer
                or has_operation(step.claim.sides, "diff")
                or self._page.is_work(step)
            )
        }
        steps = (step for step in self._page.taken if step.chain in chains)
        sides = (
            x for s in steps if not self._page.spells_out(s.claim, s.support) for x in s.claim.sides
        )
        return all(
            self._forms.is_constant(side)
            or side.has("diff")
            or self._forms.quotable.issuperset(map(outline, terms_of(side)))
            or self._is_only_scaled(side)
            for side in sides
        )

    def _differentiates_a_multiple(self, step: Step) -> bool:
        """The derivative of a student's own RSS/2 may well be a term of the statement."""
        left, right = step.claim.sides
        return (
            left.op == "diff"
            and left.args[0].op == "abbreviation"
            and left.args[0].meaning().op == "mul"
            and step.support.isdisjoint(self._theorem.facts_at_point)
            and not right.has("diff")
        )

    def _is_only_scaled(self, side: Node) -> bool:
        """Whether an expression is a number times a term of the statement, and no derivative."""
        prover, theorem = self._prover, self._theorem
        factors = (factor for term in terms_of(side) for factor in operands_of(term, "mul"))
        rest = [factor for factor in factors if not self._forms.is_constant(factor)]
        if theorem.abstract or len(rest) != 1 or outline(rest[0]) not in self._forms.quotable:
            return False
        defining = [name for name in theorem.facts if name not in theorem.facts_at_point]
        derivatives = (left for left, _ in prover.equations(theorem.facts_at_point))
        return not any(prover.follows((left, side), defining) for left in derivatives)

    def _undoes_log_unseen(self, used: list[Step]) -> bool:
        """Whether facts with a logarithm are used, and no line does more than quote them."""
        theorem = self._theorem
        if theorem.functions or any(has_log(goal.equation) for goal in theorem.goals):
            return False
        facts = {n for n in theorem.facts if any(map(has_log, self._prover.equations([n])))}
        if not any(step.support & facts for step in used):
            return False
        if any(map(self._goes_on_to_undo_log, used)):
            return False
        chains = {step.chain for step in self._page.taken if step.support & facts}
        return all(
            self._page.spells_out(step.claim, step.support)
            or (step.copies and has_log(step.claim.sides))
            or self._has_part_of_goal(step)
            or self._simplifies_unseen(step)
            or self._is_already_solved(step)
            or self._goals.is_dressed_up(step.claim)
            or all(
                self._forms.is_constant(term) or outline(term) in self._forms.quotable
                for side in step.claim.sides
                for term in terms_of(side)
            )
            for step in self._page.taken
            if step.chain in chains
        )

    def _goes_on_to_undo_log(self, step: Step) -> bool:
        """Whether a step puts in a logarithm, and its chain then has the inside without it."""
        put_in, line = step.claim.sides[1], step.line
        if line not in self._lines or put_in not in line.chain.members:
            return False
        inside = _innermost_sums(node for node in put_in.walk() if node.op == "log")
        rest = takewhile(lambda x: x.chain.continues, self._lines[self._lines.index(line) + 1 :])
        later = line.chain.members[line.chain.members.index(put_in) :]
        later += [member for other in rest for member in other.chain.members]
        return any(inside & _innermost_sums([m]) and not has_log((m, m)) for m in later)

    def _simplifies_unseen(self, step: Step) -> bool:
        """As `1/(1 + exp(-log(p/(1 - p)))) = p` does, by algebra alone."""
        end, subjects = step.claim.sides[1], {g.equation[0].text for g in self._theorem.goals}
        return not step.support and not end.has("add") and subjects.issuperset(end.names())

    def _is_already_solved(self, step: Step) -> bool:
        """As `p = e^z/(1 + e^z)` is: what the goal solves for stands alone, or is not there."""
        if any(has_log(other.claim.sides) and not other.support for other in self._page.taken):
            return False  # the solution has been checked by putting it in
        given = (side for written in self._theorem.written for side in written.equation)
        logs = (node for side in given for node in side.walk() if node.op == "log")
        # Only a name that stands twice in a logarithm has to be solved for.
        uses = ([node.text for node in log.walk() if node.op == "name"] for log in logs)
        inside = {name for names in uses for name in names if names.count(name) > 1}
        names = inside.intersection(goal.equation[0].text for goal in self._theorem.goals)
        sides = (side.meaning() for side in step.claim.sides)
        return bool(names) and all(not s.args or names.isdisjoint(s.names()) for s in sides)

    def _has_part_of_goal(self, step: Step) -> bool:
        """Whether a step only moves about a goal's parts, as in `p*(1 + exp(-z)) = 1`."""
        goals = (side for goal in self._theorem.goals for side in goal.equation)
        own, theirs = _innermost_sums(step.claim.sides), _innermost_sums(goals)
        return bool(own) and own <= theirs and not has_log(step.claim.sides)


def _innermost_sums(sides: Iterable[Node]) -> set[Outline]:
    sums = (node for side in sides for node in side.walk() if node.op == "add")
    return {outline(node) for node in sums if not any(term.has("add") for term in node.args)}
