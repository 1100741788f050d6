"""Undoes a student's replacement of library functions, which would make tests meaningless."""

from collections.abc import Callable, Container, Iterable, Iterator
from itertools import repeat
from operator import is_
from types import ModuleType
from typing import Any

from linlab_grader.sandbox.inside.versions import version_reader

Target = tuple[Any, Iterable[str] | None]  # a module or class, and which names; None for its code
Undo = Callable[..., list[str]]

# `_` is a cell's result, and `input` is replaced by whoever tries out code that asks.
_FREE = ("_", "input")
_IMMUTABLE = 1 << 8  # the flag of a class that is written in C
_ABSENT = object()


def undoer(own: Iterable[Target], libraries: Iterable[Target]) -> Undo:
    """A function that puts back whatever has been replaced since now, and names it.

    It takes the names that may rightly be replaced in `libraries`, which it watches as they are
    from then on, and further libraries. It looks up no global and no built-in, since those may be
    what was replaced.
    """
    every, pairwise, same, as_tuple, numbered = all, map, is_, tuple, enumerate
    assign, remove, absent = setattr, delattr, _ABSENT
    missing, entry = repeat(absent), _entry
    watched = [entry(owner, chosen) for owner, chosen in own]
    first_library = len(watched)
    watched += [entry(owner, chosen) for owner, chosen in libraries]
    verified: dict[int, object] = {}  # the version at which each was last found intact
    # Nearly always one look shows that none has changed. Those added later are not in it.
    first_modules, all_versions = len(watched), version_reader(each[0] for each in watched)
    all_verified: object = None

    def undo(rightly: Container[str] = (), modules: Iterable[ModuleType] = ()) -> list[str]:
        nonlocal all_verified
        undone, latest = [], all_versions()
        start = first_modules if latest == all_verified else 0
        doubtful = numbered(watched[start:], start)
        for at, (owner, label, look_up, names, originals, version) in doubtful:
            if (now := version()) == verified.get(at):
                continue
            if every(pairwise(same, pairwise(look_up, names, missing), originals)):
                verified[at] = now
                continue
            for name, original in pairwise(lambda *pair: pair, names, originals):
                if look_up(name, absent) is original or (at >= first_library and name in rightly):
                    continue
                if original is absent:
                    remove(owner, name)
                else:
                    assign(owner, name, original)
                undone.append(f"{label}.{name}")
            members = as_tuple(pairwise(look_up, names, missing))
            watched[at] = owner, label, look_up, names, members, version
        all_verified = latest
        for module in modules:
            if every(module is not other[0] for other in watched):
                watched.append(entry(module, None))
        return undone

    undo()  # once for all children
    return undo


def holders(modules: Iterable[ModuleType], attributes: frozenset[str]) -> Iterator[Target]:
    """Where code of these names lies: in these modules, their submodules, or their classes."""
    found: dict[int, Any] = {id(module): module for module in modules}
    for module in list(found.values()):
        named = (vars(module).get(name) for name in attributes)
        found |= {id(each): each for each in named if isinstance(each, ModuleType)}
    for module in list(found.values()):
        classes = (value for value in vars(module).values() if issubclass(type(value), type))
        found |= {id(base): base for each in classes for base in each.__mro__}
    for owner in found.values():
        members = vars(owner)
        if isinstance(owner, type) and not owner.__flags__ & _IMMUTABLE:
            # Its methods and properties. One that it inherits can be shadowed.
            names = [
                name
                for base in owner.__mro__
                for name in vars(base).keys() & attributes
                if hasattr(type(vars(base)[name]), "__get__")
            ]
        elif isinstance(owner, ModuleType):
            names = [name for name in members.keys() & attributes if _is_code(name, members[name])]
        else:
            continue
        if names:
            yield owner, set(names)


def _entry(owner: Any, chosen: Iterable[str] | None) -> tuple:
    now = vars(owner)
    names = tuple(chosen or (name for name, value in now.items() if _is_code(name, value)))
    label = owner.__name__.removeprefix("served.")
    originals = tuple(now.get(name, _ABSENT) for name in names)
    return owner, label, now.get, names, originals, version_reader([owner])


def _is_code(name: str, value: object) -> bool:
    return name not in _FREE and (callable(value) or isinstance(value, ModuleType | staticmethod))
