"""Catches a true line that the words get by an operation which does not give it.

They may say that the line above is divided, squared or expanded, or that a derivative is taken.
"""

import re

from linlab.proofs.algebra.inequalities import claim_follows
from linlab.proofs.algebra.prover import Prover
from linlab.proofs.algebra.ring import Frac
from linlab.proofs.checking.forms import has_operation
from linlab.proofs.checking.steps import TRUE_STATES, Reasons, Result, Step
from linlab.proofs.faults import Fault, Problem
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.lexer import WORD
from linlab.proofs.syntax.lines import SENTENCE_END
from linlab.proofs.syntax.tree import Claim, Node

_BY_VARIABLE = re.compile(
    rf"(?:differentiat|deriv)\w*[^.:]{{0,30}}?\b(?:respect to|wrt|w\.r\.t\.?|by|in)\W+({WORD})"
    r"(?:\W+(?:gives|yields|we|get|is|obtain))*\W*$",
    re.IGNORECASE,
)

_MULTIPLIES = re.compile(
    rf"\W*(?:now )?multiply(?:ing)?(?: both sides| through| this| it)? by\W+({WORD})"
    r"(?:\W+(?:gives|yields|we|get|obtain))*\W*$",
    re.IGNORECASE,
)


def wrong_operation(
    prover: Prover, step: Step, reasons: Reasons, earlier: list[Result]
) -> Fault | None:
    """The fault of a step that these reasons give, if the way that was written does not."""
    if step.line.chain.continues or step.claim.sides[0] is not step.line.chain.members[0]:
        return None
    if _has_other_variable(prover, step, reasons):
        return Fault(Problem.FALSE, "This comes from the derivative by another variable.")
    if not step.above or (step.claim.relation == "=") != (step.above[0].claim.relation == "="):
        return None
    words, above = step.line.words[-200:], step.above[0].claim
    is_divided = any(reasons) and cues.DIVIDES.search(words) and not cues.BY_CASES.search(words)
    if is_divided and (factor := _doubtful_divisor(prover, step.claim, above)):
        message = f"This divides by `{factor}`, which may be zero. Treat that case, or avoid it."
        return Fault(Problem.DIVISION, message)
    if reasons.cited and _multiplies_inside(prover, step, above):
        message = "A factor that varies with the index cannot be taken into a sum."
        return Fault(Problem.FALSE, message)
    if step.claim.relation == "=":
        return None
    is_same = cues.EQUIVALENT.search(words) or cues.EXPANDS.search(words)
    if is_same and _is_another_square(prover, step.claim, above):
        return Fault(Problem.FALSE, "This is true, but it is not the square in the line above.")
    if (is_same or cues.SQUARES.search(words)) and _squares_blindly(prover, step, earlier):
        message = "Squaring keeps an inequality only if its smaller side is not too far below zero."
        return Fault(Problem.SIGN, message)
    return None


def _has_other_variable(prover: Prover, step: Step, reasons: Reasons) -> bool:
    theorem = prover.theorem
    if len(theorem.vocabulary.variables) < 2 or set(reasons.cited).isdisjoint(
        theorem.facts_at_point
    ):
        return False
    said = _BY_VARIABLE.search(SENTENCE_END.split(step.line.words[-120:])[-1])
    variable = said and theorem.vocabulary.exact(said[1])
    is_explicit = has_operation(step.claim.sides, "diff")
    if variable not in theorem.vocabulary.variables or is_explicit or step.claim.relation != "=":
        return False
    others = [e for e in prover.equations(theorem.facts_at_point) if e[0].text != variable]
    defining = theorem.citable_everywhere
    return prover.follows(step.claim.sides, defining, others)


def _multiplies_inside(prover: Prover, step: Step, above: Claim) -> bool:
    """Whether an equation between sums is said to be multiplied by x_i, and gives another one."""
    said = _MULTIPLIES.match(SENTENCE_END.split(step.line.words[-120:])[-1])
    vocabulary = prover.theorem.vocabulary
    if said is None or vocabulary.exact(said[1]) not in vocabulary.index_of:
        return False
    if cues.CHAIN_RULE.search(step.line.words) or re.search("deriv|differen", step.line.words):
        return False
    gaps = _gaps(prover, above, step.claim)
    return gaps is not None and not any(map(prover.algebra.varies, gaps))


def _doubtful_divisor(prover: Prover, claim: Claim, above: Claim) -> str | None:
    left, right = claim.sides
    if claim.relation != "=" and right.text == "0" and left.op != "add":
        return None  # as in "dividing by n > 0"
    if (gaps := _gaps(prover, above, claim)) is None:
        return None
    factor = prover.algebra.divide(*gaps)
    is_doubtful = factor.den.is_constant and not prover.algebra.signs.nonzero(factor.num)
    return prover.algebra.describe(factor.num) if is_doubtful else None


def drops_a_sum(prover: Prover, step: Step, before: Step) -> bool:
    """Whether an inequality is said to follow from the one before, which is its sum."""
    words, relations = step.line.words[-80:].strip(), (step.claim.relation, before.claim.relation)
    if "=" in relations or step.line is before.line or before.state not in TRUE_STATES:
        return False
    if not cues.IFF.match(words) and not cues.IMPLIES.fullmatch(words):
        return False
    algebra, gaps = prover.algebra, _gaps(prover, before.claim, step.claim)
    if gaps is None or algebra.varies(gaps[0]):
        return False
    totals = (algebra.total(index, gaps[1], True) for index in algebra.varies(gaps[1]))
    return any(algebra.divide(total, gaps[0]).rational() for total in totals)


def _is_another_square(prover: Prover, claim: Claim, above: Claim) -> bool:
    """Whether one of the two is a square against 0, and the other has its terms in other sizes."""
    is_square = [
        sorted(side.meaning().op for side in own.sides) == ["number", "pow"]
        for own in (claim, above)
    ]
    if sum(is_square) != 1 or (gaps := _gaps(prover, above, claim)) is None:
        return False
    before, after = ([powers for _, powers in gap.num.terms] for gap in gaps)
    return len(before) > 2 and before == after and prover.algebra.divide(*gaps).rational() is None


def _squares_blindly(prover: Prover, step: Step, earlier: list[Result]) -> bool:
    """Whether a step squares both sides of the line above, and no line bounds the other end."""
    claim, above = step.claim, step.above[-1].claim
    if above.relation != claim.relation or _gaps(prover, above, claim) is None:
        return False
    squares = (Node("mul", (side, side)) for side in above.sides)
    if list(map(prover.form, squares)) != list(map(prover.form, claim.sides)):
        return False
    bounds = [
        r.claim for r in earlier if r.claim.relation != "=" and r.claim.names() <= above.names()
    ]
    is_alone = all(bound == above for bound in bounds)
    return is_alone and not claim_follows(prover, claim, (), [above])


def _gaps(prover: Prover, first: Claim, second: Claim) -> tuple[Frac, Frac] | None:
    """The differences of the sides, if both are numbers that are not zero."""
    a, b = (prover.difference(claim.sides) for claim in (first, second))
    return (a, b) if isinstance(a, Frac) and isinstance(b, Frac) and a.num and b.num else None
