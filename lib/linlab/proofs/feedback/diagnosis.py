"""Says why a step was refused. Nothing here can make a step pass."""

from contextlib import suppress

from linlab.proofs.algebra.inequalities import claim_follows
from linlab.proofs.algebra.polynomials import Poly
from linlab.proofs.algebra.ring import Frac
from linlab.proofs.checking.contradiction import unrefuted_supposition
from linlab.proofs.checking.derivation import Derivation
from linlab.proofs.checking.forms import has_operation
from linlab.proofs.checking.slips import Slip
from linlab.proofs.checking.steps import State, Step
from linlab.proofs.faults import Fault, Problem, TooLarge
from linlab.proofs.feedback.counter_examples import counter_example
from linlab.proofs.feedback.render import joined
from linlab.proofs.syntax.names import Vocabulary
from linlab.proofs.syntax.tree import Claim, Node

_TOO_BIG = "This is true, but it is too big a step."
_UNSHOWN = "The checker cannot get this from the facts, even from all of them together."
_ON_RANKS = (
    "Before you take a trace for a rank, show that the matrix is idempotent. "
    "Find a rank from a product that has the matrix as a factor, or from its column space."
)


def listed(names: list[str]) -> str:
    return joined([f"`{name}`" for name in names])


def diagnose(derivation: Derivation, step: Step, hints: bool) -> Fault:
    """The fault of a refused step. Without `hints` it names no fact and gives no advice."""
    is_true = step.state == State.TOO_BIG
    fault = Fault(Problem.JUMP, _TOO_BIG) if is_true else Fault(Problem.UNSHOWN, _UNSHOWN)
    if step.fault:
        fault = step.fault
    else:
        with suppress(TooLarge):
            if not is_true:
                fault = _false(derivation, step, hints) or fault
            elif hints:
                fault = (
                    _hidden_division(derivation, step)
                    or _lost_sign(derivation, step)
                    or _too_big(derivation, step)
                )
    if fault.column is None and len(step.line.chain.relations) > 1:
        fault.column = step.claim.sides[1].start
    return fault


def _false(derivation: Derivation, step: Step, hints: bool) -> Fault | None:
    example = counter_example(derivation.prover, derivation.compiled.examples, step.claim)
    if example is None:
        return None
    fault = Fault(Problem.FALSE, "This is false.")
    if hints:
        fault.message += f" {example}"
        fault.message += _on_notation(derivation.prover.theorem.vocabulary, step.claim)
        with suppress(TooLarge):
            if _holds_squared(derivation, step):
                fault.message += " The sides have the same square, but their signs can differ."
    return fault


def on_contradiction(derivation: Derivation) -> str | None:
    """Advice for a proof that declares a contradiction, and shows none."""
    with suppress(Fault):
        if (supposed := unrefuted_supposition(derivation)) and supposed.claim.relation != "!=":
            return (
                f"You declare a contradiction, but none has been shown. From what line "
                f"{supposed.line.number} supposes, reach in small steps the opposite of a line "
                "that you have proved."
            )
    return None


def carries_error(derivation: Derivation, step: Step) -> Step | None:
    """The faulty step just before, if this one is rightly derived from it."""
    earlier = derivation.steps[: derivation.steps.index(step)]
    before = [other for other in earlier if other.chain == earlier[-1].chain != step.chain]
    faulty = next((other for other in before if other.state == State.FAULTY), None)
    if faulty is None or step.fault or any(other.fault for other in before):
        return None
    prover = derivation.prover
    with suppress(Fault):
        if all(other.claim.relation == "=" for other in before):
            whole = Claim((before[0].claim.sides[0], before[-1].claim.sides[1]))
        else:
            whole = faulty.claim
        if claim_follows(prover, step.claim, prover.theorem.laws, [whole]):
            return faulty
    return None


def where_to_look(slip: Slip) -> str:
    if slip.is_in_abbreviation:
        return f"Look for a wrong {slip.kind} in your definition of `{slip.wrong.text[1:]}`."
    term = " ".join(slip.line.text[slip.term.start : slip.term.end].lstrip("-− ").split())
    return f"Look at the {slip.kind} of `{term}`." if 0 < len(term) <= 80 else "Look at each term."


def _on_notation(vocabulary: Vocabulary, claim: Claim) -> str:
    """Advice on the notation that most often makes a right idea come out false."""
    for node in (node for side in claim.sides for node in side.walk()):
        inner = node.args[0] if node.args else node
        if node.op == "pow" and inner.op in ("sum", "E") and inner.args[0].op == "add":
            return (
                f" Note that `{inner.op}(a - b)^2` squares the whole; "
                f"to square inside, write `{inner.op}((a - b)^2)`."
            )
    summed = has_operation(claim.sides, "sum")
    loose = [name for side in claim.sides for name in side.loose_names()]
    if summed and (name := next((n for n in loose if n in vocabulary.index_of), None)):
        return f" Note that `{name}` stands outside every `sum(...)`."
    return ""


def _holds_squared(derivation: Derivation, step: Step) -> bool:
    if step.claim.relation != "=" or not isinstance(
        derivation.prover.difference(step.claim.sides), Frac
    ):
        return False
    left, right = (Node("mul", (side, side)) for side in step.claim.sides)
    above = [result.claim.sides for result in step.above if result.claim.relation == "="]
    follows = derivation.prover.follows
    return any(
        follows((left, right), (), [equation]) and not follows(step.claim.sides, (), [equation])
        for equation in above
    )


def _lost_sign(derivation: Derivation, step: Step) -> Fault | None:
    if not _holds_squared(derivation, step):
        return None
    message = (
        "You have shown that the two sides have the same square, which leaves their signs open: "
        "(−2)² = 2². Say why they have the same sign, or work without squaring."
    )
    return Fault(Problem.SIGN, message)


def _hidden_division(derivation: Derivation, step: Step) -> Fault | None:
    """Whether the step would follow from the line above if one factor were known not to be zero."""
    prover, algebra = derivation.prover, derivation.prover.algebra
    above = [result.claim.sides for result in step.above if result.claim.relation == "="][:1]
    if prover.theorem.abstract or step.claim.relation != "=" or not above:
        return None
    (premise, *_), (target, *_) = prover.zeros(above[0]), prover.zeros(step.claim.sides)
    if premise.is_zero or target.is_zero:
        return None
    rest: Poly = premise / algebra.gcd(premise, target)
    if rest.size == premise.size and rest.degree == premise.degree:
        return None
    doubtful = [
        factor for factor, _ in algebra.factor(rest)[1] if not algebra.signs.nonzero(factor)
    ]
    left_over = algebra.factor(target / algebra.gcd(premise, target))[1]
    if len(doubtful) != 1 or doubtful[0].size > 3 or any(f.size > 1 for f, _ in left_over):
        return None
    if _holds_squared(derivation, step):
        return None
    doubt = "is zero" if algebra.signs.vanishes(doubtful[0]) else "may be zero"
    message = (
        f"This step cancels `{algebra.describe(doubtful[0])}`, which {doubt}. "
        "Find a route that does not divide by it."
    )
    return Fault(Problem.DIVISION, message)


def _too_big(derivation: Derivation, step: Step) -> Fault:
    prover, theorem = derivation.prover, derivation.prover.theorem
    if has_operation(step.claim.sides, "rank"):
        return Fault(Problem.JUMP, f"{_TOO_BIG} {_ON_RANKS}")
    if step.goal is not None and (advice := on_contradiction(derivation)):
        return Fault(Problem.JUMP, advice)
    if step.claim.relation != "=":
        message = "This may be true, but it does not follow in one step from what is above it."
        return Fault(Problem.JUMP, f"{message} Show where the inequality comes from.")
    uses = [name for name in theorem.facts if name in step.support]
    for law in theorem.laws:
        others = [name for name in theorem.citable if name != law]
        if not prover.follows(step.claim.sides, others):
            uses.append(law)
    needs = f" It rests on {listed(uses)}." if uses else ""
    return Fault(Problem.JUMP, f"{_TOO_BIG}{needs} Show the working in between.")
