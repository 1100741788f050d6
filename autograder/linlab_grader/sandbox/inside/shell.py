"""IPython without a kernel: magics and `display` work, shell commands are skipped."""

import builtins
import getpass
import re
import sys
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import needs_local_scope, no_var_expand
from traitlets.config import Config

from linlab_grader.sandbox.inside import figures
from linlab_grader.sandbox.inside.outputs import PICTURES, Outputs

SHELL_LINES = ("pip", "conda", "mamba", "micromamba", "uv", "sx", "system", "sc", "!")
SHELL_CELLS = ("bash", "sh", "script", "sx", "system", "!", "perl", "ruby", "python", "python3")
POINTLESS_LINES = ("matplotlib", "gui", "debug", "pdb", "autoreload", "aimport")
KERNEL_LINES = ("store", "autosave", "clear")  # which only a real kernel has
MISPLACED_CELL_MAGICS = (
    "%time",
    "%timeit",
    "%capture",
)  # below a cell's first line


class NoKeyboard(RuntimeError):
    pass


def make_shell(outputs: Outputs) -> InteractiveShell:
    class Publisher(DisplayPublisher):
        def publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
            outputs.show(data)

        def clear_output(self, wait: bool = False) -> None:
            outputs.items[:] = [item for item in outputs.items if item.get("name") == "stderr"]

    config = Config({"HistoryManager": {"enabled": False}})
    shell: Any = InteractiveShell.instance(
        config=config, display_pub_class=Publisher, colors="nocolor"
    )
    shell.display_formatter.active_types = ["text/plain", "text/html", *PICTURES]
    _draw_figures(shell, outputs)

    def skip(*_: object, **__: object) -> list[str]:
        outputs.report("shell")
        return []

    def skip_quietly(*_: object, **__: object) -> None:
        skip()

    def ask(*_: object, **__: object) -> NoReturn:
        outputs.report("input")
        raise NoKeyboard(
            "input() waits for a keyboard, and there is none when a notebook is graded"
        )

    def load_extension(name: str) -> None:
        try:
            shell.extension_manager.load_extension(name.strip())
        except ModuleNotFoundError:  # a formatter or the like, which the answer does not need
            outputs.report("import", name)

    def show_traceback(*_: object, **__: object) -> None:
        # For errors in a magic or while showing a value. IPython's own takes half a second.
        print(*traceback.format_exception_only(sys.exception()), sep="", end="", file=sys.stderr)

    def leave(*_: object, **__: object) -> NoReturn:
        raise SystemExit

    shell.system, shell.getoutput, shell.enable_gui = skip_quietly, skip, lambda gui=None: None
    shell.showtraceback = show_traceback
    shell.db = {}  # where %cd and %store keep their history, outside the working folder
    shell.user_ns.update(exit=leave, quit=leave)
    builtins.input = getpass.getpass = ask
    builtins.breakpoint = lambda *_, **__: None
    register = shell.register_magic_function
    for name in SHELL_LINES:
        register(skip_quietly, "line", name)
    for name in SHELL_CELLS:
        register(skip_quietly, "cell", name)
    for name in (*POINTLESS_LINES, *KERNEL_LINES, *MISPLACED_CELL_MAGICS):
        register(lambda line: None, "line", name)
    for name in ("load_ext", "reload_ext"):
        register(load_extension, "line", name)
    register(_once(shell.find_line_magic("timeit")), "line_cell", "timeit")
    shell.builtin_trap.__enter__()  # for good: `get_ipython` and `display` as built-ins
    return shell


def _once(timeit: Callable[..., Any]) -> Callable[..., Any]:
    """`%timeit` would spend the cell's whole allowance on repeats."""

    @no_var_expand
    @needs_local_scope
    def once(line: str, cell: str | None = None, local_ns: Any = None) -> Any:
        rest = re.sub(r"^(\s*-[nr]\s*\d+)+", "", line)
        return timeit(f"-n1 -r1 {rest}", cell, local_ns=local_ns)

    return once


def _draw_figures(shell: Any, outputs: Outputs) -> None:
    figures.install()
    shell.display_formatter.formatters["image/png"].for_type(
        figures.Figure, lambda figure: figures.png(figure) if outputs.has_room() else None
    )
