"""A theorem compiled once: what every check of it starts from."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from itertools import combinations

from linlab.proofs.algebra.elimination import Elimination
from linlab.proofs.algebra.gaps import SIGN_OF
from linlab.proofs.algebra.inequalities import claim_follows
from linlab.proofs.algebra.polynomials import GENERATORS
from linlab.proofs.algebra.prover import Prover
from linlab.proofs.algebra.ring import ONE, Frac, constant
from linlab.proofs.algebra.scalars import Algebra
from linlab.proofs.algebra.signs import (
    NONNEGATIVE,
    NULL,
    POSITIVE,
    Solution,
)
from linlab.proofs.faults import Fault, Meter
from linlab.proofs.numeric.cases import Values
from linlab.proofs.numeric.probes import Probes, Tester, find_probes
from linlab.proofs.numeric.sampling import Constraints, sample
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem, links
from linlab.proofs.syntax.tree import Claim, Node

AUTHOR_BUDGET = 20_000_000
_COPIES_BUDGET = 200_000


class CompiledTheorem:
    """Raises ValueError, with the cause, on a definition that makes no sense."""

    def __init__(self, theorem: ParsedTheorem, budget: int = AUTHOR_BUDGET) -> None:
        self.theorem = theorem
        self.assumed: list[tuple[Frac, int]] = []
        self.solution: Solution = []
        algebra = Algebra(
            Meter(budget), theorem.counts, theorem.vocabulary.outer_of, theorem.independent
        )
        try:
            self._learn_signs(Prover(theorem, algebra))
        except Fault as fault:
            raise ValueError(f"In the facts or assumptions: {fault.message}") from None
        except ZeroDivisionError:
            raise ValueError("The facts make a divisor zero.") from None
        # Evaluated afresh, since more signs are known now.
        self._base = Prover(theorem, algebra)
        for text, (equation, _) in theorem.written:
            try:
                for side in equation:
                    self._base.evaluator().define(side, text)
                for withheld in (frozenset[str](), self._base.withheld(())):
                    self._base.difference(equation, withheld)
            except Fault as fault:
                raise ValueError(f"In `{text}`: {fault.message}") from None
        if not theorem.abstract:
            # Worked out once here, they are shared by every check.
            with suppress(Fault):
                self._base.premises(
                    self._base.given(theorem.facts, (), theorem.goals[0].equation, 1)
                )
        self._decide_copies()

    def _decide_copies(self) -> None:
        """Most proofs copy out some facts, either way round."""
        prover = self.prover(_COPIES_BUDGET)
        with suppress(Fault), prover.decisions.of_statement():
            for name in self.theorem.facts:
                for equation in prover.equations([name]):
                    prover.follows(equation, [name])
                    prover.follows((equation[1], equation[0]), [name])

    def prover(self, budget: int) -> Prover:
        return self._base.fork(budget)

    def _learn_signs(self, prover: Prover) -> None:
        algebra, theorem = prover.algebra, self.theorem
        self.assumed = [(count, POSITIVE) for count in algebra.counts.values()]
        for size in (name for name in theorem.vocabulary.latex if name in theorem.sizes):
            value = prover.evaluator().value(Node("name", (), text=size))
            if isinstance(value, Frac) and size not in theorem.counts.values():
                self.assumed.append((value, POSITIVE))
        for count, sign in self.assumed:
            algebra.signs.assume(count, sign)
        for assumption in theorem.assumptions:
            for (left, right), relation in links(assumption):
                for withheld in {frozenset[str](), prover.withheld(())}:
                    value = prover.difference((left, right), withheld)
                    if not isinstance(value, Frac):
                        raise ValueError("An assumption compares numbers, not matrices.")
                    self.assumed.append((value, SIGN_OF[relation]))
                    algebra.signs.assume(value, SIGN_OF[relation])
        facts = [
            equation
            for equation in prover.equations(theorem.facts)
            if (not theorem.abstract or isinstance(prover.difference(equation), Frac))
            and all(node.op != "diff" for side in equation for node in side.walk())
        ]
        premises = prover.premises(facts)
        lefts = [prover.evaluator().value(left) for left, _ in facts]
        defined = {
            atom
            for value in lefts
            if isinstance(value, Frac)
            for atom in algebra.degrees(value.num)
            if value.num == GENERATORS[atom]
        }
        defined |= {a for a, atom in enumerate(algebra.atoms) if "[" in atom.name}
        symbols = {a for a, atom in enumerate(algebra.atoms) if atom.kind == "symbol"}
        signed = {a for value, _ in self.assumed for a in algebra.degrees(value.num)} & symbols
        counts = {a for count in algebra.counts.values() for a in algebra.degrees(count.num)}
        # Signs show either in terms of the quantities assumed positive, or in terms of the data.
        by_signed = Elimination(algebra).solve(premises, last=signed)
        algebra.signs.learn(by_signed, self.assumed)
        not_symbols = set(range(len(GENERATORS))) - symbols
        self.solution = Elimination(algebra).solve(premises, defined, not_symbols | counts)
        algebra.signs.learn(self.solution, self.assumed)
        for index, count in algebra.counts.items() if not algebra.outer_of else ():
            strict = (value for value, sign in self.assumed if not sign & NULL)
            if any(self._is_zero_for_one_term(algebra, index, value) for value in strict):
                algebra.signs.assume(algebra.subtract(count, constant(2)), NONNEGATIVE)

    def _is_zero_for_one_term(self, algebra: Algebra, index: str, value: Frac) -> bool:
        """As Sxx is, so that Sxx > 0 takes at least two observations."""
        with suppress(ZeroDivisionError):
            for atom, replacement in self.solution:
                value = algebra.substitute(value, atom, replacement)
            for atom in sorted(algebra.reach(value.num), reverse=True):
                kind, name, args, _, _ = algebra.atoms[atom]
                if kind == "moment" and name == index:
                    value = algebra.substitute(value, atom, args[0])
            (count,) = algebra.degrees(algebra.counts[index].num)
            return algebra.substitute(value, count, ONE).num.is_zero
        return False

    @cached_property
    def needs(self) -> list[list[frozenset[str]]]:
        """For each goal, the smallest sets of facts and laws from which it follows.

        A goal that takes an idea, as an inequality does, gets the facts that it cannot do without.
        """
        goals = [goal.claim for goal in self.theorem.goals]
        return [self._smallest_sets(goal) or self._vital(goal) for goal in goals]

    def _vital(self, goal: Claim) -> list[frozenset[str]]:
        theorem = self.theorem
        if goal.relation != "=":
            return [frozenset(theorem.citable)]
        if not (theorem.abstract or theorem.functions) or not self.probes:
            return []
        found = Tester(self.prover(AUTHOR_BUDGET), self.probes).signature(goal.sides)
        return [found.needs | self.probes.redundant] if found.holds else []

    def _smallest_sets(self, goal: Claim) -> list[frozenset[str]]:
        names = self.theorem.citable

        def enough(cited: list[str]) -> bool:
            try:
                return claim_follows(self.prover(AUTHOR_BUDGET // 20), goal, cited)
            except Fault:
                return False

        if not enough(names):
            return []
        vital = [name for name in names if not enough([n for n in names if n != name])]
        optional = [name for name in names if name not in vital]
        found: list[frozenset[str]] = []
        for size in range(len(optional) + 1):
            for extra in combinations(optional, size):
                cited = [*vital, *extra]
                if not any(smaller <= set(cited) for smaller in found) and enough(cited):
                    found.append(frozenset(cited))
        return found

    @cached_property
    def examples(self) -> Values:
        """Cases in which all the facts and assumptions hold; none if none was found."""
        try:
            return sample(self.prover(10 * AUTHOR_BUDGET), Constraints(self.assumed, self.solution))
        except Fault:
            return {}

    @cached_property
    def probes(self) -> Probes | None:
        """The cases that steer the search for what a line uses; None if none were found."""
        constraints = Constraints(self.assumed, self.solution)
        try:
            return find_probes(self.prover(10 * AUTHOR_BUDGET), constraints, self.examples)
        except Fault:
            return None
