"""Judge scores against true outcomes: the confusion matrix and the ROC curve."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linlab.stats import laws
from linlab.stats.display import Result, Summary
from linlab.stats.generalized import GlmFit
from linlab.stats.inputs import (
    DataError,
    Floats,
    groups_of,
    listing,
    same_length,
    same_rows,
    vector,
)


def _outcomes(y: Any, scores: Any) -> tuple[np.ndarray, Floats]:
    if isinstance(y, GlmFit) and y.family == "binomial" and scores is None:
        y, scores = y.y, y.fitted
    if scores is None:
        raise DataError("Pass a logistic fit, or the outcomes and then their scores.")
    groups, values = groups_of(y, "y"), vector(scores, "scores")
    same_length(y=groups, scores=values)
    same_rows(y, scores)
    if set(groups.levels) <= {0, 1}:
        return np.array(groups.levels, dtype=bool)[groups.codes], values
    if len(groups.levels) != 2:
        raise DataError(
            f"The outcomes come first and have two levels, not {listing(groups.levels)}."
        )
    return groups.codes == 1, values


@dataclass(frozen=True, repr=False)
class Confusion(Result):
    title = "Confusion matrix"

    tp: int
    fp: int
    fn: int
    tn: int
    accuracy: float
    sensitivity: float
    specificity: float
    precision: float

    @property
    def table(self) -> pd.DataFrame:
        counts = [[self.tn, self.fp], [self.fn, self.tp]]
        return pd.DataFrame(counts, ["actual 0", "actual 1"], ["predicted 0", "predicted 1"])

    def summary(self) -> Summary:
        return self._summary_with(self.table)


def confusion(y: Any, scores: Any = None, threshold: float = 0.5) -> Confusion:
    """Predict the event where score ≥ threshold. Takes outcomes and scores, or a logistic fit."""
    if isinstance(y, GlmFit) and np.isscalar(scores):
        return confusion(y, threshold=float(scores))  # type: ignore[arg-type]
    if np.isnan(threshold):
        raise DataError("The threshold is missing (NaN).")
    events, values = _outcomes(y, scores)
    tn, fp, fn, tp = np.bincount(2 * events + (values >= threshold), minlength=4).tolist()
    rates = laws.ratio(tp, tp + fn), laws.ratio(tn, tn + fp), laws.ratio(tp, tp + fp)
    return Confusion(tp, fp, fn, tn, (tp + tn) / len(events), *rates)


@dataclass(frozen=True, repr=False, eq=False)
class Roc(Result):
    """The false and true positive rates when the event is predicted at score ≥ each threshold."""

    title = "ROC curve"

    thresholds: Floats
    fpr: Floats
    tpr: Floats
    auc: float


def roc(y: Any, scores: Any = None) -> Roc:
    """The ROC curve of outcomes and scores, or of a logistic fit. Ties count a half in the area."""
    events, values = _outcomes(y, scores)
    if np.count_nonzero(events) in (0, len(events)):
        raise DataError("The outcome is constant: a ROC curve needs both outcomes.")
    distinct = np.unique(-values)
    rank = distinct.searchsorted(-values)
    false, true = (
        np.bincount(rank[kind] + 1, minlength=len(distinct) + 1).cumsum() / np.count_nonzero(kind)
        for kind in (~events, events)
    )
    return Roc(
        np.concatenate([[np.inf], -distinct]),
        false,
        true,
        float((false[1:] - false[:-1]).dot(true[1:] + true[:-1]) / 2),
    )
