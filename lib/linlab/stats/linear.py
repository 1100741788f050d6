"""The Gaussian linear model."""

import copy
import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from linlab.stats import laws
from linlab.stats.design import Design, from_arrays
from linlab.stats.display import Summary, figures, number
from linlab.stats.fit import Fit, labelled
from linlab.stats.formula.matrix import from_formula
from linlab.stats.hypotheses import Covariance, FTest
from linlab.stats.inputs import DataError, Floats, choice, listing
from linlab.stats.qualitative import anova_table
from linlab.stats.robust import KINDS, sandwich, wald_anova
from linlab.stats.solver import EPS, Factorisation, blocks, solve, triangle


class LinearFit(Fit):
    """A least-squares fit, as returned by `ols` and `lm`. Weights enter every sum of squares."""

    robust_kind: str | None = None

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        if design.event is not None:
            raise DataError(
                f"The response {design.response!r} has text, such as {design.event!r}. "
                'For two outcomes, use glm(formula, data, "binomial").'
            )
        x, y = design.rows.x, design.y - design.rows.offset
        self._qr = Factorisation(x, y, self.names, self.intercept, design.weights)
        self._coef, self._residuals = solve(x, y, self._qr)
        self._weighted = self._qr.weighted(self._residuals)
        self.rss = float(self._weighted.dot(self._weighted))
        # Without an intercept, sums of squares are about zero rather than the mean, as in R.
        effects = self._qr.r[self.intercept : -1, -1]
        has_slope = any(self._coef.tolist()[self.intercept :])
        self.ess = float(effects.dot(effects)) if has_slope else 0.0
        self.tss = self.ess + self.rss
        self.sigma2 = self.rss / self.df_resid
        self.sigma = math.sqrt(self.sigma2)
        self.r2 = laws.ratio(self.ess, self.tss)
        self.adj_r2 = 1 - laws.ratio(self.sigma2, self.tss / (self.n - self.intercept))

    def robust(self, kind: str = "HC3") -> "LinearFit":
        """The same fit, with standard errors, tests and intervals that allow unequal variances."""
        if not isinstance(kind, str) or kind.upper() not in KINDS:
            raise DataError(f"kind must be one of {listing(KINDS)}, not {kind!r}.")
        fit = copy.copy(self)
        for name in _CACHED.intersection(vars(fit)):
            delattr(fit, name)
        fit.robust_kind = kind.upper()
        fit._covariance = sandwich(self._design, self._qr, self._weighted, fit.robust_kind)
        return fit

    @cached_property
    def _covariance(self) -> Covariance:
        return Covariance(self._qr.root, self.sigma2)

    @cached_property
    def _se(self) -> Floats:  # type: ignore[override]
        return self._covariance.errors(self._qr.root)

    def test(self, hypothesis: str | Sequence[str]) -> FTest:
        """The F test of linear equations in the coefficients, such as "a = b" or "a = b = 0"."""
        return FTest(hypothesis, self)

    @cached_property
    def f(self) -> float:
        """The overall F statistic, for the hypothesis that every slope is zero."""
        if self.robust_kind:
            slopes = slice(int(self.intercept), None)
            wald = self._covariance.wald(self._qr.root[slopes], self._coef[slopes])
            return laws.ratio(wald, self.df_model)
        return laws.ratio(self.ess, self.df_model * self.sigma2)

    @cached_property
    def f_p(self) -> float:
        """The p-value of the overall F test."""
        return laws.f_tail(self.f, self.df_model, self.df_resid)

    def _information(self, rss: Any, coefficients: Any, penalty: float) -> Any:
        """AIC for a penalty of 2 and BIC for ln n, of models on the same rows as this one.

        As in R, σ² counts as a parameter.
        """
        misfit = self.n * (math.log(2 * math.pi) + 1) + special.xlogy(self.n, rss / self.n)
        return misfit - self._log_weights + penalty * (coefficients + 1)

    @cached_property
    def _log_weights(self) -> float:
        weights = self._design.weights
        return 0.0 if weights is None else float(np.log(weights[self._counted]).sum())

    @cached_property
    def _counted(self) -> Any:
        """An index of the rows whose weight is not zero."""
        weights = self._design.weights
        return slice(None) if weights is None or self.n == len(weights) else weights > 0

    @cached_property
    def loglik(self) -> float:
        return -float(self._information(self.rss, 0, 0)) / 2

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
        """The estimated covariance matrix of the coefficients: σ̂² (XᵀWX)⁻¹, unless robust."""
        return self._by_name(self._covariance.matrix(), self.names)

    def _critical(self, level: float) -> float:
        return laws.t_critical(level, self.df_resid)

    @cached_property
    def fitted(self) -> Any:
        return self._by_row(self._design.y - self._residuals)

    @cached_property
    def residuals(self) -> Any:
        return self._by_row(self._residuals)

    @cached_property
    def weights(self) -> Any:
        """Each row's weight, or None for an unweighted fit."""
        return None if self._design.weights is None else self._by_row(self._design.weights)

    @cached_property
    def weighted_residuals(self) -> Any:
        """√wᵢ eᵢ, which have about the same spread if the weights are right."""
        return self._by_row(self._weighted)

    def predict(
        self,
        new: Any = None,
        interval: str | None = None,
        level: float = 0.95,
        *,
        weights: Any = None,
    ) -> Any:
        """The mean at each new row or, with an interval, a row (fit, lower, upper).

        A prediction interval gives a new row the variance σ̂²/w. Its weight w comes from `weights`,
        or else from the new data in the way that the fit's came from its own.
        """
        rows = self._design.rows_for(new)
        mean = rows.x @ self._coef + rows.offset
        if interval is None:
            return labelled(mean, rows.index)
        variances = self._mean_variances(rows.x)
        if choice(interval, "interval", ("confidence", "prediction")) == "prediction":
            if self.robust_kind:
                raise DataError(
                    "A prediction interval needs the variance of a new error, which robust "
                    "standard errors leave unknown. Model it with weights, or ask for 'confidence'."
                )
            with np.errstate(divide="ignore", invalid="ignore"):
                variances += self.sigma2 / self._design.weights_for(new, rows, weights)
        half = laws.t_critical(level, self.df_resid) * np.sqrt(variances)
        bounds = np.array([mean, mean - half, mean + half]).T
        return labelled(bounds, rows.index, ["fit", "lower", "upper"])

    def _mean_variances(self, x: Floats) -> Floats:
        if not self.robust_kind:
            return self.sigma2 * self._qr.leverage(x)
        errors = np.empty(len(x))
        for rows in blocks(*x.shape):
            loadings = (x[rows] - self._qr.shift[:-1]) @ self._qr.inverse
            errors[rows] = self._covariance.errors(loadings)
        return errors**2

    @cached_property
    def _leverage(self) -> Floats:
        leverage = self._qr.leverage(self._design.rows.x)
        if self._design.weights is not None:
            leverage *= self._design.weights
        leverage[leverage > 1 - 50 * EPS] = 1
        return leverage

    @cached_property
    def _slack(self) -> Floats:
        """1 − hᵢ, or NaN where a residual says nothing: at leverage 1, and at weight 0."""
        informative = self._leverage < 1
        if self._design.weights is not None:
            informative &= self._design.weights > 0
        return np.where(informative, 1 - self._leverage, np.nan)

    @cached_property
    def _standardized(self) -> Floats:
        return self._weighted / ((self.sigma or math.nan) * np.sqrt(self._slack))

    @cached_property
    def leverage(self) -> Any:
        return self._by_row(self._leverage)

    @cached_property
    def standardized(self) -> Any:
        """√wᵢ eᵢ/(σ̂ √(1 − hᵢ))."""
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
        if self.robust_kind:
            return wald_anova(self._design, self._coef, self._covariance, type)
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
        """The fit on these terms alone, with the same rows, weights and kind of standard errors."""
        fit = LinearFit(self._kept(terms))
        return fit.robust(self.robust_kind) if self.robust_kind else fit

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
        if self._design.weights is not None:
            lines.append(f"Weights: {self._design.weighting or 'as given'}")
            if ignored := len(self._design.y) - self.n:
                lines.append(f"Rows of weight 0, not counted in n: {ignored}")
        if self.robust_kind:
            lines.append(f"Standard errors and tests are robust ({self.robust_kind}).")
        if not self.tss:
            lines.append("The response is constant: there is nothing to explain.")
        elif not self.rss:
            lines.append("The fit is exact: there is no error to test against.")
        return Summary(f"Linear model: {self.formula}", self.table, lines + self._notes())


_CACHED = {name for name in dir(LinearFit) if isinstance(getattr(LinearFit, name), cached_property)}


def require_linear(fit: object, purpose: str) -> None:
    if not isinstance(fit, LinearFit):
        raise DataError(f"{purpose} needs a fit from lm or ols, not a {type(fit).__name__}.")


def ols(
    X: ArrayLike, y: ArrayLike, intercept: bool = True, *, weights: ArrayLike | None = None
) -> LinearFit:
    """Fit y on the columns of X. Results are arrays, with the intercept first.

    With `weights`, row i has the variance σ²/wᵢ.
    """
    return LinearFit(from_arrays(X, y, intercept, weights))


def lm(formula: str, data: Any, *, weights: Any = None, missing: str = "raise") -> LinearFit:
    """Fit a formula such as "y ~ x + I(x^2) + group", read as in R. Results are labelled.

    With `weights`, row i has the variance σ²/wᵢ. They are a column's name, an expression such as
    "1/x^2", or a number for each row. Missing values are an error unless `missing="drop"`.
    """
    return LinearFit(from_formula(formula, data, missing, weights))
