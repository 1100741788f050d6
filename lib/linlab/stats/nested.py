"""Compare a model with a larger one that contains it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from linlab.stats import laws
from linlab.stats.display import Result
from linlab.stats.generalized import GlmFit
from linlab.stats.inputs import DataError, Floats, listing
from linlab.stats.linear import LinearFit, require_linear
from linlab.stats.solver import Factorisation, blocks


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
    if len(inner.y) != len(outer.y):
        raise DataError(
            f"The models were fitted on different rows ({len(inner.y)} and {len(outer.y)}). "
            "Take the smaller one as large.submodel(terms)."
        )
    if np.count_nonzero(inner.y != outer.y):
        raise DataError("The models have different responses, so they cannot be compared.")
    ours, theirs = (1 if each.weights is None else each.weights for each in (inner, outer))
    if ours is not theirs and not np.allclose(ours, theirs, rtol=1e-12, atol=0):
        raise DataError("The models have different weights, so they cannot be compared.")
    x, shared = outer.rows.x, {name: j for j, name in enumerate(large.names)}
    columns = dict(zip(small.names, inner.rows.x.T, strict=True))
    columns["the offset"] = np.zeros(len(x)) + inner.rows.offset - outer.rows.offset
    outside = []
    for place, (name, column) in enumerate(columns.items()):
        # Arrays name a lone column "x", and the first of several "x1".
        likely = x[:, shared.get(name, min(place, x.shape[1] - 1))]
        if not (np.count_nonzero(column) and np.count_nonzero(column != likely)):
            continue
        qr = Factorisation(x, column, large.names, large.intercept, outer.weights)
        if abs(qr.r[-1, -1]) > 1e-8 * np.linalg.norm(qr.r[:, -1]) + 1e-14 * qr.lengths[-1]:
            outside.append(name)
    if outside:
        raise DataError(
            f"The models are not nested: the larger does not contain {listing(outside)}. "
            "Compare them by AIC or BIC."
        )


def compare(small: LinearFit | GlmFit, large: LinearFit | GlmFit) -> Any:
    """Test nested models, in either order: by partial F if linear, otherwise by deviance.

    If the larger fit is robust, the F is Wald's, with that fit's covariance.
    """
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
    if small.robust_kind not in (None, large.robust_kind):
        raise DataError(
            "The test takes its standard errors from the larger model. "
            f"Call .robust({small.robust_kind!r}) on that one."
        )
    # Its square is the fall in RSS, without the cancellation of subtracting the two.
    gain = small._weighted - large._weighted
    if large.robust_kind:
        f = _robust_wald(small, large, gain) / df
    else:
        f = laws.ratio(float(gain @ gain) / df, large.sigma2)
    return PartialF(f, df, large.df_resid, laws.f_tail(f, df, large.df_resid))


def _robust_wald(small: LinearFit, large: LinearFit, gain: Floats) -> float:
    """Wald's statistic along the directions of the larger model that the smaller one lacks."""
    x, k = large._design.rows.x, len(large.names)
    shared, effects = np.zeros((k, len(small.names))), np.zeros(k)
    for rows in blocks(*x.shape):
        q = large._qr.basis_rows(x, rows)
        shared += q @ small._qr.basis_rows(small._design.rows.x, rows).T
        effects += q @ gain[rows]
    added = np.linalg.qr(shared, "complete")[0][:, len(small.names) :].T
    return large._covariance.wald(added, added @ effects)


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
