"""What is written in an expression, under keys that ignore its arrangement and its sign."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import combinations

from linlab.proofs.algebra.evaluation import Value
from linlab.proofs.algebra.prover import Prover, entries, key_of
from linlab.proofs.algebra.ring import Frac
from linlab.proofs.faults import Fault, TooLarge
from linlab.proofs.syntax.tree import Claim, Equation, Node, Outline, outline

_MAX_OPERANDS = 7


class Forms:
    def __init__(self, prover: Prover) -> None:
        self._prover = prover
        self._theorem = prover.theorem
        self._evaluator = prover.evaluator(prover.withheld(()))
        self._parts: dict[Node, set[str]] = {}
        self._names: dict[Node, set[str]] = {}
        self._forms: dict[Node, str] = {}

    def form(self, node: Node) -> str:
        if node not in self._forms:
            self._forms[node] = unsigned(self._evaluator.value(node))
        return self._forms[node]

    def is_constant(self, node: Node) -> bool:
        value = self._evaluator.value(node)
        return isinstance(value, Frac) and value.rational() is not None

    def names_in(self, sides: Iterable[Node]) -> set[str]:
        for side in sides:
            if side not in self._names:
                self._names[side] = self._prover.names(self._evaluator.value(side))
        return set().union(*(self._names[side] for side in sides))

    def parts_of(self, side: Node) -> set[str]:
        """The forms of all that is written in an expression, runs of terms and factors included."""
        if side not in self._parts:
            self._parts[side] = {self.form(side), *self._gather(side)}
        return self._parts[side]

    def is_goal_side(self, node: Node) -> bool:
        sides = (side for goal in self._theorem.goals for side in goal.equation)
        return not self.is_constant(node) and self.form(node) in map(self.form, sides)

    def is_given(self, node: Node) -> bool:
        sides = (side for written in self._theorem.written for side in written.equation)
        return not self.is_constant(node) and self.form(node) in map(self.form, sides)

    @cached_property
    def quotable(self) -> set[Outline]:
        """The terms that can be copied from the statement."""
        sides = (side for written in self._theorem.written for side in written.equation)
        terms = [term for side in sides for term in terms_of(side)]
        # A goal's term is no less a copy for having a function's definition put in.
        goals = [
            t for goal in self._theorem.goals for side in goal.equation for t in terms_of(side)
        ]
        definitions = self._theorem.definitions.items()
        terms += [
            term.replaced(name, body)
            for term in goals
            for name, body in definitions
            if name in term.names()
        ]
        return set(map(outline, terms))

    def has_no_new_sum(self, claims: Iterable[Claim]) -> bool:
        """Whether the statement has every sum and determinant that these claims have."""
        sides = (side for written in self._theorem.written for side in written.equation)
        stated = {outline(node) for side in sides for node in side.walk() if node.op == "sum"}
        nodes = (node for claim in claims for side in claim.sides for node in side.walk())
        return all(outline(node) in stated for node in nodes if node.op in ("sum", "det"))

    def _gather(self, node: Node) -> Iterator[str]:
        if node.op == "row":
            return (yield from (form for entry in node.args for form in self._gather(entry)))
        value = self._evaluator.value(node)
        # What is multiplied by zero, or added and taken away, is padding.
        if node.op == "mul" and not any(entry.num for entry in entries(value)):
            return
        self._prover.algebra.meter.charge(10)
        yield self.form(node)
        if node.op in ("add", "mul"):
            operands = self._uncancelled(node) if node.op == "add" else operands_of(node, "mul")
            yield from self._runs(node.op, operands[:_MAX_OPERANDS])
        else:
            operands = list(node.args)
        for operand in operands:
            yield from self._gather(operand)

    def _uncancelled(self, node: Node) -> list[Node]:
        terms = operands_of(node, "add")
        keys = [key_of(self._evaluator.value(term)) for term in terms]
        forms = [self.form(term) for term in terms]
        kept = [
            term
            for term, key, form in zip(terms, keys, forms, strict=True)
            if not any(f == form and k != key for k, f in zip(keys, forms, strict=True))
        ]
        return kept or terms

    def _runs(self, op: str, operands: list[Node]) -> Iterator[str]:
        values = [self._evaluator.value(operand) for operand in operands]
        commute = op == "add" or all(isinstance(value, Frac) for value in values)
        for size in range(2, min(len(values), 5 if commute else _MAX_OPERANDS)):
            if commute and len(values) < 6:
                runs: Iterable[Iterable[Value]] = combinations(values, size)
            else:
                runs = (values[start : start + size] for start in range(len(values) - size + 1))
            for run in runs:
                with suppress(Fault):
                    yield unsigned(self._evaluator.combined(op, list(run)))
        if self._prover.algebra.meter.left < 0:
            raise TooLarge("it needs too much algebra. Use fewer or simpler expressions")


def unsigned(value: Value) -> str:
    """A key that a number shares with its negative."""
    if isinstance(value, Frac) and value.num.lead < 0:
        value = value.negated()
    return key_of(value)


def has_operation(equation: Equation, op: str) -> bool:
    return equation[0].has(op) or equation[1].has(op)


def has_log(equation: Equation) -> bool:
    return has_operation(equation, "log")


def terms_of(side: Node) -> list[Node]:
    return [term.args[0] if term.op == "neg" else term for term in operands_of(side, "add")]


def unpadded(side: Node) -> Node:
    """The expression without its terms of the form `0*(...)`."""
    terms = operands_of(side, "add")
    kept = [term for term in terms if not _is_padding(term)]
    return Node("add", tuple(kept)) if 0 < len(kept) < len(terms) else side


def _is_padding(term: Node) -> bool:
    factors = operands_of(term.args[0] if term.op == "neg" else term, "mul")
    return any(f.bare().text == "0" for f in factors) and any(f.meaning().args for f in factors)


def operands_of(node: Node, op: str) -> list[Node]:
    """The terms of a sum, or the factors of a product, through any brackets."""
    inner = node.meaning()
    if inner.op != op:
        return [node]
    return [operand for arg in inner.args for operand in operands_of(arg, op)]
