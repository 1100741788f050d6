"""Reads entries of matrices that are known by name: `Σ_j X_ij b_j` is entry i of `X b`.

What is left with letters that no sum binds is a group whose text is `_` and those letters.
"""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from linlab.proofs.faults import Fault, Problem
from linlab.proofs.syntax.lexer import SIGMA, WORD, unknown_limits
from linlab.proofs.syntax.matrix_rows import without_rows
from linlab.proofs.syntax.names import Vocabulary, spelling
from linlab.proofs.syntax.tree import Node, is_squared

SIZE = "size"  # the text of a group around an identity that is there only for its size

_SIGMA_OR_WORD = re.compile(rf"{SIGMA}|(?P<word>{WORD})")
_SUBSCRIPTED = re.compile(r"(.+?)(?:_\{?([i-l]|[a-dh-mr-t],?[a-dh-mr-t])\}?|([ᵢⱼₖ]{1,2}))")
_NUMBERED = re.compile(r"\b([A-Zh])_\{?(\d)\2\b\}?")
_NUMBERED_ROW = re.compile(r"\b([^\W_]+)_(?:\{(\d)\}|(\d)\b)")
_BY_AN_ENTRY = re.compile(rf"(/\s*[{{(]?\s*[∂d]\s*(?>{WORD}))( _\{{\w\}})(\s*\}}\s*\}}|\))?")


class UnreadEntries(Fault):
    def __init__(self, node: Node) -> None:
        message = "These entries cannot be checked. Write this with whole matrices."
        super().__init__(Problem.UNSUPPORTED, message, node.start)


class _Factor(NamedTuple):
    """A number, or the entry of a column or a matrix that has these letters."""

    node: Node
    letters: str = ""


def with_entries_apart(formula: str, vocabulary: Vocabulary) -> str:
    """The formula with a space before each subscript that picks an entry. `h_ij` is one of H."""

    def apart(match: re.Match[str]) -> str:
        parts = _SUBSCRIPTED.fullmatch(match["word"] or "")
        if parts is None or vocabulary.exact(match[0]):
            return match[0]
        letters = unicodedata.normalize("NFKD", parts[2] or parts[3]).replace(",", "")
        if spelling(parts[1]) == "delta" and letters[1:] and not vocabulary.exact("delta"):
            return f"I _{{{letters}}}"
        is_differential = parts[1][0] == "d" and "/" in formula  # as in `dRSS/db_j`
        for word in (parts[1], parts[1].upper()):
            name = vocabulary.exact(word) or (is_differential and vocabulary.exact(word[1:])) or ""
            shape = vocabulary.shapes.get(name)
            is_own = name.startswith("=") or name == "I" or name in vocabulary.notation
            if is_own or (shape and (shape[1] == 1) == (len(letters) == 1)):
                return f"{word} _{{{letters}}}"
        return match[0]

    def general(match: re.Match[str]) -> str:
        """Nothing is known of the first entry on a diagonal that is not known of each."""
        is_entry = match[1].upper() in vocabulary.shapes and not vocabulary.exact(match[0])
        return f"{match[1]}_ii" if is_entry else match[0]

    if len({match[2] for match in _NUMBERED.finditer(formula)}) == 1:
        formula = _NUMBERED.sub(general, formula)
    formula = without_rows(_in_any_row(formula, vocabulary), vocabulary)
    return _BY_AN_ENTRY.sub(r"\1\3\2", _SIGMA_OR_WORD.sub(apart, formula))


def _in_any_row(formula: str, vocabulary: Vocabulary) -> str:
    """`e_1 = y_1 - yhat_1` is about any row. A lone `b_1` may be a name of the student's own."""
    entries = list(_NUMBERED_ROW.finditer(formula))
    names = {vocabulary.exact(match[1]) or "" for match in entries}
    is_one_row = len({match[2] or match[3] for match in entries}) == 1
    are_columns = all(
        name in vocabulary.shapes and vocabulary.shapes[name][1] == 1 for name in names
    )
    if len(names) < 2 or not is_one_row or not are_columns:
        return formula
    is_taken = any(vocabulary.exact(match[0]) for match in entries) or re.search(
        r"_\{\d.+?\}|_\{?\d\w", _NUMBERED_ROW.sub("", formula)
    )
    return formula if is_taken else _NUMBERED_ROW.sub(r"\1_i", formula)


def letters_of(member: Node) -> str:
    """The letters of an expression that is an entry, and else none."""
    if member.op == "abbreviation":
        return letters_of(member.args[0])
    return member.text[1:] if member.op == "group" and member.text[:1] == "_" else ""


def in_matrices(member: Node, vocabulary: Vocabulary) -> Node:
    """The expression with its sums over entries as products and traces."""
    if not _has_entries(member):
        return member
    is_summed = any(n.op == "sum" and n.text[:1] in ("i", " ", "") for n in member.walk())
    reader = _Reader(vocabulary, bool(vocabulary.unit_column) and not is_summed)
    node, letters = _single(reader.factors(member), member)
    node = node.moved(member.start, member.end)
    return Node("group", (node,), node.start, node.end, f"_{letters}") if letters else node


def _has_entries(node: Node) -> bool:
    return any(
        part.op == "sum" or (part.op == "group" and letters_of(part)) for part in node.walk()
    )


class _Reader:
    """`is_picked` says that i stands for the row which the theorem's unit column picks."""

    def __init__(self, vocabulary: Vocabulary, is_picked: bool) -> None:
        self._vocabulary = vocabulary
        self._is_picked = is_picked
        self._unit = Node("name", (), text=vocabulary.unit_column)

    def factors(self, node: Node) -> list[_Factor]:
        op, args = node.op, node.args
        if not _has_entries(node):
            return [_Factor(node)]
        if op == "group" and (letters := letters_of(node)):
            return [self._entry(args[0], letters)]
        if op in ("group", "abbreviation"):
            return self.factors(args[0])
        if op == "mul":
            return [factor for arg in args for factor in self.factors(arg)]
        if is_squared(node) and _letters(base := self.factors(args[0])):
            return base * 2
        if op == "sum":
            return self._sum(node)
        if op == "neg":
            return [_Factor(Node("neg", (Node("number", (), text="1"),))), *self.factors(args[0])]
        parts = [_single(self.factors(arg), node) for arg in args]
        if op == "add":
            return [_added(parts, node)]
        whole = Node(op, tuple(part.node for part in parts), text=node.text)
        letters = _letters(parts)
        if not letters or op == "E":
            return [_Factor(whole, letters)]
        if op == "tr":
            return parts  # an entry is a number, and so its own trace
        if op in ("Var", "Cov") and all(len(part.letters) == 1 for part in parts):
            return [_Factor(whole, parts[0].letters + parts[-1].letters)]
        raise UnreadEntries(node)

    def _entry(self, matrix: Node, letters: str) -> _Factor:
        if not _has_entries(matrix):
            unit = self._unit
            if self._is_picked and letters[1:] == "i":
                matrix, letters = _product([matrix, unit]), letters[0]
            if not self._is_picked or letters[0] != "i":
                return _Factor(matrix, letters)
            if letters[1:]:
                return _Factor(_product([_transposed(matrix), unit]), letters[1])
            return _Factor(Node("group", (_product([_transposed(unit), matrix]),), text="("))
        derivative = matrix.bare()
        if derivative.op == "diff":
            body, own = _single(self.factors(derivative.args[0]), matrix)
            if len(own + letters) <= 2:
                return _Factor(Node("diff", (body,), text=derivative.text), own + letters)
        raise UnreadEntries(matrix)

    def _sum(self, total: Node) -> list[_Factor]:
        written, _, count = total.text.replace("≠", "!=").partition(" ")
        factors = self.factors(total.args[0])
        size = [
            name for name in (f"I_{count}", f"I_{count.lower()}") if name in self._vocabulary.latex
        ]
        if count and not size:
            raise unknown_limits(self._vocabulary, total.start)
        # An identity of the size that the limit gives makes a wrong limit a wrong shape.
        identity = [Node("group", (Node("name", (), text=name),), text=SIZE) for name in size[:1]]
        if written == "j!=i" and self._is_picked:
            # I - u u' sets entry i of a column to zero.
            own = Node("neg", (_product([self._unit, _transposed(self._unit)]),))
            others = _bracketed(Node("add", (Node("name", (), text="I"), own)))
            written, identity = "j", [_transposed(others), *identity, others]
        letters = written.replace(",", "") or "".join(set(_letters(factors)))
        if not letters.isalpha() or (not written and len(letters) > 1):
            raise UnreadEntries(total)
        for letter in reversed(letters):
            having = [factor for factor in factors if letter in factor.letters]
            factors = [factor for factor in factors if letter not in factor.letters]
            if _letters(having).count(letter) != 2 and (having or not identity):
                raise UnreadEntries(total)
            factors.append(self._summed(having, letter, identity))
        return factors

    def _summed(self, having: list[_Factor], letter: str, identity: list[Node]) -> _Factor:
        """The sum over a letter that stands twice among these factors, or in none."""
        if len(having) < 2:
            return _Factor(Node("tr", (_product([*identity, *(f.node for f in having)]),)))
        first, second = sorted(having, key=lambda factor: -len(factor.letters))
        left = first.node if first.letters[1:] == letter else _transposed(first.node)
        right = second.node if second.letters[0] == letter else _transposed(second.node)
        letters = (first.letters + second.letters).replace(letter, "")
        return _Factor(_product([left, *identity, right]), letters)


def _single(factors: list[_Factor], source: Node) -> _Factor:
    """A product as one number or one entry, with its letters in order."""
    numbers = [factor.node for factor in factors if not factor.letters]
    entries = [factor for factor in factors if factor.letters]
    nodes, letters = [factor.node for factor in entries], _letters(entries)
    if len(letters) > 2:
        raise UnreadEntries(source)
    if len(nodes) == 2:
        nodes[1] = _transposed(nodes[1])
    if entries and len(entries[0].letters) == 1:
        # A number such as u'v is a 1 × 1 matrix, which fits only after a column.
        inner = [n for n in numbers if any(part.op in ("tr", "transpose") for part in n.walk())]
        numbers, nodes[1:1] = [n for n in numbers if n not in inner], inner
    if letters[:1] > letters[1:] > "":
        nodes, letters = [_transposed(_product(nodes))], letters[::-1]
    factors_first = sorted([*numbers, *nodes], key=lambda node: node.op == "over")
    return _Factor(_product(factors_first), letters)


def _added(terms: list[_Factor], source: Node) -> _Factor:
    """Beside entries on a diagonal, a number c is an entry of c I."""
    letters = max(term.letters for term in terms)
    allowed = {letters, ""} if letters[:1] == letters[1:] else {letters}
    if not allowed.issuperset(term.letters for term in terms):
        raise UnreadEntries(source)
    nodes = (term.node if term.letters == letters else on_diagonal(term.node) for term in terms)
    return _Factor(Node("add", tuple(nodes)), letters)


def on_diagonal(number: Node) -> Node:
    identity = Node("name", (), text="I")
    return identity if number.text == "1" else _product([number, identity])


def _letters(factors: list[_Factor]) -> str:
    return "".join(factor.letters for factor in factors)


def _product(nodes: list[Node]) -> Node:
    if len(nodes) == 1:
        return nodes[0]
    if nodes[0].op == "neg" and nodes[0].args[0].text == "1":
        return Node("neg", (_product(nodes[1:]),))
    factors = (part for node in nodes for part in (node.args if node.op == "mul" else [node]))
    return Node("mul", tuple(map(_bracketed, factors)))


def _transposed(node: Node) -> Node:
    return Node("transpose", (node,))


def _bracketed(node: Node) -> Node:
    return Node("group", (node,), text="(") if node.op == "add" else node
