"""No process and no folder outlives the grader, however it ends."""

import os
import pickle
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import psutil
import pytest

from linlab_grader.judge.session import Session
from linlab_grader.sandbox import Sandbox, SandboxError
from tests.grader.sandbox.running import eventually, is_gone, value

GRADER = """
import sys
from linlab_grader.judge.session import Session
from linlab_grader.sandbox import Limits, Sandbox
STUBBORN = '''
import signal
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
    signal.signal(number, signal.SIG_IGN)
open("started", "w").close()
while True:
    signal.pause()
'''
with Sandbox(Limits(cell_seconds=600)) as sandbox, Session(sandbox, {}, "", sys.argv[1]) as session:
    print(sandbox.root, flush=True)
    session.run({"source": STUBBORN, "name": "<cell 1>"})
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "SIGKILL"])
@pytest.mark.parametrize(("code", "processes"), [("", 3), ("plt", 5)], ids=["one parent", "two"])
def test_nothing_is_left_when_the_grader_is_stopped(number, code, processes):
    with subprocess.Popen(
        [sys.executable, "-c", GRADER, code],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as grader:
        try:
            root = Path(grader.stdout.readline().strip())
            assert eventually(lambda: list(root.glob("work-*/started")))
            # The child, and each parent with its spare.
            descendants = partial(psutil.Process(grader.pid).children, recursive=True)
            assert eventually(lambda: len(descendants()) == processes)
            family = [process.pid for process in descendants()]
        finally:
            grader.send_signal(number)
    assert eventually(lambda: all(map(is_gone, family)))
    assert not root.exists()


@pytest.mark.parametrize("code", ["", "plt"], ids=["the first", "the second"])
def test_a_dead_parent_is_the_sandboxs_fault_and_not_the_students(code):
    with Sandbox() as sandbox, Session(sandbox, {}, "", code) as session:
        assert value(pickle.loads(pickle.dumps(sandbox)), "6 * 7") == "42"
        reply = session.run({"source": "import os\nos.getpid(), os.getppid()", "name": "<cell 1>"})
        child, parent = map(int, reply["result"]["text/plain"].strip("()").split(","))
        os.kill(parent, signal.SIGKILL)
        assert eventually(lambda: is_gone(child))
        with pytest.raises(SandboxError, match="The sandbox stopped"):
            session.run({"source": "1", "name": "<cell 2>"})
    assert not sandbox.root.exists()
