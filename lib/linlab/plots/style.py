"""One look for every plot, applied to the axes drawn on and never to matplotlib's settings."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from linlab import palette
from linlab.stats.inputs import DataError

MARKERS = "os^Dv<>PX"


def colour(i: int) -> str:
    return palette.CYCLE[i % len(palette.CYCLE)]


def plain(text: object) -> str:
    """A label that matplotlib will not read as mathematics."""
    return str(text).replace("$", r"\$")


def styled(ax: Axes | None = None) -> Axes:
    """Give `ax`, or a new figure's axes, the course's look."""
    if ax is None:
        ax = plt.subplots(figsize=(6, 3.8), layout="constrained")[1]
    if not ax.has_data():
        ax.set_prop_cycle(color=list(palette.CYCLE))
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="#e8e8e8", linewidth=0.7)
    ax.set_axisbelow(True)
    return ax


def panels(axes: Any, shape: tuple[int, int], size: tuple[float, float]) -> np.ndarray:
    if axes is None:
        axes = plt.subplots(*shape, figsize=size, layout="constrained")[1]
    if np.size(axes) != shape[0] * shape[1]:
        raise DataError(f"This plot needs {shape[0] * shape[1]} axes, not {np.size(axes)}.")
    return np.reshape(axes, shape)


def label(ax: Axes, x: object, y: object) -> Axes:
    ax.set(xlabel=plain(x), ylabel=plain(y))
    return ax


def dots(ax: Axes, x: Any, y: Any, group: int = 0, size: float = 22, **options: Any) -> None:
    """Groups differ in shape as well as colour. Large clouds get smaller, fainter dots."""
    crowd = min(1, (200 / max(len(x), 1)) ** 0.35)
    marker = MARKERS[group % len(MARKERS)]
    look: Any = {"color": colour(group), "marker": marker, "alpha": 0.8 * crowd, "linewidths": 0}
    ax.scatter(x, y, size * crowd, **look, **options)


def legend(ax: Axes, title: object = None, outside: bool = False) -> None:
    place: Any = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if outside else {}
    heading = None if title is None else plain(title)
    ax.legend(title=heading, frameon=not outside, edgecolor="none", fontsize="small", **place)


def name_ticks(ax: Axes, levels: Any) -> None:
    names = [plain(level) for level in levels]
    crowded = len(names) * max(map(len, names)) > 50
    slant: Any = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    ax.set_xticks(range(len(names)), names, **slant)
    ax.grid(visible=False, axis="x")
