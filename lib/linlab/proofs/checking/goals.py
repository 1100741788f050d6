"""Whether the steps, put end to end, lead from one side of a goal to the other."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from linlab.proofs.algebra.evaluation import Value
from linlab.proofs.algebra.explicit_matrices import ExplicitMatrix
from linlab.proofs.algebra.inequalities import claim_follows
from linlab.proofs.algebra.prover import Prover, key_of
from linlab.proofs.algebra.ring import Frac
from linlab.proofs.checking.steps import Step
from linlab.proofs.syntax.tree import Claim, chained, outline

_REVERSED = str.maketrans("<>", "><")


class Goals:
    """Expressions that algebra alone shows to be equal get one number."""

    def __init__(self, prover: Prover) -> None:
        self._prover = prover
        self._evaluator = prover.evaluator(prover.withheld(()))
        self._numbers: dict[str, int] = {}
        self._with_roots: list[tuple[Frac, set[int | str], int]] = []
        self._links: dict[Claim, list[tuple[int, int]]] = {}
        self._dressed_up: dict[Claim, bool] = {}
        self._goals = [goal.claim for goal in prover.theorem.goals]

    def stated_by(self, claim: Claim) -> int | None:
        """The goal that a claim states, if any."""
        for number in range(len(self._goals)):
            if self._path(number, [(claim, None)]) is not None:
                return number
        return None

    def is_rearranged(self, claim: Claim, laws: Collection[str] = ()) -> bool:
        """Whether an equation is a goal with its terms moved, or multiplied by a number."""
        prover = self._prover
        if claim.relation != "=" or prover.theorem.shapes:
            return False
        withheld = prover.withheld(laws)
        own, *gaps = (Frac(prover.zeros(c.sides, withheld)[0]) for c in (claim, *self._goals))
        return bool(own.num) and any(prover.algebra.divide(gap, own).rational() for gap in gaps)

    def is_dressed_up(self, claim: Claim) -> bool:
        """Whether a claim only wraps a goal's sides in more algebra, as `2*(a) = 2*(b)` does."""
        if claim not in self._dressed_up:
            alike = [goal for goal in self._goals if goal.names() == claim.names()]
            nodes = (node for side in claim.sides for node in side.walk())
            parts = set(map(outline, nodes if alike else ()))
            self._dressed_up[claim] = any(
                parts.issuperset(outline(side) for side in goal.sides if side.names())
                and claim_follows(self._prover, claim, (), [goal])
                for goal in alike
            )
        return self._dressed_up[claim]

    def is_stated_somehow(self, step: Step) -> bool:
        return step.goal is not None or self.is_dressed_up(step.claim)

    def path(self, goal: int, steps: Iterable[Step]) -> list[Step] | None:
        """The fewest of these steps that give the goal."""
        return self._path(goal, [(step.claim, step) for step in steps])

    def _path(self, goal: int, claims: list[tuple[Claim, Step | None]]) -> list[Step] | None:
        wanted = self._goals[goal].relation
        start, end = self._ends(self._goals[goal])[0]
        edges: dict[int, list[tuple[int, str, Step | None]]] = {}
        for claim, step in claims:
            for a, b in self._ends(claim):
                edges.setdefault(a, []).append((b, claim.relation, step))
                edges.setdefault(b, []).append((a, claim.relation.translate(_REVERSED), step))
        paths: dict[tuple[int, str], list[Step]] = {(start, "="): []}
        pending = list(paths)
        for place in pending:
            for other, relation, step in edges.get(place[0], ()):
                whole = chained(place[1], relation)
                path = [*paths[place], step] if step else []
                if other == end and whole and _implies(whole, wanted):
                    return path
                if whole and (other, whole) not in paths:
                    paths[other, whole] = path
                    pending.append((other, whole))
        return None

    def _ends(self, claim: Claim) -> list[tuple[int, int]]:
        """The numbers of the sides and, between written matrices, those of each pair of entries."""
        if claim not in self._links:
            left, right = map(self._evaluator.value, claim.sides)
            pairs: list[tuple[Value, Value]] = [(left, right)]
            both = isinstance(left, ExplicitMatrix) and isinstance(right, ExplicitMatrix)
            if both and left.shape == right.shape:  # type: ignore[union-attr]
                pairs += zip(left.flat(), right.flat(), strict=True)  # type: ignore[union-attr]
            self._links[claim] = [(self._number(a), self._number(b)) for a, b in pairs]
        return self._links[claim]

    def _number(self, value: Value) -> int:
        key, algebra = key_of(value), self._prover.algebra
        if isinstance(value, ExplicitMatrix):
            key = f"{value.shape}{[self._number(entry) for entry in value.flat()]}"
        if key not in self._numbers:
            self._numbers[key] = len(self._numbers)
            # A root may stand above or below the bar, so such fractions have several keys.
            if isinstance(value, Frac) and algebra.roots:
                own = self._prover.quantities(value)
                for other, quantities, number in self._with_roots:
                    if quantities == own and self._are_equal(value, other):
                        self._numbers[key] = number
                        break
                else:
                    self._with_roots.append((value, own, self._numbers[key]))
        return self._numbers[key]

    def _are_equal(self, a: Frac, b: Frac) -> bool:
        algebra = self._prover.algebra
        if not (algebra.has_root(a.den) or algebra.has_root(b.den)):
            algebra.meter.charge(12)
            return a == b
        return algebra.tidy(algebra.times(a.num, b.den) - algebra.times(b.num, a.den)).is_zero


def _implies(relation: str, wanted: str) -> bool:
    return relation == wanted or (wanted in ("<=", ">=") and relation in ("=", wanted[0]))
