"""The clean parent: warms Python once, then forks a child for each connection.

It never reads a request, so no solution, check or submission is ever in its memory. A child
lives as long as the connection that asked for it, and the parent as long as the grader.
At the first connection to its second socket it forks a second parent, which loads what
`on_demand` names and serves that socket.
"""

import ctypes
import gc
import json
import os
import resource
import selectors
import signal
import socket
import sys
import tempfile
import traceback
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any, NoReturn, cast

from linlab_grader.limits import MB, Limits
from linlab_grader.sandbox import folders, on_demand, progress

if TYPE_CHECKING:
    from linlab_grader.sandbox.confinement import Confinement

# Room above these limits, so that the cell that passes one is the one that is stopped.
SPARE_MEMORY, SPARE_FILES = 256 * MB, 20
CHILD_SOCKET = 3
REAP_SECONDS = 0.05  # between looks at children that are dying
PR_SET_PDEATHSIG = 1
MADV_COLLAPSE, HUGE_PAGE = 25, 2**21

_prctl, _madvise = ctypes.CDLL(None).prctl, ctypes.CDLL(None).madvise


class Parent:
    def __init__(self, setup: dict[str, Any]) -> None:
        self.root, self.limits = Path(setup["root"]), Limits(**setup["limits"])
        self.listener, self.second = (socket.socket(fileno=each) for each in setup["listeners"])
        self.on_demand = on_demand.modules(setup["preload"])
        self.second_parent: int | None = None
        self.selector = selectors.PollSelector()  # which a fork does not share, as it does epoll
        self.folders: dict[int, Path] = {}  # of every child not yet reaped
        self.killed: list[int] = []
        self.confinement: Confinement | None = None
        self.readable: tuple[str, ...] | None = None
        if setup["confined"]:
            try:
                from linlab_grader.sandbox import confinement

                hidden, data = (list(map(Path, setup[key])) for key in ("hidden", "readable"))
                abi = setup["landlock_abi"]
                self.confinement = confinement.Confinement(self.root, hidden, data, abi)
                self.readable = tuple(f"{path}/" for path in self.confinement.files.readable)
            except Exception as error:
                raise SystemExit(getattr(error, "reason", None) or str(error)) from error
        from linlab_grader.sandbox.inside.server import Server

        self.server = Server(
            self.limits, setup["preload"], setup["attributes"], partial(_stay_forkable, setup)
        )
        self.selector.register(self.second, selectors.EVENT_READ)

    def serve(self) -> NoReturn:
        gc.freeze()  # or each child's first collection would copy every page of the heap
        _use_huge_pages()
        self.selector.register(self.listener, selectors.EVENT_READ)
        spare = self._start_child()  # so that no judge waits while one is forked and confined
        while True:
            for key, _ in self.selector.select(REAP_SECONDS if self.killed else None):
                if key.fileobj is self.listener:
                    self._lend(*spare, self.listener.accept()[0])
                    spare = self._start_child()
                elif key.fileobj is self.second:
                    self._start_second_parent(spare[1])
                else:  # whoever asked for this child has finished, or died
                    self.selector.unregister(key.fileobj)
                    key.data[1].close()
                    os.kill(key.data[0], signal.SIGKILL)
                    self.killed.append(key.data[0])
            self.killed = [pid for pid in self.killed if not self._reap(pid, os.WNOHANG)]

    def close(self) -> None:
        if self.second_parent is not None:
            os.kill(self.second_parent, signal.SIGTERM)
            os.waitpid(self.second_parent, 0)
        for pid in list(self.folders):
            os.kill(pid, signal.SIGKILL)
            self._reap(pid, 0)

    def _start_second_parent(self, spare: socket.socket) -> None:
        self.selector.unregister(self.second)
        # Or it might be told to end while it still takes the first parent's children for its own.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        first, pid = os.getpid(), os.fork()
        if pid:
            self.second_parent = pid
        else:
            self.folders, self.killed = {}, []
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
        if pid:
            self.second.close()
            return
        _prctl(PR_SET_PDEATHSIG, signal.SIGKILL.value)
        if os.getppid() != first:
            os._exit(1)
        for key in list(self.selector.get_map().values()):
            cast(socket.socket, self.selector.unregister(key.fileobj).fileobj).close()
        spare.close()
        self.listener = self.second
        self.server.load_more(self.on_demand)
        self.serve()

    def _start_child(self) -> tuple[int, socket.socket]:
        folder = Path(tempfile.mkdtemp(dir=self.root, prefix="work-"))
        ours, theirs = socket.socketpair()
        parent = os.getpid()
        if (pid := os.fork()) == 0:
            self._become_child(theirs, folder, parent)
        self.folders[pid] = folder
        theirs.close()
        return pid, ours

    def _lend(self, pid: int, connection: socket.socket, lease: socket.socket) -> None:
        self.selector.register(lease, selectors.EVENT_READ, (pid, lease))
        with connection, suppress(OSError):
            about = json.dumps({"pid": pid, "folder": str(self.folders[pid])}).encode()
            socket.send_fds(lease, [about], [connection.fileno()])

    def _reap(self, pid: int, options: int) -> bool:
        """A child is reaped only here, so its pid cannot pass to another process before."""
        if os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT | options) is None:
            return False
        folder = self.folders.pop(pid)  # first, since `close` may interrupt this
        os.waitpid(pid, 0)
        folders.remove_working(folder)
        return True

    def _become_child(self, connection: socket.socket, folder: Path, parent: int) -> NoReturn:
        leave = os._exit
        try:
            signal.setitimer(signal.ITIMER_REAL, 0)
            for number in (signal.SIGALRM, signal.SIGTERM):
                signal.signal(number, signal.SIG_DFL)
            os.setpgid(0, 0)  # a session of its own would get its own share of the scheduler
            reached = progress.open_for_child(folder)
            if self.confinement is not None:
                self.confinement.files.hide_secrets()
            os.dup2(connection.fileno(), CHILD_SOCKET)
            connection = socket.socket(fileno=CHILD_SOCKET)
            os.chdir(folder)
            self._limit_resources()
            _close_inherited()
            _prctl(PR_SET_PDEATHSIG, signal.SIGKILL.value)
            if self.confinement is not None:
                self.confinement.apply(folder)
        except Exception:
            connection.sendall(traceback.format_exc().encode())
        else:
            if os.getppid() == parent:
                self.server.serve(connection, reached, self.readable)
        finally:
            leave(1)

    def _limit_resources(self) -> None:
        in_use = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
        wanted = {
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_NOFILE: int(self.limits.files) + SPARE_FILES,
            resource.RLIMIT_FSIZE: int(self.limits.disk_mb * MB) + 1,
            resource.RLIMIT_AS: in_use + int(self.limits.memory_mb * MB) + SPARE_MEMORY,
        }
        for kind, value in wanted.items():
            with suppress(ValueError):  # already lower than that
                resource.setrlimit(kind, (value, value))


def _stay_forkable(setup: dict[str, Any], module: str) -> None:
    """Threads do not survive a fork. If importing `module` has started one, begin without it."""
    if len(list(Path("/proc/self/task").iterdir())) > 1:
        package = module.partition(".")[0]
        rest = [name for name in setup["preload"] if name.partition(".")[0] != package]
        if package != "linlab":
            signal.setitimer(signal.ITIMER_REAL, 0)
            again = json.dumps(setup | {"preload": rest})
            os.execv(sys.executable, [*sys.orig_argv[:4], again])


def _use_huge_pages() -> None:
    """A heap in pages of 2 MB is much quicker to fork and to free. Linux before 6.1 declines."""
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        span, rights, _, _, inode, *name = line.split()
        start, end = (int(edge, 16) for edge in span.split(b"-"))
        if rights == b"rw-p" and inode == b"0" and name in ([], [b"[heap]"]):
            for page in range(start + -start % HUGE_PAGE, end - HUGE_PAGE + 1, HUGE_PAGE):
                _madvise(ctypes.c_void_p(page), ctypes.c_size_t(HUGE_PAGE), MADV_COLLAPSE)


def _close_inherited() -> None:
    """Leave a child its socket alone: not the listener, a classmate's lease or the log."""
    null = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(null, standard)
    highest = max(int(entry.name) for entry in Path("/proc/self/fd").iterdir())
    os.closerange(CHILD_SOCKET + 1, highest + 1)


def main() -> NoReturn:
    setup = json.loads(sys.argv[1] if sys.argv[1:] else sys.stdin.read())
    parent, first = None, os.getpid()

    def leave(last_words: str) -> NoReturn:
        # Not by an exception, which whatever a signal interrupts could swallow.
        signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGTERM, signal.SIGALRM))
        try:
            if parent is not None:
                parent.close()
            # Or the grader does it, having read the log.
            if os.getpid() == first and os.getppid() != setup["grader"]:
                folders.remove(Path(setup["root"]))
            os.write(2, last_words.encode(errors="replace"))
        finally:
            os._exit(0)

    def on_signal(number: int, frame: FrameType | None) -> None:
        if number == signal.SIGTERM or os.getppid() != setup["grader"]:
            leave("it was told to")

    signal.signal(signal.SIGTERM, on_signal)
    signal.signal(signal.SIGALRM, on_signal)
    signal.setitimer(signal.ITIMER_REAL, 0.1, 0.1)
    gc.disable()  # collecting during the imports would only slow them down
    try:
        parent = Parent(setup)
        parent.serve()
    except SystemExit as refusal:
        leave(str(refusal))
    except Exception:
        leave(traceback.format_exc())


if __name__ == "__main__":
    main()
