"""What a proof puts in sight: which uses of facts and results its steps display."""

from __future__ import annotations

from linlab.proofs.algebra.prover import Prover
from linlab.proofs.checking.forms import Forms, has_log, operands_of, terms_of
from linlab.proofs.checking.goals import Goals
from linlab.proofs.checking.steps import Reasons, Result, Step, rests_on
from linlab.proofs.syntax.tree import Claim, Equation, Node, outline

_MAX_FORMS = 6


class Page:
    """`taken` holds the sound steps so far, and `restated` the student's versions of each fact."""

    def __init__(self, prover: Prover, goals: Goals) -> None:
        self.forms = Forms(prover)
        self.taken: list[Step] = []
        self.restated: dict[str, list[Equation]] = {}
        self._prover = prover
        self._goals = goals
        self._theorem = prover.theorem
        self._cleared_facts: dict[str, list[Equation]] = {}
        self._seen: dict[tuple[Step, Equation, Equation | None, bool], bool] = {}

    def note(self, step: Step) -> None:
        """Takes a sound step as being on the page."""
        self.taken.append(step)

    def note_copy(self, result: Result) -> None:
        for fact in result.copies:
            self.restated.setdefault(fact, []).append(result.claim.sides)
            del self.restated[fact][:-_MAX_FORMS]

    def hidden(self, step: Step, is_whole_job: bool = False) -> int:
        """How many facts and laws a step uses without displaying them.

        Giving a sum its name counts only in a step that does a goal's whole job.
        """
        reasons = step.reasons
        uses_law = any(name in self._theorem.laws for name in reasons.cited)
        names = set(reasons.cited).union(*(result.copies for result in reasons.results))

        def is_shown(name: str) -> bool:
            facts = self._prover.equations([name])
            return (
                self.is_shown(step, name, reasons, uses_law)
                or (uses_law and any(self.is_unfolded(step, fact) for fact in facts))
                or (not is_whole_job and any(self.names_a_sum(e, name, reasons) for e in facts))
            )

        return sum(not is_shown(name) for name in sorted(names))

    def is_work(self, step: Step) -> bool:
        """Whether the step does more than copy, add up or substitute what is given."""
        if step.copies or step.is_packed:
            facts = self._prover.equations(sorted(step.copies))
            return any(map(has_log, facts)) and not has_log(step.claim.sides)
        return any(name in self._theorem.laws for name in step.reasons.cited) or bool(
            self.hidden(step)
        )

    def unseen_names(self, step: Step, reasons: Reasons) -> int:
        """How many names of the facts that a step uses stand nowhere on the page."""
        seen = set(self._theorem.counts.values()).union(
            *(s.claim.names() for s in [*self.taken, step])
        )
        used = sorted(set().union(*(other.reasons.cited for other in self.taken)))
        seen.update(left.text for left, _ in self._prover.equations(used))
        groups = (self._prover.equations([name]) for name in reasons.cited)
        return sum(
            min((len(Claim(e).names() - seen) for e in group), default=0) for group in groups
        )

    def unmentioned(self, step: Step, reasons: Reasons, words: str) -> set[str]:
        """The facts of a step that define no name, and that nothing on the page has."""
        unnamed = {
            name
            for name in self._theorem.facts.keys() & reasons.cited
            if all(left.op != "name" for left, _ in self._prover.equations([name]))
            and name[:6].lower() not in words.lower()
        }
        for other in self.taken:
            if unnamed & other.support and step not in rests_on([other]):
                unnamed -= other.support
        return {name for name in sorted(unnamed) if not self.is_shown(step, name, reasons)}

    def is_definition(self, claim: Claim) -> bool:
        """Whether a claim gives a name as a fact defines it, up to algebra."""
        name, body = (side.meaning() for side in claim.sides)
        fact = self._theorem.fact_defining.get(name.text, "")
        return name.op == "name" and any(
            left.text == name.text and self.forms.form(right) == self.forms.form(body)
            for left, right in self._prover.equations([fact])
        )

    def quotes(self, step: Step, facts: set[str]) -> bool:
        """Whether a side of one of these facts is written in a step."""
        parts = set().union(*map(self.forms.parts_of, step.claim.sides))
        sides = (side for fact in self._prover.equations(sorted(facts)) for side in fact)
        return any(self.forms.form(s) in parts for s in sides if not self.forms.is_constant(s))

    def spells_out(self, claim: Claim, support: frozenset[str]) -> bool:
        """Whether one side of a claim has both sides of each of these facts, as a mere sum does."""
        if len(support) < 2 and not any(map(self.forms.is_constant, claim.sides)):
            return False
        groups = [self._prover.equations([name]) for name in sorted(support)]
        names = claim.names()
        if not all(any(Claim(fact).names() <= names for fact in group) for group in groups):
            return False
        forms = [
            [{self.forms.form(s) for s in fact if not self.forms.is_constant(s)} for fact in group]
            for group in groups
        ]
        return any(
            all(any(fact <= parts for fact in group) for group in forms)
            for parts in map(self.forms.parts_of, claim.sides)
        )

    def is_shown(self, step: Step, name: str, reasons: Reasons, unfolding: bool = False) -> bool:
        """Whether the step displays its use of a fact or a law, beside the lines it uses."""
        # A fact that is only copied out is not thereby put to use in sight.
        results = [r for r in reasons.results if name not in r.copies and not r.is_bundle]
        defines = all(left.op == "name" for left, _ in self._prover.equations([name]))
        if not defines and self._goals.is_stated_somehow(step):
            results = [result for result in results if not result.copies]
        identities = (r for r in step.above if len(set(map(outline, r.claim.sides))) > 1)
        results += [result for result in identities if result.support.issubset(self._theorem.laws)][
            :1
        ]
        contexts = [result.claim.sides for result in results]
        # A fact that has been multiplied out may show what another one names.
        for other in reasons.cited if defines and not unfolding else ():
            forms = self.restated.get(other, []) if other != name else []
            contexts += [form for form in forms if len(terms_of(form[1])) > 2][-1:]
        if any(self._shows(step, name, sides, unfolding) for sides in [None, *contexts]):
            return True
        if len(contexts) < 2 or unfolding:
            return False
        # A name may gather terms from several lines.
        written = set().union(*(self.forms.parts_of(side) for sides in contexts for side in sides))
        return any(
            left.text in step.claim.names()
            and written.issuperset(map(self.forms.form, terms_of(right)))
            for left, right in self._prover.equations([name])
        )

    def is_substituted(
        self, step: Step, premise: Equation, context: Equation | None, unfolding: bool = False
    ) -> bool:
        """Whether one side of the premise is written where the other was.

        With `unfolding`, the right side must be put in, and the result be more than a side of a
        fact or a goal.
        """
        key = (step, premise, context, unfolding)
        if key not in self._seen:
            left, right = (self.forms.parts_of(side) for side in step.claim.sides)
            before = set().union(*map(self.forms.parts_of, context or ()))
            changes = [(left, right), (before, (left | right) - before)]
            old, new = (
                None if self.forms.is_constant(side) else self.forms.form(side) for side in premise
            )
            swaps = [(old, new)]
            if not unfolding:
                swaps.append((new, old))
            elif self.forms.is_given(step.claim.sides[1]):
                swaps = []
            self._seen[key] = any(
                (was in earlier and now in later) if was and now else (was in earlier - later)
                for was, now in swaps
                for earlier, later in changes
            )
        return self._seen[key]

    def is_unfolded(self, step: Step, fact: Equation) -> bool:
        """Whether a step short of the goal starts from the variance that a fact defines."""
        is_about_it = self.forms.form(fact[0]) == self.forms.form(step.claim.sides[0])
        return fact[0].op in ("Var", "Cov") and is_about_it and step.goal is None

    def names_a_sum(self, definition: Equation, own: str, reasons: Reasons) -> bool:
        """As `xbar = sum(x_i)/n` does, beside another fact that has `sum(x_i)`."""
        prover = self._prover

        def sums(equations: list[Equation]) -> set[int | str]:
            found = prover.quantities(*map(prover.difference, equations))
            return {
                q for q in found if isinstance(q, int) and prover.algebra.atoms[q].kind == "moment"
            }

        used = set(reasons.cited).union(*(result.copies for result in reasons.results))
        others = prover.equations(sorted(used - {own}))
        named = sums([definition])
        return (
            definition[0].op == "name"
            and len(named) == 1
            and named <= sums([e for e in others if e[0].op != "name"])
        )

    def _shows(
        self, step: Step, name: str, context: Equation | None, unfolding: bool = False
    ) -> bool:
        """Whether the step displays its use of a fact or a law."""
        if name == "linearity":
            return self._is_split(step, context)
        stated = self._prover.given([name], (), step.claim.sides, 1)
        forms = [*stated, *self.restated.get(name, ())]
        forms = [form for form in forms if form is not step.claim.sides]
        if any(self.is_substituted(step, e, context, unfolding) for e in self._cleared(name)):
            return True
        if not unfolding and any(self._is_written_out(step, form) for form in forms):
            return True
        if not unfolding and any(self._is_summed(step, form, context) for form in stated):
            return True
        return any(self.is_substituted(step, form, context, unfolding) for form in forms)

    def _cleared(self, name: str) -> list[Equation]:
        """A fact `s^2 = Q/(n - 1)` as `s^2 (n - 1) = Q`, in which form it is often put in."""
        if name not in self._cleared_facts:
            self._cleared_facts[name] = [
                (Node("mul", (left, right.args[1].args[0])), right.args[0])
                for left, right in self._prover.equations([name])
                if left.op == "pow" and [factor.op for factor in right.args] == ["sum", "over"]
            ]
        return self._cleared_facts[name]

    def _is_summed(self, step: Step, premise: Equation, context: Equation | None) -> bool:
        """Whether a step names the sum of a term that is in sight, as in a line about one
        observation.
        """
        name, total = premise
        if total.op == "mul" and [factor.op for factor in total.args] == ["sum", "over"]:
            # A mean square, unlike a plain mean, whose term stands in nearly every line.
            total = total.args[0] if total.args[0].args[0].args else total
        if total.op != "sum" or name.op not in ("name", "pow") or not name.names():
            return False
        if name.names()[0] not in step.claim.names():
            return False
        if context is None:
            # The term may stand inside a longer sum, on the step's other side.
            sums = (node for side in step.claim.sides for node in side.walk() if node.op == "sum")
            places = [body for node in sums if (body := node.args[0].meaning()).op == "add"]
            places = places if step.goal is None and total.args[0].args else []
        else:
            # A line about one group may have sums within it.
            inner = self._theorem.vocabulary.outer_of.keys() - {total.text}
            sums = (node for side in context for node in side.walk() if node.op == "sum")
            places = [*context] if all(node.text in inner for node in sums) else []
        return any(self.forms.form(total.args[0]) in self.forms.parts_of(side) for side in places)

    def _is_written_out(self, step: Step, premise: Equation) -> bool:
        """Whether a definition stands inside the step, in place of a name that another fact has."""
        name, body = premise
        sides = step.claim.sides
        if name.op == "diff" and body.op == "diff":
            return step.goal is None and any(
                self.forms.form(body) in self.forms.parts_of(s) for s in sides
            )
        if self.forms.is_constant(name) or not body.meaning().args or self.forms.is_constant(body):
            return False
        # What the goal happens to hold, as 11*13*r holds n1 = 11*r, is copied from there.
        printed = (side for goal in self._theorem.goals for side in goal.equation)
        if any(self.forms.form(body) in self.forms.parts_of(side) for side in printed) and (
            step.goal is not None or self._goals.is_rearranged(step.claim)
        ):
            return False
        return any(
            self.forms.form(body) in self.forms.parts_of(side) - {self.forms.form(side)}
            for side in sides
        )

    def _is_split(self, step: Step, context: Equation | None) -> bool:
        """Whether a sum or an expectation is written out term by term."""
        prover, sides = self._prover, step.claim.sides
        for whole, other in (sides, sides[::-1]):
            for node in whole.walk():
                body = node.args[0].meaning() if node.op in ("sum", "E") else node
                is_above = body is not node and self.forms.form(body) in map(
                    self.forms.form, context or ()
                )
                if is_above and any(side.meaning().op == "add" for side in context or ()):
                    return True
                if body is node or body.op != "add":
                    continue
                terms = [t for t in operands_of(other, "add") if not self.forms.is_constant(t)]
                if len(terms) >= max(len(body.args) - 1, 2):
                    return True
                spread = [side for side in context or () if side.meaning().op == "add"]
                if prover.form(node) in map(prover.form, spread):
                    return True
        return False
