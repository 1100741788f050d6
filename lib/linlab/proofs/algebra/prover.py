"""Answers one question, for any kind of theorem: does this equation follow from those?"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from contextlib import suppress

from linlab.proofs import memory
from linlab.proofs.algebra.decisions import Decisions
from linlab.proofs.algebra.evaluation import Evaluator, Value
from linlab.proofs.algebra.explicit_matrices import ExplicitMatrix
from linlab.proofs.algebra.polynomials import Poly
from linlab.proofs.algebra.ring import ZERO, Frac
from linlab.proofs.algebra.scalars import Algebra
from linlab.proofs.algebra.signs import NONNEGATIVE, NULL, times
from linlab.proofs.algebra.symbolic_matrices import Matrix
from linlab.proofs.faults import Meter, TooLarge
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem
from linlab.proofs.syntax.tree import Equation, Node

Laws = frozenset[str]


class Prover:
    def __init__(
        self, theorem: ParsedTheorem, algebra: Algebra, decisions: Decisions | None = None
    ) -> None:
        self.theorem = theorem
        self.algebra = algebra
        self.decisions = decisions or Decisions(algebra)
        self._laws = frozenset(theorem.laws)
        self._evaluators: dict[Laws, Evaluator] = {}
        self._differences: dict[tuple[Equation, Laws], Value] = {}
        self._premises: dict[tuple[Equation, Laws], list[Poly]] = {}

    def fork(self, budget: int) -> Prover:
        twin = Prover(self.theorem, self.algebra.fork(Meter(budget)), self.decisions)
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
        self._evaluators[withheld] = Evaluator(self.theorem, self.algebra, withheld)
        return self._evaluators[withheld]

    def _declare_invertible(self, evaluator: Evaluator) -> None:
        values = map(evaluator.value, self.theorem.invertible)
        evaluator.symbolic.regular = [value for value in values if isinstance(value, Matrix)]

    def withheld(self, cited: Collection[str]) -> Laws:
        return self._laws.difference(cited) if self._laws else self._laws

    def equations(self, cited: Iterable[str]) -> list[Equation]:
        return [w.equation for name in cited for w in self.theorem.facts.get(name, ())]

    def with_derived(self, cited: Iterable[str]) -> list[Equation]:
        """The equations of these facts, and the derivatives of the functions that they define."""
        names = list(cited)
        return [
            *self.equations(names),
            *(e for n in names for e in self.theorem.derived.get(n, ())),
        ]

    def given(
        self, cited: Collection[str], others: Iterable[Equation], about: Equation, order: int = 0
    ) -> list[Equation]:
        """The facts cited and the other equations, with such derivatives as they speak of, and
        those up to this order.
        """
        given = [*self.equations(cited), *others]
        if not self.theorem.functions:
            return given
        orders = [_order(side) for equation in [about, *given] for side in equation]
        derived = (e for name in cited for e in self.theorem.derived.get(name, ()))
        return [*given, *(e for e in derived if _order(e[0]) <= max(order, *orders))]

    def difference(self, equation: Equation, withheld: Laws = frozenset()) -> Value:
        if (equation, withheld) not in self._differences:
            evaluator = self.evaluator(withheld)
            difference = evaluator.difference(*map(evaluator.value, equation))
            self._differences[equation, withheld] = difference
        return self._differences[equation, withheld]

    def as_matrix(self, equation: Equation, withheld: Laws = frozenset()) -> Matrix:
        value = self.difference(equation, withheld)
        if isinstance(value, Frac):
            return Matrix({} if value.num.is_zero else {(): value}, None)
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
            if isinstance(left, Frac) and isinstance(right, Frac) and not found[0].is_zero:
                indices = algebra.varies(left) | algebra.varies(right)
                if any(algebra.atoms[a].kind == "log" for a in algebra.degrees(found[0])):
                    with suppress(TooLarge):
                        found.append(algebra.subtract(algebra.exp(left), algebra.exp(right)).num)
                for index in sorted(indices - {algebra.outer_of.get(i, "") for i in indices}):
                    totals = [algebra.total(index, side, not withheld) for side in (left, right)]
                    found.append(algebra.subtract(*totals).num)
            self._premises[equation, withheld] = found
        return self._premises[equation, withheld]

    def follows(
        self,
        target: Equation,
        cited: Collection[str] = (),
        results: Iterable[Equation] = (),
    ) -> bool:
        """Whether the target follows from the facts and laws cited and from earlier results."""
        withheld, given = self.withheld(cited), self.given(cited, results, target)
        self.algebra.meter.charge(20)
        try:
            if self.theorem.abstract:
                premises = [self.as_matrix(equation, withheld) for equation in given]
                matrices = self.evaluator(withheld).symbolic
                gap = self.as_matrix(target, withheld)
                return self.decisions.matrix_follows(matrices, premises, gap)
            targets = self.zeros(target, withheld)
            if not any(targets):
                return True
            zeros = self._needed(self.premises(given, withheld), targets)
            if self.decisions.follows(self.algebra, zeros, targets):
                return True
            squares = self._squares(target, withheld) if self._has_powers(zeros) else None
            return squares is not None and self.decisions.follows(self.algebra, zeros, [squares])
        except ZeroDivisionError:
            # A substitution led to a divisor that is zero or in doubt, so it shows nothing.
            return False

    def _needed(self, premises: list[Poly], targets: list[Poly]) -> list[Poly]:
        """The premises, less each that only defines a name which nothing else has."""
        algebra = self.algebra
        seen: set[int] = set()
        shared: set[int] = set()
        for atoms in map(algebra.reach, [*premises, *targets]):
            shared |= seen & atoms
            seen |= atoms
        kept = []
        for premise in premises:
            algebra.meter.charge(8 + premise.size // 8)
            for atom, slope in algebra.linear_atoms(premise):
                own = algebra.atoms[atom]
                if (
                    atom not in shared
                    and slope.is_constant
                    and own.kind == "symbol"
                    and not own.varies
                ):
                    break
            else:
                kept.append(premise)
        return kept if len(kept) == len(premises) else self._needed(kept, targets)

    def form(self, node: Node, withheld: Laws = frozenset()) -> str:
        """A key that is the same for expressions that algebra alone shows to be equal."""
        return key_of(self.evaluator(withheld).value(node))

    def quantities(self, *values: Value) -> set[int | str]:
        """The names and sums that are left in these values, once they are multiplied out."""
        algebra = self.algebra
        found: set[int | str] = set()
        for value in values:
            for num, den in entries(value):
                found.update(algebra.reach(num), algebra.reach(den))
            if isinstance(value, Matrix):
                found.update(*[letter.names for word in value.terms for letter in word])
        found.difference_update([root for root, _ in algebra.roots])
        return found

    def names(self, *values: Value) -> set[str]:
        """The names that are left in these values."""
        found, atoms = self.quantities(*values), self.algebra.atoms
        symbols = (atoms[q] for q in found if isinstance(q, int) and atoms[q].kind == "symbol")
        return {q for q in found if isinstance(q, str)} | {a.name.split("[")[0] for a in symbols}

    def _has_powers(self, polys: list[Poly]) -> bool:
        return any(power > 1 for poly in polys for power in self.algebra.degrees(poly).values())

    def _squares(self, equation: Equation, withheld: Laws) -> Poly | None:
        """The gap between the squares of the sides, if the sides cannot differ in sign."""
        algebra, (left, right) = self.algebra, map(self.evaluator(withheld).value, equation)
        if not (isinstance(left, Frac) and isinstance(right, Frac)):
            return None
        # Where the sign is strict, elimination has already dropped the factor left + right.
        signs = times(algebra.signs.of_fraction(left), algebra.signs.of_fraction(right))
        if signs not in (NULL, NONNEGATIVE):
            return None
        return algebra.subtract(algebra.power(left, 2), algebra.power(right, 2)).num


@memory.cached
def _order(node: Node) -> int:
    """The order of the highest derivative in a tree."""
    return (node.op == "diff") + max(map(_order, node.args), default=0)


def key_of(value: Value) -> str:
    if isinstance(value, Matrix):
        is_number = value.shape == (1, 1) and list(value.terms) == [()]
        if is_number or not value.terms:
            return value.terms.get((), ZERO).key()
        return f"[{value.key()}]"
    return value.key() if isinstance(value, Frac) else ";".join(map(Frac.key, value.flat()))


def entries(value: Value) -> list[Frac]:
    if isinstance(value, Frac):
        return [value]
    return value.flat() if isinstance(value, ExplicitMatrix) else list(value.terms.values())
