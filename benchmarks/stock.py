"""The peer of `linlab grade`: stock nbgrader's `autograde`, then its `generate_feedback`."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from statistics import median

import nbformat

from benchmarks.classes import Class, Students, as_files
from linlab_grader.assignment import Assignment
from linlab_grader.preprocessing.check_cells import add_check_cells

BIN = Path(sys.executable).parent
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
_SCORES = """
    SELECT student_id, base_cell.name, grade.auto_score FROM grade
    JOIN base_cell ON base_cell.id = grade.cell_id
    JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
"""


@dataclass(frozen=True)
class Pace:
    start_up: float
    samples: list[float]  # seconds for each student but the first

    @property
    def each(self) -> float:
        return median(self.samples)

    def seconds_for(self, students: int) -> float:
        return self.start_up + students * self.each

    def __add__(self, other: "Pace") -> "Pace":
        return Pace((self.start_up + other.start_up) / 2, self.samples + other.samples)


class Peer:
    """Stock nbgrader in the course at `root`. Each sample is of students that it has not seen."""

    def __init__(self, root: Path, name: str, students: Students, sample: int) -> None:
        self.root, self._name, self._sample = root, name, sample
        self._waiting = iter(students.items())

    def pace(self) -> Pace:
        return _pace(self.root, self._name, as_files(dict(islice(self._waiting, self._sample))))


def timed(root: Path, program: str, *arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([BIN / program, *arguments], cwd=root, check=True, **QUIET)
    return time.perf_counter() - start


def generate(root: Path, assignment: Assignment) -> None:
    """Release the copy in `root`, with the check cells that only linlab would add by itself."""
    if checks := assignment.checks:
        for path in (root / "source" / assignment.name).glob("*.ipynb"):
            notebook = nbformat.read(path, 4)
            add_check_cells(notebook, {id: each.points for id, each in checks.exercises.items()})
            nbformat.write(notebook, path)
    timed(root, "nbgrader", "generate_assignment", assignment.name)


def collect(root: Path, name: str, files: Class) -> None:
    """Put the files where `nbgrader collect` would."""
    for path, content in files.items():
        student, file = path.split("/")
        (folder := root / "submitted" / student / name).mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(content)


def stock(root: Path, name: str, files: Class) -> float:
    """Seconds for both commands on these files. They skip the students already done."""
    collect(root, name, files)
    return sum(timed(root, "nbgrader", step, name) for step in ("autograde", "generate_feedback"))


def _pace(root: Path, name: str, files: Class) -> Pace:
    """A student's time is that between the last file written for them and for the one before.

    So it owes nothing to the start-up, which is as long as two students and less steady.
    """
    total, students = stock(root, name, files), sorted({path.split("/")[0] for path in files})

    def gaps(step: str) -> list[float]:
        folders = (root / step / student / name for student in students)
        done = [max(path.stat().st_mtime for path in folder.iterdir()) for folder in folders]
        return [later - earlier for earlier, later in pairwise(sorted(done))]

    samples = list(map(sum, zip(gaps("autograded"), gaps("feedback"), strict=True)))
    return Pace(total - sum(samples) - median(samples), samples)


def assert_same_scores(our_root: Path, stock_root: Path) -> None:
    """For every cell of every student that stock has graded."""
    found = []
    for root in (our_root, stock_root):
        with closing(sqlite3.connect(root / "gradebook.db")) as database:
            found.append({(who, cell): score for who, cell, score in database.execute(_SCORES)})
    assert {who for who, _ in found[1]} == {path.name for path in stock_root.glob("submitted/*")}
    for key, score in found[1].items():
        mine = found[0][key]
        assert mine == score or abs(mine - score) < 0.006, f"{key}: {mine} against {score}"
