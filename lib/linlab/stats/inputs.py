"""Turn what a user passes into finite floats or coded groups, or say what is wrong with it."""

from collections.abc import Collection, Iterable, Sized
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Between these sizes, squares and their ratios stay within float64.
SMALLEST, LARGEST = 1e-70, 1e70
LABELLED = (pd.Series, pd.DataFrame)


class DataError(ValueError):
    """The data or the request cannot give a meaningful result. The message names the cause."""


def listing(items: Iterable[object], most: int = 8) -> str:
    shown = [repr(item.item() if isinstance(item, np.generic) else item) for item in items]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if shown[most:] else "")


def name_of(values: object, default: str) -> str:
    name = getattr(values, "name", None)
    return name if isinstance(name, str) else default


def choice(value: object, name: str, allowed: Collection[str]) -> str:
    if not isinstance(value, str) or value.lower() not in allowed:
        raise DataError(f"{name} must be one of {listing(allowed, 20)}, not {value!r}.")
    return value.lower()


def probability(value: float, name: str) -> float:
    if not 0 < value < 1:
        raise DataError(f"{name} must lie strictly between 0 and 1, not {value!r}.")
    return value


def same_length(**columns: Sized) -> None:
    if len(set(map(len, columns.values()))) > 1:
        lengths = ", ".join(f"{name} has {len(column)}" for name, column in columns.items())
        raise DataError(f"Unequal numbers of rows: {lengths}.")


def same_rows(first: object, second: object) -> None:
    """Rows are paired by position, which is surely a slip if their labels say otherwise."""
    if not (isinstance(first, LABELLED) and isinstance(second, LABELLED)):
        return
    a, b = first.index, second.index
    if not a.equals(b) and len(a) == len(b) and a.isin(b).all() and b.isin(a).all():
        raise DataError(
            "The two inputs hold the same row labels in different orders. "
            "Sort them alike, or pass .to_numpy() to pair them by position."
        )


def missing_error(counts: dict[str, int], remedy: str = "Drop or fill those rows.") -> DataError:
    where = ", ".join(f"{count} in {name!r}" for name, count in counts.items() if count)
    return DataError(f"Missing values: {where}. {remedy}")


def floats(values: Any, name: str) -> Floats:
    """`values` as float64 of any shape, with NaN where one is missing."""
    plain = values.values if type(values) is pd.Series else values
    if type(plain) is np.ndarray and plain.dtype.kind in "fiub":
        return plain.astype(float, copy=False)
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(float), np.nan)
    try:
        array = values.to_numpy() if isinstance(values, pd.Series) else np.asarray(values)
    except ValueError:
        raise DataError(f"The rows of {name!r} have unequal lengths.") from None
    if array.dtype.kind in "fiub":
        return array.astype(float, copy=False)
    if array.dtype.kind not in "OUST":
        raise DataError(f"{name!r} holds {array.dtype} values, not real numbers.")
    cells = np.array(values, dtype=object)
    cells[pd.isna(cells)] = np.nan
    text = [cell for cell in cells.flat if isinstance(cell, str | bytes)]
    if text:
        words = [cell for cell in dict.fromkeys(text) if not _reads_as_number(cell)]
        raise DataError(f"{name!r} should hold numbers but has text: {listing(words or text, 3)}.")
    try:
        return cells.astype(float)
    except (TypeError, ValueError, OverflowError):
        raise DataError(f"{name!r} should hold numbers, not {type(values).__name__}.") from None


def _reads_as_number(text: str | bytes) -> bool:
    with suppress(ValueError):
        float(text)
        return True
    return False


def require_finite(array: Floats, names: Iterable[str]) -> None:
    """Refuse NaN, infinities and huge values in the named columns of `array`."""
    flat = array.ravel("K")
    # One pass clears ordinary data. Unlike `dot`, `vdot` gives no warning if it overflows.
    if np.vdot(flat, flat) < LARGEST**2 / 2 or np.abs(flat).max() < LARGEST:
        return
    columns = dict(zip(names, array.reshape(len(array), -1).T, strict=False))
    gaps = {name: int(np.isnan(column).sum()) for name, column in columns.items()}
    if any(gaps.values()):
        raise missing_error(gaps)
    if infinite := [name for name, column in columns.items() if np.isinf(column).any()]:
        raise DataError(f"Infinite values in {listing(infinite)}.")
    huge = [name for name, column in columns.items() if np.abs(column).max() >= LARGEST]
    raise DataError(f"Values beyond {LARGEST:g} in {listing(huge)}: change the unit.")


def vector(values: Any, name: str) -> Floats:
    """One non-empty column of finite numbers."""
    name = name_of(values, name)
    array = floats(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise DataError(f"{name!r} should be one column of numbers, not of shape {array.shape}.")
    if not len(array):
        raise DataError(f"Too few rows: {name!r} is empty.")
    require_finite(array, [name])
    return array


def matrix(values: Any, name: str = "X") -> tuple[Floats, list[str]]:
    """Columns of finite numbers and their names. A 1-D input is one column."""
    if isinstance(values, pd.DataFrame):
        names = [str(column) for column in values.columns]
        if len(set(names)) < len(names):
            raise DataError(f"Columns share a name: {listing(names, 20)}.")
        array = values.to_numpy()
        if array.dtype.kind not in "fiub":
            array = np.array([floats(column, str(label)) for label, column in values.items()]).T
        array = array.astype(float, copy=False)
    else:
        array = floats(values, name_of(values, name))
        if array.ndim == 1:
            array, names = array[:, None], [name_of(values, "x")]
        elif array.ndim == 2:
            names = [f"x{j + 1}" for j in range(array.shape[1])]
        else:
            raise DataError(f"{name} should have rows and columns, not the shape {array.shape}.")
    require_finite(array, names)
    return array, names


@dataclass(frozen=True)
class Groups:
    """A qualitative variable: each row's position among the levels that occur."""

    codes: NDArray[np.intp]
    levels: list[Any]

    def __len__(self) -> int:
        return len(self.codes)


def _refuse_respellings(levels: list[Any], name: str) -> None:
    seen: dict[str, str] = {}
    for level in levels:
        if isinstance(level, str) and seen.setdefault(level.strip().casefold(), level) != level:
            raise DataError(
                f"{name!r} has both {seen[level.strip().casefold()]!r} and {level!r}. Spell them "
                'alike or, if they do differ, convert the column with .astype("category").'
            )


def groups_of(values: Any, name: str) -> Groups:
    """Levels come in a categorical's own order, and are otherwise sorted."""
    name = name_of(values, name)
    if isinstance(values, pd.Series):
        values = values.array
    elif not isinstance(values, np.ndarray | pd.api.extensions.ExtensionArray):
        values = np.array(values, dtype=object)
    if values.ndim != 1:
        raise DataError(f"{name!r} should be one column of labels, not of shape {values.shape}.")
    if isinstance(values, pd.Categorical):
        codes, levels = values.codes.astype(np.intp), values.categories.tolist()
    elif type(values) is np.ndarray and values.dtype.kind in "iub":  # which have no gaps
        distinct = np.unique(values)
        return Groups(distinct.searchsorted(values), distinct.tolist())
    else:
        codes, found = pd.factorize(np.asarray(values), sort=True)
        levels = found.tolist()
        _refuse_respellings(levels, name)
    if gaps := int(np.count_nonzero(codes < 0)):
        raise missing_error({name: gaps})
    used = np.bincount(codes, minlength=len(levels)) > 0
    if np.count_nonzero(used) < len(used):
        codes = (np.cumsum(used) - 1)[codes]
        levels = [level for level, kept in zip(levels, used, strict=True) if kept]
    return Groups(codes, levels)
