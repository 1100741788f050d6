"""The syntax tree of an expression, and a claim about two of them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from linlab.proofs.faults import TooLarge

MAX_DEPTH = 60
MAX_NODES = 2_000
FREE = "?"


class Node:
    """One operation and its arguments.

    `op` is one of: number, name (both with `text`); add, neg; mul, whose divisors are wrapped in
    over; pow; transpose; group (brackets); abbreviation, whose `text` is the student's name for its
    argument; matrix, of row nodes; or a function's name. A sum's `text` is its index, if one was
    written. A name that starts with FREE is the student's own, for any number. `start` and `end`
    locate the node in its line.
    """

    __slots__ = (
        "_below",
        "_names",
        "_operations",
        "_outline",
        "args",
        "depth",
        "end",
        "op",
        "size",
        "start",
        "text",
    )

    def __init__(
        self, op: str, args: tuple[Node, ...], start: int = 0, end: int = 0, text: str = ""
    ) -> None:
        self.op = op
        self.args = args
        self.start = start
        self.end = end
        self.text = text
        depth, size = 0, 1
        for arg in args:
            size += arg.size
            if arg.depth >= depth:
                depth = arg.depth + 1
        self.depth: int = depth
        self.size: int = size
        # A tree never changes, so these are worked out once.
        self._below: tuple[Node, ...] | None = None
        self._names: tuple[str, ...] | None = None
        self._operations: frozenset[str] | None = None
        self._outline: Outline | None = None
        if depth > MAX_DEPTH:
            raise TooLarge("the expression is nested too deeply")
        if size > MAX_NODES:
            raise TooLarge("the expression is too long")

    def walk(self) -> Iterator[Node]:
        if not self.args:
            return iter((self,))
        if self._below is None:
            found, pending = [], list(self.args[::-1])
            while pending:
                found.append(node := pending.pop())
                pending += node.args[::-1]
            self._below = tuple(found)
        return iter((self, *self._below))

    def names(self) -> list[str]:
        if self._names is None:
            self._names = tuple({node.text: 0 for node in self.walk() if node.op == "name"})
        return [*self._names]

    def has(self, op: str) -> bool:
        """Whether this operation is anywhere in the tree."""
        if self._operations is None:
            self._operations = frozenset([node.op for node in self.walk()])
        return op in self._operations

    def loose_names(self) -> list[str]:
        """The names that stand outside every sum."""
        if self.op in ("sum", "rows"):
            return []
        if self.op == "name":
            return [self.text]
        return [name for arg in self.args for name in arg.loose_names()]

    def bare(self) -> Node:
        """The node without the brackets around it."""
        return self.args[0].bare() if self.op == "group" else self

    def meaning(self) -> Node:
        """The node without the brackets around it, and written out if it is an abbreviation."""
        return self.args[0].meaning() if self.op in ("group", "abbreviation") else self

    def replaced(self, name: str, value: Node) -> Node:
        """A copy with the value, in brackets, for each use of the name."""
        return self.with_values({name: value})

    def with_values(self, values: Mapping[str, Node]) -> Node:
        """A copy with several names replaced at once."""
        if self.op == "name":
            value = values.get(self.text)
            return Node("group", (value,), self.start, self.end, "(") if value else self
        args = tuple([arg.with_values(values) for arg in self.args])
        return Node(self.op, args, self.start, self.end, self.text)

    def moved(self, start: int, end: int) -> Node:
        """A copy, all of whose nodes are located at one place."""
        args = tuple([arg.moved(start, end) for arg in self.args])
        return Node(self.op, args, start, end, self.text)


Equation = tuple[Node, Node]
Outline = tuple[str, ...]


def variable_letter(name: str) -> str:
    """The letter that a student wrote for a variable: t, for the name `?t#3`."""
    return name.removeprefix(FREE).partition("#")[0]


def is_squared(node: Node) -> bool:
    return node.op == "pow" and node.args[1].bare().text == "2"


def outline(tree: Node) -> Outline:
    """A key that is the same for trees that are written alike, brackets apart."""
    if tree._outline is None:
        nodes = [node for node in tree.walk() if node.op not in ("group", "abbreviation")]
        tree._outline = tuple([n.op if n.args else f"{n.op} {n.text}" for n in nodes])
    return tree._outline


class Claim(NamedTuple):
    """Two sides and their relation, which is one of =, <, <=, >, >= and !=."""

    sides: Equation
    relation: str = "="

    def names(self) -> set[str]:
        return {*self.sides[0].names(), *self.sides[1].names()}


def chained(first: str, second: str) -> str | None:
    """The relation of a to c, given that of a to b and that of b to c; None if there is none."""
    if "=" in (first, second):
        return second if first == "=" else first
    if first[0] == second[0] != "!":
        return min(first, second, key=len)
    return None
