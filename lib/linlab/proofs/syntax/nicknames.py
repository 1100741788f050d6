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
_FUNCTION_OF = re.compile(rf"(?<!\w)((?>{WORD})) *\( *((?>{WORD})) *, *((?>{WORD})) *\) *:?=")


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
    return found | _generic_arguments(text, theorem)


def _generic_arguments(text: str, theorem: ParsedTheorem) -> dict[str, str]:
    """`Q(a, b) = ...` is taken for the theorem's function, which the line must then bear out."""
    vocabulary = theorem.vocabulary
    for function, variables in list(theorem.functions.items())[:1]:
        for match in _FUNCTION_OF.finditer(text) if len(variables) == 2 else ():
            name, *letters = match.groups()
            is_meant = vocabulary.exact(name) == function or not vocabulary.knows(name)
            if is_meant and not any(map(vocabulary.knows, letters)):
                pairs = zip([name, *letters], [function, *variables], strict=True)
                return {word: own for word, own in pairs if not vocabulary.knows(word)}
    return {}
