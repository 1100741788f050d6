"""Show a result as text and in a notebook."""

import math
from dataclasses import dataclass, fields
from html import escape
from typing import Any

import pandas as pd


def number(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    if math.isnan(value):
        return "–"
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e10 else f"{value:.5g}"


@dataclass(frozen=True, repr=False)
class Summary:
    """A title, an optional table and some lines of figures."""

    title: str
    table: pd.DataFrame | None
    lines: list[str]

    def __repr__(self) -> str:
        table = [] if self.table is None else [self.table.map(number).to_string()]
        return "\n".join([self.title, *table, *self.lines])

    def _repr_html_(self) -> str:
        table = "" if self.table is None else self.table.map(number).to_html(border=0)
        lines = "<br>".join(escape(line) for line in self.lines)
        # The classes stop MathJax from reading a "$" in a column's name as mathematics.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><strong>{escape(self.title)}</strong></p>{table}<p>{lines}</p></div>"
        )


def figures(**values: object) -> str:
    return ", ".join(f"{name} = {number(value)}" for name, value in values.items())


class Result:
    """Shows itself through `summary`. By default that lists a dataclass's single numbers."""

    title: str

    def summary(self) -> Summary:
        return self._summary_with(None)

    def _summary_with(self: Any, table: pd.DataFrame | None) -> Summary:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        numbers = {name: v for name, v in values.items() if isinstance(v, int | float)}
        return Summary(self.title, table, [figures(**numbers)])

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()
