"""The map between a panel's data units and the picture's pixels."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Limits = tuple[float, float]


@dataclass(frozen=True)
class Frame:
    left: float
    top: float
    width: float
    height: float
    xlim: Limits
    ylim: Limits

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def px(self, x: ArrayLike) -> NDArray[np.float64]:
        low, high = self.xlim
        return self.left + (np.asarray(x, dtype=float) - low) * (self.width / (high - low))

    def py(self, y: ArrayLike) -> NDArray[np.float64]:
        low, high = self.ylim
        return self.bottom - (np.asarray(y, dtype=float) - low) * (self.height / (high - low))

    def clamp(self, px: float, py: float) -> tuple[float, float]:
        return min(max(px, self.left), self.right), min(max(py, self.top), self.bottom)

    def data(self, px: float, py: float) -> tuple[float, float]:
        """The point under a pixel, or the nearest one inside the frame."""
        px, py = self.clamp(px, py)
        (x0, x1), (y0, y1) = self.xlim, self.ylim
        return (
            x0 + (x1 - x0) * (px - self.left) / self.width,
            y0 + (y1 - y0) * (self.bottom - py) / self.height,
        )


def round_ticks(limits: Limits, most: float) -> dict[float, str]:
    """Ticks at multiples of 1, 2 or 5 times a power of ten, at most `most` steps in all."""
    low, high = sorted(limits)
    least = (high - low) / max(most, 2.5)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(m * power for m in (1, 2, 5, 10) if m * power >= least * (1 - 1e-9))
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return {k * step: f"{k * step:g}".replace("-", "−") for k in multiples}
