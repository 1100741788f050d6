"""The grammar of a chain of expressions. Nothing that is parsed is ever run."""

from collections.abc import Collection, Hashable, Iterator, Mapping
from functools import cache
from itertools import takewhile
from typing import Any, NamedTuple

import lark
from lark.lexer import Lexer

from linlab.proofs.faults import Fault, Problem
from linlab.proofs.syntax.entries import in_matrices, letters_of
from linlab.proofs.syntax.functions import FUNCTIONS
from linlab.proofs.syntax.indices import (
    in_own_letter,
    relettered,
    require_own_letters,
    with_own_index,
)
from linlab.proofs.syntax.lexer import Token, tokens
from linlab.proofs.syntax.names import Vocabulary, spelling
from linlab.proofs.syntax.slopes import by_letter, by_observation
from linlab.proofs.syntax.tree import FREE, Node, outline, variable_letter

_GRAMMAR = """
chain: RELATION? sum (RELATION sum)*
?sum: product ((PLUS | MINUS) product)*
?product: factor ((TIMES | OVER | BESIDE) factor)*
?factor: power | (MINUS | PLUS) factor -> signed | PREFIX factor -> prefixed
?power: primary | power PRIME -> transposed | power POWER exponent -> raised
    | power ENTRY -> entry
?exponent: primary | (MINUS | PLUS) exponent -> signed
?primary: NUMBER -> leaf | NAME -> leaf | brackets
    | FUNCTION brackets -> call
    | ROOT primary -> root | ROOT MINUS primary -> negated_root
    | OPEN_BAR sum CLOSE_BAR -> bars
brackets: OPEN sum (COMMA sum)* CLOSE
%declare RELATION PLUS MINUS TIMES OVER BESIDE PREFIX PRIME POWER NUMBER NAME FUNCTION ROOT
%declare OPEN CLOSE OPEN_BAR CLOSE_BAR COMMA ENTRY
"""
_OPEN_ENDED = "^"  # the text of a function whose argument has no brackets
_PLAIN_FACTORS = ("name", "pow", "transpose", "group")
_STRAY_COMMA = (
    "A comma cannot come here. Write a decimal as `0.5`, and a matrix as `[[a, b], [c, d]]`."
)


class Abbreviation(NamedTuple):
    """What a student's name stands for. A function such as `g(b)` has a parameter."""

    body: Node
    parameter: str | None = None


class Chain(NamedTuple):
    """`relations[k]` stands before member k + 1, or before member k if the chain continues one.

    `doubts` names the notations in it that can be read in another way, and `choices` says for each
    place where one stands, by what is written there, whether it has its usual reading.
    """

    continues: bool
    members: list[Node]
    relations: list[str]
    doubts: frozenset[str] = frozenset()
    choices: tuple[tuple[Hashable, bool], ...] = ()
    had_entries: bool = False  # of named matrices, which it has whole instead


def parse(
    text: str,
    vocabulary: Vocabulary,
    abbreviations: Mapping[str, Abbreviation] | None = None,
    reread: Collection[str] = (),
    pairs: bool = False,
) -> Chain:
    """Parses `a = b <= ...` or `= b = ...`. The doubts in `reread` get their other reading.

    With `pairs`, it may be about two observations at once, as Cov(y_i, y_j) = 0 is.
    """
    settler = _Settler(vocabulary, abbreviations or {}, reread)
    found = settler.spelled_sums(settler.own_functions(tokens(text, vocabulary)))
    parser = _parser().parse_interactive("").parser_state
    for token in found:
        try:
            parser.feed_token(token)  # type: ignore[arg-type]
        except lark.UnexpectedInput:
            shown = text[token.start : token.end] or text[token.start : token.start + 1]
            message = _STRAY_COMMA if shown == "," else f"`{shown}` cannot come here."
            raise Fault(Problem.SYNTAX, message, token.start) from None
    try:
        chain = parser.feed_token(Token("$END", "", 0, 0), True)  # type: ignore[arg-type]
    except lark.UnexpectedInput:
        end = len(text.rstrip())
        raise Fault(Problem.SYNTAX, "The line stops before its expression ends.", end) from None
    members = [settler.settle(member) for member in chain.members]
    if vocabulary.shapes:
        written, members = members, [in_matrices(member, vocabulary) for member in members]
        chain = chain._replace(had_entries=members != written)
    if len(vocabulary.indices) == 1 and any("@" in token.value for token in found):
        members = in_own_letter(members, vocabulary)
    if not (pairs and len(vocabulary.indices) == 1):
        for member in members:
            require_own_letters(member, vocabulary)
    return chain._replace(
        members=members, doubts=frozenset(settler.doubts), choices=tuple(settler.choices)
    )


class _Fed(Lexer):
    """Lark is handed finished tokens."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, *_: object) -> Iterator[lark.Token]:
        return iter(())


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, start="chain", parser="lalr", lexer=_Fed, transformer=_Build())


@cache
def _formula(function: str) -> Node:
    return parse(FUNCTIONS[function].formula, Vocabulary("uv", {}, {}, (), {}, {})).members[0]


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
        members = [item for item in items if isinstance(item, Node)]
        relations = [item.value for item in items if isinstance(item, Token)]
        return Chain(isinstance(items[0], Token), members, relations)

    def sum(self, items: list[Any]) -> Node:
        terms = [items[0], *map(self.signed, zip(items[1::2], items[2::2], strict=True))]
        return Node("add", tuple(terms), items[0].start, items[-1].end)

    def product(self, items: list[Any]) -> Node:
        factors = [items[0]]
        for operator, node in zip(items[1::2], items[2::2], strict=True):
            wrap = {"OVER": "over", "BESIDE": "beside"}.get(operator.type)
            factors.append(
                Node(wrap, (node,), node.start, node.end, operator.value) if wrap else node
            )
        return Node("mul", tuple(factors), items[0].start, items[-1].end)

    def signed(self, items: Any) -> Node:
        sign, node = items
        return Node("neg", (node,), sign.start, node.end) if sign.type == "MINUS" else node

    def prefixed(self, items: list[Any]) -> Node:
        token, node = items
        return Node("prefix", (node,), token.start, node.end, token.value)

    def transposed(self, items: list[Any]) -> Node:
        return Node("transpose", (items[0],), items[0].start, items[1].end)

    def entry(self, items: list[Any]) -> Node:
        matrix, letters = items
        return Node("group", (matrix,), matrix.start, letters.end, f"_{letters.value}")

    def raised(self, items: list[Any]) -> Node:
        base, _, exponent = items
        if base.text == _OPEN_ENDED:  # e^a^b is e^(a^b), and log p^2 is log(p^2)
            inner = _raise(base.args[0], exponent, True)
            return Node(base.op, (inner,), base.start, exponent.end, _OPEN_ENDED)
        if base.op == "norm" and exponent.bare().text == "2":
            vector = Node("group", base.args, base.start, base.end, "(")
            factors = Node("transpose", (vector,), base.start, base.end), vector
            return Node("mul", factors, base.start, exponent.end)
        return _raise(base, exponent)

    def leaf(self, items: list[Token]) -> Node:
        (token,) = items
        return Node(token.type.lower(), (), token.start, token.end, token.value)

    def brackets(self, items: list[Any]) -> Node:
        return Node("group", tuple(items[1::2]), items[0].start, items[-1].end, items[0].value)

    def call(self, items: list[Any]) -> Node:
        token, brackets = items
        name, _, limits = token.value.partition(" ")
        if name not in FUNCTIONS:
            return Node("applied", (brackets,), token.start, brackets.end, name)
        if name == "Cov" and len(brackets.args) == 1:
            name = "Var"
        function = FUNCTIONS[name]
        if function.of_matrix and brackets.text == "[":
            return Node(name, (brackets,), token.start, brackets.end)
        if function.arguments not in (None, len(brackets.args)):
            wanted = "one argument" if function.arguments == 1 else "two arguments"
            raise Fault(Problem.SYNTAX, f"`{name}` takes {wanted}.", token.start)
        return Node(name, brackets.args, token.start, brackets.end, limits)

    def root(self, items: list[Any]) -> Node:
        name, _, mark = items[0].value.partition(" ")
        text = _OPEN_ENDED if mark or items[1].op != "group" else ""
        return Node(name, (items[1],), items[0].start, items[1].end, text)

    def negated_root(self, items: list[Any]) -> Node:
        return self.root([items[0], self.signed(items[1:])])

    def bars(self, items: list[Any]) -> Node:
        op = "abs" if items[0].value == "|" else "norm"
        return Node(op, (items[1],), items[0].start, items[2].end)


class _Settler:
    """Decides what the grammar leaves open: matrices, the reach and index of a Σ, and `a/b c`."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        abbreviations: Mapping[str, Abbreviation],
        reread: Collection[str],
    ) -> None:
        self._vocabulary = vocabulary
        self._abbreviations = abbreviations
        self._reread = reread
        self.doubts: set[str] = set()
        self.choices: list[tuple[Hashable, bool]] = []

    def _in_doubt(self, notation: str, usual: bool, written: Hashable = None) -> bool:
        self.doubts.add(notation)
        if written:
            self.choices.append(((notation, usual, written), notation not in self._reread))
        return usual != (notation in self._reread)

    def own_functions(self, found: list[Token]) -> list[Token]:
        """Makes a call of `g(b)` or `g'(b)`, which the lexer takes for a product."""
        for place in reversed(range(len(found) - 2)):
            token, own = found[place], self._abbreviations.get(found[place].value)
            if own and own.parameter:
                primes = len(list(takewhile(lambda t: t.type == "PRIME", found[place + 1 :])))
                end = place + primes + 2
                if [t.type for t in found[end - 1 : end + 1]] == ["BESIDE", "OPEN"]:
                    found[place:end] = [Token("FUNCTION", token.value + "'" * primes, *token[2:])]
                elif primes:
                    found[place : end - 1] = [token._replace(value=token.value + "'" * primes)]
        return found

    def spelled_sums(self, found: list[Token]) -> list[Token]:
        """`sum (a)^2` is read as Σ(a)², and `sum(a - b)^2` as a squared sum, each in doubt."""
        for place, token in enumerate(found):
            if token.type == "SPELLED_SUM":
                spaced = found[place + 1].start > token.end or found[place + 1].value == "{"
                written = _run_on(found[place + 1 :])
                kind = "PREFIX" if self._in_doubt("sum", spaced, written) else "FUNCTION"
                found[place] = token._replace(type=kind)
            elif token[:2] in (("FUNCTION", "sum"), ("FUNCTION", "E")):
                written = _run_on(found[place + 1 :])
                runs_on = written and self._in_doubt("reach", False, (token.value, written))
                found[place] = token._replace(type="PREFIX") if runs_on else token
        return found

    def settle(self, node: Node) -> Node:
        op, args, text = node.op, node.args, node.text
        own, _, letter = text.partition("@")
        if op == "name" and letter and own in self._abbreviations:
            body = self._abbreviations[own].body.moved(node.start, node.end)
            body = relettered(body, {spelling(own)[-1]: letter}, self._vocabulary)
            return Node(
                "abbreviation", (body,), node.start, node.end, f"={spelling(own)[1:-1]}_{letter}"
            )
        if op == "name" and (bare := text.rstrip("'")) in self._abbreviations:
            if parameter := self._abbreviations[bare].parameter:
                # A bare `g` is `g(b)`, at whatever b now stands for.
                now = self._vocabulary.exact(variable_letter(parameter))
                argument = Node("name", (), node.start, node.end, now or parameter)
                return self._applied(Node("applied", (argument,), node.start, node.end, text))
            long_form = self._abbreviations[text].body.moved(node.start, node.end)
            return Node("abbreviation", (long_form,), node.start, node.end, text)
        if not args:
            return node
        if op == "diff" and len(args) == 2 and letters_of(args[1]):
            whole = Node(op, (args[0], args[1].args[0]), node.start, node.end)
            return Node("group", (self.settle(whole),), node.start, node.end, args[1].text)
        if op == "diff" and len(args) == 2:
            variable = args[1].bare()
            is_root = variable.op == "sqrt"
            name = variable.args[0].bare().text if is_root else variable.text
            args, text = args[:1], f"sqrt({name})" if is_root else name
        if op == "tr" and args[0].bare().text == "I":
            sizes = [name for name in self._vocabulary.latex if name.startswith("I_")]
            if len(sizes) in (1, 2):
                name = sizes[-1] if self._in_doubt("identity", True) else sizes[0]
                args = (Node("name", (), args[0].start, args[0].end, name),)
        if op == "applied":
            return self._applied(node)
        if _is_matrix(node) and len(args) == 1 and _is_matrix(args[0]):
            return self.settle(args[0])  # brackets that are drawn around a matrix
        if _is_matrix(node):
            if len({len(row.args) for row in args}) > 1:
                raise Fault(Problem.SHAPE, "The rows of this matrix differ in length.", node.start)
            op, args = "matrix", tuple(Node("row", row.args, row.start, row.end) for row in args)
        elif op == "group" and len(args) > 1:
            op, args = "matrix", (Node("row", args, node.start, node.end),)
        elif op == "prefix":
            op, _, text = text.partition(" ")
        elif op == "norm":
            message = "Only the square of a norm can be checked: `‖v‖^2`, which is `v'v`."
            raise Fault(Problem.UNSUPPORTED, message, node.start)
        elif op == "mul":
            args = self._factors(list(args))
            if len(args) == 1:
                return self.settle(args[0])
        settled = Node(op, tuple([self.settle(arg) for arg in args]), node.start, node.end, text)
        if op in FUNCTIONS and FUNCTIONS[op].formula:
            arguments = dict(zip("uv", map(Node.bare, settled.args), strict=False))
            value = _formula(op).moved(node.start, node.end).with_values(arguments)
            return Node("group", (value,), node.start, node.end, "(")
        if op == "diff" and not self._vocabulary.variables and (slope := self._slope(settled)):
            return slope
        if op == "diff" and text in self._abbreviations:
            return self._by_own_variable(settled)
        is_of_sequences = op == "sum" and not self._vocabulary.shapes
        return with_own_index(settled, self._vocabulary) if is_of_sequences else settled

    def _slope(self, derivative: Node) -> Node | None:
        """By a student's own letter or by one observation, where the theorem has no variables."""
        vocabulary, (body,), word = self._vocabulary, derivative.args, derivative.text
        variable = vocabulary.exact(word) or "@".join(vocabulary.reindexed(word) or [word])
        variable = word if word[:1] in ("=", FREE) or "@" in word else variable
        if variable[:1] in ("=", FREE) and any(part.text == variable for part in body.walk()):
            slope = by_letter(body, variable)
        elif variable.partition("@")[0] in vocabulary.index_of and len(vocabulary.indices) == 1:
            slope = by_observation(body, variable, vocabulary)
        else:
            return None
        return Node("group", (slope,), text="(").moved(derivative.start, derivative.end)

    def _by_own_variable(self, derivative: Node) -> Node:
        """By the chain rule, where the student has changed the theorem's only variable."""
        if len(variables := self._vocabulary.variables) != 1:
            return derivative
        start, end = derivative.start, derivative.end
        own = self.settle(Node("name", (), start, end, derivative.text))
        above, below = (
            Node("diff", (body,), start, end, variables[0]) for body in (derivative.args[0], own)
        )
        return Node("group", (Node("mul", (above, _over(below)), start, end),), start, end, "{")

    def _applied(self, node: Node) -> Node:
        """A student's function, with its argument put in."""
        name, vocabulary = node.text.rstrip("'"), self._vocabulary
        (body, parameter), argument = self._abbreviations[name], self.settle(node.args[0])
        for _ in node.text[len(name) :]:
            body = by_letter(body, parameter or "")
        if any(
            n in vocabulary.index_of or n in vocabulary.random or "@" in n
            for n in argument.loose_names()
        ):
            message = "Your own function takes a number that has no index and is not random."
            raise Fault(Problem.UNSUPPORTED, message, argument.start)
        value = body.moved(node.start, node.end).replaced(parameter or "", argument)
        return Node("group", (value,), node.start, node.end, "(")

    def _factors(self, factors: list[Node]) -> tuple[Node, ...]:
        settled: list[Node] = []
        while factors:
            factor = factors.pop(0)
            prefix = _prefix(factor)
            if reach := self._reach(prefix, factors) if prefix else self._argument(factor, factors):
                factor = _extend(factor, factors[:reach])
                del factors[:reach]
            if factor.op == "beside":
                spaced, (factor,) = bool(factor.text), factor.args
                divides = settled[-1].op == "over" and not _is_matrix(factor)
                written = divides and (outline(settled[-1]), outline(factor))
                is_factor = spaced or factor.op != "name"
                if divides and not self._in_doubt("quotient", is_factor, written):
                    divisor = settled.pop().args[0]
                    factor = _over(Node("mul", (divisor, factor), divisor.start, factor.end))
            settled.append(factor)
        return tuple(settled)

    def _argument(self, factor: Node, following: list[Node]) -> int:
        """How many more factors a function with no brackets takes, as in `log 2π` and `tr AB`."""
        function = _unwrapped(factor)
        if function.text != _OPEN_ENDED or function.op not in ("log", "tr", "det"):
            return 0
        run = takewhile(lambda f: f.op == "beside" and f.args[0].op in _PLAIN_FACTORS, following)
        count, is_number = len(list(run)), function.args[0].op == "number"
        divisors = [other.op for other in following[count : count + 1]].count("over")
        written = tuple(map(outline, [function, *following[: count + divisors]]))
        if divisors and function.op == "log" and self._in_doubt("divisor", False, written):
            return count + 1  # as in `log p/(1 - p)`
        return count if count and (is_number or self._in_doubt("argument", True, written)) else 0

    def _reach(self, prefix: Node, following: list[Node]) -> int:
        """As on paper, a Σ or a bare E runs to the last factor that varies, or to the next one."""
        kind, *limits = prefix.text.split()
        if kind == "diff":
            return len(following)
        if kind == "sum" and self._vocabulary.shapes:
            return self._reach_over_entries(prefix, following)
        # A sum over groups takes in a sum within them.
        inner = [_prefix(factor) for factor in following]
        others = [
            n
            for n, other in enumerate(inner)
            if other and _is_inner(other, limits, self._vocabulary)
        ]
        if others and not any(inner[: others[0]]):
            return len(following)
        varying = self._vocabulary.random if kind == "E" else self._vocabulary.index_of
        closed = (
            ("E", "Var", "Cov") if kind == "E" else () if self._vocabulary.outer_of else ("sum",)
        )

        def varies(node: Node) -> bool:
            if (node.text.split()[0] if node.op == "prefix" else node.op) in closed:
                return False
            if node.op != "name":
                return (node.op == "distinct" and kind != "E") or any(map(varies, node.args))
            name = node.text.partition("@")[0]
            own = self._abbreviations.get(name)
            return varies(own.body) if own else name in varying

        reach = 0
        for count, factor in enumerate(following, 1):
            if (other := _prefix(factor)) and other.text.split()[0] in (kind, "sum"):
                break
            if varies(factor):
                reach = count
        return reach

    def _reach_over_entries(self, total: Node, following: list[Node]) -> int:
        """To the last factor with the sum's letter, unless another sum has taken that over."""

        def letters(node: Node) -> set[str]:
            own = self._abbreviations.get(node.text) if node.op == "name" else None
            return set(letters_of(own.body if own else node)).union(*map(letters, node.args))

        def bound(node: Node) -> set[str]:
            sums = (n.text for n in node.walk() if n.op == "prefix" and n.text[:4] == "sum ")
            return {letter for text in sums for letter in text.split(" ")[1]}

        written, reach = bound(total), 0
        for count, factor in enumerate(following, 1):
            other = _prefix(factor)
            if other and (not written or bound(other) <= written):
                break
            if other and letters(other) & written:
                written |= bound(other)
            if letters(factor) & (written or letters(factor)):
                reach = count
        return reach


def _is_inner(total: Node, outer: list[str], vocabulary: Vocabulary) -> bool:
    index = "".join(total.text.split()[1:2])
    return bool(outer and index) and vocabulary.outer_of.get(index) == outer[0]


def _run_on(following: list[Token]) -> tuple[str, ...]:
    """The start of these, if it is `(a - b)` and goes on with a power or another factor."""
    depth, has_terms = 0, False
    for place, token in enumerate(following):
        depth += (token.type == "OPEN") - (token.type == "CLOSE")
        has_terms = has_terms or (depth == 1 and token.type in ("PLUS", "MINUS"))
        if depth == 0:
            after = [other.type for other in following[place + 1 : place + 3]]
            goes_on = after[:1] == ["POWER"] or after in (["BESIDE", "OPEN"], ["BESIDE", "NAME"])
            start = following[: place + 3] if has_terms and goes_on else []
            return tuple(t.value if t.type in ("NAME", "NUMBER") else t.type for t in start)
    return ()


def _is_matrix(node: Node) -> bool:
    return node.text == "[" and all(
        part.op == "group" and part.text == "[" for part in (node, *node.args)
    )


def _unwrapped(factor: Node) -> Node:
    while factor.op in ("over", "beside", "neg"):
        factor = factor.args[0]
    return factor


def _prefix(factor: Node) -> Node | None:
    return inner if (inner := _unwrapped(factor)).op == "prefix" else None


def _extend(factor: Node, more: list[Node]) -> Node:
    (inner,), end = factor.args, more[-1].end
    if factor is _unwrapped(factor):
        inner = Node("mul", (inner, *more), inner.start, end)
    else:
        inner = _extend(inner, more)
    return Node(factor.op, (inner,), factor.start, end, factor.text)
