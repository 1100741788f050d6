"""A notebook's cells as steps to run, with the repairs that need no copy of the worksheet."""

import ast
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from linlab.execution import history
from linlab.execution.names import LONGEST, Names, names_in

_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_ONLY_A_CHECK = re.compile(r"""\s*sheet\.check\(\s*["'](\w+)["']\s*\)\s*""")
_ONLY_THE_SCORE = re.compile(r"\s*sheet\.score\(\)\s*")
_ONLY_A_STATEMENT = re.compile(r"""\s*sheet\.show\(["']\w+["']\)\s*""")
_FENCED = re.compile(r"^```\w*\n(.*?)^```", re.MULTILINE | re.DOTALL)
_MAY_BE_A_STUB = re.compile(r"\.\.\.|\bpass\b|NotImplementedError")


@dataclass(eq=False)
class Step:
    """Code to run, or an exercise to judge. With neither, nothing happens."""

    source: str = ""
    name: str = ""  # its nbgrader id, if it has one
    added: bool = False  # by the student
    spare: bool = False  # it runs only if marks are lost and a name that it defines is missing
    given: bool = False  # by the assignment, and not changed since
    test: bool = False  # an ordinary nbgrader test
    saved_count: int | None = None  # the execution count in the file
    saved_error: str = ""  # the name of the error that its saved outputs show
    checks: str | None = None  # the exercise to judge here, in place of running `source`
    scores: bool = False  # every exercise is judged here, likewise

    @property
    def names(self) -> Names:
        return names_in(self.source)

    @property
    def title(self) -> str:
        """Cells show no number in Jupyter, but their text can be searched for."""
        text = self.source.strip()
        start = text.partition("\n")[0].strip()[:40]
        return self.name or f"“{start}{'' if start == text else '…'}”"


def prose_step(text: str) -> Step:
    """A student's Markdown or raw cell, which may hold an answer that was never run."""
    return Step("".join(_FENCED.findall(text)) or text, added=True, spare=True)


def checked_in(source: str) -> str | None:
    """The exercise, if this code is one call of `sheet.check` and nothing else."""
    call = _ONLY_A_CHECK.fullmatch(_COMMENT.sub("", source))
    return call[1] if call else None


def mark_checks(steps: list[Step]) -> None:
    """Spare the kernel the cells that only check or show, unless a cell counts on their history."""
    run = [step for step in steps if not step.spare]
    if not any(history.is_used_in(step.source) for step in run):
        for step in run:
            step.checks = step.checks or checked_in(step.source)
            step.scores = bool(_ONLY_THE_SCORE.fullmatch(step.source))
            if _ONLY_A_STATEMENT.fullmatch(step.source):
                step.source = ""


def skip_stubs(steps: list[Step]) -> None:
    """A blank answer must not undo the answer in a cell that the student added above it."""
    added: list[Step] = []
    for step in steps:
        if step.spare or step.test:
            continue
        stubs = stub_names(step.source) if added else None
        if stubs and any(stubs <= earlier.names.defines for earlier in added):
            step.source = ""
        elif step.added and not stubs:
            added.append(step)


def join_halves(steps: list[Step]) -> list[tuple[Step, Step]]:
    """Rejoin a statement that was cut in two, and so ran in neither half. Returns the halves.

    The first of each pair gets the whole source, and the second none.
    """
    code = [step for step in steps if step.source.strip() and not step.spare]
    joined = []
    for first, second in reversed(list(pairwise(code))):
        if first.test or second.test or not (first.added or second.added):
            continue
        is_indented = second.source.lstrip("\n")[:1].isspace()
        whole = f"{first.source}\n{second.source}"
        if len(whole) > LONGEST:
            continue
        is_broken = not first.names.valid or (is_indented and not _compiles(second.source))
        if is_broken and _compiles(whole):
            first.source, second.source = whole, ""
            joined.append((first, second))
    return joined


def _compiles(source: str) -> bool:
    """Jupyter takes the indentation of a cell's first line off all its lines."""
    text = f"if 1:\n{source}" if source.lstrip("\n")[:1].isspace() else source
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text, "<cell>", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def stub_names(source: str, start: int = 0) -> set[str] | None:
    """The names defined from statement `start` on, if all that code does is leave them blank."""
    if not _MAY_BE_A_STUB.search(source) or not names_in(source).valid:
        return None
    with suppress(SyntaxError), warnings.catch_warnings(action="ignore"):
        if all(map(_is_stub, ast.parse(source).body[start:])):
            return set(names_in(source, start).defines)
    return None


def _is_stub(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(body=body):
            return all(map(_is_stub, body))
        case ast.Assign(value=ast.Constant(value=value)):
            return value is ...
        case ast.Raise(exc=ast.Call(func=ast.Name(id=error)) | ast.Name(id=error)):
            return error == "NotImplementedError"
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
    return False
