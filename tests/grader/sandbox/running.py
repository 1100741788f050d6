"""Running code in a sandbox, for tests."""

import time
from pathlib import Path

import psutil

from linlab_grader.judge.session import Session


def run(sandbox, *sources, seed="seed"):
    """The reply to the last of these cells, run in one new session."""
    with Session(sandbox, {}, seed) as session:
        return [session.run({"source": source, "name": "<cell 1>"}) for source in sources][-1]


def value(sandbox, *sources, seed="seed"):
    reply = run(sandbox, *sources, seed=seed)
    assert reply["error"] is None, reply["error"]
    return reply["result"]["text/plain"]


def error(sandbox, source):
    return (run(sandbox, source)["error"] or {}).get("name")


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return outcome


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def snapshot(path: Path):
    found = path.stat()
    return path.read_bytes(), found.st_mode, found.st_mtime_ns
