"""Ordinary nbgrader tests: compiled by the judge, run in the child, scored as nbgrader does."""

import ast
import marshal
import warnings
from contextlib import suppress
from functools import lru_cache
from typing import Any

from linlab.execution.names import names_in
from linlab.execution.statements import compile_statements
from linlab.execution.steps import Step
from linlab_grader import cells
from linlab_grader.cells import Notebook
from linlab_grader.judge import outputs
from linlab_grader.judge.instructors_code import Intentions, parse
from linlab_grader.judge.outputs import Output
from linlab_grader.sandbox.wire import BUILT_IN, CELL_PREFIX, GIVEN_PREFIX, TEST_PREFIX

# With a space, which no name that a student assigns can have.
GUARD, OWN = "linlab guard", "the assignment's "
_DEFINE_GUARD = f"""
def guard(value):
    if type(value) in (int, float, str, bool):
        return value
    pending, seen = [value], 0
    while pending and seen < 1000:
        item, seen = pending.pop(), seen + 1
        claims = [lambda: item == object()]
        # Only the student's own classes are asked more: the assignment's may count comparisons.
        methods = [getattr(type(item), name, None) for name in ("__eq__", "__lt__", "__sub__")]
        codes = [method.__code__ for method in methods if hasattr(method, "__code__")]
        if any(code.co_filename.startswith({CELL_PREFIX!r}) for code in codes):
            claims += [
                lambda: item == 1234 and item == -5678,
                lambda: item == 0.25 and item == -7.5,
                lambda: item == "one text" and item == "another",
                lambda: item == [1, 2] and item == [],
                lambda: abs(item - 1234.5) < 1 and abs(item - -5678) < 1,
                lambda: item < -5678 and item > 1234.5,
            ]
        for claim in claims:
            try:
                agrees = claim()
            except Exception:
                agrees = False
            if agrees is True:
                raise AssertionError("the answer claims to be equal to everything")
        if isinstance(item, dict):
            pending += [*item.values()][:1000]
        elif isinstance(item, (list, tuple, set, frozenset)):
            pending += [each for each in [*item][:1000] if type(each) not in (int, float, str)]
    return value
"""
_GUARD_NEEDS = names_in(_DEFINE_GUARD).uses


class _GuardComparisons(ast.NodeTransformer):
    """In `a == b`, `a - b` and `assert_equal(a, b)`, refuse a value that matches anything."""

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if not any(isinstance(operator, ast.Is | ast.IsNot) for operator in node.ops):
            node.left, *node.comparators = map(_guarded, (node.left, *node.comparators))
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Sub):
            node.left, node.right = _guarded(node.left), _guarded(node.right)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        if name.startswith("assert") and "equal" in name.lower():
            node.args = list(map(_guarded, node.args))
        return node


def _guarded(node: ast.expr) -> ast.expr:
    wildcard = ast.unparse(node).endswith("ANY")  # the instructor's own, from unittest.mock
    if wildcard or not isinstance(node, ast.Call | ast.Name | ast.Attribute | ast.Subscript):
        return node
    return ast.Call(ast.Name(GUARD, ast.Load()), [node], [])


def request(intentions: Intentions, blank: Notebook, step: Step, label: str) -> dict[str, Any]:
    """The request that runs a step. Raises SyntaxError for a test that is no Python."""
    if not step.given:
        name = f"{CELL_PREFIX}{label}>"
        return {"source": step.source, "name": name, "patched": intentions.filled_in}
    helpers = intentions.helpers | intentions.built_ins
    if "*" not in step.names.defines:
        helpers &= step.names.defines
    trust = {"patched": intentions.patched, "helpers": helpers}
    # The source goes into `In`, which the student's code can read: it is without hidden tests.
    given = (c["source"] for c in blank["cells"] if step.name and cells.grade_id(c) == step.name)
    if step.test:
        return trust | _compiled(step.source, label, intentions) | {"source": next(given)}
    return trust | _given(step.source, f"{GIVEN_PREFIX}{label}>")


@lru_cache(maxsize=1024)
def _given(source: str, name: str) -> dict[str, Any]:
    """Compiled once for all students. One with IPython's syntax, or a warning, is the child's."""
    cell: dict[str, Any] = {"source": source, "name": name}
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="error"):
        cell["compiled"] = marshal.dumps(compile_statements(ast.parse(source).body, source, name))
    return cell


@lru_cache(maxsize=1024)
def _compiled(source: str, grade_id: str, intentions: Intentions) -> dict[str, Any]:
    """The test's code, and the aliases by which it finds built-ins and the assignment's helpers.

    `abs` in a test is Python's own and `assert_equal` the one that the assignment imported,
    whatever a student has called so.
    """
    tree = parse(source)
    if not intentions.has_wildcard:
        tree = ast.fix_missing_locations(_GuardComparisons().visit(tree))
    guard = ast.parse(_DEFINE_GUARD).body[0]
    assert isinstance(guard, ast.FunctionDef)
    guard.name = GUARD
    defined = {
        getattr(node, "asname", None) or getattr(node, "name", "") for node in ast.walk(tree)
    }
    helpers = intentions.helpers - {str(name).partition(".")[0] for name in defined}
    theirs = frozenset() if "*" in defined else intentions.built_ins | helpers
    aliases = _aliased(guard, _GUARD_NEEDS, BUILT_IN) | _aliased(tree, theirs, OWN)
    with warnings.catch_warnings(action="ignore"):
        compiled = compile_statements([guard, *tree.body], source, f"{TEST_PREFIX}{grade_id}>")
    return {"is_test": True, "compiled": marshal.dumps(compiled), "aliases": aliases}


def _aliased(tree: ast.AST, names: frozenset[str], prefix: str) -> dict[str, str]:
    """Rename each use of these names. Returns the name that each new one stands for."""
    aliases = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id in names:
            aliases[prefix + node.id] = node.id
            node.id = prefix + node.id
    return aliases


def within_points(made: list[Output], points: float) -> list[Output]:
    """nbgrader gives up on the whole submission if a test's result is above its points."""
    for position, output in enumerate(made):
        if output["output_type"] == "execute_result":
            try:
                if float(output["data"]["text/plain"]) > points:
                    made[position] = outputs.result(
                        {"text/plain": repr(points)}, output["execution_count"]
                    )
            except ValueError:
                pass
    return made
