"""Answers one question, for any kind of theorem: does this equation follow from those?"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

from linlab.proofs import rewriting
from linlab.proofs.algebra import Algebra
from linlab.proofs.elimination import Elimination
from linlab.proofs.evaluation import Evaluator, Value
from linlab.proofs.faults import Meter
from linlab.proofs.grids import Grid
from linlab.proofs.ring import Frac, Poly
from linlab.proofs.statement import Statement
from linlab.proofs.tree import Equation
from linlab.proofs.words import Matrix

Laws = frozenset[str]


class Workspace:
    def __init__(self, statement: Statement, algebra: Algebra) -> None:
        self.statement = statement
        self.algebra = algebra
        self._evaluators: dict[Laws, Evaluator] = {}
        self._differences: dict[tuple[Equation, Laws], Value] = {}
        self._premises: dict[tuple[Equation, Laws], list[Poly]] = {}

    def fork(self, budget: int) -> Workspace:
        twin = Workspace(self.statement, self.algebra.fork(Meter(budget)))
        twin._differences, twin._premises = {**self._differences}, {**self._premises}
        for withheld, evaluator in self._evaluators.items():
            twin._add_evaluator(withheld).known.update(evaluator.known)
        for evaluator in twin._evaluators.values():
            twin._declare_invertible(evaluator)
        return twin

    def evaluator(self, withheld: Laws = frozenset()) -> Evaluator:
        if withheld not in self._evaluators:
            self._declare_invertible(self._add_evaluator(withheld))
        return self._evaluators[withheld]

    def _add_evaluator(self, withheld: Laws) -> Evaluator:
        self._evaluators[withheld] = Evaluator(self.statement, self.algebra, withheld)
        return self._evaluators[withheld]

    def _declare_invertible(self, evaluator: Evaluator) -> None:
        values = map(evaluator.value, self.statement.invertible)
        evaluator.words.regular = [value for value in values if isinstance(value, Matrix)]

    def withheld(self, cited: Collection[str]) -> Laws:
        return frozenset(law for law in self.statement.laws if law not in cited)

    def equations(self, cited: Iterable[str]) -> list[Equation]:
        return [w.equation for name in cited for w in self.statement.facts.get(name, ())]

    def difference(self, equation: Equation, withheld: Laws = frozenset()) -> Value:
        if (equation, withheld) not in self._differences:
            evaluator = self.evaluator(withheld)
            difference = evaluator.difference(*map(evaluator.value, equation))
            self._differences[equation, withheld] = difference
        return self._differences[equation, withheld]

    def as_matrix(self, equation: Equation, withheld: Laws = frozenset()) -> Matrix:
        value = self.difference(equation, withheld)
        if isinstance(value, Frac):
            return Matrix({} if value.num.is_zero() else {(): value}, None)
        assert isinstance(value, Matrix)
        return value

    def zeros(self, equation: Equation, withheld: Laws = frozenset()) -> list[Poly]:
        """The polynomials that an equation says are zero."""
        return [entry.num for entry in entries(self.difference(equation, withheld))]

    def premises(self, equations: Iterable[Equation], withheld: Laws = frozenset()) -> list[Poly]:
        return [poly for equation in equations for poly in self._premise(equation, withheld)]

    def _premise(self, equation: Equation, withheld: Laws) -> list[Poly]:
        """What holds for each i, or each outcome, holds for the sum or the expectation too."""
        if (equation, withheld) not in self._premises:
            algebra, found = self.algebra, self.zeros(equation, withheld)
            left, right = map(self.evaluator(withheld).value, equation)
            if isinstance(left, Frac) and isinstance(right, Frac) and not found[0].is_zero():
                for index in sorted(algebra.varies(left) | algebra.varies(right)):
                    totals = [algebra.total(index, side, not withheld) for side in (left, right)]
                    found.append(algebra.subtract(*totals).num)
            self._premises[equation, withheld] = found
        return self._premises[equation, withheld]

    def follows(
        self,
        target: Equation,
        cited: Collection[str] = (),
        results: Iterable[Equation] = (),
        nonzero: Callable[[Poly], bool] | None = None,
    ) -> bool:
        """Whether the target follows from the facts and laws cited and from earlier results."""
        withheld, given = self.withheld(cited), [*self.equations(cited), *results]
        self.algebra.meter.charge(20)
        try:
            if self.statement.abstract:
                premises = [self.as_matrix(equation, withheld) for equation in given]
                words = self.evaluator(withheld).words
                return rewriting.follows(words, premises, self.as_matrix(target, withheld))
            targets = self.zeros(target, withheld)
            elimination = Elimination(self.algebra, nonzero)
            return not any(targets) or elimination.follows(self.premises(given, withheld), targets)
        except ZeroDivisionError:
            # A substitution led to a divisor that is zero or in doubt, so it shows nothing.
            return False


def entries(value: Value) -> list[Frac]:
    if isinstance(value, Frac):
        return [value]
    return value.flat() if isinstance(value, Grid) else list(value.terms.values())
