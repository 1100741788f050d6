"""Finds the letters that only words define, as in "write b for the ridge slope"."""

from __future__ import annotations

import re

from linlab.proofs.syntax.latex_input import END_MATH, MATH
from linlab.proofs.syntax.lexer import WORD
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem

_NICKNAME = re.compile(
    rf"\b(?i:let|writ(?:e|ing)|use) +{MATH}? *(?P<word>(?>{WORD})) *{END_MATH}? +"
    r"(?:for|be|denote|stand for|to mean) the (?P<title>[A-Za-z]+)"
    r"(?: slope| estimate| estimator| coefficient)?(?=[.,;:\n]| (?:to|and|so|throughout)\b)"
)
_PLAINLY = r"(?:(?:the|our|sample|empirical|estimated|fitted|least.squares|OLS|Pearson) +){1,3}"
# What follows a letter in "r = sample corr. rho" and "where r is the correlation".
_DESCRIBED = re.compile(
    rf"(?:=|is|be|for|denotes?)[ {END_MATH}]+{_PLAINLY}(?P<title>[a-z]{{4,}})(?: coefficient)?"
    rf"(?:\.?[ {MATH}]+(?P<name>(?>{WORD}))[ {END_MATH}]*)?(?=[.,;:)\n]|$)"
)
_LETTER_BEFORE = re.compile(
    rf"(?:^|[(,;:.\n]|[A-Za-z]{{2}} )[ {MATH}]*(?P<letter>[^\W\d_])[ {END_MATH}]*(?:stands? )?$"
)
_CALLED = re.compile(
    rf"(?<=[\w)}}²ᵢ])(?P<gap>[ .,;\n{END_MATH}]{{1,9}})[Cc]all this(?: [a-z]{{3,}})? {MATH}? *"
    rf"(?P<word>(?>{WORD})) *{END_MATH}?(?=[.,;\n])"
)
_FUNCTION_OF = re.compile(rf"(?<!\w)((?>{WORD})) *\( *((?>{WORD})) *, *((?>{WORD})) *\) *:?=")
_MULTIPLE = re.compile(rf"[ ({{]*[\d½]|[^=,.;\n{END_MATH}]*/")
# "min Q(a, b) = ..." sets the problem, and its equation defines Q.
_PROBLEM = re.compile(
    r"(?<!arg)(?<!arg )\bmin(?:_\{(?:[^{}\n]|\{\w{1,8}\}){1,40}\}|_\([^()\n]{1,40}\)| ) *"
    rf"(?=(?>{WORD}) *(?:\([^()\n]{{1,40}}\) *)?:?=(?![^=\n]{{0,9}}min))"
)


def with_nicknames(text: str, theorem: ParsedTheorem) -> tuple[str, dict[str, str]]:
    """The text with no `=` before words that describe a name, and each new letter with the one
    name that is meant.
    """
    found: dict[str, str] = {}

    def described(match: re.Match[str]) -> str:
        before = _LETTER_BEFORE.search(text[: match.start()][-40:])
        meant, named = (
            _titled(match["title"], theorem),
            theorem.vocabulary.exact(match["name"] or ""),
        )
        if not before or not meant or named not in (None, meant):
            return match[0]
        letter = before["letter"]
        is_spelt_out = re.match(rf"\W*{letter}\s*:?=", text[match.end() :])
        if theorem.vocabulary.knows(letter) or is_spelt_out:
            return match[0]
        found[letter] = meant
        return match[0].replace("=", " is", 1)

    def called(match: re.Match[str]) -> str:
        is_new = not theorem.vocabulary.knows(match["word"])
        return f" =: {match['word']}{match['gap']}" if is_new else match[0]

    text = _DESCRIBED.sub(described, text)
    if "all this" in text:
        text = _CALLED.sub(called, text)
    if theorem.facts_at_point:
        text = _without_own_arguments(_PROBLEM.sub("", text), theorem)
    for match in _NICKNAME.finditer(text):
        meant = _titled(match["title"].lower(), theorem)
        is_spelt_out = re.match(rf"\W*{re.escape(match['word'])}\s*:?=", text[match.end() :])
        is_new = not theorem.vocabulary.knows(match["word"]) and not is_spelt_out
        if meant and is_new:
            found[match["word"]] = meant
    return text, found | _generic_arguments(text, theorem)


def _titled(title: str, theorem: ParsedTheorem) -> str | None:
    """The one name whose subscript or defining fact has this title, in full or cut short."""
    meant = [name for name in theorem.vocabulary.latex if name.endswith(f"_{title}")] or [
        name
        for name, fact in theorem.fact_defining.items()
        if fact == title or (len(fact) > 3 and title.startswith(fact))
    ]
    return meant[0] if len(meant) == 1 and meant[0] in theorem.vocabulary.latex else None


def _without_own_arguments(text: str, theorem: ParsedTheorem) -> str:
    """`J(b0, b1) = (1/2) RSS` is not the theorem's function, but abbreviates a multiple of it."""
    vocabulary = theorem.vocabulary
    for match in _FUNCTION_OF.finditer(text):
        name, *letters = match.groups()
        is_own = list(map(vocabulary.exact, letters)) == vocabulary.variables
        if is_own and not vocabulary.knows(name) and _MULTIPLE.match(text, match.end()):
            return text.replace(match[0].rstrip(":= "), f"{name} ")
    return text


def _generic_arguments(text: str, theorem: ParsedTheorem) -> dict[str, str]:
    """`Q(a, b) = ...` is taken for the theorem's function, which the line must then bear out."""
    vocabulary = theorem.vocabulary
    for function, variables in list(theorem.functions.items())[:1]:
        for match in _FUNCTION_OF.finditer(text) if len(variables) == 2 else ():
            name, *letters = match.groups()
            is_meant = vocabulary.exact(name) == function or not vocabulary.knows(name)
            are_own = list(map(vocabulary.exact, letters)) == variables and not vocabulary.knows(
                name
            )
            if are_own or (is_meant and not any(map(vocabulary.knows, letters))):
                pairs = zip([name, *letters], [function, *variables], strict=True)
                return {word: own for word, own in pairs if not vocabulary.knows(word)}
    return {}
