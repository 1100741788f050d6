"""The two laws of a generalized linear model, each with its canonical link."""

import numpy as np
from scipy import special

from linlab.stats.inputs import DataError, Floats, listing


class Binomial:
    """A response of 0 or 1, with the logit link."""

    title = "Logistic regression"
    ratio = "odds ratio"

    def __init__(self, y: Floats, name: str) -> None:
        if (wrong := (y != 0) & (y != 1)).any():
            raise DataError(f"{name!r} must be 0 or 1, but has {listing(np.unique(y[wrong]), 3)}.")
        if y.min() == y.max():
            raise DataError(f"{name!r} is constant: a logistic regression needs both outcomes.")
        self.y = y
        # The way each row's η can go for ever while its likelihood keeps rising.
        self.escape = 2 * y - 1
        self.saturated_loglik = 0.0

    @staticmethod
    def mean(eta: Floats) -> Floats:
        return special.expit(eta)

    def start(self) -> Floats:
        return np.zeros(len(self.y))

    def errors_and_variances(self, eta: Floats) -> tuple[Floats, Floats]:
        # The chance of the outcome that did not occur keeps its digits when it is tiny.
        other = 1 / (1 + np.exp((self.escape * eta).clip(-30, 700)))
        return self.escape * other, other * (1 - other)

    def deviances(self, eta: Floats) -> Floats:
        return 2 * (np.log1p(np.exp(-np.abs(eta))) + np.maximum(-self.escape * eta, 0))


class Poisson:
    """A count, with the log link."""

    title = "Poisson regression"
    ratio = "rate ratio"

    def __init__(self, y: Floats, name: str) -> None:
        if (wrong := (y < 0) | (y != np.rint(y))).any():
            raise DataError(
                f"{name!r} must hold counts, but has {listing(np.unique(y[wrong]), 3)}. "
                "For a rate, model the count with + offset(np.log(exposure))."
            )
        if not y.any():
            raise DataError(f"{name!r} is constant at zero, so there is no rate to estimate.")
        self.y = y
        self.escape = -(y == 0).astype(float)
        self._log_y = np.log(np.maximum(y, 1))
        self.saturated_loglik = float((y * self._log_y - y - special.gammaln(y + 1)).sum())

    @staticmethod
    def mean(eta: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(eta)

    def start(self) -> Floats:
        return np.log(self.y + 0.5)

    def errors_and_variances(self, eta: Floats) -> tuple[Floats, Floats]:
        mean = np.exp(np.minimum(np.maximum(eta, -700), 300))  # `clip` is thrice as slow
        return self.y - mean, mean

    def deviances(self, eta: Floats) -> Floats:
        gap = np.minimum(eta - self._log_y, 300)
        return 2 * np.where(self.y > 0, self.y * (np.expm1(gap) - gap), np.exp(gap))


Family = Binomial | Poisson
FAMILIES: dict[str, type[Family]] = {"binomial": Binomial, "poisson": Poisson}
