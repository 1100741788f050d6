"""The judge on its own: seeds, budgets, files, faults and ordinary nbgrader tests."""

import os
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import nbformat
import psutil
import pytest
from nbgrader.utils import determine_grade

from linlab_grader import cells
from linlab_grader.assignment import Assignment
from linlab_grader.course import Course
from linlab_grader.judge.session import Session
from linlab_grader.notebook_grading import grade_notebook
from linlab_grader.sandbox import Limits, Sandbox, SandboxError
from tests.grader.course import write_folder
from tests.grader.judge import classroom
from tests.grader.judge.classroom import NAME, POINTS, cell, notebook
from tests.grader.sandbox.running import value

SMALL = Limits(cell_seconds=0.4, submission_seconds=1, answer_mb=1, notebook_output_mb=0.25)
UNSEEDED = """
import os, random, secrets, uuid, numpy as np, pandas as pd, scipy.stats
drawn = [
    np.random.default_rng().random(), np.random.default_rng().random(), np.random.rand(),
    np.random.RandomState().rand(), scipy.stats.norm.rvs(), pd.Series(range(10**5)).sample().item(),
    random.random(), random.Random().random(), random.SystemRandom().random(),
    random.seed() or random.random(), np.random.seed() or np.random.rand(),
    os.urandom(8), secrets.token_hex(), uuid.uuid4(),
]
"|".join(map(str, [*drawn, hash("text")]))
"""


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(SMALL) as started:
        yield started


@pytest.fixture
def assignment(tmp_path):
    return classroom.build(tmp_path)


def graded(sandbox, assignment, edits, files=None):
    return grade_notebook(
        sandbox, assignment, NAME, classroom.answered(assignment, "Ada", edits), files or {}
    )


def scores(execution):
    """By nbgrader's own rule, on a notebook that nbformat accepts."""
    executed = nbformat.from_dict(execution.notebook)
    nbformat.validate(executed)
    return {
        test.id.removesuffix("_check"): determine_grade(test)[0]
        for test in executed.cells
        if cells.is_test(test)
    }


def test_unseeded_numbers_repeat_for_one_submission_and_differ_between_two(sandbox):
    first = value(sandbox, UNSEEDED, seed="a").split("|")
    with Sandbox(SMALL) as another_run:
        assert value(another_run, UNSEEDED, seed="a").split("|") == first
    other = value(sandbox, UNSEEDED, seed="b").split("|")
    assert len({*first[:-1], *other[:-1]}) == 2 * len(first[:-1])


def test_a_seed_that_a_student_gives_means_what_it_means_at_home(sandbox):
    source = (
        "import random, numpy as np\nrandom.Random(1).random(), np.random.default_rng(1).random()"
    )
    assert value(sandbox, source) == "(0.13436424411240122, 0.5118216247002567)"


def test_a_replay_draws_the_same_numbers(sandbox, assignment):
    draw = "drawn = np.random.default_rng().random()\ndrawn"
    done = graded(sandbox, assignment, {"before slope": [draw, "import os\nos._exit(0)", "drawn"]})
    before, _, after = (c["outputs"][0] for c in done.notebook["cells"][2:5])
    assert before["data"] == after["data"]


def test_many_runaway_cells_leave_the_right_ones_their_time(sandbox, assignment):
    done = graded(sandbox, assignment, {"before slope": ["import time\ntime.sleep(99)"] * 300})
    assert scores(done) == POINTS
    told = " ".join(note.text for note in done.notes)
    assert "after 0.4 s" in told
    assert "after 0.04 s" in told
    assert "used up all of its time" in done.notebook["cells"][300]["outputs"][0]["evalue"]


def test_waiting_for_a_busy_processor_is_not_charged(sandbox):
    spin = "import time\nend = time.process_time() + 0.1\nwhile time.process_time() < end: pass"
    with Session(sandbox, {}, "") as session:
        reply = session.run({"source": "import os\nos.getpid()", "name": "<cell 1>"})
        child = psutil.Process(int(reply["result"]["text/plain"]))
        processor = [min(os.sched_getaffinity(0))]
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as hog:
            try:
                psutil.Process(hog.pid).cpu_affinity(processor)
                child.cpu_affinity(processor)
                child.nice(min(19, child.nice() + 10))  # a tenth of the hog's share
                assert session.run({"source": spin, "name": "<cell 2>"})["error"] is None
            finally:
                hog.kill()


def test_a_students_files_are_there_but_never_in_place_of_the_assignments(sandbox, assignment):
    files = {
        "helpers.py": b"FACTOR = 2",
        "data.py": b"def generate(rng): return {'x': 0, 'y': 0}",
        "checks.py": b"EXERCISES = []",
        "numpy.py": b"raise SystemExit",
        "../escaped.txt": b"",
        "helpers.py/inside": b"",
    }
    edits = {
        "double": "import helpers\ndef double(v):\n    return helpers.FACTOR * v",
        "before slope": ["import os\nsorted(os.listdir())"],
    }
    done = graded(sandbox, assignment, edits, files)
    assert (scores(done), done.notes, done.student_id) == (POINTS, (), "ada")
    listing = done.notebook["cells"][2]["outputs"][0]["data"]["text/plain"]
    assert listing == "['data.py', 'helpers.py', 'numpy.py']"
    assert not (sandbox.root / "escaped.txt").exists()


def test_a_check_that_fails_is_the_instructors_fault_alone(sandbox, assignment):
    checks = assignment.folder / "checks.py"
    checks.write_text(classroom.CHECKS.replace("data.y.mean()", "1 / 0"), encoding="utf-8")
    done = graded(sandbox, Assignment(assignment.course, assignment.name), {})
    assert done.scores["mean_y_check"] is None
    ((text, for_student),) = [(note.text, note.for_student) for note in done.notes]
    assert "mean_y itself failed (ZeroDivisionError: division by zero)" in text
    assert not for_student
    assert [verdict.credit for verdict in done.verdicts.values()] == [1, 1]


def test_a_function_may_change_an_argument_that_all_its_inputs_share(sandbox, assignment):
    shared = classroom.CHECKS.replace("return rng.normal(size=8),", "return X,")
    (assignment.folder / "checks.py").write_text(shared + "X = np.arange(8.0)", encoding="utf-8")
    doubling = "def slope(x, y):\n    x *= 2\n    return 2 * np.cov(x, y)[0, 1] / x.var(ddof=1)"
    edits = {"slope": doubling}
    assert scores(graded(sandbox, Assignment(assignment.course, NAME), edits)) == POINTS


@pytest.mark.parametrize(
    ("edits", "score", "is_asked"),
    [
        ({}, 4, False),
        ({"mean_y": "mean_y = [y.mean()]"}, 4, False),
        ({"mean_y": "mean_y = {'mean': y.mean()}"}, 4, True),
        ({"mean_y": "class Number(float): pass\nmean_y = Number(y.mean())"}, 4, True),
        ({"before mean_y_check": ["mean_y += 1"]}, 0, True),
        ({"mean_y": "mean_y = 0", "before mean_y_check": ["mean_y = y.mean()"]}, 4, True),
    ],
)
def test_a_simple_answer_comes_with_its_cell_unless_more_has_run(
    sandbox, assignment, monkeypatch, edits, score, is_asked
):
    ask, asked = Session.ask, []

    def spy(session, request, *extra):
        asked.append(request["do"])
        return ask(session, request, *extra)

    monkeypatch.setattr(Session, "ask", spy)
    assert scores(graded(sandbox, assignment, edits))["mean_y"] == score
    assert ("value" in asked) == is_asked


def test_data_that_has_no_pickle_is_drawn_in_the_child(sandbox, assignment):
    data = classroom.DATA.replace('{"x": x,', '{"x": x, "twice": lambda v: 2 * v,')
    (assignment.folder / "data.py").write_text(data, encoding="utf-8")
    edits = {"mean_y": "mean_y = sheet.data.twice(y.mean()) / 2"}
    assert scores(graded(sandbox, Assignment(assignment.course, NAME), edits)) == POINTS


def test_a_full_disk_stops_the_run_only_if_it_really_is_full(sandbox, assignment, monkeypatch):
    edits = {"slope": "raise OSError(28, 'No space left on device')"}
    assert scores(graded(sandbox, assignment, edits)) == POINTS | {"slope": 0}
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=0))
    with pytest.raises(SandboxError, match="is full"):
        graded(sandbox, assignment, edits)


def test_output_is_capped_by_cell_and_by_notebook(sandbox, assignment):
    done = graded(sandbox, assignment, {"before slope": ["print('x' * 10**6)"] * 5})
    sizes = [len(c["outputs"][0]["text"]) for c in done.notebook["cells"][2:7]]
    assert sizes[:2] == [100_000, 100_000]
    assert sum(sizes) < 0.26 * 2**20
    assert scores(done) == POINTS


def test_too_large_an_answer_costs_that_exercise(sandbox, assignment):
    done = graded(sandbox, assignment, {"mean_y": "mean_y = ['x' * 10**5] * 20"})
    assert scores(done) == POINTS | {"mean_y": 0}
    assert "a result of more than 1 MB" in done.verdicts["mean_y"].message


def test_figures_tables_and_demos_are_kept_without_a_note(sandbox, assignment):
    shown = [
        "import matplotlib.pyplot as plt\nplt.plot(x, y);",
        "import pandas as pd\npd.DataFrame({'x': [1]})",
        "getattr(linlab.demos, dir(linlab.demos)[0])()",
    ]
    sandbox.limits, limits = replace(SMALL, cell_seconds=20, submission_seconds=60), sandbox.limits
    try:
        done = graded(sandbox, assignment, {"before slope": shown})
    finally:
        sandbox.limits = limits
    figure, table, demo = (c["outputs"][-1] for c in done.notebook["cells"][2:5])
    assert figure["data"]["image/png"].startswith("iVBOR")
    assert "<td>1</td>" in table["data"]["text/html"]
    assert demo["data"]["text/plain"]
    assert done.notes == ()


@pytest.mark.parametrize(
    "reply",
    [
        {},
        {"replies": 1, "outputs": 1, "events": 1, "result": 1, "spawned": "1"},
        {"replies": [["value", {"a": 1}]], "events": [["read"], [1, 2], ["new", "kind"]]},
        {"outputs": [1, {"name": "stdout", "text": [1]}, {"data": {"image/png": 1}}]},
        {"result": {"text/plain": "", "text/html": 1}, "error": {"name": 1}},
    ],
)
def test_a_malformed_reply_earns_nothing_and_breaks_nothing(
    sandbox, assignment, monkeypatch, reply
):
    monkeypatch.setattr(Session, "ask", lambda *_: reply)
    done = graded(sandbox, assignment, {})
    assert [scores(done)[id] for id in done.verdicts] == [0, 0, 0]
    assert [note.text for note in done.notes if "student id" not in note.text] == []


@pytest.mark.parametrize(
    ("test", "score"),
    [
        ("assert double(1) == 2", 4),
        ("assert double(1) == 3", 0),
        ("print('fine')", 4),
        ("import sys\nprint('not fine', file=sys.stderr)", 0),
        ("double(0.75)", 1.5),
        ("double(0.75);", 4),
        ("double(0.75);  # not shown", 4),
        ("double(0)", 0),
        ("double(9)", 4),
        ("False", 4),
        ("%time assert double(1) == 3", 0),
        ("assert round(1) == 'mine'", 4),
        ("from unittest.mock import ANY\nassert [double(1), 0] == [2, ANY]", 4),
        ("import os\nassert os.environ['NBGRADER_EXECUTION'] == 'autograde'", 4),
        ("assert (", 0),
    ],
)
def test_an_ordinary_test_scores_as_in_nbgrader(sandbox, tmp_path, test, score):
    answer = "double = lambda v: 2 * v\ndef round(v):\n    return 'mine'"
    plain = notebook([cell(answer, "answer", solution=True), cell(test, "test", points=4)])
    write_folder(tmp_path / "source/plain", {"plain.ipynb": plain})
    done = grade_notebook(sandbox, Assignment(Course(tmp_path), "plain"), "plain", plain, {})
    assert (scores(done), done.student_id) == ({"test": score}, None)
