"""Look for solutions in what students are about to be given."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from linlab_grader import cells
from linlab_grader.assignment import Assignment
from linlab_grader.blank import secrets

SHORTEST_SECRET = 24  # characters; anything shorter turns up by chance


def leaks(assignment: Assignment, given: list[Path]) -> Iterator[str]:
    """A sentence for each secret of the assignment that stands whole in one of the files."""
    hidden = [
        (f"the solution of {cells.grade_id(cell)}", secret)
        for notebook in assignment.sources.values()
        for cell in notebook["cells"]
        for secret in secrets(cell)
    ]
    if assignment.checks and assignment.checks.sealed:
        hidden.append(("the exam's checks", assignment.files["checks.py"].read_text("utf-8")))
        for exercise in assignment.checks.exercises.values():
            hidden += [(f"a hint for {exercise.id}", hint) for hint in exercise.hints]
    essences = [(what, _essence(secret)) for what, secret in hidden]
    for path in given:
        text = _squeezed(_text(path))
        if "BEGINSOLUTION" in text:
            yield f"{path.name} would give students a solution: it holds BEGIN SOLUTION."
            continue
        for what, lines in essences:
            if sum(map(len, lines)) >= SHORTEST_SECRET and all(line in text for line in lines):
                yield f"{path.name} would give students {what}."


def _text(path: Path) -> str:
    if path.suffix == ".ipynb":
        return "\n".join("".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"])
    return path.read_text("utf-8", errors="replace")


def _essence(secret: str) -> list[str]:
    lines = (re.sub(r"^\s*return\b|#.*", "", line) for line in secret.splitlines())
    return [line for line in map(_squeezed, lines) if line]


def _squeezed(text: str) -> str:
    return "".join(text.split())
