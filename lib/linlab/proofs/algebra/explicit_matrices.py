"""Matrices whose entries are written out. One with n rows is kept as its i-th row."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from linlab.proofs.algebra.ring import ONE, ZERO, Frac
from linlab.proofs.algebra.scalars import Algebra
from linlab.proofs.algebra.shapes import Shape, product_shape, sum_shape
from linlab.proofs.faults import Fault, Problem, TooLarge

MAX_SIDE = 4


class ExplicitMatrix(NamedTuple):
    """With no shape, it is its one entry times an identity of any size. With n rows and n
    columns it is diagonal, and kept as its i-th entry there.
    """

    entries: list[list[Frac]]
    shape: Shape

    @property
    def is_diagonal(self) -> bool:
        return self.shape is not None and all(isinstance(side, str) for side in self.shape)

    def flat(self) -> list[Frac]:
        return [entry for row in self.entries for entry in row]


class ExplicitMatrices:
    """`index_of` gives the index that runs along a side named by its count."""

    def __init__(self, algebra: Algebra, index_of: dict[str, str], expand: bool) -> None:
        self._algebra = algebra
        self._index_of = index_of
        self._expand = expand

    def identity(self) -> ExplicitMatrix:
        return ExplicitMatrix([[ONE]], None)

    def named(self, name: str, shape: tuple[int | str, int | str]) -> ExplicitMatrix:
        """A matrix of unknown entries, which only the facts tie to anything else."""
        height, width = (side if isinstance(side, int) else 1 for side in shape)
        varies = [self._index_of[side] for side in shape if isinstance(side, str)]
        return ExplicitMatrix(
            [
                [self._algebra.atom("symbol", f"{name}[{r},{c}]", (), varies) for c in range(width)]
                for r in range(height)
            ],
            shape,
        )

    def literal(self, entries: list[list[Frac]]) -> ExplicitMatrix:
        if max(len(entries), len(entries[0])) > MAX_SIDE:
            raise TooLarge(f"a matrix has over {MAX_SIDE} rows or columns")
        return ExplicitMatrix(entries, (len(entries), len(entries[0])))

    def rows(self, entries: list[Frac], count: str) -> ExplicitMatrix:
        return ExplicitMatrix(self.literal([entries]).entries, (count, len(entries)))

    def joined(self, blocks: Sequence[Sequence[object]]) -> ExplicitMatrix | None:
        """Long columns side by side, or long rows one above another; None for any other blocks."""
        parts = [part for row in blocks for part in row if isinstance(part, ExplicitMatrix)]
        shapes = {part.shape for part in parts}
        if len(parts) < sum(map(len, blocks)) or len(shapes) > 1 or not (shape := shapes.pop()):
            return None
        (height, width), entries = shape, [part.entries[0][0] for part in parts]
        if isinstance(height, str) and width == 1 and len(blocks) == 1:
            return self.rows(entries, height)
        if isinstance(width, str) and height == 1 and len(blocks) == len(parts):
            return self.transpose(self.rows(entries, width))
        return None

    def diagonal(self, entry: Frac, column: ExplicitMatrix) -> ExplicitMatrix:
        return ExplicitMatrix([[entry]], column.shape and (column.shape[0], column.shape[0]))

    def each(self, change: Callable[[Frac], Frac], a: ExplicitMatrix) -> ExplicitMatrix:
        return ExplicitMatrix([[change(entry) for entry in row] for row in a.entries], a.shape)

    def scale(self, factor: Frac, a: ExplicitMatrix) -> ExplicitMatrix:
        self._keep_apart(ExplicitMatrix([[factor]], None), a)
        return self.each(lambda entry: self._algebra.multiply(factor, entry), a)

    def add(self, a: ExplicitMatrix, b: ExplicitMatrix) -> ExplicitMatrix:
        shape = sum_shape(a.shape, b.shape)
        self._keep_apart(a, b)
        self._keep_apart(b, a)
        rows = zip(self._sized(a, shape), self._sized(b, shape), strict=True)
        return ExplicitMatrix([list(map(self._algebra.add, *pair)) for pair in rows], shape)

    def _sized(self, a: ExplicitMatrix, shape: Shape) -> list[list[Frac]]:
        if a.shape or not shape or isinstance(shape[0], str):
            return a.entries
        side = range(int(shape[0]))
        return [[a.entries[0][0] if r == c else ZERO for c in side] for r in side]

    def product(self, factors: Sequence[ExplicitMatrix]) -> ExplicitMatrix:
        # Long sides are summed over first, so that no n × n matrix is ever formed.
        pending: list[ExplicitMatrix] = []
        for factor in factors:
            inner = pending[-1].shape if pending else None
            if inner and isinstance(inner[1], str):
                factor = self._times(pending.pop(), factor)
            pending.append(factor)
        result = pending[0]
        for factor in pending[1:]:
            result = self._times(result, factor)
        return result

    def _times(self, a: ExplicitMatrix, b: ExplicitMatrix) -> ExplicitMatrix:
        if not a.shape or not b.shape:
            return self.scale(b.entries[0][0], a) if a.shape else self.scale(a.entries[0][0], b)
        shape = product_shape(a.shape, b.shape)
        if a.is_diagonal or b.is_diagonal:
            (weight,), other = (a.flat(), b) if a.is_diagonal else (b.flat(), a)
            return self.each(lambda entry: self._algebra.multiply(weight, entry), other)
        if shape and isinstance(shape[0], str) and isinstance(shape[1], str):
            message = f"An {shape[0]} × {shape[1]} matrix cannot be written out here."
            raise Fault(Problem.UNSUPPORTED, message)
        self._keep_apart(a, b)
        self._keep_apart(b, a)
        algebra = self._algebra
        entries = [
            [algebra.add_all(map(algebra.multiply, row, column)) for column in _columns(b.entries)]
            for row in a.entries
        ]
        if isinstance(a.shape[1], str):
            index = self._index_of[a.shape[1]]
            return self.each(
                lambda e: algebra.total(index, e, self._expand), ExplicitMatrix(entries, shape)
            )
        return ExplicitMatrix(entries, shape)

    def _keep_apart(self, a: ExplicitMatrix, b: ExplicitMatrix) -> None:
        """A loose x_i in `a` must not be taken for the i that numbers the rows of `b`."""
        numbering = self._indices(b) - self._indices(a)
        if numbering and any(self._algebra.varies(entry) & numbering for entry in a.flat()):
            message = "A term with a free index cannot multiply a matrix with a row for each index."
            raise Fault(Problem.UNSUPPORTED, message)

    def _indices(self, a: ExplicitMatrix) -> set[str]:
        return {self._index_of[side] for side in a.shape or () if isinstance(side, str)}

    def transpose(self, a: ExplicitMatrix) -> ExplicitMatrix:
        return ExplicitMatrix(_columns(a.entries), a.shape and (a.shape[1], a.shape[0]))

    def determinant(self, a: ExplicitMatrix) -> Frac:
        if not a.shape:
            raise Fault(Problem.UNSUPPORTED, "Write this identity out, so that it has a size.")
        return self._determinant(a.entries)

    def _determinant(self, entries: list[list[Frac]]) -> Frac:
        if not entries:
            return ONE
        return self._algebra.add_all(
            self._algebra.multiply(entry, self._cofactor(entries, 0, c))
            for c, entry in enumerate(entries[0])
        )

    def _cofactor(self, entries: list[list[Frac]], r: int, c: int) -> Frac:
        minor = self._determinant(
            [row[:c] + row[c + 1 :] for row in entries[:r] + entries[r + 1 :]]
        )
        return minor.negated() if (r + c) % 2 else minor

    def invertible(self, a: ExplicitMatrix) -> bool:
        return self._algebra.signs.nonzero(self._determinant(a.entries).num)

    def inverse(self, a: ExplicitMatrix) -> ExplicitMatrix:
        determinant, side = self._determinant(a.entries), range(len(a.entries))
        adjugate = ExplicitMatrix(
            [[self._cofactor(a.entries, c, r) for c in side] for r in side], a.shape
        )
        return self.each(lambda entry: self._algebra.divide(entry, determinant), adjugate)


def _columns(entries: list[list[Frac]]) -> list[list[Frac]]:
    return [list(column) for column in zip(*entries, strict=True)]
