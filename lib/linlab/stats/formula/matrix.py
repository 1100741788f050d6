"""From a formula and a table to a design."""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from linlab.stats.design import INTERCEPT, Design, Rows, Term, from_arrays
from linlab.stats.formula.factors import MOST_LEVELS
from linlab.stats.formula.operators import is_factor, is_text
from linlab.stats.formula.syntax import Binary, Name, Unary, parse_expression
from linlab.stats.formula.tables import Table, like_fitted, missing_rows, read_columns, table_of
from linlab.stats.formula.terms import Model, model_of, sides_of
from linlab.stats.formula.variables import Variable, rows_of
from linlab.stats.inputs import (
    DataError,
    Floats,
    Groups,
    choice,
    listing,
    missing_error,
    require_finite,
    same_rows,
)
from linlab.stats.weights import checked_weights, read_weights

Coding = dict[int, int]  # a term's variables, each with the first of its columns in use


def _codings(model: Model, factors: set[int]) -> list[Coding]:
    """R's rule: a factor loses its reference level when the rest of its term is already there."""
    earlier: list[set[int]] = []
    codings = []
    for term in model.terms:
        coding = dict.fromkeys(term, 0)
        for i in factors.intersection(term):
            rest = set(term) - {i}
            coding[i] = int(not rest or any(rest <= other for other in earlier))
        earlier.append(set(term))
        codings.append(coding)
    if not model.intercept:
        # The first factor keeps all its levels, to stand in for the intercept.
        for coding in codings:
            if present := factors.intersection(coding):
                coding[min(present)] = 0
                break
    return codings


@dataclass
class _Recipe:
    """Multiplies variables' columns into terms, for the data fitted and for new data."""

    variables: dict[int, Variable]
    offsets: list[int]
    intercept: bool
    weights: Variable | None
    columns: dict[str, Any]  # on the rows fitted
    # For each term and each of its columns: the variables multiplied, with a column of each.
    plans: dict[str, list[dict[int, int]]] = field(default_factory=dict)

    def add(self, coding: Coding) -> Term:
        parts = {i: self.variables[i] for i in coding}
        name = ":".join(part.name for part in parts.values())
        if name in self.plans:
            raise DataError(f"{name!r} is in the formula twice, so it is collinear with itself.")
        # As in R, the variable that the formula mentions first varies fastest.
        order = sorted(coding, reverse=True)
        ranges = [range(coding[i], len(parts[i].labels)) for i in order]
        if (width := math.prod(map(len, ranges))) > MOST_LEVELS:
            raise DataError(f"{name!r} would take {width} columns. The limit is {MOST_LEVELS}.")
        plan = [dict(zip(order, each, strict=True)) for each in itertools.product(*ranges)]
        self.plans[name] = plan
        labels = tuple(
            ":".join(
                part.name if part.is_logical and coding[i] else part.labels[chosen[i]]
                for i, part in parts.items()
            )
            for chosen in plan
        )
        source = ":".join(_as_term(part) for part in parts.values())
        return Term(name, source, frozenset(part.name for part in parts.values()), labels)

    def fill(self, values: dict[int, Any], index: pd.Index, terms: Iterable[Term]) -> Rows:
        names = [INTERCEPT] * self.intercept + [label for term in terms for label in term.columns]
        if len(set(names)) < len(names):
            twice = [name for name, count in Counter(names).items() if count > 1]
            raise DataError(f"Two coefficients would be named {listing(twice)}. Rename a column.")
        x = np.empty((len(names), len(index)))
        x[: int(self.intercept)] = 1
        plans = (chosen for term in terms for chosen in self.plans[term.name])
        for column, chosen in zip(x[int(self.intercept) :], plans, strict=True):
            column[:], *others = [_column(values[i], j) for i, j in chosen.items()]
            for other in others:
                column *= other
        require_finite(x.T, names)
        return Rows(x.T, sum((_column(values[i], 0) for i in self.offsets), 0.0), index)

    def _needed(self, design: Design) -> dict[int, Variable]:
        used = [i for term in design.terms for i in self.plans[term.name][0]]
        return {i: self.variables[i] for i in sorted(used) + self.offsets}

    def inputs(self, design: Design) -> tuple[dict[str, Any], set[str]]:
        needed = self._needed(design).values()
        columns = {name: self.columns[name] for variable in needed for name in variable.inputs}
        factors = {name for name, column in columns.items() if column.dtype.kind != "f"}
        factors.update(c for v in needed if v.levels and not v.is_logical for c in v.inputs)
        return columns, factors

    def _table(self, new: Any, design: Design) -> Table:
        if isinstance(new, pd.Series) and list(self.inputs(design)[0]) == [str(new.name)]:
            new = new.to_frame()
        return table_of(new)

    def _compute(self, data: Table, variables: Collection[Variable]) -> list[Any]:
        columns = read_columns(data, variables)
        columns = {name: like_fitted(c, self.columns[name]) for name, c in columns.items()}
        values = [variable.compute_new(columns, len(data.rows)) for variable in variables]
        if gaps := missing_rows(zip(variables, values, strict=True), columns):
            raise missing_error({name: int(rows.sum()) for name, rows in gaps.items()})
        return values

    def encode(self, new: Any, design: Design) -> Rows:
        data, needed = self._table(new, design), self._needed(design)
        computed = zip(needed, self._compute(data, needed.values()), strict=True)
        return self.fill({i: needed[i].encode(v) for i, v in computed}, data.rows, design.terms)

    def weights_for(self, new: Any, design: Design, text: str | None) -> Floats | None:
        data = self._table(new, design)
        if text is not None:
            variable = _weights_variable(text, data.labels)
            value = variable.compute(read_columns(data, [variable]), len(data.rows))
        elif self.weights and set(self.weights.inputs) <= set(data.labels):
            variable, (value,) = self.weights, self._compute(data, [self.weights])
        else:
            return None
        return read_weights(variable.numbers(value), len(data.rows))


def _as_term(variable: Variable) -> str:
    """The variable as it must be written beside other terms."""
    has_operator = variable.expression and isinstance(variable.expression.node, Unary | Binary)
    return f"({variable.source})" if has_operator else variable.source


def _weights_variable(text: str, available: Collection[str]) -> Variable:
    node = Name(text, True) if text in available else parse_expression(text, "the weights")
    return Variable(node, available)


def _read_formula(formula: str, available: Collection[str]) -> tuple[Model, dict[int, Variable]]:
    """The model, and the variables that it uses by their positions. The response's is 0."""
    try:
        response = Variable(sides_of(formula)[0], available)
        others = [name for name in available if name not in response.inputs and "." in formula]
        model = model_of(formula, tuple(others))
        # Even one that is subtracted is looked up: a typo there would leave the column in.
        mentioned = [response, *(Variable(node, available) for node in model.variables[1:])]
    except RecursionError:
        raise DataError("The formula is nested too deeply. Compute a part in the data.") from None
    used = sorted({0, *model.offsets, *itertools.chain(*model.terms)})
    return model, {i: mentioned[i] for i in used}


def from_formula(formula: str, data: Any, missing: str = "raise", weights: Any = None) -> Design:
    """`weights` is a column's name, an expression in the columns, or a number for each row."""
    if not isinstance(formula, str):
        raise DataError("The formula comes first, as text such as 'y ~ x'. For arrays, use ols.")
    drop = choice(missing, "missing", ("raise", "drop")) == "drop"
    data = table_of(data)
    available, index = data.labels, data.rows
    model, variables = _read_formula(formula, available)
    weighting = _weights_variable(weights, available) if isinstance(weights, str) else None
    every = [*variables.values(), weighting] if weighting else list(variables.values())
    if len(index) < 2:
        raise DataError(f"Too few rows: the data has {len(index)}.")

    columns = complete_columns = read_columns(data, every)
    raw = {variable: variable.compute(columns, len(index)) for variable in every}
    gaps = missing_rows(raw.items(), columns)
    if weights is not None and not weighting:
        same_rows(index.to_series(), weights)
        weights = read_weights(weights, len(index))
        if np.isnan(weights).any():
            gaps["the weights"] = np.isnan(weights)
    if gaps:
        complete = _complete_rows(gaps, drop)
        raw = {variable: rows_of(value, complete) for variable, value in raw.items()}
        complete_columns = {name: rows_of(column, complete) for name, column in columns.items()}
        index = index[complete]
        if weights is not None and not weighting:
            weights = weights[complete]
    if weighting:
        if is_factor(raw[weighting]) and not is_text(raw[weighting]):
            raise DataError(f"The weights must be numbers, and {weighting.name!r} is a factor.")
        weights = read_weights(weighting.numbers(raw[weighting]), len(index))
        weighting.learn(raw[weighting], columns)

    values = {i: variable.learn(raw[variable], columns) for i, variable in variables.items()}
    factors = {i for term in model.terms for i in term if variables[i].levels is not None}
    if single := [variables[i].name for i in factors if len(variables[i].labels) < 2]:
        raise DataError(f"Constant, with a single level: {listing(single)}.")
    for i in model.offsets:
        values[i] = _offset(raw[variables[i]], variables[i])

    source = _Recipe(variables, model.offsets, model.intercept, weighting, complete_columns)
    terms = [source.add(coding) for coding in _codings(model, factors)]
    y, event = _response(values[0], variables[0])
    return Design(
        source.fill(values, index, terms),
        y,
        variables[0].source,
        model.intercept,
        tuple(terms),
        source,
        offsets=tuple(variables[i].source for i in model.offsets),
        dropped=len(data.rows) - len(index),
        event=event,
        weights=None if weights is None else checked_weights(weights, index),
        weighting=weighting.name if weighting else None,
    )


def from_either(first: Any, second: Any, missing: str = "raise") -> Design:
    """From (formula, data) or from (X, y)."""
    if isinstance(first, str):
        return from_formula(first, second, missing)
    if missing != "raise":
        raise DataError("Dropping missing rows needs a formula. With arrays, drop them first.")
    return from_arrays(first, second)


def _complete_rows(gaps: dict[str, Any], drop: bool) -> Any:
    if not drop:
        counts = {name: int(rows.sum()) for name, rows in gaps.items()}
        raise missing_error(counts, 'Pass missing="drop" to fit on the complete rows.')
    complete = ~np.logical_or.reduce(list(gaps.values()))
    if (n := complete.sum()) < 2:
        raise DataError(f"Too few rows: the data has {n} without a missing value.")
    return complete


def _column(value: Floats | Groups, j: int) -> Any:
    return value.codes == j if isinstance(value, Groups) else value[:, j]


def _offset(value: Any, variable: Variable) -> Floats:
    if variable.is_logical:
        variable.levels = None  # here it counts as 0 or 1, on new data too
    if variable.levels or np.ndim(value) > 1:
        raise DataError("An offset must be numeric, and one column.")
    return variable.numbers(value)


def _response(value: Floats | Groups, variable: Variable) -> tuple[Floats, str | None]:
    if isinstance(value, Groups):
        if len(value.levels) != 2:
            raise DataError(
                f"The response {variable.name!r} has text: {listing(value.levels, 4)}. "
                "It must be numeric or, for a logistic regression, have two levels."
            )
        return value.codes.astype(float), None if variable.is_logical else str(value.levels[1])
    if value.shape[1] != 1:
        raise DataError(f"The response {variable.name} must be one column.")
    require_finite(value, [variable.name])
    return value[:, 0].copy(), None
