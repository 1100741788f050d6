"""The checks' questions, put to the sandbox."""

from collections.abc import Sequence
from copy import deepcopy

from linlab.checking import Reply, normalise_id
from linlab_grader.judge.kernel import SandboxKernel
from linlab_grader.judge.session import Message
from linlab_grader.judge.wording import Topic
from linlab_grader.sandbox.errors import Stopped


class SandboxAnswers:
    def __init__(self, kernel: SandboxKernel) -> None:
        self._kernel = kernel

    @property
    def student(self) -> str | None:
        claimed = self._kernel.student
        return None if claimed is None else normalise_id(claimed)

    def value(self, name: str) -> Reply:
        if sent := self._kernel.sent_with_cell(name):
            return Reply.parse(sent[0])
        return self._ask({"do": "value", "name": name}, 1)[0]

    def call(self, name: str, inputs: list[tuple], barred: tuple[str, ...]) -> list[Reply]:
        # No two calls may share an object. In a child, copying would be slowed by its watch.
        copies = list(map(deepcopy, inputs))
        request = {"do": "call", "name": name, "inputs": copies, "barred": barred}
        return self._ask(request, len(inputs))

    def fingerprints(self, names: Sequence[str]) -> list[str]:
        return self._kernel.fingerprints(names)

    def _ask(self, request: Message, count: int) -> list[Reply]:
        kernel, id = self._kernel, request["name"]
        topic = Topic(kernel.notes, f"The answer {id}", id)
        try:
            answer = kernel.session.ask(request)
        except Stopped as stopped:
            return [Reply("failed", f"it {kernel.note_stop(topic, stopped)}")] * count
        topic.note_events(answer)
        given = answer.get("replies")
        if not isinstance(given, list) or len(given) != count:
            given = [None] * count
        replies = list(map(Reply.parse, given))
        for reply in replies:
            if reply.kind == "barred":
                topic.tell("barred", reply.data)
            elif reply.kind == "failed":
                name, _, message = reply.data.partition(": ")
                if lack := kernel.note_failure(topic, name, message):
                    kernel.answer_obstacles[id] = f"The answer {id} {lack}"
        return replies
