"""Reads the lines that follow "if H v = λ v".

On an eigenvector H acts as λ does. So such a line holds for every eigenvector if it holds with H
for λ and the identity for v, and that is how it is read and judged.
"""

import re
from typing import NamedTuple

from linlab.proofs.faults import Fault, Problem
from linlab.proofs.syntax.entries import on_diagonal
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem
from linlab.proofs.syntax.parser import Abbreviation, Chain, parse
from linlab.proofs.syntax.tree import Node

_EQUATION = re.compile(
    r"([A-Z])[ *@]*([a-z]) *= *(lambda|lam|mu|[λμa-z])[ *]*\2(?![\w'])(?![ *]*[-+(])"
)
_NUMBERS = re.compile(r"[-−+*=^²\d(){} ]+")


class Eigenpair(NamedTuple):
    matrix: str
    vector: str
    value: str

    def is_subject_of(self, formula: str) -> bool:
        """Whether a formula is an equation in the value alone, or one whose every member ends in
        the vector or is zero.
        """
        if self._is_of_value(formula):
            return True
        if re.search(rf"[<>≤≥≠!]|{self.vector} *(?:['ᵀ^_]|\.T)", formula):
            return False
        members = [member.strip(" )") for member in formula.split("=")]
        ends = [member.endswith(self.vector) for member in members if member not in ("", "0")]
        return bool(ends) and all(ends)

    def _is_of_value(self, formula: str) -> bool:
        return self.value in formula and bool(_NUMBERS.fullmatch(formula.replace(self.value, "")))

    def is_a_case(self, formula: str) -> bool:
        """As `λ = 0` is, which is not said of every eigenvector."""
        return re.fullmatch(rf"{self.value} *= *[01] *", formula) is not None

    def read(
        self, formula: str, theorem: ParsedTheorem, abbreviations: dict[str, Abbreviation]
    ) -> Chain:
        meanings = {self.value: self.matrix, self.vector: f"I_{theorem.shapes[self.matrix][0]}"}
        own = {f"={word}": Abbreviation(Node("name", (), text=n)) for word, n in meanings.items()}
        abbreviations, vocabulary = abbreviations | own, theorem.vocabulary
        for name in abbreviations:
            vocabulary = vocabulary.with_name(name[1:], name)
        chain = parse(formula, vocabulary, abbreviations)
        if not self._is_of_value(formula):
            # The value is a number, so H may take its place only among matrices that commute.
            names = {name for member in chain.members for name in member.names()}
            has_others = any(name != self.matrix and not name.startswith("I") for name in names)
            vectors = (self._is_vector(member) for member in chain.members if member.names())
            if (has_others and self.value in formula) or not all(vectors):
                raise Fault(Problem.UNSUPPORTED, "This use of an eigenvector cannot be checked.")
        return chain._replace(members=list(map(_with_identities, chain.members)))

    def _is_vector(self, node: Node) -> bool:
        """Whether each term has the vector once, as its last factor."""
        if node.op in ("add", "neg", "group"):
            return all(map(self._is_vector, node.args))
        if node.op == "mul":
            before = (part for factor in node.args[:-1] for part in factor.walk())
            return self._is_vector(node.args[-1]) and not any(map(self._is_vector, before))
        return node.op == "abbreviation" and node.text == f"={self.vector}"

    def is_in(self, formula: str) -> bool:
        """Whether a formula claims more of the pair than that the vector is not zero."""
        letters = rf"(?<![a-z])(?:{self.vector}|{self.value})(?![a-z])"
        return bool(re.search(letters, formula)) and not re.search(r"(?:!=|≠) *0 *$", formula)


def find_eigenpair(formula: str, theorem: ParsedTheorem) -> Eigenpair | None:
    """The one that a formula starts by introducing, if its letters are new to the theorem."""
    if not (match := _EQUATION.match(formula)):
        return None
    pair, vocabulary = Eigenpair(*match.groups()), theorem.vocabulary
    rows, columns = theorem.shapes.get(pair.matrix, (1, 1))
    is_new = not any(map(vocabulary.knows, pair[1:])) and pair.vector != pair.value
    return pair if is_new and rows == columns and f"I_{rows}" in theorem.identities else None


def _with_identities(node: Node) -> Node:
    """The 1 of `λ - 1` is an identity."""
    args = tuple(map(_with_identities, node.args))
    if node.op == "add":
        args = tuple(a if a.names() else on_diagonal(a).moved(a.start, a.end) for a in args)
    return Node(node.op, args, node.start, node.end, node.text)
