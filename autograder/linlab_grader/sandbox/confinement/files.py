"""Which files a child may open, and the Landlock rules that say so."""

import ctypes
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from landlock import FSAccess, Ruleset, landlock_abi_version

import linlab
import linlab_grader

SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache"),
    *("/usr/share/zoneinfo", "/etc/localtime", "/usr/share/fonts"),
    *("/dev/urandom", "/sys/devices/system/cpu"),
)
ADDED_IN_ABI = {FSAccess.REFER: 2, FSAccess.TRUNCATE: 3, FSAccess.IOCTL_DEV: 5}
READ = FSAccess.READ_FILE | FSAccess.READ_DIR
WRITE = FSAccess.WRITE_FILE | FSAccess.TRUNCATE
# No links, pipes, sockets or devices: whatever a child leaves is safe to walk and to remove.
WORK = READ | WRITE | FSAccess.MAKE_REG | FSAccess.MAKE_DIR | FSAccess.REFER
WORK |= FSAccess.REMOVE_FILE | FSAccess.REMOVE_DIR


class FileRules:
    """A child may do only what two sets of rules both allow.

    Cutting out the secrets takes hundreds of rules, so that set is made once for all children. A
    child's own set has only a few, and keeps it out of the other working folders in `root`.
    """

    def __init__(
        self, root: Path, hidden: Iterable[Path], data: Iterable[Path], abi: int | None
    ) -> None:
        available = landlock_abi_version()
        abi = available if abi is None else min(abi, available)
        if abi < 1:
            raise OSError("this kernel has no Landlock")
        self._handled = FSAccess.all()
        for right, since in ADDED_IN_ABI.items():
            if abi < since:
                self._handled &= ~right
        roots = _library_roots()
        places = {*roots, *data}
        secrets = {path.resolve() for path in (root, *hidden, *_grader_copies(roots))}
        self.readable = sorted({part for place in places for part in _without(place, secrets)})
        # Importing lists each folder on the path, even one that has a secret somewhere below it.
        listed = {Path(entry).resolve() for entry in sys.path} & roots - set(self.readable)
        # A child reads /proc as it sets itself up, until its own rules are applied.
        shared = [*_reading([*self.readable, Path("/proc")]), (root, WORK)]
        self._shared = self._ruleset([*shared, *((p, FSAccess.READ_DIR) for p in listed - secrets)])
        self._own = _reading(part for place in places for part in _without(place, {root}))

    def hide_secrets(self) -> None:
        """Apply the shared rules. A child must then close their file, as it does all others."""
        ctypes.set_errno(0)
        self._shared.apply()

    def apply(self, folder: Path) -> None:
        ruleset = self._ruleset([(folder, WORK), *self._own])
        ruleset.apply()
        os.close(ruleset._fd)  # `landlock` leaves it open

    def _ruleset(self, rules: Iterable[tuple[Path, FSAccess]]) -> Ruleset:
        ctypes.set_errno(0)  # `landlock` takes any errno left by an earlier call for its own
        ruleset = Ruleset(self._handled)
        for path, rights in (*rules, (Path(os.devnull), FSAccess.READ_FILE | WRITE)):
            with suppress(FileNotFoundError, PermissionError):
                ruleset.allow(path, rules=rights & self._handled)
        return ruleset


def _reading(paths: Iterable[Path]) -> list[tuple[Path, FSAccess]]:
    return [(path, READ if path.is_dir() else FSAccess.READ_FILE) for path in paths]


def _library_roots() -> set[Path]:
    """Python, its packages, linlab and shared libraries. Not sys.path: a checkout is on it."""
    prefixes = (sys.prefix, sys.base_prefix, sys.base_exec_prefix)
    places = [
        *SYSTEM,
        *os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep),
        *(f"{prefix}/{part}" for prefix in prefixes for part in ("lib", "share/zoneinfo")),
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib")),
        *site.getsitepackages(),
        *(entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))),
        *linlab.__path__,
    ]
    paths = filter(Path.is_absolute, map(Path, places))
    return {path.resolve() for path in paths if os.path.exists(path)}  # noqa: PTH110  (never raises)


def _grader_copies(roots: set[Path]) -> Iterator[Path]:
    """This package, and any other install of it within reach: a wheel holds the solutions."""
    package = Path(linlab_grader.__path__[0])
    yield package.parents[1] if package.parent.name == "autograder" else package  # or its checkout
    for root in filter(Path.is_dir, roots):
        for pattern in ("linlab_grader", "python*/*-packages/linlab_grader"):
            yield from root.glob(pattern)


def _without(path: Path, secrets: set[Path]) -> Iterator[Path]:
    """Cover `path` except the secrets in it. Landlock can only allow, so name their siblings."""
    if path in secrets:
        return
    if not any(path in secret.parents for secret in secrets):
        yield path
        return
    for entry in path.iterdir():
        if not entry.is_symlink():  # a rule on a link would open whatever it points to
            yield from _without(entry, secrets)
