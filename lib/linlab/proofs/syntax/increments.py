"""Reads a change in a function's variable: a differential `db0`, or the h of `RSS(b0 + h, b1)`.

Each is a name that stands for any number or column, and that says after `#` what it changes.
"""

import re
from collections.abc import Callable

from linlab.proofs.syntax.latex_input import MATH
from linlab.proofs.syntax.lexer import WORD
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem
from linlab.proofs.syntax.tree import FREE

_CHANGES = "#+"
_BRACKETED = r"\((?:[^()=]|\((?:[^()=]|\([^()=]{0,80}\)){0,120}+\)){1,160}+\)"
_DIFFERENTIAL = re.compile(
    rf"(?P<below>/[\s{{(]*)?(?<![^\W\d])d *(?:(?P<word>{WORD})|(?P<inner>{_BRACKETED}))"
)
_MOVED = re.compile(rf"\b((?>{WORD})) *\(([^()=+]{{1,40}}\+[^()=+]{{1,40}})\)")


def changed_by(name: str) -> str | None:
    """The variable that a name is a change in, if it is one."""
    return name.partition(_CHANGES)[2] or None


def find_increments(document: str, theorem: ParsedTheorem) -> dict[str, str]:
    """Each word for such a change, with its name."""
    vocabulary, found = theorem.vocabulary, {}
    if not theorem.functions or not vocabulary.index_of.keys().isdisjoint(vocabulary.variables):
        return {}
    words = (m["word"] for m in _DIFFERENTIAL.finditer(document) if m["word"] and not m["below"])
    is_taken = vocabulary.knows("d") or _is_defined("d", document)
    if not is_taken and any(vocabulary.exact(word) in vocabulary.variables for word in words):
        found = {f"d{variable}": variable for variable in vocabulary.variables}
    for call in _MOVED.finditer(document):
        if (moved := _moved(call, theorem)) and not _is_defined(moved[1], document):
            found[moved[1]] = moved[0]
    return {word: f"{FREE}{word}{_CHANGES}{variable}" for word, variable in found.items()}


def with_increments(formula: str, theorem: ParsedTheorem, is_name: Callable[[str], object]) -> str:
    """The formula with each differential as derivatives, and a function that is taken at another
    point as its definition there.
    """
    vocabulary = theorem.vocabulary

    def differential(match: re.Match[str]) -> str:
        of = match["word"] or match["inner"]
        if (name := vocabulary.exact(of)) in vocabulary.variables:
            return f"{match['below'] or ''} d{name} "
        if match["below"] or (match["word"] and (is_name(match[0]) or not is_name(of))):
            return match[0]
        is_number = name in theorem.functions or re.search(r"['ᵀ^²]", of)
        prime = "'" if theorem.abstract and is_number else ""
        return f" ({' + '.join(f'diff({of}, {v}){prime} d{v}' for v in vocabulary.variables)}) "

    def defined(call: re.Match[str]) -> str:
        if (moved := _moved(call, theorem)) is None or not is_name(moved[1]):
            return call[0]
        body = theorem.definitions[vocabulary.exact(call[1]) or ""]
        text = next(w.text for w in theorem.written if w.equation[1] is body)
        moved_text = re.sub(
            rf"\b{moved[0]}\b", f"({moved[0]} + {moved[1]})", text.partition("=")[2]
        )
        return f" ({moved_text}) "

    formula = _MOVED.sub(defined, formula)
    return (
        _DIFFERENTIAL.sub(differential, formula)
        if is_name(f"d{vocabulary.variables[0]}")
        else formula
    )


def _is_defined(letter: str, document: str) -> bool:
    return re.search(rf"(?:^|[\w,] |[\n{MATH}]){re.escape(letter)} *:?=", document) is not None


def _moved(call: re.Match[str], theorem: ParsedTheorem) -> tuple[str, str] | None:
    """The variable and the new letter, if a call is of a function that only its variables move."""
    vocabulary = theorem.vocabulary
    function = vocabulary.exact(call[1]) or ""
    body = theorem.definitions.get(function)
    if body is None or not theorem.functions.keys().isdisjoint(body.names()):
        return None
    arguments = [[part.strip() for part in own.split("+")] for own in call[2].split(",")]
    if [vocabulary.exact(own[0]) for own in arguments] != theorem.functions[function]:
        return None
    variable, letter = next(own for own in arguments if own[1:])
    is_new = re.fullmatch(WORD, letter) and not vocabulary.knows(letter)
    return (vocabulary.exact(variable) or "", letter) if is_new else None
