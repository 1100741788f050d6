"""Lay a scene out and write it as SVG and HTML, for the live view and the still picture alike."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape

from linlab.scene.frame import Frame, Limits, round_ticks
from linlab.scene.marks import INK, Handle, Mark, text
from linlab.scene.model import Panel, Scene

NARROWEST, WIDEST = 280, 900  # pixels; the browser scales a picture down to less
NARROWEST_PANEL = 270  # pixels; panels that average less are stacked
LETTER = 6.6  # a generous mean width of a 12-pixel letter
FAINT = 'opacity="0.72" font-size="11"'


@dataclass(frozen=True)
class Picture:
    """A scene laid out at one width."""

    scene: Scene
    placed: list[tuple[Panel, Frame]]
    width: int
    height: float  # without the legend

    def handles(self) -> dict[str, tuple[Handle, Frame]]:
        return {
            mark.name: (mark, frame)
            for panel, frame in self.placed
            for mark in panel.marks
            if isinstance(mark, Handle)
        }

    def svg(self, style: str = "") -> str:
        legend, height = self._legend()
        panels = "".join(_panel(*pair, index) for index, pair in enumerate(self.placed))
        kind = "draggable" if self.handles() or any(p.touch for p, _ in self.placed) else "fixed"
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" class="{kind}" width="{self.width}" '
            f'height="{height:.0f}" viewBox="0 0 {self.width} {height:.0f}" fill="{INK}" '
            f'font-family="system-ui, sans-serif" font-size="12" style="{style}">'
            f"{panels}<g>{legend}</g></svg>"
        )

    def live(self) -> str:
        return self._page(self.svg())

    def still(self) -> str:
        # An image with a data URL, since an untrusted notebook hides inline SVG.
        data = base64.b64encode(self.svg("color:#222;background:#fff").encode()).decode()
        page = self._page(f'<img alt="The demo" src="data:image/svg+xml;base64,{data}">')
        hint = "<p><i>This is a still picture. Run the cell to play with it.</i></p>"
        return f'<div class="linlab-still">{hint}{page}</div>'

    def _page(self, picture: str) -> str:
        readouts = "".join(
            f'<span class="readout{" main" * r.main}" data-label="{escape(r.label)}">'
            f"<span>{escape(r.label)}</span> <b>{escape(r.value)}</b><i>&emsp;</i></span>"
            for r in self.scene.readouts
        )
        literal = f"<pre>{escape(self.scene.literal)}</pre>" if self.scene.literal else ""
        return (
            f'<div class="readouts" aria-live="polite">{readouts}</div>{picture}'
            f'<div class="note">{escape(self.scene.note)}</div>{literal}'
        )

    def _legend(self) -> tuple[str, float]:
        """The legend, wrapped under the panels, and the height of the whole picture."""
        entries = {m.label: m for panel, _ in self.placed for m in panel.marks if m.label}
        x, y, parts = 8.0, self.height + 10, []
        for label, mark in entries.items():
            length = 28 + LETTER * len(label)
            if x > 8 and x + length > self.width:
                x, y = 8.0, y + 20
            parts += [mark.swatch(x, y), text(x + 24, y, label, "start")]
            x += length + 14
        return "".join(parts), y + 12 if entries else self.height


def lay_out(scene: Scene, width: int) -> Picture:
    width = min(max(width, NARROWEST), WIDEST)
    placed, top = [], 0.0
    for row in _rows(scene, width):
        above = 28 if any(panel.title for panel in row) else 14
        left, unit = 0.0, width / sum(panel.weight for panel in row)
        for panel in row:
            margin = _left_margin(panel)
            inner = unit * panel.weight - margin - 16
            frame = Frame(left + margin, top + above, inner, panel.height, panel.xlim, panel.ylim)
            placed.append((panel, _equalized(frame) if panel.equal else frame))
            left += unit * panel.weight
        top += above + max(
            panel.height + 8 + 16 * (panel.xticks != {}) + 20 * bool(panel.xlabel) for panel in row
        )
    return Picture(scene, placed, width, top)


def _rows(scene: Scene, width: int) -> Iterator[Sequence[Panel]]:
    for row in scene.rows:
        if width >= NARROWEST_PANEL * len(row):
            yield row
        else:
            yield from ([panel] for panel in row)


def _left_margin(panel: Panel) -> float:
    # Round ticks get a fixed room, so that the frame stays still when their range changes.
    letters = 4 if panel.yticks is None else max(map(len, panel.yticks.values()), default=0)
    return 14 + LETTER * letters + 16 * bool(panel.ylabel)


def _equalized(frame: Frame) -> Frame:
    (x0, x1), (y0, y1) = frame.xlim, frame.ylim
    unit = max((x1 - x0) / frame.width, (y1 - y0) / frame.height)

    def around(limits: Limits, pixels: float) -> Limits:
        middle = sum(limits) / 2
        return middle - unit * pixels / 2, middle + unit * pixels / 2

    return replace(
        frame, xlim=around(frame.xlim, frame.width), ylim=around(frame.ylim, frame.height)
    )


def _panel(panel: Panel, frame: Frame, index: int) -> str:
    corner_and_size = [f"{v:.1f}" for v in (frame.left, frame.top, frame.width, frame.height)]
    box = 'x="{}" y="{}" width="{}" height="{}"'.format(*corner_and_size)
    pad = f'<rect class="pad" data-target="{index}" {box} fill-opacity="0"/>' if panel.touch else ""

    def layer(marks: Iterator[Mark]) -> str:
        return "".join(mark.svg(frame) for mark in marks)

    # An inner <svg> clips what it holds, and needs no id that two pictures could share.
    return (
        f'<g><g class="axes">{_axes(panel, frame)}</g>'
        f'<svg {box} viewBox="{" ".join(corner_and_size)}">'
        f"{layer(m for m in panel.marks if m.clipped)}</svg>{pad}"
        f"<g>{layer(m for m in panel.marks if not m.clipped and not isinstance(m, Handle))}</g>"
        f"<g>{layer(m for m in panel.marks if isinstance(m, Handle))}</g></g>"
    )


def _ticks(given: Mapping[float, str] | None, limits: Limits, most: float) -> dict[float, str]:
    if given is None:
        return round_ticks(limits, most)
    return {at: label for at, label in given.items() if min(limits) <= at <= max(limits)}


def _axes(panel: Panel, frame: Frame) -> str:
    xticks = _ticks(panel.xticks, frame.xlim, frame.width / 48)
    yticks = _ticks(panel.yticks, frame.ylim, frame.height / 32)
    xs, ys = frame.px(list(xticks)).tolist(), frame.py(list(yticks)).tolist()
    left, top, right, bottom = frame.left, frame.top, frame.right, frame.bottom
    parts = []
    if panel.grid:
        grid = [f"M{x:.1f} {top}V{bottom}" for x in xs]
        grid += [f"M{left:.1f} {y:.1f}H{right:.1f}" for y in ys]
        spines = f"M{left:.1f} {top}V{bottom}H{right:.1f}"
        parts += [
            f'<path d="{"".join(grid)}" stroke="{INK}" opacity="0.08"/>',
            f'<path d="{spines}" fill="none" stroke="{INK}" opacity="0.4"/>',
        ]
    for x, label in zip(xs, xticks.values(), strict=True):
        parts.append(text(x, bottom + 12, label, "middle", FAINT))
    for y, label in zip(ys, yticks.values(), strict=True):
        parts.append(text(left - 7, y, label, "end", FAINT))
    if panel.title:
        parts.append(text(left, top - 16, panel.title, "start", 'font-weight="600"'))
    if panel.xlabel:
        parts.append(text((left + right) / 2, bottom + (31 if xticks else 15), panel.xlabel))
    if panel.ylabel:
        x, y = left - _left_margin(panel) + 9, (top + bottom) / 2
        turn = f'transform="rotate(-90 {x:.1f} {y:.1f})"'
        parts.append(text(x, y, panel.ylabel, "middle", turn))
    return "".join(parts)
