"""The Gaussian linear model."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from linlab.stats import laws
from linlab.stats.design import Design, from_arrays
from linlab.stats.display import Summary, figures, number
from linlab.stats.fit import Fit, labelled
from linlab.stats.inputs import DataError, Floats, choice
from linlab.stats.qualitative import anova_table
from linlab.stats.solver import EPS, Factorisation, solve, triangle


def information(rss: Any, n: int, coefficients: Any, penalty: float) -> Any:
    """AIC for a penalty of 2 and BIC for ln n. As in R, σ² counts as a parameter."""
    with np.errstate(divide="ignore"):
        return n * (math.log(2 * math.pi) + 1 + np.log(rss / n)) + penalty * (coefficients + 1)


class LinearFit(Fit):
    """A least-squares fit, as returned by `ols` and `lm`."""

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        if design.event is not None:
            raise DataError(
                f"The response {design.response!r} has text, such as {design.event!r}. "
                'For two outcomes, use glm(formula, data, "binomial").'
            )
        x, y = design.rows.x, design.y - design.rows.offset
        self._qr = Factorisation(x, y, self.names, self.intercept)
        self._coef, self._residuals = solve(x, y, self._qr)
        self.rss = float(self._residuals @ self._residuals)
        # Without an intercept, sums of squares are about zero rather than the mean, as in R.
        effects = self._qr.r[self.intercept : -1, -1]
        self.ess = float(effects @ effects) if self._coef[self.intercept :].any() else 0.0
        self.tss = self.ess + self.rss
        self.sigma2 = self.rss / self.df_resid
        self.sigma = math.sqrt(self.sigma2)
        self._se = self.sigma * np.hypot.reduce(self._qr.root, axis=1, initial=0)
        self.r2 = laws.ratio(self.ess, self.tss)
        self.adj_r2 = 1 - laws.ratio(self.sigma2, self.tss / (self.n - self.intercept))
        self.f = laws.ratio(self.ess, self.df_model * self.sigma2)

    @cached_property
    def f_p(self) -> float:
        """The p-value of the overall F test."""
        return laws.f_tail(self.f, self.df_model, self.df_resid)

    @cached_property
    def loglik(self) -> float:
        return -float(information(self.rss, self.n, 0, 0)) / 2

    @cached_property
    def aic(self) -> float:
        return -2 * self.loglik + 2 * (len(self.names) + 1)

    @cached_property
    def bic(self) -> float:
        return -2 * self.loglik + math.log(self.n) * (len(self.names) + 1)

    @cached_property
    def _t(self) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self._coef / self._se

    @cached_property
    def t(self) -> Any:
        return self._by_name(self._t)

    @cached_property
    def p(self) -> Any:
        return self._by_name(laws.t_two_sided(self._t, self.df_resid))

    @cached_property
    def cov(self) -> Any:
        """The estimated covariance matrix of the coefficients, σ̂² (XᵀX)⁻¹."""
        return self._by_name(self.sigma2 * self._qr.root @ self._qr.root.T, self.names)

    def _critical(self, level: float) -> float:
        return laws.t_critical(level, self.df_resid)

    @cached_property
    def fitted(self) -> Any:
        return self._by_row(self._design.y - self._residuals)

    @cached_property
    def residuals(self) -> Any:
        return self._by_row(self._residuals)

    def predict(self, new: Any = None, interval: str | None = None, level: float = 0.95) -> Any:
        """The mean at each new row or, with an interval, a row (fit, lower, upper)."""
        rows = self._design.rows_for(new)
        mean = rows.x @ self._coef + rows.offset
        if interval is None:
            return labelled(mean, rows.index)
        new_error = choice(interval, "interval", ("confidence", "prediction")) == "prediction"
        spread = self.sigma * np.sqrt(self._qr.leverage(rows.x) + new_error)
        half = laws.t_critical(level, self.df_resid) * spread
        bounds = np.array([mean, mean - half, mean + half]).T
        return labelled(bounds, rows.index, ["fit", "lower", "upper"])

    @cached_property
    def _leverage(self) -> Floats:
        leverage = self._qr.leverage(self._design.rows.x)
        leverage[leverage > 1 - 50 * EPS] = 1
        return leverage

    @cached_property
    def _slack(self) -> Floats:
        """1 − hᵢ. The fit passes through a point of leverage 1, so its residual says nothing."""
        return np.where(self._leverage < 1, 1 - self._leverage, np.nan)

    @cached_property
    def _standardized(self) -> Floats:
        return self._residuals / ((self.sigma or math.nan) * np.sqrt(self._slack))

    @cached_property
    def leverage(self) -> Any:
        return self._by_row(self._leverage)

    @cached_property
    def standardized(self) -> Any:
        """eᵢ/(σ̂ √(1 − hᵢ))."""
        return self._by_row(self._standardized)

    @cached_property
    def studentized(self) -> Any:
        """As `standardized`, with σ̂ from the fit that leaves row i out."""
        r, df = self._standardized, self.df_resid
        left = df - r**2
        left[left < 50 * EPS * df] = 0  # the other rows lie exactly on a plane
        with np.errstate(divide="ignore", invalid="ignore"):
            return self._by_row(r * np.sqrt((df - 1 or math.nan) / left))

    @cached_property
    def cooks(self) -> Any:
        weight = self._leverage / (len(self.names) * self._slack)
        return self._by_row(self._standardized**2 * weight)

    def anova(self, type: int = 1) -> pd.DataFrame:
        """Test each term after those before it (type 1) or all that do not contain it (type 2)."""
        design, rows = self._design, {}
        for term in design.terms:
            own = design.positions([term])[self.intercept :]
            order = [*design.positions(design.earlier(term, type)), *own, -1]
            effects = triangle(self._qr.r[:, order])[-1 - len(own) : -1, -1]
            ss = float(effects @ effects)
            is_rounding = not self.rss and ss <= (8 * EPS * self._qr.lengths[-1]) ** 2
            rows[term.name] = len(own), 0.0 if is_rounding else ss
        return anova_table(rows | {"Residuals": (self.df_resid, self.rss)})

    def submodel(self, terms: Iterable[str]) -> "LinearFit":
        """The fit on these terms alone, on the same rows."""
        return LinearFit(self._kept(terms))

    @cached_property
    def table(self) -> pd.DataFrame:
        """The coefficients with their tests and 95% intervals."""
        columns = np.column_stack([self._coef, self._se, self._t, self.p, self.confint()])
        return pd.DataFrame(columns, self.names, ["coef", "se", "t", "p", "2.5%", "97.5%"])

    def summary(self) -> Summary:
        lines = [
            f"n = {self.n}, σ̂ = {number(self.sigma)} on {self.df_resid} df",
            f"R² = {number(self.r2)}, adjusted R² = {number(self.adj_r2)}, "
            + figures(AIC=self.aic, BIC=self.bic),
        ]
        if self.df_model:
            test = f"F({self.df_model}, {self.df_resid})"
            lines.append(figures(**{test: self.f}, p=self.f_p))
        if not self.tss:
            lines.append("The response is constant: there is nothing to explain.")
        elif not self.rss:
            lines.append("The fit is exact: there is no error to test against.")
        return Summary(f"Linear model: {self.formula}", self.table, lines + self._notes())


def require_linear(fit: object, purpose: str) -> None:
    if not isinstance(fit, LinearFit):
        raise DataError(f"{purpose} needs a fit from lm or ols, not a {type(fit).__name__}.")


def ols(X: ArrayLike, y: ArrayLike, intercept: bool = True) -> LinearFit:
    """Fit y on the columns of X. Results are arrays, with the intercept first."""
    return LinearFit(from_arrays(X, y, intercept))


def lm(formula: str, data: Any, *, missing: str = "raise") -> LinearFit:
    """Fit a formula such as "y ~ x + I(x**2) + group". Results are labelled.

    Missing values are an error unless `missing="drop"`.
    """
    from linlab.stats.formula import from_formula  # `ols` need not wait for formulaic to load

    return LinearFit(from_formula(formula, data, missing))
