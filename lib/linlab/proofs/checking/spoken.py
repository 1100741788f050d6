"""Judges a claim that a sentence spells out. It is a fault only if it is shown to be false."""

from linlab.proofs.algebra.inequalities import require_numbers
from linlab.proofs.algebra.prover import Prover
from linlab.proofs.algebra.ring import Frac
from linlab.proofs.checking.derivation import Derivation
from linlab.proofs.checking.slips import one_slip_away
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.lines import Line
from linlab.proofs.syntax.tree import Claim, Node


def is_false_as_spoken(derivation: Derivation, line: Line) -> bool:
    """Whether every reading of the words is false."""
    if any(cue.search(line.around) for cue in (cues.HYPOTHETICAL, cues.SUPPOSES, cues.DOUBTS)):
        return False
    if line.chain.members[0].op != "diff" and not line.is_outright:
        return False
    for left, right in (chain.members for chain in [line.chain, *line.rereadings]):
        if any(derivation.readings.undefined(side, line) for side in (left, right)):
            return False
        if left.op == "diff":
            is_false = _is_wrong_derivative(derivation, line, left, right)
        else:
            # "The variance of x" may be that of a sample.
            random = derivation.prover.theorem.vocabulary.random
            is_of_data = left.op in ("E", "Var") and random.isdisjoint(left.names())
            claim = Claim((left, right), line.chain.relations[0])
            if claim.relation != "=":
                require_numbers(derivation.prover, claim)
            is_false = not is_of_data and derivation.readings.is_refuted(claim)
        if not is_false:
            return False
    return True


def _is_wrong_derivative(derivation: Derivation, line: Line, left: Node, right: Node) -> bool:
    """A derivative must be right everywhere, not only at the point where it is zero."""
    prover, theorem = derivation.prover, derivation.prover.theorem
    defining = theorem.citable_everywhere
    if line.is_implied:
        # The words do not say what is differentiated, so only a near miss is sure to be a slip.
        return _is_near_miss(prover, left, right) and not cues.HALF.search(derivation.script.text)
    if line.rereadings and cues.CHAIN_RULE.search(line.opening + line.after):
        return False  # with no variable named, it may be the derivative by a bracket
    facts = defining if right.names() else theorem.citable
    if theorem.abstract and _is_row(prover, right):
        right = Node("transpose", (right,))
    return not prover.follows((left, right), facts)


def _is_row(prover: Prover, node: Node) -> bool:
    shape = getattr(prover.evaluator().value(node), "shape", None)
    return shape is not None and shape[0] == 1


def _is_near_miss(prover: Prover, derivative: Node, said: Node) -> bool:
    """Whether the right derivative is a multiple of what is said, or differs by one slip."""
    body = prover.theorem.definitions[derivative.args[0].bare().text]
    right, written = map(
        prover.evaluator().value, (Node("diff", (body,), text=derivative.text), said)
    )
    if not isinstance(right, Frac) or not isinstance(written, Frac) or not written.num:
        return False
    if (ratio := prover.algebra.divide(right, written).rational()) is not None:
        return ratio != 1
    return right in map(prover.evaluator().value, one_slip_away(said))
