"""Reads `RSS(b0, b1)` as `RSS`, where the brackets only recall what a quantity depends on."""

from __future__ import annotations

import re

from linlab.proofs.syntax.lexer import WORD
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem

_CALL = re.compile(
    r"(?<![\w'])(?P<name>(?!S[a-z]{2}\b)[A-Z][A-Za-z]+) *\((?P<arguments>[^()\n]{1,60})\)"
)
_NAME = rf" *(?>{WORD}) *(?:\^2 *)?"
_NAMES = re.compile(rf"{_NAME}(?:,{_NAME})*")


def without_arguments(document: str, theorem: ParsedTheorem) -> str:
    """A name that is given two different lists of arguments keeps them."""
    vocabulary = theorem.vocabulary
    quantities = theorem.fact_defining.keys() - theorem.functions.keys() - theorem.shapes.keys()
    lists: dict[str, set[tuple[str | None, ...]]] = {}
    for call in _CALL.finditer(document):
        if vocabulary.exact(call["name"]) in quantities and _NAMES.fullmatch(call["arguments"]):
            names = tuple(vocabulary.exact(word) for word in call["arguments"].split(","))
            lists.setdefault(call["name"], set()).add(names)

    def bare(call: re.Match[str]) -> str:
        if len(lists.get(call["name"], ())) != 1 or not _NAMES.fullmatch(call["arguments"]):
            return call[0]
        (names,) = lists[call["name"]]
        # A lone argument may be a factor, unless it is an estimate.
        is_estimate = "hat" in vocabulary.latex.get(names[0] or "", "") and call["name"][2:]
        return f"{call['name']} " if all(names) and (names[1:] or is_estimate) else call[0]

    return _CALL.sub(bare, document) if lists else document
