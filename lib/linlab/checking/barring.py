"""Notice when a student's function hands its work to a library.

A barred name is a package ("statsmodels") or a function within one ("numpy.linalg.lstsq").
Watching the calls, and not the source, sees through aliases and helper functions. Where
linlab is barred, so is a copy of it or of the checks.
"""

import os
import sys
import threading
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from types import CodeType, FrameType
from typing import Any

from linlab.checking.copies import copy_running_in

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
# Where these packages lie, since a module's `__name__` is anyone's to change.
_FOLDERS = tuple(
    (folder + os.sep, package)
    for package in ("linlab.stats", "numpy", "pandas", "scipy", "sklearn", "statsmodels")
    if (spec := find_spec(package))
    for folder in spec.submodule_search_locations or ()
)
_INSTALLED = tuple(folder for folder, _ in _FOLDERS)
_STANDARD = os.__file__.rpartition(os.sep)[0]


class BarredCall(Exception):
    """The argument is the barred name that was called."""


def call_watched(
    function: Callable[..., Any],
    arguments: tuple,
    barred: tuple[str, ...],
    seen: dict[str, CodeType],
) -> Any:
    """Call `function`, and raise `BarredCall` if anything that it ran is barred.

    `seen` gathers the code that was looked at, which a further call need not look at again. It
    goes by name, since `id` would run the grader's audit hook.
    """
    if not barred:
        return function(*arguments)
    packages, functions = _sorted_out(barred)
    used: list[str] = []

    def watch(frame: FrameType, event: str, _: object) -> None:
        if event != "call" or seen.get((code := frame.f_code).co_qualname) is code:
            return
        seen[code.co_qualname], file = code, code.co_filename
        module = _installed_module(file) or str(frame.f_globals.get("__name__"))
        if (package := module.partition(".")[0]) in packages:
            used.append(package)
        elif "linlab" in packages and not _is_installed(file):
            used.extend(filter(None, [copy_running_in(frame)]))
        # Libraries put `x.var()` in a private `_var`.
        for name in functions.get(code.co_name.lstrip("_"), ()):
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
            seen.clear()
            raise BarredCall(used[0])


@cache
def _sorted_out(barred: tuple[str, ...]) -> tuple[set[str], dict[str, list[str]]]:
    """The barred packages, and the barred functions by their last names."""
    packages = {name for name in barred if "." not in name}
    functions: dict[str, list[str]] = {}
    for name in set(barred) - packages:
        functions.setdefault(name.rpartition(".")[2], []).append(name)
    return packages, functions


def _is_installed(file: str) -> bool:
    return file.startswith(_INSTALLED) or file.rpartition(os.sep)[0] == _STANDARD


@cache
def _installed_module(file: str) -> str | None:
    for folder, package in _FOLDERS:
        if file.startswith(folder):
            return f"{package}.{file.removeprefix(folder).replace(os.sep, '.')}"
    return None
