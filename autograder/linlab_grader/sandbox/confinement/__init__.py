"""Shuts a forked child in: Landlock for files, seccomp for everything else. Linux only."""

import ctypes
import os
from collections.abc import Iterable
from pathlib import Path

from linlab_grader.sandbox.confinement.files import FileRules
from linlab_grader.sandbox.confinement.syscalls import compile_filter, for_this_process

PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 22, 2
CAPABILITY_VERSION, CAP_DAC_READ_SEARCH = 0x20080522, 2
BPF_INSTRUCTION_BYTES = 8

_libc = ctypes.CDLL(None, use_errno=True)


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class Confinement:
    """Prepared once in the parent, so that applying it in a child takes about a millisecond."""

    def __init__(
        self, root: Path, hidden: Iterable[Path], data: Iterable[Path], landlock_abi: int | None
    ) -> None:
        self.files = FileRules(root, hidden, data, landlock_abi)
        self._filter = compile_filter()

    def apply(self, folder: Path) -> None:
        """Confine this process, for good, to reading Python and data, and writing in `folder`."""
        _drop_capabilities()
        self.files.apply(folder)
        instructions = for_this_process(self._filter)
        program = _Program(len(instructions) // BPF_INSTRUCTION_BYTES, instructions)
        _checked(_libc.prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.byref(program), 0, 0))


def _drop_capabilities() -> None:
    # Root keeps the right to read, which Landlock overrules: Python may be in someone's home.
    header, sets = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    _checked(_libc.capget(header, sets))
    kept = sets[0] & 1 << CAP_DAC_READ_SEARCH
    _checked(_libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)))


def _checked(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
