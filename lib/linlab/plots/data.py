"""Plots of data, before any model."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from linlab import palette
from linlab.plots.style import colour, dots, label, legend, name_ticks, panels, plain, styled
from linlab.stats.correlation import correlation
from linlab.stats.inputs import (
    DataError,
    Groups,
    choice,
    groups_of,
    matrix,
    name_of,
    same_length,
    vector,
)

MOST_PAIRED = 12


def _grouping(groups: Any, rows: Any) -> Groups:
    coded = (
        Groups(np.zeros(len(rows), np.intp), [""])
        if groups is None
        else groups_of(groups, "groups")
    )
    same_length(data=rows, groups=coded)
    return coded


def scatter(x: Any, y: Any, groups: Any = None, *, ax: Axes | None = None) -> Axes:
    """y against x, with a colour and a shape for each group."""
    across, up = vector(x, "x"), vector(y, "y")
    same_length(x=across, y=up)
    coded, ax = _grouping(groups, up), styled(ax)
    for i, level in enumerate(coded.levels):
        dots(ax, across[coded.codes == i], up[coded.codes == i], i, label=plain(level))
    if groups is not None:
        legend(ax, getattr(groups, "name", None))
    return label(ax, name_of(x, "x"), name_of(y, "y"))


def pairs(data: Any, groups: Any = None, *, axes: Any = None) -> np.ndarray:
    """Each pair of numeric columns: its cloud below the diagonal and its correlation above."""
    if isinstance(data, pd.DataFrame):
        groups = data[groups] if isinstance(groups, str) else groups
        data = data.select_dtypes("number")
    x, names = matrix(data, "data")
    if not 2 <= (k := len(names)) <= MOST_PAIRED:
        raise DataError(f"A pair plot takes 2 to {MOST_PAIRED} numeric columns, not {k}.")
    coded, side = _grouping(groups, x), min(1.5 * k + 1.5, 11)
    grid = panels(axes, (k, k), (side, side * 0.9))
    for (i, j), ax in np.ndenumerate(grid):
        if i < j:
            flat = not (np.ptp(x[:, i]) and np.ptp(x[:, j]))
            r = 0 if flat else correlation(x[:, i], x[:, j])
            text = "–" if flat else f"{r:.2f}".replace("-", "−")
            ax.text(0.5, 0.5, text, ha="center", va="center", size=9 + 7 * abs(r))
            ax.set_axis_off()
            continue
        styled(ax).tick_params(labelsize=8, labelbottom=i == k - 1, labelleft=j == 0 < i)
        ax.xaxis.set_major_locator(MaxNLocator(3))
        ax.yaxis.set_major_locator(MaxNLocator(3))
        if i == j:
            ax.hist(x[:, i], bins=12, color=palette.GREY, edgecolor="white")
            ax.set_yticks([])
        for g, level in enumerate(coded.levels if i > j else []):
            dots(ax, x[coded.codes == g, j], x[coded.codes == g, i], g, size=16, label=plain(level))
        label(ax, names[j] if i == k - 1 else "", names[i] if j == 0 else "")
    if groups is not None:
        entries = grid[1, 0].get_legend_handles_labels()
        grid[0, 0].figure.legend(*entries, loc="outside upper center", ncols=5, frameon=False)
    return grid


def bars(
    table: Any, *, stacked: bool = False, shares: bool = False, ax: Axes | None = None
) -> Axes:
    """A contingency table, as a cluster or a stack for each row. `shares` scales rows to 100%."""
    table = pd.DataFrame(table)
    heights, _ = matrix(table, "table")
    if shares:
        if not heights.sum(axis=1).all():
            raise DataError("An empty row of the table has no shares.")
        heights = heights / heights.sum(axis=1, keepdims=True)
    ax, (rows, columns) = styled(ax), heights.shape
    width = 0.7 if stacked else 0.8 / columns
    for j, name in enumerate(table.columns):
        places = np.arange(rows) + (0 if stacked else (j - (columns - 1) / 2) * width)
        base = heights[:, :j].sum(axis=1) if stacked else 0
        ax.bar(places, heights[:, j], width, base, color=colour(j), ec="white", label=plain(name))
    name_ticks(ax, table.index)
    ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=not shares))
    if shares:
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    if columns > 1:
        legend(ax, table.columns.name, outside=True)
    return label(ax, table.index.name or "", "share of the row" if shares else "count")


def boxes(y: Any, groups: Any, *, whiskers: str = "iqr", ax: Axes | None = None) -> Axes:
    """A box and the mean for each group. Whiskers reach 1.5 IQR ("iqr") or the "range"."""
    to_ends = choice(whiskers, "whiskers", ("iqr", "range")) == "range"
    values = vector(y, "y")
    coded, ax = _grouping(groups, values), styled(ax)
    ax.boxplot(
        [values[coded.codes == i] for i in range(len(coded.levels))],
        positions=range(len(coded.levels)),
        whis=(0, 100) if to_ends else 1.5,
        widths=0.55,
        patch_artist=True,
        showmeans=True,
        boxprops={"facecolor": (palette.SKY, 0.4), "edgecolor": palette.BLUE},
        medianprops={"color": palette.BLUE, "linewidth": 2},
        meanprops={"marker": "D", "mfc": palette.RED, "mec": "white"},
        flierprops={"markersize": 4},
    )
    name_ticks(ax, coded.levels)
    reach = "the range" if to_ends else "up to 1.5 IQR"
    ax.set_title(f"◆ mean; whiskers: {reach}", loc="right", size="small")
    return label(ax, name_of(groups, ""), name_of(y, "y"))
