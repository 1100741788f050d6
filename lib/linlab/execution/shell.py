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

INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")
SHELL_LINES = ("sx", "system", "sc", "!")
SHELL_CELLS = ("bash", "sh", "script", "sx", "system", "!", "perl", "ruby", "python", "python3")
POINTLESS_LINES = ("matplotlib", "gui", "debug", "pdb", "autoreload", "aimport")
KERNEL_LINES = ("store", "autosave", "clear")  # which only a real kernel has
MISPLACED_CELL_MAGICS = ("%time", "%timeit", "%capture")  # below a cell's first line
_INSTALLS = re.compile(rf".*\b({'|'.join(INSTALLERS)})3? +install\b")


class NoKeyboard(RuntimeError):
    pass


class _Shell(InteractiveShell):
    execution_count = 1  # not a trait, which is slow to set for every cell


def make_shell(
    report: Callable[[str, str], None],
    write_error: Callable[[str], object],
    publisher: type[DisplayPublisher] = DisplayPublisher,
) -> InteractiveShell:
    """The shell of this process. `report` gets the kind and subject of each thing left undone.

    `write_error` gets an error that a magic has caught, even if `sys.stderr` has been redirected.
    """
    config = Config({"HistoryManager": {"enabled": False}})
    shell: Any = _Shell.instance(config=config, display_pub_class=publisher, colors="nocolor")

    def skip(line: str = "", cell: str = "", **_: object) -> None:
        report("install" if _INSTALLS.match(cell or line) else "shell", "")

    def skip_for_output(*_: object, **__: object) -> list[str]:
        report("shell", "for its output")
        return []

    def ask(*_: object, **__: object) -> NoReturn:
        report("input", "")
        raise NoKeyboard(
            "input() waits for a keyboard, and there is none when a notebook is graded"
        )

    def load_extension(name: str) -> None:
        try:
            shell.extension_manager.load_extension(name.strip())
        except ModuleNotFoundError:  # a formatter or the like, which the answer does not need
            report("import", name)

    def show_traceback(*_: object, **__: object) -> None:
        # For errors in a magic or while showing a value. IPython's own takes half a second.
        write_error("".join(traceback.format_exception_only(sys.exception())))

    def leave(*_: object, **__: object) -> NoReturn:
        raise SystemExit

    shell.system, shell.getoutput, shell.enable_gui = skip, skip_for_output, lambda gui=None: None
    shell.showtraceback = show_traceback
    shell.db = {}  # where %cd and %store keep their history, outside the working folder
    shell.user_ns.update(exit=leave, quit=leave)
    builtins.input = getpass.getpass = ask
    builtins.breakpoint = lambda *_, **__: None
    register = shell.register_magic_function
    for name in INSTALLERS:
        register(lambda line: report("install", ""), "line", name)
    for name in SHELL_LINES:
        register(skip, "line", name)
    for name in SHELL_CELLS:
        register(skip, "cell", name)
    for name in (*POINTLESS_LINES, *KERNEL_LINES, *MISPLACED_CELL_MAGICS):
        register(lambda line: None, "line", name)
    for name in ("load_ext", "reload_ext"):
        register(load_extension, "line", name)
    register(_with_few_repeats(shell.find_line_magic("timeit")), "line_cell", "timeit")
    shell.builtin_trap.__enter__()  # for good: `get_ipython` and `display` as built-ins
    return shell


def put_folder_on_path() -> None:
    """Let cells import from their folder, which as in a kernel ranks below the standard library."""
    installed = (at for at, entry in enumerate(sys.path) if entry.endswith("-packages"))
    sys.path.insert(next(installed, len(sys.path)), "")
    sys.dont_write_bytecode = True


def _with_few_repeats(timeit: Callable[..., Any]) -> Callable[..., Any]:
    """`%timeit` would spend the cell's whole allowance on repeats, unless its result is used."""

    @no_var_expand
    @needs_local_scope
    def few(line: str, cell: str | None = None, local_ns: Any = None) -> Any:
        options = re.match(r"(\s*(-[oqtc]*[nrp]\s*\d+|-[oqtc]+\b))*", line)
        assert options is not None
        if "o" not in options[0]:
            line = f"-n1 -r1 {line[options.end() :]}"
        elif "n" not in options[0]:
            line = f"-n1 {line}"
        return timeit(line, cell, local_ns=local_ns)

    return few
