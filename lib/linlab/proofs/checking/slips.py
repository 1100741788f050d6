"""Finds the one sign or factor of 2 that makes a step false, so that the rest can be judged.

A slip in the middle of a chain breaks it in two, and neither half may be worth anything alone.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from linlab.proofs.checking.derivation import Derivation
from linlab.proofs.checking.steps import State, Step
from linlab.proofs.faults import Fault, Problem, TooLarge
from linlab.proofs.syntax.lines import Line
from linlab.proofs.syntax.script import Script
from linlab.proofs.syntax.tree import Claim, Node, outline

SIGN, FACTOR = "sign", "factor"
_SEARCH_BUDGET = 20_000
_TRIAL_COST = 100
_MAX_SLIPS = 3
_TWO = Node("number", (), text="2")


class Slip(NamedTuple):
    """`right` is `wrong` with the sign, or the factor, of one `term` changed.

    `wrong` is a member of a chain on `line`, or an abbreviation in one.
    """

    kind: str
    term: Node
    wrong: Node
    right: Node
    line: Line

    @property
    def is_in_abbreviation(self) -> bool:
        return self.wrong.op == "abbreviation"


def find_slips(derivation: Derivation) -> list[Slip]:
    """The likeliest slips that would explain the first false step, and the step after it."""
    step = next((step for step in derivation.steps if step.state == State.FAULTY), None)
    found: list[Slip] = []
    if step is None or (step.fault and step.fault.problem != Problem.FALSE):
        return found
    with suppress(Fault), derivation.prover.algebra.meter.at_most(_SEARCH_BUDGET):
        if step.fault or derivation.readings.is_refuted(step.claim):
            likely = (slip for slip in _suspects(derivation, step) if _mends(derivation, slip))
            found.extend(islice(likely, _MAX_SLIPS))
    return found


def one_slip_away(node: Node) -> Iterator[Node]:
    return (changed for kind in (SIGN, FACTOR) for _, _, changed in _whole_or_part(node, kind))


def mend(script: Script, slip: Slip) -> None:
    """Puts the slip right in a script that has just been read."""
    for line in script.lines:
        if slip.is_in_abbreviation or (line.number, line.text) == (
            slip.line.number,
            slip.line.text,
        ):
            line.chain, *line.rereadings = (
                parsed._replace(members=[_mended(member, slip) for member in parsed.members])
                for parsed in (line.chain, *line.rereadings)
            )


def _reweighted(term: Node, kind: str) -> list[Node]:
    """The term with its other sign, or else doubled and halved."""
    if kind == SIGN:
        return [term.args[0] if term.op == "neg" else _like(term, "neg", term)]
    two = _TWO.moved(term.start, term.end)
    return [_like(term, "mul", two, term), _like(term, "mul", term, _like(term, "over", two))]


def _suspects(derivation: Derivation, step: Step) -> Iterator[Slip]:
    """The likeliest first: signs before factors, and what is new before what was there."""
    members = [(side, _line_of(derivation, side)) for side in reversed(step.claim.sides)]
    nodes = (node for side in reversed(step.claim.sides) for node in side.walk())
    abbreviations = {node.text: node for node in nodes if node.op == "abbreviation"}
    for kind in (SIGN, FACTOR):
        for member, line in members:
            if member.op != "abbreviation":
                yield from (Slip(kind, *one, line) for one in _whole_or_part(member, kind))
        for name in abbreviations.values():
            for term, _, body in _whole_or_part(name.args[0], kind):
                yield Slip(kind, term, name, body, step.line)


def _line_of(derivation: Derivation, member: Node) -> Line:
    return next(step.line for step in derivation.steps if member in step.claim.sides)


def _whole_or_part(node: Node, kind: str) -> Iterator[tuple[Node, Node, Node]]:
    """Each term that may have the slip, the node, and the node with that term changed."""
    yield from ((term, node, changed) for term, changed in _changed_terms(node, kind))
    if node.op != "add" and node.bare().args:
        yield from ((node, node, changed) for changed in _reweighted(node, kind))


def _changed_terms(node: Node, kind: str) -> Iterator[tuple[Node, Node]]:
    # A slip is seldom in the first term.
    for place, arg in reversed([*enumerate(node.args if node.op != "abbreviation" else ())]):
        own = [(arg, changed) for changed in _reweighted(arg, kind)] if node.op == "add" else []
        for term, changed in (*own, *_changed_terms(arg, kind)):
            yield term, _like(node, node.op, *node.args[:place], changed, *node.args[place + 1 :])


def _mends(derivation: Derivation, slip: Slip) -> bool:
    steps = [step for step in derivation.steps if _stands_in(slip, step)]
    claims = (
        Claim((_mended(left, slip), _mended(right, slip)), relation)
        for (left, right), relation in (step.claim for step in steps)
    )
    derivation.prover.algebra.meter.charge(_TRIAL_COST)
    try:
        return not any(map(derivation.readings.is_refuted, claims))
    except TooLarge:
        raise
    except Fault:
        return False


def _stands_in(slip: Slip, step: Step) -> bool:
    if not slip.is_in_abbreviation:
        return slip.wrong in step.claim.sides
    nodes = (node for side in step.claim.sides for node in side.walk())
    return any(node.op == "abbreviation" and node.text == slip.wrong.text for node in nodes)


def _mended(node: Node, slip: Slip) -> Node:
    """An abbreviation is mended where it is used, and where it is defined."""
    if outline(node) == outline(slip.wrong) and node.op != "abbreviation":
        return slip.right.moved(node.start, node.end) if slip.is_in_abbreviation else slip.right
    if not slip.is_in_abbreviation or not node.args:
        return node
    return _like(node, node.op, *(_mended(arg, slip) for arg in node.args))


def _like(node: Node, op: str, *args: Node) -> Node:
    return Node(op, args, node.start, node.end, node.text if op == node.op else "")
