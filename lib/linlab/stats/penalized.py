"""Ridge and lasso. The intercept is never penalized, and slopes are in the data's own units."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from linlab.stats.design import Design
from linlab.stats.display import Result, Summary, figures
from linlab.stats.fit import index_of, labelled
from linlab.stats.formula.matrix import from_either
from linlab.stats.inputs import DataError, Floats, listing, vector
from linlab.stats.linear import LinearFit
from linlab.stats.shrinkage import lasso_slopes, ridge_slopes

SOLVERS = {"ridge": ridge_slopes, "lasso": lasso_slopes}
_RIDGE_GRID = np.geomspace(1e3, 1e-4, 100)
_LASSO_GRID, _WIDE_LASSO_GRID = np.geomspace(1, 1e-4, 100), np.geomspace(1, 1e-2, 100)


def _prepared(x: Floats, standardize: bool) -> tuple[Floats, Floats, Floats]:
    """The columns centred and perhaps scaled, in place, with their means and scales."""
    first = x[0].copy()
    centred = np.subtract(x, first, out=x)
    means = centred.sum(axis=0) / len(x)
    centred -= means
    if not standardize:
        return centred, means + first, np.ones(x.shape[1])
    scales = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(x))
    scales[scales == 0] = 1  # a rare level may be absent from a training fold
    centred /= scales
    return centred, means + first, scales


def coefficients(x: Floats, y: Floats, method: str, penalties: Floats, standardize: bool) -> Floats:
    """A row of coefficients for each penalty. `x` starts with the ones, and is overwritten."""
    columns, means, scales = _prepared(x[:, 1:], standardize)
    level, coef = y.sum() / len(y), np.empty((len(penalties), x.shape[1]))
    coef[:, 1:] = slopes = SOLVERS[method](columns, y - level, penalties) / scales
    coef[:, 0] = level - slopes.dot(means)
    return coef


def checked_penalties(design: Design, method: str, penalties: Any, standardize: bool) -> Floats:
    """Refuse what cannot be penalized. The default is 100 penalties, from strong to weak."""
    if not design.intercept or not design.terms or design.offsets or design.event is not None:
        raise DataError(
            f"{method} needs a numeric response, an intercept, a predictor, and no offset."
        )
    x, y = design.rows.x[:, 1:], design.y
    if np.count_nonzero(constant := (x == x[0]).all(axis=0)):
        raise DataError(f"Constant columns: {listing(np.array(design.names[1:])[constant])}.")
    if penalties is not None:
        penalties = vector(np.atleast_1d(penalties), "penalty").copy()
        if (least := penalties.min()) < 0:
            raise DataError(f"A penalty cannot be negative, as {least:g} is.")
        if least == 0:
            LinearFit(design)  # least squares must then have one solution
        return penalties
    columns = _prepared(x.copy(), standardize)[0]
    if method == "ridge":
        return _RIDGE_GRID * np.einsum("ij,ij", columns, columns) / x.shape[1]
    top = np.abs((y - y.mean()) @ columns).max() / len(y) or 1.0
    return top * (_LASSO_GRID if len(y) > x.shape[1] else _WIDE_LASSO_GRID)


class PenalizedFit(Result):
    """Has no standard errors or p-values: those of least squares do not hold after shrinkage."""

    def __init__(self, design: Design, method: str, penalty: float, standardize: bool) -> None:
        if penalty is None or np.ndim(penalty):
            raise DataError(f"penalty must be one number. For several, use {method}_path.")
        penalties = checked_penalties(design, method, penalty, standardize)
        self._design, self.method, self.penalty = design, method, float(penalties[0])
        self._coef = coefficients(design.rows.x.copy(), design.y, method, penalties, standardize)[0]
        self.names, self.n = design.names, len(design.y)
        self.coef = labelled(
            self._coef, None if design.rows.index is None else index_of(self.names)
        )
        self.selected = [n for n, b in zip(self.names[1:], self._coef[1:], strict=True) if b]

    def predict(self, new: Any = None) -> Any:
        rows = self._design.rows_for(new)
        return labelled(rows.x @ self._coef, rows.index)

    @cached_property
    def fitted(self) -> Any:
        return self.predict()

    @cached_property
    def residuals(self) -> Any:
        return self._design.y - self.predict()

    @cached_property
    def rss(self) -> float:
        return float(self.residuals @ self.residuals)

    def summary(self) -> Summary:
        table = pd.DataFrame({"coef": self._coef}, self.names)
        line = figures(n=self.n, penalty=self.penalty, RSS=self.rss)
        return Summary(f"{self.method.title()}: {self._design.formula}", table, [line])


@dataclass(frozen=True, repr=False, eq=False)
class Path(Result):
    """`coef` has a row for each penalty, intercept first. It is labelled for a formula."""

    method: str
    penalties: Floats
    coef: Any
    names: list[str]
    scales: Floats  # each predictor's standard deviation

    def summary(self) -> Summary:
        table = pd.DataFrame(np.asarray(self.coef), self.penalties, self.names)
        shown = table.iloc[:: max(len(table) // 9, 1)].rename(index="{:.4g}".format)
        line = f"{len(shown)} of {len(table)} penalties shown."
        return Summary(f"{self.method.title()} path", shown.rename_axis("penalty"), [line])


def _path(design: Design, method: str, penalties: Any, standardize: bool) -> Path:
    penalties = checked_penalties(design, method, penalties, standardize)
    coef = coefficients(design.rows.x.copy(), design.y, method, penalties, standardize)
    index = None if design.rows.index is None else pd.Index(penalties, name="penalty")
    scales = design.rows.x[:, 1:].std(axis=0)
    return Path(method, penalties, labelled(coef, index, design.names), design.names, scales)


def ridge(
    X: Any, y: Any, penalty: float, *, standardize: bool = True, missing: str = "raise"
) -> PenalizedFit:
    """Minimize RSS + λ Σβⱼ², on columns of variance 1 by default. Takes (formula, data) too."""
    return PenalizedFit(from_either(X, y, missing), "ridge", penalty, standardize)


def lasso(
    X: Any, y: Any, penalty: float, *, standardize: bool = True, missing: str = "raise"
) -> PenalizedFit:
    """Minimize RSS/(2n) + λ Σ|βⱼ|, on columns of variance 1 by default. Arguments as `ridge`."""
    return PenalizedFit(from_either(X, y, missing), "lasso", penalty, standardize)


def ridge_path(
    X: Any, y: Any, penalties: Any = None, *, standardize: bool = True, missing: str = "raise"
) -> Path:
    """`ridge` at each of several penalties."""
    return _path(from_either(X, y, missing), "ridge", penalties, standardize)


def lasso_path(
    X: Any, y: Any, penalties: Any = None, *, standardize: bool = True, missing: str = "raise"
) -> Path:
    """`lasso` at each of several penalties."""
    return _path(from_either(X, y, missing), "lasso", penalties, standardize)
