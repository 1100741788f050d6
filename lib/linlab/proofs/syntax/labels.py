"""Finds what a label claims of the part of a formula that it marks, as `_{=0}` does of a brace."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from linlab.proofs.syntax.latex_input import plain

_MAX_LABELS = 12
# What stands between braces, up to three deep.
_INSIDE = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,99}+\}){0,99}+\}){1,200}+"
_LABEL = rf"\{{\s*=(?P<value>{_INSIDE})\}}"
_PART = rf"\{{(?P<part>{_INSIDE})\}}"
_FORMS = (
    re.compile(rf"\\(?:under|over)brace\s*{_PART}\s*[_^]\s*{_LABEL}"),
    re.compile(rf"\\(?:under|over)set\s*{_LABEL}\s*{_PART}"),
)


def find_labels(text: str, is_name: Callable[[str], bool]) -> Iterator[tuple[int, str, str]]:
    """The line number of each, the part, and what it is said to equal, in plain notation."""
    for form in _FORMS:
        for match in islice(form.finditer(text), _MAX_LABELS):
            part, value = (plain(latex, is_name) for latex in match.group("part", "value"))
            yield 1 + text.count("\n", 0, match.start()), part, value
