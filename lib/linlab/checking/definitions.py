"""Read the exercises of an assignment from its folder."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from linlab.checking import sealed
from linlab.checking.data import Features, read_module
from linlab.checking.exercise import Exercise


@dataclass(frozen=True)
class Checks:
    exercises: dict[str, Exercise]
    lesson: str = ""  # the name of a notebook in course/
    sealed: bool = False
    features: Features = field(default_factory=dict)  # verified at release, never shipped sealed


def load_checks(folder: Path) -> Checks:
    """The definitions in `checks.py`, or the mere forms of an exam as students have it."""
    if (path := folder / "checks.py").exists():
        module = read_module(path)
        return Checks(
            _by_id(module["EXERCISES"], path),
            module.get("LESSON", ""),
            module.get("SEALED", False),
            module.get("FEATURES", {}),
        )
    if (path := folder / sealed.FILE).exists():
        exam = json.loads(path.read_bytes())
        if exam["format"] > sealed.FORMAT:
            raise ValueError(f"{path} needs a newer linlab: install the course's latest bundle.")
        forms = exam["exercises"]
        return Checks(_by_id([sealed.unseal(form) for form in forms], path), sealed=True)
    raise FileNotFoundError(
        f"There is no checks.py in {folder}. Keep the worksheet in the folder that it came in."
    )


def _by_id(exercises: list[Exercise], path: Path) -> dict[str, Exercise]:
    by_id: dict[str, Exercise] = {}
    for exercise in exercises:
        if by_id.setdefault(exercise.id, exercise) is not exercise:
            raise ValueError(f"{path} defines the exercise {exercise.id} twice")
    return by_id
