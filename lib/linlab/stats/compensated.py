"""Sums of products in about twice float64's precision, by error-free transformations."""

import numpy as np

from linlab.stats.inputs import Floats

Halves = tuple[Floats, Floats]


def split(a: Floats) -> Halves:
    """Veltkamp's split into two halves of 26 bits, whose products are exact."""
    scaled = a * (2.0**27 + 1)
    high = scaled - (scaled - a)
    return high, a - high


def dot(a: Floats, a_halves: Halves, b: Floats, axis: int) -> Halves:
    """`(a * b).sum(axis)`, as a leading part and a small remainder."""
    (a_high, a_low), (b_high, b_low) = a_halves, split(b)
    products = a * b
    errors = a_high * b_high - products
    errors += a_high * b_low
    errors += a_low * b_high
    errors += a_low * b_low
    # Rounded to a common grid, the products add up with no error (Rump, Ogita and Oishi).
    grid = np.ldexp(4.0, np.frexp(np.abs(products).sum(axis, keepdims=True))[1])
    leading = products + grid
    leading -= grid
    products -= leading
    errors += products
    return leading.sum(axis), errors.sum(axis)
