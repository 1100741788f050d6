"""A small DataFrame as a bare table. pandas takes as long over one as over several answers."""

from html import escape
from typing import Any

_MOST_ROWS, _MOST_COLUMNS = 60, 20  # past which pandas leaves some out


def is_small_and_flat(frame: Any) -> bool:
    rows, columns = frame.shape
    is_flat = frame.index.nlevels == frame.columns.nlevels == 1
    return is_flat and rows <= _MOST_ROWS and columns <= _MOST_COLUMNS


def html(frame: Any) -> str:
    heads = "".join(_cell("th", name) for name in [frame.index.name or "", *frame.columns])
    rows = "".join(
        f"<tr>{_cell('th', label)}{''.join(_cell('td', value) for value in values)}</tr>"
        for label, values in zip(frame.index, frame.to_numpy(dtype=object), strict=True)
    )
    return f"<table><thead><tr>{heads}</tr></thead><tbody>{rows}</tbody></table>"


def _cell(tag: str, value: object) -> str:
    text = f"{value:.7g}" if isinstance(value, float) else str(value)
    return f"<{tag}>{escape(text)}</{tag}>"
