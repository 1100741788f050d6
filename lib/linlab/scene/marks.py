"""What a panel can hold. A mark is given in data units and writes itself as SVG.

Coordinates broadcast as in NumPy, and an element with a coordinate that is not finite is left out.
"""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from html import escape
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from linlab.palette import ORANGE
from linlab.scene.frame import Frame

INK = "currentColor"  # the theme's text colour
PAPER = "#fff"  # the style sheet swaps it for the theme's background

Move = Callable[[float, float], None]


def _each(template: str, *columns: ArrayLike) -> str:
    """Fill the template once for each row of pixel coordinates."""
    rows = np.stack(np.broadcast_arrays(*columns), axis=-1).reshape(-1, len(columns))
    rows = rows[np.isfinite(rows).all(axis=1)].clip(-1e6, 1e6)
    return (template * len(rows)) % tuple(rows.ravel().tolist())


def _polyline(frame: Frame, x: ArrayLike, y: ArrayLike) -> str:
    return _each("L%.1f %.1f", frame.px(x), frame.py(y)).replace("L", "M", 1)


@dataclass
class Mark:
    _: KW_ONLY
    color: str = INK
    opacity: float = 1.0
    label: str = ""  # its entry in the legend

    clipped: ClassVar[bool] = True

    def svg(self, frame: Frame) -> str:
        raise NotImplementedError

    def swatch(self, x: float, y: float) -> str:
        """A sample for the legend, 18 pixels wide, starting at x and centred on y."""
        return ""


@dataclass
class Points(Mark):
    x: ArrayLike
    y: ArrayLike
    radius: float = 4.0
    hollow: bool = False

    def _dots(self, px: ArrayLike, py: ArrayLike, radius: float) -> str:
        paint = (
            f'fill="none" stroke="{self.color}" stroke-width="1.5" stroke-opacity="{self.opacity}"'
            if self.hollow
            else f'fill="{self.color}" fill-opacity="{self.opacity}"'
        )
        dots = _each(f'<circle cx="%.1f" cy="%.1f" r="{radius}"/>', px, py)
        return f'<g class="points" {paint}>{dots}</g>'

    def svg(self, frame: Frame) -> str:
        return self._dots(frame.px(self.x), frame.py(self.y), self.radius)

    def swatch(self, x: float, y: float) -> str:
        return self._dots(x + 11, y, 4.5)


@dataclass
class Stroke(Mark):
    _: KW_ONLY
    width: float = 2.0
    dashed: bool = False

    def _path(self, d: str, least_opacity: float = 0.0) -> str:
        dash = ' stroke-dasharray="6 5"' if self.dashed else ""
        return (
            f'<path d="{d}" fill="none" stroke="{self.color}" stroke-width="{self.width}" '
            f'opacity="{max(self.opacity, least_opacity)}" stroke-linejoin="round"{dash}/>'
        )

    def swatch(self, x: float, y: float) -> str:
        return self._path(f"M{x:.1f} {y}h18", least_opacity=0.5)


@dataclass
class Curve(Stroke):
    x: ArrayLike
    y: ArrayLike

    def svg(self, frame: Frame) -> str:
        return self._path(_polyline(frame, self.x, self.y))


@dataclass
class Segments(Stroke):
    x0: ArrayLike
    y0: ArrayLike
    x1: ArrayLike
    y1: ArrayLike

    def svg(self, frame: Frame) -> str:
        ends = frame.px(self.x0), frame.py(self.y0), frame.px(self.x1), frame.py(self.y1)
        return self._path(_each("M%.1f %.1fL%.1f %.1f", *ends))


@dataclass
class Line(Stroke):
    """y = intercept + slope x, from edge to edge; several lines if given arrays."""

    intercept: ArrayLike
    slope: ArrayLike

    def svg(self, frame: Frame) -> str:
        y0, y1 = (frame.py(np.add(self.intercept, np.multiply(self.slope, x))) for x in frame.xlim)
        return self._path(_each("M%.1f %.1fL%.1f %.1f", frame.left, y0, frame.right, y1))


@dataclass
class Rule(Stroke):
    """Vertical lines at x, from edge to edge."""

    x: ArrayLike

    def svg(self, frame: Frame) -> str:
        return self._path(_each("M%.1f %.1fV%.1f", frame.px(self.x), frame.top, frame.bottom))


@dataclass
class Arrow(Stroke):
    x0: float
    y0: float
    x1: float
    y1: float

    def svg(self, frame: Frame) -> str:
        tail = complex(frame.px(self.x0), frame.py(self.y0))
        tip = complex(frame.px(self.x1), frame.py(self.y1))
        back = (tail - tip) / max(abs(tail - tip), 11.0)
        stops = np.array([tail, tip, tip + back * (10 + 4j), tip, tip + back * (10 - 4j)])
        return self._path(_each("L%.1f %.1f", stops.real, stops.imag).replace("L", "M", 1))


@dataclass
class Fill(Mark):
    _: KW_ONLY
    opacity: float = 0.25
    outline: bool = False

    def _shapes(self, shapes: str) -> str:
        edge = f' stroke="{self.color}" stroke-opacity="0.6"' if self.outline else ""
        return f'<g fill="{self.color}" fill-opacity="{self.opacity:.2f}"{edge}>{shapes}</g>'

    def _boxes(self, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike) -> str:
        # One element each, so that overlaps show darker.
        return self._shapes(_each('<path d="M%.1f %.1fH%.1fV%.1fH%.1fZ"/>', x0, y0, x1, y1, x0))

    def swatch(self, x: float, y: float) -> str:
        return replace(self, opacity=max(self.opacity, 0.3))._boxes(x + 5, y - 6, x + 17, y + 6)


@dataclass
class Area(Fill):
    """A filled polygon."""

    x: ArrayLike
    y: ArrayLike

    def svg(self, frame: Frame) -> str:
        d = _polyline(frame, self.x, self.y)
        return self._shapes(f'<path d="{d}Z"/>' if d else "")


@dataclass
class Boxes(Fill):
    """Rectangles, each given by two opposite corners."""

    x0: ArrayLike
    y0: ArrayLike
    x1: ArrayLike
    y1: ArrayLike

    def svg(self, frame: Frame) -> str:
        px, py = frame.px, frame.py
        return self._boxes(px(self.x0), py(self.y0), px(self.x1), py(self.y1))


@dataclass
class Squares(Fill):
    """Shapes that are square on the screen, each with a vertical side from y0 to y1 at x."""

    x: ArrayLike
    y0: ArrayLike
    y1: ArrayLike

    def svg(self, frame: Frame) -> str:
        px, y0, y1 = frame.px(self.x), frame.py(self.y0), frame.py(self.y1)
        side = abs(y1 - y0)
        far = np.where(px + side <= frame.right, px + side, px - side)
        return self._boxes(px, y0, far, y1)


@dataclass
class Text(Mark):
    """A label, moved from its point by (dx, dy) pixels."""

    x: float
    y: float
    text: str
    anchor: Literal["start", "middle", "end"] = "middle"
    dx: float = 0.0
    dy: float = 0.0
    size: float = 12.0
    bold: bool = False
    halo: bool = False  # blanks out the lines behind it

    clipped: ClassVar[bool] = False

    def svg(self, frame: Frame) -> str:
        if not math.isfinite(self.x + self.y):
            return ""
        px, py = frame.clamp(float(frame.px(self.x)), float(frame.py(self.y)))
        style = f'fill="{self.color}" opacity="{self.opacity}" font-size="{self.size}"'
        style += ' font-weight="600"' * self.bold
        style += f' stroke="{PAPER}" stroke-width="3" paint-order="stroke"' * self.halo
        return text(px + self.dx, py + self.dy, self.text, self.anchor, style)


def text(px: float, py: float, words: str, anchor: str = "middle", style: str = "") -> str:
    """A line of text, centred vertically on py."""
    return (
        f'<text x="{px:.1f}" y="{py:.1f}" dy="0.35em" text-anchor="{anchor}" {style}>'
        f"{escape(words)}</text>"
    )


@dataclass
class Handle(Mark):
    """A point to drag. `move` gets its new place; `name` is unique in the scene and read aloud."""

    name: str
    x: float
    y: float
    move: Move
    axis: Literal["x", "y", "xy"] = "xy"
    radius: float = 7.0
    _: KW_ONLY
    color: str = ORANGE

    clipped: ClassVar[bool] = False

    def pixel(self, frame: Frame) -> tuple[float, float]:
        # Held at the edge, so that it can always be reached.
        return frame.clamp(float(frame.px(self.x)), float(frame.py(self.y)))

    def svg(self, frame: Frame) -> str:
        px, py = self.pixel(frame)
        name, place = escape(self.name), f'cx="{px:.1f}" cy="{py:.1f}"'
        return (
            f'<g class="handle" data-target="{name}" data-axis="{self.axis}" tabindex="0" '
            f'role="application" aria-label="{name}: drag, or use the arrow keys">'
            f'<circle class="halo" {place} r="{self.radius + 6}" fill="{self.color}" '
            f'fill-opacity="0.22"/><circle {place} r="{self.radius}" fill="{self.color}" '
            f'stroke="{PAPER}" stroke-width="1.5"/></g>'
        )
