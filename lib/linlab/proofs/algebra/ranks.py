"""Whether a claim about the ranks of named matrices follows. A yes is exact.

Each thing that is known says what it rests on, so an answer can say so too.
"""

from collections.abc import Hashable, Iterable, Iterator
from itertools import permutations
from typing import NamedTuple

from linlab.proofs.algebra.rewriting import Span
from linlab.proofs.algebra.symbolic_matrices import Matrix, SymbolicMatrices, Word, spelled

Uses = frozenset[Hashable]


class Zero(NamedTuple):
    value: Matrix
    uses: Uses


class Ranks:
    """Bounds and linear equations among ranks, traces and sizes, each a 1 × 1 matrix."""

    def __init__(self, matrices: SymbolicMatrices) -> None:
        self._matrices = matrices
        self._numbers: dict[str, Matrix] = {}
        self._above: dict[str, list[tuple[str, Uses]]] = {}
        self._zeros: list[Zero] = []
        both = [own for matrix in matrices.regular for own in (matrix, matrices.transpose(matrix))]
        regular = [word for matrix in both if len(matrix.terms) == 1 for word in matrix.terms]
        self._starts = {word[:end] for word in regular for end in range(1, len(word) + 1)}
        self._ends = {word[start:] for word in regular for start in range(len(word))}
        self._ranks: dict[str, Matrix] = {}
        self._words: dict[Word, Matrix] = {}  # each with its rank

    def rank(self, matrix: Matrix) -> Matrix:
        """A rank, of which all that the matrix's shape and the assumptions say is then known."""
        matrices, free = self._matrices, frozenset[Hashable]()
        if (known := self._ranks.get(matrix.key())) is not None:
            return known
        rank = self._ranks[matrix.key()] = matrices.rank(matrix)
        assert matrix.shape is not None
        self.note_bound(Matrix({}, (1, 1)), rank, free)
        sizes = [*matrix.shape]
        for word in filter(None, matrix.terms) if len(matrix.terms) == 1 else ():
            self._words[word] = rank
            sizes += [letter.shape[1] for letter in word]
            if self._is_one_to_one(word):
                self.note_equal(rank, matrices.size(matrix.shape[1]), free)
            elif self._is_onto(word):
                self.note_equal(rank, matrices.size(matrix.shape[0]), free)
        for size in dict.fromkeys(sizes):
            self.note_bound(rank, matrices.size(size), free)
        return rank

    def note_bound(self, low: Matrix, high: Matrix, uses: Uses) -> None:
        self._numbers |= {low.key(): low, high.key(): high}
        self._above.setdefault(low.key(), []).append((high.key(), uses))

    def note_equal(self, a: Matrix, b: Matrix, uses: Uses) -> None:
        self.note_bound(a, b, uses)
        self.note_bound(b, a, uses)

    def note_zero(self, value: Matrix, uses: Uses) -> None:
        self._zeros.append(Zero(value, uses))

    def note_idempotent(self, matrix: Matrix, uses: Uses) -> None:
        """Its rank is its trace, and so is that of the identity less it."""
        for own in (matrix, self._matrices.complement(matrix)):
            self.note_zero(self._matrices.subtract(self.rank(own), self._matrices.trace(own)), uses)

    def note_factors(self, keeping: Iterable[str]) -> None:
        """A product has at most the rank of a factor. It has just that of a factor named in
        `keeping`, if what stands to its left is one to one, and what stands to its right is onto.
        """
        kept, free = set(keeping), frozenset[Hashable]()
        for word in list(self._words):
            for place, letter in enumerate(word):
                if (
                    letter in kept
                    and self._is_one_to_one(word[:place])
                    and self._is_onto(word[place + 1 :])
                ):
                    self.note_bound(self.rank(spelled((letter,))), self._words[word], free)
        for word, part in permutations(self._words, 2):
            self._matrices.algebra.meter.charge(len(word))
            if any(word[start : start + len(part)] == part for start in range(len(word))):
                self.note_bound(self._words[word], self._words[part], free)

    def at_most(self, low: Matrix, high: Matrix) -> Uses | None:
        """What shows that one number is at most another; None if nothing does."""
        return self._reached(low.key()).get(high.key())

    def vanishes(self, target: Matrix) -> Uses | None:
        """What shows that a combination of the numbers is zero, with nothing to spare."""

        def suffice(zeros: list[Zero]) -> bool:
            span = Span(self._matrices)
            for zero in zeros:
                span.add(zero.value)
            return not span.reduce(target).terms

        span, needed = Span(self._matrices), []
        for zero in sorted([*self._zeros, *self._ties(target)], key=lambda zero: _cost(zero.uses)):
            if span.reduce(target).terms and span.add(zero.value):
                needed.append(zero)
        if span.reduce(target).terms:
            return None
        for zero in [zero for zero in needed[-2::-1] if zero.uses]:
            if suffice(others := [other for other in needed if other is not zero]):
                needed = others
        return frozenset().union(*(zero.uses for zero in needed))

    def _ties(self, target: Matrix) -> Iterator[Zero]:
        """The differences of numbers of which each is at most the other, where they matter."""
        letters = target.letters().union(*(zero.value.letters() for zero in self._zeros))
        named = [key for key, number in self._numbers.items() if number.letters() <= letters]
        reached = {key: self._reached(key) for key in named}
        for place, first in enumerate(named):
            for second in named[:place]:
                if second in reached[first] and first in reached[second]:
                    gap = self._matrices.subtract(self._numbers[first], self._numbers[second])
                    yield Zero(gap, reached[first][second] | reached[second][first])

    def _reached(self, start: str) -> dict[str, Uses]:
        """The numbers that are at least this one, each with as little as shows that."""
        found, pending = {start: frozenset[Hashable]()}, [start]
        for key in pending:
            for other, uses in self._above.get(key, ()):
                self._matrices.algebra.meter.charge(1)
                if other not in found or _cost(found[key] | uses) < _cost(found[other]):
                    found[other] = found[key] | uses
                    pending.append(other)
        return found

    def _is_one_to_one(self, word: Word) -> bool:
        """Whether each piece is an inverse, or ends an invertible product, as X ends X'X."""
        return _is_made_of(word, self._ends)

    def _is_onto(self, word: Word) -> bool:
        return _is_made_of(word, self._starts)


def _cost(uses: Uses) -> int:
    """A fact, which goes by its name, is a worse reason than what the proof has drawn from it."""
    return sum(4 if isinstance(use, str) else 1 for use in uses)


def _is_made_of(word: Word, pieces: set[Word]) -> bool:
    while word:
        cuts = (end for end in range(1, len(word) + 1) if word[:end] in pieces)
        if not (cut := max(cuts, default=int(word[0].kind == "inv"))):
            return False
        word = word[cut:]
    return True
