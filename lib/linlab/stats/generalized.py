"""Logistic and Poisson regression."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from linlab.stats import laws
from linlab.stats.design import Design, Term
from linlab.stats.display import Summary, figures, number
from linlab.stats.families import FAMILIES
from linlab.stats.fit import Fit, labelled
from linlab.stats.formula.matrix import from_either
from linlab.stats.hypotheses import Chi2Test
from linlab.stats.inputs import DataError, Floats, choice
from linlab.stats.irls import maximize


class GlmFit(Fit):
    """A maximum-likelihood fit, as returned by `glm`."""

    def __init__(self, design: Design, family: str) -> None:
        super().__init__(design)
        self.family = choice(family, "family", FAMILIES)
        self.event = design.event
        if self.event is not None and self.family != "binomial":
            raise DataError(f"{design.response!r} must hold counts, but has text: {self.event!r}.")
        self._law = FAMILIES[self.family](design.y, design.response)
        found = maximize(design.rows.x, design.rows.offset, self._law, self.names, self.intercept)
        self._maximum, self._coef, self._root = found, found.coef, found.root
        self._se = np.hypot.reduce(found.root, axis=1, initial=0)
        self.iterations = found.iterations
        self.deviance = found.deviance
        self.loglik = self._law.saturated_loglik - self.deviance / 2
        self.aic = -2 * self.loglik + 2 * len(self.names)
        self.bic = -2 * self.loglik + math.log(self.n) * len(self.names)

    @cached_property
    def z(self) -> Any:
        return self._by_name(self._coef / self._se)

    @cached_property
    def p(self) -> Any:
        return self._by_name(laws.z_two_sided(self._coef / self._se))

    def _critical(self, level: float) -> float:
        return laws.z_critical(level)

    @cached_property
    def cov(self) -> Any:
        return self._by_name(self._root @ self._root.T, self.names)

    def ratios(self, level: float = 0.95) -> Any:
        """exp(coef) with its Wald interval: odds ratios if logistic, rate ratios if Poisson."""
        with np.errstate(over="ignore"):
            values = np.exp(np.column_stack([self._coef, self.confint(level)]))
        return self._by_name(values, ["ratio", "lower", "upper"])

    @cached_property
    def _eta(self) -> Floats:
        return self._maximum.eta(self._design.rows.x, self._design.rows.offset)

    @cached_property
    def fitted(self) -> Any:
        """Each row's probability or expected count."""
        return self._by_row(self._law.mean(self._eta))

    @cached_property
    def residuals(self) -> Any:
        """Deviance residuals."""
        errors, _ = self._law.errors_and_variances(self._eta)
        return self._by_row(np.sign(errors) * np.sqrt(self._law.deviances(self._eta)))

    @cached_property
    def pearson(self) -> Any:
        """Pearson residuals."""
        return self._by_row(self._pearson)

    @cached_property
    def _pearson(self) -> Floats:
        errors, variances = self._law.errors_and_variances(self._eta)
        return errors / np.sqrt(variances)

    @cached_property
    def dispersion(self) -> float:
        """Pearson's χ² over its degrees of freedom. Well above 1, counts are overdispersed."""
        return float(self._pearson @ self._pearson) / self.df_resid

    @cached_property
    def null_deviance(self) -> float:
        return self._deviance_with([])

    def _deviance_with(self, terms: list[Term]) -> float:
        if len(terms) == len(self._design.terms):
            return self.deviance
        if terms or (self.intercept and self._design.offsets):
            return self.submodel(term.name for term in terms).deviance
        eta: Floats = np.zeros(self.n) + self._design.rows.offset
        if self.intercept:
            mean = self._design.y.mean()
            eta += math.log(mean / (1 - mean) if self.family == "binomial" else mean)
        return float(self._law.deviances(eta).sum())

    def predict(self, new: Any = None, interval: str | None = None, level: float = 0.95) -> Any:
        """The probability or expected count or, with "confidence", a row (fit, lower, upper)."""
        rows = self._design.rows_for(new)
        eta = self._maximum.eta(rows.x, rows.offset)
        if interval is None:
            return labelled(self._law.mean(eta), rows.index)
        choice(interval, "interval", ("confidence",))
        half = laws.z_critical(level) * np.linalg.norm(rows.x @ self._root, axis=1)
        bounds = self._law.mean(np.array([eta, eta - half, eta + half]).T)
        return labelled(bounds, rows.index, ["fit", "lower", "upper"])

    def anova(self, type: int = 1) -> pd.DataFrame:
        """Deviance tests of each term, in order (type 1) or after the others (type 2)."""
        rows = {}
        for term in self._design.terms:
            earlier, df = self._design.earlier(term, type), len(term.columns)
            fall = max(self._deviance_with(earlier) - self._deviance_with([*earlier, term]), 0)
            rows[term.name] = df, fall, laws.chi2_tail(fall, df)
        return pd.DataFrame(list(rows.values()), list(rows), ["df", "chi2", "p"])

    def test(self, hypothesis: str | Sequence[str]) -> Chi2Test:
        """Wald's test of linear equations in the coefficients, such as "a = b" or "a = b = 0"."""
        return Chi2Test(hypothesis, self)

    def robust(self, kind: str = "HC3") -> NoReturn:
        raise DataError(
            "Robust standard errors need a fit from lm or ols. "
            "For overdispersed counts, multiply se by √dispersion."
        )

    def submodel(self, terms: Iterable[str]) -> "GlmFit":
        """The fit on these terms alone, on the same rows."""
        return GlmFit(self._kept(terms), self.family)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The coefficients with their tests, and the ratios with their 95% intervals."""
        columns = np.column_stack([self._coef, self._se, self.z, self.p, self.ratios()])
        labels = ["coef", "se", "z", "p", self._law.ratio, "2.5%", "97.5%"]
        return pd.DataFrame(columns, self.names, labels)

    def summary(self) -> Summary:
        lines = [
            f"n = {self.n}, deviance = {number(self.deviance)} on {self.df_resid} df, "
            f"null deviance = {number(self.null_deviance)} on {self.n - self.intercept} df",
            figures(AIC=self.aic, BIC=self.bic),
        ]
        if self.family == "poisson":
            lines[-1] += ", " + figures(dispersion=self.dispersion)
        if self.event is not None:
            lines.insert(0, f"The probability is that of {self.event!r}.")
        return Summary(f"{self._law.title}: {self.formula}", self.table, lines + self._notes())


def glm(
    formula: Any, data: Any, family: str, *, missing: str = "raise", weights: None = None
) -> GlmFit:
    """Fit a "binomial" (logistic) or "poisson" model, from a formula and data or from X and y.

    An offset is a term: "flaws ~ offset(np.log(length))". Of two levels, the second is the event.
    """
    if weights is not None:
        raise DataError(
            "glm takes no weights: its family sets each row's variance. Give a logistic fit "
            "one row for each trial, and a Poisson fit its exposure as + offset(log(t))."
        )
    return GlmFit(from_either(formula, data, missing), family)
