"""What to say about slips that can be made in any exercise. Nothing here changes a mark."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from linlab.checking.compare import Tolerance, agrees, right_parts
from linlab.checking.markup import code, inline

_Change = Callable[[Any], Any]
_ROUGHLY = Tolerance(relative=2e-3)
_EXACTLY = Tolerance(relative=1e-12)

_SLIPS: list[tuple[_Change, str]] = [
    (np.negative, "The size is right, but the sign is not."),
    (lambda value: 100 * value, "It is 100 times too large. Is it a percentage?"),
    (lambda value: value / 100, "It is 100 times too small. Is a percentage wanted?"),
    (lambda value: 1 / value, "It is the reciprocal of the answer. Is a ratio upside down?"),
    (
        lambda value: np.nan * value,
        "`nan` means “not a number”. Look for 0/0, the root of a negative number, or a "
        "probability outside 0 to 1.",
    ),
]

_TROUBLES = {
    r"bitwise_xor|type\(s\) for \^": "In Python a power is `**`, not `^`.",
    r"operand type.*'function'": "A function's name is not its result. Call it on its arguments.",
    r"^NameError": "Check the spelling, and that the cell which defines it has run.",
    r"'numpy.ndarray' object has no attribute '(apply|groupby|i?loc|values|columns|index)'": (
        "That is a method of pandas, and this is a NumPy array. `pd.Series(...)` or "
        "`pd.DataFrame(...)` converts one."
    ),
    r"truth value of an array": (
        "`if`, `max` and `min` compare single numbers. For each entry of an array, use "
        "`np.where`, `np.maximum` or `np.minimum`."
    ),
    r"'(numpy\.)?float(64)?' object is not (iterable|subscriptable)": (
        "A single number has gone where an array is expected. `np.array([v])` makes it one."
    ),
    r"Cannot cast ufunc": (
        "`x -= ...` cannot put decimals into an array of integers. Write `x = x - ...`."
    ),
    r"could not be broadcast together": (
        "Arithmetic works entry by entry, so the shapes must fit. `v[:, None]` makes a "
        "vector a column, with one value for each row. A matrix product is `@`."
    ),
    r"matmul: Input operand|shapes .* not aligned": (
        "In `A @ B`, `A` needs as many columns as `B` has rows. Is a transpose missing?"
    ),
    r"LinAlgError: .*must be square": "`inv` and `solve` take a square matrix, such as `X.T @ X`.",
    r"LinAlgError: Singular matrix": (
        "One column is a mixture of the others. Has a column, such as the ones, gone in twice?"
    ),
    r"^an object of type (zip|map|filter|generator)$": "Put `list(...)` around it.",
    r"^an object of type": "Take from it only the values that the question asks for.",
}


def on_trouble(description: str) -> str:
    """A sentence to add to an error or an unusable value, with its leading space, if any fits."""
    for pattern, advice in _TROUBLES.items():
        if re.search(pattern, description):
            return f" {inline(advice)}"
    return ""


def on_parts(expected: Any, parts: list[bool]) -> str:
    """Which parts are wrong, if only some are."""
    if not any(parts):
        return ""
    if isinstance(expected, dict):
        labels = [code(str(key)) for key in expected]
    else:
        labels = [f"value {place + 1}" for place in range(len(parts))]
    wrong = [label for label, right in zip(labels, parts, strict=True) if not right]
    return f"Look again at {' and '.join(wrong)}. The rest is right."


def on_slip(answer: Any, expected: Any, parts: list[bool], tolerance: Tolerance) -> str:
    """The one slip that accounts for every wrong part of a well-formed answer, if there is one."""
    if isinstance(expected, tuple) and agrees(answer, expected[::-1], tolerance):
        return "The right values in the wrong order."
    for change, advice in _SLIPS:
        matches = _matches(answer, expected, change, _ROUGHLY)
        if all(right or match for right, match in zip(parts, matches, strict=True)):
            return inline(advice)
    return ""


def is_rounded(answer: Any, expected: Any, parts: list[bool]) -> bool:
    """Whether every wrong part is the right value, rounded too far."""
    for decimals in range(1, 9):

        def rounded(value: Any, decimals: int = decimals) -> Any:
            result = np.round(value, decimals)
            # A bare 0 is more often a guess, unless the value is as small as a tiny p-value.
            return result if decimals > 2 or np.any(result) else value

        matches = _matches(answer, expected, rounded, _EXACTLY)
        parts = [right or match for right, match in zip(parts, matches, strict=True)]
    return all(parts)


def _matches(answer: Any, expected: Any, change: _Change, tolerance: Tolerance) -> list[bool]:
    def changed(value: Any) -> Any:
        match value:
            case dict():
                return {key: changed(part) for key, part in value.items()}
            case tuple() | list():
                return (list if isinstance(value, list) else tuple)(map(changed, value))
            case float() | np.floating():
                return change(np.float64(value))
            case np.ndarray() | pd.Series() | pd.DataFrame():
                return change(value.astype(float))
        return value

    with np.errstate(all="ignore"):
        return right_parts(answer, changed(expected), tolerance)
