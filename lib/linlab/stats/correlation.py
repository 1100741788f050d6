"""Two quantitative variables: covariance, correlation, its test and the test's power."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from linlab.stats import laws
from linlab.stats.display import Result
from linlab.stats.inputs import (
    DataError,
    Floats,
    name_of,
    probability,
    same_length,
    same_rows,
    vector,
)


def deviations(values: Floats) -> Floats:
    """Distances from the mean. Taking off the first value keeps the digits of large data."""
    shifted = values - values[0]
    return shifted - shifted.sum() / len(shifted)


def _centred_pair(x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    first, second = vector(x, "x"), vector(y, "y")
    same_length(x=first, y=second)
    same_rows(x, y)
    return deviations(first), deviations(second)


def _unit_pair(x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    def unit(centred: Floats, name: str) -> Floats:
        if not (length := math.sqrt(centred @ centred)):
            raise DataError(f"{name!r} is constant, so it has no correlation with anything.")
        return centred / length

    dx, dy = _centred_pair(x, y)
    return unit(dx, name_of(x, "x")), unit(dy, name_of(y, "y"))


def variance(x: ArrayLike) -> float:
    """The empirical variance, over n."""
    dx = deviations(vector(x, "x"))
    return float(dx @ dx) / len(dx)


def covariance(x: ArrayLike, y: ArrayLike) -> float:
    """The empirical covariance, over n."""
    dx, dy = _centred_pair(x, y)
    return float(dx @ dy) / len(dx)


def correlation(x: ArrayLike, y: ArrayLike) -> float:
    """Pearson's correlation."""
    u, v = _unit_pair(x, y)
    return min(1.0, max(-1.0, float(u @ v)))


@dataclass(frozen=True, repr=False)
class CorrelationTest(Result):
    title = "Test of zero correlation"

    r: float
    t: float
    df: int
    p: float
    n: int

    def confint(self, level: float = 0.95) -> tuple[float, float]:
        """An interval for ρ, by Fisher's z."""
        if self.n < 4:
            raise DataError("Too few rows: Fisher's interval needs at least 4.")
        half = math.tanh(laws.z_critical(level) / math.sqrt(self.n - 3))
        return (self.r - half) / (1 - self.r * half), (self.r + half) / (1 + self.r * half)


def correlation_test(x: ArrayLike, y: ArrayLike) -> CorrelationTest:
    """The two-sided t test of ρ = 0."""
    u, v = _unit_pair(x, y)
    n = len(u)
    if n < 3:
        raise DataError(f"Too few rows: the test needs at least 3, and there are {n}.")
    r = min(1.0, max(-1.0, float(u @ v)))
    # The length of v − r u is √(1 − r²), without the cancellation near r = ±1.
    rest = v - r * u
    spread = math.sqrt(rest @ rest)
    if spread < 1e-15:
        r, spread = math.copysign(1, r), 0
    t = laws.ratio(r * math.sqrt(n - 2), spread)
    return CorrelationTest(r, t, n - 2, float(laws.t_two_sided(t, n - 2)), n)


def correlation_power(rho: float, n: int, alpha: float = 0.05) -> float:
    """The exact chance that `correlation_test` rejects, for n Gaussian pairs of correlation rho."""
    probability(alpha, "alpha")
    if not -1 <= rho <= 1:
        raise DataError(f"rho must lie between -1 and 1, not {rho!r}.")
    if not n >= 3 or n % 1:
        raise DataError(f"n must be a whole number, at least 3, not {n!r}.")
    if abs(rho) == 1:
        return 1.0
    # r² follows Beta(½ + j, (n − 2)/2), with j negative binomial.
    size, share = (n - 1) / 2, rho**2
    critical = special.betainccinv(0.5, size - 0.5, alpha)
    # Either factor of a term is negligible past this many.
    terms = min(60 + 4 * (size * c + 15) / max(1 - c, 1e-5) for c in (share, critical))
    j = np.arange(int(terms))
    log_weights = special.xlogy(j, share) + size * math.log1p(-share)
    log_weights -= special.betaln(size, j + 1) + np.log(size + j)
    accepted = np.exp(log_weights) @ special.betainc(0.5 + j, size - 0.5, critical)
    return float(1 - accepted)
