"""Notice when a student's function hands its work to a library.

A barred name is a package ("statsmodels") or a function within one ("numpy.linalg.lstsq").
Watching the calls, and not the source, sees through aliases and helper functions.
"""

import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any

ONE_CALL_FITS = (
    "linlab",
    "statsmodels",
    "sklearn",
    "numpy.polyfit",
    "numpy.linalg.lstsq",
    "scipy.linalg.lstsq",
    "scipy.stats.linregress",
    "scipy.optimize.curve_fit",
    "statistics.linear_regression",
)


class BarredCall(Exception):
    """The argument is the barred name that was called."""


def call_watched(function: Callable[..., Any], arguments: tuple, barred: tuple[str, ...]) -> Any:
    """Call `function`, and raise `BarredCall` if anything that it ran is barred."""
    packages = {name for name in barred if "." not in name}
    functions: dict[str, list[str]] = {}
    for name in set(barred) - packages:
        functions.setdefault(name.rpartition(".")[2], []).append(name)
    used: list[str] = []

    def watch(frame: FrameType, event: str, _: object) -> None:
        if event != "call":
            return
        module = str(frame.f_globals.get("__name__"))
        if (package := module.partition(".")[0]) in packages:
            used.append(package)
        # Libraries put `x.var()` in a private `_var`.
        for name in functions.get(frame.f_code.co_name.lstrip("_"), ()):
            if module.startswith(name.rpartition(".")[0]):
                used.append(name)

    previous, previous_in_threads = sys.getprofile(), threading.getprofile()
    threading.setprofile(watch)
    sys.setprofile(watch)
    try:
        return function(*arguments)
    finally:
        # The interpreter itself drops the watch when an exception is raised inside it.
        interrupted = isinstance(sys.exception(), RecursionError | MemoryError | KeyboardInterrupt)
        if sys.getprofile() is not watch and not interrupted:
            used.append("sys.setprofile")
        sys.setprofile(previous)
        threading.setprofile(previous_in_threads)
        if used:
            raise BarredCall(used[0])
