"""Evaluate one variable of a formula, such as `x`, `np.log(n.prod)` or `C(f, ref="B")`."""

import difflib
import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms import TRANSFORMS
from formulaic.utils.stateful_transforms import stateful_eval

from linlab.stats.inputs import DataError, Floats, Groups, floats, groups_of, listing

# A quoted string, a `quoted name`, or a dotted name that is neither called nor a keyword argument.
TOKEN = re.compile(
    r"""'[^']*'|"[^"]*"|`(?P<quoted>[^`]*)`|(?<![\w.])(?P<name>[^\W\d][\w.]*+)(?P<use>\(|=(?!=))?"""
)
NUMBER_AS_TEXT = re.compile(r"\s*[-+−$€£]?\s*\.?\d[\d.,\s]*([eE][-+]?\d+)?\s*[%$€£]?\s*")
MOST_LEVELS = 2000


@dataclass(frozen=True)
class Factor:
    """What `C(values, ref)` evaluates to."""

    values: Any
    ref: Any = None


FUNCTIONS = {
    **{name: TRANSFORMS[name] for name in ("np", "log", "log2", "log10", "exp", "I")},
    "sqrt": np.sqrt,
    "C": Factor,
    "Treatment": lambda reference: reference,
    "offset": lambda values: values,
}
# These learn from the data they are fitted on, and reuse what they learnt to predict.
STATEFUL = {name: TRANSFORMS[name] for name in ("center", "scale", "poly")}


def no_column(name: str, available: Any) -> DataError:
    known = {str(column).lower().strip(): column for column in available}
    close = difflib.get_close_matches(name.lower(), known, n=1)
    hint = f"Did you mean {known[close[0]]!r}?" if close else f"It has {listing(available, 20)}."
    return DataError(f"The data has no column {name!r}. {hint}")


@dataclass
class Variable:
    """Learns a factor's levels, or a transform's constants, the first time it is evaluated."""

    source: str
    name: str
    inputs: dict[str, str]  # Python name -> column
    code: str | None = None
    levels: list[Any] | None = None
    labels: list[str] = field(default_factory=list)
    _state: dict[str, Any] = field(default_factory=dict)
    _probe: tuple[dict[str, Any], Floats] | None = None

    @classmethod
    def parse(cls, text: str, is_code: bool, available: Container[str]) -> "Variable":
        if not is_code:
            source = text if re.fullmatch(r"[^\W\d][\w.]*", text) else f"`{text}`"
            return cls(source, text, {"_0": text})
        inputs: dict[str, str] = {}

        def rename(match: re.Match[str]) -> str:
            column, rest = match["quoted"] or match["name"], ""
            if column is None or match["use"] == "=":
                return match[0]
            if match["use"]:
                column, dot, method = column.rpartition(".")
                rest = f"{dot}{method}("
            while column not in available and "." in column and not match["quoted"]:
                column, dot, attribute = column.rpartition(".")
                rest = dot + attribute + rest
            if column in available:
                inputs[alias := f"_{len(inputs)}"] = column
                return alias + rest
            if match["use"] or column in ("np", "True", "False", "None", "int", "float", "in"):
                return match[0]
            raise no_column(match["quoted"] or match["name"], available)

        code = TOKEN.sub(rename, text).replace(" ^ ", " ** ")
        text = text.replace(" ** ", "**").replace(" ^ ", "^")
        name = inputs["_0"] if re.match(r"C\(_0[,)]", code) else text
        return cls(text if re.match(r"[\w.]+\(", text) else f"I({text})", name, inputs, code)

    def _run(self, columns: Mapping[str, Any]) -> Any:
        if self.code is None:
            return columns[self.inputs["_0"]]
        scope = FUNCTIONS | {alias: columns[column] for alias, column in self.inputs.items()}
        try:
            with np.errstate(all="ignore"):
                if any(f"{name}(" in self.code for name in STATEFUL):
                    value = stateful_eval(self.code, scope | STATEFUL, {}, self._state, None)
                else:
                    value = eval(self.code, scope)
        except Exception as error:
            for column in self.inputs.values():
                if isinstance(error, TypeError) and not self.code.startswith("C("):
                    floats(columns[column], column)
            raise DataError(f"Cannot compute {self.source}: {error}.") from error
        return getattr(value, "__wrapped__", value)

    def learn(self, columns: Mapping[str, Any], n: int) -> Floats | Groups:
        value = self._run(columns)
        if isinstance(value, Factor):
            return self._learn_levels(value.values, value.ref)
        if isinstance(getattr(value, "dtype", None), pd.CategoricalDtype):
            return self._learn_levels(value, None)
        if np.ndim(value) == 1 and not isinstance(value, list) and _holds_words(value):
            groups = self._learn_levels(value, None)
            _refuse_numbers_as_text(groups, self.name)
            return groups
        numbers = self._numbers(value, n)
        several = [f"{self.name}[{j + 1}]" for j in range(numbers.shape[1])]
        self.labels = several if len(several) > 1 else [self.name]
        if self.code is not None:
            last = {column: columns[column][-1:].copy() for column in self.inputs.values()}
            self._probe = last, numbers[-1:].copy()
        return numbers

    def _learn_levels(self, values: Any, ref: Any) -> Groups:
        groups = groups_of(values, self.name)
        levels = [_plain(level) for level in groups.levels]
        if len(levels) > MOST_LEVELS:
            _refuse_numbers_as_text(groups, self.name)
            raise DataError(f"{self.name!r} has {len(levels)} levels. The limit is {MOST_LEVELS}.")
        codes = groups.codes
        if ref is not None:
            if ref not in levels:
                raise DataError(f"{self.name!r} has no level {ref!r}, only {listing(levels, 20)}.")
            first = levels.index(ref)
            levels.insert(0, levels.pop(first))
            codes = np.where(codes == first, 0, codes + (codes < first))
        self.levels, self.labels = levels, [f"{self.name}[{level}]" for level in levels]
        return Groups(codes, levels)

    def apply(self, columns: Mapping[str, Any], n: int) -> Floats | Groups:
        """Evaluate on new data."""
        value = self._run(columns)
        if self.levels is None:
            if self._probe and not _same(self._run(self._probe[0]), self._probe[1]):
                raise DataError(
                    f"{self.source} depends on other rows, so it would mean something else on "
                    "new data. Use center(x) or scale(x), or add the column to the data."
                )
            return self._numbers(value, n)
        groups = groups_of(value.values if isinstance(value, Factor) else value, self.name)
        if unseen := [_plain(level) for level in groups.levels if level not in self.levels]:
            raise DataError(
                f"Unseen level of {self.name!r}: {listing(unseen)}. "
                f"The model knows {listing(self.levels, 20)}."
            )
        known = np.array([self.levels.index(level) for level in groups.levels], dtype=np.intp)
        return Groups(known[groups.codes], self.levels)

    def _numbers(self, value: Any, n: int) -> Floats:
        numbers = floats(value, self.name)
        if numbers.ndim not in (1, 2) or len(numbers) != n:
            raise DataError(f"{self.source} does not give one value for each of the {n} rows.")
        numbers = numbers[:, None] if numbers.ndim == 1 else numbers
        if self.code is not None and not np.isfinite(numbers).all():
            bad = int((~np.isfinite(numbers)).any(axis=1).sum())
            raise DataError(f"{self.source} is infinite or undefined in {bad} of the {n} rows.")
        return numbers


def _same(value: Any, expected: Floats) -> bool:
    return bool(
        (np.abs(np.asarray(value, float) - expected) <= 1e-9 * np.abs(expected) + 1e-14).all()
    )


def _plain(level: Any) -> Any:
    return int(level) if isinstance(level, float) and level.is_integer() else level


def _holds_words(values: Any) -> bool:
    return values.dtype.kind in "OUST" and any(isinstance(value, str) for value in values)


def _refuse_numbers_as_text(groups: Groups, name: str) -> None:
    """One "n/a" among prices must not turn them into a factor with a level for each price."""
    numeric = np.array([bool(NUMBER_AS_TEXT.fullmatch(str(level))) for level in groups.levels])
    if numeric[groups.codes].mean() >= 0.5 or numeric.mean() > 0.75:
        words = [level for level, ok in zip(groups.levels, numeric, strict=True) if not ok]
        raise DataError(
            f"{name!r} looks numeric but has text: {listing(words or groups.levels, 3)}. "
            f"Convert it to numbers, or write C({name}) if it is a factor."
        )
