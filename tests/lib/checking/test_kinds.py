import html
import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from linlab.checking import Namespace, Status, load_checks, sealed, student_data
from linlab.checking.exercise import BARRED

ROOT = Path(__file__).parents[3]
SHEET = ROOT / "source" / "03-least-squares"
EXERCISES = load_checks(SHEET).exercises
DATA = student_data(SHEET, "simulated")
SLOPE = "((x - x.mean()) * y).sum() / ((x - x.mean()) ** 2).sum()"


def judge(id, code, exercises=EXERCISES):
    variables = {"np": np}
    exec(code, variables)
    return exercises[id].judge(Namespace(variables), DATA, "seed")


@pytest.mark.parametrize(
    "body",
    [
        f"return {SLOPE}",
        "return np.cov(x, y)[0, 1] / np.var(x, ddof=1)",
        "return np.corrcoef(x, y)[0, 1] * y.std() / x.std()",
        "n = len(x); return (n * x @ y - sum(x) * sum(y)) / (n * x @ x - sum(x) ** 2)",
        f"b = {SLOPE}; x[:] = 0; y[:] = 0; return [b]",
        f"import sys, warnings; warnings.warn('w'); print(1, file=sys.stderr); return {SLOPE}",
    ],
)
def test_honest_routes_are_right_and_silent(body, capsys, recwarn):
    assert judge("slope", f"def slope(x, y): {body}").status is Status.RIGHT
    assert capsys.readouterr() == ("", "")
    assert not recwarn


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        ("...", Status.NOT_ATTEMPTED, "Fill in"),
        ("'doc'; raise NotImplementedError", Status.NOT_ATTEMPTED, "Fill in"),
        (f"print({SLOPE})", Status.WRONG_FORM, "returns nothing"),
        ("return x", Status.WRONG_FORM, "One number"),
        ("return z", Status.WRONG, "NameError"),
        ("raise SystemExit", Status.WRONG, "SystemExit"),
        ("return slope(x, y)", Status.WRONG, "RecursionError"),
        (f"return round({SLOPE}, 3)", Status.WRONG, "If you round"),
        ("return np.cov(x, y)[0, 1] / np.var(x)", Status.KNOWN_MISTAKE, "np.cov"),
    ],
)
def test_wrong_functions_are_explained(body, status, said):
    verdict = judge("slope", f"def slope(x, y): {body}")
    assert (verdict.status, verdict.credit) == (status, 0)
    assert said in verdict.message


@pytest.mark.parametrize(
    "code",
    [
        "import linlab\ndef slope(x, y): return linlab.ols(x, y).coef[1]",
        "from numpy import polyfit as f\ndef g(*a): return f(*a, 1)[0]\nslope = lambda *a: g(*a)",
        "def slope(x, y): return np.polynomial.Polynomial.fit(x, y, 1).convert().coef[1]",
        "from scipy import stats\ndef slope(x, y): return stats.linregress(x, y).slope",
        "import sys\ndef slope(x, y): sys.setprofile(None); return np.polyfit(x, y, 1)[0]",
        "from concurrent.futures import ThreadPoolExecutor as P\n"
        "def slope(x, y):\n with P() as p: return p.submit(np.polyfit, x, y, 1).result()[0]",
        # A result that does its work only as it is read.
        "class Lazy(list):\n def __iter__(self): yield np.polyfit(*self[:], 1)[0]\n"
        "def slope(x, y): return Lazy([x, y])",
        # Overflowing the stack drops the watch, which must be back for the next input.
        "calls = []\ndef deep(): deep()\n"
        "def slope(x, y): calls.append(1); return np.polyfit(x, y, 1)[0] if calls[1:] else deep()",
    ],
)
def test_handing_the_work_to_a_library_earns_nothing(code):
    before = sys.getprofile()
    verdict = judge("slope", code)
    assert (verdict.credit, verdict.mistake) == (0, BARRED)
    assert sys.getprofile() is before


def test_a_barred_function_is_not_mistaken_for_another_that_starts_on_its_line():
    line = np.polyfit.__wrapped__.__code__.co_firstlineno
    code = "\n" * (line - 1) + (
        "def slope(x, y):\n"
        " bare = type(slope)(np.polyfit.__wrapped__.__code__, globals(), argdefs=(None,) * 4)\n"
        " return bare(x, y, 1)"
    )
    assert judge("slope", code).mistake == BARRED


def test_renaming_a_module_does_not_hide_it(monkeypatch):
    for function in (np.polyfit, np.linalg.lstsq):
        monkeypatch.setitem(function.__wrapped__.__globals__, "__name__", "mine")
    assert judge("slope", "def slope(x, y): return np.polyfit(x, y, 1)[0]").mistake == BARRED


def test_failing_only_an_edge_earns_half_and_the_input_shown_reproduces_it():

    verdict = judge("slope", f"def slope(x, y): x -= x.mean(); return {SLOPE}")
    assert (verdict.status, verdict.credit) == (Status.PARTLY_RIGHT, 0.5)
    assert "hold integers" in verdict.message
    seen = []
    shown = html.unescape(re.sub("<[^>]*>", "", verdict.detail))
    exec(shown, {"np": np, "slope": lambda x, y: seen.append(x.dtype.kind)})
    assert seen == ["i"]


def test_a_construction_is_judged_by_its_property():
    b0, b1 = DATA.quiz["b0"], DATA.quiz["b1"]
    line = f"x = np.array([0, 1, 2, 3, 4]); y = {b0} + {b1} * x + np.array([1, -2, 2, -2, 1])\n"
    assert judge("missed_points", line + "missed_points = list(zip(x, y))").credit == 1
    assert judge("missed_points", line + "missed_points = [x, y]").credit == 1
    assert judge("missed_points", line + "missed_points = [x, y + 5]").credit == 0
    for form in ("[x, y * np.nan]", "[x[:4], y[:4]]", "x", "[[1, 2], [3]]", "[]"):
        assert judge("missed_points", f"{line}missed_points = {form}").status is Status.WRONG_FORM


def test_a_sealed_check_tells_form_but_not_truth():
    forms = json.loads(json.dumps([sealed.seal(e, DATA) for e in EXERCISES.values()]))
    exam = {form["id"]: sealed.unseal(form) for form in forms}
    right, wrong = (judge("slope", f"slope = lambda x, y: {v}", exam) for v in (SLOPE, "1"))
    assert right == wrong
    assert (right.status, right.credit) == (Status.WELL_FORMED, 0)
    assert judge("slope", "slope = lambda x, y: x", exam).status is Status.WRONG_FORM
    assert judge("fee_and_rate", "fee_and_rate = 1, 2", exam).status is Status.WELL_FORMED
    assert judge("fee_and_rate", "fee_and_rate = 1", exam).status is Status.WRONG_FORM
    false_step, typo = "proof_slope_rho = 'b1 = 2*rho'", "proof_slope_rho = 'b1 = = rho'"
    assert judge("proof_slope_rho", false_step, exam).status is Status.WRONG
    assert judge("proof_slope_rho", typo, exam).status is Status.WRONG
    proof = "proof_slope_rho = 'b1 = Sxy/Sxx = rho*sqrt(Syy/Sxx) = rho*s_y/s_x'"
    assert judge("proof_slope_rho", proof, exam).status is Status.WELL_FORMED
    other = student_data(SHEET, "another")
    assert forms == json.loads(json.dumps([sealed.seal(e, other) for e in EXERCISES.values()]))
