"""Which statement a child has reached, for the judge to learn after it has crashed or hung.

It is kept in a small file that the child has mapped, since a message before each statement would
wake the judge. The file lies outside the child's folder, and the judge reads it only at a stop.
"""

import mmap
import struct
from contextlib import suppress
from pathlib import Path

_FORMAT = struct.Struct("II")  # the request's number, and the statement's


def file_of(folder: Path) -> Path:
    return folder.with_name(f"progress-{folder.name}")


def open_for_child(folder: Path) -> memoryview:
    """The two numbers, to assign to. Call this before the child is confined."""
    with file_of(folder).open("w+b", buffering=0) as file:
        file.write(bytes(_FORMAT.size))
        return memoryview(mmap.mmap(file.fileno(), _FORMAT.size)).cast("I")


def statement_reached(folder: Path, request: int) -> int:
    with suppress(OSError, struct.error):
        number, statement = _FORMAT.unpack(file_of(folder).read_bytes())
        if number == request:
            return statement
    return 0
