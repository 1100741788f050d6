"""The grader's end of one child. Nothing that comes from the child is trusted."""

import json
import pickle
import re
import secrets
import socket
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from linlab_grader.limits import MB, Limits
from linlab_grader.sandbox import progress, wire
from linlab_grader.sandbox.errors import SandboxError, Stopped
from linlab_grader.sandbox.folders import Layout
from linlab_grader.sandbox.meter import Meter

TICK = 0.05  # seconds between two looks at a child that is at work
# A child that gets neither a processor nor sleep for this many times its allowance is stuck.
PATIENCE = 100
START_SECONDS = 60
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")


class Child:
    def __init__(
        self,
        connection: socket.socket,
        pid: int,
        folder: Path,
        limits: Limits,
        release: Callable[[], None],
    ) -> None:
        """`release` ends the process and removes its folder."""
        self.folder = folder
        self.working = Path()  # within `folder`
        self.seconds = 0.0  # used so far
        self._connection, self._pid, self._limits, self._release = connection, pid, limits, release
        self._key = secrets.token_bytes(32)
        self._requests = 0
        self._received = bytearray()
        self._meter: Meter | None = None  # once it has started
        connection.settimeout(TICK)

    def start(self, files: Mapping[str, bytes], layout: Layout) -> None:
        """Fill the working folder, and give the child its key."""
        try:
            self.working = layout.working
            (self.folder / layout.working).mkdir(parents=True, exist_ok=True)
            for link, target in layout.links:
                (self.folder / link).parent.mkdir(parents=True, exist_ok=True)
                with suppress(OSError):  # Windows may allow no links; absolute paths still work
                    (self.folder / link).symlink_to(target)
            for name, content in files.items():
                path = self.folder / layout.working / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            self._connection.settimeout(START_SECONDS)
            # The child says nothing more until it is asked; a traceback, if it failed to start.
            greeting = self._connection.recv(2**16)
            if greeting != b"\0":
                reason = greeting.decode(errors="replace").strip().rpartition("\n")[2]
                raise OSError(reason or "it died")
            self._connection.sendall(wire.request_frame(self._key))
            self._connection.settimeout(TICK)
            self._meter = Meter(self._pid, self.folder, self._limits)
        except (OSError, psutil.Error) as error:
            self.close()
            raise SandboxError(f"A process for a student's code did not start: {error}.") from error

    def close(self) -> None:
        self._connection.close()
        if self._meter is not None:
            self._meter.close()
        self._release()

    def ask(self, request: dict[str, Any], seconds: float) -> dict[str, Any]:
        """The child's reply. If it fails to give one within the limits: `Stopped`; close it."""
        self._requests += 1
        payload = pickle.dumps(request | {"number": self._requests})
        request_tag = wire.tag(payload, self._key)
        unsent = memoryview(wire.request_frame(payload))
        allowed = self.seconds + seconds
        looked = time.monotonic()
        ticks_left = PATIENCE * seconds / TICK
        while True:
            try:
                unsent = self._exchange(unsent)
                if (reply := self._take_reply(request_tag)) is not None:
                    self._measure(float("inf"))
                    return reply
                if time.monotonic() - looked >= TICK:
                    # One tick at most, however long it was: the grader itself may have been paused.
                    ticks_left -= 1
                    self._measure(allowed if ticks_left > 0 else -1, TICK)
                    looked = time.monotonic()
            except Stopped as stopped:
                statement = progress.statement_reached(self.folder, self._requests)
                raise Stopped(stopped.cause, statement) from None

    def _exchange(self, unsent: memoryview) -> memoryview:
        try:
            if unsent and (unsent := unsent[self._connection.send(unsent) :]):
                return unsent
            if not (piece := self._connection.recv(2**16)):
                raise Stopped("ended")
            self._received += piece
        except TimeoutError:
            pass
        except OSError:
            raise Stopped("ended") from None
        return unsent

    def _measure(self, allowed: float, waited: float = 0.0) -> None:
        assert self._meter is not None
        used, passed = self._meter.sample(waited)
        self.seconds += used
        if passed or self.seconds > allowed:
            raise Stopped(passed or "time")

    def _take_reply(self, request_tag: bytes) -> dict[str, Any] | None:
        start = wire.REPLY_HEADER.size
        if len(self._received) < start:
            return None
        answered, reply_tag, size = wire.REPLY_HEADER.unpack_from(self._received)
        if answered != request_tag:
            raise Stopped("garbled")
        if size > self._limits.answer_mb * MB:
            raise Stopped("reply")
        if len(self._received) < start + size:
            return None
        payload = self._received[start : start + size]
        del self._received[: start + size]
        if reply_tag != wire.tag(payload, self._key + request_tag):
            raise Stopped("garbled")
        return _parse(payload)


def _parse(payload: bytearray) -> dict[str, Any]:
    try:
        reply = json.loads(payload.decode("ascii"))
        if _SURROGATE.search(payload):  # half a pair could not be written to any file
            reply = json.loads(json.dumps(reply, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        raise Stopped("garbled") from None
    if not isinstance(reply, dict):
        raise Stopped("garbled")
    return reply
