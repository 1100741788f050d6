"""Whether a matrix equation follows from others. A yes is exact; a no means "not shown".

Premises that define a name are substituted. The others are multiplied on both sides until they
share a word with the target, and the target must be a linear combination of those products. No
premise has a direction, so the order of the rules cannot matter.
"""

from collections.abc import Iterator

from linlab.proofs.elimination import Elimination
from linlab.proofs.ring import ONE, Frac
from linlab.proofs.words import Matrix, Word, Words, spelled

MAX_ROWS = 150
# How much longer than those of the target and the premises a word in between may be.
_SLACK = 4

Definition = tuple[str, Matrix]


def follows(words: Words, premises: list[Matrix], target: Matrix) -> bool:
    if not target.terms:
        return True
    algebra = words.algebra
    scalars = [premise.terms[()].num for premise in premises if list(premise.terms) == [()]]
    if scalars:
        if Elimination(algebra).follows(scalars, [c.num for c in target.terms.values()]):
            return True
        for atom, value in Elimination(algebra).solve(scalars):
            target, *premises = (_put_scalar(words, m, atom, value) for m in (target, *premises))
    definitions, premises = solve(words, premises)
    for name, matrix in definitions:
        target = words.rewrite(target, name, matrix)
    return not target.terms or _in_span(words, _rules(words, premises, target), target)


def _put_scalar(words: Words, matrix: Matrix, atom: int, value: Frac) -> Matrix:
    terms = ((w, words.algebra.substitute(c, atom, value)) for w, c in matrix.terms.items())
    return words.collect(terms, matrix.shape)


def solve(words: Words, premises: list[Matrix]) -> tuple[list[Definition], list[Matrix]]:
    """The premises that give a name in terms of others, and the rest with those put in."""
    definitions: list[Definition] = []
    while True:
        options = [
            (not word[0].random, place, word)
            for place, premise in enumerate(premises)
            for word in premise.terms
            if _stands_alone(words, word, premise)
        ]
        if not options:
            return definitions, [premise for premise in premises if premise.terms]
        _, place, word = min(options)
        premise, name = premises[place], word[0].key
        scaled = words.scale(words.algebra.divide(ONE, premise.terms[word]), premise)
        value = words.subtract(spelled(word), scaled)
        definitions.append((name, value))
        premises = [words.rewrite(p, name, value) for p in premises if p is not premise]


def _stands_alone(words: Words, word: Word, premise: Matrix) -> bool:
    if len(word) != 1 or word[0].kind != "name" or word[0].random != premise.is_random():
        return False
    others = (letter for other in premise.terms if other != word for letter in other)
    if any(word[0].key in letter.names for letter in others):
        return False
    return words.algebra.signs.nonzero(premise.terms[word].num)


def _rules(words: Words, premises: list[Matrix], target: Matrix) -> list[Matrix]:
    """Matrices known to be zero."""
    # Multiplied by its own random terms, a premise gives the variance of both its sides.
    moments = [
        words.product([premise, words.transpose(spelled(word))])
        for premise in premises
        for word in premise.terms
        if premise.shape and premise.shape[1] == 1 and spelled(word).is_random()
    ]
    rules = [*premises, *map(words.expect, moments)]
    rules += [words.transpose(rule) for rule in rules]
    rules += [words.expect(rule) for rule in rules if rule.is_random()]
    rules = _distinct(rules)
    if "inverse" in words.withheld:
        return rules
    sources = [target, *premises, *map(words.inverse, words.regular)]
    inverses = sorted({letter for m in sources for letter in m.letters() if letter.kind == "inv"})
    units = [spelled((letter,)) for letter in inverses]
    cancelling = [
        words.subtract(words.product(pair), words.identity())
        for letter, unit in zip(inverses, units, strict=True)
        for pair in ([unit, letter.inside], [letter.inside, unit])
    ]
    # A premise may be multiplied by an inverse on either side, or on both.
    rules += [words.product([unit, rule]) for unit in units for rule in rules if _fits(unit, rule)]
    rules += [words.product([rule, unit]) for unit in units for rule in rules if _fits(rule, unit)]
    return cancelling + rules


def _distinct(rules: list[Matrix]) -> list[Matrix]:
    return list({rule.key(): rule for rule in rules if rule.terms}.values())


def _fits(a: Matrix, b: Matrix) -> bool:
    return a.shape is not None and b.shape is not None and a.shape[1] == b.shape[0]


def _in_span(words: Words, rules: list[Matrix], target: Matrix) -> bool:
    by_word: dict[Word, list[Matrix]] = {}
    for rule in rules:
        for word in rule.terms:
            by_word.setdefault(word, []).append(rule)
    longest = max(map(len, [*by_word, *target.terms])) + _SLACK
    span = _Span(words)
    queue, seen = list(target.terms), set(target.terms)

    def rows() -> Iterator[Matrix]:
        for word in queue:
            yield from _rows_at(words, word, by_word)
        start = len(queue)
        yield from (rule for rule in rules if rule.shape == (target.shape or (1, 1)))
        while start < len(queue):
            yield from _rows_at(words, queue[start], by_word)
            start += 1

    for row in rows():
        if any(len(word) > longest for word in row.terms) or not span.add(row):
            continue
        target = span.reduce(target)
        if not target.terms or len(span.pivots) > MAX_ROWS:
            break
        fresh = [word for word in row.terms if word not in seen]
        seen.update(fresh)
        queue.extend(fresh)
    return not target.terms


def _rows_at(words: Words, word: Word, by_word: dict[Word, list[Matrix]]) -> Iterator[Matrix]:
    """Matrices known to be zero that are likely to hold this word."""
    words.algebra.meter.charge(5 + len(word) ** 2)
    for start, letter in enumerate(word):
        for end in range(start + 1, len(word) + 1):
            part = word[start:end]
            zeros = list(by_word.get(part, ()))
            if letter.shape[0] == part[-1].shape[1] == 1:
                zeros.append(words.subtract(spelled(part), words.transpose(spelled(part))))
            if len(part) == 1 and letter.kind in ("E", "T"):
                inner = _rows_at(words, next(iter(letter.inside.terms)), by_word)
                zeros.extend(words.apply(letter.kind, row) for row in inner)
            for zero in zeros:
                yield words.product([spelled(word[:start]), zero, spelled(word[end:])])


class _Span:
    """Gaussian elimination, dividing only by what is provably not zero."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self.pivots: dict[Word, Matrix] = {}

    def reduce(self, row: Matrix) -> Matrix:
        self._words.algebra.meter.charge(2 * len(self.pivots))
        for word, pivot in self.pivots.items():
            if word in row.terms:
                removed = self._words.scale(row.terms[word].negated(), pivot)
                row = self._words.collect([*row.terms.items(), *removed.terms.items()], row.shape)
        return row

    def add(self, row: Matrix) -> bool:
        """Whether the row was new."""
        row, algebra = self.reduce(row), self._words.algebra
        for word in sorted(row.terms, key=len, reverse=True):
            if algebra.signs.nonzero(row.terms[word].num):
                self.pivots[word] = self._words.scale(algebra.divide(ONE, row.terms[word]), row)
                return True
        return False
