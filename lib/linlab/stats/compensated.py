"""Matrix–vector products in more than float64's precision, at the speed of BLAS.

This is Ozaki's scheme: both factors are cut into slices of few bits, on grids such that a
product of two slices has no rounding error, in whatever order it is summed.
"""

import itertools
import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from linlab.stats.inputs import Floats

BITS = 26  # of a slice, so that a product of two fits in float64
MOST_SLICES = 4


def _power_above(sizes: Floats | float) -> Floats:
    return np.ldexp(1.0, np.frexp(sizes + 1e-150)[1])  # a row of zeros must not set the grid


@cache
def _pairs(count: int) -> Sequence[tuple[int, ...]]:
    return sorted(itertools.product(range(count), repeat=2), key=sum)


class Sliced:
    """A matrix whose products have errors about `gain` (above 1) times smaller than float64's."""

    def __init__(self, a: Floats, gain: float) -> None:
        # What a slice leaves adds up over a row or a column, which costs the next some bits.
        self._step = BITS - math.ceil(math.log2(max(len(a), math.sqrt(a.shape[1]))))
        self._count = min(1 + math.ceil(math.log2(gain) / self._step), MOST_SLICES)
        self._units = _power_above(np.sqrt(np.einsum("ij,ij->i", a, a)))
        self._slices = self._cut(a, self._units[:, None])

    def _cut(self, values: Floats, bounds: Floats) -> Floats:
        """Slices that add up to `values`, on grids set by these powers of two above them."""
        slices = np.empty((self._count, *values.shape))
        for i, part in enumerate(slices[:-1]):
            rounder = bounds * (1.5 * 2.0 ** (52 - BITS - i * self._step))
            np.add(values, rounder, out=part)
            part -= rounder
            values = np.subtract(values, part, out=slices[-1])
        return slices

    def combine_rows(self, multiples: Floats) -> Floats:
        """`multiples @ a`, for a sum that all but cancels."""
        bounds = _power_above(np.abs(multiples) @ self._units) / self._units
        parts = self._cut(multiples, bounds)
        total = parts[0].dot(self._slices[0])
        # From the largest down, so that each partial sum is small enough to be exact.
        for i, j in _pairs(self._count)[1:]:
            total += parts[i].dot(self._slices[j])
        return total

    def times_last_row(self) -> Floats:
        """Vectors, one a row, whose exact sum is `a @ a[-1]`."""
        return np.array([left.dot(right) for left in self._slices for right in self._slices[:, -1]])
