"""A copy of the code that serves checks, which no import by a student can reach or patch."""

import builtins
import sys
import threading
from importlib import import_module
from importlib.util import find_spec
from types import FrameType, ModuleType, SimpleNamespace
from typing import Any

from linlab_grader.sandbox.inside.audit import PREFIX

COPIED = (
    "linlab.execution.fingerprint",
    "linlab.checking.plain",
    "linlab.checking.barring",
    "linlab.checking.answers",
)


def load() -> dict[str, ModuleType]:
    """Run each module again, with its own built-ins and a snapshot of all that it imports."""
    copies: dict[str, ModuleType] = {}
    watched_threads = _watch_all_threads()

    def private_import(name: str, *arguments: Any) -> Any:
        if name == "threading":
            return watched_threads
        return copies.get(name) or SimpleNamespace(**vars(__import__(name, *arguments)))

    own_builtins = vars(builtins) | {"__import__": private_import}
    for name in COPIED:
        import_module(name)
        spec: Any = find_spec(name)
        copies[name] = copy = ModuleType(PREFIX + name)
        vars(copy)["__builtins__"] = own_builtins
        exec(spec.loader.get_code(name), vars(copy))
    own_builtins["__import__"] = __import__  # only `pickle` imports later, and needs no snapshot
    sys.getprofile = lambda: None  # the watch on barred calls keeps its findings in its closure
    return copies


def _watch_all_threads() -> SimpleNamespace:
    """`threading` for the watch on barred calls, but reaching threads that started before it."""
    current: list[Any] = [None]

    def relay(frame: FrameType, event: str, argument: object) -> None:
        if (watch := current[0]) is not None:
            watch(frame, event, argument)

    def setprofile(watch: object) -> None:
        current[0] = watch

    threading.setprofile(relay)
    own = {"setprofile": setprofile, "getprofile": lambda: current[0]}
    return SimpleNamespace(**vars(threading) | own)
