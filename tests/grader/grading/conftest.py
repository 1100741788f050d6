from contextlib import nullcontext

import pytest

from linlab_grader.grading import run
from linlab_grader.sandbox import Sandbox
from tests.grader.course import make_course


@pytest.fixture(scope="module")
def warm_sandbox():
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def course(tmp_path, monkeypatch, warm_sandbox):
    """Its runs share one real sandbox, since warming one takes longer than any of them."""
    monkeypatch.setattr(run, "Sandbox", lambda *_: nullcontext(warm_sandbox))
    return make_course(tmp_path)
