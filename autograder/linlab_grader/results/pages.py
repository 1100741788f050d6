"""The templates, and what both kinds of page share."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from linlab_grader.results import wording

TEMPLATES = Path(__file__).with_name("templates")


def outcome(score: float | None, points: float) -> str:
    """The style of a score."""
    if score is None:
        return "waiting"
    if score >= points - 1e-9:
        return "full"
    return "part" if score > 0 else "none"


@cache
def template(name: str) -> Template:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=wording.number, counted=wording.counted)
    return environment.get_template(name)
