"""Matrices known only by name: sums of words whose letters do not commute."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import reduce
from typing import NamedTuple

from linlab.proofs import memory
from linlab.proofs.algebra.ring import MINUS_ONE, ONE, Frac, constant
from linlab.proofs.algebra.scalars import Algebra
from linlab.proofs.algebra.shapes import Shape, product_shape, sum_shape
from linlab.proofs.faults import Fault, Problem, TooLarge

MAX_WORDS = 200
MAX_LETTERS = 40
MAX_KEY = 2_000
STACKED = "stacked"  # the number of rows of a matrix that is made of blocks


class Letter(str):
    """It is its own key. `kind` is name, or flipped for a name transposed; or else inv, E, tr, rank
    or T of `inside`.

    T is a transpose that the line may not work out, because it does not cite the law.
    """

    kind: str
    shape: tuple[int | str, int | str]
    names: frozenset[str]
    random: bool
    inside: Matrix

    def __new__(
        cls,
        key: str,
        kind: str,
        shape: tuple[int | str, int | str],
        names: frozenset[str],
        random: bool,
        inside: Matrix,
    ) -> Letter:
        letter = super().__new__(cls, key)
        letter.kind, letter.shape, letter.names = kind, shape, names
        letter.random, letter.inside = random, inside
        return letter


Word = tuple[Letter, ...]


class Matrix(NamedTuple):
    terms: dict[Word, Frac]
    shape: Shape

    def key(self) -> str:
        return "+".join([self.terms[word].key() + " ".join(word) for word in sorted(self.terms)])

    def frozen(self) -> Hashable:
        """A key that is quicker to make, and keeps the shape and the order of the terms."""
        return self.shape, *self.terms, *self.terms.values()

    def letters(self) -> set[Letter]:
        """Every letter, those inside others too."""
        outer = {letter for word in self.terms for letter in word}
        return outer.union(*[letter.inside.letters() for letter in outer if letter.kind != "name"])

    def is_random(self) -> bool:
        return any(letter.random for word in self.terms for letter in word)


_NOTHING = Matrix({}, None)


def spelled(word: Word) -> Matrix:
    return Matrix({word: ONE}, (word[0].shape[0], word[-1].shape[1]) if word else None)


def _named(name: str, shape: tuple[int | str, int | str], random: bool) -> Matrix:
    return spelled((Letter(name, "name", shape, frozenset([name]), random, _NOTHING),))


@memory.cached
def _flipped_name(name: str, shape: tuple[int | str, int | str], random: bool) -> Matrix:
    plain, turned = _named(name, shape, random), (shape[1], shape[0])
    return spelled((Letter(f"{name}'", "flipped", turned, frozenset([name]), random, plain),))


class SymbolicMatrices:
    """`withheld` holds the laws that algebra may not use. `regular` are the matrices assumed
    invertible. With `uses_traces`, the expectation of a quadratic form is written as a trace.
    """

    def __init__(self, algebra: Algebra, withheld: frozenset[str], uses_traces: bool) -> None:
        self._uses_traces = uses_traces
        self.algebra = algebra
        self.withheld = withheld
        self.regular: list[Matrix] = []
        self._transposes: dict[Word, tuple[Matrix, int]] = {}  # each with the work that it took

    def over(self, algebra: Algebra) -> SymbolicMatrices:
        """The same, in another fork of the algebra."""
        twin = SymbolicMatrices(algebra, self.withheld, self._uses_traces)
        twin.regular = self.regular
        return twin

    def identity(self, size: int | str | None = None) -> Matrix:
        return Matrix({(): ONE}, (size, size) if size else None)

    def named(self, name: str, shape: tuple[int | str, int | str], random: bool) -> Matrix:
        return _named(name, shape, random)

    def _wrapped(self, kind: str, inside: Matrix) -> Matrix:
        if len(inside.terms) > 1:  # so that letters with one key are alike in all
            inside = Matrix({w: inside.terms[w] for w in sorted(inside.terms)}, inside.shape)
        assert inside.shape is not None
        key = f"{kind}({inside.key()})"
        self.algebra.meter.charge(20 + len(key) // 4)
        if len(key) > MAX_KEY:
            raise TooLarge("a matrix expression is too long")
        names = frozenset().union(*(letter.names for word in inside.terms for letter in word))
        shape = (inside.shape[1], inside.shape[0]) if kind == "T" else inside.shape
        shape = (1, 1) if kind in ("tr", "rank") else shape
        return spelled(
            (Letter(key, kind, shape, names, kind != "E" and inside.is_random(), inside),)
        )

    def collect(self, terms: Iterable[tuple[Word, Frac]], shape: Shape) -> Matrix:
        found: dict[Word, Frac] = {}
        charge, has_zeros = self.algebra.meter.charge, False
        for word, weight in terms:
            charge(4 + len(word))
            if word in found:
                weight = self.algebra.add(found[word], weight)
            found[word], has_zeros = weight, has_zeros or weight.num.is_zero
            if len(found) > MAX_WORDS or len(word) > MAX_LETTERS:
                raise TooLarge("a matrix expression is too long once multiplied out")
        if has_zeros:
            found = {word: weight for word, weight in found.items() if not weight.num.is_zero}
        return Matrix(found, shape)

    def add(self, a: Matrix, b: Matrix) -> Matrix:
        return self.collect([*a.terms.items(), *b.terms.items()], sum_shape(a.shape, b.shape))

    def subtract(self, a: Matrix, b: Matrix) -> Matrix:
        return self.add(a, self.scale(MINUS_ONE, b))

    def scale(self, factor: Frac, a: Matrix) -> Matrix:
        multiply = self.algebra.multiply
        return self.collect([(w, multiply(factor, c)) for w, c in a.terms.items()], a.shape)

    def product(self, factors: Sequence[Matrix]) -> Matrix:
        return reduce(self._times, factors) if factors else self.identity()

    def _times(self, a: Matrix, b: Matrix) -> Matrix:
        multiply = self.algebra.multiply
        terms = ((u + v, multiply(c, d)) for u, c in a.terms.items() for v, d in b.terms.items())
        return self.collect(terms, product_shape(a.shape, b.shape))

    def between(self, before: Word, a: Matrix, after: Word) -> Matrix:
        shape = product_shape(product_shape(spelled(before).shape, a.shape), spelled(after).shape)
        return self.collect(((before + word + after, c) for word, c in a.terms.items()), shape)

    def linear(self, change: Callable[[Word], Matrix], a: Matrix, shape: Shape) -> Matrix:
        """Extends a map on words to their sums."""
        terms = (
            (new, self.algebra.multiply(weight, more))
            for word, weight in a.terms.items()
            for new, more in change(word).terms.items()
        )
        return self.collect(terms, shape)

    def transpose(self, a: Matrix) -> Matrix:
        return self.linear(self._transposed, a, a.shape and (a.shape[1], a.shape[0]))

    def _transposed(self, word: Word) -> Matrix:
        plain = not word or (len(word) == 1 and word[0].kind in ("name", "flipped", "T"))
        if "transpose" in self.withheld and not plain:
            return self._wrapped("T", spelled(word))
        if word not in self._transposes:
            left = self.algebra.meter.left
            flipped = self.product([self._flipped(letter) for letter in reversed(word)])
            self._transposes[word] = flipped, left - self.algebra.meter.left
            return flipped
        flipped, work = self._transposes[word]
        self.algebra.meter.charge(work)
        return flipped

    def _flipped(self, letter: Letter) -> Matrix:
        if letter.kind in ("flipped", "T"):
            return letter.inside
        if letter.kind != "name":
            return self.apply(letter.kind, self.transpose(letter.inside))
        return _flipped_name(letter, letter.shape, letter.random)

    def apply(self, kind: str, inside: Matrix) -> Matrix:
        """Does to a matrix what a letter of this kind does to its inside."""
        operations = {"inv": self.inverse, "E": self.expect, "tr": self.trace, "rank": self.rank}
        return operations.get(kind, self.transpose)(inside)

    def expect(self, a: Matrix) -> Matrix:
        return self.linear(self._expected, a, a.shape)

    def _expected(self, word: Word) -> Matrix:
        places = [place for place, letter in enumerate(word) if letter.random]
        if not places:
            return spelled(word)
        start, end = places[0], places[-1] + 1
        first, last = word[start], word[end - 1]
        is_form = len(places) == 2 and first.shape[0] == last.shape[1] == 1 != first.shape[1]
        if len(places) == 1 and first.kind == "tr":
            middle = self.trace(self.expect(first.inside))
        elif is_form and self._uses_traces and "cyclic" not in self.withheld:
            outer = self._wrapped("E", spelled((last, first)))
            middle = self.trace(self._times(spelled(word[start + 1 : end - 1]), outer))
        else:
            middle = self._wrapped("E", spelled(word[start:end]))
        return self.product([spelled(word[:start]), middle, spelled(word[end:])])

    def trace(self, a: Matrix) -> Matrix:
        """A 1 × 1 matrix. The caller answers for `a` being square."""
        if a.shape is None and a.terms:
            raise ZeroDivisionError  # an identity of no known size
        return self.linear(lambda word: self._traced(word, a.shape[0] if a.shape else 1), a, (1, 1))

    def _traced(self, word: Word, size: int | str) -> Matrix:
        if not word:
            return self.size(size)
        turns = self.turns(word)
        for turn in turns if "inverse" not in self.withheld else ():
            if (shorter := cancelled(turn)) != turn:
                return self._traced(shorter, turn[0].shape[0])
        if numbers := [turn for turn in turns if turn[0].shape[0] == 1]:
            return spelled(min(numbers))
        if "transpose" not in self.withheld:
            flipped = self._transposed(word).terms
            turns += self.turns(*flipped) if list(flipped.values()) == [ONE] else []
        return self._wrapped("tr", spelled(min(turns)))

    def size(self, side: int | str) -> Matrix:
        """A number of rows or columns, as a 1 × 1 matrix."""
        if side == STACKED:
            raise Fault(Problem.UNSUPPORTED, "The size of a matrix of blocks cannot be checked.")
        count = constant(side) if isinstance(side, int) else self.algebra.atom("symbol", side)
        return Matrix({(): count}, (1, 1))

    def rank(self, a: Matrix) -> Matrix:
        """A 1 × 1 matrix, which is the same for the transpose and for a multiple."""
        if not a.terms:
            return Matrix({}, (1, 1))
        if not any(self.algebra.signs.nonzero(weight.num) for weight in a.terms.values()):
            raise Fault(Problem.UNSUPPORTED, "This rank turns on a number that may be zero.")
        own = self._normalised(a)[1]
        if list(own.terms) == [()]:
            return self.trace(own)
        flipped = self._normalised(self.transpose(a))[1]
        return self._wrapped("rank", min(own, flipped, key=Matrix.key))

    def complement(self, a: Matrix) -> Matrix:
        return self.subtract(self.identity(), a)

    def turns(self, word: Word) -> list[Word]:
        """The words that have the same trace, by the cyclic law if it may be used."""
        self.algebra.meter.charge(len(word) ** 2)
        if "cyclic" in self.withheld:
            return [word]
        return [word[start:] + word[:start] for start in range(len(word))]

    def covariance(self, a: Matrix, b: Matrix) -> Matrix:
        row = self.transpose(b)
        means = self._times(self.expect(a), self.expect(row))
        return self.subtract(self.expect(self._times(a, row)), means)

    def inverse(self, a: Matrix) -> Matrix:
        """The caller answers for `a` being invertible."""
        scale, a = self._normalised(a)
        if list(a.terms) == [()]:
            inverse = a
        elif len(a.terms) > 1 or "inverse" in self.withheld:
            inverse = self._wrapped("inv", a)
        else:
            inverse = self.product(
                [
                    piece[0].inside
                    if len(piece) == 1 and piece[0].kind == "inv"
                    else self._wrapped("inv", spelled(piece))
                    for piece in reversed(_square_pieces(*a.terms))
                ]
            )
        return self.scale(self.algebra.divide(ONE, scale), inverse)

    def _normalised(self, a: Matrix) -> tuple[Frac, Matrix]:
        """Takes out a scalar that is provably not zero, so that inv(2 A) is inv(A)/2."""
        if not a.terms:
            raise ZeroDivisionError
        scale = a.terms[max(a.terms)]
        if self.algebra.signs.nonzero(scale.num):
            return scale, self.scale(self.algebra.divide(ONE, scale), a)
        if len(a.terms) == 1:
            raise ZeroDivisionError
        return ONE, a

    def invertible(self, a: Matrix) -> bool:
        known = {
            self._normalised(form)[1].key()
            for matrix in self.regular
            for form in (matrix, self.transpose(matrix))
        }
        try:
            a = self._normalised(a)[1]
        except ZeroDivisionError:
            return False
        return a.key() in known or (
            len(a.terms) == 1
            and all(
                (len(piece) == 1 and piece[0].kind == "inv") or spelled(piece).key() in known
                for piece in _square_pieces(*a.terms)
            )
        )

    def rewrite(self, a: Matrix, name: str, value: Matrix) -> Matrix:
        """Puts the value for a name, inside inverses and expectations too."""

        def letter_value(letter: Letter) -> Matrix:
            if name not in letter.names:
                return spelled((letter,))
            if letter.kind == "name":
                return value
            return self.apply(letter.kind, self.rewrite(letter.inside, name, value))

        return self.linear(lambda word: self.product(list(map(letter_value, word))), a, a.shape)


def cancelled(word: Word) -> Word:
    """The word without each inverse that stands beside its own matrix."""
    for place, letter in enumerate(word):
        if letter.kind == "inv" and list(letter.inside.terms.values()) == [ONE]:
            (inside,) = letter.inside.terms
            for start, pair in (
                (place, (letter, *inside)),
                (place - len(inside), (*inside, letter)),
            ):
                if start >= 0 and word[start : start + len(pair)] == pair:
                    return cancelled(word[:start] + word[start + len(pair) :])
    return word


def _square_pieces(word: Word) -> list[Word]:
    """A square word cut into as many square words as it allows."""
    pieces, start = [], 0
    for end, letter in enumerate(word, 1):
        if letter.shape[1] == word[0].shape[0]:
            pieces.append(word[start:end])
            start = end
    return pieces
