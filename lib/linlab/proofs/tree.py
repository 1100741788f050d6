"""The syntax tree of an expression."""

from __future__ import annotations

from collections.abc import Iterator

from linlab.proofs.faults import TooLarge

MAX_DEPTH = 60


class Node:
    """One operation and its arguments.

    `op` is one of: number, name (both with `text`); add, neg; mul, whose divisors are wrapped in
    over; pow; transpose; group (brackets); matrix, of row nodes; or a function's name. A sum's
    `text` is its index, if one was written. `start` and `end` locate the node in its line.
    """

    __slots__ = ("args", "depth", "end", "op", "start", "text")

    def __init__(
        self, op: str, args: tuple[Node, ...], start: int, end: int, text: str = ""
    ) -> None:
        self.op = op
        self.args = args
        self.start = start
        self.end = end
        self.text = text
        self.depth: int = 1 + max([arg.depth for arg in args]) if args else 0
        if self.depth > MAX_DEPTH:
            raise TooLarge("the expression is nested too deeply")

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.args))

    def names(self) -> list[str]:
        return list(dict.fromkeys(node.text for node in self.walk() if node.op == "name"))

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


Equation = tuple[Node, Node]
