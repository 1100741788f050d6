"""From a formula and a table to a design.

formulaic parses. The matrix is filled here, because formulaic takes a millisecond or more for the
smallest one, and a dragged demo or a graded worksheet builds hundreds.
"""

import itertools
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from formulaic import Formula
from formulaic.errors import FormulaicError
from formulaic.parser.algos.tokenize import tokenize
from formulaic.parser.types import Token

from linlab.stats.design import Design, Rows, Term
from linlab.stats.inputs import (
    DataError,
    Floats,
    Groups,
    choice,
    listing,
    missing_error,
    require_finite,
)
from linlab.stats.variables import MOST_LEVELS, Variable, no_column

Written = tuple[str, bool]  # a variable's text, and whether it is Python code
Coding = list[tuple[Written, int]]  # a term's variables, each with the first of its columns in use


@lru_cache(maxsize=512)
def _parse(formula: str, columns: tuple[str, ...]) -> tuple[Written, bool, list[list[Written]]]:
    """The response, whether there is an intercept, and the terms, with interactions last."""
    outside = re.sub(r"`[^`]*`|\{[^}]*\}", "_", formula)
    while (shorter := re.sub(r"\([^()]*\)", "@", outside)) != outside:
        outside = shorter
    if re.search(r"\w@?\s*(\*\*|\^)", outside):
        raise DataError(f"In {formula!r}, write a power inside I(), as in I(x**2).")
    try:
        context = {"__formulaic_variables_available__": columns}
        parsed: Any = Formula(formula, _ordering="none", _context=context)
    except (FormulaicError, SyntaxError) as error:
        cause = re.sub(r"\x1b\[[\d;]*m", "", str(error))
        raise DataError(f"Cannot read the formula {formula!r}: {cause}") from None
    sides = [getattr(parsed, side, ()) for side in ("lhs", "rhs")]
    if any(isinstance(side, tuple) for side in sides) or [t.degree for t in sides[0]] != [1]:
        raise DataError(f"A formula has one response, as in 'y ~ x + z'. This is {formula!r}.")
    if any(len(t.factors) > max(t.degree, 1) for side in sides for t in side):
        raise DataError(f"In {formula!r}, write arithmetic inside I(), as in I(2 * x).")
    left, right = (
        [[(f.expr, f.eval_method.value == "python") for f in t.factors] for t in side if t.degree]
        for side in sides
    )
    if left[0] in right:
        raise DataError(f"The response is on both sides of {formula!r}.")
    return left[0][0], len(right) < len(sides[1]), sorted(right, key=len)


@lru_cache(maxsize=512)
def _mentioned(formula: str) -> list[str]:
    """Every bare name, even one that is subtracted: a typo there would leave the column in."""
    return [t.token for t in tokenize(formula) if t.kind is Token.Kind.NAME and t.token != "."]


def _table(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data if data.columns.inferred_type == "string" else data.rename(columns=str)
    if isinstance(data, pd.Series):
        return pd.DataFrame([data.to_dict()], index=[data.name])
    if not isinstance(data, Mapping):
        raise DataError(f"The data must be a DataFrame or a dict, not {type(data).__name__}.")
    lengths = {name: len(c) for name, c in data.items() if pd.api.types.is_list_like(c)}
    if len(set(lengths.values())) > 1:
        raise DataError(f"Unequal numbers of rows: {lengths}.")
    try:
        return pd.DataFrame(dict(data), index=None if lengths else [0])
    except (TypeError, ValueError) as error:
        raise DataError(f"The data is not a table: {error}.") from None


def _read(
    data: pd.DataFrame, variables: Iterable[Variable], drop: bool, remedy: str
) -> tuple[dict[str, Any], pd.Index]:
    """The columns that these variables use, numbers as float arrays, on the complete rows."""
    columns: dict[str, Any] = {}
    gaps = {}
    for name in dict.fromkeys(c for variable in variables for c in variable.inputs.values()):
        if name not in data.columns:
            raise no_column(name, data.columns)
        column = data[name]
        if column.ndim > 1:
            raise DataError(f"The data has several columns named {name!r}.")
        if column.dtype == object:
            column = column.infer_objects()
        if column.dtype.kind in "fiu":
            column = np.asarray(column.to_numpy(), dtype=float)
        absent = pd.isna(getattr(column, "array", column))
        columns[name] = column
        if absent.any():
            gaps[name] = absent
    if not gaps:
        return columns, data.index
    if not drop:
        raise missing_error({name: int(absent.sum()) for name, absent in gaps.items()}, remedy)
    complete = ~np.logical_or.reduce(list(gaps.values()))
    return {name: column[complete] for name, column in columns.items()}, data.index[complete]


def _codings(terms: list[list[Written]], factors: set[Written], intercept: bool) -> list[Coding]:
    """R's rule: a factor loses its reference level when the rest of its term is already there."""
    earlier: list[set[Written]] = []
    codings = []
    for term in terms:
        coding = []
        for variable in term:
            rest = set(term) - {variable}
            spanned = any(rest <= other for other in earlier) if rest else intercept
            coding.append((variable, int(variable in factors and spanned)))
            intercept = intercept or (not rest and variable in factors)
        earlier.append(set(term))
        codings.append(coding)
    return codings


@dataclass
class _Recipe:
    """Multiplies variables' columns into terms, for the data fitted and for new data."""

    variables: dict[Written, Variable]
    offsets: list[Written]
    intercept: bool
    columns: dict[str, Any]
    # For each term: its variables and, for each of its columns, which of theirs it multiplies.
    plans: dict[str, tuple[list[Written], list[tuple[int, ...]]]] = field(default_factory=dict)

    def add(self, coding: Coding) -> Term:
        parts = [self.variables[key] for key, _ in coding]
        name = ":".join(part.name for part in parts)
        if name in self.plans:
            raise DataError(f"{name!r} is in the formula twice, so it is collinear with itself.")
        ranges = [range(first, len(self.variables[key].labels)) for key, first in coding]
        if (width := math.prod(map(len, ranges))) > MOST_LEVELS:
            raise DataError(f"{name!r} would take {width} columns. The limit is {MOST_LEVELS}.")
        combinations = [each[::-1] for each in itertools.product(*ranges[::-1])]
        self.plans[name] = [key for key, _ in coding], combinations
        labels = tuple(
            ":".join(part.labels[j] for part, j in zip(parts, combination, strict=True))
            for combination in combinations
        )
        source = ":".join(part.source for part in parts)
        return Term(name, source, frozenset(part.name for part in parts), labels)

    def fill(self, values: dict[Written, Any], index: pd.Index, terms: Iterable[Term]) -> Rows:
        names = [""] * self.intercept + [label for term in terms for label in term.columns]
        x = np.empty((len(names), len(index)))
        x[: int(self.intercept)] = 1
        targets = iter(x[int(self.intercept) :])
        for term in terms:
            used, combinations = self.plans[term.name]
            for combination, column in zip(combinations, targets, strict=False):
                column[:] = _column(values[used[0]], combination[0])
                for key, j in zip(used[1:], combination[1:], strict=True):
                    column *= _column(values[key], j)
        require_finite(x.T, names)
        return Rows(x.T, sum((_column(values[key], 0) for key in self.offsets), 0.0), index)

    def _needed(self, design: Design) -> dict[Written, Variable]:
        used = [key for term in design.terms for key in self.plans[term.name][0]]
        return {key: self.variables[key] for key in used + self.offsets}

    def inputs(self, design: Design) -> tuple[dict[str, Any], set[str]]:
        users = {c: v for v in self._needed(design).values() for c in v.inputs.values()}
        factors = {c for c, v in users.items() if v.levels or self.columns[c].dtype.kind != "f"}
        return {c: self.columns[c] for c in users}, factors

    def encode(self, new: Any, design: Design) -> Rows:
        needed, names = self._needed(design), list(self.inputs(design)[0])
        if isinstance(new, pd.Series) and names == [new.name]:
            new = new.to_frame()
        columns, index = _read(_table(new), needed.values(), False, "Drop or fill those rows.")
        values = {key: variable.apply(columns, len(index)) for key, variable in needed.items()}
        return self.fill(values, index, design.terms)


def from_formula(formula: str, data: Any, missing: str = "raise") -> Design:
    if not isinstance(formula, str):
        raise DataError("The formula comes first, as text such as 'y ~ x'. For arrays, use ols.")
    drop = choice(missing, "missing", ("raise", "drop")) == "drop"
    data = _table(data)
    available = data.columns.tolist()
    dot = re.search(r"(?<![\w.)])\.(?![\w.])", formula)
    target, intercept, written = _parse(formula, tuple(map(str, available)) if dot else ())
    for name in _mentioned(formula):
        if name not in available:
            raise no_column(name, available)
    keys = dict.fromkeys([target, *itertools.chain(*written)])
    variables = {key: Variable.parse(*key, available) for key in keys}
    offsets = [key for key in keys if key[1] and key[0].startswith("offset(")]
    # "." stands for the other columns, so not for one that the response is computed from.
    taken = [[(column, False)] for column in variables[target].inputs.values()] if dot else []
    written = [term for term in written if term not in taken and term[0] not in offsets]

    remedy = 'Pass missing="drop" to fit on the complete rows.'
    columns, index = _read(data, variables.values(), drop, remedy)
    if (n := len(index)) < 2:
        raise DataError(f"Too few rows: the data has {n} without a missing value.")
    values = {key: variable.learn(columns, n) for key, variable in variables.items()}
    factors = {key for key in keys if variables[key].levels is not None and key != target}
    if single := [variables[key].name for key in factors if len(variables[key].labels) < 2]:
        raise DataError(f"Constant, with a single level: {listing(single)}.")

    if factors.intersection(offsets):
        raise DataError("An offset must be numeric.")

    source = _Recipe(variables, offsets, intercept, columns)
    terms = [source.add(coding) for coding in _codings(written, factors, intercept)]
    y, event = _response(values[target], variables[target])
    return Design(
        source.fill(values, index, terms),
        y,
        variables[target].source,
        intercept,
        tuple(terms),
        source,
        offsets=tuple(variables[key].source for key in offsets),
        dropped=len(data) - n,
        event=event,
    )


def _column(value: Floats | Groups, j: int) -> Any:
    return value.codes == j if isinstance(value, Groups) else value[:, j]


def _response(value: Floats | Groups, variable: Variable) -> tuple[Floats, str | None]:
    if isinstance(value, Groups):
        if len(value.levels) != 2:
            raise DataError(
                f"The response {variable.name!r} has text: {listing(value.levels, 4)}. "
                "It must be numeric or, for a logistic regression, have two levels."
            )
        return value.codes.astype(float), str(value.levels[1])
    if value.shape[1] != 1:
        raise DataError(f"The response {variable.name} must be one column.")
    require_finite(value, [variable.name])
    return value[:, 0].copy(), None
