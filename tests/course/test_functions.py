"""The inputs drawn for each function tell its wrong versions from its right ones.

`LINLAB_SEEDS=200 pytest tests/course/test_functions.py` tries more seeds than CI does.
"""

import os

import pandas as pd
import pytest

import linlab
from linlab.checking import Implement, Namespace, Status, load_checks
from linlab.checking.compare import agrees
from tests.course.versions import FOLDERS, versions

SOURCE = FOLDERS[0].parent
SEEDS = [f"seed {number}" for number in range(int(os.environ.get("LINLAB_SEEDS", "5")))]
VERSIONS = {folder.name: versions(folder) for folder in FOLDERS}
every_function = pytest.mark.parametrize(
    ("assignment", "exercise"),
    [
        pytest.param(folder.name, exercise, id=f"{folder.name}-{exercise.id}")
        for folder in FOLDERS
        for exercise in load_checks(folder).exercises.values()
        if isinstance(exercise, Implement)
    ],
)


def passes(function, exercise, cases):
    """Whether every case comes out right. Nothing is barred, so only the inputs can fail it."""
    answers = Namespace({"f": function})
    for case in cases:
        (reply,) = answers.call("f", [case.arguments], ())
        assert not (reply.kind == "failed" and reply.data.startswith("NameError")), reply.data
        if reply.kind != "value" or not agrees(reply.data, case.expected, exercise.tolerance):
            return False
    return True


@every_function
def test_right_versions_pass_and_wrong_ones_fail_on_every_seed(assignment, exercise):
    listed = VERSIONS[assignment][exercise.id]
    assert sum(not version.right for version in listed) >= 5
    for seed in SEEDS:
        cases = exercise.cases(seed)
        misjudged = [v.text for v in listed if passes(v.function, exercise, cases) != v.right]
        assert misjudged == [], seed


@every_function
def test_right_versions_use_nothing_barred(assignment, exercise):
    for version in VERSIONS[assignment][exercise.id]:
        if version.right:
            verdict = exercise.judge(Namespace({exercise.id: version.function}), None, "seed")
            assert verdict.status is Status.RIGHT, (version.text, verdict.message)


@pytest.mark.parametrize(
    ("assignment", "id", "text", "said"),
    [
        ("10-regularization", "cautious_penalty", "=> se.min()", "smallest standard error"),
        ("10-regularization", "cautious_penalty", "errors, 0).argmax()", "largest <em>error"),
        ("11-glm", "area_under_roc", "max(model, 1 - model)", "below 0.5"),
        ("mock-midterm", "equal_slopes_t", "- abs(model)", "sign of the difference"),
    ],
)
def test_a_common_slip_gets_its_own_message(assignment, id, text, said):
    (folder,) = (folder for folder in FOLDERS if folder.name == assignment)
    (version,) = (version for version in VERSIONS[assignment][id] if text in version.text)
    for seed in SEEDS:
        verdict = (
            load_checks(folder).exercises[id].judge(Namespace({id: version.function}), None, seed)
        )
        assert verdict.credit < 1
        assert said in verdict.message


def test_exercises_share_their_inputs_only_if_they_say_so():
    exercises = load_checks(SOURCE / "03-least-squares").exercises
    first = {
        id: exercises[id].cases("seed")[0].arguments[0].tolist()
        for id in ("solve_normal_equations", "slope", "rate_without_fee")
    }
    assert first["slope"] == first["solve_normal_equations"] != first["rate_without_fee"]


def test_formulas_written_out_in_the_checks_agree_with_the_library():
    knot = load_checks(SOURCE / "10-regularization").exercises["emptying_penalty"]
    for _, (predictors, y), expected in knot.cases("seed"):
        assert expected == pytest.approx(linlab.lasso_path(predictors, y).penalties[0], rel=1e-12)
    design = load_checks(SOURCE / "09-factors").exercises["separate_lines_design"]
    for _, (x, labels, levels), expected in design.cases("seed"):
        table = {"y": range(len(x)), "x": x, "level": pd.Categorical(labels, levels)}
        assert expected.tolist() == linlab.lm("y ~ x * level", table).X.to_numpy().tolist()
