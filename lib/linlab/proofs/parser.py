"""The grammar of a chain of expressions. Nothing that is parsed is ever run."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import lark
from lark.lexer import Lexer

from linlab.proofs.faults import Fault, Problem
from linlab.proofs.lexer import Token, tokens
from linlab.proofs.names import Vocabulary
from linlab.proofs.tree import Node

_GRAMMAR = """
chain: EQUALS? sum (EQUALS sum)*
?sum: product ((PLUS | MINUS) product)*
?product: factor ((TIMES | OVER | BESIDE) factor)*
?factor: power | (MINUS | PLUS) factor -> signed | PREFIX factor -> prefixed
?power: primary | power PRIME -> transposed | power POWER exponent -> raised
?exponent: primary | (MINUS | PLUS) exponent -> signed
?primary: NUMBER -> leaf | NAME -> leaf | brackets
    | FUNCTION brackets -> call
    | ROOT primary -> root
    | FRAC brackets BESIDE brackets -> fraction
    | OPEN_BAR sum CLOSE_BAR -> bars
brackets: OPEN sum (COMMA sum)* CLOSE
%declare EQUALS PLUS MINUS TIMES OVER BESIDE PREFIX PRIME POWER NUMBER NAME FUNCTION ROOT FRAC
%declare OPEN CLOSE OPEN_BAR CLOSE_BAR COMMA
"""
_STRAY_COMMA = (
    "A comma cannot come here. Write a decimal as `0.5`, and a matrix as `[[a, b], [c, d]]`."
)


class Chain(NamedTuple):
    continues: bool
    members: list[Node]


def parse(text: str, vocabulary: Vocabulary, start: int = 0) -> Chain:
    """Parses `text[start:]`, which is `a = b = ...` or `= b = ...`."""
    found = tokens(text, vocabulary, start)
    parser = _parser().parse_interactive("")
    for token in found:
        try:
            parser.feed_token(token)  # type: ignore[arg-type]
        except lark.UnexpectedInput:
            shown = text[token.start : token.end] or text[token.start : token.start + 1]
            message = _STRAY_COMMA if shown == "," else f"`{shown}` cannot come here."
            raise Fault(Problem.SYNTAX, message, token.start) from None
    try:
        continues, members = parser.feed_token(Token("$END", "", 0, 0))  # type: ignore[arg-type]
    except lark.UnexpectedInput:
        end = len(text.rstrip())
        raise Fault(Problem.SYNTAX, "The line stops before its expression ends.", end) from None
    return Chain(continues, [_settle(member, vocabulary) for member in members])


class _Fed(Lexer):
    """Lark is handed finished tokens."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, *_: object) -> Iterator[lark.Token]:
        return iter(())


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, start="chain", parser="lalr", lexer=_Fed, transformer=_Build())


def _over(node: Node) -> Node:
    return Node("over", (node,), node.start, node.end)


def _raise(base: Node, exponent: Node, in_tower: bool = False) -> Node:
    """As in Python, a^b^c is a^(b^c) and a^-b^c is a^-(b^c)."""
    if base.op == "pow":
        args = (base.args[0], _raise(base.args[1], exponent, True))
    elif base.op == "neg" and in_tower:
        return Node("neg", (_raise(base.args[0], exponent, True),), base.start, exponent.end)
    else:
        args = (base, exponent)
    return Node("pow", args, base.start, exponent.end)


class _Build(lark.Transformer):
    def chain(self, items: list[Any]) -> Chain:
        return Chain(isinstance(items[0], Token), [n for n in items if isinstance(n, Node)])

    def sum(self, items: list[Any]) -> Node:
        terms = [items[0], *map(self.signed, zip(items[1::2], items[2::2], strict=True))]
        return Node("add", tuple(terms), items[0].start, items[-1].end)

    def product(self, items: list[Any]) -> Node:
        factors = [items[0]]
        for operator, node in zip(items[1::2], items[2::2], strict=True):
            wrap = {"OVER": "over", "BESIDE": "beside"}.get(operator.type)
            factors.append(Node(wrap, (node,), node.start, node.end) if wrap else node)
        return Node("mul", tuple(factors), items[0].start, items[-1].end)

    def signed(self, items: Any) -> Node:
        sign, node = items
        return Node("neg", (node,), sign.start, node.end) if sign.type == "MINUS" else node

    def prefixed(self, items: list[Any]) -> Node:
        token, node = items
        return Node("prefix", (node,), token.start, node.end, token.value)

    def transposed(self, items: list[Any]) -> Node:
        return Node("transpose", (items[0],), items[0].start, items[1].end)

    def raised(self, items: list[Any]) -> Node:
        return _raise(items[0], items[2])

    def leaf(self, items: list[Token]) -> Node:
        (token,) = items
        return Node(token.type.lower(), (), token.start, token.end, token.value)

    def brackets(self, items: list[Any]) -> Node:
        return Node("group", tuple(items[1::2]), items[0].start, items[-1].end, items[0].value)

    def call(self, items: list[Any]) -> Node:
        token, brackets = items
        function, _, index = token.value.partition(" ")
        wanted = {"Cov": 2, "rows": len(brackets.args)}.get(function, 1)
        if len(brackets.args) != wanted:
            message = f"`{function}` takes {'two arguments' if wanted == 2 else 'one argument'}."
            if function == "Cov":
                message += " The variance or covariance matrix of one thing is `Var(...)`."
            raise Fault(Problem.SYNTAX, message, token.start)
        if function in ("inv", "det", "transpose") and brackets.text == "[":
            return Node(function, (brackets,), token.start, brackets.end)
        return Node(function, brackets.args, token.start, brackets.end, index)

    def root(self, items: list[Any]) -> Node:
        return Node("sqrt", (items[1],), items[0].start, items[1].end)

    def fraction(self, items: list[Any]) -> Node:
        token, top, _, bottom = items
        quotient = Node("mul", (top, _over(bottom)), token.start, bottom.end)
        return Node("group", (quotient,), token.start, bottom.end, "{")

    def bars(self, items: list[Any]) -> Node:
        return Node("abs", (items[1],), items[0].start, items[2].end)


def _settle(node: Node, vocabulary: Vocabulary) -> Node:
    """Decides what the grammar leaves open: matrices, the reach of a Σ, and `a/b c`."""
    if not node.args:
        return node
    op, args = node.op, node.args
    if _is_matrix(node):
        if len({len(row.args) for row in args}) > 1:
            raise Fault(Problem.SHAPE, "The rows of this matrix differ in length.", node.start)
        op, args = "matrix", tuple(Node("row", row.args, row.start, row.end) for row in args)
    elif op == "group" and node.text == "[" and len(args) > 1:
        op, args = "matrix", (Node("row", args, node.start, node.end),)
    elif op == "group" and len(args) > 1:
        raise Fault(Problem.SYNTAX, _STRAY_COMMA, args[0].end)
    elif op == "prefix":
        op, _, index = node.text.partition(" ")
        return Node(op, (_settle(args[0], vocabulary),), node.start, node.end, index)
    elif op == "mul":
        args = _factors(list(args), vocabulary)
        if len(args) == 1:
            return _settle(args[0], vocabulary)
    return Node(op, tuple([_settle(a, vocabulary) for a in args]), node.start, node.end, node.text)


def _is_matrix(node: Node) -> bool:
    return all(part.op == "group" and part.text == "[" for part in (node, *node.args))


def _factors(factors: list[Node], vocabulary: Vocabulary) -> tuple[Node, ...]:
    settled: list[Node] = []
    while factors:
        factor = factors.pop(0)
        if (prefix := _prefix(factor)) and (reach := _reach(prefix, factors, vocabulary)):
            factor = _extend(factor, factors[:reach])
            del factors[:reach]
        if factor.op == "beside":
            if settled[-1].op == "over" and not _is_matrix(factor.args[0]):
                message = "`a/b c` can be read in two ways. Write `a/(b*c)` or `(a/b)*c`."
                raise Fault(Problem.SYNTAX, message, factor.start)
            factor = factor.args[0]
        settled.append(factor)
    return tuple(settled)


def _prefix(factor: Node) -> Node | None:
    while factor.op in ("over", "beside", "neg"):
        factor = factor.args[0]
    return factor if factor.op == "prefix" else None


def _reach(prefix: Node, following: list[Node], vocabulary: Vocabulary) -> int:
    """As on paper, a Σ or a bare E runs to the last factor that varies, or to the next of them."""
    varying = vocabulary.random if prefix.text == "E" else vocabulary.index_of

    def varies(node: Node) -> bool:
        if node.op in ("prefix", "sum", "E", "Var", "Cov"):
            return False
        return node.text in varying if node.op == "name" else any(map(varies, node.args))

    reach = 0
    for count, factor in enumerate(following, 1):
        if _prefix(factor):
            break
        if varies(factor):
            reach = count
    return reach


def _extend(factor: Node, more: list[Node]) -> Node:
    (inner,), end = factor.args, more[-1].end
    if factor.op == "prefix":
        inner = Node("mul", (inner, *more), inner.start, end)
    else:
        inner = _extend(inner, more)
    return Node(factor.op, (inner,), factor.start, end, factor.text)
