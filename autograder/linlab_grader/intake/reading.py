"""From the bytes of a file to a notebook that holds nothing unexpected."""

import json
import re
from typing import Any

from linlab.checking.login import announced_login
from linlab_grader.cells import Cell, Notebook
from linlab_grader.limits import IntakeLimits
from linlab_grader.setup_cell import is_setup_cell

_OTHER_FORMATS = {
    rb"%PDF": "a PDF",
    rb"\s*<(!doctype|html|\?xml)": "a web page",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf": "an office document or an archive",
    rb"Rar!|7z\xbc\xaf|\x1f\x8b": "an archive of another kind than zip",
    rb"\x89PNG|\xff\xd8\xff": "a picture",
}
_LONGEST_RESULT = 20_000  # characters; enough for a table of scores
_MOST_PICTURES, _LONGEST_PICTURES = 10, 500_000  # of one cell; in characters
_TAG_TYPES = {"grade_id": str, "checksum": str, "grade": bool, "solution": bool, "locked": bool}


class Unreadable(Exception):
    """The file is no notebook. The message follows its name, as in "is empty"."""


def read_notebook(content: bytes, limits: IntakeLimits | None = None) -> Notebook:
    """The notebook's metadata, and its cells' types, ids, text, pictures, counts and tags.

    Of the outputs, a cell keeps only `saved_error`, a name, `saved_result`, a short text, and
    `saved_pictures`, small PNGs in base64. The notebook's `login` is the one on which its outputs
    say that it was run, if that was on a hub.
    """
    try:
        stored = json.loads(content, strict=False)
    except (ValueError, RecursionError) as error:
        raise Unreadable(_diagnosis(content, error)) from error
    match stored:
        case {"cells": list(found)}:
            pass
        case {"worksheets": [{"cells": list(found)}, *_]}:  # nbformat 3
            pass
        case _:
            raise Unreadable("is JSON, but not a notebook")
    if len(found) > (most := (limits or IntakeLimits()).notebook_cells):
        raise Unreadable(f"has {len(found)} cells, over the limit of {most} (notebook_cells)")
    metadata = stored.get("metadata")
    read = (_cell(cell) for cell in found if isinstance(cell, dict))
    return {
        "cells": [cell for cell in read if not is_setup_cell(cell)],
        "metadata": metadata if isinstance(metadata, dict) else {},
        "login": next(filter(None, map(_announced_login, found)), ""),
    }


def _announced_login(cell: object) -> str:
    match cell:
        case {"outputs": list(outputs)}:
            printed = (_joined(out.get("text")) for out in outputs if isinstance(out, dict))
            return _encodable(announced_login("".join(printed)))
    return ""


def _cell(stored: dict[str, Any]) -> Cell:
    text = _joined(stored.get("source", stored.get("input")))
    kind = stored.get("cell_type")
    cell: Cell = {
        "cell_type": kind if kind in ("code", "raw") else "markdown",
        "source": _encodable(text.replace("\r\n", "\n").replace("\r", "\n")),
        "metadata": {},
    }
    for key, expected in (("id", str), ("execution_count", int), ("attachments", dict)):
        if isinstance(stored.get(key), expected):
            cell[key] = stored[key]
    match stored:
        case {"metadata": {"nbgrader": dict(tags)}}:
            kept = {
                key: tags[key] for key in _TAG_TYPES if isinstance(tags.get(key), _TAG_TYPES[key])
            }
            if "grade_id" in kept:
                kept["grade_id"] = _encodable(kept["grade_id"])
            if isinstance(points := tags.get("points"), int | float) and abs(points) < 1e9:
                kept["points"] = points
            cell["metadata"]["nbgrader"] = kept
    outputs, pictures = stored.get("outputs"), []
    for output in outputs if isinstance(outputs, list) else ():
        match output:
            case {"output_type": "error", "ename": str(name)}:
                cell["saved_error"] = _encodable(name[:100])
            case {"output_type": "execute_result", "data": {"text/plain": result}}:
                cell["saved_result"] = _encodable(_joined(result)[:_LONGEST_RESULT])
            case {"output_type": "display_data", "data": {"image/png": picture}}:
                pictures.append(_joined(picture))
    if 0 < sum(map(len, pictures)) <= _LONGEST_PICTURES and len(pictures) <= _MOST_PICTURES:
        cell["saved_pictures"] = pictures
    return cell


def _joined(text: object) -> str:
    """A notebook stores text whole, or as a list of lines."""
    lines = text if isinstance(text, list) else [text]
    return "".join([line for line in lines if isinstance(line, str)])


def _encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no file or database will take."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _diagnosis(content: bytes, error: Exception) -> str:
    start = content[:200].removeprefix(b"\xef\xbb\xbf")
    if not content.strip(b"\xef\xbb\xbf\0 \t\r\n"):
        return "is empty"
    for mark, what in _OTHER_FORMATS.items():
        if re.match(mark, start, re.IGNORECASE):
            return f"is {what}, not a notebook"
    if re.search(rb"^(<{7}|>{7}) ", content, re.MULTILINE):
        return "has the markers of an unresolved merge (<<<<<<<)"
    if not start.lstrip().startswith(b"{"):
        return "is not a notebook"
    if isinstance(error, UnicodeDecodeError) and error.end < len(error.object):
        return "was saved in another encoding than UTF-8"
    if isinstance(error, json.JSONDecodeError) and content.endswith((b"\n}", b"\n}\n", b"\n}\r\n")):
        return f"is damaged at line {error.lineno}: it is not valid JSON"
    return "is cut short or damaged: it is not valid JSON"
