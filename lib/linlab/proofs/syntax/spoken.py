"""Finds the claims that a sentence spells out, as in "the derivative of b'b is 2 b"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from linlab.proofs.syntax.latex_input import END_MATH, GAP, MATH, WRAP
from linlab.proofs.syntax.prose import Formula
from linlab.proofs.syntax.remarks import members_of

DERIVATIVE = "diff"
_MAX_EQUATIONS = 8
_OPERATIONS = {
    "derivative": DERIVATIVE,
    "gradient": DERIVATIVE,
    "dérivée": DERIVATIVE,
    "derivada": DERIVATIVE,
    "ableitung": DERIVATIVE,
    "expectation": "E({})",
    "expected value": "E({})",
    "espérance": "E({})",
    "variance": "Var({})",
    "trace": "tr({})",
    "transpose": "({})'",
}
_FORMULA = "\0"
_NO_MARKERS = str.maketrans(dict.fromkeys(MATH + END_MATH + GAP + WRAP, " "))
# A clause must start at the subject and end at the value: "twice the trace of A" is no trace.
_SAID = re.compile(
    r"(?:^|[.,;:(\n]|\b(?:and|so|since|because|as|while|but|then|thus|hence|now|et|und)\b) *"
    rf"(?:(?:(?:the|la|die) +|l')(?:partial +)?(?P<operation>{'|'.join(_OPERATIONS)})"
    r"|(?P<same>that))?"
    rf"(?: *(?:of|de|von)? *(?P<subject>{_FORMULA}))?"
    r"(?: *(?:with respect to|w\.?r\.?t\.?|in|by|par rapport à|nach|respecto (?:a|de))"
    rf" *(?P<variable>{_FORMULA}))?"
    r" *(?:(?P<equals>equals|is equal to)|is|est|vaut|ist|es)(?: +(?:just|simply|therefore|then))?"
    rf"\s*(?P<value>{_FORMULA}|zero)"
    r"(?= *(?:[.,;)\n]|$|(?:and|so|while|because|since|et|und)\b))"
    r"(?![^.]{0,40}\b(?:times|multipl|plus|minus|up to|factor|apart|fois|mal\b))",
    re.IGNORECASE,
)
_COMPARISONS = {
    "greater than": ">=",
    "larger than": ">=",
    "at least": ">=",
    "less than": "<=",
    "smaller than": "<=",
    "at most": "<=",
    "positive": ">=",
    "negative": "<=",
    "zero": "=",
}
# Only a claim that is drawn, or given as a reason: "on average, eps is zero" compares nothing.
_COMPARED = re.compile(
    r"\b(?:so|thus|hence|therefore|since|because),? *"
    rf"(?P<subject>{_FORMULA}) *is(?: always)? (?P<words>{'|'.join(_COMPARISONS)})"
    rf"(?: *(?P<value>{_FORMULA}))?(?= *(?:[.,;]|$))",
    re.IGNORECASE,
)
# "ȳ is a constant" may only mean that it has no index, unless its variance is spoken of.
_CONSTANT = re.compile(
    rf"(?P<subject>{_FORMULA}) *is (?:just |only )?(?:a )?(?:constant|fixed|no[tn].?random)\b"
    r"(?=[^.]{0,160}(?:(?:no|zero|without) variance|variance is (?:zero|0)|"
    r"(?:affect|change|effect on|nothing to) (?:a|the) variance))"
)
_ADD_UP = re.compile(
    rf"\b[Tt]he (?:weights )?(?P<subject>{_FORMULA}) *(?:are \w+,? (?:so|and) they )?(?:add|sum)"
    rf"(?: up)? to *(?P<value>{_FORMULA}|zero|one)(?= *(?:[.,;)\n]|$))"
)
_NUMBERS = {"zero": "0", "one": "1"}
_VERB = re.compile(r"\b(?:equals|to|is|est|vaut|ist|es)\b[a-z\s]{0,12}(?:\0|zero)")


class Spoken(NamedTuple):
    """`operation` is a pattern for the subject, or DERIVATIVE. Only a derivative may lack its
    subject, or have a variable.
    """

    place: int
    operation: str
    subject: str
    variable: str
    value: str
    relation: str = "="
    is_whole: bool = False  # no lead-in, and no words after it, can change what it says


def find_spoken(document: str, formulas: list[Formula]) -> Iterator[Spoken]:
    words, at = _outline(document, formulas)
    for said in list(_COMPARED.finditer(words))[:_MAX_EQUATIONS]:
        start, other = at[said.start("subject")], at.get(said.start("value"))
        sides = [*members_of(document, start), *(members_of(document, other) if other else ["0"])]
        if len(sides) == 2:
            relation = _COMPARISONS[said["words"].lower()]
            yield Spoken(start.start, "{}", sides[0], "", sides[1], relation)
    if "variance" in words and (constant := _CONSTANT.search(words)):
        start = at[constant.start("subject")]
        yield Spoken(start.start, "Var({})", members_of(document, start)[-1], "", "0", "=", True)
    if total := _ADD_UP.search(words):
        start, other = at[total.start("subject")], at.get(total.start("value"))
        sides = members_of(document, start)
        sides += members_of(document, other) if other else [_NUMBERS[total["value"]]]
        if len(sides) == 2 and re.search("_i|ᵢ", sides[0]):
            yield Spoken(start.start, "sum({})", sides[0], "", sides[1], "=", True)
    if not _VERB.search(words):
        return
    operation, end = "", 0
    for said in list(_SAID.finditer(words))[:_MAX_EQUATIONS]:
        if said["operation"]:
            operation = _OPERATIONS[said["operation"].lower()]
        elif not said["same"]:
            operation = "{}" if said["equals"] else ""
        elif said.start() > end + 2:
            operation = ""  # "that of" goes on from the clause just before
        end = said.end()
        parts = [at.get(said.start(part)) for part in ("subject", "variable", "value")]
        subject, variable, value = (members_of(document, p) if p else [""] for p in parts)
        is_complete = operation == DERIVATIVE or (subject[0] and not variable[0])
        first = next(filter(None, parts), None)
        if first and operation and is_complete and len(subject) == len(variable) == 1:
            yield Spoken(first.start, operation, subject[0], variable[0], value[0] or "0")


def _outline(document: str, formulas: list[Formula]) -> tuple[str, dict[int, Formula]]:
    """The text with one sign for each formula, and the formulas by their places in it."""
    words, at, end = "", {}, 0
    for formula in formulas:
        if formula.start >= end:
            words += document[end : formula.start]
            at[len(words)], end = formula, formula.end
            words += _FORMULA
    return (words + document[end:]).translate(_NO_MARKERS), at
