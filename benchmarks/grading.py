"""`linlab grade` and `release` beside stock nbgrader, as whole processes, on simulated classes.

python -m benchmarks.grading [ASSIGNMENT ...] [OPTIONS]

Stock nbgrader is timed on a sample of the class and scaled, with its start-up counted once. A
machine's speed drifts, so each run of linlab lies between two samples, and is compared with those.
"""

import argparse
import compileall
import os
import pickle
import shutil
import tempfile
import threading
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median

import psutil

import linlab
import linlab_grader
from benchmarks import classes
from benchmarks.classes import PLAIN_EXAMPLE, Class, Students, as_files
from benchmarks.stock import BIN, QUIET, Peer, assert_same_scores, generate, stock, timed
from linlab_grader.assignment import Assignment
from linlab_grader.course import Course
from linlab_grader.course_key import KEY_FILE

SHEET, WITH_ESSAY, PLAIN = "03-least-squares", "06-model-quality", "ps1"
EXAMS = {"drawn-midterm": ("01-05", "60"), "drawn-final": ("01-11", "120")}
_PREPROCESS = """
import sys
from linlab_grader.assignment import Assignment
from linlab_grader.course import Course
Assignment(Course.find(), sys.argv[1]).masters
"""


def teaching_course(scratch: Path) -> Course:
    """As `linlab init` lays it down, plus two drawn exams and nbgrader's own example."""
    root = scratch / "course"
    if not (root / "release" / PLAIN).exists():
        timed(scratch, "linlab", "init", "course")
        (root / KEY_FILE).write_text("0" * 64)  # so that every run draws the same papers
        for name, (chapters, minutes) in EXAMS.items():
            timed(root, "linlab", "paper", name, "--chapters", chapters, "--minutes", minutes)
        shutil.copytree(PLAIN_EXAMPLE, root / "source" / PLAIN)
        for name in (*EXAMS, PLAIN):
            timed(root, "linlab", "release", name)
    return Course(root)


@dataclass(frozen=True)
class Setting:
    """An assignment's class, and a course for each grader in which it is released, but ungraded."""

    course: Course
    name: str
    size: int
    is_written: bool = False  # the answers are written ones, not restyled from the model's

    @property
    def folder(self) -> Path:
        return self.course.root.with_name(f"{self.name}-{self.size}-{self.is_written}")

    def prepare(self) -> None:
        """None of this is timed."""
        if (self.folder / "class").exists():
            return
        course, name = self.course, self.name
        shutil.rmtree(self.folder, ignore_errors=True)
        for grader in ("linlab", "stock"):
            shutil.copytree(course.source / name, self.folder / grader / "source" / name)
        shutil.copytree(course.release / name, self.folder / "linlab/release" / name)
        shutil.copy(course.root / "nbgrader_config.py", self.folder / "linlab")
        generate(self.folder / "stock", Assignment(course, name))
        students = classes.simulate(Assignment(course, name), self.size, self.is_written)
        self.fresh("linlab")
        (self.folder / "class").write_bytes(pickle.dumps(students))

    def students(self) -> Students:
        return pickle.loads((self.folder / "class").read_bytes())

    def fresh(self, grader: str) -> Path:
        """A copy of that grader's course. linlab's has the notebooks cached, as after a release."""
        if grader == "linlab":
            timed(self.folder / grader, "python", "-c", _PREPROCESS, self.name)
        copy = Path(tempfile.mkdtemp(dir=self.folder), "course")
        return shutil.copytree(self.folder / grader, copy)


def ours(root: Path, name: str, files: Class, peak: list[int] | None = None) -> float:
    """Seconds from the zip to grades, feedback, report and the search for copying."""
    with zipfile.ZipFile(root / "class.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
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


def class_table(settings: list[Setting], sample: int, rounds: int) -> None:
    print(f"| {settings[0].size} submissions | linlab | stock | stock for one | ratio (range) |")
    print("|---|--:|--:|--:|--:|")
    for setting in settings:
        is_headline = setting.name == SHEET and not setting.is_written
        class_rows(setting, sample, 2 * rounds if is_headline else rounds, is_headline)


def class_rows(setting: Setting, sample: int, rounds: int, with_variants: bool) -> None:
    name, size, students = setting.name, setting.size, setting.students()
    peer = Peer(setting.fresh("stock"), name, students, sample)
    paces = [peer.pace()]

    def row(label: str, run: Callable[[Path], float], rounds: int = 1, lost: float = 0) -> Path:
        """`lost` is what stock needs besides its time for `size` ordinary students."""
        times = []
        for _ in range(rounds):
            times.append(run(root := setting.fresh("linlab")))
            paces.append(peer.pace())
        around = [before + after for before, after in pairwise(paces[-rounds - 1 :])]
        scaled = [pace.seconds_for(size) + lost for pace in around]
        ratios = [theirs / mine for theirs, mine in zip(scaled, times, strict=True)]
        spread = f" ({min(ratios):.0f}–{max(ratios):.0f})" * (rounds > 1)
        each = median(pace.each for pace in around)
        figures = f"{median(times):.1f} s | {median(scaled):.0f} s | {each:.2f} s"
        print(f"| {label} | {figures} | {median(ratios):.0f}×{spread} |", flush=True)
        return root

    def from_zip(handed_in: Students) -> Callable[[Path], float]:
        return partial(ours, name=name, files=as_files(handed_in))

    def by_nbgrader(root: Path) -> float:
        return stock(root, name, as_files(students))

    label = f"{name}, written answers" if setting.is_written else name
    assert_same_scores(row(label, from_zip(students), rounds), peer.root)
    if not with_variants:
        return
    cleared = {id: classes.cleared(notebooks) for id, notebooks in students.items()}
    row(f"{name}, outputs cleared", from_zip(cleared))
    plotters = {id: classes.plotting(students[id]) for id in list(students)[::20]}
    row(f"{name}, with {len(plotters)} who draw a plot", from_zip(students | plotters))
    row(f"{name}, by nbgrader's two commands", by_nbgrader)
    loopers = {id: classes.looping(students[id]) for id in list(students)[size // 4 :: size // 2]}
    lost = stock(peer.root, name, as_files(loopers)) - paces[-1].seconds_for(len(loopers))
    row(f"{name}, with {len(loopers)} who loop for ever", from_zip(students | loopers), lost=lost)


def scale_table(setting: Setting) -> None:
    name, size = setting.name, setting.size // 10
    everyone = list(as_files(setting.students()).items())
    students, one = dict(everyone[:size]), dict(everyone[:1])
    cold, cold_stock = (
        ours(setting.fresh("linlab"), name, one),
        stock(setting.fresh("stock"), name, one),
    )
    root = setting.fresh("linlab")
    first = ours(root, name, students)
    again = ours(root, name, students | dict.fromkeys(one, everyone[size][1]))
    peak: list[int] = []
    tenfold = ours(large := setting.fresh("linlab"), name, dict(everyone), peak)
    print(f"\n| {name} | linlab | against |\n|---|--:|---|")
    print(
        f"| one, from cold | {cold:.1f} s | stock: {cold_stock:.1f} s, {cold_stock / cold:.1f}× |"
    )
    allowed = f"5% of {first:.1f} s plus the cold run: {0.05 * first + cold:.1f} s"
    print(f"| {size} again, one changed | {again:.1f} s | {allowed} |")
    growth = f"{tenfold / first:.1f}× the time of {size}; {max(peak) / 1e6:.0f} MB in all"
    print(f"| {10 * size:,} | {tenfold:.0f} s | {growth} |")
    for command in (["mark", name, "--markers", "A", "B", "C"], ["term"]):
        few, many = (timed(each, "linlab", *command) for each in (root, large))
        print(f"| `linlab {command[0]}`, {size} and {10 * size:,} | {few:.1f} s, {many:.1f} s | |")


def copy_of(course: Course) -> Path:
    return shutil.copytree(course.root, Path(tempfile.mkdtemp(dir=course.root.parent), "course"))


def commands_table(course: Course) -> None:
    """Those that read no submission, so that the size of the class does not matter."""
    root = copy_of(course)
    print("\n| command | time |\n|---|--:|")
    for command in ("paper resit --chapters 01-11 --minutes 180", "update", "site ../site"):
        print(f"| `linlab {command}` | {timed(root, 'linlab', *command.split()):.1f} s |")


def release_table(course: Course, name: str) -> None:
    """One assignment's figures are the medians of three releases, each with nothing cached."""
    times = []
    for _ in range(3):
        # The whole course, since a worksheet links to its lesson and to other worksheets.
        root, stock_root = copy_of(course), Path(tempfile.mkdtemp(dir=course.root.parent))
        shutil.rmtree(root / "release" / name)
        shutil.rmtree(root / ".linlab_cache")
        shutil.copytree(course.source / name, stock_root / "source" / name)
        mine = timed(root, "linlab", "release", name)
        times.append((mine, timed(stock_root, "nbgrader", "generate_assignment", name)))
    mine, theirs = map(median, zip(*times, strict=True))
    print("\n| `linlab release` | time | against |\n|---|--:|---|")
    print(f"| {name} | {mine:.1f} s | {mine / theirs:.1f} times stock's {theirs:.1f} s |")
    for label in ("the whole course", "the whole course, with nothing changed"):
        print(f"| {label} | {timed(root, 'linlab', 'release'):.1f} s | |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--sample", type=int, default=3, help="students in each run of stock")
    parser.add_argument("--rounds", type=int, default=2, help=f"doubled for {SHEET}")
    parser.add_argument("--only", choices=["class", "scale", "release", "commands", "prepare"])
    parser.add_argument("--keep", type=Path, help="a folder to keep the classes in, and to reuse")
    args = parser.parse_args()
    os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"  # nbgrader runs `alembic`
    for package in (linlab, linlab_grader):  # as installing does, and has done for the peer
        compileall.compile_dir(package.__path__[0], quiet=1)
    with tempfile.TemporaryDirectory() as temporary:
        (scratch := Path(args.keep or temporary).resolve()).mkdir(exist_ok=True)
        course = teaching_course(scratch)
        sheets = [n for n in course.assignment_names() if not n.endswith(("midterm", "final"))]
        names = args.names or list(dict.fromkeys([SHEET, PLAIN, *EXAMS, *sheets]))
        rows = [Setting(course, name, args.students) for name in names]
        if SHEET in names:
            rows.insert(names.index(SHEET) + 1, Setting(course, SHEET, args.students, True))
        large = Setting(course, (args.names or [WITH_ESSAY])[0], 10 * args.students)
        needed = {"class": rows, "scale": [large], "release": [], "commands": []}
        with ProcessPoolExecutor() as pool:
            list(pool.map(Setting.prepare, needed.get(args.only, [large, *rows])))
        if args.only in (None, "class"):
            class_table(rows, args.sample, args.rounds)
        if args.only in (None, "scale"):
            scale_table(large)
        if args.only in (None, "release"):
            release_table(course, (args.names or [SHEET])[0])
        if args.only in (None, "commands"):
            commands_table(course)


if __name__ == "__main__":
    main()
