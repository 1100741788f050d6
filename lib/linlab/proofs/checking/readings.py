"""Chooses what a line means, where its notation or the chain that it continues is in doubt."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from linlab.proofs.algebra.prover import Prover
from linlab.proofs.checking.steps import Result
from linlab.proofs.faults import Fault, TooLarge
from linlab.proofs.numeric.cases import Values
from linlab.proofs.numeric.probes import Tester
from linlab.proofs.numeric.refutation import refute
from linlab.proofs.syntax.indices import about_one_index
from linlab.proofs.syntax.lines import Line
from linlab.proofs.syntax.parser import Chain
from linlab.proofs.syntax.tree import Claim, Node, Outline, outline

_CHAINS_TO_CONTINUE = 6


@dataclass(eq=False)
class OpenChain:
    """Expressions joined by relations. `last` is None after one that could not be read."""

    number: int
    line: Line
    last: Node | None = None
    run: Result | None = None  # from the start, or from the latest bad step, to `last`
    readings: list[Result] = field(default_factory=list)  # what a reference to it may mean


class Readings:
    def __init__(self, prover: Prover, tester: Tester | None, examples: Values) -> None:
        self._prover = prover
        self._tester = tester
        self._examples = examples
        self._defined: set[Node] = set()
        self._read_as: dict[Hashable, Outline | bool] = {}

    def choose(self, line: Line, earlier: list[OpenChain]) -> tuple[Chain, OpenChain | None]:
        """The parse of a line and the chain that it continues: the usual ones, unless the numbers
        show that others are meant.
        """
        options = self._options(line, earlier)
        if len(options) == 1:
            return options[0]
        options = [o for o in options if self._is_as_before(line, o[0])] or options
        chosen = next((o for o in options if self._seems_true(line, *o)), options[0])
        self._read_as |= _meanings(line, chosen[0])
        return chosen

    def _is_as_before(self, line: Line, parsed: Chain) -> bool:
        """What is typed twice in one proof means the same both times."""
        meanings = _meanings(line, parsed).items()
        return all(self._read_as.get(text, meaning) == meaning for text, meaning in meanings)

    def true_readings(
        self, line: Line, earlier: list[OpenChain]
    ) -> Iterator[tuple[Chain, OpenChain | None]]:
        return (
            option for option in self._options(line, earlier) if self._seems_true(line, *option)
        )

    def _options(
        self, line: Line, earlier: list[OpenChain]
    ) -> list[tuple[Chain, OpenChain | None]]:
        chains: list[OpenChain | None] = [None]
        if line.chain.continues and earlier:
            recent = earlier[: -_CHAINS_TO_CONTINUE - 1 : -1]
            end = next((n for n, chain in enumerate(recent) if chain.line.leads), len(recent))
            recent, row = recent[: end + 1 + line.is_signed], recent[0].line.number
            recent.sort(key=lambda c: (c.line.number != row, not c.line.leads, c.line.bracketed))
            chains = [*recent]
        parses = [line.chain, *line.rereadings]
        return [(p, chain) for p in parses for chain in (chains if p.continues else [None])]

    def undefined(self, member: Node, line: Line) -> Fault | None:
        """Why an expression may be undefined, if it may."""
        try:
            if member not in self._defined:
                self._prover.evaluator().define(member, line.text)
                self._defined.add(member)
        except TooLarge:
            raise
        except Fault as fault:
            return fault
        return None

    def is_refuted(self, claim: Claim) -> bool:
        claim = about_one_index(claim, self._prover.theorem.vocabulary)
        if self._tester and claim.relation == "=":
            return not self._tester.signature(claim.sides).holds
        return refute(self._prover, self._examples, claim) is not None

    def _seems_true(self, line: Line, parsed: Chain, chain: OpenChain | None) -> bool:
        members = parsed.members
        if any(self.undefined(member, line) for member in members):
            return False
        if parsed.continues:
            if chain is None or chain.last is None:
                return False
            members = [chain.last, *members]
        links = zip(members, members[1:], parsed.relations, strict=False)
        try:
            return not any(self.is_refuted(Claim((a, b), relation)) for a, b, relation in links)
        except TooLarge:
            raise
        except Fault:
            return False


def _meanings(line: Line, parsed: Chain) -> dict[Hashable, Outline | bool]:
    """What each member of a line in doubt, and each doubtful part, is taken to mean."""
    members = [member for member in parsed.members if member.end] if line.rereadings else []
    texts = (" ".join(line.text[member.start : member.end].split()) for member in members)
    return dict([*zip(texts, map(outline, members), strict=True), *parsed.choices])
