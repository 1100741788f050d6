"""Names for a few points of a cloud, each put where it hides nothing."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox

from linlab import palette
from linlab.plots.style import plain
from linlab.stats.inputs import Floats

# Lengths are in typographic points.
SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
GAPS = (5, 11, 20, 32)  # from a point to its name
LEAST_ROOM, ENOUGH_ROOM = 3, 8  # from a name to the other points


class _Name(Annotation):
    """Finds its place as it is drawn, since only then are the axes' size and limits settled."""

    def __init__(self, text: str, cloud: Floats, row: int, taken: list["_Name"]) -> None:
        thread = {"arrowstyle": "-", "color": palette.GREY, "linewidth": 0.6, "shrinkA": 0}
        look: Any = {"ha": "center", "va": "center", "size": 8, "in_layout": False}
        super().__init__(
            text, tuple(cloud[row]), (0, 0), textcoords="offset points", arrowprops=thread, **look
        )
        others = np.delete(cloud, row, axis=0)
        self._others, self._taken = others[np.isfinite(others).all(axis=1)], taken

    def box(self, renderer: Any) -> Bbox:
        self.update_positions(renderer)
        return Text.get_window_extent(self, renderer)

    def draw(self, renderer: Any) -> None:
        ax: Any = self.axes
        point = renderer.points_to_pixels(1)
        anchor, others = ax.transData.transform(self.xy), ax.transData.transform(self._others)
        half = np.array(self.box(renderer).size) / 2
        boxes = [name.box(renderer) for name in self._taken]

        def merit(place: tuple[Floats, int]) -> tuple[bool, bool, bool, float]:
            offset, gap = place
            centre = anchor + offset
            box = Bbox([centre - half, centre + half])
            distances = np.hypot(*np.maximum(np.abs(others - centre) - half, 0).T) / point
            room = distances.min(initial=ENOUGH_ROOM)
            return (
                ax.bbox.contains(*box.min) and ax.bbox.contains(*box.max),
                not box.padded(point).count_overlaps(boxes),
                room > LEAST_ROOM,
                room - gap / 4,
            )

        places = [(side * (half + gap * point), gap) for gap in GAPS for side in SIDES]
        self.xyann = tuple(max(places, key=merit)[0] / point)
        super().draw(renderer)


def name_points(ax: Axes, x: Any, y: Any, names: dict[int, object]) -> None:
    """Write the name of each given row beside its point."""
    cloud = np.column_stack([x, y])
    placed: list[_Name] = []
    for row, name in names.items():
        placed.append(_Name(plain(name), cloud, row, placed.copy()))
        ax.add_artist(placed[-1])
