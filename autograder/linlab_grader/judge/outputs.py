"""Turns a child's account of a cell into outputs that are valid, bounded and safe to show."""

import base64
import re
from contextlib import suppress
from typing import Any

from linlab_grader.limits import MB, Limits

Output = dict[str, Any]

SIGNATURES = {"image/png": b"\x89PNG\r\n\x1a\n", "image/jpeg": b"\xff\xd8\xff"}
CUT = "[The rest of this output was cut.]\n"
AS_SAVED = "[The plot as the student saved it. It was not drawn again.]"
MOST_OUTPUTS = 1000
MOST_TAGS = 20_000  # parsing HTML takes time that grows with the square of its depth
_SCRIPT = re.compile(r"<\s*(script|iframe|object|embed)|<[^<>]{0,500}\son\w+\s*=", re.IGNORECASE)


def error(name: str, message: str, lines: list[str] | None = None) -> Output:
    traceback = [*(lines or []), f"{name}: {message}" if message else name]
    return {"output_type": "error", "ename": name, "evalue": message, "traceback": traceback}


def result(data: dict[str, str], count: int) -> Output:
    return {"output_type": "execute_result", "data": data, "metadata": {}, "execution_count": count}


def display(data: dict[str, str]) -> Output:
    return {"output_type": "display_data", "data": data, "metadata": {}}


def saved_pictures(untrusted: list[str]) -> list[Output]:
    """PNGs that a notebook was saved with, under a line that says so."""
    bundles = filter(None, (pictures({"image/png": picture}) for picture in untrusted))
    return list(map(display, [{"text/plain": AS_SAVED}, *bundles]))


def stream(name: str, text: str) -> Output:
    return {"output_type": "stream", "name": name, "text": text}


def failure(untrusted: object) -> Output | None:
    match untrusted:
        case None:
            return None
        case {"name": str(name), "message": str(message), "lines": list(lines)}:
            shown = [line[:2000] for line in lines[:10] if isinstance(line, str)]
            return error(name[:100], message[:2000], shown)
    return error("Error", "the cell failed")


class Cleaner:
    """For one notebook, whose cells share its allowance."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._room = int(limits.notebook_output_mb * MB)
        self._text_room = 0
        self.cut = False  # in the latest cell

    def clean(self, reply: dict[str, Any], count: int) -> list[Output]:
        self._text_room, self.cut = int(self._limits.output_kb * 1000), False
        items = reply.get("outputs")
        made = []
        for item in items[:MOST_OUTPUTS] if isinstance(items, list) else ():
            match item:
                case {"name": "stdout" | "stderr" as name, "text": list(parts)}:
                    text = "".join(part for part in parts if isinstance(part, str))
                    if (text := self._text(text)) or name == "stderr":
                        made.append(stream(name, text))
                case {"data": dict(bundle)} if data := self._data(bundle):
                    made.append(display(data))
        match reply:
            case {"result": {"text/plain": str(text)}}:
                # Whatever room is left, a test's partial credit must be kept.
                short = {"text/plain": text} if 0 < len(text) < 40 else {}
                made.append(
                    result({"text/plain": CUT} | self._data(reply["result"]) | short, count)
                )
        return made

    def _text(self, text: str) -> str:
        kept = text[: max(0, min(self._text_room, self._room))]
        self.cut |= len(kept) < len(text)
        self._text_room -= len(kept)
        self._room -= len(kept)
        return kept

    def _takes(self, content: str) -> bool:
        fits = len(content) <= self._room
        self._room -= len(content) * fits
        self.cut |= not fits
        return fits

    def _data(self, bundle: dict[str, Any]) -> dict[str, str]:
        data = {}
        text, html = bundle.get("text/plain"), bundle.get("text/html")
        if isinstance(html, str) and _SCRIPT.search(html):
            text = html  # shown as what it is, where cleaning would leave no trace of it
        elif isinstance(html, str) and html.count("<") <= MOST_TAGS and self._takes(html):
            data["text/html"] = _safe_html(html)
        if isinstance(text, str) and (text := self._text(text)):
            data["text/plain"] = text
        if not data.get("text/html"):  # viewers would show it in place of the text
            data.pop("text/html", None)
        return data | {kind: text for kind, text in pictures(bundle).items() if self._takes(text)}


def pictures(bundle: dict[str, Any]) -> dict[str, str]:
    """The PNG and JPEG pictures of a bundle, encoded afresh: viewers put that text in a page."""
    found = {}
    for kind, signature in SIGNATURES.items():
        with suppress(KeyError, TypeError, ValueError):
            text = bundle[kind] if isinstance(bundle[kind], str) else "".join(bundle[kind])
            if (content := base64.b64decode(text)).startswith(signature):
                found[kind] = base64.b64encode(content).decode()
    return found


def _safe_html(html: str) -> str:
    """Text and tables. No picture or link, which could tell a student when their page is read."""
    import nh3

    spans = {"colspan", "rowspan"}
    tags = nh3.ALLOWED_TAGS - {"a", "img", "area", "map"}
    return nh3.clean(html, tags=tags, attributes={"td": spans, "th": spans}).strip()
