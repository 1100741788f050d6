"""Search among a fitted model's terms. An interaction stays only with the terms inside it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from linlab.stats.design import Design
from linlab.stats.display import Result, Summary
from linlab.stats.generalized import GlmFit
from linlab.stats.inputs import DataError, Floats, choice
from linlab.stats.linear import LinearFit, require_linear
from linlab.stats.nested import mallows

MOST_TERMS = 22
BATCH_CELLS = 200_000

# A subset of terms is an integer whose bit j says whether term j is in it.


def _members(design: Design, subset: int) -> list[Any]:
    return [term for j, term in enumerate(design.terms) if subset >> j & 1]


def _hierarchical(design: Design) -> Callable[[Any], Any]:
    """A test, for one subset or an array of them, that no interaction lacks a margin."""
    needs = [
        (j, i)
        for j, term in enumerate(design.terms)
        if len(term.variables) > 1
        for i, other in enumerate(design.terms)
        if other.variables < term.variables
    ]

    def allowed(subsets: Any) -> Any:
        orphans = subsets & 0
        for j, i in needs:
            orphans |= subsets >> j & ~subsets >> i & 1
        return orphans == 0

    return allowed


def _require_searchable(full: LinearFit | GlmFit) -> None:
    if not isinstance(full, LinearFit | GlmFit):
        raise DataError("The search starts from the full model, as in stepwise(lm('y ~ .', data)).")
    if not full.intercept:
        raise DataError("The search needs a model with an intercept.")
    if isinstance(full, LinearFit) and not full.rss:
        raise DataError("The full model fits exactly, so there is no error to judge models by.")


@dataclass(frozen=True, repr=False, eq=False)
class Stepwise(Result):
    _full: LinearFit | GlmFit
    terms: list[str]
    criterion: str
    steps: list[tuple[str, str, float]]  # the rows of `trace`

    @cached_property
    def fit(self) -> Any:
        return self._full.submodel(self.terms)

    @property
    def trace(self) -> pd.DataFrame:
        """Each step's action and term, and the criterion after it."""
        return pd.DataFrame(self.steps, columns=["action", "term", self.criterion])

    def summary(self) -> Summary:
        return Summary("Stepwise search", self.trace, [f"Chosen: {self.fit.formula}"])


def stepwise(full: LinearFit | GlmFit, criterion: str = "aic", direction: str = "both") -> Stepwise:
    """Add or drop one term at a time while the criterion ("aic", "bic" or "cp") falls.

    "backward" and "both" start from the full model, "forward" from the intercept alone.
    """
    _require_searchable(full)
    criteria = ("aic", "bic", "cp") if isinstance(full, LinearFit) else ("aic", "bic")
    criterion = choice(criterion, "criterion", criteria)
    direction = choice(direction, "direction", ("both", "backward", "forward"))
    design, allowed = full._design, _hierarchical(full._design)
    penalty = 2 if criterion == "aic" else math.log(full.n)
    places = [design.positions([term])[1:] for term in design.terms]

    @cache
    def score(subset: int) -> float:
        if isinstance(full, GlmFit):
            terms = _members(design, subset)
            return getattr(full.submodel(term.name for term in terms), criterion)
        columns = [0, *(at for j, own in enumerate(places) if subset >> j & 1 for at in own)]
        rss = full._qr.submodel_rss(columns)
        if criterion == "cp":
            return mallows(rss, len(columns), full)
        return float(full._information(rss, len(columns), penalty))

    current = 0 if direction == "forward" else 2 ** len(design.terms) - 1
    steps = [("start", "", score(current))]
    while True:
        moves = {current ^ 1 << j: term.name for j, term in enumerate(design.terms)}
        options = [
            subset
            for subset in moves
            if direction in ("both", "forward" if subset > current else "backward")
            and allowed(subset)
        ]
        best = min(options, key=score, default=current)
        if score(best) >= score(current) - 1e-9:
            break
        steps.append(("add" if best > current else "drop", moves[best], score(best)))
        current = best
    chosen = [term.name for term in _members(design, current)]
    return Stepwise(full, chosen, criterion, steps)


def _every_rss(
    columns: Floats, subsets: np.ndarray, widths: list[int], j: int = 0
) -> Iterator[tuple[np.ndarray, Floats]]:
    """Batches of subsets with their RSS, by Gram–Schmidt on all of a batch at once.

    `columns[s]` holds terms j onward and then y, with the terms of `subsets[s]` projected out.
    """
    if j == len(widths):
        yield subsets, np.einsum("sr,sr->s", columns[:, 0], columns[:, 0])
        return
    taken = columns
    for _ in range(widths[j]):
        pivot, rest = taken[:, :1], taken[:, 1:]
        products = np.einsum("scr,sr->sc", taken, pivot[:, 0])
        taken = rest - (products[:, 1:] / products[:, :1])[:, :, None] * pivot
    branches = [(columns[:, widths[j] :], subsets), (taken, subsets | 1 << j)]
    if taken.size < BATCH_CELLS:
        (left, without), (right, with_term) = branches
        branches = [(np.concatenate([left, right]), np.concatenate([without, with_term]))]
    for branch in branches:
        yield from _every_rss(*branch, widths, j + 1)


def best_subsets(full: LinearFit, keep: int = 1) -> pd.DataFrame:
    """The `keep` subsets of least RSS for each number q of predictor columns, with their criteria.

    The search is exhaustive, so the row of least AIC, BIC or Cp is the best of all subsets.
    """
    require_linear(full, "best_subsets")
    _require_searchable(full)
    design, allowed = full._design, _hierarchical(full._design)
    widths = [len(term.columns) for term in design.terms]
    if len(widths) > MOST_TERMS:
        raise DataError(
            f"{len(widths)} terms are too many: the limit is {MOST_TERMS}. Use stepwise."
        )
    if not isinstance(keep, int | np.integer) or keep < 1:
        raise DataError(f"keep must be a whole number, at least 1, not {keep!r}.")

    def best(subsets: np.ndarray, rss: Floats) -> tuple[np.ndarray, Floats, np.ndarray]:
        q = sum(((subsets >> j & 1) * width for j, width in enumerate(widths)), subsets * 0)
        order = np.lexsort([rss, q])
        order = order[np.arange(len(q)) - np.searchsorted(q[order], q[order]) < keep]
        return subsets[order], rss[order], q[order]

    leaders = []
    for subsets, rss in _every_rss(full._qr.r[1:, 1:].T[None], np.zeros(1, np.int64), widths):
        valid = allowed(subsets)
        leaders.append(best(subsets[valid], rss[valid]))
    subsets, rss, _ = (np.concatenate(parts) for parts in zip(*leaders, strict=True))
    subsets, rss, q = best(subsets, rss)
    n, unexplained = full.n, np.where(q, rss / full.tss, 1)
    return pd.DataFrame(
        {
            "terms": [tuple(term.name for term in _members(design, s)) for s in subsets.tolist()],
            "q": q,
            "rss": rss,
            "r2": 1 - unexplained,
            "adj_r2": 1 - unexplained * (n - 1) / (n - q - 1),
            "cp": mallows(rss, q + 1, full),
            "aic": full._information(rss, q + 1, 2),
            "bic": full._information(rss, q + 1, math.log(n)),
        }
    )
