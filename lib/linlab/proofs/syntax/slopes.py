"""Works out a derivative that the theorem does not provide for: by a student's own variable, or
by one observation.

It is read as the tree that the rules of calculus give, so it can prove nothing that its long form
cannot.
"""

from collections.abc import Callable, Mapping

from linlab.proofs.faults import Fault, Problem
from linlab.proofs.syntax.indices import free_letters, relettered
from linlab.proofs.syntax.names import Vocabulary
from linlab.proofs.syntax.tree import Node

_ONE = Node("number", (), text="1")
_ZERO = Node("number", (), text="0")

# The derivative of a part, where the general rules do not give it. Zero is `_ZERO` itself.
_Known = Callable[[Node], Node | None]


def by_letter(tree: Node, variable: str) -> Node:
    """By a variable, or by an abbreviation that gives it a value."""
    return _slope(tree, lambda node: _ONE if node.text == variable else None)


def by_observation(tree: Node, variable: str, vocabulary: Vocabulary) -> Node:
    """By a term such as `y_i@j`, through the names that the facts define."""
    name, _, letter = variable.partition("@")
    index = vocabulary.index_of[name]
    if free_letters(tree, vocabulary):
        raise _unsupported(tree)

    def known(node: Node, definitions: Mapping[str, Node] = vocabulary.definitions) -> Node | None:
        if node.op == "name" and node.text in definitions:
            others = {own: body for own, body in definitions.items() if own != node.text}
            return _slope(definitions[node.text], lambda part: known(part, others))
        if node.op in ("E", "Var", "Cov", "rows") or "@" in node.text:
            raise _unsupported(tree)
        if node.op != "sum":
            return None
        # One term moves by itself, and every term through such names as ȳ.
        own = _slope(node.args[0], lambda p: _ZERO if p.op == "sum" else by_name(p))
        shared = _slope(node.args[0], lambda part: known(part, definitions))
        own = own if own is _ZERO else relettered(own, {index: "l"}, vocabulary)
        return _total([own, shared if shared is _ZERO else Node("sum", (shared,), text=index)])

    def by_name(node: Node) -> Node | None:
        return _ONE if node.op == "name" and node.text == name else None

    return relettered(_slope(tree, known), {"l": letter or index}, vocabulary)


def _slope(node: Node, known: _Known) -> Node:
    if found := known(node):
        return found
    op, args = node.op, node.args
    slopes = [_slope(arg, known) for arg in args]
    if all(slope is _ZERO for slope in slopes):
        return _ZERO
    if op in ("group", "abbreviation"):
        return slopes[0]
    if op in ("neg", "sum", "E", "transpose"):
        return Node(op, (_bracketed(slopes[0]),), text=node.text)
    if op == "rows":
        return Node(op, tuple(slopes))
    if op == "add":
        return _total(slopes)
    if op == "mul":
        moving = (place for place, slope in enumerate(slopes) if slope is not _ZERO)
        return _total([_product(*args[:n], slopes[n], *args[n + 1 :]) for n in moving])
    if op == "over":
        return Node("neg", (_product(slopes[0], node, node),))
    if op == "pow" and slopes[1] is _ZERO:
        lower = _bracketed(Node("add", (args[1], Node("neg", (_ONE,)))))
        return _product(args[1], Node("pow", (args[0], lower)), slopes[0])
    if op in ("exp", "log"):
        return _product(slopes[0], node if op == "exp" else Node("over", args))
    raise _unsupported(node)


def _total(terms: list[Node]) -> Node:
    kept = tuple(term for term in terms if term is not _ZERO)
    return Node("add", kept) if kept[1:] else kept[0] if kept else _ZERO


def _product(*factors: Node) -> Node:
    return Node("mul", tuple(map(_bracketed, factors)))


def _bracketed(node: Node) -> Node:
    return Node("group", (node,), text="(") if node.op in ("add", "neg") else node


def _unsupported(node: Node) -> Fault:
    return Fault(Problem.UNSUPPORTED, "The derivative of this cannot be checked.", node.start)
