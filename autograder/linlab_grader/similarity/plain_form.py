"""Undoes a copier's spreading of code over more lines, or packing of it into fewer."""

import ast
from collections import defaultdict
from collections.abc import Iterator

_LONGEST_LOOP = 10  # statements, since each gets a copy of the loop's head


def plain_form(statements: list[ast.stmt]) -> list[ast.stmt]:
    """The statements are changed in place. The result is to be compared, and not to be run."""
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.For):
            statement.body = plain_form(statement.body)
    single = [each for statement in statements for each in _unpacked(statement)]
    return _inlined(list(_gathered(single))) if single[1:] else single


def _unpacked(statement: ast.stmt) -> Iterator[ast.stmt]:
    """`a, b = 1, 2` as two statements, and `a += 1` as `a = a + 1`."""
    match statement:
        case ast.AugAssign(ast.Name(id) as name, operator, value):
            yield ast.Assign([name], ast.BinOp(ast.Name(id, ast.Load()), operator, value))
        case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if len(names) == len(values):
            yield from (ast.Assign([n], value) for n, value in zip(names, values, strict=True))
        case _:
            yield statement


def _gathered(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """A loop that only fills lists or adds up totals, as a comprehension for each of them."""
    loops = {loop: _comprehensions(loop) for loop in statements if isinstance(loop, ast.For)}
    filled = {name for made in loops.values() for name in made}
    for statement in statements:
        match statement:
            case ast.Assign([ast.Name(id)], ast.List([]) | ast.Constant(0)) if id in filled:
                pass
            case ast.For() if loops[statement]:
                for id, value in loops[statement].items():
                    yield ast.Assign([ast.Name(id, ast.Store())], value)
            case _:
                yield statement


def _comprehensions(loop: ast.For) -> dict[str, ast.expr]:
    """By the variable that each stands for. Empty if the loop does anything else."""
    if len(loop.body) > _LONGEST_LOOP:
        return {}
    made: dict[str, ast.expr] = {}
    over = [ast.comprehension(loop.target, loop.iter, [], 0)]
    for statement in loop.body:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(id), "append"), [item])):
                made[id] = ast.ListComp(item, over)
            case ast.Assign([ast.Name(id)], ast.BinOp(ast.Name(old), ast.Add(), term)) if old == id:
                made[id] = ast.Call(ast.Name("sum", ast.Load()), [ast.ListComp(term, over)], [])
            case _:
                return {}
    return made


def _inlined(statements: list[ast.stmt]) -> list[ast.stmt]:
    """With its value in the place of each variable that is set once and then read once."""
    # For each variable, the places of the statements that set it, and of those that read it.
    stores, loads = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
    for place, statement in enumerate(statements):
        for node in _names(statement):
            (loads if isinstance(node.ctx, ast.Load) else stores)[node.id].append(place)
    substitute, readers, kept = _Substitute(), set(), []
    for place, statement in enumerate(statements):
        match substitute.visit(statement) if place in readers else statement:
            case ast.Assign([ast.Name(id)], value) if (
                len(stores[id]) == len(loads[id]) == 1 and loads[id][0] > place
            ):
                substitute.values[id] = value
                readers.add(loads[id][0])
            case _:
                kept.append(statement)
    return kept


def _names(statement: ast.stmt) -> Iterator[ast.Name]:
    """In no order. `ast.walk` takes three times as long."""
    pending: list[object] = [statement]
    while pending:
        if type(node := pending.pop()) is ast.Name:
            yield node
        elif type(node) is list:
            pending += node
        elif isinstance(node, ast.AST):
            pending += vars(node).values()


class _Substitute(ast.NodeTransformer):
    def __init__(self) -> None:
        self.values: dict[str, ast.expr] = {}

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self.values.get(node.id, node)
