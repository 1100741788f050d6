"""Judges a formula with no relation that the words give as a result: "substituting gives ...".

It has no left side to be checked against, but it should equal something in the proof or the facts.
"""

from collections.abc import Iterator
from contextlib import suppress

from linlab.proofs.checking.derivation import Derivation
from linlab.proofs.faults import Fault, Problem, TooLarge
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.lines import Line
from linlab.proofs.syntax.tree import FREE, Claim, Node, outline

_BUDGET = 20_000
_UNEQUAL = "This puts in one name for another, but the two are not equal."


def stray_results(derivation: Derivation) -> Iterator[Line]:
    """Each that equals nothing. It is false if it is got by swapping two unequal names."""
    used = {line.place for line in derivation.script.lines}
    for line in derivation.script.bare:
        value, is_stray = line.chain.members[0], False
        if line.place in used or any(name[0] == FREE for name in value.names()):
            continue
        with suppress(TooLarge), derivation.prover.algebra.meter.at_most(_BUDGET):
            is_defined = not derivation.readings.undefined(value, line)
            is_stray = is_defined and not _equals_something(derivation, value)
        if is_stray:
            line.is_unconfirmed = True
            if _is_said_to_substitute(derivation, line) and _only_renames(derivation, line):
                line.fault = Fault(Problem.FALSE, _UNEQUAL)
            yield line


def _equals_something(derivation: Derivation, value: Node) -> bool:
    theorem = derivation.prover.theorem
    chains = [line.chain.members for line in derivation.script.lines]
    chains += [[*written.equation] for written in theorem.written]
    members = [member for chain in chains for member in chain]
    parts = {outline(node): node for member in members for node in member.walk()}
    if outline(value) in parts:
        return True
    wholes = {outline(member): member for member in members}
    others = [node for node in (wholes | parts).values() if node.op not in ("over", "row")]
    others += [Node("add", (c[0], Node("neg", (c[-1],)))) for c in chains if c[1:]]
    for other in others:
        for signed in (value, Node("neg", (value,))):
            try:
                if not derivation.readings.is_refuted(Claim((signed, other))):
                    return True
            except TooLarge:
                raise
            except Fault:
                break  # it has another shape
    return False


def _is_said_to_substitute(derivation: Derivation, line: Line) -> bool:
    """On the way to a goal, and not as a remark on another case."""
    remarks = (cues.HYPOTHETICAL, cues.LIKEWISE, cues.DOUBTS)
    ends = (step.line.place for path in derivation.reached.values() for step in path)
    return (
        bool(cues.REPLACES.search(line.opening))
        and not any(cue.search(line.opening) for cue in remarks)
        and line.place < max(ends, default=0)
    )


def _only_renames(derivation: Derivation, line: Line) -> bool:
    """Whether it is the expression just above, with another name for one of its names."""
    earlier = [other for other in derivation.script.lines if other.place < line.place]
    source = earlier[-1].chain.members[-1:] if earlier else []
    new = outline(line.chain.members[0])
    if not source or len(old := outline(source[0])) != len(new):
        return False
    changes = {pair for pair in zip(old, new, strict=True) if pair[0] != pair[1]}
    return len(changes) == 1 and all(part.startswith("name ") for part in changes.pop())
