"""A student's code without the parts that can make a wrong value pass a comparison.

Those are objects with their own rule for comparing with a number, wildcards such as
`pytest.approx`, and changes to a library. Each has honest uses, so none is refused: the second run
shows whether a test needed it.
"""

import ast
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from linlab.execution.names import LONGEST
from linlab.execution.steps import Step
from linlab_grader.judge.instructors_code import nodes_in, parse

_COMPARING = {f"__{name}__" for name in ("eq", "ne", "lt", "le", "gt", "ge", "sub", "rsub")}
_SPECIAL = _COMPARING | {"__array_function__", "__array_ufunc__", "__del__"}
_WILDCARDS = {"approx", "ANY", "masked"}
_MAY_BE_RIGGED = re.compile("|".join([*_SPECIAL, *_WILDCARDS, r"\.\s*\w+\s*(=[^=]|,.*=)|setattr"]))
_ONLY_WITH_ITS_KIND = "if type({}).__module__ != __name__: return NotImplemented"
_UNLESS_A_MODULE = "if not isinstance({}, type(__import__('sys'))): pass"


def without_rigging(
    steps: Sequence[Step], solutions: Sequence[Step]
) -> tuple[list[Step], frozenset[str]]:
    """The steps, and the names of what was taken out. What the solutions do is left in."""
    suspects = [
        step
        for step in steps
        if not step.given and len(step.source) <= LONGEST and _MAY_BE_RIGGED.search(step.source)
    ]
    if not suspects:
        return list(steps), frozenset()
    remover = _Remover(_allowed(tuple(solutions)), _imports(step.source for step in steps))
    made = {step: replace(step, source=remover.rewritten(step.source)) for step in suspects}
    return [made.get(step, step) for step in steps], frozenset(remover.removed)


@lru_cache(maxsize=16)
def _allowed(solutions: tuple[Step, ...]) -> set[str]:
    """The assignment's own classes, the attributes that it assigns, and its answers' wildcards."""
    names = set()
    for node in nodes_in(step.source for step in solutions):
        match node:
            case ast.ClassDef(name=name) | ast.Attribute(attr=name, ctx=ast.Store()):
                names.add(name)
    answers = nodes_in(step.source for step in solutions if not step.given)
    return names | _WILDCARDS.intersection(map(_last_name, answers))


def _imports(sources: Iterable[str]) -> dict[str, str]:
    """What each imported name was called where it came from."""
    aliases = (node for node in nodes_in(sources) if isinstance(node, ast.alias))
    return {alias.asname or alias.name.partition(".")[0]: alias.name for alias in aliases}


def _last_name(node: ast.AST) -> str:
    return getattr(node, "attr", None) or getattr(node, "id", "")


class _Remover(ast.NodeTransformer):
    def __init__(self, allowed: set[str], imports: dict[str, str]) -> None:
        self._allowed, self._imports = allowed, imports
        self.removed: list[str] = []

    def rewritten(self, source: str) -> str:
        count = len(self.removed)
        try:
            tree = self.visit(parse(source))
            return ast.unparse(tree) if len(self.removed) > count else source
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return source

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        return node  # the student's own test

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        return node if node.name in self._allowed else self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self.generic_visit(node)
        if node.name in _SPECIAL - self._allowed:
            self.removed.append(node.name)
            if node.name in _COMPARING and len(node.args.args) == 2:
                node.body[:0] = ast.parse(_ONLY_WITH_ITS_KIND.format(node.args.args[1].arg)).body
            else:
                node.name = node.name.strip("_")
        return node

    def visit_Dict(self, node: ast.Dict) -> ast.AST:
        for key in node.keys:  # as in `type("Any", (), {"__eq__": ...})`
            if isinstance(key, ast.Constant) and key.value in _SPECIAL:
                self.removed.append(str(key.value))
                key.value = None
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.generic_visit(node)
        for target in node.targets:
            if (changed := self._setting(node, target)) is not node:
                return changed
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        match node.value:
            case ast.Call(ast.Name("setattr"), [owner, ast.Constant(str(name)), _]):
                return self._setting(node, ast.Attribute(owner, name, ast.Store()))
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if self._is_wildcard(node.func) and node.args:
            return self.visit(node.args[0])
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        is_imported = isinstance(node.ctx, ast.Load) and node.id in self._imports
        return ast.Constant(None) if is_imported and self._is_wildcard(node) else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        is_imported = isinstance(node.ctx, ast.Load) and self._is_imported(node)
        return ast.Constant(None) if is_imported and self._is_wildcard(node) else node

    def _setting(self, statement: ast.stmt, target: ast.expr) -> ast.stmt:
        """The statement, unless it gives a class a rule for comparing or changes a library."""
        name = _last_name(target)
        owner = target.value if isinstance(target, ast.Attribute) else None
        if name in self._allowed or (owner and _last_name(owner) in self._allowed):
            return statement
        if name in (*_SPECIAL, "__defaults__", "__kwdefaults__"):
            self.removed.append(name)
            return ast.Pass()
        if owner is None or not self._is_imported(owner):
            return statement
        self.removed.append(ast.unparse(target))
        guarded = ast.parse(_UNLESS_A_MODULE.format(ast.unparse(owner))).body[0]
        assert isinstance(guarded, ast.If)
        guarded.body = [statement]
        return guarded

    def _is_imported(self, node: ast.expr) -> bool:
        while isinstance(node, ast.Attribute):
            node = node.value
        return _last_name(node) in self._imports

    def _is_wildcard(self, node: ast.expr) -> bool:
        name = _last_name(node)
        name = self._imports.get(name, name)
        if is_wildcard := name in _WILDCARDS - self._allowed and self._is_imported(node):
            self.removed.append(name)
        return is_wildcard
