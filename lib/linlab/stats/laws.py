"""Tail probabilities and quantiles, from scipy.special, which loads far faster than scipy.stats."""

import math
from typing import Any

import numpy as np
from scipy import special

from linlab.stats.inputs import probability


def t_two_sided(t: Any, df: float) -> Any:
    return 2 * special.stdtr(df, -np.abs(t))


def z_two_sided(z: Any) -> Any:
    return 2 * special.ndtr(-np.abs(z))


def t_critical(level: float, df: float) -> float:
    return -float(special.stdtrit(df, (1 - probability(level, "level")) / 2))


def z_critical(level: float) -> float:
    return -float(special.ndtri((1 - probability(level, "level")) / 2))


def f_tail(f: float, df1: float, df2: float) -> float:
    return float(special.fdtrc(df1, df2, f))


def chi2_tail(chi2: float, df: float) -> float:
    return float(special.chdtrc(df, chi2))


def ratio(top: float, bottom: float) -> float:
    """A quotient that is infinite for x/0 and NaN for 0/0, as in an exact fit."""
    if bottom:
        return float(top / bottom)
    return math.copysign(math.inf, top) if top else math.nan
