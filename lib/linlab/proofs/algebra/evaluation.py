"""Turns trees into exact values, refusing whatever may be undefined."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cache, reduce
from typing import Any

from linlab.proofs import memory
from linlab.proofs.algebra import rewriting
from linlab.proofs.algebra.calculus import Derivative, by_number, gradient
from linlab.proofs.algebra.explicit_matrices import ExplicitMatrices, ExplicitMatrix
from linlab.proofs.algebra.ring import (
    EXPECTATION_INDEX,
    MAX_EXPONENT,
    MINUS_ONE,
    ONE,
    ZERO,
    Frac,
    constant,
)
from linlab.proofs.algebra.scalars import Algebra
from linlab.proofs.algebra.shapes import ANY, as_square, fits, is_square, shape_text
from linlab.proofs.algebra.signs import NEGATIVE, POSITIVE
from linlab.proofs.algebra.stacks import multiplied_out, stacked
from linlab.proofs.algebra.symbolic_matrices import Matrix, SymbolicMatrices
from linlab.proofs.faults import Fault, Problem, TooLarge
from linlab.proofs.syntax.increments import changed_by
from linlab.proofs.syntax.indices import free_letters
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem
from linlab.proofs.syntax.tree import Node, is_squared

Value = Frac | ExplicitMatrix | Matrix
_ANY_ZERO = Matrix({}, (ANY, ANY))
_NOT_WRITTEN_OUT = "This exercise does not write matrices out."
_UNSIZED = "Give this identity its size, as in `I_n`."


class Evaluator:
    """Values under one set of withheld laws."""

    def __init__(self, theorem: ParsedTheorem, algebra: Algebra, withheld: frozenset[str]) -> None:
        self._theorem = theorem
        self._algebra = algebra
        self._expand = "linearity" not in withheld
        self._source: str | None = None
        self._has_stacks = False
        self.known: dict[Node, Value] = {}
        self._names: dict[str, Value] = {}
        self.symbolic = SymbolicMatrices(algebra, withheld, "tr" in theorem.operations)
        index_of = {count: index for index, count in theorem.counts.items()}
        self._explicit = ExplicitMatrices(algebra, index_of, self._expand)
        self._matrices: Any = self.symbolic if theorem.abstract else self._explicit

    def value(self, node: Node) -> Value:
        """The value of a tree that is known to be defined."""
        return self.known[node] if node in self.known else self._visit(node)

    def define(self, node: Node, source: str) -> None:
        """Checks every division, root and inverse as written: x/x is not 1 where x may be 0."""
        self._source = source
        try:
            self._visit(node)
        finally:
            self._source = None

    def difference(self, a: Value, b: Value) -> Value:
        return self.plus(a, self._scaled(MINUS_ONE, b))

    def _quoted(self, node: Node) -> str:
        text = (self._source or "")[node.bare().start : node.bare().end]
        return f"`{text}`" if 0 < len(text) <= 80 else "this expression"

    def _visit(self, node: Node) -> Value:
        try:
            value = _visitor(node.op)(self, node)
        except Fault as fault:
            if fault.column is None and not isinstance(fault, TooLarge):
                fault.column = node.start
            raise
        except ZeroDivisionError:
            raise Fault(Problem.DIVISION, "This divides by zero.", node.start) from None
        if isinstance(value, ExplicitMatrix) and value.shape == (1, 1):
            value = value.entries[0][0]
        self.known[node] = value
        return value

    def _scalar(self, node: Node, role: str) -> Frac:
        value = self._visit(node)
        if not isinstance(value, Frac):
            advice = " To undo a matrix, multiply by `inv(...)`." if role == "A divisor" else ""
            message = f"{role} must be a number, and {self._quoted(node)} is a matrix.{advice}"
            raise Fault(Problem.SHAPE, message, node.start)
        return value

    def _number(self, node: Node) -> Value:
        return _literal(node.text)

    def _name(self, node: Node) -> Value:
        if node.text not in self._names:
            self._names[node.text] = self.name(node.text)
        return self._names[node.text]

    def name(self, name: str) -> Value:
        theorem = self._theorem
        own, _, letter = name.partition("@")
        random = own in theorem.vocabulary.random
        if name in theorem.notation:
            return self.value(theorem.notation[name])
        if (changed := changed_by(name)) and changed in theorem.shapes:
            return self.symbolic.named(name, theorem.shapes[changed], False)
        if name in theorem.shapes:
            if theorem.abstract:
                return self.symbolic.named(name, theorem.shapes[name], random)
            return self._explicit.named(name, theorem.shapes[name])
        if name in theorem.identities and theorem.abstract:
            return self.symbolic.identity(theorem.identities[name])
        if name in theorem.identities or (
            name == "I" and (theorem.shapes or name not in theorem.vocabulary.latex)
        ):
            return self._matrices.identity()
        indices = theorem.vocabulary.index_of.get(own, "")
        varies = [f"{indices}@{letter}"] if letter else [*indices]
        varies += [EXPECTATION_INDEX] if random else []
        return self._algebra.atom("symbol", name, (), varies)

    def _group(self, node: Node) -> Value:
        return self._visit(node.args[0])

    _abbreviation = _group

    def _neg(self, node: Node) -> Value:
        value = self._visit(node.args[0])
        return value.negated() if isinstance(value, Frac) else self._scaled(MINUS_ONE, value)

    def _add(self, node: Node) -> Value:
        return reduce(self.plus, map(self._visit, node.args))

    def plus(self, a: Value, b: Value) -> Value:
        if isinstance(a, Frac):
            return self._algebra.add(a, b) if isinstance(b, Frac) else self.plus(b, a)
        if not isinstance(b, Frac):
            return self._matrices.add(a, b)
        if b.num.is_zero:
            return a
        if fits(a.shape, (1, 1)):
            one = self.symbolic.identity(1) if isinstance(a, Matrix) else self._explicit.identity()
            return self._matrices.add(a, self._scaled(b, one))
        advice = " The identity matrix is `I`." if is_square(a.shape) else ""
        message = f"A number cannot equal, or be added to, a matrix that is {shape_text(a.shape)}."
        raise Fault(Problem.SHAPE, message + advice)

    def _scaled(self, factor: Frac, value: Value) -> Value:
        if isinstance(value, Frac):
            return self._algebra.multiply(factor, value)
        return value if factor is ONE else self._matrices.scale(factor, value)

    def _mul(self, node: Node) -> Value:
        values = [self._visit(factor) for factor in node.args]
        if self._theorem.abstract and not all(isinstance(value, Frac) for value in values):
            # As on paper, the 0 in `A 0` is a zero matrix of whatever shape is needed.
            zeros = (factor.op == "number" and factor.text == "0" for factor in node.args)
            values = [_ANY_ZERO if zero else v for zero, v in zip(zeros, values, strict=True)]
        return self.combined("mul", values)

    def combined(self, op: str, values: list[Value]) -> Value:
        """The sum of the values if `op` is add, and else their product."""
        if op == "add":
            return reduce(self.plus, values)
        scale = reduce(self._algebra.multiply, [v for v in values if isinstance(v, Frac)], ONE)
        matrices = [value for value in values if not isinstance(value, Frac)]
        if len(matrices) == 2 and all(map(self._is_own_column, matrices)):
            matrices[0] = self._matrices.transpose(matrices[0])  # a dot product
        if not matrices:
            return scale
        product = self._matrices.product(matrices)
        if self._has_stacks:
            product = multiplied_out(self.symbolic, product)
        return self._scaled(scale, product)

    def _is_own_column(self, value: Value) -> bool:
        """Whether it is a student's column with an entry for each term of the sequences."""
        if self._theorem.shapes or isinstance(value, Frac) or value.shape is None:
            return False
        return isinstance(value.shape[0], str) and value.shape[1] == 1

    def squared_length(self, column: ExplicitMatrix) -> Frac:
        return self._explicit.product([self._explicit.transpose(column), column]).entries[0][0]

    def _over(self, node: Node) -> Value:
        return self._reciprocal(self._scalar(node.args[0], "A divisor"), node.args[0])

    def _reciprocal(self, value: Frac, node: Node) -> Frac:
        # A line about a change in a variable is about every change but zero.
        is_checked = self._source is not None and not changed_by(node.meaning().text)
        if is_checked and not self._algebra.signs.nonzero(value.num):
            zero = self._algebra.signs.vanishes(value.num)
            doubt = "is zero" if zero else "may be zero: no assumption rules that out"
            advice = "" if zero else " Find a route that does not divide by it."
            message = f"This divides by {self._quoted(node)}, which {doubt}.{advice}"
            raise Fault(Problem.DIVISION, message, node.start)
        return self._algebra.divide(ONE, value)

    def _sqrt(self, node: Node) -> Value:
        return self._root(self._scalar(node.args[0], "What is under a root"), node.args[0])

    def _root(self, value: Frac, node: Node) -> Frac:
        if self._source is not None and self._may_be_negative(node):
            message = f"This takes the root of {self._quoted(node)}, which may be negative."
            raise Fault(Problem.ROOT, message, node.start)
        return self._algebra.sqrt(value)

    def _may_be_negative(self, node: Node) -> bool:
        """A sum of squares shows its sign as it is written, and not once it is multiplied out."""
        node, value = node.meaning(), self.value(node)
        if not isinstance(value, Frac):
            return True
        if node.op == "Var" or not self._algebra.signs.of_fraction(value) & NEGATIVE:
            return False
        if is_squared(node):
            return False
        keeps_sign = node.op in ("sum", "E", "add", "mul", "over")
        return not keeps_sign or any(map(self._may_be_negative, node.args))

    def _log(self, node: Node) -> Value:
        value = self._scalar(node.args[0], "What is inside `log`")
        if self._source is not None and self._algebra.signs.of_fraction(value) != POSITIVE:
            quoted = self._quoted(node.args[0])
            message = f"This takes the logarithm of {quoted}, which may not be positive."
            raise Fault(Problem.LOGARITHM, message, node.start)
        return self._algebra.log(value)

    def _exp(self, node: Node) -> Value:
        return self._algebra.exp(self._scalar(node.args[0], "An exponent"))

    def _tr(self, node: Node) -> Value:
        value = self._visit(node.args[0])
        if isinstance(value, Frac):
            return value
        if value.shape is None:
            raise Fault(Problem.UNSUPPORTED, _UNSIZED)
        self._require_square(value, node.args[0], "a trace")
        if isinstance(value, Matrix):
            return self.symbolic.trace(value)
        return self._algebra.add_all(row[place] for place, row in enumerate(value.entries))

    def _rank(self, node: Node) -> Value:
        value = self._visit(node.args[0])
        if not isinstance(value, Matrix) or value.is_random():
            message = "Only the rank of a fixed matrix that is known by name can be checked."
            raise Fault(Problem.UNSUPPORTED, message)
        if value.shape is None:
            raise Fault(Problem.UNSUPPORTED, _UNSIZED)
        return self.symbolic.rank(value)

    def _diff(self, node: Node) -> Value:
        theorem, algebra, body = self._theorem, self._algebra, node.args[0]
        variable = node.text.removeprefix("sqrt(").removesuffix(")")
        value, functions = self._visit(body), theorem.vocabulary.functions
        relettered = {name.partition("@")[0] for name in body.names() if "@" in name}
        if "@" in variable or not relettered.isdisjoint(functions):
            raise Fault(Problem.UNSUPPORTED, "Write this derivative with one index throughout.")
        if variable in functions and not theorem.abstract:
            # By an intermediate quantity, the functions that hold it are first written out.
            value, functions = self._visit(theorem.in_terms_of(body, variable)), frozenset()
        elif changed_by(variable):
            functions = frozenset()
        elif variable not in theorem.vocabulary.variables:
            known = " or ".join(f"`{name}`" for name in theorem.vocabulary.variables)
            message = (
                f"A derivative is by {known}." if known else "This exercise has no derivatives."
            )
            if f"{variable}hat" in theorem.vocabulary.variables:
                message += f" It stands for the variable too, and `{variable}` is the true value."
            raise Fault(Problem.UNSUPPORTED, message)
        for part in body.walk() if self._source is not None else ():
            power = self._scalar(part.args[1], "A power").rational() if part.op == "pow" else None
            if part.op in ("sqrt", "abs") or (power and power.denominator > 1):
                self._require_smooth(part.args[0], {variable, *functions})
        vector = self.name(variable)
        if isinstance(vector, Matrix) and variable == node.text:
            number = self.plus(value, Matrix({}, (1, 1))) if isinstance(value, Frac) else value
            assert isinstance(number, Matrix)
            return gradient(self.symbolic, number, vector, functions)
        if isinstance(value, Matrix) and isinstance(vector, Frac) and variable == node.text:
            return by_number(self.symbolic, value, variable, functions)
        if not isinstance(value, Frac) or not isinstance(vector, Frac):
            raise Fault(Problem.UNSUPPORTED, "Differentiate a matrix entry by entry.")
        indices = theorem.vocabulary.index_of.get(variable, "")
        slope = Derivative(algebra, variable, functions, indices).of(value)
        if variable == node.text:
            return slope
        return algebra.multiply(algebra.multiply(constant(2), self._root(vector, node)), slope)

    def _require_smooth(self, radicand: Node, moving: set[str]) -> None:
        """A root or an absolute value has no derivative where it is zero."""
        value = self._visit(radicand)
        if (
            moving.intersection(radicand.names())
            and isinstance(value, Frac)
            and not self._algebra.signs.nonzero(value.num)
        ):
            raise Fault(Problem.UNSUPPORTED, "This may have no derivative.")

    def _distinct(self, node: Node) -> Value:
        """A term of a double sum, or 0 where its two letters agree."""
        off_diagonal = self._algebra.subtract(ONE, self._algebra.same_term(node.text))
        return self._algebra.multiply(off_diagonal, self._scalar(node.args[0], "This term"))

    def _symmetric(self, node: Node) -> Value:
        """A term of a sum over i < j, as half of a term of the sum over i ≠ j."""
        term, swapped = (self._scalar(arg, "This term") for arg in node.args)
        if term != swapped:
            raise Fault(Problem.UNSUPPORTED, "A sum over i < j needs a term that is symmetric.")
        return self._algebra.divide(term, constant(2))

    def _abs(self, node: Node) -> Value:
        value = self._visit(node.args[0])
        if isinstance(value, ExplicitMatrix) and self._is_own_column(value):
            return self._algebra.sqrt(self.squared_length(value))
        if isinstance(value, Matrix) and value.shape and value.shape[1] == 1 != value.shape[0]:
            message = "The length of a named column is read only squared, as in `v'v`."
            raise Fault(Problem.UNSUPPORTED, message, node.start)
        return self._algebra.abs(self._scalar(node.args[0], "What is inside `abs`"))

    def _pow(self, node: Node) -> Value:
        base, power = self._visit(node.args[0]), self._scalar(node.args[1], "A power")
        exponent, algebra = power.rational(), self._algebra
        is_other = exponent is None or exponent.denominator > 2
        if is_other and isinstance(base, Frac) and algebra.signs.of_fraction(base) == POSITIVE:
            return algebra.exp(algebra.multiply(power, algebra.log(base)))
        if exponent is not None and abs(exponent) > MAX_EXPONENT:
            raise TooLarge(f"a power is above {MAX_EXPONENT}")
        if exponent is None or exponent.denominator > (2 if isinstance(base, Frac) else 1):
            message = "Only a positive number has powers other than whole numbers and halves."
            raise Fault(Problem.UNSUPPORTED, message, node.args[1].start)
        if exponent < 0:
            base = self._inverted(base, node.args[0])
        times = abs(exponent.numerator)
        if isinstance(base, Frac):
            root = self._root(base, node.args[0]) if exponent.denominator == 2 else base
            return self._algebra.power(root, times)
        self._require_square(base, node.args[0], "powers")
        if times:
            return self._matrices.product([base] * times)
        if isinstance(base, Matrix) and (shape := as_square(base.shape)):
            return self.symbolic.identity(shape[0])
        return self._matrices.identity()

    def _require_square(self, value: ExplicitMatrix | Matrix, node: Node, what: str) -> None:
        if isinstance(value, ExplicitMatrix) and value.is_diagonal:
            raise Fault(Problem.UNSUPPORTED, f"{what.capitalize()} of this cannot be checked.")
        if not is_square(value.shape):
            shape = shape_text(value.shape)
            message = f"Only a square matrix has {what}, and {self._quoted(node)} is {shape}."
            raise Fault(Problem.SHAPE, message, node.start)

    def _inv(self, node: Node) -> Value:
        return self._inverted(self._visit(node.args[0]), node.args[0])

    def _inverted(self, value: Value, node: Node) -> Value:
        if isinstance(value, Frac):
            return self._reciprocal(value, node)
        self._require_square(value, node, "an inverse")
        if self._source is not None and not self._is_invertible(value):
            message = f"This inverts {self._quoted(node)}, which may have no inverse."
            raise Fault(Problem.DIVISION, message, node.start)
        return self._matrices.inverse(value)

    def _is_invertible(self, value: ExplicitMatrix | Matrix) -> bool:
        """As written, or because the facts make it a matrix that is assumed to be."""
        if self._matrices.invertible(value):
            return True
        if not isinstance(value, Matrix):
            return False
        source, self._source = self._source, None
        try:
            groups = self._theorem.facts.values()
            gaps = [self.difference(*map(self.value, w.equation)) for own in groups for w in own]
        finally:
            self._source = source
        symbolic, facts = self.symbolic, [gap for gap in gaps if isinstance(gap, Matrix)]
        alike = [symbolic.subtract(value, m) for m in symbolic.regular if m.shape == value.shape]
        return any(
            rewriting.follows(symbolic, facts, gap, search)
            for search in (False, True)
            for gap in alike
        )

    def _det(self, node: Node) -> Value:
        value = self._visit(node.args[0])
        if isinstance(value, Frac):
            return value
        if isinstance(value, Matrix):
            raise Fault(Problem.UNSUPPORTED, "This exercise does not use determinants.")
        self._require_square(value, node.args[0], "a determinant")
        return self._explicit.determinant(value)

    def _transpose(self, node: Node) -> Value:
        value = self._visit(node.args[0])
        return value if isinstance(value, Frac) else self._matrices.transpose(value)

    def _entries(self, row: Node) -> list[Frac]:
        if self._theorem.abstract:
            raise Fault(Problem.UNSUPPORTED, _NOT_WRITTEN_OUT)
        return [self._scalar(entry, "An entry") for entry in row.args]

    def _matrix(self, node: Node) -> Value:
        first = node.args[0].args[0]
        if self._theorem.abstract and len(node.args[0].args) == 1:
            return self._stack([self._visit(row.args[0]) for row in node.args])
        if not self._theorem.abstract and not isinstance(self._visit(first), Frac):
            blocks = [[self._visit(entry) for entry in row.args] for row in node.args]
            if joined := self._explicit.joined(blocks):
                return joined
        return self._explicit.literal([self._entries(row) for row in node.args])

    def _stack(self, values: list[Value]) -> Value:
        blocks = [_ANY_ZERO if value == ZERO else value for value in values]
        if not all(isinstance(block, Matrix) for block in blocks):
            raise Fault(Problem.UNSUPPORTED, _NOT_WRITTEN_OUT)
        self._has_stacks = True
        return stacked(self.symbolic, [block for block in blocks if isinstance(block, Matrix)])

    def _rows(self, node: Node) -> Value:
        return self._explicit.rows(self._entries(node), self._theorem.counts[self._index(node)])

    def _index(self, node: Node) -> str:
        """The index a sum runs over: the one written on it, or else the one its terms have."""
        vocabulary = self._theorem.vocabulary
        if not vocabulary.indices:
            raise Fault(Problem.UNSUPPORTED, "This exercise has nothing to sum over.")
        if "@" in node.text and self._expand:
            return node.text
        if len(vocabulary.indices) == 1 and node.text in ("", *vocabulary.indices):
            return vocabulary.indices[0]
        letters = (free_letters(arg, vocabulary) for arg in node.args)
        inside = {letter for found in letters for letter in found if letter in vocabulary.indices}
        inside -= {vocabulary.outer_of.get(index, "") for index in inside}
        options = {node.text} if node.text else inside or set(vocabulary.indices)
        if len(options) > 1 or not options <= set(vocabulary.indices):
            forms = " or ".join(f"`sum_{index}(...)`" for index in vocabulary.indices)
            raise Fault(Problem.SYNTAX, f"Say what this sum runs over: {forms}.")
        return options.pop()

    def _sum(self, node: Node) -> Value:
        return self._total(self._index(node), self._visit(node.args[0]))

    def _e(self, node: Node) -> Value:
        self._require_chance()
        return self._total(EXPECTATION_INDEX, self._visit(node.args[0]))

    def _total(self, index: str, value: Value) -> Value:
        if isinstance(value, Frac):
            return self._algebra.total(index, value, self._expand)
        if isinstance(value, Matrix):
            return self.symbolic.expect(value)
        if index != EXPECTATION_INDEX and self._theorem.counts[index[0]] in (value.shape or ()):
            raise Fault(Problem.SHAPE, "Sum a term such as `x_i`, not a whole column.")
        return self._explicit.each(lambda e: self._algebra.total(index, e, self._expand), value)

    def _require_chance(self) -> None:
        if not self._theorem.vocabulary.random:
            raise Fault(Problem.UNSUPPORTED, "Nothing is random in this exercise.")

    def _var(self, node: Node) -> Value:
        return self._cov(node)

    def _cov(self, node: Node) -> Value:
        self._require_chance()
        values = [self._visit(arg) for arg in node.args]
        a, b = values[0], values[-1]
        if isinstance(a, Frac) and isinstance(b, Frac):
            return self._of_numbers(a, b)
        if isinstance(a, ExplicitMatrix) and self._is_own_column(a) and len(values) == 1:
            return self._of_independent(a)
        columns = [m for m in values if isinstance(m, Matrix) and fits(m.shape, (ANY, 1))]
        if len(columns) == len(values):
            return self.symbolic.covariance(columns[0], columns[-1])
        raise Fault(
            Problem.UNSUPPORTED, f"`{node.op}` applies to numbers or to named column vectors."
        )

    def _of_numbers(self, a: Frac, b: Frac) -> Frac:
        """Where expanding is the exercise, only the facts say what the variances in it are."""
        algebra, theorem = self._algebra, self._theorem
        if "linearity" not in theorem.laws:
            return algebra.covariance(a, b, True)
        nodes = (node for one in theorem.written for side in one.equation for node in side.walk())
        stated = (arg for node in nodes if node.op in ("Var", "Cov") for arg in node.args)
        known = [*map(self.value, stated), *map(self.name, sorted(theorem.vocabulary.random))]
        if a in known and b in known:
            return algebra.covariance(a, b, False)
        a, b = (
            algebra.subtract(x, algebra.total(EXPECTATION_INDEX, x, self._expand)) for x in (a, b)
        )
        return algebra.total(EXPECTATION_INDEX, algebra.multiply(a, b), self._expand)

    def _of_independent(self, column: ExplicitMatrix) -> ExplicitMatrix:
        """The variance of a column whose entries are independent is diagonal."""
        (entry,), algebra = column.flat(), self._algebra
        atoms = (algebra.atoms[atom] for part in entry for atom in part.degrees)
        random = {atom.name for atom in atoms if EXPECTATION_INDEX in atom.varies}
        if not random.issubset(self._theorem.independent):
            message = "The entries of this column may not be independent."
            raise Fault(Problem.UNSUPPORTED, message)
        variance = algebra.covariance(entry, entry, "linearity" not in self._theorem.laws)
        return self._explicit.diagonal(variance, column)


@cache
def _visitor(op: str) -> Callable[[Evaluator, Node], Value]:
    visit: Callable[[Evaluator, Node], Value] = getattr(Evaluator, f"_{op.lower()}")
    return visit


@memory.cached
def _literal(text: str) -> Frac:
    return constant(Fraction(text))
