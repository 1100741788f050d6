"""The sandbox in which an assignment is run, the same for releasing it and for grading it."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from linlab_grader.assignment import Assignment
from linlab_grader.limits import Limits
from linlab_grader.sandbox import Sandbox
from linlab_grader.settings import Settings

_IMPORT = re.compile(
    r"^[ \t]*(?:from +(\w[\w.]*) +import +\(?\s*|import +)([\w.]+(?: +as +\w+)?(?: *, *[\w. ]+)*)",
    re.MULTILINE,
)
_DRAWS = re.compile(r"(%|import |from )(matplotlib|pylab)|\.(plot|hist|boxplot)\b")
_ATTRIBUTE = re.compile(r"\.([A-Za-z]\w*)")
_NEVER_PRELOADED = ("this", "antigravity", "__main__", "linlab_grader")  # these act on import


def limits_for(assignment: Assignment, settings: Settings) -> Limits:
    return settings.limits if assignment.has_checks else settings.plain_limits


def open_sandbox(
    assignment: Assignment, settings: Settings, confined: bool, hidden: Iterable[Path] = ()
) -> Sandbox:
    """It warms up in the background. `hidden` are further folders to keep from submissions."""
    course, readable = assignment.course, settings.sandbox.readable
    # Where nbgrader would run a submission.
    place = course.autograded("student", assignment.name).resolve() if readable else None
    return Sandbox(
        limits_for(assignment, settings),
        [course.root, course.source, *hidden],
        confined,
        preload=imported_modules(assignment),
        attributes=()
        if assignment.has_checks
        else _ATTRIBUTE.findall("\n".join(_code(assignment))),
        readable=readable,
        place=place,
    )


def imported_modules(assignment: Assignment) -> list[str]:
    """The installed modules that its notebooks and its Python files import, or may import.

    Read from the files as they are, since the sandbox starts before they have been verified.
    """
    text = "\n".join(_code(assignment))
    found = ["linlab"] if assignment.has_checks else []
    for package, listed in _IMPORT.findall(text):
        names = [part.split()[0] for part in listed.split(",") if part.strip()]
        found += [package, *(f"{package}.{name}" for name in names)] if package else names
    if _DRAWS.search(text) and not assignment.has_checks:  # a given plot is seldom drawn
        found.append("matplotlib.pyplot")
    own = {name.partition("/")[0].removesuffix(".py") for name in assignment.files}
    skipped = own.union(_NEVER_PRELOADED)
    return [name for name in dict.fromkeys(found) if name.partition(".")[0] not in skipped]


def _code(assignment: Assignment) -> Iterator[str]:
    for name, path in assignment.files.items():
        if name.endswith(".py") and not (assignment.has_checks and name == "checks.py"):
            yield path.read_text("utf-8", "replace")
        elif name.endswith(".ipynb"):
            with suppress(ValueError, KeyError, TypeError):
                cells = json.loads(path.read_bytes())["cells"]
                yield from ("".join(c["source"]) for c in cells if c["cell_type"] == "code")
