"""Notice when a student's function hands its work to a library.

A barred name is a package ("statsmodels") or a function within one ("numpy.linalg.lstsq").
Watching the calls, and not the source, sees through aliases and helper functions. Where
linlab is barred, so is a copy of it or of the checks.
"""

import operator
import os
import sys
import threading
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from types import FrameType
from typing import Any, TypeVar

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
_LINLAB = sys.modules["linlab"].__path__[0] + os.sep
_INSTALLED = (_LINLAB, *(folder for folder, _ in _FOLDERS))
_STANDARD = os.__file__.rpartition(os.sep)[0]
_READS_ANSWERS = {f"{_LINLAB}checking{os.sep}{name}.py" for name in ("answers", "barring", "plain")}
_INTERRUPTIONS = (RecursionError, MemoryError, KeyboardInterrupt)

Caller = Callable[[Callable[[], Any]], Any]
Result = TypeVar("Result")


class BarredCall(Exception):
    """The argument is the barred name that was called."""


def call_watched(work: Callable[[Caller], Result], barred: tuple[str, ...]) -> Result:
    """Do `work`, whose argument calls a function and raises `BarredCall` if it ran what is barred.

    One watch serves all the calls, since starting one costs more than most of them.
    """
    if not barred:
        return work(operator.call)
    packages, functions = _sorted_out(barred)
    used: list[str] = []
    # What has been looked at: code by its name, and a library's globals by the line. Asking for a
    # frame's code, or for an `id`, runs the grader's audit hook, which would double the time.
    seen: dict[str | int, object] = {}

    def watch(frame: FrameType, event: str, _: object) -> None:
        if event != "call" or seen.get(line := frame.f_lineno) is frame.f_globals:
            return
        code = frame.f_code
        if is_installed := _is_installed(file := code.co_filename):
            seen[line] = frame.f_globals  # a library has one function on a line; a notebook, many
        if seen.get(code.co_qualname) is code or file in _READS_ANSWERS:
            return
        seen[code.co_qualname] = code
        module = _installed_module(file) or str(frame.f_globals.get("__name__"))
        if (package := module.partition(".")[0]) in packages:
            used.append(package)
        elif "linlab" in packages and not is_installed:
            used.extend(filter(None, [copy_running_in(frame)]))
        # Libraries put `x.var()` in a private `_var`.
        for name in functions.get(code.co_name.lstrip("_"), ()):
            if module.startswith(name.rpartition(".")[0]):
                used.append(name)

    def call(function: Callable[[], Any]) -> Any:
        if sys.getprofile() is not watch:
            sys.setprofile(watch)
        try:
            return function()
        finally:
            # The interpreter itself drops the watch when an exception is raised inside it.
            if sys.getprofile() is not watch and not isinstance(sys.exception(), _INTERRUPTIONS):
                used.append("sys.setprofile")
            if used:
                raise BarredCall(used[0])

    previous, previous_in_threads = sys.getprofile(), threading.getprofile()
    threading.setprofile(watch)
    try:
        return work(call)
    finally:
        sys.setprofile(previous)
        threading.setprofile(previous_in_threads)


@cache
def _sorted_out(barred: tuple[str, ...]) -> tuple[set[str], dict[str, list[str]]]:
    """The barred packages, and the barred functions by their last names."""
    packages = {name for name in barred if "." not in name}
    functions: dict[str, list[str]] = {}
    for name in set(barred) - packages:
        functions.setdefault(name.rpartition(".")[2], []).append(name)
    return packages, functions


@cache
def _is_installed(file: str) -> bool:
    return file.startswith(_INSTALLED) or file.rpartition(os.sep)[0] == _STANDARD


@cache
def _installed_module(file: str) -> str | None:
    for folder, package in _FOLDERS:
        if file.startswith(folder):
            return f"{package}.{file.removeprefix(folder).replace(os.sep, '.')}"
    return None
