"""Partial derivatives of exact values.

A function's derivative is a new symbol, such as `RSS[b0]`. Only the fact that defines the function
says what it equals, so an equation that holds at one point is never differentiated.
"""

from collections.abc import Collection

from linlab.proofs.algebra.polynomials import Poly
from linlab.proofs.algebra.ring import ONE, ZERO, Frac, constant
from linlab.proofs.algebra.scalars import Algebra
from linlab.proofs.algebra.symbolic_matrices import Matrix, SymbolicMatrices, Word, spelled
from linlab.proofs.faults import Fault, Problem
from linlab.proofs.syntax.parsed_theorem import derivative_name

_UNCHECKED = "The derivative of this cannot be checked."
_TOO_HIGH = "Only first and second derivatives can be checked."


class Derivative:
    """By one symbol. `functions` depend on it, and every other name is held fixed."""

    def __init__(
        self, algebra: Algebra, variable: str, functions: Collection[str], indices: str = ""
    ) -> None:
        self._indices = indices  # the variable's, if it is a sequence
        self._algebra = algebra
        self._variable = variable
        self._functions = functions

    def of(self, value: Frac) -> Frac:
        algebra, (top, bottom) = self._algebra, map(Frac, value)
        slope = algebra.subtract(
            self._of_poly(top.num), algebra.multiply(value, self._of_poly(bottom.num))
        )
        return algebra.divide(slope, bottom)

    def _of_poly(self, poly: Poly) -> Frac:
        algebra = self._algebra
        return algebra.add_all(
            algebra.multiply(Frac(poly.derivative(atom)), self._of_atom(atom))
            for atom in algebra.degrees(poly)
        )

    def _of_atom(self, number: int) -> Frac:
        algebra = self._algebra
        kind, name, args, varies, inner = algebra.atoms[number]
        if kind == "symbol":
            if name == self._variable:
                return ONE
            if name.partition("[")[0].partition("@")[0] not in self._functions:
                return ZERO
            if "@" in name or "," in name:
                raise Fault(Problem.UNSUPPORTED, _TOO_HIGH)
            varies = varies.union(self._indices)
            return algebra.atom("symbol", derivative_name(name, self._variable), (), varies)
        slopes = [self.of(arg) for arg in args]
        if not any(slope.num for slope in slopes):
            return ZERO
        itself = algebra.atom(kind, name, args)
        if kind == "exp":
            return algebra.multiply(slopes[0], itself)
        if kind == "log":
            return algebra.divide(slopes[0], args[0])
        if kind == "root" and algebra.signs.nonzero(args[0].num):
            return algebra.divide(slopes[0], algebra.multiply(constant(2), itself))
        if kind in ("moment", "total"):
            held = [algebra.atoms[atom] for atom in inner]
            is_own_index = name in self._indices
            if is_own_index and any(a.name.partition("[")[0] in self._functions for a in held):
                raise Fault(Problem.UNSUPPORTED, _TOO_HIGH)
            if not any(a.name == self._variable and name in a.varies for a in held):
                return algebra.total(name, slopes[0], kind == "moment")
            # By the i-th of a sequence, only the i-th term of a sum moves.
            if not any(a.kind in ("moment", "total") and name not in a.varies for a in held):
                return slopes[0]
        raise Fault(
            Problem.UNSUPPORTED, "This may have no derivative, or none that can be checked."
        )


def by_number(
    matrices: SymbolicMatrices, value: Matrix, variable: str, functions: Collection[str]
) -> Matrix:
    """The derivative of named matrices whose weights alone depend on the variable."""
    slope = Derivative(matrices.algebra, variable, functions).of
    for letter in value.letters():
        if "[" in "".join(letter.names) or any(slope(w).num for w in letter.inside.terms.values()):
            raise Fault(Problem.UNSUPPORTED, _UNCHECKED)
    return matrices.collect(((w, slope(weight)) for w, weight in value.terms.items()), value.shape)


def gradient(
    matrices: SymbolicMatrices, value: Matrix, vector: Matrix, functions: Collection[str]
) -> Matrix:
    """The gradient of a number by a column, or for a column the matrix of its derivatives."""
    algebra, ((letter,),) = matrices.algebra, vector.terms
    variable, size = letter, letter.shape[0]
    is_number = value.shape in (None, (1, 1))
    rows, columns = value.shape or (1, 1)
    if columns != 1:
        message = "Only a number or a column has a derivative here."
        raise Fault(Problem.SHAPE, message)
    unsupported = Fault(Problem.UNSUPPORTED, _UNCHECKED)

    def of_word(word: Word) -> list[Matrix]:
        found = []
        for place, own in enumerate(word):
            before, after = spelled(word[:place]), spelled(word[place + 1 :])
            is_gradient = any(name.partition("[")[0] in functions for name in own.names)
            if variable not in own.names and not is_gradient:
                continue
            if own.kind not in ("name", "flipped") or (is_gradient and is_number):
                raise unsupported
            if is_number:
                factors = (
                    [matrices.transpose(before), after] if own.kind == "name" else [after, before]
                )
            elif own.kind == "name" and place == len(word) - 1:
                name = derivative_name(own, variable)
                last = (
                    matrices.named(name, (size, size), False)
                    if is_gradient
                    else matrices.identity(size)
                )
                factors = [before, last]
            else:
                raise unsupported
            found.append(matrices.product(factors))
        return found

    total = Matrix({}, (size, 1) if is_number else (rows, size))
    for word, weight in value.terms.items():
        held = (algebra.atoms[atom].name for part in weight for atom in algebra.reach(part))
        if any("[" in name for name in held):
            raise unsupported  # a derivative by a number
        for part in of_word(word):
            total = matrices.add(total, matrices.scale(weight, part))
        for name in functions:
            if (slope := Derivative(algebra, name, ()).of(weight)).num:
                if word:
                    raise unsupported
                column = matrices.named(derivative_name(name, variable), letter.shape, False)
                total = matrices.add(total, matrices.scale(slope, column))
    return total
