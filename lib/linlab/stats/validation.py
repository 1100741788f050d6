"""Cross-validation of least squares, ridge and lasso."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from linlab.stats.design import Design
from linlab.stats.display import Result, Summary, figures
from linlab.stats.formula.matrix import from_either
from linlab.stats.inputs import DataError, Floats, choice, groups_of, same_length
from linlab.stats.linear import LinearFit
from linlab.stats.penalized import PenalizedFit, checked_penalties, coefficients
from linlab.stats.solver import Factorisation


@dataclass(frozen=True, repr=False, eq=False)
class CrossValidation(Result):
    """`errors` and their standard errors `se` have one entry for each of `penalties`."""

    method: str
    folds: np.ndarray  # each row's fold, from 0
    penalties: Floats
    errors: Floats
    se: Floats
    mse: float  # the least of the errors
    best: float  # the penalty that gives it
    best_1se: float  # the largest penalty within one standard error of it
    _refit: Callable[[], Any]

    @cached_property
    def fit(self) -> Any:
        """On all rows, at `best`."""
        return self._refit()

    def summary(self) -> Summary:
        chosen = {} if self.method == "ols" else {"best": self.best, "best_1se": self.best_1se}
        title = f"{self.folds.max() + 1}-fold cross-validation of {self.method}"
        return Summary(title, None, [figures(mse=self.mse, **chosen)])


def _folds(folds: Any, design: Design, seed: int) -> np.ndarray:
    n = len(design.y)
    if np.ndim(folds):
        groups = groups_of(folds, "folds")
        same_length(data=design.y, folds=groups)
        if len(groups.levels) < 2:
            raise DataError("Cross-validation needs at least 2 folds.")
        return groups.codes
    if not isinstance(folds, int | np.integer) or not 2 <= folds <= n:
        raise DataError(f"folds must be a whole number from 2 to the {n} rows, not {folds!r}.")
    # Unlike Generator's, RandomState's stream is the same in every NumPy version.
    return np.random.RandomState(seed).permutation(n) % folds


def cross_validate(
    X: Any,
    y: Any,
    method: str = "ols",
    *,
    penalties: Any = None,
    folds: Any = 10,
    seed: int = 0,
    standardize: bool = True,
    missing: str = "raise",
) -> CrossValidation:
    """The mean squared error on held-out rows, from (X, y) or from (formula, data).

    `folds` is a count (n for leave-one-out) or each row's label. Scaling is redone in each fold.
    """
    method = choice(method, "method", ("ols", "ridge", "lasso"))
    design = from_either(X, y, missing)
    x, target, labels = design.rows.x, design.y - design.rows.offset, _folds(folds, design, seed)
    if method == "ols":
        if penalties is not None:
            raise DataError('Penalties need method="ridge" or method="lasso".')
        fit, grid = LinearFit(design), np.zeros(1)
    else:
        grid = checked_penalties(design, method, penalties, standardize)

    def held_out_error(fold: int) -> Floats:
        test = labels == fold
        train = x[~test], target[~test]
        try:
            if method == "ols":
                coef = Factorisation(*train, design.names, design.intercept).coef[None]
            else:
                coef = coefficients(*train, method, grid, standardize)
        except DataError as error:
            raise DataError(f"With fold {fold} held out: {error}") from None
        rows, truth = x[test], target[test]
        step = 1 + 1_000_000 // len(rows)  # penalties at a time, to bound the memory
        misses = (coef[at : at + step].dot(rows.T) - truth for at in range(0, len(coef), step))
        return np.concatenate([(miss * miss).sum(axis=1) for miss in misses]) / len(rows)

    sizes = np.bincount(labels)
    if method == "ols" and sizes.max() == 1 and fit._leverage.max() < 1:
        # Leaving one row out needs no refit.
        by_fold = (fit._residuals / fit._slack)[np.argsort(labels), None] ** 2
    else:
        by_fold = np.array([held_out_error(fold) for fold in range(len(sizes))])
    errors = sizes @ by_fold / len(labels)
    se = np.sqrt(sizes @ (by_fold - errors) ** 2 / len(labels) / (len(sizes) - 1))
    least = errors.min()
    best = int(np.where(errors == least, grid, -1).argmax())
    cautious = float(grid[errors <= least + se[best]].max())
    penalized = partial(PenalizedFit, design, method, grid[best], standardize)
    refit = partial(LinearFit, design) if method == "ols" else penalized
    return CrossValidation(
        method, labels, grid, errors, se, float(least), float(grid[best]), cautious, refit
    )
