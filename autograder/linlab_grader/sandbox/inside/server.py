"""The loop in a child: takes the judge's requests one at a time, and signs each reply."""

import _thread
import builtins
import json
import marshal
import math
import pickle
import socket
import sys
import threading
import unittest
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import Any

from linlab.execution import statements
from linlab.execution.history import History
from linlab_grader.limits import Limits
from linlab_grader.sandbox import selftest, wire
from linlab_grader.sandbox.inside import errors, figures, patches, running, seeds, warm
from linlab_grader.sandbox.inside.running import Message, Runner

# Those of these that are loaded are kept from being patched.
TESTS_RELY_ON = ("numpy", "numpy.linalg", "numpy.testing", "pandas.testing", "nose.tools", "pytest")


class Server:
    """Made once, in the parent. `serve` is called in each child."""

    def __init__(
        self,
        limits: Limits,
        preload: Sequence[str],
        attributes: Sequence[str],
        on_import: Callable[[str], None] = lambda module: None,
    ) -> None:
        self.runner = Runner(limits, uses_linlab="linlab" in preload)
        warm.warm_up(preload, on_import)
        if self.runner.answering:
            self.runner.answering.rehearse()
        seeds.install()
        # Found now, since in a child the search would copy every page that holds a module's name.
        self.runner.own_modules = [name for name in sys.modules if name.startswith("linlab_grader")]
        self.encode = json.JSONEncoder(separators=(",", ":"), default=lambda _: None).encode
        self._preload, self._attributes = preload, attributes
        self._guard_what_is_loaded()

    def load_more(self, modules: Sequence[str]) -> None:
        warm.warm_up(modules, lambda module: None)
        self._guard_what_is_loaded()

    def _guard_what_is_loaded(self) -> None:
        figures.keep_backend()
        preload, attributes = self._preload, self._attributes
        own = (Server, Runner, History, sys.modules[__name__], running, wire, errors, statements)
        loaded = [sys.modules[name] for name in TESTS_RELY_ON if name in sys.modules]
        imported = [sys.modules[name] for name in preload if attributes and name in sys.modules]
        self.undo_patches = patches.undoer(
            [
                *((owner, None) for owner in (*own, marshal, json.encoder, json.JSONEncoder)),
                *(self.runner.answering.code if self.runner.answering else ()),
                (sys, ("setprofile", "getprofile", "settrace")),
                (threading, ("_profile_hook", "_sys")),
            ],
            [
                *((owner, None) for owner in (builtins, math, json, unittest.TestCase, *loaded)),
                *patches.holders(imported, frozenset(attributes)),
            ],
        )

    def serve(
        self, connection: socket.socket, progress: memoryview, readable: Sequence[str] | None
    ) -> None:
        """Until the judge leaves. `readable` is None if this process is not confined."""
        receive, send = connection.recv, connection.sendall
        load, undo, runner, outputs = (
            pickle.loads,
            self.undo_patches,
            self.runner,
            self.runner.outputs,
        )
        send(b"\0")
        key = wire.read_request(receive)
        request_tag = b""

        def reply(message: Message) -> None:
            send(wire.reply_frame(self.encode(message).encode(), request_tag, key))

        def reach(statement: int) -> None:
            progress[1] = statement

        def serve_until_resumed() -> Any:
            """Returns what the judge has to tell the check that a cell is paused in."""
            nonlocal request_tag
            while True:
                payload = wire.read_request(receive)
                runner.report_patches(undo())
                request, request_tag = load(payload), wire.tag(payload, key)
                progress[1], progress[0] = 0, request["number"]
                if "seed" in request:
                    runner.settle_in(request, readable)
                match request["do"]:
                    case "resume":
                        return request["told"]
                    case "probe":
                        answer: Message = {"breaches": selftest.probe(*request["targets"])}
                    case "cell":
                        answer = runner.run_cell(request, reach, undo)
                    case _:
                        answer = runner.answer(request)
                runner.report_patches(undo())
                if "answer" in request and runner.answering:
                    answer["answer"] = runner.answering.at_hand(request["answer"])
                reply(answer | {"events": outputs.events})
                outputs.events = []

        def checks() -> Generator[Any, tuple[str, str | None], None]:
            """A generator, since a function's closure would hand the key to the student's code."""
            told: Any = None
            main_thread = _thread.get_ident()
            while True:
                question, told = (yield told), []
                if runner.judging[0] or _thread.get_ident() != main_thread:
                    continue
                if runner.cell["told"]:
                    told = runner.cell["told"].pop(0)
                elif runner.cell["outputs"]:  # or this is a replay, which asks nothing
                    runner.report_patches(undo())
                    events, outputs.events = outputs.events, []
                    reply({"check": question, "reached": runner.cell["reached"]})
                    told = serve_until_resumed()
                    outputs.events = events

        if runner.answering:
            runner.answering.send_checks_to(_caller_of(checks()))
        with suppress(EOFError):
            serve_until_resumed()


def _caller_of(checks: Any) -> Callable[[str, str | None], Any]:
    def ask(student: str, exercise: str | None) -> Any:
        # It is running if an answer that is being judged calls a check itself.
        return [] if checks.gi_running else checks.send((student, exercise))

    next(checks)
    return ask
