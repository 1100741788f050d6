"""Still plots in one colour-blind-safe style. Each takes `ax` (or `axes`) and returns it."""

from linlab.plots.assumptions import diagnostics, influence, qq, residuals, scale_location
from linlab.plots.data import bars, boxes, pairs, scatter
from linlab.plots.models import cv, fit, path, roc
from linlab.plots.style import styled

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
