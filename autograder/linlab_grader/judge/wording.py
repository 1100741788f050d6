"""What students and instructors are told about limits reached and actions refused."""

from linlab_grader.sandbox import Limits
from linlab_grader.sandbox.errors import Cause

# Each completes "The cell for slope ..."; the flag says whether the instructor should look.
EVENTS = {
    "output": ("printed or drew more than is kept, so its output was cut", False),
    "shell": ("has shell commands, which were skipped", False),
    "input": ("asks for keyboard input, and there is none when a notebook is graded", False),
    "exit": ("calls exit(), so the rest of it did not run", False),
    "import": ("imports {}, which is not installed where notebooks are graded", True),
    "memory": ("asked for more memory than is allowed", False),
    "process": ("tried to start a process, which was refused", False),
    "network": ("tried to use the network, which was refused", False),
    "signal": ("tried to send a signal, which was refused", True),
    "read": ("tried to read {}, which was refused", True),
    "write": ("tried to change {}, outside its own folder, which was refused", True),
    "refused": ("tried something that the sandbox refuses ({})", False),
    "internals": ("reached into the interpreter with {}, which was refused", True),
    "patch": ("replaced {}, which was put back", True),
    "barred": ("runs {}, which is barred in that exercise", False),
}


def stopped(cause: Cause, limits: Limits, seconds: float) -> str:
    """Completes "The cell ..."."""
    return {
        "time": f"was stopped after {seconds:g} s: it may loop or wait for ever",
        "memory": f"was stopped for using more than {limits.memory_mb:g} MB of memory",
        "disk": f"was stopped for writing more than {limits.disk_mb:g} MB of files",
        "files": f"was stopped for making or opening more than {limits.files:g} files or folders",
        "threads": f"was stopped for running more than {limits.threads:g} threads",
        "ended": "ended Python, by exiting or by crashing it",
        "garbled": "was stopped for interfering with the grader's connection",
        "reply": f"was stopped for giving a result of more than {limits.answer_mb:g} MB",
        "budget": "was not run: the notebook had used up all of its time",
    }[cause]
