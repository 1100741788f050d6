"""Tests of a linear model's assumptions, from its residuals, times √wᵢ if it has weights."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from linlab.stats import laws
from linlab.stats.display import Result
from linlab.stats.fit import Fit
from linlab.stats.inputs import DataError, Floats, vector
from linlab.stats.linear import LinearFit, ols, require_linear


@dataclass(frozen=True, repr=False)
class Diagnostic(Result):
    title: str
    statistic: float
    p: float
    df: int | None = None


def _residuals(fit: Any, test: str) -> Floats:
    require_linear(fit, test)
    if not fit.rss:
        raise DataError(f"The fit is exact, so {test} has no residuals to test.")
    if fit.df_resid < 2:
        raise DataError(f"Too few rows: {test} needs 2 residual degrees of freedom.")
    return fit._weighted[fit._counted] / fit.sigma


def shapiro_wilk(fit: Any) -> Diagnostic:
    """Test that a fit's raw residuals, or any 3 to 5,000 values, are Gaussian."""
    from scipy.stats import shapiro  # slow to load, and needed nowhere else

    values = _residuals(fit, "Shapiro–Wilk") if isinstance(fit, Fit) else vector(fit, "values")
    if not 3 <= len(values) <= 5000:
        raise DataError(f"Shapiro–Wilk takes 3 to 5,000 values, not {len(values)}. Use a QQ plot.")
    if not (spread := np.ptp(values)):
        raise DataError("The values are constant, so they have no shape to test.")
    w, p = shapiro((values - values[0]) / spread)
    return Diagnostic("Shapiro–Wilk test of normality", float(w), float(p))


def breusch_pagan(fit: LinearFit) -> Diagnostic:
    """Test for constant variance: n R² of the squared residuals on the predictors (Koenker)."""
    squares = _residuals(fit, "Breusch–Pagan") ** 2
    if not fit.intercept or not fit.df_model:
        raise DataError("Breusch–Pagan needs a model with an intercept and a predictor.")
    equal = np.ptp(squares) < 1e-10
    statistic = 0.0 if equal else fit.n * ols(fit._design.rows.x[fit._counted, 1:], squares).r2
    p = laws.chi2_tail(statistic, fit.df_model)
    return Diagnostic("Breusch–Pagan test of constant variance", statistic, p, fit.df_model)


def durbin_watson_statistic(e: Floats) -> float:
    return float(np.sum(np.diff(e) ** 2) / (e @ e))


def durbin_watson(fit: LinearFit) -> Diagnostic:
    """Test against positive correlation between successive errors. Near 2, there is none."""
    statistic = durbin_watson_statistic(_residuals(fit, "Durbin–Watson"))
    q = fit._qr.basis(fit._design.rows.x)[fit._counted]
    p = _exact_tail(q, statistic) if fit.n < 100 else _gaussian_tail(q, statistic)
    return Diagnostic("Durbin–Watson test of positive autocorrelation", statistic, p)


def _exact_tail(q: Floats, statistic: float) -> float:
    """P(Σ (λᵢ − d) zᵢ² < 0), by inverting its Laplace transform on a logarithmic grid."""
    residual_space = np.linalg.qr(q, "complete")[0][:, q.shape[1] :]
    weights = np.linalg.svd(np.diff(residual_space, axis=0), compute_uv=False) ** 2 - statistic
    if weights.min() >= 0 or weights.max() <= 0:
        return float(weights.max() <= 0)
    # Through the saddle point the integrand has no cancellation, so tiny tails keep their digits.
    tilts = np.linspace(0.02, 0.98, 49) / -weights.min()
    tilt = tilts[np.argmax(np.log1p(np.outer(tilts, weights)).sum(axis=1) / 2 + np.log(tilts))]
    step = 0.1
    heights = tilt * np.exp(np.arange(-35, 35, step))
    z = tilt + 1j * heights
    integrand = np.exp(-np.log(1 + np.outer(z, weights)).sum(axis=1) / 2) / z
    return min(float(integrand.real @ heights) * step / math.pi, 1.0)


def _gaussian_tail(q: Floats, statistic: float) -> float:
    """The Gaussian law with the statistic's exact mean and variance for this design."""
    n, k = q.shape
    inner, second = np.zeros((k, k)), 0.0
    for j, column in enumerate(q.T):
        bent = -np.diff(np.diff(column), prepend=0, append=0)
        inner[j], second = bent @ q, second + bent @ bent
    trace = 2 * (n - 1) - np.trace(inner)
    trace_of_square = 2 * (3 * n - 4) - 2 * second + np.sum(inner**2)
    mean = trace / (n - k)
    variance = 2 * (trace_of_square - trace * mean) / ((n - k) * (n - k + 2))
    return float(special.ndtr((statistic - mean) / math.sqrt(variance)))
