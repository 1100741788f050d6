"""The real command, stopped in the middle or run twice at once."""

import json
import os
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil

from tests.grader.course import FULL, NAME, filled, grades, make_course, scores, write_folder

COMMAND = "import sys; from linlab_grader.cli import main; sys.exit(main())"
SLOW = "import time\ntime.sleep(0.1)\nmean_y = y.mean()"
CLASS = {f"s{n:03}.ipynb": filled(f"s{n}", mean_y=SLOW) for n in range(24 * os.cpu_count())}


def start(course, **options):
    return subprocess.Popen(
        [sys.executable, "-c", COMMAND, "grade", NAME, "in"],
        cwd=course.root,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **options,
    )


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def whole_grades(course):
    """How many are in the gradebook, after checking that nothing is half written."""
    for path in course.root.glob("*/s*/tp1/*.ipynb"):
        json.loads(path.read_bytes())
    assert not (course.results(NAME) / "grades.csv").exists()
    with closing(sqlite3.connect(course.gradebook)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        totals = db.execute("SELECT sum(auto_score) FROM grade GROUP BY notebook_id").fetchall()
    assert set(totals) <= {(7,)}
    return len(totals)


def stop_midway(course, send):
    def written():
        return {p.stat().st_mtime_ns for p in course.root.glob("autograded/*/tp1/*.ipynb")}

    before, run = written(), start(course)
    wait_until(lambda: len(written() - before) >= 4 or run.poll() is not None)
    family = psutil.Process(run.pid).children(recursive=True)
    send(run.pid)
    _, said = run.communicate(timeout=120)
    assert len(family) >= 2
    wait_until(lambda: not any(map(is_running, family)))
    return run.returncode, said


def test_a_run_can_be_stopped_in_any_way_and_two_then_finish_it_together(tmp_path):
    course = make_course(tmp_path)
    inbox = write_folder(tmp_path / "in", CLASS)
    handed_in = {path: path.read_bytes() for path in inbox.iterdir()}

    status, said = stop_midway(course, lambda pid: os.killpg(pid, signal.SIGINT))
    assert (status, said.strip()) == (
        130,
        "Stopped. What was graded is kept: run it again to finish.",
    )
    kept = whole_grades(course)
    assert kept > 0

    status, _ = stop_midway(course, lambda pid: os.kill(pid, signal.SIGKILL))
    assert status == -signal.SIGKILL
    assert whole_grades(course) >= kept

    # To the process, a limit on the size of files is a disk that fills up.
    room = course.gradebook.stat().st_size
    full = start(course, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    _, said = full.communicate(timeout=120)
    assert (full.returncode, len(said.splitlines())) == (2, 1), said
    kept = whole_grades(course)

    both = [start(course), start(course)]
    told = "".join(run.communicate(timeout=240)[0] for run in both)
    assert [run.returncode for run in both] == [0, 0]
    assert f"{len(CLASS) - kept} new or changed, {kept} as before" in told
    assert f"\n0 new or changed, {len(CLASS)} as before" in told
    assert [scores(row) for row in grades(course).values()] == [FULL] * len(CLASS)
    assert {path: path.read_bytes() for path in inbox.iterdir()} == handed_in
    assert not list(tmp_path.rglob("*.part*"))
