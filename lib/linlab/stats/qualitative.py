"""A qualitative variable against another, or against a quantitative one."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from linlab.stats import laws
from linlab.stats.display import Result, Summary, figures
from linlab.stats.inputs import (
    DataError,
    Floats,
    groups_of,
    listing,
    matrix,
    name_of,
    same_length,
    same_rows,
    vector,
)


def contingency(rows: Any, columns: Any) -> pd.DataFrame:
    """The counts of each pair of levels of two qualitative variables."""
    a, b = groups_of(rows, "rows"), groups_of(columns, "columns")
    same_length(rows=a, columns=b)
    same_rows(rows, columns)
    shape = len(a.levels), len(b.levels)
    counts = np.bincount(a.codes * shape[1] + b.codes, minlength=math.prod(shape))
    return pd.DataFrame(
        counts.reshape(shape),
        index=pd.Index(a.levels, name=getattr(rows, "name", None)),
        columns=pd.Index(b.levels, name=getattr(columns, "name", None)),
    )


@dataclass(frozen=True, repr=False, eq=False)
class Chi2Test(Result):
    """`expected` and `contributions` (each cell's part of χ²) are labelled if the table was."""

    title = "χ² test of independence"

    chi2: float
    df: int
    p: float
    n: int
    cramers_v: float
    expected: Any
    contributions: Any

    def summary(self) -> Summary:
        summary = super().summary()
        if small := int((np.asarray(self.expected) < 5).sum()):
            summary.lines.append(f"Cells that expect fewer than 5: {small}. The p-value is rough.")
        return summary


def chi2_test(table: Any) -> Chi2Test:
    """Pearson's test on a table of counts without margins, with no continuity correction."""
    counts, _ = matrix(table, "table")
    if min(counts.shape) < 2:
        raise DataError(f"The table needs at least 2 rows and 2 columns, not {counts.shape}.")
    if (counts < 0).any() or (np.abs(counts - np.rint(counts)) > 1e-8).any():
        raise DataError("The table must hold counts: whole numbers, none negative, not shares.")
    labelled = isinstance(table, pd.DataFrame)
    by_row, by_column = counts.sum(axis=1), counts.sum(axis=0)
    for axis, (kind, totals) in enumerate([("row", by_row), ("column", by_column)]):
        labels = table.axes[axis] if labelled else np.arange(1, len(totals) + 1)
        if not totals.all():
            raise DataError(f"Empty {kind} in the table: {listing(labels[totals == 0])}.")
        is_sum = (2 * counts.take(-1, axis) == counts.sum(axis)).all()
        if is_sum and str(labels[-1]).lower() in ("all", "total", "sum"):
            raise DataError(f"The {kind} {labels[-1]!r} is a margin. Pass the counts alone.")
    n = round(by_row.sum())
    expected = np.outer(by_row, by_column) / n
    parts = (counts - expected) ** 2 / expected
    chi2, df = float(parts.sum()), (len(by_row) - 1) * (len(by_column) - 1)
    if labelled:
        expected, parts = (pd.DataFrame(v, table.index, table.columns) for v in (expected, parts))
    cramers_v = math.sqrt(chi2 / (n * (min(counts.shape) - 1)))
    return Chi2Test(chi2, df, laws.chi2_tail(chi2, df), n, cramers_v, expected, parts)


class OneWayAnova(Result):
    """`between`, `within` and `total` are sums of squares."""

    def __init__(self, y: Floats, codes: np.ndarray, levels: list[Any]) -> None:
        self.levels, self.n = levels, len(y)
        self.df_between, self.df_within = len(levels) - 1, len(y) - len(levels)
        # Leading digits that all the data share would swamp the sums.
        shifted = y - y[0]
        self._sizes = np.bincount(codes)
        means = np.bincount(codes, shifted) / self._sizes
        means += np.bincount(codes, shifted - means[codes]) / self._sizes
        self._means = means + y[0]
        grand = math.fsum(self._sizes * means) / self.n
        self.between = math.fsum(self._sizes * (means - grand) ** 2)
        self.within = float(np.sum((shifted - means[codes]) ** 2))
        self.total = self.between + self.within
        self.eta2 = laws.ratio(self.between, self.total)
        self.f = laws.ratio(self.between / self.df_between, self.within / self.df_within)
        self.p = laws.f_tail(self.f, self.df_between, self.df_within)

    @cached_property
    def means(self) -> pd.Series:
        return pd.Series(self._means, self.levels)

    @cached_property
    def sizes(self) -> pd.Series:
        return pd.Series(self._sizes, self.levels)

    @cached_property
    def table(self) -> pd.DataFrame:
        rows = {
            "Between": (self.df_between, self.between),
            "Within": (self.df_within, self.within),
        }
        return anova_table(rows)

    def summary(self) -> Summary:
        return Summary("One-way ANOVA", self.table, [figures(eta2=self.eta2, n=self.n)])


def anova_table(rows: dict[str, tuple[int, float]]) -> pd.DataFrame:
    """The table for each source's degrees of freedom and sum of squares. The last is the error."""
    *tested, (df_error, error) = rows.values()
    f = [laws.ratio(ss / df, error / df_error) for df, ss in tested]
    p = [laws.f_tail(value, df, df_error) for value, (df, _) in zip(f, tested, strict=True)]
    dfs, sums = (np.array(column) for column in zip(*rows.values(), strict=True))
    columns = {"df": dfs, "ss": sums, "ms": sums / dfs, "f": [*f, np.nan], "p": [*p, np.nan]}
    return pd.DataFrame(columns, index=list(rows))


def anova_oneway(y: ArrayLike, groups: Any) -> OneWayAnova:
    """The F test that all groups share one mean, with a pooled variance."""
    values, coded = vector(y, "y"), groups_of(groups, "groups")
    same_length(y=values, groups=coded)
    same_rows(y, groups)
    if len(coded.levels) < 2:
        raise DataError(f"{name_of(groups, 'groups')!r} has one level, so nothing to compare.")
    if len(values) == len(coded.levels):
        raise DataError("Too few rows: every group has only one. The order is (y, groups).")
    return OneWayAnova(values, coded.codes, coded.levels)
