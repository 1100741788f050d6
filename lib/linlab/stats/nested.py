"""Compare a model with a larger one that contains it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from linlab.stats import laws
from linlab.stats.display import Result
from linlab.stats.generalized import GlmFit
from linlab.stats.inputs import DataError, listing
from linlab.stats.linear import LinearFit, require_linear
from linlab.stats.solver import Factorisation


@dataclass(frozen=True, repr=False)
class PartialF(Result):
    title = "Partial F test"

    f: float
    df: int
    df_resid: int
    p: float


@dataclass(frozen=True, repr=False)
class DevianceTest(Result):
    title = "Deviance test"

    chi2: float
    df: int
    p: float


def _require_nested(small: LinearFit | GlmFit, large: LinearFit | GlmFit) -> None:
    inner, outer = small._design, large._design
    if small.n != large.n:
        raise DataError(
            f"The models were fitted on different rows ({small.n} and {large.n}). "
            "Take the smaller one as large.submodel(terms)."
        )
    if not np.array_equal(inner.y, outer.y):
        raise DataError("The models have different responses, so they cannot be compared.")
    x, shared = outer.rows.x, {name: j for j, name in enumerate(large.names)}
    columns = dict(zip(small.names, inner.rows.x.T, strict=True))
    columns["the offset"] = np.zeros(small.n) + inner.rows.offset - outer.rows.offset
    outside = []
    for name, column in columns.items():
        if not column.any() or (name in shared and np.array_equal(column, x[:, shared[name]])):
            continue
        qr = Factorisation(x, column, large.names, large.intercept)
        if abs(qr.r[-1, -1]) > 1e-8 * np.linalg.norm(qr.r[:, -1]) + 1e-14 * qr.lengths[-1]:
            outside.append(name)
    if outside:
        raise DataError(
            f"The models are not nested: the larger does not contain {listing(outside)}. "
            "Compare them by AIC or BIC."
        )


def compare(small: LinearFit | GlmFit, large: LinearFit | GlmFit) -> Any:
    """Test nested models, in either order: by partial F if linear, otherwise by deviance."""
    kinds = {fit.family if isinstance(fit, GlmFit) else type(fit) for fit in (small, large)}
    if len(kinds) > 1 or not isinstance(small, LinearFit | GlmFit):
        raise DataError("compare needs two linear fits, or two GLM fits of one family.")
    small, large = sorted([small, large], key=lambda fit: len(fit.names))
    _require_nested(small, large)
    if not (df := small.df_resid - large.df_resid):
        raise DataError("The two models are the same, so there is nothing to test.")
    if isinstance(small, GlmFit) and isinstance(large, GlmFit):
        chi2 = max(small.deviance - large.deviance, 0.0)
        return DevianceTest(chi2, df, laws.chi2_tail(chi2, df))
    assert isinstance(small, LinearFit) and isinstance(large, LinearFit)
    # This equals the fall in RSS, without the cancellation of subtracting the two.
    gain = small._residuals - large._residuals
    f = laws.ratio(float(gain @ gain) / df, large.sigma2)
    return PartialF(f, df, large.df_resid, laws.f_tail(f, df, large.df_resid))


def mallows(rss: Any, coefficients: Any, full: LinearFit) -> Any:
    if not full.sigma2:
        raise DataError("The full model fits exactly, so there is no error to judge models by.")
    return rss / full.sigma2 + 2 * coefficients - full.n


def cp(small: LinearFit, full: LinearFit) -> float:
    """Mallows' Cp of a submodel: RSS/σ̂²_full + 2(q + 1) − n."""
    require_linear(small, "Cp")
    require_linear(full, "Cp")
    _require_nested(small, full)
    return mallows(small.rss, len(small.names), full)
