"""Measures a child from outside, where its code has no say."""

# ruff: noqa: PTH116, PTH208  (this runs after every cell, and pathlib would triple its cost)

import io
import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from linlab_grader.limits import MB, Limits
from linlab_grader.sandbox import folders
from linlab_grader.sandbox.errors import Cause

LINUX = sys.platform == "linux"
ALWAYS_OPEN = 4  # the standard streams and the socket


class Meter:
    """Make it once the folder is filled: limits apply to what the child adds."""

    def __init__(self, pid: int, folder: Path, limits: Limits) -> None:
        self._process, self._folder, self._limits = psutil.Process(pid), folder, limits
        self._proc = f"/proc/{pid}"
        self._stat = io.FileIO(f"{self._proc}/stat") if LINUX else None
        self._cpu, self._memory, _ = self._read()
        self._entries, self._bytes = folders.usage(folder, sys.maxsize)

    def close(self) -> None:
        if self._stat is not None:
            self._stat.close()

    def sample(self, waited: float = 0.0) -> tuple[float, Cause | None]:
        """The seconds used since the last sample, and the limit that is passed, if one is.

        Of the `waited` seconds, none counts while the child is only waiting for a processor.
        """
        try:
            cpu, memory, threads = self._read()
            used, self._cpu = cpu - self._cpu, cpu
            if waited and (self._asleep() if LINUX else not used):
                used = max(used, waited)
            return used, self._passed(memory, threads, thorough=waited > 0)
        except (psutil.Error, OSError):
            return waited, None  # it has just died, as its socket is about to show

    def _read(self) -> tuple[float, int, int]:
        """CPU seconds, bytes of memory and threads."""
        if self._stat is None:
            process = self._process
            return sum(process.cpu_times()[:2]), process.memory_info().rss, process.num_threads()
        fields = _fields(self._stat)  # a tenth of psutil's cost, which is paid at every cell
        cpu = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
        return cpu, int(fields[20]), int(fields[17])

    def _asleep(self) -> bool:
        for thread in os.listdir(f"{self._proc}/task"):
            with suppress(OSError), io.FileIO(f"{self._proc}/task/{thread}/stat") as stat:
                if _fields(stat)[0] in (b"R", b"D"):
                    return False
        return True

    def _passed(self, memory: int, threads: int, thorough: bool) -> Cause | None:
        limits = self._limits
        if threads > limits.threads:
            return "threads"
        if memory - self._memory > limits.memory_mb * MB:
            return "memory"
        most = self._entries + int(limits.files)
        entries, size = folders.usage(self._folder, most)
        # Since Linux 6.2 the folder's size is the number of open files, and is quicker to learn.
        has_files = LINUX and (thorough or os.stat(f"{self._proc}/fd").st_size != ALWAYS_OPEN)
        opened = os.listdir(f"{self._proc}/fd") if has_files else []
        if entries > most or len(opened) > limits.files + ALWAYS_OPEN:
            return "files"
        deleted = self._deleted_bytes(opened, thorough) if has_files else 0
        return "disk" if size + deleted - self._bytes > limits.disk_mb * MB else None

    def _deleted_bytes(self, opened: list[str], thorough: bool) -> float:
        """A deleted file keeps its space while it is open or mapped."""
        sizes: dict[int, float] = {}
        for descriptor in (each for each in opened if thorough or int(each) >= ALWAYS_OPEN):
            with suppress(OSError):
                if (file := os.stat(f"{self._proc}/fd/{descriptor}")).st_nlink == 0:
                    sizes[file.st_ino] = file.st_size
        if thorough:
            for line in Path(self._proc, "maps").read_bytes().splitlines():
                if line.endswith(b"(deleted)") and bytes(self._folder) in line:
                    # Its size is out of sight, so take the most that one file can be.
                    sizes.setdefault(int(line.split()[4]), self._limits.disk_mb * MB)
        return sum(sizes.values())


def _fields(stat: io.FileIO) -> list[bytes]:
    """Those of a task's /proc stat file that follow its name."""
    return os.pread(stat.fileno(), 2048, 0).rpartition(b")")[2].split()
