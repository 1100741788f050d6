"""Whether a matrix equation follows from others. A yes is exact; a no means "not shown".

Premises that define a name are substituted. The others are multiplied on both sides until they
share a word with the target, and the target must be a linear combination of those products. No
premise has a direction, so the order of the rules cannot matter.
"""

import heapq
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

from linlab.proofs.algebra.elimination import Elimination
from linlab.proofs.algebra.reduction import length, reduces_to_zero
from linlab.proofs.algebra.ring import ONE, Frac
from linlab.proofs.algebra.symbolic_matrices import (
    Letter,
    Matrix,
    SymbolicMatrices,
    Word,
    cancelled,
    spelled,
)
from linlab.proofs.faults import TooLarge

# The search for products could go on for ever, so it gives up after this much work.
SEARCH_BUDGET = 12_000

Definition = tuple[str, Matrix]


def follows(
    matrices: SymbolicMatrices, premises: list[Matrix], target: Matrix, search: bool = True
) -> bool:
    """Without `search`, premises are only substituted and read as rules."""
    if not target.terms:
        return True
    algebra = matrices.algebra
    scalars = [premise.terms[()].num for premise in premises if list(premise.terms) == [()]]
    if scalars:
        if Elimination(algebra).follows(scalars, [c.num for c in target.terms.values()]):
            return True
        for atom, value in Elimination(algebra).solve(scalars):
            target, *premises = (_put_scalar(matrices, m, atom, value) for m in (target, *premises))
    premises = [_solved_by_inverse(matrices, premise, target) for premise in premises]
    definitions, premises = solve(matrices, [_isolated(matrices, premise) for premise in premises])
    for name, matrix in definitions:
        target = matrices.rewrite(target, name, matrix)
    target = _cancelled(matrices, target)
    if not target.terms:
        return True
    with suppress(TooLarge):
        cleared = _without_leading_inverse(matrices, target)
        if cleared is not None and follows(matrices, premises, cleared, search=False):
            return True
        zeros = [zero for premise in premises for zero in (premise, matrices.transpose(premise))]
        if reduces_to_zero(matrices, zeros, target):
            return True
        numbers = _as_numbers(matrices, premises, target) if search else []
        if numbers and reduces_to_zero(matrices, zeros + numbers, target):
            return True
        return search and _in_span(matrices, _rules(matrices, premises, target), target)
    # A product that grew too long only ends the search. An empty meter ends the check.
    algebra.meter.charge(0)
    return False


def _without_leading_inverse(matrices: SymbolicMatrices, target: Matrix) -> Matrix | None:
    """`inv(M) P + Q` is zero exactly when `P + M Q` is. This checks a formula for inv(M)."""
    firsts = {word[0] for word in target.terms if word and word[0].kind == "inv"}
    of_sums = [letter for letter in firsts if len(letter.inside.terms) > 1]
    if len(of_sums) != 1 or "inverse" in matrices.withheld:
        return None
    (inverse,), terms = of_sums, target.terms.items()
    if any(inverse in word[1:] for word in target.terms):
        return None
    led = [(word[1:], weight) for word, weight in terms if word[:1] == (inverse,)]
    rest = matrices.collect(((w, c) for w, c in terms if w[:1] != (inverse,)), target.shape)
    multiplied = matrices.product([inverse.inside, rest])
    return matrices.collect([*led, *multiplied.terms.items()], target.shape)


def _as_numbers(matrices: SymbolicMatrices, premises: list[Matrix], target: Matrix) -> list[Matrix]:
    """For a target that is a number, x' inv(A) times each premise, where it has words in x'."""
    rows = sorted({word[:1] for word in target.terms if word and word[0].shape[0] == 1})
    return [
        _cancelled(matrices, matrices.product([spelled(row), inverse, premise]))
        for inverse in map(matrices.inverse, matrices.regular)
        for premise in premises
        for row in rows
        if target.shape == (1, 1) and _fits(spelled(row), inverse) and _fits(inverse, premise)
        if premise.shape and premise.shape[1] == 1
    ]


def _isolated(matrices: SymbolicMatrices, premise: Matrix) -> Matrix:
    """From X'X b = X'y, the equivalent b = inv(X'X) X'y, which can be substituted."""
    for inverse in map(matrices.inverse, matrices.regular):
        if _fits(inverse, premise):
            solved = _cancelled(matrices, matrices.product([inverse, premise]))
            if any(_stands_alone(matrices, word, solved) for word in solved.terms):
                return solved
    return premise


def _solved_by_inverse(matrices: SymbolicMatrices, premise: Matrix, target: Matrix) -> Matrix:
    """From `(A - B) c = v`, the equivalent `c = inv(A - B) v`, if the target has that inverse."""
    inverses = (x for x in target.letters() if x.kind == "inv" and len(x.inside.terms) > 1)
    for inverse in sorted(inverses) if "inverse" not in matrices.withheld else ():
        first = max(inverse.inside.terms, key=len)
        for word, weight in premise.terms.items():
            if not word or word[:-1] != first or word[-1].kind != "name":
                continue
            scale = matrices.algebra.divide(weight, inverse.inside.terms[first])
            own = matrices.scale(scale, spelled(word[-1:]))
            rest = matrices.subtract(matrices.product([inverse.inside, own]), premise)
            if scale.rational() and word[-1] not in rest.letters():
                return matrices.subtract(own, matrices.product([spelled((inverse,)), rest]))
    return premise


def _cancelled(matrices: SymbolicMatrices, matrix: Matrix) -> Matrix:
    """Strikes out each inverse that stands beside its own matrix, if the law may be used."""
    if "inverse" in matrices.withheld:
        return matrix
    return matrices.collect(((cancelled(w), c) for w, c in matrix.terms.items()), matrix.shape)


def _put_scalar(matrices: SymbolicMatrices, matrix: Matrix, atom: int, value: Frac) -> Matrix:
    terms = ((w, matrices.algebra.substitute(c, atom, value)) for w, c in matrix.terms.items())
    return matrices.collect(terms, matrix.shape)


def solve(
    matrices: SymbolicMatrices, premises: list[Matrix]
) -> tuple[list[Definition], list[Matrix]]:
    """The premises that give a name in terms of others, and the rest with those put in."""
    definitions: list[Definition] = []
    while True:
        options = [
            (not word[0].random, place, word)
            for place, premise in enumerate(premises)
            for word in premise.terms
            if _stands_alone(matrices, word, premise)
        ]
        if not options:
            return definitions, [premise for premise in premises if premise.terms]
        _, place, word = min(options)
        premise, name = premises[place], word[0]
        scaled = matrices.scale(matrices.algebra.divide(ONE, premise.terms[word]), premise)
        value = matrices.subtract(spelled(word), scaled)
        definitions.append((name, value))
        premises = [matrices.rewrite(p, name, value) for p in premises if p is not premise]


def _stands_alone(matrices: SymbolicMatrices, word: Word, premise: Matrix) -> bool:
    if len(word) != 1 or word[0].kind != "name" or word[0].random != premise.is_random():
        return False
    others = (letter for other in premise.terms if other != word for letter in other)
    if any(word[0] in letter.names for letter in others):
        return False
    return matrices.algebra.signs.nonzero(premise.terms[word].num)


def _rules(matrices: SymbolicMatrices, premises: list[Matrix], target: Matrix) -> list[Matrix]:
    """Matrices known to be zero."""
    # Multiplied by its own random terms, a premise gives the variance of both its sides.
    moments = [
        matrices.product([premise, matrices.transpose(spelled(word))])
        for premise in premises
        for word in premise.terms
        if premise.shape and premise.shape[1] == 1 and spelled(word).is_random()
    ]
    rules = [*premises, *map(matrices.expect, moments)]
    rules += [matrices.transpose(rule) for rule in rules]
    rules += [matrices.expect(rule) for rule in rules if rule.is_random()]
    rules = _distinct([_cancelled(matrices, rule) for rule in rules])
    if "inverse" in matrices.withheld:
        return rules
    sources = [target, *premises, *map(matrices.inverse, matrices.regular)]
    inverses = sorted({letter for m in sources for letter in m.letters() if letter.kind == "inv"})
    units = [spelled((letter,)) for letter in inverses]
    cancelling = [
        matrices.subtract(matrices.product(pair), matrices.identity())
        for letter, unit in zip(inverses, units, strict=True)
        for pair in ([unit, letter.inside], [letter.inside, unit])
    ]
    # A premise may be multiplied by an inverse on either side or both, where that undoes something.
    for side in (1, -1):
        pairs = [[unit, rule][::side] for unit in units for rule in rules]
        for product in (matrices.product(pair) for pair in pairs if _fits(*pair)):
            shorter = _cancelled(matrices, product)
            if shorter.terms.keys() != product.terms.keys() or any(
                len(i.inside.terms) > 1 for i in inverses
            ):
                rules.append(shorter)
    return cancelling + rules


def _distinct(rules: list[Matrix]) -> list[Matrix]:
    return list({rule.key(): rule for rule in rules if rule.terms}.values())


def _fits(a: Matrix, b: Matrix) -> bool:
    return a.shape is not None and b.shape is not None and a.shape[1] == b.shape[0]


def _in_span(matrices: SymbolicMatrices, rules: list[Matrix], target: Matrix) -> bool:
    """Tries the shortest products first."""
    by_word: dict[Word, list[Matrix]] = {}
    for rule in rules:
        for word in rule.terms:
            by_word.setdefault(word, []).append(rule)
    meter, span, order = matrices.algebra.meter, Span(matrices), count()
    give_up_at = meter.left - SEARCH_BUDGET
    waiting: list[tuple[int, int, Word, Matrix, Word]] = []
    seen: set[Word] = set()

    def offer(before: Word, zero: Matrix, after: Word) -> None:
        size = length(before + after) + max(map(length, zero.terms), default=0)
        heapq.heappush(waiting, (size, next(order), before, zero, after))

    def explore(matrix: Matrix) -> None:
        for word in [word for word in matrix.terms if word not in seen]:
            seen.add(word)
            for product in _products_at(matrices, word, by_word):
                offer(*product)

    explore(target)
    for rule in rules:
        if (rule.shape or target.shape) == (target.shape or (1, 1)):
            offer((), rule, ())
    while waiting and target.terms and meter.left > give_up_at:
        _, _, before, zero, after = heapq.heappop(waiting)
        row = matrices.between(before, zero, after)
        if span.add(row):
            target = span.reduce(target)
            explore(row)
    return not target.terms


def _products_at(
    matrices: SymbolicMatrices, word: Word, by_word: dict[Word, list[Matrix]]
) -> Iterator[tuple[Word, Matrix, Word]]:
    """Ways to get this word by putting words on either side of a matrix known to be zero."""
    matrices.algebra.meter.charge(5 + len(word) ** 2)
    for start, letter in enumerate(word):
        for end in range(start + 1, len(word) + 1):
            part = word[start:end]
            zeros = list(by_word.get(part, ()))
            if letter.shape[0] == part[-1].shape[1] == 1:
                zeros.append(matrices.subtract(spelled(part), matrices.transpose(spelled(part))))
            if len(part) == 1 and letter.kind in ("E", "T"):
                inner = _products_at(matrices, next(iter(letter.inside.terms)), by_word)
                zeros.extend(matrices.apply(letter.kind, matrices.between(*row)) for row in inner)
            for turn in (
                matrices.turns(*letter.inside.terms)
                if part == (letter,) and letter.kind == "tr"
                else ()
            ):
                for row in _products_at(matrices, turn, by_word):
                    size = turn[0].shape[0]
                    zeros.append(
                        matrices.trace(matrices.between(*row)._replace(shape=(size, size)))
                    )
            if len(part) == 1 and letter.kind == "inv":
                zeros.extend(_equal_inverses(matrices, letter, by_word))
            for zero in zeros:
                yield word[:start], zero, word[end:]


def _equal_inverses(
    matrices: SymbolicMatrices, letter: Letter, by_word: dict[Word, list[Matrix]]
) -> Iterator[Matrix]:
    """Where a rule says A = B and the letter is inv(A), the zero matrix inv(A) - inv(B)."""
    if len(letter.inside.terms) > 1:
        return
    (inside,) = letter.inside.terms
    for rule in by_word.get(inside, ()):
        weight = rule.terms[inside]
        if len(rule.terms) == 2 and matrices.algebra.signs.nonzero(weight.num):
            (other,) = rule.terms.keys() - {inside}
            if matrices.algebra.add(weight, rule.terms[other]).num.is_zero:
                yield matrices.subtract(
                    matrices.inverse(spelled(inside)), matrices.inverse(spelled(other))
                )


class Span:
    """Gaussian elimination, dividing only by what is provably not zero."""

    def __init__(self, matrices: SymbolicMatrices) -> None:
        self._matrices = matrices
        self.pivots: dict[Word, Matrix] = {}

    def reduce(self, row: Matrix) -> Matrix:
        self._matrices.algebra.meter.charge(2 * len(self.pivots))
        for word, pivot in self.pivots.items():
            if word in row.terms:
                removed = self._matrices.scale(row.terms[word].negated(), pivot)
                row = self._matrices.collect(
                    [*row.terms.items(), *removed.terms.items()], row.shape
                )
        return row

    def add(self, row: Matrix) -> bool:
        """Whether the row was new."""
        row, algebra = self.reduce(row), self._matrices.algebra
        for word in sorted(row.terms, key=len, reverse=True):
            if algebra.signs.nonzero(row.terms[word].num):
                self.pivots[word] = self._matrices.scale(algebra.divide(ONE, row.terms[word]), row)
                return True
        return False
