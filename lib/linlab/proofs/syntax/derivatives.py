"""Rewrites the ways to write a derivative as `diff(f, b)`, or as the prefix `∂_{b}`."""

from __future__ import annotations

import re

from linlab.proofs.syntax.lexer import WORD
from linlab.proofs.syntax.names import Vocabulary
from linlab.proofs.syntax.tree import FREE

_TWICE = r"(?:\s*(?:\^2|\^\{2\}|²))"
_VARIABLE = rf"\s*\(?\s*(?>{WORD}){_TWICE}?(?:\s*\))?{_TWICE}?'?"
_BELOW = re.compile(
    rf"/\s*(?:(?P<open>[{{(])\s*)?[∂d](?P<first>{_VARIABLE})(?:\s*[∂d](?P<second>{_VARIABLE}))?"
    r"(?(open)\s*[})])"
)
_ABOVE = re.compile(rf"\s*[∂d](?P<twice>{_TWICE})?\s*(?P<of>.*?)\s*", re.DOTALL)
_SUBSCRIPTED = re.compile(rf"[∂∇]\s*_(?:\{{(\w+)\}}|({WORD}))")
_PARTIAL = re.compile(r"\b([A-Za-z]+)_(?:\{(\w+)\}|(\w+))(?: ?\(\s*\w+\s*,\s*\w+\s*\))?")
_GRADIENT = re.compile(rf"∇\s*({WORD})")
_CALL = re.compile(rf"((?>{WORD}))\s*\(([^()]{{1,60}})\)")
_PRIMED = re.compile(rf"((?>{WORD}))\s*(['′]{{1,2}})(?:\s*\(([^()]{{1,20}})\))?")
_AT_POINT = re.compile(r"\|\s*_(?:\{[^{}]*\}|\([^()]*\)|\w+)")
_MAX_DERIVATIVES = 40


def with_derivatives(formula: str, vocabulary: Vocabulary) -> str:
    """Every line holds at one point, so `RSS(b0, b1)` is `RSS`, and a bar that names it goes."""
    if not vocabulary.variables:
        return formula if vocabulary.shapes else _with_fractions(formula, vocabulary)

    def bare(call: re.Match[str]) -> str:
        texts = call[2].replace("hat", "").split(",")
        arguments = [_variable(text, vocabulary) or text.strip() for text in texts]
        is_point = all(
            name in vocabulary.variables or re.fullmatch(r"beta[^-−+*/]*", name)
            for name in arguments
        )
        return (
            f"{call[1]} "
            if is_point and vocabulary.exact(call[1].removeprefix("d")) in vocabulary.functions
            else call[0]
        )

    def primed(match: re.Match[str]) -> str:
        (variable,), derivative = vocabulary.variables, match[1]
        is_at_point = not match[3] or _variable(match[3], vocabulary) == variable
        if vocabulary.exact(derivative) not in vocabulary.functions or not is_at_point:
            return match[0]
        for _ in match[2]:
            derivative = f"diff({derivative}, {variable})"
        return f" {derivative} "

    def subscripted(match: re.Match[str]) -> str:
        name = _variable(match[1] or match[2], vocabulary)
        return f" ∂_{{{name}}} " if name else match[0]

    def gradient(match: re.Match[str]) -> str:
        return "[" + ", ".join(f"[diff({match[1]}, {name})]" for name in vocabulary.variables) + "]"

    def partial(match: re.Match[str]) -> str:
        name, is_own = _variable(match[2] or match[3], vocabulary), vocabulary.exact(match[1])
        if name not in vocabulary.variables or is_own not in vocabulary.functions:
            return match[0]
        return match[0] if vocabulary.knows(match[0]) else f" diff({match[1]}, {name}) "

    formula = _PARTIAL.sub(partial, formula)
    formula = _SUBSCRIPTED.sub(subscripted, _CALL.sub(bare, _AT_POINT.sub(" ", formula)))
    if len(vocabulary.variables) == 1:
        formula = formula if vocabulary.shapes else _PRIMED.sub(primed, formula)
        formula = formula.replace("∇", f" ∂_{{{vocabulary.variables[0]}}} ")
    return _with_fractions(_GRADIENT.sub(gradient, formula), vocabulary)


def _with_fractions(formula: str, vocabulary: Vocabulary) -> str:
    position = 0
    for _ in range(_MAX_DERIVATIVES):
        if (below := _BELOW.search(formula, position)) is None:
            break
        rewritten = _fraction(formula, below, vocabulary)
        formula, position = (rewritten, 0) if rewritten else (formula, below.start() + 1)
    return formula


def _variable(text: str, vocabulary: Vocabulary) -> str | None:
    """The name that a derivative may be taken by. With σ² as a variable, σ is its root."""
    word = re.sub(r"[\s(){}^']", "", text).replace("²", "2")
    if not vocabulary.variables:
        # A student's own letter, or one observation. In `dy_i/dx_i`, each may be a name instead.
        meant, _ = vocabulary.reindexed(word) or (vocabulary.exact(word) or " ", "")
        is_own = meant[0] in ("=", FREE) or meant in vocabulary.index_of
        return word if is_own and not vocabulary.exact(f"d{word}") else None
    if name := vocabulary.exact(word):
        return name if name in vocabulary.variables or name in vocabulary.functions else None
    return (
        f"sqrt({name})" if (name := vocabulary.exact(word + "2")) in vocabulary.variables else None
    )


def _fraction(formula: str, below: re.Match[str], vocabulary: Vocabulary) -> str | None:
    start, end = _numerator(formula, below.start()), below.end()
    top = formula[start : below.start()].strip()
    above = _ABOVE.fullmatch(top[1:-1] if top[:1] in "{(" else top)
    if above is None:
        return None
    first, second = below["first"], below["second"]
    if first.count(")") > first.count("("):
        first, end = first.rpartition(")")[0], formula.rindex(")", 0, end)
    if above["twice"] and not second:
        first = second = re.sub(rf"{_TWICE}$", "", first.rstrip())
    names = [_variable(text, vocabulary) for text in (first, second) if text]
    if None in names or (not vocabulary.variables and vocabulary.exact("d")):
        return None
    before, after = formula[:start], formula[end:]
    if before.rstrip()[-1:] + after.lstrip()[:1] in ("{}", "()"):
        before, after = before.rstrip()[:-1], after.lstrip()[1:]
    if not above["of"]:
        return before + "".join(f" ∂_{{{name}}} " for name in names) + after
    derivative = above["of"]
    for name in names:
        derivative = f"diff({derivative}, {name})"
    return f"{before} {derivative} {after}"


def _numerator(formula: str, end: int) -> int:
    """Where the numerator starts that ends here: at its brace, or at its ∂ or d."""
    depth = 0
    for place in reversed(range(max(end - 400, 0), end)):
        character = formula[place]
        depth += (character in ")}]") - (character in "({[")
        if depth < 0 or (depth == 0 and character in "=<>+-*/"):
            break
        is_bracketed = character in "{(" and re.match(r".\s*[∂d]", formula[place : place + 9])
        is_first = character == "∂" or (
            character == "d" and not formula[place - 1 : place].isalpha()
        )
        if depth == 0 and (is_bracketed or is_first):
            return place
    return end
