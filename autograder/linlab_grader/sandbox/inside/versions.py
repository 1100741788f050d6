"""Tells that a module or class is unchanged, without reading its members.

Up to 3.13, CPython gives every dict a version that any change to it raises (PEP 509). Reading the
members instead takes a fifth of a notebook's time, and copies each page that holds one.
"""

import ctypes
import gc
import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

_HAS_VERSIONS = sys.implementation.name == "cpython" and sys.version_info < (3, 14)
_PLACE = object.__basicsize__ + ctypes.sizeof(ctypes.c_ssize_t)  # after the number of items
_bytes_at = (ctypes.c_char * 8).from_address  # bound now, since a cell could replace it


def version_reader(owners: Iterable[Any]) -> Callable[[], object]:
    """A built-in whose result differs from its last if a member of an owner may have changed.

    The caller must keep the owners alive.
    """
    return partial(b"".join, [_version(owner) for owner in owners]) if _HAS_VERSIONS else object


def _version(owner: Any) -> memoryview:
    members = vars(owner)
    if type(members) is not dict:  # a class shows only a proxy
        (members,) = gc.get_referents(members)
    return memoryview(_bytes_at(id(members) + _PLACE))
