"""Finds the reasons for a step that goes by ranks, among what the proof has shown or argued.

The algebra is exact whatever the words say. They only decide which true things count as shown.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from linlab.proofs.algebra.gaps import oriented
from linlab.proofs.algebra.prover import Prover
from linlab.proofs.algebra.ranks import Ranks, Uses
from linlab.proofs.algebra.ring import Frac
from linlab.proofs.algebra.symbolic_matrices import Matrix
from linlab.proofs.checking.forms import has_operation
from linlab.proofs.checking.steps import Reasons, Result, Step, rests_on
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.lines import SENTENCE_END
from linlab.proofs.syntax.tree import Claim, Node

_MAX_RESULTS = 30
_BY_RANK = object()  # marks a reason that has to do with a rank

# A claim that holds, with the fact's name or the result that says so.
_Given = tuple[Claim, str | Result]


class ByRank:
    """`text` is the whole proof."""

    def __init__(self, prover: Prover, text: str) -> None:
        self._prover = prover
        self._theorem = prover.theorem
        self._text = text
        self._withheld = prover.withheld(())  # so that a rank does no law's work unseen
        self._evaluator = prover.evaluator(self._withheld)

    def find(self, step: Step, results: list[Result]) -> Reasons | None:
        claim = step.claim
        if not (self._theorem.abstract and _has_count(claim) and self._is_argued):
            return None
        usable = results[-_MAX_RESULTS:]
        given = [*self._facts(), *((result.claim, result) for result in usable)]
        keeping = self._spanning | self._of_full_rank(step)
        # Where the proof bounds a rank from one side, the other bound must be on the page too.
        is_squeezed = claim.relation == "=" and any(_is_bound(r.claim) for r in usable)
        equations = [
            (own, source)
            for own, source in given
            if keeping or not is_squeezed or _is_beside(source, step)
        ]
        with suppress(ZeroDivisionError):
            ranks = self._known(claim, given, equations, keeping, is_shown=True)
            uses = self._decide(ranks, claim)
            if uses is not None and (_BY_RANK in uses or has_operation(claim.sides, "rank")):
                cited = tuple(name for name in self._theorem.facts if name in uses)
                return Reasons(cited, tuple(result for result in usable if result in uses))
        return None

    def is_true(self, claim: Claim) -> bool:
        """Whether a claim follows from the facts, in a step of any size."""
        facts, names = self._facts(), set(self._theorem.shapes)
        with suppress(ZeroDivisionError):
            ranks = self._known(claim, facts, facts, names, is_shown=False)
            for goal in (goal.claim for goal in self._theorem.goals if goal.claim.relation == "="):
                ranks.note_zero(self._prover.as_matrix(goal.sides, self._withheld), frozenset())
            return self._decide(ranks, claim) is not None
        return False

    @cached_property
    def _is_argued(self) -> bool:
        return cues.RANK.search(self._text) is not None

    @cached_property
    def _spanning(self) -> set[str]:
        """The matrices whose column space a sentence says is that of another."""
        found: set[str] = set()
        for sentence in filter(cues.SPANS.search, SENTENCE_END.split(self._text)):
            names = self._named_in(sentence)
            found |= names if len(names) > 1 or cues.ONTO.search(sentence) else set()
        return found

    def _of_full_rank(self, step: Step) -> set[str]:
        """As in "X has full rank, so rank(H) = rank(X)", where a step compares two ranks."""
        words = f"{step.line.words[-200:]} {step.line.around}"
        if not cues.FULL_RANK.search(words):
            return set()
        ranked = [_arguments(side, "rank") for side in step.claim.sides]
        return self._named_in(words.replace("'", " ")) if all(ranked) else set()

    def _named_in(self, words: str) -> set[str]:
        alone = re.findall(r"(?<![\w'])\w+(?!\w|['ᵀ](?!s\b))", words)
        return self._theorem.shapes.keys() & alone

    def _facts(self) -> list[_Given]:
        return [(w.claim, name) for name, group in self._theorem.facts.items() for w in group]

    def _value(self, node: Node) -> Matrix:
        value = self._evaluator.value(node)
        if isinstance(value, Frac):
            return Matrix({(): value} if value.num else {}, (1, 1))
        assert isinstance(value, Matrix)
        return value

    def _known(
        self,
        claim: Claim,
        given: list[_Given],
        equations: list[_Given],
        keeping: set[str],
        is_shown: bool,
    ) -> Ranks:
        """What is known of the ranks in a claim. Equal matrices are taken from `equations`."""
        matrices = self._evaluator.symbolic
        ranks, counts = Ranks(matrices), [one for one in given if _has_count(one[0])]
        sides = [side for own in [claim, *(own for own, _ in counts)] for side in own.sides]
        written = (self._value(node) for side in sides for node in _arguments(side, "rank", "tr"))
        for matrix in {matrix.key(): matrix for matrix in written if _has_rank(matrix)}.values():
            ranks.rank(matrix)
            for uses in self._idempotence(matrix, given, is_shown):
                ranks.note_idempotent(matrix, uses | {_BY_RANK})
                break
        for own, source in counts:
            high, low = map(self._value, oriented(own).sides)
            uses = frozenset([source, *[_BY_RANK] * _goes_by_rank(source)])
            if own.relation == "=":
                ranks.note_equal(low, high, uses)
                ranks.note_zero(matrices.subtract(high, low), uses)
            elif own.relation != "!=":
                ranks.note_bound(low, high, uses)
        for own, source in equations:
            left, right = map(self._value, own.sides)
            if own.relation == "=" and all(map(_has_rank, (left, right))):
                ranks.note_equal(ranks.rank(left), ranks.rank(right), frozenset([source]))
        ranks.note_factors(keeping)
        return ranks

    def _idempotence(self, matrix: Matrix, given: list[_Given], is_shown: bool) -> Iterator[Uses]:
        """What shows that a matrix is idempotent: a claim about its square, or one that it fixes
        some columns, where the words say that it sends the rest to zero.
        """
        prover, withheld, matrices = self._prover, self._withheld, self._evaluator.symbolic
        if not matrix.shape or matrix.shape[0] != matrix.shape[1]:
            return
        square = matrices.product([matrix, matrix])
        gap = matrices.subtract(square, matrix)
        facts = [(own, name) for own, name in given if isinstance(name, str)]
        if not is_shown:
            everything = [prover.as_matrix(own.sides) for own, _ in facts]
            if prover.decisions.matrix_follows(prover.evaluator().symbolic, everything, gap):
                yield frozenset()
            return
        other = matrices.complement(matrix)
        squares = square.key(), matrices.product([other, other]).key()
        for own, source in reversed(given):
            left, right = map(self._value, own.sides)
            is_about_it = left.key() in squares or right.key() in squares
            if own.relation != "=" or not (is_about_it or self._fixes(matrix, left, right)):
                continue
            for more in ([], *([fact] for fact in facts)):
                premises = [prover.as_matrix(c.sides, withheld) for c, _ in [(own, source), *more]]
                if prover.decisions.matrix_follows(matrices, premises, gap, search=False):
                    yield frozenset([source, *(name for _, name in more)])

    def _fixes(self, matrix: Matrix, product: Matrix, columns: Matrix) -> bool:
        if not matrix.shape or not columns.shape or matrix.shape[1] != columns.shape[0]:
            return False
        matrices = self._evaluator.symbolic
        is_fixed = matrices.product([matrix, columns]).terms == product.terms
        return is_fixed and cues.COMPLEMENT.search(self._text) is not None

    def _decide(self, ranks: Ranks, claim: Claim) -> Uses | None:
        high, low = map(self._value, oriented(claim).sides)
        if claim.relation == "=":
            return ranks.vanishes(self._prover.as_matrix(claim.sides, self._withheld))
        return ranks.at_most(low, high) if claim.relation in ("<=", ">=") else None


def _arguments(side: Node, *functions: str) -> list[Node]:
    return [node.args[0] for node in side.walk() if node.op in functions]


def _has_count(claim: Claim) -> bool:
    return has_operation(claim.sides, "rank") or has_operation(claim.sides, "tr")


def _goes_by_rank(source: str | Result) -> bool:
    steps = rests_on(source.steps) if isinstance(source, Result) else []
    return any(has_operation(step.claim.sides, "rank") for step in steps)


def _is_beside(source: str | Result, step: Step) -> bool:
    return isinstance(source, Result) and (
        source in step.above or source.steps[-1].line.sentence == step.line.sentence
    )


def _is_bound(claim: Claim) -> bool:
    return claim.relation != "=" and has_operation(claim.sides, "rank")


def _has_rank(matrix: Matrix) -> bool:
    """Whether a matrix is fixed, has a size, and is more than a number."""
    return matrix.shape not in (None, (1, 1)) and not matrix.is_random()
