"""Hides a student's name where they have written it, however they spelled it."""

import re
from collections.abc import Iterable
from functools import cache
from html import escape, unescape
from typing import Any
from unicodedata import normalize

from linlab_grader.cells import Notebook

_HIDDEN = "[name]"
# In code, an id such as s1 is as likely to be a variable. Anywhere, 12 is as likely to be a figure.
_SHORTEST, _SHORTEST_IN_PROSE = 3, 2
_EMAIL = r"[\w.+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})*\.(?:com|org|net|edu|[a-z]{2})"
_TEXTS = ("source", "text", "text/plain", "evalue")


def anonymous(notebook: Notebook, ids: Iterable[str], names: Iterable[str]) -> Notebook:
    """The notebook without these ids and names, or any email address, in its text and outputs.

    One word of a name is hidden too, where it has a capital as a name does.
    """
    ids, names = list(map(_folded, ids)), list(map(_folded, names))
    anywhere, in_prose = (_pattern(ids, names, n) for n in (_SHORTEST, _SHORTEST_IN_PROSE))

    def hidden(value: Any, key: str, pattern: re.Pattern[str]) -> Any:
        if isinstance(value, dict):
            pattern = in_prose if value.get("cell_type") in ("markdown", "raw") else pattern
            return {inner: hidden(each, inner, pattern) for inner, each in value.items()}
        if isinstance(value, list):
            return [hidden(each, key, pattern) for each in value]
        return _without(pattern, value) if key in _TEXTS and isinstance(value, str) else value

    return hidden(notebook, "", anywhere)


def anonymous_html(html: str, ids: Iterable[str], names: Iterable[str]) -> str:
    """Likewise for the text between the tags of our own HTML."""
    pattern = _pattern(list(map(_folded, ids)), list(map(_folded, names)), _SHORTEST)
    return re.sub(r"(?<=>)[^<]+", lambda text: escape(_without(pattern, unescape(text[0]))), html)


def _pattern(ids: list[str], names: list[str], shortest: int) -> re.Pattern[str]:
    whole = {t for t in (*ids, *names) if len(t) >= (_SHORTEST if t.isdecimal() else shortest)}
    words = {word for name in names for word in re.findall(rf"[\w']{{{shortest},}}", name)}
    return re.compile(rf"(?<![\w.])(?:{_EMAIL}|{_any(whole)}|(?P<word>{_any(words)}))(?!\w)")


def _without(pattern: re.Pattern[str], text: str) -> str:
    text, kept, start = normalize("NFC", text), [], 0
    for found in pattern.finditer(_folded(text)):
        if not (found["word"] and text[found.start()].islower()):
            kept.append(text[start : found.start()])
            start = found.end()
    return _HIDDEN.join([*kept, text[start:]])


def _any(texts: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)"


def _folded(text: str) -> str:
    """In lower case and without accents, letter for letter, so that places stay the same."""
    return text.lower() if text.isascii() else "".join(map(_letter, normalize("NFC", text)))


@cache
def _letter(sign: str) -> str:
    return "'" if sign in "’‘ʼ" else normalize("NFD", sign)[0].lower()[0]
