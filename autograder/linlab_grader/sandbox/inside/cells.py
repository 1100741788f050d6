"""Compiles a cell statement by statement, and words what goes wrong in it."""

import __future__

import ast
import linecache
import traceback
from collections.abc import Callable
from types import CodeType
from typing import Any

from linlab_grader.sandbox.inside.outputs import CELL_PREFIX, TEST_PREFIX

FLAGS = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
MOST_FRAMES = 8
MOST_CHARACTERS = 2000


def statements(source: str, name: str, transform: Callable[[str], str]) -> list[CodeType]:
    """One code object each, so that a replay can stop short of the one that ran away.

    The last, if it is an expression to show, evaluates to its value.
    """
    try:
        body = ast.parse(source, name).body
    except SyntaxError:  # only then is there any of IPython's syntax, which is slow to look for
        source = transform(source)
        body = ast.parse(source, name).body
    remember(source, name)
    return compile_statements(body, source, name)


def compile_statements(body: list[ast.stmt], source: str, name: str) -> list[CodeType]:
    flags, compiled = FLAGS, []
    for node in body:
        if node is body[-1] and isinstance(node, ast.Expr) and not source.rstrip().endswith(";"):
            code = compile(ast.Expression(node.value), name, "eval", flags, dont_inherit=True)
        else:
            code = compile(ast.Module([node], []), name, "exec", flags, dont_inherit=True)
        flags |= code.co_flags & __future__.annotations.compiler_flag
        compiled.append(code)
    return compiled


def remember(source: str, name: str) -> None:
    """For tracebacks and `inspect.getsource`."""
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)


def describe(error: BaseException) -> dict[str, Any]:
    """The error, and the lines of the student's own cells that led to it. A test may be hidden."""
    try:
        frames = traceback.StackSummary.extract(
            (frame, line)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_code.co_filename.startswith(CELL_PREFIX)
        )
        lines = [f"{f.filename[1:-1]}, line {f.lineno}: {f.line}" for f in frames[-MOST_FRAMES:]]
        if isinstance(error, SyntaxError) and not str(error.filename).startswith(TEST_PREFIX):
            lines.append(f"line {error.lineno}: {(error.text or '').strip()}")
            message = f"{error.msg}, on line {error.lineno}"
        else:
            message = str(error)
    except BaseException:  # even an exception's own __str__ is the student's code
        lines, message = [], ""
    return {
        "name": type(error).__name__[:100],
        "message": message[:MOST_CHARACTERS],
        "lines": [line[:MOST_CHARACTERS] for line in lines],
    }
