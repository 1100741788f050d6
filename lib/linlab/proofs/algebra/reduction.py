"""Shortens a matrix by premises read as rules, such as H H → H. It is quick, and often enough."""

from linlab.proofs.algebra.elimination import Elimination
from linlab.proofs.algebra.polynomials import Poly
from linlab.proofs.algebra.ring import ONE
from linlab.proofs.algebra.symbolic_matrices import (
    Matrix,
    SymbolicMatrices,
    Word,
    cancelled,
    spelled,
)

_MAX_PASSES = 12


def reduces_to_zero(matrices: SymbolicMatrices, zeros: list[Matrix], target: Matrix) -> bool:
    """Whether the target vanishes once each premise's longest word is replaced by the rest."""
    rules: dict[Word, Matrix] = {}
    numbers: list[Poly] = []
    for zero in zeros:
        zero = _reduced(matrices, zero, rules)
        lead = max(zero.terms, key=_rank, default=())
        if lead and matrices.algebra.signs.nonzero(zero.terms[lead].num):
            scaled = matrices.scale(matrices.algebra.divide(ONE, zero.terms[lead]), zero)
            rules[lead] = matrices.subtract(spelled(lead), scaled)
        elif list(zero.terms) == [()]:
            numbers.append(zero.terms[()].num)
    weights = [weight.num for weight in _reduced(matrices, target, rules).terms.values()]
    return not weights or (
        bool(numbers) and Elimination(matrices.algebra).follows(numbers, weights)
    )


def length(word: Word) -> int:
    inside = ("E", "T", "tr")
    return sum(length(*letter.inside.terms) if letter.kind in inside else 1 for letter in word)


def _rank(word: Word) -> tuple[int, int, Word]:
    return length(word), -len(word), word


def _reduced(matrices: SymbolicMatrices, matrix: Matrix, rules: dict[Word, Matrix]) -> Matrix:
    def once(word: Word) -> Matrix | None:
        matrices.algebra.meter.charge(3 + len(word) ** 2 // 2)
        if "inverse" not in matrices.withheld and (shorter := cancelled(word)) != word:
            return spelled(shorter)
        for start, letter in enumerate(word):
            for end in range(start + 1, len(word) + 1):
                if (value := rules.get(word[start:end])) is not None:
                    return matrices.between(word[:start], value, word[end:])
            if letter.kind == "inv" and rules:
                inner = _reduced(matrices, letter.inside, rules)
                if inner.terms and inner.terms != letter.inside.terms:
                    value = matrices.inverse(inner)
                    return matrices.between(word[:start], value, word[start + 1 :])
            if letter.kind not in ("E", "tr"):
                continue
            (inside,) = letter.inside.terms
            for turn in matrices.turns(inside) if letter.kind == "tr" else [inside]:
                if (value := once(turn)) is not None:
                    value = matrices.apply(letter.kind, value._replace(shape=spelled(turn).shape))
                    return matrices.between(word[:start], value, word[start + 1 :])
        # A number is its own transpose, so one of the two is kept.
        if (
            "transpose" not in matrices.withheld
            and word
            and word[0].shape[0] == word[-1].shape[1] == 1
            and all(x.kind != "tr" for x in word)
        ):
            flipped = matrices.transpose(spelled(word))
            if len(flipped.terms) == 1 and min(flipped.terms) < word:
                return flipped
        return None

    for _ in range(_MAX_PASSES):
        changes = {word: once(word) for word in matrix.terms}
        if all(change is None for change in changes.values()):
            break
        known = {word: spelled(word) if new is None else new for word, new in changes.items()}
        matrix = matrices.linear(known.__getitem__, matrix, matrix.shape)
    return matrix
