"""One variable of a formula: its labels, and its values on the data fitted and on new data."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from linlab.stats.formula.evaluation import Columns, Expression, no_column
from linlab.stats.formula.factors import MOST_LEVELS, coded, recoded
from linlab.stats.formula.operators import absent, is_factor, is_logical, is_text, numeric, standard
from linlab.stats.formula.syntax import Call, Name, Node, write
from linlab.stats.inputs import DataError, Floats, Groups, floats, listing

NUMBER_AS_TEXT = re.compile(r"\s*[-+−$€£]?\s*\.?\d[\d.,\s]*([eE][-+]?\d+)?\s*[%$€£]?\s*")


class Variable:
    """`compute` gives raw values. `learn` fixes their levels and labels, which `encode` reuses."""

    def __init__(self, node: Node, available: Collection[str]) -> None:
        self.source = self.name = write(node)
        self.expression: Expression | None = None
        self.levels: list[Any] | None = None
        self.labels: list[str] = []
        self.is_logical = False
        self._fitted: Columns = {}
        match node:
            case Name(text) if text in available and (node.quoted or text != "."):
                self.name, self.inputs = text, [text]
                return
            case Call(Name("C"), (Name(text), *_)) if text in available:
                self.name = text
        self.expression = Expression(node, available)
        self.inputs = self.expression.inputs
        if isinstance(node, Name) and not self.inputs:
            raise no_column(node.text, available)
        if not self.inputs and self.expression.row_by_row:
            raise DataError(f"{self.source} uses no column, so it has no value for each row.")

    def compute(self, columns: Columns, n: int) -> Any:
        """The values on all n rows. As in R, incomplete rows are dropped only afterwards."""
        if self.expression is None:
            return columns[self.inputs[0]]
        own = {name: columns[name] for name in self.inputs}
        if self.expression.uses_python:
            # NumPy does not pass missing values on as R does, so it never sees them.
            gaps = np.logical_or.reduce([np.zeros(n, bool), *map(absent, own.values())])
            if gaps.any():
                if self.expression.needs_gaps:
                    raise DataError(
                        f"{self.source} needs the rows with missing values, which NumPy's "
                        "functions and a column's methods are not given. Compute the column in "
                        "the data, or use R's functions alone, as in ifelse(is.na(x), 0, x)."
                    )
                complete = {name: rows_of(column, ~gaps) for name, column in own.items()}
                return _with_gaps(self.compute(complete, int((~gaps).sum())), gaps)
        value = self.expression.evaluate(own)
        if np.ndim(value) not in (1, 2) or len(value) != n:
            raise DataError(f"{self.source} does not give one value for each of the {n} rows.")
        return value

    def learn(self, value: Any, columns: Columns) -> Floats | Groups:
        """Encode the complete rows of the data fitted. `columns` are what `compute` was given."""
        if self.expression and not self.expression.row_by_row:
            self._fitted = {name: columns[name].copy() for name in self.inputs}
        if is_logical(value) and np.ndim(value) == 1:
            self.is_logical, self.levels = True, [False, True]
            groups = Groups(np.asarray(value, dtype=np.intp), self.levels)
        elif is_factor(value) or is_text(value):
            self._require_defined(absent(value))
            groups = coded(value, self.name)
            self.levels = groups.levels
            if not is_factor(value) or len(self.levels) > MOST_LEVELS:
                _refuse_numbers_as_text(groups, self.name)
            if (count := len(self.levels)) > MOST_LEVELS:
                raise DataError(f"{self.name!r} has {count} levels. The limit is {MOST_LEVELS}.")
        else:
            numbers = self.numbers(value)
            several = [f"{self.name}[{j + 1}]" for j in range(numbers.shape[1])]
            self.labels = several if len(several) > 1 else [self.name]
            return numbers
        self.labels = [f"{self.name}[{level}]" for level in self.levels]
        return groups

    def encode(self, value: Any) -> Floats | Groups:
        """Encode the values of new data like those fitted."""
        if self.levels is None:
            return self.numbers(value)
        self._require_defined(absent(value))
        return recoded(coded(value, self.name), self.levels, self.name)

    def numbers(self, value: Any) -> Floats:
        """The values as one or more columns of floats."""
        numbers = numeric(value) if is_logical(value) else floats(value, self.name)
        numbers = numbers[:, None] if numbers.ndim == 1 else numbers
        if self.expression and not np.isfinite(numbers).all():
            self._require_defined(~np.isfinite(numbers).all(axis=1))
        return numbers

    def _require_defined(self, undefined: Any) -> None:
        if np.count_nonzero(undefined):
            count, n = int(undefined.sum()), len(undefined)
            raise DataError(f"{self.source} is infinite or undefined in {count} of the {n} rows.")

    def compute_new(self, columns: Columns, n: int) -> Any:
        """`compute` on new rows. It must give the same with the rows fitted as without them."""
        if self.expression is None or self.expression.row_by_row:
            return self.compute(columns, n)
        if self.inputs:
            alone, m = self.compute(columns, n), len(self._fitted[self.inputs[0]])
            both = {name: _stacked(old, columns[name]) for name, old in self._fitted.items()}
            if _same(self.compute(both, m + n), _stacked(self.compute(self._fitted, m), alone)):
                return alone
        raise DataError(
            f"{self.source} depends on other rows, so it would mean something else on "
            "new data. Use center(x) or scale(x), or add the column to the data."
        )


def rows_of(value: Any, kept: Any) -> Any:
    chosen = value[kept]
    return standard(pd.Series(chosen)) if isinstance(chosen, pd.arrays.BooleanArray) else chosen


def _with_gaps(value: Any, gaps: Any) -> Any:
    """`value`, which holds the complete rows, spread over all rows."""
    places = np.where(gaps, -1, np.cumsum(~gaps) - 1)
    if np.ndim(value) == 2:
        return np.vstack([numeric(value), np.full(value.shape[1], np.nan)])[places]
    return standard(pd.Series(pd.array(value).take(places, allow_fill=True)))


def _stacked(first: Any, second: Any) -> Any:
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return np.concatenate([first, second])
    return standard(pd.concat([pd.Series(first), pd.Series(second)], ignore_index=True))


def _same(first: Any, second: Any) -> bool:
    known = ~absent(first)
    if not np.array_equal(known, ~absent(second)):
        return False
    if isinstance(first, pd.Series) or isinstance(second, pd.Series):
        return list(first[known]) == list(second[known])
    first, second = numeric(first)[known], numeric(second)[known]
    size = np.abs(first[np.isfinite(first)]).max(initial=0)
    return bool(np.allclose(first, second, rtol=0, atol=1e-12 * size))


def _refuse_numbers_as_text(groups: Groups, name: str) -> None:
    """One "n/a" among prices must not turn them into a factor with a level for each price."""
    numeric = np.array([bool(NUMBER_AS_TEXT.fullmatch(str(level))) for level in groups.levels])
    if np.count_nonzero(numeric) and (numeric[groups.codes].mean() >= 0.5 or numeric.mean() > 0.75):
        words = [level for level, ok in zip(groups.levels, numeric, strict=True) if not ok]
        raise DataError(
            f"{name!r} looks numeric but has text: {listing(words or groups.levels, 3)}. "
            f"Convert it to numbers, or write C({name}) if it is a factor."
        )
