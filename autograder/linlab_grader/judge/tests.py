"""Ordinary nbgrader tests: compiled by the judge, run in the child, scored as nbgrader does."""

import ast
import marshal
from functools import lru_cache

from linlab_grader.judge import outputs
from linlab_grader.judge.outputs import Output
from linlab_grader.sandbox.inside.cells import compile_statements
from linlab_grader.sandbox.inside.outputs import TEST_PREFIX

# The name is no identifier, so that no assignment in a student's cell can happen to replace it.
GUARD = "linlab guard"
_DEFINE_GUARD = """
def guard(value, isinstance=isinstance, containers=(list, tuple, set, frozenset), dict=dict,
          other=object(), Exception=Exception, AssertionError=AssertionError):
    pending, seen = [value], 0
    while pending and seen < 1000:
        item, seen = pending.pop(), seen + 1
        try:
            agrees = item == other
        except Exception:
            agrees = False
        if agrees is True:
            raise AssertionError("the answer claims to be equal to everything")
        if isinstance(item, dict):
            pending += [*item.values()][:1000]
        elif isinstance(item, containers):
            pending += [*item][:1000]
    return value
"""


class _GuardComparisons(ast.NodeTransformer):
    """In `a == b` and `assert_equal(a, b)`, refuse a call's result that equals anything at all."""

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if any(isinstance(operator, ast.Eq | ast.In) for operator in node.ops):
            node.left, *node.comparators = map(_guarded, (node.left, *node.comparators))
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


@lru_cache(maxsize=1024)
def compile_test(source: str, grade_id: str) -> bytes:
    """Raises SyntaxError for a test that is no Python."""
    name = f"{TEST_PREFIX}{grade_id}>"
    try:
        tree = ast.parse(source, name)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        tree = ast.parse(source := TransformerManager().transform_cell(source), name)
    definition = ast.parse(_DEFINE_GUARD).body[0]
    assert isinstance(definition, ast.FunctionDef)
    definition.name = GUARD
    body = ast.fix_missing_locations(_GuardComparisons().visit(tree)).body
    return marshal.dumps(compile_statements([definition, *body], source, name))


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
