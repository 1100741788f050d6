"""The functions that make factors. Each remembers its levels, so as to code new data alike."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from linlab.stats.formula.operators import absent, numeric, plain_level, same_shape
from linlab.stats.inputs import DataError, Groups, groups_of, listing

MOST_LEVELS = 2000


@dataclass
class Memory:
    """What one call learnt from the data fitted. `subject` is its first argument, as written."""

    subject: str
    learnt: Any = None


def coded(values: Any, name: str) -> Groups:
    """The levels that occur, and each row's position among them, or −1 where it is missing."""
    if np.ndim(values) != 1:
        raise DataError("A factor is made from one column.")
    if np.count_nonzero(gaps := absent(values)):
        groups, codes = groups_of(values[~gaps], name), np.full(len(gaps), -1)
        codes[~gaps] = groups.codes
    else:
        codes = (groups := groups_of(values, name)).codes
    return Groups(codes, [plain_level(level) for level in groups.levels])


def recoded(groups: Groups, levels: list[Any], name: str) -> Groups:
    """The same rows, coded by their position among `levels`."""
    places = {level: i for i, level in enumerate(levels)}
    if unseen := [level for level in groups.levels if level not in places]:
        raise DataError(
            f"Unseen level of {name!r}: {listing(unseen)}. The model knows {listing(levels, 20)}."
        )
    return Groups(np.array([*map(places.get, groups.levels), -1])[groups.codes], levels)


def _series(codes: Any, levels: list[Any]) -> pd.Series:
    categories = pd.Categorical.from_codes(codes, dtype=_dtype(*levels), validate=False)
    return pd.Series(categories, copy=False)


@lru_cache(maxsize=64, typed=True)
def _dtype(*levels: Any) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(pd.Index(list(levels), dtype=object))


def _listed(values: Any) -> list[Any]:
    return [plain_level(value) for value in np.atleast_1d(np.asarray(values, dtype=object))]


def _find(level: Any, levels: list[Any]) -> int:
    """The position of `level`, or −1. As in R, '4' also names the level 4."""
    if level in levels:
        return levels.index(level)
    spelt, wanted = [str(each) for each in levels], str(plain_level(level))
    return spelt.index(wanted) if wanted in spelt else -1


def _labelled(codes: Any, levels: list[Any], labels: Any) -> pd.Series:
    names = levels if labels is None else _listed(labels)
    if len(names) != len(levels):
        raise DataError(f"There are {len(levels)} levels and {len(names)} labels.")
    merged = {name: i for i, name in enumerate(dict.fromkeys(names))}
    return _series(np.array([*map(merged.get, names), -1])[codes], list(merged))


def with_reference(memory: Memory, x: Any, ref: Any = None) -> pd.Series:
    """`C(x, ref)`: a factor whose first level is `ref`."""
    groups = coded(x, memory.subject)
    if memory.learnt is None:
        levels = list(groups.levels)
        if ref is not None:
            if np.ndim(ref) or (first := _find(ref, levels)) < 0:
                raise DataError(
                    f"{memory.subject!r} has no level {ref!r}, only {listing(levels, 20)}."
                )
            levels.insert(0, levels.pop(first))
        memory.learnt = levels
    return _series(recoded(groups, memory.learnt, memory.subject).codes, memory.learnt)


def relevel(memory: Memory, x: Any, ref: Any) -> pd.Series:
    """As in R, a number for `ref` is a level's position."""
    if memory.learnt is None and not isinstance(ref, str):
        levels = list(pd.Series(x).astype("category").cat.categories)
        if np.ndim(ref) or ref not in range(1, len(levels) + 1):
            raise DataError(f"ref is a level in quotes, or its position from 1 to {len(levels)}.")
        ref = levels[int(ref) - 1]
    return with_reference(memory, x, ref)


def factor(memory: Memory, x: Any, levels: Any = None, labels: Any = None) -> pd.Series:
    if levels is None:
        made = with_reference(memory, x)
        return made if labels is None else _labelled(made.cat.codes, memory.learnt, labels)
    groups, levels = coded(x, memory.subject), _listed(levels)
    if len(set(levels)) < len(levels):
        raise DataError("A level is given twice.")
    places = [_find(level, levels) for level in groups.levels]
    if left_out := [level for level, i in zip(groups.levels, places, strict=True) if i < 0]:
        raise DataError(f"The levels given leave out {listing(left_out)}.")
    return _labelled(np.array([*places, -1])[groups.codes], levels, labels)


def interaction(*factors: Any, drop: bool = True) -> pd.Series:
    """A level for each combination that occurs, since a model drops the others anyway."""
    same_shape(*factors)
    parts = [coded(values, "a factor") for values in factors]
    codes = np.column_stack([part.codes for part in reversed(parts)])
    present = (codes >= 0).all(axis=1)
    cells, inverse = np.unique(codes[present], axis=0, return_inverse=True)
    names = [
        ".".join(str(part.levels[i]) for part, i in zip(parts, cell[::-1], strict=True))
        for cell in cells
    ]
    combined = np.full(len(codes), -1)
    combined[present] = inverse.ravel()
    return _series(combined, names)


def cut(
    memory: Memory,
    x: Any,
    breaks: Any,
    labels: Any = None,
    include_lowest: bool = False,
    right: bool = True,
) -> Any:
    x = numeric(x)
    if memory.learnt is None:
        breaks = np.sort(np.atleast_1d(numeric(breaks)))
        if len(breaks) == 1:
            if not 2 <= breaks[0] <= MOST_LEVELS:
                raise DataError(f"The number of intervals must be from 2 to {MOST_LEVELS}.")
            low, high = np.nanmin(x), np.nanmax(x)
            breaks = np.linspace(low, high, int(breaks[0]) + 1)
            breaks[[0, -1]] = low - (high - low) / 1000, high + (high - low) / 1000
        if not (np.diff(breaks) > 0).all():
            raise DataError("The breaks must all differ.")
        memory.learnt = breaks
    breaks = memory.learnt
    last = len(breaks) - 2
    codes = np.searchsorted(breaks, x, "left" if right else "right") - 1
    codes[codes > last] = -1
    if include_lowest:
        codes[x == breaks[0 if right else -1]] = 0 if right else last
    if labels is False:
        return np.where(codes < 0, np.nan, codes + 1)
    for digits in range(3, 18):
        ends = [f"{end:.{digits}g}".replace("inf", "Inf") for end in breaks]
        if len(set(ends)) == len(ends):
            break
    names = []
    for i in range(last + 1):
        opening = "(" if right and not (include_lowest and i == 0) else "["
        closing = "]" if right or (include_lowest and i == last) else ")"
        names.append(f"{opening}{ends[i]},{ends[i + 1]}{closing}")
    return _labelled(codes, names, labels)
