"""Starts the clean parent, and gets children from it."""

import json
import os
import secrets
import shutil
import site
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from linlab_grader.limits import MB, Limits
from linlab_grader.sandbox import folders, on_demand, selftest
from linlab_grader.sandbox.child import START_SECONDS, Child
from linlab_grader.sandbox.errors import SandboxError, Stopped

FORKS = sys.platform == "linux"  # macOS has fork, but its system libraries do not survive it
WAYS_OUT = (
    "Grade on Linux 5.13 or later with Landlock enabled and libseccomp installed (WSL 2 or a "
    "virtual machine will do), or, if you trust every submission, use `linlab grade --no-sandbox`."
)
SOCKETS = ("socket", "second")  # of the parent, and of the one that has loaded more
LONGEST_SOCKET_FOLDER = 70  # the whole path of a Unix socket must fit in 108 bytes


class Sandbox:
    """A source of children. Any process that has this object, or a pickle of it, may ask for one.

    `hidden` folders stay unreadable even if they lie among Python's own. `landlock_abi` caps the
    Landlock version in use, to try what an older kernel would do. The modules in `preload` are
    imported once for all children; checked exercises need "linlab" among them. Their functions and
    methods of the names in `attributes` cannot be replaced. Children may read the `readable`
    folders, by the paths that would lead to them from the folder `place`.
    """

    def __init__(
        self,
        limits: Limits | None = None,
        hidden: Iterable[Path] = (),
        confined: bool = True,
        landlock_abi: int | None = None,
        *,
        preload: Iterable[str] = ("linlab",),
        attributes: Iterable[str] = (),
        readable: Iterable[Path] = (),
        place: Path | None = None,
    ) -> None:
        self._preload, self._attributes = list(preload), sorted(set(attributes))
        self._readable = [Path(path).resolve() for path in readable]
        self._layout = folders.layout(place, self._readable) if place else folders.Layout()
        self.limits, self.confined = limits or Limits(), confined
        self.hidden = tuple(Path(path).resolve() for path in hidden)
        self._owner, self._forks = os.getpid(), FORKS
        if confined and not FORKS:
            raise _refusal("only Linux has the means")
        short = not FORKS or len(os.fsencode(tempfile.gettempdir())) <= LONGEST_SOCKET_FOLDER
        self.root = Path(
            tempfile.mkdtemp(prefix="linlab-", dir=None if short else "/tmp")
        ).resolve()
        self._parent = self._start_parent(landlock_abi) if FORKS else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_parent": None, "_owner": None}

    def close(self) -> None:
        """End every child, and remove every working folder."""
        if os.getpid() != self._owner:
            return
        if self._parent is not None:
            self._parent.terminate()
            self._parent.wait()
        folders.remove(self.root)

    def verify(self) -> None:
        """Wait until the parent is warm, and prove on a real child that confinement holds."""
        if not self.confined:
            self.child({}).close()
            return
        try:
            breaches = selftest.breaches(self.child, self.root, self.hidden)
        except (SandboxError, Stopped) as error:
            raise _refusal(str(error).rstrip(".")) from error
        if breaches:
            raise _refusal(f"in the self-test it could {', '.join(breaches)}")

    def child(self, files: Mapping[str, bytes], code: str | None = "") -> Child:
        """A new child, with these files in its working folder, made ready for this code."""
        needs_more = on_demand.are_needed(on_demand.modules(self._preload), code)
        child = self._fork(SOCKETS[needs_more]) if self._forks else self._spawn(needs_more)
        child.start(files, self._layout)
        return child

    def check_alive(self, code: str | None = "") -> None:
        """Raise if the parent has died, which kills its children through no fault of theirs."""
        if self._forks:
            self.child({}, code).close()

    def check_space(self) -> None:
        """Raise if a child's complaint of a full disk is true, and so no fault of its own."""
        if shutil.disk_usage(self.root).free < self.limits.disk_mb * MB:
            raise SandboxError(f"The disk that holds {self.root.parent} is full.")

    def _start_parent(self, landlock_abi: int | None) -> "subprocess.Popen[bytes]":
        with socket.socket(socket.AF_UNIX) as first, socket.socket(socket.AF_UNIX) as second:
            for listener, name in zip((first, second), SOCKETS, strict=True):
                listener.bind(str(self.root / name))
                listener.listen(socket.SOMAXCONN)  # requests queue here until the parent is warm
            listeners = [first.fileno(), second.fileno()]
            with (self.root / "log").open("wb") as log:
                setup = {
                    "listeners": listeners,
                    "grader": os.getpid(),
                    "hidden": list(map(str, self.hidden)),
                    "readable": list(map(str, self._readable)),
                    "confined": self.confined,
                    "landlock_abi": landlock_abi,
                }
                parent = self._python("parent", setup, self.root, stderr=log, pass_fds=listeners)
        assert parent.stdin is not None
        parent.stdin.close()
        return parent

    def _python(
        self, module: str, setup: dict[str, Any], folder: Path, **options: Any
    ) -> "subprocess.Popen[bytes]":
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"linlab_grader.sandbox.{module}"],
            env=_clean_environment(self.root),
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,  # Ctrl-C is for the grader, which then ends this in order
            **options,
        )
        assert process.stdin is not None
        setup = {
            "root": str(self.root),
            "limits": asdict(self.limits),
            "preload": self._preload,
            "attributes": self._attributes,
        } | setup
        process.stdin.write(json.dumps(setup).encode() + b"\n")
        return process

    def _fork(self, name: str) -> Child:
        lease = socket.socket(socket.AF_UNIX)
        try:
            lease.connect(str(self.root / name))
            message, (descriptor,), _, _ = socket.recv_fds(lease, 4096, 1)
            about = json.loads(message)
        except (OSError, ValueError) as error:
            lease.close()
            raise SandboxError(f"The sandbox stopped: {self._last_words()}.") from error
        if sys.platform == "linux":
            with suppress(OSError):  # it runs while this process waits, so they can share a core
                os.sched_setaffinity(about["pid"], os.sched_getaffinity(0))
        connection = socket.socket(fileno=descriptor)
        return Child(connection, about["pid"], Path(about["folder"]), self.limits, lease.close)

    def _last_words(self) -> str:
        with suppress(OSError, IndexError):
            return (self.root / "log").read_text("utf-8", "replace").splitlines()[-1].rstrip(".")
        return "its parent process was killed"

    def _spawn(self, needs_more: bool) -> Child:
        """A new Python for each child, where there is no fork. It is never confined."""
        folder = Path(tempfile.mkdtemp(dir=self.root, prefix="work-"))
        token = secrets.token_hex()
        with socket.create_server(("127.0.0.1", 0)) as listener:
            setup: dict[str, Any] = {"port": listener.getsockname()[1], "token": token}
            if needs_more:
                setup["preload"] = self._preload + on_demand.modules(self._preload)
            process = self._python("unconfined_child", setup, folder, stderr=subprocess.DEVNULL)

            def release() -> None:
                with process:
                    process.kill()
                folders.remove_working(folder)

            try:
                listener.settimeout(START_SECONDS)
                connection = listener.accept()[0]
                connection.settimeout(START_SECONDS)
                with connection.makefile("rb", buffering=0) as greeting:
                    said, _, pid = greeting.readline(200).decode(errors="replace").partition(" ")
                if said != token:
                    raise OSError("another program answered")
            except OSError as error:
                release()
                raise SandboxError(f"Python did not start for a submission: {error}.") from error
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        return Child(connection, int(pid), folder, self.limits, release)


def _refusal(cause: str) -> SandboxError:
    cause = cause.removeprefix("The sandbox stopped: ")
    return SandboxError(f"Students' code cannot be confined here: {cause}. {WAYS_OUT}")


def _clean_environment(home: Path) -> dict[str, str]:
    """Where things are, and none of the instructor's other variables."""
    needed = ("LD_LIBRARY_PATH", "PYTHONHOME", "SYSTEMROOT")
    path = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    for package in ("linlab", "linlab_grader"):
        if (spec := find_spec(package)) and spec.origin:
            path.append(str(Path(spec.origin).parents[1]))
    installed = site.getsitepackages()
    return {name: os.environ[name] for name in needed if name in os.environ} | {
        "PYTHONPATH": os.pathsep.join(entry for entry in path if entry not in installed),
        "PATH": os.defpath + os.pathsep + "/sbin",
        "HOME": str(home),
        "USERPROFILE": str(home),
        # Without its cache, Matplotlib would list the machine's fonts at every run.
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache"),
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
        "TZ": "UTC",
        "NBGRADER_EXECUTION": "autograde",
        "MALLOC_ARENA_MAX": "1",
        **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    }
