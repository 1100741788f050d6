"""R's operators on a formula's values.

Numbers are float arrays, with NaN where missing. Logicals are bool arrays or, with missing values,
pandas' BooleanArray. Text, factors and dates are pandas Series. Any of them may be a scalar.
"""

import operator
from typing import Any

import numpy as np
import pandas as pd
from pandas.arrays import BooleanArray

from linlab.stats.inputs import DataError, Floats, floats

LONGEST_SEQUENCE = 10**8
ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    **dict.fromkeys(("^", "**"), operator.pow),
    **dict.fromkeys(("%%", "%"), operator.mod),
    **dict.fromkeys(("%/%", "//"), operator.floordiv),
}
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def standard(values: Any) -> Any:
    """A column, or what a Python function returned, as one of the types above."""
    if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind in "OUSTMm":
        values = pd.Series(values)
    if isinstance(values, pd.Categorical):
        return pd.Series(values)
    if not isinstance(values, pd.Series):
        return values
    dtype = values.dtype
    kind, is_numpy = dtype.kind, isinstance(dtype, np.dtype)
    if is_numpy and kind == "O":
        found = pd.api.types.infer_dtype(values)
        if found in ("integer", "floating", "mixed-integer-float", "decimal", "empty"):
            return floats(values, "")
        kind = "b" if found == "boolean" else kind
    if kind == "b":
        return logical(values.to_numpy(bool, na_value=False), values.isna().to_numpy())
    if kind not in "fiu":
        return values
    if is_numpy:
        return np.asarray(values.values, dtype=float)
    return values.to_numpy(float, na_value=np.nan)


def is_logical(value: Any) -> bool:
    return isinstance(value, bool) or getattr(getattr(value, "dtype", None), "kind", "") == "b"


def is_factor(value: Any) -> bool:
    return isinstance(getattr(value, "dtype", None), pd.CategoricalDtype)


def is_text(value: Any) -> bool:
    if is_factor(value):
        value = value.dtype.categories
    if isinstance(value, pd.Series | pd.Index):
        return value.dtype.kind in "OUST" and any(isinstance(cell, str) for cell in value.array)
    return isinstance(value, str)


def _is_time(value: Any) -> bool:
    return isinstance(value, pd.Timestamp | pd.Timedelta) or (
        hasattr(value, "dtype") and value.dtype.kind in "Mm"
    )


def absent(value: Any) -> Any:
    if type(value) is np.ndarray and value.ndim and value.dtype.kind == "f":
        return np.isnan(value)
    return np.asarray(pd.isna(getattr(value, "array", value)))


def numeric(value: Any) -> Floats:
    """Logicals count as 0 and 1. Text and factors are refused."""
    if isinstance(value, BooleanArray):
        return value.to_numpy(float, na_value=np.nan)
    if value is None:
        raise DataError("None is not a number. For a missing value, write NA.")
    name = str(value.name) if isinstance(value, pd.Series) and value.name else "a value"
    numbers = floats(value, name)
    if is_factor(value):
        raise DataError(f"{name!r} is a factor, so arithmetic on it has no meaning.")
    return numbers


def plain_level(level: Any) -> Any:
    return int(level) if isinstance(level, float) and level.is_integer() else level


def as_text(value: Any) -> pd.Series:
    cells = pd.Series(np.atleast_1d(np.asarray(value, dtype=object)), dtype=object)
    return cells.map(lambda cell: str(plain_level(cell)), na_action="ignore")


def logical(truth: Any, unknown: Any) -> Any:
    if not np.any(unknown):
        return truth
    truth, unknown = np.broadcast_arrays(np.atleast_1d(truth), unknown)
    return BooleanArray(truth.copy(), unknown.copy())


def truth_of(value: Any) -> tuple[Any, Any]:
    """Where `value` is surely true and where it is surely false. Any number but 0 is true."""
    numbers = numeric(value)
    return np.abs(numbers) > 0, numbers == 0


def same_shape(*values: Any) -> None:
    shapes = [shape for value in values if (shape := np.shape(value)) not in ((), (1,))]
    if len(set(shapes)) > 1:
        sizes = " and ".join("×".join(map(str, shape)) for shape in dict.fromkeys(shapes))
        raise DataError(f"It combines {sizes} values. To match one of several values, use %in%.")


def unary(symbol: str, value: Any) -> Any:
    if symbol == "~" and not is_logical(value):
        raise DataError("~ negates a condition. A formula has no other ~ after its response.")
    if symbol in "!~":
        true, false = truth_of(value)
        return logical(false, ~(true | false))
    # A whole number stays one, for functions such as np.round(x, -1).
    number = value if type(value) is int else numeric(value)
    return -number if symbol == "-" else number


def binary(symbol: str, left: Any, right: Any) -> Any:
    if symbol == ":":
        return sequence(left, right)
    if symbol == "%in%":
        return _among(left, right)
    same_shape(left, right)
    if symbol in COMPARISONS:
        return _compare(symbol, left, right)
    if symbol in ARITHMETIC:
        if _is_time(left) or _is_time(right):
            return standard(ARITHMETIC[symbol](left, right))
        return ARITHMETIC[symbol](numeric(left), numeric(right))
    (true_a, false_a), (true_b, false_b) = truth_of(left), truth_of(right)
    if symbol == "&":
        true, false = true_a & true_b, false_a | false_b
    else:
        true, false = true_a | true_b, false_a & false_b
    return logical(true, ~(true | false))


def sequence(first: Any, last: Any, step: Any = None) -> Floats:
    if any(np.size(end) != 1 for end in (first, last, step)):
        raise DataError(
            "Here : counts from one number to another, as in 1:3. "
            "To multiply, use *, and to cross factors, interaction()."
        )
    first, last = numeric(first).item(), numeric(last).item()
    step = (1 if last >= first else -1) if step is None else numeric(step).item()
    if not step or not 0 <= (steps := (last - first) / step) < LONGEST_SEQUENCE:
        raise DataError(f"It cannot count from {first:g} to {last:g} by {step:g}.")
    return first + step * np.arange(int(steps + 1e-10) + 1, dtype=float)


def _same_kind(left: Any, right: Any) -> tuple[Any, Any]:
    """Both as text, or both as numbers. As in R, a factor's level 4 is also '4'."""
    if is_text(left) == is_text(right) or any(absent(side).all() for side in (left, right)):
        return left, right
    if not (is_factor(left) or is_factor(right)):
        raise DataError("It compares text with a number. Quote both sides, or neither.")
    return as_text(left), as_text(right)


def _compare(symbol: str, left: Any, right: Any) -> Any:
    gaps = absent(left), absent(right)
    compare, unknown = COMPARISONS[symbol], gaps[0] | gaps[1]
    ordered = any(is_factor(side) and side.dtype.ordered for side in (left, right))
    if _is_time(left) or _is_time(right) or (ordered and symbol not in ("==", "!=")):
        return logical(np.asarray(compare(left, right), dtype=bool), unknown)
    if not any(is_text(side) or is_factor(side) for side in (left, right)):
        return logical(compare(numeric(left), numeric(right)), unknown)
    left, right = _same_kind(left, right)
    if symbol not in ("==", "!="):
        raise DataError(f"Text and unordered factors have no order for {symbol}. Use == or %in%.")
    sides = (np.asarray(getattr(side, "array", side), dtype=object) for side in (left, right))
    cells = [np.where(gap, "", side) for gap, side in zip(gaps, sides, strict=True)]
    return logical(compare(*cells), unknown)


def _among(values: Any, wanted: Any) -> Any:
    values, wanted = (
        pd.Series(side if isinstance(side, str | pd.Series) else np.atleast_1d(numeric(side)))
        for side in _same_kind(values, wanted)
    )
    return values.isin(wanted).to_numpy()
