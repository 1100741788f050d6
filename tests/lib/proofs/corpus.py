"""The model-written proofs in cases/, one file a theorem.

A case starts at a line `=== EXPECTED: name`, where EXPECTED is `proved`, `unfinished`, or the kind
of fault and its line, as in `FALSE 2`. The first case of each file is the model proof.
"""

import re
from pathlib import Path
from typing import NamedTuple

from linlab.proofs import Theorem, syllabus

THEOREMS = {
    name.lower(): value for name, value in vars(syllabus).items() if isinstance(value, Theorem)
}


class Case(NamedTuple):
    theorem: str
    expected: str
    name: str
    text: str


def _read(theorem):
    text = (Path(__file__).parent / "cases" / f"{theorem}.txt").read_text(encoding="utf-8")
    parts = re.split(r"^=== ([\w ]+): (.*)\n", text, flags=re.MULTILINE)[1:]
    return [Case(theorem, *parts[start : start + 3]) for start in range(0, len(parts), 3)]


CASES = [case for theorem in THEOREMS for case in _read(theorem)]
VALID = [case for case in CASES if case.expected == "proved"]
MODELS = {case.theorem: case.text for case in reversed(VALID)}
