"""Gives a sum the theorem's own index, whichever letter it was written with.

Where a second letter runs over the same terms, as in Σ_i Σ_j x_i x_j, a name is `x_i@j` and its
sum has the index `i@j`.
"""

from contextlib import suppress

from linlab.proofs.faults import Fault, Problem
from linlab.proofs.syntax.lexer import unknown_limits
from linlab.proofs.syntax.names import Vocabulary
from linlab.proofs.syntax.tree import Claim, Node

_ONE = Node("number", (), text="1")
# δ_ij is 1, less 1 where i and j are distinct.
KRONECKER = Node("add", (_ONE, Node("neg", (Node("distinct", (_ONE,), text="i@j"),))))


def with_own_index(total: Node, vocabulary: Vocabulary) -> Node:
    """Takes a sum whose text is the index and the count that were written, and returns it with the
    theorem's index as its text: `Σ_j x_j` becomes `Σ_i x_i`.
    """
    written, _, count = total.text.partition(" ")
    if len(written) > 1:
        return _over_pairs(total, written, vocabulary)
    body = total.args[0]
    if not written and vocabulary.outer_of and body.meaning().op == "sum":
        return _indexed(total, body, min(vocabulary.outer_of.values()))
    letters = free_letters(body, vocabulary)
    by_count = _index_of_count(count, vocabulary, total)
    letter = written or (min(letters) if len(letters) == 1 else "")
    meant = letters.get(letter, set())
    if len(meant | by_count) > 1:
        message = "The terms of this sum are not as many as its upper limit says."
        raise Fault(Problem.SYNTAX, message, total.start)
    only = vocabulary.indices[0] if len(vocabulary.indices) == 1 else written
    index = min(meant | by_count, default=only)
    if not letter or letter == index:
        return _indexed(total, body, index if written or by_count else "")
    inner = (node for node in body.walk() if node.op == "sum" and "@" not in node.text)
    if index in letters or any(letter in free_letters(node, vocabulary) for node in inner):
        if len(vocabulary.indices) > 1:
            message = "The terms of this sum must all have the index that it runs over."
            raise Fault(Problem.UNSUPPORTED, message, total.start)
        if index not in letters and (own := body.meaning()).op == "sum" and "@" not in own.text:
            # The algebra takes the second letter first, and the order of two sums is free.
            return _indexed(total, _indexed(own, own.args[0], f"{index}@{letter}"), index)
        return _indexed(total, body, f"{index}@{letter}")
    return _indexed(total, relettered(body, {letter: index}, vocabulary), index)


def free_letters(node: Node, vocabulary: Vocabulary) -> dict[str, set[str]]:
    """The letters that no sum inside the node binds, each with the indices that it stands for."""
    if node.op == "name":
        name, _, letter = node.text.partition("@")
        return {letter or own: {own} for own in vocabulary.index_of.get(name, "")}
    found: dict[str, set[str]] = {}
    if node.op == "distinct":
        own, _, letter = node.text.partition("@")
        found = {own: {own}, letter: {own}}
    if node.op == "diff":
        found = free_letters(_variable(node), vocabulary)
    for arg in node.args:
        for letter, indices in free_letters(arg, vocabulary).items():
            found[letter] = found.get(letter, set()) | indices
    if node.op in ("sum", "rows"):
        bound = [letter for letter in found if letter in vocabulary.indices]
        found.pop(node.text[-1:] or max(bound, default=""), None)
    return found


def loose_letters(node: Node, vocabulary: Vocabulary) -> dict[str, set[str]]:
    """The free letters that are not the theorem's own, such as j in `Cov(y_i, y_j)`."""
    if not vocabulary.indices or "@" not in "".join([part.text for part in node.walk()]):
        return {}
    letters = free_letters(node, vocabulary)
    return {letter: indices for letter, indices in letters.items() if letter not in indices}


def in_own_letter(members: list[Node], vocabulary: Vocabulary) -> list[Node]:
    """A chain that is all about observation j says the same of observation i."""
    letters = {letter for member in members for letter in free_letters(member, vocabulary)}
    if len(letters) == 1 and (own := vocabulary.indices[0]) not in letters:
        with suppress(Fault):
            return [relettered(member, {min(letters): own}, vocabulary) for member in members]
    return members


def require_own_letters(node: Node, vocabulary: Vocabulary) -> None:
    for letter, indices in loose_letters(node, vocabulary).items():
        message = f"The index `{letter}` is not summed over here. Use `{min(indices)}`."
        raise Fault(Problem.UNSUPPORTED, message, node.start)


def about_one_index(claim: Claim, vocabulary: Vocabulary, alike: bool = False) -> Claim:
    """What a claim with a loose letter says, in the theorem's own index.

    One about two observations is taken to hold wherever they differ, which is to say that its
    squared gaps add up to zero; or, if `alike`, wherever they are the same.
    """
    both = Node("add", claim.sides)
    if not loose_letters(both, vocabulary):
        return claim
    (own,), letters = vocabulary.indices, sorted(free_letters(both, vocabulary))
    if len(letters) > 2 or (len(letters) == 2 and claim.relation != "="):
        require_own_letters(both, vocabulary)
    if alike or len(letters) == 1:
        left, right = (relettered(s, dict.fromkeys(letters, own), vocabulary) for s in claim.sides)
        return Claim((left, right), claim.relation)
    first, second = sorted(letters, key=lambda letter: letter != own)
    gap = Node("add", (claim.sides[0], Node("neg", claim.sides[1:])))
    gap = gap if first == own else relettered(gap, {first: own}, vocabulary)
    term = Node("distinct", (Node("mul", (gap, gap)),), text=f"{own}@{second}")
    total = _indexed(term, _indexed(term, term, term.text), own)
    return Claim((total, Node("number", (), text="0")))


def _variable(derivative: Node) -> Node:
    """What a derivative is taken by, which has a letter as any other name has."""
    return Node("name", (), derivative.start, derivative.end, derivative.text)


def _indexed(total: Node, body: Node, index: str) -> Node:
    return Node("sum", (body,), total.start, total.end, index)


def _over_pairs(total: Node, written: str, vocabulary: Vocabulary) -> Node:
    """`Σ_{i,j}`, `Σ_{i≠j}` and `Σ_{i<j}` over both letters, and `Σ_{j≠i}` over the first alone."""
    first, relation, second = written[0], written[1:-1], written[-1]
    body = total.args[0]
    own, other = sorted((first, second))
    if relation not in ("", ","):
        if vocabulary.indices != [own] or (first == other and relation in "<>"):
            raise Fault(Problem.UNSUPPORTED, "This sum's limits cannot be checked.", total.start)
        if relation in ("<", ">"):
            # Half of the sum over i ≠ j, which the evaluator allows only if it is symmetric.
            swapped = relettered(body, {own: other, other: own}, vocabulary)
            body = Node("symmetric", (body, swapped), body.start, body.end)
        body = Node("distinct", (body,), body.start, body.end, f"{own}@{other}")
    inner = with_own_index(_indexed(total, body, other), vocabulary)
    return inner if first == other else with_own_index(_indexed(total, inner, own), vocabulary)


def _index_of_count(count: str, vocabulary: Vocabulary, total: Node) -> set[str]:
    if not count:
        return set()
    name = vocabulary.exact(count) or vocabulary.exact(count.lower())
    found = {index for index, own in vocabulary.counts.items() if own == name}
    if vocabulary.counts and not found:
        raise unknown_limits(vocabulary, total.start)
    return found


def relettered(node: Node, letters: dict[str, str], vocabulary: Vocabulary) -> Node:
    """The tree with other letters on the names that stand outside its sums."""
    if node.op == "distinct":
        pair = {letters.get(letter, letter) for letter in node.text.split("@")}
        if node.args[0].op == "number" and len(pair) == 1:
            return Node("number", (), node.start, node.end, "0")
        raise Fault(Problem.UNSUPPORTED, "Write this sum with the letters i and j.", node.start)
    if node.op == "name":
        name, _, letter = node.text.partition("@")
        own = vocabulary.index_of.get(name, "")
        new = letters.get(letter or own, letter or own)
        return Node("name", (), node.start, node.end, name if new == own else f"{name}@{new}")
    if node.op == "sum" and (
        "@" not in node.text or node.text[-1] in {*letters, *letters.values()}
    ):
        if not letters.keys().isdisjoint(free_letters(node, vocabulary)):
            raise Fault(Problem.UNSUPPORTED, "These sums are nested too deeply.", node.start)
        return node
    args = tuple([relettered(arg, letters, vocabulary) for arg in node.args])
    text = relettered(_variable(node), letters, vocabulary).text if node.op == "diff" else node.text
    return Node(node.op, args, node.start, node.end, text)
