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
"""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from linlab.checking.markup import code

_TRUTH = {"true": True, "yes": True, "false": False, "no": False}


class WrongForm(Exception):
    """The answer has the wrong shape or type. The message is HTML for the student."""


@dataclass(frozen=True)
class Tolerance:
    relative: float = 1e-9
    absolute: float = 0.0
    digits: int | None = None  # significant digits to which an answer may be rounded
    decimals: int | None = None
    choices: tuple[str, ...] = ()  # the only words that may be given, if any are listed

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
        pairs = zip(_by_key(answer, list(expected)), expected.values(), strict=True)
    elif isinstance(expected, tuple):
        pairs = zip(_in_order(answer, len(expected)), expected, strict=True)
    else:
        return [_is_right(answer, expected, tolerance)]
    parts: list[bool] = []
    for part, wanted in pairs:
        try:
            parts.append(all(right_parts(part, wanted, tolerance)))
        except WrongForm as wrong:
            place = len(parts)
            label = code(str([*expected][place])) if isinstance(expected, dict) else place + 1
            raise WrongForm(f"Look at value {label}. {wrong}") from None
    return parts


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
            return abs(_number(answer) - expected) < 1e-9
        case float() | np.floating():
            return _close(np.array(_number(answer)), np.array(expected), tolerance)
        case set() | frozenset():
            given = {_member(item, tolerance) for item in _members(answer)}
            return given == {_spelling(str(member)) for member in expected}
        case list():
            items = _members(answer)
            return len(items) == len(expected) and all(
                all(right_parts(item, wanted, tolerance))
                for item, wanted in zip(items, expected, strict=True)
            )
        case np.ndarray() | pd.Series() | pd.DataFrame():
            wanted = np.asarray(expected, dtype=float)
            if isinstance(expected, pd.Series):
                answer = _aligned(answer, [str(label) for label in expected.index])
            return _close(_array_like(answer, wanted.shape), wanted, tolerance)
    raise TypeError(f"an expected value cannot be of type {type(expected).__name__}")


def _close(answer: np.ndarray, expected: np.ndarray, tolerance: Tolerance) -> bool:
    with np.errstate(all="ignore"):
        near = np.abs(answer - expected) <= tolerance.margin(expected)
    return bool(near.all() or np.array_equal(answer, expected, equal_nan=True))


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
    items = _unlabelled(answer)
    widths = {len(item) if isinstance(item, list) else 0 for item in items}
    if len(widths) == 1 and 0 not in widths:
        return f"a {len(items)} × {widths.pop()} table"
    return f"a collection of {len(items)}"


def _unlabelled(answer: Any) -> Any:
    return answer["values"] if isinstance(answer, dict) else answer


def _single(answer: Any) -> Any:
    while isinstance(items := _unlabelled(answer), list) and len(items) == 1:
        answer = items[0]
    return answer


def _number(answer: Any) -> float:
    answer = _single(answer)
    if isinstance(answer, int | float | str) and not isinstance(answer, bool):
        try:
            return float(answer)
        except ValueError:
            pass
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
    items = _unlabelled(answer)
    if not isinstance(items, list):
        return [items]
    # `np.where` wraps its result in a tuple of one.
    return items[0] if len(items) == 1 and isinstance(items[0], list) else items


def _member(item: Any, tolerance: Tolerance) -> str:
    item = _single(item)
    if isinstance(item, str) or tolerance.choices:
        return _chosen_word(item, tolerance)
    if isinstance(item, int | float) and not isinstance(item, bool):
        return _spelling(f"{item:.15g}")
    raise WrongForm(f"A list of names or numbers is wanted, and this holds {describe(item)}.")


def _in_order(answer: Any, count: int) -> list:
    items = _unlabelled(_single(answer) if count > 1 else answer)
    if not isinstance(items, list) or len(items) != count:
        raise WrongForm(f"{count} values are wanted, and this is {describe(_single(answer))}.")
    return items


def _aligned(answer: Any, labels: list[str]) -> Any:
    """Put labelled values in the order of `labels`, if those are their labels."""
    if isinstance(answer, dict):
        given = dict(zip(map(_spelling, answer["keys"]), answer["values"], strict=True))
        if sorted(map(_spelling, answer["keys"])) == sorted(map(_spelling, labels)):
            return [given[_spelling(label)] for label in labels]
    return answer


def _by_key(answer: Any, keys: list) -> list:
    labels = [str(key) for key in keys]
    answer = _aligned(answer, labels)
    if isinstance(answer, dict):
        raise WrongForm(f"The keys wanted are {', '.join(map(code, labels))}.")
    return _in_order(answer, len(labels))


def as_array(answer: Any) -> np.ndarray:
    """The answer as an array of floats."""

    def numbers(item: Any) -> Any:
        item = _unlabelled(item)
        if item is None:
            raise TypeError
        return [numbers(inner) for inner in item] if isinstance(item, list) else item

    try:
        return np.array(numbers(answer), dtype=float)
    except (TypeError, ValueError):
        items = _unlabelled(answer)
        if isinstance(items, list) and {type(item) for item in items} == {float, list}:
            raise WrongForm(
                "An array of numbers is wanted, and this mixes single numbers with arrays. "
                f"{code('np.append(number, array)')} joins them into one."
            ) from None
        raise WrongForm(
            f"An array of numbers, with rows of equal length, is wanted. This is {describe(answer)}"
            + (" with something else in it." if isinstance(answer, list | dict) else ".")
        ) from None


def _array_like(answer: Any, shape: tuple[int, ...]) -> np.ndarray:
    array = as_array(answer)
    if array.squeeze().shape != tuple(length for length in shape if length != 1):
        found = f"has shape {array.shape}" if array.ndim else "is a single number"
        raise WrongForm(f"An array of shape {shape} is wanted, and this {found}.")
    return array.reshape(shape)
