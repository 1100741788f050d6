"""Finds the claims made with other signs than = and <: `p ∈ (0, 1)`, `e ≈ 2.72`, `ε ∼ N(0, 1)`."""

import re
from dataclasses import replace
from typing import NamedTuple

from linlab.proofs.syntax.latex_input import END_MATH, IN_SET, MATH, WRAP
from linlab.proofs.syntax.lexer import RELATION, SIGMA
from linlab.proofs.syntax.pieces import LINKING
from linlab.proofs.syntax.prose import Formula

APPROXIMATELY = "≈"
_MAX_REMARKS = 12

_SPACE = rf"[ \t{MATH}{END_MATH}{WRAP}]*"
_END = r"(?:[^()\[\],;\n=<>]|\([^(),;\n=<>]{1,40}\)){1,60}"
_BOUNDS = rf"(?P<open>[(\[\]])(?P<low>{_END})[,;](?P<high>{_END})(?P<close>[)\]\[])(?!\s*[\^*×])"
_INTERVAL = re.compile(
    rf"{_SPACE}(?:∈|(?P<worded>(?:(?:is|lies|est) )?(?:in|dans)\b)){_SPACE}"
    rf"(?:{_BOUNDS}|[Rℝ] ?(?:plus|⁺|[_^]\{{?\+\}}?)(?![\^_]))"
)
_OUTSIDE = re.compile(rf"{_SPACE}∉{_SPACE}{_BOUNDS}")
_LISTED = re.compile(
    rf"{_SPACE}(?:{IN_SET}{_SPACE}[({{\[]|∈{_SPACE}\{{)(?P<members>[^(){{}}\[\]\n]{{1,40}})[)}}\]](?!\^)"
)
_INFINITE = re.compile(r"\W*(?:∞|inf(?:ty|inity)?|oo)\W*")
_SIGN = re.compile(rf"{_SPACE}(?:(?P<near>[≈≃≅])|[∈{IN_SET}∉∼~∝⊥⪰≽≻≪≫≲≳]){_SPACE}")
_BETWEEN_MEMBERS = re.compile(rf"{SIGMA}|(?P<relation>{RELATION})")


class Remark(NamedTuple):
    """`left` and `right` are the expressions beside the sign, which stands at `place`.

    `denied` holds the inequalities that it denies, if it puts something outside an interval, and
    `choices` the members of a set that is listed.
    """

    place: int
    left: str
    sign: str
    right: str
    denied: str = ""
    choices: tuple[str, ...] = ()


def with_intervals(document: str, formulas: list[Formula]) -> list[Formula]:
    """The formulas, with each `x ∈ (a, b]` as one more that reads `a < x <= b`."""
    found: list[Formula] = []
    covered = 0
    for formula in formulas:
        if formula.start < covered:
            continue
        found.append(formula)
        interval = _INTERVAL.match(document, formula.end)
        if interval is None or (interval["worded"] and not _is_subject(document, formula)):
            continue
        members = members_of(document, formula)
        if (text := _inequalities(members[-1], interval)) == members[-1]:
            continue
        if members[1:]:
            found.append(Formula(formula.end, interval.end(), False, formula.bracketed, text))
        else:
            found[-1] = replace(formula, end=interval.end(), interval=text)
        covered = interval.end()
    return found


def _is_subject(document: str, formula: Formula) -> bool:
    """Unlike x in "the inverse of x is in (0, 1)"."""
    before = re.search(r"(\w+)\W$", document[: formula.start][-20:].replace(MATH, ""))
    return formula.leads or before is None or before[1].lower() in LINKING


def _inequalities(subject: str, interval: re.Match[str]) -> str:
    low, high = interval["low"], interval["high"]
    if low is None:
        return f"0 <= {subject}"  # some count 0 among the positive numbers
    if not _INFINITE.fullmatch(low):
        subject = f"{low} {'<=' if interval['open'] == '[' else '<'} {subject}"
    if not _INFINITE.fullmatch(high):
        subject = f"{subject} {'<=' if interval['close'] == ']' else '<'} {high}"
    return subject


def find_remarks(document: str, formulas: list[Formula]) -> list[Remark]:
    """Each approximation, and each claim with a sign that the checker does not read."""
    found: list[Remark] = []
    starting = {formula.start: formula for formula in formulas}
    for formula in formulas:
        is_read = formula.end in starting and starting[formula.end].interval
        if not is_read and (sign := _SIGN.match(document, formula.end)):
            other = starting.get(sign.end())
            right = members_of(document, other)[0] if other else "…"
            symbol = APPROXIMATELY if sign["near"] else sign[0].strip(f" \t{MATH}{END_MATH}{WRAP}")
            listed = _LISTED.match(document, formula.end)
            if listed or symbol == IN_SET:
                symbol, right = "∈", f"{{{listed['members'] if listed else '…'}}}"
            choices = tuple(re.split("[,;]", listed["members"])) if listed else ()
            left, outside = members_of(document, formula)[-1], _OUTSIDE.match(document, formula.end)
            denied = _inequalities(left, outside) if outside else ""
            found.append(Remark(formula.end, left, symbol, right, denied, choices))
    return found[:_MAX_REMARKS]


def members_of(document: str, formula: Formula) -> list[str]:
    """The expressions between a formula's relations."""
    text = document[formula.start : formula.end]
    return _BETWEEN_MEMBERS.sub(lambda m: "\0" if m["relation"] else m[0], text).split("\0")
