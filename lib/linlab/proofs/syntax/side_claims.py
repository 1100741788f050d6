"""Reads what can be read of a claim that no step can use: a law, an orthogonality, an arg min."""

import re
from collections.abc import Callable
from typing import NamedTuple

from linlab.proofs.syntax.lexer import WORD
from linlab.proofs.syntax.tree import Node

Parse = Callable[[str], Node | None]

_INNER = r"(?:[^(),]|\((?:[^()]|\([^()]{0,40}\)){0,60}\)){1,80}"
_LAW = re.compile(
    rf"\s*[∼~]\s*(?:i\.?i\.?d\.?\s*)?(?P<name>[^\W\d_]*)(?:_\{{?\w\}}?)?\s*"
    rf"\((?P<first>{_INNER})(?:,(?P<second>{_INNER}))?\)"
)
_NORMAL = re.compile(r"|N|𝒩|MVN|Normal\w*|Gauss\w*", re.IGNORECASE)
_EXTREMUM = re.compile(
    r"(?P<at>[^=]{1,60})=\s*arg *(?P<kind>min|max)"
    r"(?: ?_(?:\{(?:[^{}]|\{[^{}]{0,30}\}){0,60}\}|\w+))?(?P<of>[^=]{1,200})"
)
_IN_THE_REALS = re.compile(r"\s*∈\s*[Rℝ](?:\s*\^\s*[({]?(?P<shape>\w(?:\s*[×x*]\s*\w)?)|(?![\w^]))")


class Law(NamedTuple):
    """`y ∼ N(m, v)`. A part that cannot be parsed is None."""

    subject: Node | None
    parameters: tuple[Node | None, ...]
    is_normal: bool
    is_of_a_letter: bool


class Orthogonality(NamedTuple):
    product: Node


class Extremum(NamedTuple):
    """`b = arg min RSS`."""

    at: frozenset[str]
    of: Node
    is_maximum: bool


SideClaim = Law | Orthogonality | Extremum


def read_law(subject: str, following: str, parse: Parse) -> Law | None:
    """`following` is the text from the sign on."""
    if not (law := _LAW.match(following)):
        return None
    parameters = tuple(parse(text.strip()) for text in law.group("first", "second") if text)
    is_normal, is_letter = _NORMAL.fullmatch(law["name"]), re.fullmatch(WORD, subject)
    return Law(parse(subject), parameters, bool(is_normal), bool(is_letter))


def read_orthogonality(left: str, right: str, parse: Parse) -> Orthogonality | None:
    product = parse(f"({left})'({right})")
    return Orthogonality(product) if product else None


def read_extremum(text: str, parse: Parse) -> Extremum | None:
    if not (match := _EXTREMUM.fullmatch(text)):
        return None
    at, of = [parse(one) for one in match["at"].strip(" ()").split(",")], parse(match["of"].strip())
    names = [node.text for node in at if node and node.op == "name"]
    if of is None or len(names) < len(at):
        return None
    return Extremum(frozenset(names), of, match["kind"] == "max")


def only_says_real(following: str, shape: tuple[int | str, ...] | None) -> bool:
    """As `t ∈ ℝ` does, and `X ∈ ℝ^{n×k}` where that is the shape of X."""
    if not (match := _IN_THE_REALS.match(following)):
        return False
    said = re.split(r"\s*[×x*]\s*", match["shape"] or "1")
    return shape is None or [*said, "1"][:2] == list(map(str, shape))
