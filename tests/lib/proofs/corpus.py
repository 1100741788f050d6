"""Model-written, model-labelled proofs.

Those in cases/ are in plain notation, one file a theorem. A case starts at a line
`=== EXPECTED: name`, where EXPECTED is `proved`, `unfinished`, or the kind of fault and its line,
as in `FALSE 2`. The first case of each file is the model proof.

Those in written/ were written for a human marker, without the guide or the checker. One that the
checker marks wrongly has a `known_miss`. One that it sends to a person has `referred`, the kind of
reason, and every miss must be among those.
"""

import json
import re
from pathlib import Path
from typing import NamedTuple

from linlab.checking import Prove
from linlab.checking.definitions import load_checks
from linlab.proofs import Theorem
from linlab.proofs.syllabus import WARM_UP

HERE = Path(__file__).parent
# Every theorem that the course sets, the exams' too, by its exercise's id without `proof_`.
THEOREMS = {"warm_up": WARM_UP} | {
    exercise.id.removeprefix("proof_"): exercise.theorem
    for path in sorted(HERE.parents[2].glob("source/*/checks.py"))
    if "Prove(" in path.read_text(encoding="utf-8")
    for exercise in load_checks(path.parent).exercises.values()
    if isinstance(exercise, Prove)
}
# Those of the exam bank that written/ has proofs of, each as it was drawn for one student.
DRAWN = {
    name: Theorem(**spec) for name, spec in json.loads((HERE / "drawn.json").read_bytes()).items()
}


class Case(NamedTuple):
    theorem: str
    expected: str
    name: str
    text: str
    most: float = 1  # the credit that it may earn
    referred: str | None = None
    is_missed: bool = False


def _read(theorem):
    text = (HERE / "cases" / f"{theorem}.txt").read_text(encoding="utf-8")
    parts = re.split(r"^=== ([\w ]+): (.*)\n", text, flags=re.MULTILINE)[1:]
    return [Case(theorem, *parts[start : start + 3]) for start in range(0, len(parts), 3)]


CASES = [case for theorem in THEOREMS for case in _read(theorem)]
VALID = [case for case in CASES if case.expected == "proved"]
MODELS = {case.theorem: case.text for case in reversed(VALID)}
WRITTEN = [
    Case(
        case["exercise"].removeprefix("proof_"),
        "proved" if case["valid"] else "flawed",
        f"{path.stem}: {case['name']}",
        case["proof"],
        case.get("most", 1),
        case.get("referred"),
        "known_miss" in case,
    )
    for path in sorted(HERE.glob("written/*.json"))
    for case in json.loads(path.read_bytes())
]


def uncited(text):
    return re.sub(r"[,(\[]? {0,40}\bby .*", "", text)
