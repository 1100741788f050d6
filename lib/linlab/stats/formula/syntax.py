"""Parse a formula into a tree, with R's precedence, and write a tree back as a label."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from linlab.stats.inputs import DataError


@dataclass(frozen=True)
class Name:
    text: str
    quoted: bool = False


@dataclass(frozen=True)
class Literal:
    value: int | float | str


@dataclass(frozen=True)
class Unary:
    operator: str
    operand: "Node"


@dataclass(frozen=True)
class Binary:
    operator: str
    left: "Node"
    right: "Node"


@dataclass(frozen=True)
class Call:
    function: "Node"
    arguments: tuple["Node", ...]
    keywords: tuple[tuple[str, "Node"], ...] = ()


@dataclass(frozen=True)
class Attribute:
    owner: "Node"
    path: str  # with its dots, as in ".dt.month"


@dataclass(frozen=True)
class Items:
    """A Python list or tuple."""

    items: tuple["Node", ...]
    brackets: str


@dataclass(frozen=True)
class Pairs:
    """A Python dict."""

    pairs: tuple[tuple["Node", "Node"], ...]


Node = Name | Literal | Unary | Binary | Call | Attribute | Items | Pairs

# How tightly each operator binds, as in R's ?Syntax. R has no //, % or ~x: they are Python's.
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
INFIX = {
    "|": 1,
    "&": 2,
    **dict.fromkeys(COMPARISONS, 4),
    **dict.fromkeys(("+", "-"), 5),
    **dict.fromkeys(("*", "/", "//", "%"), 6),
    **dict.fromkeys(("%%", "%/%", "%in%"), 7),
    ":": 8,
    **dict.fromkeys(("^", "**"), 10),
}
PREFIX = {"!": 3, "+": 9, "-": 9, "~": 9}
POWER, ATOM = INFIX["^"], 11

ADVICE = {
    **dict.fromkeys(("&&", "and"), "Write &, which works row by row."),
    **dict.fromkeys(("||", "or"), "Write |, which works row by row."),
    "in": "Write %in%.",
    "=": "To compare, write ==.",
    "<-": "In R it assigns. To compare with a negative number, write < - with a space.",
    "$": "Write the column's name alone.",
    "[": "R and Python count differently, so subscripts are not read. Add a column to the data.",
    "::": "R's packages are not available.",
    "~": "A formula has one ~.",
    **dict.fromkeys("`'\"", "It is never closed."),
}
NAME = r"(?:[^\W\d]|\.(?!\d))(?:[\w.]|[^\x00-\x7f\s])*"
TOKEN = re.compile(
    rf"""(?P<number>(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?L?)
    |(?P<name>{NAME})
    |(?P<quoted>`(?:\\.|[^`\\])*`)
    |(?P<text>'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")
    |(?P<symbol>%(?:[/*>]|[A-Za-z]*)%|\*\*|//|[=!<>]=|&&|\|\||<-|::|\S)""",
    re.VERBOSE | re.DOTALL,
)
ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", "`": "`", "'": "'", '"': '"'}


class Token(NamedTuple):
    kind: str  # a group of TOKEN, or "end"
    text: str
    start: int


def token_from(match: re.Match[str]) -> Token:
    kind, text = str(match.lastgroup), match[0]
    if kind in ("quoted", "text"):
        text = re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[0]), text[1:-1])
    return Token(kind, text, match.start())


class Parser:
    """Reads expressions from `text`, by precedence climbing. `what` names the text in errors."""

    def __init__(self, text: str, what: str, tokens: list[Token] | None = None) -> None:
        self.text, self.what = text, what
        if tokens is None:
            tokens = [token_from(match) for match in TOKEN.finditer(text)]
        self.ahead = [Token("end", "", len(text)), *reversed(tokens)]

    def take(self, *symbols: str) -> bool:
        """Pass the next token if it is one of these symbols, and say whether it was."""
        if found := self._symbol() in symbols:
            self.ahead.pop()
        return found

    def finish(self) -> None:
        if self.ahead[-1].kind != "end":
            raise self._unexpected()

    def expression(self, above: int = 0) -> Node:
        """The longest expression whose operators all bind more tightly than `above`."""
        if (operator := self._symbol()) in PREFIX:
            self.ahead.pop()
            node: Node = Unary(operator, self.expression(PREFIX[operator]))
        else:
            node = self._suffixed(self._atom())
        while (binding := INFIX.get(operator := self._symbol(), 0)) > above:
            self.ahead.pop()
            # Powers alone group from the right.
            node = Binary(operator, node, self.expression(binding - (binding == POWER)))
            if operator in COMPARISONS and self._symbol() in COMPARISONS:
                raise self._unexpected("Comparisons do not chain: write (a < b) & (b < c).")
        return node

    def _symbol(self, skip: int = 0) -> str:
        token = self.ahead[-1 - skip]
        return token.text if token.kind == "symbol" else ""

    def _atom(self) -> Node:
        if self.take("("):
            node = self.expression()
            if self.take(","):
                return Items((node, *self._items(")")), "()")
            self._close(")")
            return node
        if self.take("["):
            return Items(tuple(self._items("]")), "[]")
        if self.take("{"):
            if len(self.ahead) > 1 and self._symbol(1) == ":":
                return Pairs(tuple(self._pair() for _ in self._until("}")))
            node = self.expression()
            self._close("}")
            return Call(Name("I"), (node,))
        if self.ahead[-1].kind in ("symbol", "end"):
            raise self._unexpected()
        kind, text, _ = self.ahead.pop()
        if kind == "number":
            digits = text.removesuffix("L").replace("_", "")
            return Literal(int(digits) if digits.isdigit() and len(digits) < 19 else float(digits))
        return Literal(text) if kind == "text" else Name(text, kind == "quoted")

    def _suffixed(self, node: Node) -> Node:
        while not isinstance(node, Literal):
            if self.ahead[-1].kind == "name" and re.match(r"\.\w", self.ahead[-1].text):
                node = Attribute(node, self.ahead.pop().text)
            elif isinstance(node, Name | Attribute) and self.take("("):
                node = self._call(node)
            else:
                break
        return node

    def _items(self, closing: str) -> Iterator[Node]:
        for _ in self._until(closing):
            yield self.expression()

    def _pair(self) -> tuple[Node, Node]:
        key = self.expression(INFIX[":"])
        self._close(":")
        return key, self.expression()

    def _call(self, function: Node) -> Call:
        arguments, keywords = [], {}
        for _ in self._until(")"):
            if self.ahead[-1].kind == "name" and self._symbol(1) == "=":
                if self.ahead[-1].text in keywords:
                    raise self._unexpected("It is given twice.")
                keyword, _equals = self.ahead.pop(), self.ahead.pop()
                keywords[keyword.text] = self.expression()
            else:
                arguments.append(self.expression())
        return Call(function, tuple(arguments), tuple(keywords.items()))

    def _until(self, closing: str) -> Iterator[None]:
        """Yield before each item of a list with commas, and pass its closing bracket."""
        while not self.take(closing):
            yield
            if not self.take(","):
                self._close(closing)
                return

    def _close(self, bracket: str) -> None:
        if not self.take(bracket):
            at_end = self.ahead[-1].kind == "end"
            raise self._unexpected(f"A {bracket!r} is missing." if at_end else "")

    def _unexpected(self, advice: str = "") -> DataError:
        kind, text, start = self.ahead[-1]
        cause = "it ends too soon" if kind == "end" else f"{text!r} is unexpected"
        if kind != "end" and (before := self.text[:start].strip()):
            cause += f" after {before[-30:]!r}"
        advice = advice or ADVICE.get(text, "")
        if not advice and kind in ("name", "number"):
            advice = "An operator is missing, or a name needs backticks, as in `unit price`."
        return DataError(f"Cannot read {self.what} {self.text!r}: {cause}. {advice}".strip())


def parse_formula(text: str) -> tuple[Node, Node]:
    """The trees on the left and on the right of the ~."""
    parser = Parser(text, "the formula")
    if "~" not in text or parser.take("~"):
        raise DataError(f"A formula has one response, as in 'y ~ x + z'. This is {text!r}.")
    left = parser.expression()
    if not parser.take("~"):
        parser.finish()
    right = parser.expression()
    parser.finish()
    return left, right


def parse_expression(text: str, what: str) -> Node:
    parser = Parser(text, what)
    node = parser.expression()
    parser.finish()
    return node


def write(node: Node, power: str | None = None) -> str:
    """Text that parses back to `node`, evenly spaced. `power` replaces both ^ and **."""

    def operand(child: Node, least: int) -> str:
        text = write(child, power)
        return text if _binding(child) >= least else f"({text})"

    match node:
        case Name(text):
            return text if is_plain_name(text) else "`" + re.sub(r"[`\\]", r"\\\g<0>", text) + "`"
        case Literal(value):
            return repr(value)
        case Unary(operator, child):
            return operator + operand(child, PREFIX["-"])
        case Binary(operator, left, right):
            binding = INFIX[operator]
            if binding == POWER:
                return operand(left, ATOM) + (power or operator) + operand(right, POWER)
            least = [binding + (operator in COMPARISONS), binding + 1]
            if operator in "&|":  # Python readers expect brackets around the comparisons
                least = [
                    INFIX["+"] if _binding(side) == INFIX["=="] else bound
                    for side, bound in zip((left, right), least, strict=True)
                ]
            spaced = operator if operator == ":" else f" {operator} "
            return operand(left, least[0]) + spaced + operand(right, least[1])
        case Call(function, arguments, keywords):
            parts = [write(argument, power) for argument in arguments]
            parts += [f"{keyword}={write(value, power)}" for keyword, value in keywords]
            return f"{write(function, power)}({', '.join(parts)})"
        case Attribute(Name(text), path):
            return f"`{text}`{path}"
        case Attribute(owner, path):
            return operand(owner, ATOM) + path
        case Items(items, brackets):
            return brackets[0] + ", ".join(write(item, power) for item in items) + brackets[1]
        case Pairs(pairs):
            return "{" + ", ".join(f"{write(k, power)}: {write(v, power)}" for k, v in pairs) + "}"


@lru_cache(maxsize=4096)
def is_plain_name(text: str) -> bool:
    """Whether a column of this name can be written without backticks."""
    return text != "." and bool(re.fullmatch(NAME, text))


def _binding(node: Node) -> int:
    if isinstance(node, Binary):
        return INFIX[node.operator]
    return PREFIX[node.operator] if isinstance(node, Unary) else ATOM
