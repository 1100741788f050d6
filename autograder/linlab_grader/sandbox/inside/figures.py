"""A Matplotlib backend that puts figures among a cell's outputs, as Jupyter's does, but cheaply."""

import io
import sys
from types import ModuleType
from typing import Any

import matplotlib
from IPython.display import display
from matplotlib._pylab_helpers import Gcf
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

NAME = "linlab_inline"
DPI = 72
MOST_PIXELS = 1600  # along either side


def png(figure: Figure) -> bytes:
    """Drawn once, where `savefig` draws twice, and compressed lightly."""
    canvas, dpi = FigureCanvasAgg(figure), figure.dpi
    figure.set_dpi(min(DPI, MOST_PIXELS / max(figure.get_size_inches())))
    try:
        canvas.draw()
        size = canvas.get_width_height()
        picture = Image.frombuffer("RGBA", size, canvas.buffer_rgba(), "raw", "RGBA", 0, 1)
        picture.save(file := io.BytesIO(), "png", compress_level=1)
    finally:
        figure.set_dpi(dpi)
    return file.getvalue()


def show(*_: Any, **__: Any) -> None:
    """Display every open figure, and close it."""
    try:
        for manager in Gcf.get_all_fig_managers():
            display(manager.canvas.figure)
    finally:
        Gcf.figs.clear()


def install() -> None:
    sys.modules[NAME] = backend = ModuleType(NAME)
    vars(backend).update(FigureCanvas=FigureCanvasAgg, show=show)
    matplotlib.use(f"module://{NAME}")
    vars(matplotlib)["use"] = lambda *_, **__: None  # a student's window cannot open here
