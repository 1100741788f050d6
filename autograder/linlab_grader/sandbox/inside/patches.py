"""Undoes a student's replacement of library functions, which would make tests meaningless."""

from collections.abc import Callable, Iterable
from itertools import repeat
from operator import is_
from types import ModuleType
from typing import Any

Target = tuple[Any, Iterable[str] | None]  # a module or class, and which names; None for its code


def undoer(targets: Iterable[Target]) -> Callable[[], list[str]]:
    """A function that puts back whatever has been replaced since now, and names it.

    It is a closure that looks up no global and no built-in, since those may be what was replaced.
    """
    every, pairwise, same, assign, missing = all, map, is_, setattr, repeat(object())
    watched = []
    for owner, chosen in targets:
        now = vars(owner)
        names = tuple(chosen or (name for name, value in now.items() if _is_code(name, value)))
        label = owner.__name__.removeprefix("served.")
        watched.append((owner, label, now.get, names, tuple(now[name] for name in names)))

    def undo() -> list[str]:
        undone = []
        for owner, label, look_up, names, originals in watched:
            if not every(pairwise(same, pairwise(look_up, names, missing), originals)):
                for name, original in pairwise(lambda *pair: pair, names, originals):
                    if look_up(name, missing) is not original:
                        assign(owner, name, original)
                        undone.append(f"{label}.{name}")
        return undone

    return undo


def _is_code(name: str, value: object) -> bool:
    return name != "_" and (callable(value) or isinstance(value, ModuleType | staticmethod))
