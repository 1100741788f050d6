"""Matplotlib and scipy.stats are loaded for the notebooks that need them, and work in any."""

import psutil
import pytest

from linlab_grader.judge.session import Session
from linlab_grader.sandbox import Limits, Sandbox, on_demand

LOADED = "import sys\n[name in sys.modules for name in ('matplotlib', 'scipy.stats', 'ipywidgets')]"
PLOT = "from linlab import plots\nplots.scatter([1, 2, 3], [2, 1, 4]);"
RANDOM = "import numpy as np, random\nnp.random.default_rng().random(), random.random()"


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(Limits(cell_seconds=60)) as started:
        yield started


def reply_to(sandbox, source, announced):
    with Session(sandbox, {}, "seed", announced) as session:
        reply = session.run({"source": source, "name": "<cell 1>"})
    assert reply["error"] is None, reply["error"]
    return reply


@pytest.mark.parametrize(
    ("code", "is_needed"),
    [
        ("from linlab import plots\nfit = linlab.lm('y ~ x', table)", False),
        ("slope = 2  # as the plot shows", False),
        ("plots.fit(fit)", True),
        ("from linlab import plots as p", True),
        ("from linlab.plots import qq", True),
        ("table.plot.scatter('x', 'y')", True),
        ("table['x'].hist()", True),
        ("import matplotlib", True),
        ("from scipy.stats import t", True),
        ("linlab.shapiro_wilk(fit)", True),
        ("linlab.demos.draw_cloud()", True),
    ],
)
def test_the_guess_follows_the_code(code, is_needed):
    assert on_demand.are_needed(on_demand.modules(["linlab"]), code) is is_needed


def test_what_the_assignment_imports_is_not_loaded_again():
    assert not on_demand.are_needed(on_demand.modules(["linlab", "scipy.stats"]), "import scipy")
    assert not on_demand.are_needed(on_demand.modules(["numpy"]), "plt.plot(x)")


def test_a_classmates_plot_does_not_change_what_a_notebook_finds():
    with Sandbox() as sandbox:
        found = [reply_to(sandbox, LOADED, code)["result"]["text/plain"] for code in ("", PLOT, "")]
    assert found == [str([False] * 3), str([True] * 3), str([False] * 3)]


def test_a_wrong_guess_changes_no_result(sandbox):
    for source in (PLOT, RANDOM, "from scipy import stats\nfloat(stats.norm.rvs())"):
        foreseen, unforeseen = (reply_to(sandbox, source, code) for code in (PLOT, ""))
        assert foreseen["result"] == unforeseen["result"]
        for reply in (foreseen, unforeseen):
            pictures = [out for out in reply["outputs"] if "image/png" in out.get("data", {})]
            assert len(pictures) == (source == PLOT)


@pytest.mark.parametrize("code", ["", PLOT])
def test_a_child_of_either_parent_is_confined_and_has_only_its_socket(sandbox, code):
    with Session(sandbox, {}, "seed", code) as session:
        for source in ("import socket\nsocket.socket()", f"open({__file__!r})", "open('../log')"):
            reply = session.run({"source": source, "name": "<cell 1>"})
            assert reply["error"]["name"] == "PermissionError"
        pid = session.run({"source": "import os\nos.getpid()", "name": "<cell 2>"})["result"]
        assert psutil.Process(int(pid["text/plain"])).num_fds() == 4
