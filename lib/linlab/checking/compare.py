"""Compare a plain answer with the expected value, whose type says which forms are acceptable.

| expected | the answer |
|---|---|
| float, int | a number, bare or as the only item of a collection |
| bool | True or False, or "yes" or "no" |
| str | a word, in any letter case |
| set | its members in any order |
| list | its members in order |
| array, Series, DataFrame | numbers of that shape, up to axes of length 1 |
| tuple, dict | parts, each compared by these rules |

Where order matters, a set is the wrong form, and a dict is read in the order of its entries.
Whether `right_parts` accepts a form never depends on the expected numbers or words, so a sealed
exam can ask it without knowing them.
"""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from linlab.checking.markup import code
from linlab.checking.plain import is_floats

_TRUTH = {"true": True, "yes": True, "false": False, "no": False}


class WrongForm(Exception):
    """The answer has the wrong shape or type. The message is HTML for the student."""


class NoOrder(WrongForm):
    """The answer is a set or a dict, where the order of the values matters."""

    def __init__(self, kind: str) -> None:
        super().__init__(f"Order matters here, and this is a {kind}: give a list, in order.")


@dataclass(frozen=True)
class Tolerance:
    relative: float = 1e-9
    absolute: float = 0.0
    digits: int | None = None  # significant digits to which an answer may be rounded
    decimals: int | None = None
    choices: tuple[str, ...] = ()  # the only words that may be given, if any are listed
    finite: bool = False  # whether nan and infinity are the wrong form
    dicts_by_place: bool = True  # whether a dict may stand for a list

    def margin(self, expected: np.ndarray) -> np.ndarray:
        size = np.abs(np.where(np.isfinite(expected), expected, 0.0))
        margin = self.absolute + self.relative * size
        if self.decimals is not None:
            return margin + 0.5 * 10.0**-self.decimals
        if self.digits is not None:
            leading = np.floor(np.log10(np.maximum(size, 1e-300)))
            return margin + 0.5 * 10.0 ** (leading + 1 - self.digits)
        return margin

    def one_digit_fewer(self) -> "Tolerance":
        if self.decimals is not None:
            return replace(self, decimals=self.decimals - 1)
        return replace(self, digits=self.digits and self.digits - 1)


def right_parts(answer: Any, expected: Any, tolerance: Tolerance) -> list[bool]:
    """Whether each part is right. Only a tuple or a dict has more than one."""
    if isinstance(expected, dict):
        pairs = zip(_by_key(answer, list(expected), tolerance), expected.values(), strict=True)
    elif isinstance(expected, tuple):
        pairs = zip(_in_order(answer, len(expected), tolerance), expected, strict=True)
    else:
        return [_is_right(answer, expected, tolerance)]
    parts: list[bool] = []
    for part, wanted in pairs:
        try:
            parts.append(all(right_parts(part, wanted, tolerance)))
        except WrongForm as wrong:
            place = len(parts)
            label = code(str([*expected][place])) if isinstance(expected, dict) else place + 1
            wrong.args = (f"Look at value {label}. {wrong}",)
            raise
    return parts


def check_order(answer: Any, expected: Any, tolerance: Tolerance) -> None:
    """Raise `NoOrder` if a dict stands for a list, and holds a right value in the wrong place."""
    answer = _single(answer)
    if isinstance(expected, dict):
        answer, expected = _aligned(answer, list(map(str, expected))), list(expected.values())
    elif isinstance(expected, np.ndarray):
        expected = list(expected.astype(float)) if expected.ndim else []
    items = unlabelled(answer)
    if not isinstance(expected, tuple | list) or not isinstance(items, list):
        return
    if len(items) != len(expected) or not holds_dict(answer):
        return
    wrong = [pair for pair in zip(items, expected, strict=True) if not agrees(*pair, tolerance)]
    if _is_dict(answer) and any(
        agrees(item, wanted, tolerance) for item, _ in wrong for _, wanted in wrong
    ):
        raise NoOrder("dict")
    for item, wanted in wrong:
        check_order(item, wanted, tolerance)


def agrees(answer: Any, expected: Any, tolerance: Tolerance) -> bool:
    try:
        return all(right_parts(answer, expected, tolerance))
    except WrongForm:
        return False


def _is_right(answer: Any, expected: Any, tolerance: Tolerance) -> bool:
    match expected:
        case bool() | np.bool_():
            return _truth(answer) == bool(expected)
        case str():
            return _chosen_word(answer, tolerance) == _spelling(expected)
        case int() | np.integer():
            return abs(_number(answer, tolerance) - expected) < 1e-9
        case float() | np.floating():
            given, size = _number(answer, tolerance), abs(float(expected))
            # Most answers are all but exact, which takes NumPy twenty times as long to see.
            is_exact = abs(given - float(expected)) <= tolerance.relative * size < math.inf
            return is_exact or _close(np.array(given), np.array(expected), tolerance)
        case set() | frozenset():
            members = {_member(item, tolerance) for item in _members(answer)}
            return members == {_spelling(str(member)) for member in expected}
        case list():
            items = _list_items(answer, tolerance)
            return len(items) == len(expected) and all(
                agrees(item, wanted, tolerance)
                for item, wanted in zip(items, expected, strict=True)
            )
        case np.ndarray() | pd.Series() | pd.DataFrame():
            wanted = np.asarray(expected, dtype=float)
            if isinstance(expected, pd.Series):
                answer = _aligned(answer, [str(label) for label in expected.index])
                tolerance = replace(tolerance, dicts_by_place=True)
            return _close(_array_like(answer, wanted.shape, tolerance), wanted, tolerance)
    raise TypeError(f"an expected value cannot be of type {type(expected).__name__}")


def _close(answer: np.ndarray, expected: np.ndarray, tolerance: Tolerance) -> bool:
    with np.errstate(all="ignore"):
        near = np.abs(answer - expected) <= tolerance.margin(expected)
    if np.count_nonzero(near) == near.size:
        return True
    return not np.isfinite(expected).all() and np.array_equal(answer, expected, equal_nan=True)


def describe(answer: Any) -> str:
    match answer:
        case None:
            return "nothing"
        case bool():
            return code(str(answer))
        case str():
            return f"the text {code(repr(answer[:40]))}"
        case int() | float():
            return "a single number"
    items = unlabelled(answer)
    widths = {len(item) if isinstance(item, list) else 0 for item in items}
    if len(widths) == 1 and 0 not in widths:
        return f"a {len(items)} × {widths.pop()} table"
    return f"a collection of {len(items)}"


def unlabelled(answer: Any) -> Any:
    """The list of values in a plain dict, Series or set. Anything else is returned as it is."""
    if isinstance(answer, dict):
        return answer["set"] if is_set(answer) else answer["values"]
    return answer


def is_set(answer: Any) -> bool:
    return isinstance(answer, dict) and "set" in answer


def _is_dict(answer: Any) -> bool:
    return isinstance(answer, dict) and "keys" in answer and "series" not in answer


def holds_dict(answer: Any) -> bool:
    """Whether the answer is a dict, or has one at any depth."""
    items = unlabelled(answer)
    return _is_dict(answer) or (isinstance(items, list) and any(map(holds_dict, items)))


def _require_order(answer: Any, tolerance: Tolerance) -> None:
    if isinstance(answer, dict) and len(unlabelled(answer)) > 1:
        if is_set(answer):
            raise NoOrder("set")
        if _is_dict(answer) and not tolerance.dicts_by_place:
            raise NoOrder("dict")


def _require_finite(number: float, tolerance: Tolerance) -> None:
    if tolerance.finite and not math.isfinite(number):
        raise WrongForm(
            f"A finite number is wanted, and this has {code(str(number))}. Look for a division by "
            "0, a root or logarithm of a negative number, or a probability outside 0 to 1."
        )


def _single(answer: Any) -> Any:
    while isinstance(items := unlabelled(answer), list) and len(items) == 1:
        answer = items[0]
    return answer


def _number(answer: Any, tolerance: Tolerance) -> float:
    answer = _single(answer)
    if isinstance(answer, int | float | str) and not isinstance(answer, bool):
        try:
            number = float(answer)
        except ValueError:
            pass
        else:
            _require_finite(number, tolerance)
            return number
    advice = ""
    if isinstance(answer, list) and [type(item) for item in answer] == [int, int]:
        advice = f" Python writes decimals with a point: {code('2.5')}, not {code('2,5')}."
    raise WrongForm(f"One number is wanted, and this is {describe(answer)}.{advice}")


def _truth(answer: Any) -> bool:
    answer = _single(answer)
    if isinstance(answer, str) and _spelling(answer) in _TRUTH:
        return _TRUTH[_spelling(answer)]
    if isinstance(answer, int | float) and answer in (0, 1):
        return bool(answer)
    raise WrongForm(f"{code('True')} or {code('False')} is wanted, and this is {describe(answer)}.")


def _spelling(word: str) -> str:
    return re.sub(r"[\s_-]+", " ", word.casefold()).strip().removesuffix(".")


def _chosen_word(answer: Any, tolerance: Tolerance) -> str:
    answer = _single(answer)
    if isinstance(answer, bool) and "yes" in tolerance.choices:
        return "yes" if answer else "no"
    is_word = isinstance(answer, str)
    if tolerance.choices and not (
        is_word and _spelling(answer) in map(_spelling, tolerance.choices)
    ):
        choices = ", ".join(code(f'"{choice}"') for choice in tolerance.choices)
        raise WrongForm(f"The choices are {choices}, and you gave {describe(answer)}.")
    if not is_word:
        raise WrongForm(f"A word in quotes is wanted, and this is {describe(answer)}.")
    return _spelling(answer)


def _members(answer: Any) -> list:
    if isinstance(answer, str):
        return [word for word in answer.split(",") if word.strip()]
    if answer is None:
        raise WrongForm("A list is wanted, and this is nothing.")
    items = unlabelled(answer)
    if not isinstance(items, list):
        return [items]
    # `np.where` wraps its result in a tuple of one.
    wrapped = len(items) == 1 and (isinstance(items[0], list) or is_set(items[0]))
    return unlabelled(items[0]) if wrapped else items


def _list_items(answer: Any, tolerance: Tolerance) -> list:
    """The members of an answer whose order counts, with each word and number checked for form."""
    _require_order(_single(answer), tolerance)
    items = _members(answer)
    for item in map(_single, items):
        if isinstance(item, str):
            _chosen_word(item, tolerance)
        elif isinstance(item, float):
            _require_finite(item, tolerance)
    return items


def _member(item: Any, tolerance: Tolerance) -> str:
    item = _single(item)
    if isinstance(item, str) or tolerance.choices:
        return _chosen_word(item, tolerance)
    if isinstance(item, int | float) and not isinstance(item, bool):
        return _spelling(f"{_number(item, tolerance):.15g}")
    raise WrongForm(f"A list of names or numbers is wanted, and this holds {describe(item)}.")


def _in_order(answer: Any, count: int, tolerance: Tolerance) -> list:
    if count > 1:
        _require_order(_single(answer), tolerance)
    items = unlabelled(_single(answer) if count > 1 else answer)
    if not isinstance(items, list) or len(items) != count:
        raise WrongForm(f"{count} values are wanted, and this is {describe(_single(answer))}.")
    return items


def _aligned(answer: Any, labels: list[str]) -> Any:
    """Put labelled values in the order of `labels`, if those are their labels."""
    if isinstance(answer, dict) and not is_set(answer):
        given = dict(zip(map(_spelling, answer["keys"]), answer["values"], strict=True))
        if sorted(map(_spelling, answer["keys"])) == sorted(map(_spelling, labels)):
            return [given[_spelling(label)] for label in labels]
    return answer


def _by_key(answer: Any, keys: list, tolerance: Tolerance) -> list:
    labels = [str(key) for key in keys]
    answer = _aligned(answer, labels)
    if isinstance(answer, dict):
        raise WrongForm(f"The keys wanted are {', '.join(map(code, labels))}.")
    return _in_order(answer, len(labels), tolerance)


def as_array(answer: Any, tolerance: Tolerance) -> np.ndarray:
    """The answer as an array of floats."""

    def numbers(item: Any) -> Any:
        if is_floats(item):
            return item
        _require_order(item, tolerance)
        item = unlabelled(item)
        if item is None:
            raise TypeError
        return [numbers(inner) for inner in item] if isinstance(item, list) else item

    try:
        return np.array(numbers(answer), dtype=float)
    except (TypeError, ValueError):
        items = unlabelled(answer)
        if isinstance(items, list) and {type(item) for item in items} == {float, list}:
            raise WrongForm(
                "An array of numbers is wanted, and this mixes single numbers with arrays. "
                f"{code('np.append(number, array)')} joins them into one."
            ) from None
        raise WrongForm(
            f"An array of numbers, with rows of equal length, is wanted. This is {describe(answer)}"
            + (" with something else in it." if isinstance(answer, list | dict) else ".")
        ) from None


def _array_like(answer: Any, shape: tuple[int, ...], tolerance: Tolerance) -> np.ndarray:
    array = as_array(answer, tolerance)
    if array.shape != shape and array.squeeze().shape != tuple(
        length for length in shape if length != 1
    ):
        found = f"has shape {array.shape}" if array.ndim else "is a single number"
        raise WrongForm(f"An array of shape {shape} is wanted, and this {found}.")
    if tolerance.finite:
        _require_finite(np.abs(array).max(initial=0), tolerance)
    return array.reshape(shape)
