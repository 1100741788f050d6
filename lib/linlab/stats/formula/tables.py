"""Read a formula's columns from the user's data, and find the rows that lack a value."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linlab.stats.formula.evaluation import Columns, no_column
from linlab.stats.formula.operators import absent, is_factor, standard
from linlab.stats.formula.variables import Variable
from linlab.stats.inputs import DataError


class Table(NamedTuple):
    data: pd.DataFrame | Mapping[Any, Any]
    labels: dict[str, Any]  # by each column's name as text, its key in `data`
    repeated: set[str]  # the names that several columns have
    rows: pd.Index


def table_of(data: Any) -> Table:
    if isinstance(data, pd.DataFrame):
        return _table(data, data.columns.tolist(), data.index)
    if isinstance(data, pd.Series):
        return table_of(pd.DataFrame([data.to_dict()], index=[data.name]))
    if not isinstance(data, Mapping):
        raise DataError(f"The data must be a DataFrame or a dict, not {type(data).__name__}.")
    lengths = {name: len(c) for name, c in data.items() if pd.api.types.is_list_like(c)}
    if len(set(lengths.values())) > 1:
        raise DataError(f"Unequal numbers of rows: {lengths}.")
    # These need no aligning or repeating, and a DataFrame takes longer to build than a small fit.
    if data and all(type(c) is list or _is_plain_column(c) for c in data.values()):
        return _table(data, list(data), pd.RangeIndex(max(lengths.values())))
    try:
        frame = pd.DataFrame(dict(data), index=None if lengths else [0])
    except (TypeError, ValueError) as error:
        raise DataError(f"The data is not a table: {error}.") from None
    return table_of(frame)


def _is_plain_column(values: Any) -> bool:
    return type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in "fiu"


def _table(data: pd.DataFrame | Mapping[Any, Any], keys: list[Any], rows: pd.Index) -> Table:
    names = list(map(str, keys))
    labels = dict(zip(names, keys, strict=True))
    counts = Counter(names) if len(labels) < len(names) else {}
    return Table(data, labels, {name for name, count in counts.items() if count > 1}, rows)


def read_columns(table: Table, variables: Iterable[Variable]) -> dict[str, Any]:
    columns = {}
    for name in dict.fromkeys(name for variable in variables for name in variable.inputs):
        if name not in table.labels:
            raise no_column(name, table.labels)
        if name in table.repeated:
            raise DataError(f"The data has several columns named {name!r}.")
        column = table.data[table.labels[name]]
        if _is_plain_column(column):
            columns[name] = column.astype(float)
        else:
            columns[name] = standard(
                pd.Series(column, name=name) if type(column) is list else column
            )
    return columns


def like_fitted(column: Any, fitted: Any) -> Any:
    """A new column with the levels of the one fitted, if that was a factor, and otherwise none."""
    if is_factor(fitted) and pd.Series(column).dropna().isin(fitted.cat.categories).all():
        return pd.Series(pd.Categorical(np.asarray(column, dtype=object), dtype=fitted.dtype))
    return standard(column.astype(object)) if is_factor(column) else column


def missing_rows(values: Iterable[tuple[Variable, Any]], columns: Columns) -> dict[str, Any]:
    """For each column, the rows where it is missing and leaves a variable without a value."""
    gaps: dict[str, Any] = {}
    for variable, value in values:
        if not np.count_nonzero(lacking := absent(value)):
            continue
        lacking = lacking.reshape(len(lacking), -1).any(axis=1)
        for name in variable.inputs:
            if (rows := lacking & absent(columns[name])).any():
                gaps[name] = gaps.get(name, False) | rows
    return gaps
