"""Named matrices that are stacked one above another, as in `[[Z], [sqrt(lambda) I]]`.

A stack is a sum J A + K B. Each of J and K puts its block into rows of its own, so that J'J is an
identity and J'K is zero.
"""

from itertools import pairwise

from linlab.proofs.algebra.shapes import ANY, sum_shape
from linlab.proofs.algebra.symbolic_matrices import STACKED, Matrix, SymbolicMatrices, Word
from linlab.proofs.faults import Fault, Problem

MAX_BLOCKS = 3
_BLOCK = "block "


def stacked(matrices: SymbolicMatrices, blocks: list[Matrix]) -> Matrix:
    width = next((b.shape[1] for b in blocks if b.shape and b.shape[1] != ANY), None)
    if width is None or len(blocks) > MAX_BLOCKS:
        raise Fault(Problem.UNSUPPORTED, "These blocks cannot be checked.")
    total = Matrix({}, (STACKED, width))
    for place, block in enumerate(blocks):
        height = (block.shape or (width, width))[0]
        sum_shape(block.shape, (height, width))
        if height == STACKED:
            raise Fault(Problem.UNSUPPORTED, "A block cannot have blocks of its own.")
        if block.terms:
            rows = matrices.named(f"{_BLOCK}{place} {height}", (STACKED, height), False)
            total = matrices.add(total, matrices.product([rows, block]))
    return total


def place_of(name: str) -> int | None:
    """Which block of its stack a letter puts in, if it is such a letter."""
    return int(name.split()[1]) if name.startswith(_BLOCK) else None


def multiplied_out(matrices: SymbolicMatrices, product: Matrix) -> Matrix:
    """The product with each row of blocks multiplied into the stack that follows it."""
    terms = ((_joined(word), weight) for word, weight in product.terms.items())
    return matrices.collect(((w, weight) for w, weight in terms if w is not None), product.shape)


def _joined(word: Word) -> Word | None:
    """None for a word that is zero."""
    for at, (left, right) in enumerate(pairwise(word)):
        if left.shape[1] != STACKED or None in (place_of(left), place_of(right)):
            continue
        if place_of(left) != place_of(right):
            return None
        if left.shape[0] != right.shape[1]:
            raise Fault(Problem.SHAPE, "The blocks of these two matrices differ in size.")
        return _joined(word[:at] + word[at + 2 :])
    return word
