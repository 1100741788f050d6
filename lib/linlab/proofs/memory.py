"""What a process remembers from one proof to the next, since proofs have many parts in common.

Only the results of pure functions are kept, and work that is remembered is counted all the same.
So no verdict depends on what was checked before.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Object = TypeVar("_Object")

_MAX_ENTRIES = 16_384  # of each function or table
_MAX_WEIGHT = 200_000  # terms of polynomials, nodes of trees and the like, in all

_forgetters: list[Callable[[], None]] = []
_weight = 0


def cached(function: _Function) -> _Function:
    remembering = lru_cache(_MAX_ENTRIES)(function)
    _forgetters.append(remembering.cache_clear)
    return cast("_Function", remembering)


class _Lazy:
    def __init__(self, method: Callable[[Any], object]) -> None:
        self._method = method

    def __get__(self, owner: object, _: object = None) -> object:
        if owner is None:
            return self
        setattr(owner, self._method.__name__, value := self._method(owner))
        return value


if TYPE_CHECKING:
    lazy = cached_property
else:
    lazy = _Lazy  # without the lock that makes `cached_property` slow before Python 3.12


class Table(dict[Any, Any]):
    """For results that take more than their key to work out."""

    def __init__(self) -> None:
        _forgetters.append(self.clear)

    def keep(self, key: object, value: object) -> None:
        if len(self) >= _MAX_ENTRIES:
            self.clear()
        self[key] = value


def copied(original: _Object) -> _Object:
    """A shallow copy, at a fraction of the cost of `copy.copy`."""
    twin = object.__new__(type(original))
    twin.__dict__ = original.__dict__.copy()
    return twin


@contextmanager
def without_collecting() -> Iterator[None]:
    """A check keeps most of what it makes, and its work is bounded, so the collector can wait."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def weigh(size: int) -> None:
    """Notes the size of something that may be kept, so that large entries cannot fill memory."""
    global _weight
    _weight += size
    if _weight > _MAX_WEIGHT:
        forget()


def forget() -> None:
    global _weight
    _weight = 0
    for clear in _forgetters:
        clear()
