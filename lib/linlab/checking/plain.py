"""Reduce a student's value to plain JSON data, so that none of their code runs in a comparison.

Arrays and tuples become lists, and a set becomes `{"set": [...]}`. A dict becomes
`{"keys": [...], "values": [...]}`, and so does a Series, with `"series": true` added.
"""

import itertools
import numbers
from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

MAX_ITEMS = 50_000
MAX_DEPTH = 8
MAX_CHARACTERS = 100_000
_TOO_MANY = f"a collection of more than {MAX_ITEMS:,} items"


class NotPlain(Exception):
    """The value cannot be an answer. The message describes it, as in "a function"."""


def to_plain(value: object) -> Any:
    return _convert(value, 0, itertools.count())


def _convert(value: Any, depth: int, counter: Iterator[int]) -> Any:
    if next(counter) > MAX_ITEMS:
        raise NotPlain(_TOO_MANY)
    if depth > MAX_DEPTH:
        raise NotPlain(f"a collection nested more than {MAX_DEPTH} deep")
    if type(value) in (float, np.float64):  # the commonest, and the tests below are slow
        return float(value)
    if type(value) in (tuple, list):
        return [_convert(item, depth + 1, counter) for item in value]
    if value is None or value is ...:
        return None
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, str):
        if len(value) > MAX_CHARACTERS:
            raise NotPlain(f"a text of more than {MAX_CHARACTERS:,} characters")
        return str(value)
    if isinstance(value, np.ndarray | pd.DataFrame):
        array = np.asarray(value)
        if array.size > MAX_ITEMS:
            raise NotPlain(_TOO_MANY)
        if array.dtype in (np.float64, np.int64) and depth + array.ndim <= MAX_DEPTH:
            return array.tolist()
        return _convert(array.tolist(), depth, counter)
    if isinstance(value, numbers.Number | Decimal):
        return _number(value)
    if isinstance(value, Mapping | pd.Series):
        keys = [str(key) for key in itertools.islice(value.keys(), MAX_ITEMS + 1)]
        values = value.values() if isinstance(value, Mapping) else value.to_numpy()
        labelled = {"keys": keys, "values": _convert(values, depth + 1, counter)}
        return labelled | {"series": True} if isinstance(value, pd.Series) else labelled
    if isinstance(value, Collection) and not isinstance(value, bytes):
        items = [_convert(item, depth + 1, counter) for item in value]
        # A set's own order changes from one run of Python to the next, and a mark must not.
        return {"set": sorted(items, key=repr)} if isinstance(value, set | frozenset) else items
    if callable(value):
        raise NotPlain("a function, not its result")
    raise NotPlain(f"an object of type {type(value).__name__[:60]}")


def _number(value: Any) -> int | float:
    try:
        number = complex(value)
    except OverflowError:
        raise NotPlain("a number too large for a float") from None
    if number.imag:
        raise NotPlain("a complex number")
    return int(value) if isinstance(value, numbers.Integral) else number.real


def is_floats(data: Any) -> bool:
    """Whether this is a list of floats alone, which needs no look at each item."""
    return type(data) is list and set(map(type, data)) == {float}


def is_plain(data: Any, depth: int = 0) -> bool:
    """Whether untrusted JSON data has a form that `to_plain` gives."""
    if depth > MAX_DEPTH:
        return False
    match data:
        case None | bool() | float():
            return True
        case int():
            return data.bit_length() <= 1023
        case str():
            return len(data) <= MAX_CHARACTERS
        case list():
            items = data[:1] if is_floats(data) else data
            return len(data) <= MAX_ITEMS and all(is_plain(item, depth + 1) for item in items)
        case {"set": list(members)}:
            return len(data) == 1 and is_plain(members, depth)
        case {"keys": list(keys), "values": list(values)}:
            labelled = len(keys) == len(values) and all(isinstance(key, str) for key in keys)
            return labelled and "set" not in data and is_plain(values, depth + 1)
    return False
