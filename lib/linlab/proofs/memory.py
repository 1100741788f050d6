"""What a process remembers from one proof to the next, since proofs have many parts in common.

Only the results of pure functions are kept, and work that is remembered is counted all the same.
So no verdict depends on what was checked before.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])

_MAX_ENTRIES = 16_384  # of each function or table
_MAX_WEIGHT = 200_000  # terms of polynomials, nodes of trees and the like, in all

_forgetters: list[Callable[[], None]] = []
_weight = 0


def cached(function: _Function) -> _Function:
    remembering = lru_cache(_MAX_ENTRIES)(function)
    _forgetters.append(remembering.cache_clear)
    return cast("_Function", remembering)


class Table(dict[Any, Any]):
    """For results that take more than their key to work out."""

    def __init__(self) -> None:
        _forgetters.append(self.clear)

    def keep(self, key: object, value: object) -> None:
        if len(self) >= _MAX_ENTRIES:
            self.clear()
        self[key] = value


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
