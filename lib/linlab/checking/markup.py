"""Authors' Markdown and students' text, as HTML."""

import html
import re
from functools import lru_cache

import mistune

_render = mistune.create_markdown(escape=True, plugins=["math", "table"])


@lru_cache(maxsize=1024)
def markdown(text: str) -> str:
    """Render Markdown, leaving each `$formula$` as `<span class="math">\\(formula\\)</span>`."""
    return str(_render(text)).strip()


def inline(text: str) -> str:
    """Render one paragraph of Markdown without its enclosing tag."""
    return markdown(" ".join(text.split())).removeprefix("<p>").removesuffix("</p>")


def code(text: str) -> str:
    """Show any text, a student's included, as it stands."""
    return f"<code>{html.escape(text)}</code>"


def as_text(fragment: str) -> str:
    """A message of ours as plain text, for a terminal."""
    return html.unescape(re.sub(r"<[^>]*>|\\[()]", "", fragment))
