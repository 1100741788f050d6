"""Runs a notebook's cells in a child, and its answers when a check asks for them."""

import _thread
import asyncio
import builtins
import gc
import inspect
import marshal
import os
import signal
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import TYPE_CHECKING, Any

from IPython.core.displaypub import DisplayPublisher

from linlab.execution import statements
from linlab.execution.fingerprint import fingerprint
from linlab.execution.history import History
from linlab.execution.shell import make_shell, put_folder_on_path
from linlab_grader.limits import Limits
from linlab_grader.sandbox.inside import audit, errors, figures, seeds, tables, written
from linlab_grader.sandbox.inside.namespaces import SeparateNamespace, SharedNamespace
from linlab_grader.sandbox.inside.outputs import PICTURES, Outputs, Stream
from linlab_grader.sandbox.inside.patches import Undo
from linlab_grader.sandbox.wire import BUILT_IN, GIVEN_PREFIX

if TYPE_CHECKING:
    from linlab_grader.sandbox.inside.answers import Answering

Message = dict[str, Any]
USER = "student"  # for code that asks who is running it


class Runner:
    def __init__(self, limits: Limits, uses_linlab: bool) -> None:
        self.outputs = Outputs(limits)
        self.shell = _shell(self.outputs)
        self.variables = self.shell.user_ns
        self.history = History(self.shell)
        self.judging = [""]  # "check" or "test" during one
        self.cell: Message = {}  # the request that is being run, and the statement it has reached
        self.helpers: dict[str, object] = {}  # as the assignment's own cells defined them
        self.namespace: SharedNamespace | None = None  # in a notebook with ordinary tests
        self.own_modules: list[str] = []  # those of the grader, which no cell is to import
        self.loop = asyncio.Runner()
        self.pieces: Iterator[object] | None = None  # of the files that are being sent
        self.answering: Answering | None = None
        if uses_linlab:
            from linlab_grader.sandbox.inside import answers

            self.answering = answers.Answering(self.variables)

    def settle_in(self, request: Message, readable: Sequence[str] | None) -> None:
        """Make this process look to a student's code as a kernel would."""
        seeds.reseed(request["seed"])
        os.environ.pop("XDG_CACHE_HOME", None)
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(Path.cwd())
        os.environ["USER"] = os.environ["LOGNAME"] = os.environ["USERNAME"] = USER
        os.getlogin = lambda: USER
        sys.stdout, sys.stderr = Stream("stdout", self.outputs), Stream("stderr", self.outputs)
        vars(sys).update(__stdout__=sys.stdout, __stderr__=sys.stderr)
        for name in self.own_modules:
            del sys.modules[name]
        audit.install(self.outputs.report, self.judging, readable)
        self.root, self.folder = Path.cwd(), Path.cwd() / request["folder"]
        os.chdir(self.folder)
        put_folder_on_path()
        if self.answering:
            self.answering.take_data(self.folder, request["data"])
        self.streams, self.recursion_limit = (sys.stdout, sys.stderr), sys.getrecursionlimit()
        gc.set_threshold(10_000)
        gc.enable()

    def report_patches(self, undone: list[str]) -> None:
        for name in undone:
            self.outputs.report("patch", name)

    def answer(self, request: Message) -> Message:
        """A cell may be paused meanwhile, so its outputs and figures are left as they are."""
        wanted, self.outputs.wanted = self.outputs.wanted, False
        streams, open_figures = (sys.stdout, sys.stderr), figures.open_figures().copy()
        figures.open_figures().clear()
        self._begin("check")
        try:
            if request["do"] == "fingerprints":
                return {"found": [fingerprint(name, self.variables) for name in request["names"]]}
            if request["do"] == "files":
                self.pieces = self.pieces or written.pieces(self.folder, *request["wanted"])
                return {"piece": next(self.pieces, None)}
            return {"replies": self.answering and self.answering.replies(request)}
        except BaseException:
            return {}
        finally:
            self._end()
            self.outputs.wanted, (sys.stdout, sys.stderr) = wanted, streams
            figures.open_figures().clear()
            figures.open_figures().update(open_figures)

    def run_cell(self, request: Message, progress: Callable[[int], None], undo: Undo) -> Message:
        """Run a cell's statements from `request["start"]` up to `request["statements"]`.

        A cell comes with the names that it may patch and, if it is the assignment's own, helpers.
        """
        is_test, evaluate, count_threads = "is_test" in request, eval, _thread._count
        self.outputs.begin(request["outputs"])
        self._begin("test" if is_test else "")
        threads, spawned, value, failure = count_threads(), None, None, None
        self.cell = cell = request | {"reached": request.get("start", 0)}
        patched, helpers = request.get("patched", ()), request.get("helpers", ())
        namespace, relies = self._namespace(request), request.get("relies")
        scope = namespace.own if namespace and relies else self.variables
        try:
            kept = {name: self.variables[name] for name in request.get("keep", ())}
            self.history.add_input(request["source"])
            compiled = self._compile(request)[: request["statements"]]
            count = len(compiled)
            if namespace and relies:
                namespace.begin(relies["reads"])
            self._bind(request.get("aliases", {}), scope)
            for position in range(cell["reached"], count):
                cell["reached"], code = position, compiled[position]
                if position and not is_test:
                    progress(position)
                value = evaluate(code, scope)
                if code.co_flags & inspect.CO_COROUTINE:
                    value = self.loop.run(value)
                if namespace and not is_test:
                    namespace.share()
                self.variables.update(kept)
                self.report_patches(undone := undo(patched))
                if is_test and undone:
                    raise AssertionError(f"{undone[0]} was replaced during the test")
                if count_threads() <= threads:
                    spawned = None
                elif spawned is None:
                    spawned = position
            self.history.add_result(value, request.get("count"))
            if not is_test and (value is not None or figures.open_figures()):
                progress(count)  # if showing them runs away, the statements still count
        except BaseException as error:
            undone, value = undo(patched), None
            self.report_patches(undone)
            failure = errors.describe(error)
        changed = namespace.end(**relies, is_test=is_test) if namespace and relies else ()
        self.helpers |= {name: scope[name] for name in scope.keys() & helpers}
        self.report_patches(undo(patched, self._local_modules(helpers)))
        self.judging[0] = "test"  # so that no check is made while the result is shown
        result, student = self._show(value), None
        with suppress(BaseException):
            student = self.answering and self.answering.student()
        self._end()
        return {
            "outputs": self.outputs.items,
            "result": result,
            "error": failure,
            "reached": cell["reached"],
            "spawned": spawned,
            "student": student,
            "changed": [*changed],
        }

    def _namespace(self, request: Message) -> SharedNamespace | None:
        if self.namespace is None and "files" in request:
            place = self.variables, self.folder, request["files"]
            apart = request["apart"]
            self.namespace = (
                SharedNamespace(*place) if apart is None else SeparateNamespace(*place, apart)
            )
        return self.namespace

    def _begin(self, judging: str) -> None:
        """Clear what one cell may have left in the way of the next."""
        if judging == "check" or getattr(sys.stdout, "closed", True):
            sys.stdout = self.streams[0]
        if judging or getattr(sys.stderr, "closed", True):
            sys.stderr = self.streams[1]
        try:
            if os.getcwd() != str(self.folder):  # noqa: PTH109  (quicker, for every request)
                os.scandir().close()
        except OSError:  # it has gone where nothing can be read
            with suppress(OSError):
                os.chdir(self.folder)
        if judging:
            sys.settrace(None)
            sys.setprofile(None)
        self.judging[0] = judging

    def _end(self) -> None:
        self.judging[0] = ""
        if sys.getrecursionlimit() < self.recursion_limit:
            sys.setrecursionlimit(self.recursion_limit)
        if sys.platform != "win32":  # or an alarm would go off in a cell that is not to blame
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _compile(self, request: Message) -> list[CodeType]:
        if "compiled" not in request:
            transform = self.shell.transform_cell
            return statements.compile_cell(request["source"], request["name"], transform)
        if "name" in request:
            statements.keep_lines(request["source"], request["name"])
        return marshal.loads(request["compiled"])  # by the judge, out of reach of a patched `ast`

    def _bind(self, aliases: Mapping[str, str], scope: dict[str, Any]) -> None:
        """Give a test the built-ins and the helpers as they were, whatever has their names now."""
        for alias, name in aliases.items():
            helpers = {} if alias.startswith(BUILT_IN) else self.helpers
            if isinstance(helpers.get(name), type) and isinstance(scope.get(name), type):
                helpers = scope  # the student's objects are of this class; a change is watched for
            for place in (helpers, vars(builtins), scope):
                if name in place:
                    scope[alias] = place[name]
                    break

    def _local_modules(self, helpers: Sequence[str]) -> Iterator[ModuleType]:
        """Those among these helpers that are files of the assignment."""
        for module in map(self.helpers.get, helpers):
            file = vars(module).get("__file__") if type(module) is ModuleType else None
            if type(file) is str and file.startswith(str(self.root)):
                yield module  # type: ignore[misc]

    def _show(self, value: object) -> dict[str, str] | None:
        """Draw the open figures, and return the forms of the cell's value."""
        if value is None and not figures.open_figures():
            return None
        result = None
        with suppress(BaseException), warnings.catch_warnings(action="ignore"):
            if type(value) in (int, float):  # a test's partial credit, which no formatter may alter
                result = {"text/plain": repr(value)}
            elif self.answering and self.answering.is_verdict(value):  # the judge's says more
                pass
            elif value is not None and self.outputs.wanted:
                result = self.outputs.kept(self._forms(value))
            if figures.open_figures():
                figures.show()
        return result

    def _forms(self, value: object) -> dict[str, Any]:
        """Only formgrader shows the table that a worksheet's own cell gives, and only as HTML."""
        is_given = self.answering and self.cell["name"].startswith(GIVEN_PREFIX)
        is_table = is_given and type(value) is sys.modules["pandas"].DataFrame
        if is_table and tables.is_small_and_flat(value):
            return {"text/html": tables.html(value), "text/plain": "[A table]"}
        return self.shell.display_formatter.format(value)[0]


def _shell(outputs: Outputs) -> Any:
    class Publisher(DisplayPublisher):
        def publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
            outputs.show(data)

        def clear_output(self, wait: bool = False) -> None:
            outputs.items[:] = [item for item in outputs.items if item.get("name") == "stderr"]

    shell: Any = make_shell(outputs.report, Stream("stderr", outputs).write, Publisher)
    shell.display_formatter.active_types = ["text/plain", "text/html", *PICTURES]
    figures.install()
    shell.display_formatter.formatters["image/png"].for_type_by_name(
        "matplotlib.figure",
        "Figure",
        lambda figure: figures.png(figure) if outputs.has_room() else None,
    )
    return shell
