"""One student's Python session, which outlives the children that it runs in.

When a child is stopped, the next one replays the cells so far, the guilty one only up to the
statement that ran away. The seed is the same, so the state is too.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from linlab_grader.sandbox import Sandbox
from linlab_grader.sandbox.child import Child
from linlab_grader.sandbox.errors import Stopped

Message = dict[str, Any]

SHORT_ALLOWANCE = 0.1  # of cell_seconds, once submission_seconds are spent
EXTRA_CELLS_END, EVERYTHING_ENDS = 3, 5  # in multiples of submission_seconds


@dataclass(frozen=True)
class _Step:
    request: Message
    statements: int | None = None  # how many to run; None for all
    spawned: int | None = None  # the statement that left a thread running


class Session:
    """`on_check` answers a cell's own call of `sheet.check`, given the id and the exercise.

    `code` is all that may be run, from which the sandbox guesses the libraries to have loaded.
    """

    def __init__(
        self, sandbox: Sandbox, files: Mapping[str, bytes], seed: str, code: str | None = None
    ) -> None:
        self._code = code
        self._sandbox, self._limits, self._files, self._seed = sandbox, sandbox.limits, files, seed
        self._child: Child | None = None
        self._history: list[_Step] = []
        # Two accounts, so that runaway cells cannot spend what the right ones need.
        self._useful = self._wasted = 0.0
        self.allowance = self._limits.cell_seconds  # of the latest request
        self.dropped_threads = False
        self.latest: Message = {}  # the reply to the latest request, if it has had one
        self.data: dict[str, bytes] = {}  # pickled, by id, so that a child need not draw it again
        self.on_check: Callable[[str, str | None], object] = lambda student, exercise: []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._discard_child()

    def run(self, cell: Message, extra: bool = False) -> Message:
        """Run a cell for good, or raise `Stopped`. The student added an `extra` cell."""
        # What its checks were told is kept, so that a replay need not ask again.
        request: Message = {**cell, "do": "cell", "statements": None, "outputs": True, "told": []}
        try:
            reply = self.ask(request, extra)
        except Stopped as stopped:
            if stopped.statement:
                self._history.append(_Step(request, stopped.statement))
            raise
        spawned = reply.get("spawned")
        self._history.append(_Step(request, spawned=spawned if type(spawned) is int else None))
        return reply

    def ask(self, request: Message, extra: bool = False) -> Message:
        """Put a question whose effects need not survive a restart, or raise `Stopped`."""
        try:
            return self._attempt(request, extra)
        except Stopped as stopped:
            history = self._history
            if stopped.cause == "budget" or all(step.spawned is None for step in history):
                raise
            # The guilty one may be a thread that an earlier cell left running.
            self._history = [
                step if step.spawned is None else _Step(step.request, step.spawned)
                for step in history
            ]
            try:
                reply = self._attempt(request, extra)
            except Stopped:
                self._history = history
                raise
            self.dropped_threads = True
            return reply

    def _attempt(self, request: Message, extra: bool) -> Message:
        self._check_budget(EXTRA_CELLS_END if extra else EVERYTHING_ENDS)
        if self._child is None:
            self._restore()
        spent = max(self._useful, self._wasted) > self._limits.submission_seconds
        self.allowance = self._limits.cell_seconds * (SHORT_ALLOWANCE if spent else 1)
        if request["do"] == "cell":
            return self._converse(request, self.allowance, extra)
        return self._send(request, self.allowance, useful=True)

    def _converse(self, request: Message, allowance: float, extra: bool) -> Message:
        """Run a cell, which pauses at each of its own checks until that is judged."""
        message, left, reached = request, allowance, 0
        while True:
            before = self._useful
            try:
                if left <= 0:
                    self._wasted += allowance
                    self._discard_child()
                    raise Stopped("time")
                reply = self._send(message, left, useful=True)
            except Stopped as stopped:
                self.allowance = allowance
                raise Stopped(stopped.cause, max(stopped.statement, reached)) from None
            left -= self._useful - before
            match reply:
                case {"check": [str(student), str() | None as exercise], "reached": int(reached)}:
                    paused = self._child
                case _:
                    return reply
            # If an answer hangs, the other questions need a child that has come this far.
            self._history.append(_Step(request, reached))
            try:
                told = self.on_check(student, exercise)
            finally:
                self._history = [step for step in self._history if step.request is not request]
            request["told"].append(told)
            if self._child is not paused:
                self._discard_child()
                return self._attempt(request, extra)
            message = {"do": "resume", "told": told}

    def _check_budget(self, multiple: float) -> None:
        if self._useful + self._wasted > multiple * self._limits.submission_seconds:
            raise Stopped("budget")

    def _restore(self) -> None:
        """Bring a new child to the state that the history describes."""
        position = 0
        while position < len(self._history):
            step = self._history[position]
            request = step.request | {"statements": step.statements, "outputs": False}
            try:
                # Twice the time, since it has been seen to end and must not fail by a hair now.
                self._send(request, 2 * self._limits.cell_seconds, useful=False)
                position += 1
            except Stopped as stopped:
                self._check_budget(EVERYTHING_ENDS)
                if step.statements == 0:  # nothing ran, so an earlier cell is at work
                    del self._history[position]
                else:
                    most = stopped.statement if step.statements is None else step.statements - 1
                    self._history[position] = replace(step, statements=min(stopped.statement, most))
                position = 0

    def _send(self, request: Message, seconds: float, useful: bool) -> Message:
        if self._child is None:
            self._child = self._sandbox.child(self._files, self._code)
            folder = str(self._child.working)
            request = request | {"seed": self._seed, "folder": folder, "data": self.data}
        child, before, self.latest = self._child, self._child.seconds, {}
        try:
            reply = self.latest = child.ask(request, seconds)
        except Stopped as stopped:
            self._wasted += max(child.seconds - before, self._limits.cell_seconds / 100)
            self._discard_child()
            if stopped.cause == "ended":
                self._sandbox.check_alive(self._code)
            raise
        if useful:
            self._useful += child.seconds - before
        else:
            self._wasted += child.seconds - before
        return reply

    def _discard_child(self) -> None:
        if self._child is not None:
            self._child.close()
            self._child = None
