"""The sandbox as the kernel that runs a notebook's steps."""

import errno
from collections.abc import Callable, Collection, Sequence

from linlab.execution.order import STOPPED, Failure
from linlab.execution.steps import Step
from linlab_grader.judge import obstacles, outputs
from linlab_grader.judge.outputs import Output
from linlab_grader.judge.session import Message, Session
from linlab_grader.judge.wording import Topic
from linlab_grader.notes import Note
from linlab_grader.sandbox import Sandbox
from linlab_grader.sandbox.errors import Stopped


class SandboxKernel:
    """`request_for` gives the request that runs a step, under a name for tracebacks.

    The student is to write the `written_modules`, so the grader does not lack one that is missing.
    """

    def __init__(
        self,
        session: Session,
        sandbox: Sandbox,
        exercises: Collection[str],
        request_for: Callable[[Step, str], Message],
        notebook_is_newer: bool,
        written_modules: Collection[str],
    ) -> None:
        self.session, self._sandbox, self._exercises = session, sandbox, exercises
        self._request_for, self._notebook_is_newer = request_for, notebook_is_newer
        self._written_modules = written_modules
        self._cleaner = outputs.Cleaner(sandbox.limits)
        self._count = 0
        self._skipped_shell = ""  # the latest such cell, as an obstacle
        self.student: str | None = None  # the id that the notebook says it has opened
        self.outputs: dict[Step, list[Output]] = {}
        self.notes: list[Note] = []
        self.changed: dict[str, frozenset[str]] = {}  # by a cell's id: see `Execution`
        # What the grader lacked, as a sentence: for a cell, and for the calls of an answer.
        self.cell_obstacles: dict[Step, str] = {}
        self.answer_obstacles: dict[str, str] = {}

    def run(self, step: Step, start: int, keep: Sequence[str]) -> Failure | None:
        self._count += 1
        subject = f"The {'added ' if step.added else ''}cell {step.title}"
        topic = Topic(self.notes, subject, step.name if step.name in self._exercises else None)
        made, error, statement = self._execute(step, start, keep, topic)
        earlier = self.outputs.get(step, []) if start else []
        if error is not None:
            made = [*(out for out in made if out["output_type"] != "execute_result"), error]
        self.outputs[step] = [out for out in earlier if out["output_type"] != "error"] + made
        if "shell" in topic.events:
            self._skipped_shell = f"{subject} {obstacles.SHELL}"
            if topic.events["shell"]:  # what it assigned is not what it would be at home
                self.cell_obstacles[step] = self._skipped_shell
        if error is None:
            if step.test and any(output.get("name") == "stderr" for output in made):
                topic.tell("stderr")
            return None
        name, message = error["ename"], error["evalue"]
        lack = self.note_failure(topic, name, message)
        if name == "SyntaxError" and not step.test:
            line = "".join(error["traceback"][-2:-1]).partition(": ")[2]
            lack = obstacles.newer_syntax(step, line, self._notebook_is_newer)
        elif step.saved_count and not step.saved_error:
            lack = lack or obstacles.limit(name, topic.events, topic.stopped_for)
        cause = lack and f"{subject} {lack}"
        if "shell" in topic.events or name == "FileNotFoundError":
            cause = cause or self._skipped_shell
        if cause and name not in (step.saved_error, "NotImplementedError"):  # or it failed at home
            self.cell_obstacles[step] = cause
        return Failure(name, message, statement)

    def fingerprints(self, names: Sequence[str]) -> list[str]:
        if len(names) == 1 and (sent := self.sent_with_cell(names[0])):
            return [sent[1]]
        try:
            given = self.session.ask({"do": "fingerprints", "names": list(names)}).get("found")
        except Stopped:
            given = None
        if not isinstance(given, list) or len(given) != len(names):
            return ["unknown"] * len(names)
        return [str(each)[:100] for each in given]

    def sent_with_cell(self, name: str) -> tuple[object, str] | None:
        """An answer's reply and fingerprint, if they came with its cell and nothing ran since."""
        match self.session.latest:
            case {"answer": [str(sent), reply, str(fingerprint)]} if sent == name:
                return reply, fingerprint[:100]
        return None

    def note_stop(self, topic: Topic, stopped: Stopped) -> str:
        return topic.note_stop(stopped, self._sandbox.limits, self.session.allowance)

    def note_failure(self, topic: Topic, name: str, message: str) -> str | None:
        """Returns what the grader lacks, if that is the cause."""
        if message.startswith(f"[Errno {errno.ENOSPC}]"):
            self._sandbox.check_space()
        if message.removeprefix("No module named ").strip("'") in self._written_modules:
            return None
        topic.note_failure(name, message)
        return obstacles.obstacle(name, " ".join(message.split())[:200], topic.events)

    def _execute(
        self, step: Step, start: int, keep: Sequence[str], topic: Topic
    ) -> tuple[list[Output], Output | None, int]:
        """The cell's outputs, its error, and how many of its statements had finished."""
        try:
            request = self._request_for(step, step.name or str(self._count))
        except SyntaxError as error:
            text = f"The test {step.name} is not valid Python."
            self.notes.append(Note(text, for_student=False, attention=True))
            return [], outputs.error("SyntaxError", error.msg), 0
        request = request | {"start": start, "keep": list(keep), "count": step.saved_count}
        if step.name in self._exercises:
            request["answer"] = step.name
        try:
            reply = self.session.run(request, extra=step.added)
        except Stopped as stopped:
            fate = self.note_stop(topic, stopped)
            return [], outputs.error(STOPPED, f"this cell {fate}"), stopped.statement
        if isinstance(student := reply.get("student"), str):
            self.student = student[:1000]
        if isinstance(changed := reply.get("changed"), list) and changed:
            earlier = self.changed.get(step.name, frozenset())
            self.changed[step.name] = earlier.union(str(name)[:200] for name in changed[:1000])
        made = self._cleaner.clean(reply, self._count)
        topic.note_events(reply)
        if "output" in topic.events or self._cleaner.cut:
            topic.tell("output")
            made.append(outputs.stream("stdout", "\n" + outputs.CUT))
        reached = reply.get("reached")
        statement = min(max(reached, start), len(step.source)) if type(reached) is int else start
        return made, outputs.failure(reply.get("error")), statement
