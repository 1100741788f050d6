"""How a check asks for a student's answers: by name, getting only plain data back."""

import contextlib
import copy
import functools
import traceback
import types
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, Protocol

from linlab.checking.barring import BarredCall, Caller, call_watched
from linlab.checking.plain import NotPlain, is_plain, to_plain
from linlab.execution.fingerprint import has_empty_body

MAX_EXPLANATION = 400


class Reply(NamedTuple):
    """One of:

    value     `data` is the answer, as `to_plain` gives it
    blank     nothing was attempted
    missing   the name is not defined
    unusable  `data` describes what was there, as in "a function"
    failed    `data` explains the error
    barred    `data` names the barred function or package that ran
    """

    kind: str
    data: Any = None

    @classmethod
    def parse(cls, untrusted: object) -> "Reply":
        match untrusted:
            case ["value", data] if is_plain(data):
                return cls("value", data)
            case [("blank" | "missing") as kind, None]:
                return cls(kind)
            case [("unusable" | "failed" | "barred") as kind, str(text)]:
                return cls(kind, text[:MAX_EXPLANATION])
        return cls("failed", "the notebook's reply could not be read")


class Answers(Protocol):
    def value(self, name: str) -> Reply:
        """What the student has assigned to `name`."""

    def call(self, name: str, inputs: list[tuple], barred: tuple[str, ...]) -> list[Reply]:
        """What the student's function returns for each tuple of arguments."""


class Namespace:
    """The answers among the variables of this process.

    A function may change its arguments, so it gets copies, unless the `inputs_are_copies` already.
    """

    def __init__(self, variables: Mapping[str, Any], inputs_are_copies: bool = False) -> None:
        self._variables, self._inputs_are_copies = variables, inputs_are_copies

    def value(self, name: str) -> Reply:
        if name not in self._variables:
            return Reply("missing")
        value = self._variables[name]
        if value is None or value is ...:
            return Reply("blank")
        with _quietly():
            return _attempt(to_plain, value)

    def call(self, name: str, inputs: list[tuple], barred: tuple[str, ...]) -> list[Reply]:
        if name not in self._variables:
            return [Reply("missing")] * len(inputs)
        function = self._variables[name]
        if function is ... or has_empty_body(function):
            return [Reply("blank")] * len(inputs)
        if not callable(function):
            return [Reply("unusable", "a value, not a function")] * len(inputs)
        copies = inputs if self._inputs_are_copies else list(map(copy.deepcopy, inputs))

        def result(arguments: tuple) -> Any:
            return to_plain(function(*arguments))  # watched too: a result may work as it is read

        def replies(call: Caller) -> list[Reply]:
            return [_attempt(call, functools.partial(result, arguments)) for arguments in copies]

        with _quietly():
            return call_watched(replies, barred)


def _attempt(compute: Callable[[Any], object], argument: object) -> Reply:
    try:
        return Reply("value", compute(argument))
    except BarredCall as barred:
        return Reply("barred", str(barred))
    except NotPlain as description:
        return Reply("unusable", str(description))
    except NotImplementedError:
        return Reply("blank")
    except (Exception, SystemExit) as error:
        explanation = traceback.format_exception_only(error)[-1].strip()
        return Reply("failed", explanation[:MAX_EXPLANATION])


# Built-in methods: a `write` defined here would be a call into linlab, which is barred.
_DISCARD: Any = types.SimpleNamespace(write=len, flush=tuple, isatty=bool)


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """nbgrader gives 0 to a test cell that writes to stderr, as a harmless warning does."""
    with (
        contextlib.redirect_stdout(_DISCARD),
        contextlib.redirect_stderr(_DISCARD),
        warnings.catch_warnings(action="ignore"),
    ):
        yield
