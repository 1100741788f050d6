"""`linlab grade` beside stock nbgrader, as whole processes, on simulated classes.

python -m benchmarks.grading [ASSIGNMENT ...] [--students N] [--sample N] [--only class|scale]

Stock nbgrader is timed on a sample of the class and scaled. Its start-up, the intercept of the
line through runs on 1 and on 8 submissions, is counted once and not scaled.
"""

import argparse
import csv
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from contextlib import closing, suppress
from pathlib import Path

import psutil

from linlab_grader.assignment import Assignment
from linlab_grader.course import Course
from linlab_grader.simulation.students import simulated_notebook

COURSE = Course(Path(__file__).parents[1])
BIN = Path(sys.executable).parent
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
STOCK_SCORES = """
    SELECT submitted_assignment.student_id, base_cell.name, grade.auto_score FROM grade
    JOIN base_cell ON base_cell.id = grade.cell_id
    JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
    WHERE base_cell.name LIKE '%check'
"""

Class = dict[str, bytes]


def simulate(name: str, size: int) -> Class:
    assignment = Assignment.load(COURSE, name)
    ids = [f"simulated-{number:04}" for number in range(size)]
    return {id: json.dumps(simulated_notebook(assignment, id), indent=1).encode() for id in ids}


def new_course(scratch: Path, name: str) -> Path:
    root = Path(tempfile.mkdtemp(dir=scratch))
    shutil.copytree(COURSE.source / name, root / "source" / name)
    return root


def ours(root: Path, name: str, students: Class, peak: list[int] | None = None) -> float:
    """Seconds from zip to grades, feedback and report."""
    with zipfile.ZipFile(root / "class.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for id, content in students.items():
            archive.writestr(f"{id}.ipynb", content)
    start = time.perf_counter()
    process = psutil.Popen([BIN / "linlab", "grade", name, "class.zip"], cwd=root, **QUIET)
    if peak is not None:
        threading.Thread(target=watch_memory, args=(process, peak), daemon=True).start()
    assert process.wait() == 0
    return time.perf_counter() - start


def watch_memory(process: psutil.Popen, peak: list[int]) -> None:
    """Record the proportional set size of the whole tree, which counts shared pages once."""
    while process.is_running():
        total = 0
        with suppress(psutil.Error):
            for member in (process, *process.children(recursive=True)):
                with suppress(psutil.Error):
                    total += member.memory_full_info().pss
        peak.append(total)
        time.sleep(2)


def stock_course(scratch: Path, name: str, students: Class) -> Path:
    root = new_course(scratch, name)
    subprocess.run([BIN / "nbgrader", "generate_assignment", name], cwd=root, check=True, **QUIET)
    for id, content in students.items():
        (folder := root / "submitted" / id / name).mkdir(parents=True)
        (folder / f"{name}.ipynb").write_bytes(content)
    return root


def stock(roots: list[Path], name: str) -> float:
    """Seconds for `autograde` and `generate_feedback`, in all these courses at once."""
    start = time.perf_counter()
    for step in ("autograde", "generate_feedback"):
        running = [subprocess.Popen([BIN / "nbgrader", step, name], cwd=r, **QUIET) for r in roots]
        for process in running:
            process.wait()
    return time.perf_counter() - start


def stock_start_up(scratch: Path, name: str) -> float:
    one, eight = (stock([stock_course(scratch, name, simulate(name, n))], name) for n in (1, 8))
    return one - (eight - one) / 7


def assert_same_scores(our_root: Path, stock_root: Path, name: str, students: Class) -> None:
    text = (our_root / "results" / name / "grades.csv").read_text(encoding="utf-8-sig")
    grades = {row["student"]: row for row in csv.DictReader(text.splitlines())}
    with closing(sqlite3.connect(stock_root / "gradebook.db")) as database:
        scores = database.execute(STOCK_SCORES).fetchall()
    assert {student for student, _, _ in scores} == set(students)
    assert len(list(stock_root.glob("feedback/*/*/*.html"))) == len(students)
    for student, cell, score in scores:
        mine = float(grades[student][cell.removesuffix("_check")])
        assert abs(mine - score) < 0.006, f"{name}, {student}, {cell}: {mine} against {score}"


def class_table(scratch: Path, names: list[str], size: int, sample: int) -> None:
    print(f"| {size} submissions | linlab | stock | ratio | stock on both cores | ratio |")
    print("|---|---|---|---|---|---|")
    start_up = stock_start_up(scratch, names[0])
    for name in names:
        students, root = simulate(name, size), new_course(scratch, name)
        seconds = ours(root, name, students)
        few = list(students.items())[:sample]
        alone = stock_course(scratch, name, dict(few))
        halves = [stock_course(scratch, name, dict(few[half::2])) for half in (0, 1)]
        one_core, two_cores = (
            start_up + (stock(roots, name) - start_up) * size / sample
            for roots in ([alone], halves)
        )
        assert_same_scores(root, alone, name, dict(few))
        print(
            f"| {name} | {seconds:.1f} s | {one_core:.0f} s | {one_core / seconds:.0f}× "
            f"| {two_cores:.0f} s | {two_cores / seconds:.0f}× |",
            flush=True,
        )


def scale_table(scratch: Path, name: str, size: int) -> None:
    everyone = simulate(name, 10 * size)
    students = dict(list(everyone.items())[:size])
    one = dict([next(iter(students.items()))])
    cold = ours(new_course(scratch, name), name, one)
    cold_stock = stock([stock_course(scratch, name, one)], name)
    root = new_course(scratch, name)
    first = ours(root, name, students)
    again = ours(root, name, students | dict.fromkeys(one, everyone[f"simulated-{size:04}"]))
    peak: list[int] = []
    tenfold = ours(new_course(scratch, name), name, everyone, peak)
    print(f"\n| {name} | linlab | against |\n|---|---|---|")
    print(
        f"| one, from cold | {cold:.1f} s | stock: {cold_stock:.1f} s, {cold_stock / cold:.1f}× |"
    )
    allowed = f"5% of {first:.1f} s plus the cold run: {0.05 * first + cold:.1f} s"
    print(f"| {size} again, one changed | {again:.1f} s | {allowed} |")
    growth = f"{tenfold / first:.1f}× the time of {size}; {max(peak) / 1e6:.0f} MB in all"
    print(f"| {10 * size:,} | {tenfold:.0f} s | {growth} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    worksheets = [name for name in COURSE.assignment_names() if name[0].isdigit()]
    parser.add_argument("names", nargs="*", default=worksheets)
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--sample", type=int, default=8, help="an even number")
    parser.add_argument("--only", choices=["class", "scale"])
    args = parser.parse_args()
    os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"  # nbgrader runs `alembic`
    with tempfile.TemporaryDirectory() as scratch:
        if args.only != "scale":
            class_table(Path(scratch), args.names, args.students, args.sample)
        if args.only != "class":
            name = "03-least-squares" if args.names == worksheets else args.names[0]
            scale_table(Path(scratch), name, args.students)


if __name__ == "__main__":
    main()
