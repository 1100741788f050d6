"""From pointer to picture in JupyterLab: each draggable demo against `interact` with matplotlib.

Both run in one page and one kernel, and draw the same scene from the same demo class at the same
size. Ours is moved by its first handle; the peer by a slider that stands for that handle. The
clock runs in the page, from the pointer event to the first animation frame that has the new
picture. Needs Chromium and Playwright, and takes up to three minutes.
"""

import statistics
import tempfile
from pathlib import Path

import numpy as np

import linlab.demos
from linlab.scene import DemoView, marks
from linlab.scene.frame import Frame
from linlab.scene.render import WIDEST, Picture, lay_out
from tests.browser.lab import Lab, chromium, serve
from tests.browser.scenes import ShownDemo, centre, write_notebook

ROOT = Path(__file__).parent.parent
WARM_UP, MOVES = 3, 20
TARGET = 3.0
DPI = 100

# Resolves with the milliseconds from the next pointer move to the next picture under `root`.
STOPWATCH = """root => {
    const picture = () =>
        root.querySelector('.stage > svg')?.outerHTML ?? root.querySelector('img')?.src;
    const before = picture();
    let start;
    addEventListener('pointermove', e => { start = e.timeStamp }, {once: true, capture: true});
    window.lap = new Promise(done => new MutationObserver(async (_, observer) => {
        if (!picture() || picture() === before) return;
        observer.disconnect();
        await root.querySelector('img')?.decode();
        requestAnimationFrame(() => done(performance.now() - start));
    }).observe(root, {subtree: true, childList: true, attributes: true}));
}"""


def draw_mark(axes, mark: marks.Mark, frame: Frame) -> None:
    """One matplotlib artist for one mark."""
    from matplotlib.collections import LineCollection, PolyCollection

    def columns(*values):
        return [np.ravel(column) for column in np.broadcast_arrays(*values)]

    def segments(*ends):
        lines = np.stack(columns(*ends), axis=-1).reshape(-1, 2, 2)
        axes.add_collection(LineCollection(lines, **stroke))

    def boxes(*corners):
        x0, y0, x1, y1 = columns(*corners)
        shapes = np.transpose([[x0, y0], [x1, y0], [x1, y1], [x0, y1]], (2, 0, 1))
        axes.add_collection(PolyCollection(shapes, **paint))

    color = "black" if mark.color == marks.INK else mark.color
    paint = {"color": color, "alpha": mark.opacity, "label": mark.label}
    stroke = paint | {"linestyle": "--" if getattr(mark, "dashed", False) else "-"}
    (left, right), (bottom, top) = frame.xlim, frame.ylim
    match mark:
        case marks.Points() | marks.Handle():
            axes.plot(*columns(mark.x, mark.y), "o", markersize=1.5 * mark.radius, **paint)
        case marks.Curve():
            axes.plot(mark.x, mark.y, **stroke)
        case marks.Segments() | marks.Arrow():
            segments(mark.x0, mark.y0, mark.x1, mark.y1)
        case marks.Line():
            a, b = columns(mark.intercept, mark.slope)
            segments(left, a + b * left, right, a + b * right)
        case marks.Rule():
            segments(mark.x, bottom, mark.x, top)
        case marks.Area():
            axes.fill(mark.x, mark.y, **paint)
        case marks.Boxes():
            boxes(mark.x0, mark.y0, mark.x1, mark.y1)
        case marks.Squares():
            side = abs(frame.py(mark.y1) - frame.py(mark.y0)) * (right - left) / frame.width
            boxes(mark.x, mark.y0, mark.x + side, mark.y1)
        case marks.Text():
            axes.text(mark.x, mark.y, mark.text, color=color, ha="center")
        case _:
            raise TypeError(f"The peer cannot draw a {type(mark).__name__}")


def draw_with_matplotlib(picture: Picture) -> None:
    import matplotlib.pyplot as plt

    width, height = picture.width, picture.height
    figure = plt.figure(figsize=(width / DPI, height / DPI), dpi=DPI)
    for panel, frame in picture.placed:
        place = frame.left, height - frame.bottom, frame.width, frame.height
        axes = figure.add_axes(np.divide(place, (width, height) * 2))
        axes.set(xlim=frame.xlim, ylim=frame.ylim, xlabel=panel.xlabel, ylabel=panel.ylabel)
        axes.set_title(panel.title, loc="left")
        axes.grid(panel.grid)
        for axis, ticks, limits in [
            (axes.xaxis, panel.xticks, frame.xlim),
            (axes.yaxis, panel.yticks, frame.ylim),
        ]:
            if ticks is not None:
                inside = [at for at in ticks if min(limits) <= at <= max(limits)]
                axis.set_ticks(inside, [ticks[at] for at in inside])
        for mark in panel.marks:
            draw_mark(axes, mark, frame)
    if any(mark.label for panel, _ in picture.placed for mark in panel.marks):
        figure.legend(loc="upper left", bbox_to_anchor=(0, 0), ncols=4)
    print("   ".join(f"{r.label}: {r.value}" for r in picture.scene.readouts))
    plt.show()


def peer(name: str) -> None:
    """Show a demo the usual way: a slider moves its first handle, and matplotlib redraws."""
    from ipywidgets import interact

    demo = getattr(linlab.demos, name)().demo
    handle, frame = next(iter(lay_out(demo.draw(), WIDEST).handles().values()))
    px, py = handle.pixel(frame)

    def redraw(pixels: int = 0) -> None:
        x, y = frame.data(px + pixels, py - pixels)
        handle.move(x if "x" in handle.axis else handle.x, y if "y" in handle.axis else handle.y)
        draw_with_matplotlib(lay_out(demo.draw(), WIDEST))

    interact(redraw, pixels=(-90, 90))


def median_delay(lab: Lab, root, grip) -> float:
    """Hold `grip` and move it to and fro, letting the kernel go idle between moves."""
    x, y = centre(grip)
    lab.page.mouse.move(x, y)
    lab.page.mouse.down()
    lab.wait_until_idle()
    laps = []
    for move in range(WARM_UP + MOVES):
        offset = 8 + move + 14 * (move % 2)
        root.evaluate(STOPWATCH)
        lab.page.mouse.move(x + offset, y - offset)
        laps.append(lab.page.evaluate("window.lap"))
        lab.wait_until_idle()
    lab.page.mouse.up()
    return statistics.median(laps[WARM_UP:])


def measure(lab: Lab, name: str) -> tuple[float, float]:
    demo = ShownDemo(lab, name)
    ours = median_delay(lab, demo.root, demo.handles.first)
    root = lab.cell(f"peer_{name}").locator(".widget-interact")
    root.locator("img").wait_for()
    root.evaluate("node => node.scrollIntoView({block: 'center', behavior: 'instant'})")
    return ours, median_delay(lab, root, root.locator(".noUi-handle"))


def main() -> None:
    views: dict[str, DemoView] = {n: getattr(linlab.demos, n)() for n in linlab.demos.__all__}
    names = [name for name, view in views.items() if view.picture.handles()]
    cells = {"setup": "import linlab\nfrom benchmarks.demos import peer"}
    for name in names:
        cells |= {name: f"linlab.demos.{name}()", f"peer_{name}": f"peer({name!r})"}
    print(f"| demo | linlab (ms) | interact + matplotlib (ms) | ratio (target {TARGET:g}) |")
    print("|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        write_notebook(Path(folder) / "demos.ipynb", cells)
        with (
            serve(folder, env={"PYTHONPATH": str(ROOT)}) as server,
            chromium() as browser,
            Lab(browser, server) as lab,
        ):
            lab.open("demos.ipynb")
            lab.run_all()
            if errors := lab.errors():
                raise SystemExit("\n".join(errors))
            for name in names:
                ours, theirs = measure(lab, name)
                miss = " (missed)" * (theirs < TARGET * ours)
                print(
                    f"| {name} | {ours:.0f} | {theirs:.0f} | {theirs / ours:.1f}×{miss} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
