"""Decides, where it can, a claim in notation that no step can use: with ∼, ⊥, ∈ or arg min.

Each is confirmed, refused, or left as `is_unconfirmed`. To restate the model is to claim nothing.
"""

from contextlib import suppress

from linlab.proofs.checking.derivation import Derivation
from linlab.proofs.faults import Fault, Problem
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.lines import Line
from linlab.proofs.syntax.side_claims import Extremum, Law, Orthogonality
from linlab.proofs.syntax.tree import Claim, Node, outline

_BUDGET = 15_000


def judge_side_claim(derivation: Derivation, line: Line) -> None:
    is_supposed = any(c.search(line.around) for c in (cues.HYPOTHETICAL, cues.DOUBTS))
    with suppress(Fault), derivation.prover.algebra.meter.at_most(_BUDGET):
        truth, why = None, ""
        match line.side_claim:
            case Law() as law:
                truth, why = _law(derivation, line, law), "The facts give another mean or variance."
            case Orthogonality(product):
                truth, why = _orthogonality(derivation, product), "These are not orthogonal."
            case Extremum() as extremum:
                truth = _is_the_setting(derivation, extremum) or None
        if truth:
            line.is_unconfirmed, line.lack = False, None
        elif truth is not None and not is_supposed:
            line.fault = Fault(Problem.FALSE, why)


def _law(derivation: Derivation, line: Line, law: Law) -> bool | None:
    """A normal law is judged by its mean and variance. One that is given to the data, before any
    working, is the model, so far as the facts are silent.
    """
    theorem, subject = derivation.prover.theorem, law.subject
    is_setting = not any(s.line.place < line.place and not s.copies for s in derivation.steps)
    if subject is None:
        return (is_setting and law.is_of_a_letter) or None
    is_random = not theorem.vocabulary.random.isdisjoint(subject.names())
    truths: list[bool | None] = [None]
    if is_random and law.is_normal and len(law.parameters) == 2:
        mean, spread = law.parameters
        squared = spread and Node("mul", (spread, spread))  # some give the standard deviation
        truths = [
            _moment(derivation, Node("E", (subject,)), [mean]),
            _moment(derivation, Node("Var", (subject,)), [spread, squared]),
        ]
    if False in truths or all(truths):
        return all(truths)
    is_data = subject.op == "name" and subject.text not in {
        *theorem.fact_defining,
        *theorem.vocabulary.variables,
        *(side.text for goal in theorem.goals for side in goal.equation),
    }
    # A number for the mean of the data would be more than the model says.
    is_general = any(part is None or part.names() for part in law.parameters[:1])
    return (is_data and is_setting and is_general) or None


def _moment(derivation: Derivation, moment: Node, values: list[Node | None]) -> bool | None:
    """It is false only if the statement gives this moment: otherwise it is a further assumption."""
    for value in filter(None, values):
        if not derivation.readings.is_refuted(Claim((moment, value))):
            return True
    given = (outline(written.equation[0]) for written in derivation.prover.theorem.written)
    return False if all(values) and outline(moment) in given else None


def _orthogonality(derivation: Derivation, product: Node) -> bool | None:
    """Between random vectors the sign may mean independence."""
    theorem, claim = derivation.prover.theorem, Claim((product, Node("number", (), text="0")))
    if not theorem.shapes or theorem.vocabulary.random & claim.names():
        return None
    if derivation.readings.is_refuted(claim):
        return False
    return derivation.prover.follows(claim.sides, theorem.citable) or None


def _is_the_setting(derivation: Derivation, extremum: Extremum) -> bool:
    """Whether it says that the exercise's variables make its function least, or greatest."""
    theorem, prover = derivation.prover.theorem, derivation.prover
    is_maximum = any("max" in fact for fact in theorem.facts_at_point)
    if extremum.is_maximum != is_maximum or not extremum.at <= {*theorem.vocabulary.variables}:
        return False
    at_point = (left for left, _ in prover.equations(theorem.facts_at_point) if left.op == "diff")
    return any(
        prover.follows((left.args[0], extremum.of), theorem.citable_everywhere) for left in at_point
    )
