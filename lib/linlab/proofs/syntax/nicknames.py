"""Finds the letters that only words define, as in "write b for the ridge slope"."""

import re

from linlab.proofs.syntax.latex_input import END_MATH, MATH
from linlab.proofs.syntax.lexer import WORD
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem

_NICKNAME = re.compile(
    rf"\b(?i:let|writ(?:e|ing)|use) +{MATH}? *(?P<word>(?>{WORD})) *{END_MATH}? +"
    r"(?:for|be|denote|stand for|to mean) the (?P<title>[A-Za-z]+)"
    r"(?: slope| estimate| estimator| coefficient)?(?=[.,;:\n]| (?:to|and|so|throughout)\b)"
)


def find_nicknames(text: str, theorem: ParsedTheorem) -> dict[str, str]:
    """Each new letter with the one name that is meant, by its subscript or its defining fact."""
    found = {}
    for match in _NICKNAME.finditer(text):
        title = match["title"].lower()
        meant = [name for name in theorem.vocabulary.latex if name.endswith(f"_{title}")]
        meant = meant or [name for name, fact in theorem.fact_defining.items() if fact == title]
        is_spelt_out = re.match(rf"\W*{re.escape(match['word'])}\s*:?=", text[match.end() :])
        is_new = not theorem.vocabulary.knows(match["word"]) and not is_spelt_out
        if len(meant) == 1 and meant[0] in theorem.vocabulary.latex and is_new:
            found[match["word"]] = meant[0]
    return found
