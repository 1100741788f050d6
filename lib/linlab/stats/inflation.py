"""Variance inflation factors."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import lapack

from linlab.stats.design import INTERCEPT, with_ones
from linlab.stats.display import Result, Summary
from linlab.stats.fit import Fit, index_of
from linlab.stats.inputs import DataError, Floats, matrix
from linlab.stats.linear import LinearFit
from linlab.stats.solver import Factorisation, triangle


def _centred_triangle(predictors: Any) -> tuple[Floats, list[str]]:
    """R of the centred predictors, and their names."""
    if isinstance(predictors, LinearFit) and predictors.intercept:
        r, names = predictors._qr.r, predictors.names[1:]
    else:
        weights = None
        if isinstance(predictors, Fit):
            weights = predictors._design.weights
            first = int(predictors.intercept)
            x, names = predictors._design.rows.x[:, first:], predictors.names[first:]
        else:
            x, names = matrix(predictors)
        x = with_ones(x, True)
        r = Factorisation(x, np.zeros(len(x)), [INTERCEPT, *names], True, weights).r
    if not names:
        raise DataError("A VIF needs at least one predictor.")
    return r[1:-1, 1:-1], names


def _factors(r: Floats) -> Floats:
    inverse = lapack.dtrtri(r / np.hypot.reduce(r, axis=0))[0]
    return np.vecdot(inverse, inverse)


def vif(predictors: Any) -> pd.Series:
    """1/(1 − Rⱼ²) for each column of a fit, or of a table of predictors with no column of ones."""
    r, names = _centred_triangle(predictors)
    return pd.Series(_factors(r), index_of(names), copy=False)


@dataclass(frozen=True, repr=False, eq=False)
class VifElimination(Result):
    kept: list[str]
    dropped: list[str]  # in the order they left
    _names: list[str]
    _rounds: list[Floats]

    @property
    def trace(self) -> pd.DataFrame:
        """A row of VIFs for each round. A column is NaN once it has left."""
        return pd.DataFrame(self._rounds, columns=self._names).rename_axis("round")

    def summary(self) -> Summary:
        lines = [f"Dropped: {', '.join(self.dropped) or 'none'}", f"Kept: {', '.join(self.kept)}"]
        return Summary("VIF elimination", self.trace, lines)


def vif_elimination(predictors: Any, threshold: float = 10) -> VifElimination:
    """Drop the column of largest VIF while that is above `threshold`, recomputing each time."""
    if not threshold > 1:
        raise DataError(f"threshold must be above 1, the least VIF, not {threshold!r}.")
    r, names = _centred_triangle(predictors)
    kept, rounds = list(range(len(names))), []
    dropped: list[str] = []
    while True:
        factors = _factors(triangle(r[:, kept]))
        rounds.append(np.full(len(names), np.nan))
        rounds[-1][kept] = factors
        if (largest := factors.max()) <= threshold:
            return VifElimination([names[j] for j in kept], dropped, names, rounds)
        # Two columns alone always tie. Rounding must not choose, so the first one leaves.
        dropped.append(names[kept.pop(int((factors >= largest * (1 - 1e-9)).argmax()))])
