"""The global names that a cell of code defines and uses, found without running it."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

_LONGEST = 100_000  # characters; a longer cell still runs, but is not studied
_TIMED = re.compile(r"^([ \t]*)%time +", re.MULTILINE)
_MAGIC = re.compile(r"^([ \t]*)(?:[%!].*|[\w.]+\?\??)$", re.MULTILINE)
_DEFINITION = re.compile(r"^(?:def +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
_HAS_SCOPE = re.compile(r"\b(def|class|return)\b").search
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SCOPES = (*_FUNCTIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass(frozen=True)
class Names:
    valid: bool = False
    binds: frozenset[str] = frozenset()  # in any way, as a loop's variable too
    defines: frozenset[str] = frozenset()  # by def, =, or import
    alters: frozenset[str] = frozenset()  # as in `v /= 2`, `v = v / 2`, `v[0] = 1`, `v.sort()`
    needs: frozenset[str] = frozenset()  # from earlier cells, as it runs
    functions: dict[str, frozenset[str]] = field(default_factory=dict)  # what each needs if called


@lru_cache(maxsize=512)
def names_in(source: str) -> Names:
    with warnings.catch_warnings(action="ignore"):
        for text in (source, _MAGIC.sub(r"\1pass", _TIMED.sub(r"\1", source)).lstrip()):
            try:
                if len(text) <= _LONGEST:
                    return _study(text)
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                continue
    meant = frozenset(function or value for function, value in _DEFINITION.findall(source))
    return Names(binds=meant, defines=meant)


def reshapings(source: str) -> Iterator[tuple[str, str]]:
    """Each statement like `v = v.dropna()` or `v["a"] = 1`, with the name that it works on."""
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(source).body if len(source) <= _LONGEST else []
        for statement in statements:
            match statement:
                case ast.Assign(targets=[ast.Subscript() as target]) if name := _root(target):
                    yield name, ast.unparse(statement)
                case ast.Assign(targets=[ast.Name(id=name)], value=value) if _root(value) == name:
                    yield name, ast.unparse(statement)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return


def _root(node: ast.expr) -> str | None:
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None


def _study(text: str) -> Names:
    tree = ast.parse(text)
    tables = symtable.symtable(text, "<cell>", "exec").get_children() if _HAS_SCOPE(text) else []
    scopes = {(table.get_name(), table.get_lineno()): table for table in tables}
    binds: set[str] = set()
    defines: set[str] = set()
    alters: set[str] = set()
    needs: set[str] = set()
    functions = {}
    for statement in tree.body:
        stored, loaded, looped = set(), set(), set()
        for node in _outside_functions(statement):
            match node:
                case ast.Name(id=name, ctx=ast.Store()):
                    stored.add(name)
                case ast.Name(id=name):
                    loaded.add(name)
                case ast.alias(name=name, asname=alias):
                    stored.add(alias or name.partition(".")[0])
                case ast.For(target=target):
                    looped |= {n.id for n in ast.walk(target) if isinstance(n, ast.Name)}
                case (
                    ast.AugAssign(target=ast.Name(id=name))
                    | ast.Subscript(value=ast.Name(id=name), ctx=ast.Store())
                    | ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name))))
                ):
                    alters.add(name)
                    loaded.add(name)
                case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                    stored.add(name)
                    if scope := scopes.get((name, node.lineno)):
                        functions[name] = frozenset(_globals(scope))
                case _ if isinstance(node, _SCOPES):
                    loaded |= _free(node)
        simple = isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr)
        wanted = loaded - binds - (set() if simple else stored)
        needs |= wanted
        alters |= wanted & stored
        defines |= stored - looped - wanted
        binds |= stored
    return Names(
        True, frozenset(binds), frozenset(defines), frozenset(alters), frozenset(needs), functions
    )


def _outside_functions(statement: ast.AST) -> Iterator[ast.AST]:
    pending = [statement]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, ast.FunctionDef):
            pending += [*node.decorator_list, *node.args.defaults]
        elif not isinstance(node, _SCOPES):
            pending += ast.iter_child_nodes(node)


def _globals(scope: symtable.SymbolTable) -> set[str]:
    own = {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
    return own.union(*map(_globals, scope.get_children()))


def _free(expression: ast.AST) -> set[str]:
    """What a lambda or a comprehension takes from outside."""
    nodes = list(ast.walk(expression))
    own = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    own |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    return {n.id for n in nodes if isinstance(n, ast.Name)} - own
