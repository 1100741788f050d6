"""Leaves out the drawing of a given plot that can affect nothing and that no marker goes by.

Such a plot can cost as much as all the rest of a notebook. In formgrader and on the student's own
page, the picture that the notebook was saved with stands in. In any doubt the plot is drawn.
"""

import ast
import re
from collections.abc import Collection, Container, Iterable
from functools import lru_cache
from typing import NamedTuple

from linlab.execution import history
from linlab.execution.steps import Step
from linlab_grader.cells import STUDENT
from linlab_grader.repair.draft import Draft

_IMPORTS = {"plots": "from linlab import plots", "plt": "import matplotlib.pyplot as plt"}
# Of pyplot and of axes, the functions that change nothing but the figure.
_ONLY_DRAW = frozenset(
    (
        *("plot", "scatter", "hist", "bar", "axhline", "axvline", "fill_between"),
        *("gca", "set", "xlabel", "ylabel", "title", "legend", "show"),
    )
)
_ONLY_FUNCTIONS = re.compile(r"(?:(?:#.*+)?\n)*+def .*+(?:\n(?:(?:def |[ \t#]).*+)?)*+")
_LISTS_VARIABLES = ("globals", "locals", "vars", "dir", "who", "whos", "who_ls", "user_ns")


class _Undrawn(NamedTuple):
    source: str  # in which a statement that drew only evaluates its arguments
    axes: tuple[str, ...]  # the names that it no longer defines


def skip_unseen_plots(draft: Draft, unseen: Container[str]) -> dict[Step, list[str]]:
    """Take the drawing out of the steps that can do without it. Returns their saved pictures.

    `unseen` has the ids of the master's cells whose pictures are on no marking page.
    """
    steps, skipped = draft.steps, {}
    for piece in draft.pieces:
        pictures = piece.cell.get("saved_pictures")
        if not (pictures and piece.slot and piece.slot.cell["id"] in unseen and piece.steps):
            continue
        step = piece.steps[0]
        if not step.given or step.test or step.saved_error:
            continue
        undrawn, above = _without_drawing(step.source), steps[: steps.index(step)]
        if undrawn and _has_given_inputs(step, above) and not _is_reached(undrawn, step, steps):
            step.source, skipped[step] = undrawn.source, pictures
    return skipped


def _has_given_inputs(step: Step, above: list[Step]) -> bool:
    """Whether the student's code leaves alone all that goes into this cell."""
    given = [each for each in above if each.given and not each.spare]
    theirs = [each for each in above if not (each.given or each.checks)]
    lines = {line for each in given for line in each.source.splitlines()}
    inputs = step.names.uses.union(*(each.names.uses for each in given)) - {STUDENT}
    return (
        all(_IMPORTS[name] in lines for name in _IMPORTS.keys() & inputs)
        and all(inputs.isdisjoint(_changed_by(each)) for each in theirs)
        and not _mentions((each.source for each in theirs), ("sheet", *_IMPORTS))
    )


def _changed_by(step: Step) -> Collection[str]:
    """Most answers only define a function, which can be seen without parsing them."""
    if ":=" not in step.source and _ONLY_FUNCTIONS.fullmatch(step.source):
        return re.findall(r"^def +(\w+)", step.source, re.MULTILINE)
    return step.names.binds | step.names.alters


def _is_reached(undrawn: _Undrawn, step: Step, steps: list[Step]) -> bool:
    """Whether any other cell may get at the axes, or at the text of this one."""
    others = "\n".join(each.source for each in steps if each is not step)
    return _mentions([others], (*undrawn.axes, *_LISTS_VARIABLES)) or history.is_used_in(others)


def _mentions(sources: Iterable[str], names: Iterable[str]) -> bool:
    text = "\n".join(sources)
    return any(re.search(rf"{name}(?<!\w{name})\b", text) for name in names)


@lru_cache(maxsize=64)
def _without_drawing(source: str) -> _Undrawn | None:
    """None unless the cell draws, and defines nothing after that: a failure could then matter."""
    try:
        body = ast.parse(source).body
    except SyntaxError:
        return None
    lines, axes, has_drawn, end = source.split("\n"), list[str](), False, 0
    for statement in body:
        if statement.lineno <= end:
            return None  # two on one line
        start, end = statement.lineno - 1, statement.end_lineno or statement.lineno
        match statement:
            case ast.Assign([ast.Name(name)], value) if calls := _drawing_calls(value, axes):
                axes.append(name)
            case ast.Expr(value) if calls := _drawing_calls(value, axes):
                if statement is body[-1] and not lines[end - 1].endswith(";"):
                    return None  # it is the cell's result
            case _ if has_drawn and not isinstance(statement, ast.Expr):
                return None
            case _:
                continue
        arguments = [part for c in calls for part in (*c.args, *(k.value for k in c.keywords))]
        lines[start:end] = [f"{ast.unparse(ast.List(arguments))};", *[""] * (end - start - 1)]
        has_drawn = True
    if not has_drawn or _mentions(lines, (*_IMPORTS, *axes)):
        return None
    return _Undrawn("\n".join(lines), tuple(axes))


def _drawing_calls(node: ast.expr, axes: Collection[str]) -> list[ast.Call]:
    """The calls of a chain such as `plt.gca().set(...)`; none if it may do more than draw."""
    match node:
        case ast.Call(ast.Attribute(ast.Name("plots"))):
            return [node]
        case ast.Call(ast.Attribute(ast.Name(owner), name)) if name in _ONLY_DRAW:
            return [node] if owner == "plt" or owner in axes else []
        case ast.Call(ast.Attribute(owner, name)) if name in _ONLY_DRAW:
            earlier = _drawing_calls(owner, axes)
            return [*earlier, node] if earlier else []
    return []
