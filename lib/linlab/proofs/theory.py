"""A theorem compiled once: what every check of it starts from."""

from __future__ import annotations

from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING

from linlab.proofs.algebra import Algebra
from linlab.proofs.elimination import Elimination
from linlab.proofs.faults import Fault, Meter
from linlab.proofs.ring import GENERATORS, Frac
from linlab.proofs.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, Solution
from linlab.proofs.statement import Statement
from linlab.proofs.tree import Equation
from linlab.proofs.workspace import Workspace

if TYPE_CHECKING:
    from linlab.proofs.numeric import Values

AUTHOR_BUDGET = 20_000_000
_SIGN_OF = {">": POSITIVE, ">=": NONNEGATIVE, "<": NEGATIVE, "<=": NONPOSITIVE, "!=": NONZERO}


class Theory:
    """Raises ValueError, with the cause, on a definition that makes no sense."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.assumed: list[tuple[Frac, int]] = []
        self.solution: Solution = []
        algebra = Algebra(Meter(AUTHOR_BUDGET), statement.counts)
        try:
            self._learn_signs(Workspace(statement, algebra))
        except Fault as fault:
            raise ValueError(f"In the facts or assumptions: {fault.message}") from None
        except ZeroDivisionError:
            raise ValueError("The facts make a divisor zero.") from None
        # Evaluated afresh, since more signs are known now.
        self._base = Workspace(statement, algebra)
        for text, equation in statement.written:
            try:
                for side in equation:
                    self._base.evaluator().define(side, text)
                for withheld in (frozenset[str](), self._base.withheld(())):
                    self._base.difference(equation, withheld)
            except Fault as fault:
                raise ValueError(f"In `{text}`: {fault.message}") from None

    def workspace(self, budget: int) -> Workspace:
        return self._base.fork(budget)

    def _learn_signs(self, space: Workspace) -> None:
        algebra, statement = space.algebra, self.statement
        self.assumed = [(count, POSITIVE) for count in algebra.counts.values()]
        for count, sign in self.assumed:
            algebra.signs.assume(count, sign)
        for assumption in statement.assumptions:
            for left, relation, right in assumption.comparisons():
                for withheld in {frozenset[str](), space.withheld(())}:
                    value = space.difference((left, right), withheld)
                    if not isinstance(value, Frac):
                        raise ValueError("An assumption compares numbers, not matrices.")
                    self.assumed.append((value, _SIGN_OF[relation]))
                    algebra.signs.assume(value, _SIGN_OF[relation])
        facts = [
            equation
            for equation in space.equations(statement.facts)
            if not statement.abstract or isinstance(space.difference(equation), Frac)
        ]
        premises = space.premises(facts)
        lefts = [space.evaluator().value(left) for left, _ in facts]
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

    @cached_property
    def needs(self) -> list[list[frozenset[str]]]:
        """For each goal, the smallest sets of facts and laws from which it follows."""
        return [self._smallest_sets(goal.equation) for goal in self.statement.goals]

    def _smallest_sets(self, goal: Equation) -> list[frozenset[str]]:
        names = self.statement.citable

        def enough(cited: list[str]) -> bool:
            try:
                return self.workspace(AUTHOR_BUDGET // 20).follows(goal, cited)
            except Fault:
                return False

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
        # NumPy is needed only once a line has failed.
        from linlab.proofs.sampling import sample

        try:
            return sample(self, self.workspace(10 * AUTHOR_BUDGET))
        except Fault:
            return {}

    def counter_example(self, space: Workspace, equation: Equation) -> str | None:
        from linlab.proofs.examples import counter_example

        return counter_example(space, self.examples, equation)
