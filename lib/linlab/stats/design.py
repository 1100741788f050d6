"""A model's matrix, with what is needed to label results and to build rows for new data."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Protocol

import numpy as np
import pandas as pd

from linlab.stats.inputs import (
    LABELLED,
    DataError,
    Floats,
    listing,
    matrix,
    name_of,
    same_length,
    same_rows,
)
from linlab.stats.inputs import vector as as_vector
from linlab.stats.solver import blocks
from linlab.stats.weights import checked_weights, read_weights

INTERCEPT = "Intercept"


@dataclass(frozen=True)
class Term:
    """Columns that enter and leave a model together, such as a factor's indicators."""

    name: str
    source: str  # as written in a formula
    variables: frozenset[str]
    columns: tuple[str, ...]


@dataclass
class Rows:
    """Rows of a design matrix. `index` is None when they came from arrays."""

    x: Floats
    offset: Floats | float = 0.0
    index: pd.Index | None = None


class Source(Protocol):
    """How a design's columns come from the user's data."""

    def encode(self, new: Any, design: "Design") -> Rows:
        """New data as rows of `design`."""

    def inputs(self, design: "Design") -> tuple[dict[str, Any], set[str]]:
        """The data's columns behind the terms, and the names of those that are factors."""

    def weights_for(self, new: Any, design: "Design", text: str | None) -> Floats | None:
        """New rows' weights, from `text` or else as in the fit. None if the data has none."""


@dataclass
class Design:
    rows: Rows
    y: Floats
    response: str
    intercept: bool
    terms: tuple[Term, ...]
    source: Source
    offsets: tuple[str, ...] = ()
    dropped: int = 0
    event: str | None = None  # the level that a qualitative response counts as 1
    weights: Floats | None = None
    weighting: str | None = None  # the weights as written, if they came from the data's columns

    @property
    def n(self) -> int:
        """The number of rows that count. One of weight 0 does not."""
        return len(self.y) if self.weights is None else int(np.count_nonzero(self.weights))

    @property
    def names(self) -> list[str]:
        return [INTERCEPT] * self.intercept + [c for term in self.terms for c in term.columns]

    @property
    def formula(self) -> str:
        parts = ["0"] * (not self.intercept) + [term.source for term in self.terms]
        return f"{self.response} ~ {' + '.join([*(parts or ['1']), *self.offsets])}"

    def rows_for(self, new: Any) -> Rows:
        """The rows for new data or, given None, the design's own."""
        return self.rows if new is None else self.source.encode(new, self)

    def weights_for(self, new: Any, rows: Rows, given: Any) -> Floats | float:
        """The weights of `rows`, which came from `new`: those `given`, or else as in the fit."""
        weights, n = self.weights, len(rows.x)
        if given is not None and not isinstance(given, str):
            same_rows(new, given)
            weights = read_weights(given if np.ndim(given) else [given] * n, n)
        elif given is None and weights is None:
            return 1.0
        elif new is not None:
            weights = self.source.weights_for(new, self, given)
        elif given is not None:
            raise DataError(f"To take the weights from {given!r}, pass the data too.")
        if weights is None:
            remedy = f", or give the new data what {self.weighting!r} needs"
            raise DataError(
                "A prediction interval from a weighted fit needs each new row's weight. "
                f"Pass weights= to predict{remedy if self.weighting else ''}."
            )
        return checked_weights(weights, rows.index)

    def positions(self, terms: Iterable[Term]) -> list[int]:
        """The columns of the intercept and of these terms."""
        wanted = {term.name for term in terms}
        found, start = [0] * self.intercept, int(self.intercept)
        for term in self.terms:
            if term.name in wanted:
                found += range(start, start + len(term.columns))
            start += len(term.columns)
        return found

    def earlier(self, term: Term, type: int) -> list[Term]:
        """The terms that an ANOVA of this type fits before it tests `term`."""
        if type == 1:
            return list(self.terms[: self.terms.index(term)])
        if type == 2:
            return [other for other in self.terms if not term.variables <= other.variables]
        raise DataError(f"type must be 1 (sequential) or 2, not {type!r}.")

    def keeping(self, names: Iterable[str]) -> "Design":
        wanted, known = set(names), [term.name for term in self.terms]
        if unknown := wanted.difference(known):
            raise DataError(f"No term {listing(unknown)}. The terms are {listing(known, 30)}.")
        terms = tuple(term for term in self.terms if term.name in wanted)
        rows = replace(self.rows, x=self.rows.x[:, self.positions(terms)])
        return replace(self, rows=rows, terms=terms)


def with_ones(x: Floats, intercept: bool) -> Floats:
    """Always a copy, so that a fit does not change when the caller's array does.

    Each column is contiguous, which is how every later pass reads it.
    """
    full = np.empty((x.shape[1] + intercept, len(x))).T
    full[:, : int(intercept)] = 1
    for rows in blocks(*x.shape):
        full[rows, int(intercept) :] = x[rows]
    return full


@dataclass
class _Arrays:
    names: list[str]
    named: bool  # whether the user gave the names, so that new data can be matched by them

    def encode(self, new: Any, design: Design) -> Rows:
        wanted = [term.name for term in design.terms]
        if isinstance(new, pd.Series) and self.named and set(wanted) <= set(map(str, new.index)):
            new = new.to_frame().T
        if isinstance(new, Mapping):
            new = pd.DataFrame({name: np.atleast_1d(value) for name, value in new.items()})
        if isinstance(new, pd.DataFrame) and self.named:
            new = new.rename(columns=str)
            if absent := [name for name in wanted if name not in new]:
                raise DataError(f"The new data has no column {listing(absent)}.")
            new = new[wanted]
        elif np.ndim(new) < 2:
            new = np.reshape(new, (-1, 1) if len(wanted) == 1 else (1, -1))
        values, _ = matrix(new, "new")
        if values.shape[1] == len(self.names) != len(wanted):
            values = values[:, [self.names.index(name) for name in wanted]]
        if values.shape[1] != len(wanted):
            raise DataError(
                f"The model has {len(wanted)} predictors and the new data {values.shape[1]}."
            )
        return Rows(with_ones(values, design.intercept))

    def inputs(self, design: Design) -> tuple[dict[str, Any], set[str]]:
        columns = design.rows.x.T[int(design.intercept) :]
        return {term.name: c for term, c in zip(design.terms, columns, strict=True)}, set()

    def weights_for(self, new: Any, design: Design, text: str | None) -> None:
        if text is not None:
            raise DataError("With arrays, the weights are numbers, not a column's name.")


@lru_cache(maxsize=256)
def _column_term(name: str) -> Term:
    return Term(name, name, frozenset([name]), (name,))


def from_arrays(
    predictors: Any, response: Any, intercept: bool = True, weights: Any = None
) -> Design:
    if isinstance(predictors, str):
        raise DataError("This takes arrays. For a formula, use lm(formula, data).")
    intercept = bool(intercept)
    (x, names), y = matrix(predictors), as_vector(response, "y")
    same_length(X=x, y=y)
    if is_labelled := isinstance(predictors, LABELLED):
        same_rows(predictors, response)
    source = _Arrays(names, is_labelled)
    terms = tuple(map(_column_term, names))
    rows = Rows(with_ones(x, intercept))
    if weights is not None:
        same_rows(response, weights)
        same_rows(predictors, weights)
        weights = checked_weights(read_weights(weights, len(y)), None)
    name = name_of(response, "y")
    return Design(rows, y.copy(), name, intercept, terms, source, weights=weights)
