"""Still plots in one colour-blind-safe style. Each takes `ax` (or `axes`) and returns it.

Matplotlib is slow to load, so that waits for the first use of a plot.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from linlab.plots.assumptions import diagnostics, influence, qq, residuals, scale_location
    from linlab.plots.data import bars, boxes, pairs, scatter
    from linlab.plots.models import cv, fit, path, roc
    from linlab.plots.style import styled

_PARTS = ("style", "data", "models", "assumptions")
__all__ = [
    "bars",
    "boxes",
    "cv",
    "diagnostics",
    "fit",
    "influence",
    "pairs",
    "path",
    "qq",
    "residuals",
    "roc",
    "scale_location",
    "scatter",
    "styled",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'linlab.plots' has no attribute {name!r}")
    parts = (import_module(f"{__name__}.{part}") for part in _PARTS)
    return next(vars(part)[name] for part in parts if name in vars(part))


def __dir__() -> list[str]:
    return __all__
