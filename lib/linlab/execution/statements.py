"""Compiles a cell statement by statement, so that a run can stop short of one or resume at it."""

import __future__

import ast
import linecache
import re
from collections.abc import Callable
from types import CodeType

_FLAGS = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
# These would make one statement of the whole cell, and change nothing but what it prints.
_WRAPPER = re.compile(r"\A\s*%%(time|capture)[ \t]*(?=\n)")
_FIELD = r"\{(?:[^{}\n]|\{[^{}\n]*\})*\}"
_F_STRING = re.compile(
    rf"""\b(r?f|fr)(["'])(?!\2)((?:\\.|\{{\{{|{_FIELD}|(?!\2)[^{{\\\n])*+)\2""", re.IGNORECASE
)


def compile_cell(source: str, name: str, transform: Callable[[str], str]) -> list[CodeType]:
    """A code object for each statement. `transform` turns IPython's syntax into Python."""
    source = without_wrapper(source)
    try:
        body = ast.parse(source, name).body
    except SyntaxError:  # only then is there any of IPython's syntax, which is slow to look for
        source, body = _parse_transformed(source, name, transform)
    keep_lines(source, name)
    return compile_statements(body, source, name)


def keep_lines(source: str, name: str) -> None:
    """For tracebacks and `inspect.getsource`."""
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)


def compile_statements(body: list[ast.stmt], source: str, name: str) -> list[CodeType]:
    """The last code object evaluates to the cell's result, if it has one to show."""
    flags, compiled = _FLAGS, []
    for node in body:
        if node is body[-1] and isinstance(node, ast.Expr) and not _is_silenced(node, source):
            code = compile(ast.Expression(node.value), name, "eval", flags, dont_inherit=True)
        else:
            code = compile(ast.Module([node], []), name, "exec", flags, dont_inherit=True)
        flags |= code.co_flags & __future__.annotations.compiler_flag
        compiled.append(code)
    return compiled


def without_wrapper(source: str) -> str:
    """The cell without a first line of `%%time` or `%%capture`."""
    return _WRAPPER.sub("", source)


def with_portable_f_strings(source: str) -> str:
    """Python 3.12's `f"{row["x"]}"` in triple quotes, between which 3.11 reads it too."""

    def requoted(found: re.Match[str]) -> str:
        prefix, quote, text = found.groups()
        return f"{prefix}{quote * 3}{text}{quote * 3}" if quote in text else found[0]

    return _F_STRING.sub(requoted, source)


def _parse_transformed(
    source: str, name: str, transform: Callable[[str], str]
) -> tuple[str, list[ast.stmt]]:
    try:
        python = transform(source)
        return python, ast.parse(python, name).body
    except SyntaxError:
        if (portable := with_portable_f_strings(source)) == source:
            raise
    python = transform(portable)
    return python, ast.parse(python, name).body


def _is_silenced(last: ast.stmt, source: str) -> bool:
    """Whether a semicolon follows the cell's last statement, perhaps before a comment."""
    if ";" not in source or last.end_lineno is None:
        return False
    line = source.split("\n")[last.end_lineno - 1].encode()
    return line[last.end_col_offset :].lstrip().startswith(b";")
