"""Judges the remarks that no step can use: approximations, known ranges, cases of equality."""

import re
from contextlib import suppress

from linlab.proofs.algebra.inequalities import claim_follows, require_numbers
from linlab.proofs.algebra.prover import Prover
from linlab.proofs.algebra.ring import Frac
from linlab.proofs.checking.derivation import Derivation
from linlab.proofs.checking.steps import Step
from linlab.proofs.faults import Fault, Problem, TooLarge
from linlab.proofs.numeric.refutation import cases_where
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.lines import Line
from linlab.proofs.syntax.parsed_theorem import links
from linlab.proofs.syntax.parser import Chain
from linlab.proofs.syntax.tree import Claim, Node

_SIGN_BUDGET = 30_000
# The ranges that go with a name, though a theorem's facts may leave them out.
_RANGES = {"rho": (-1, 1), "R2": (0, 1)}


def follows_at_last(prover: Prover, claim: Claim) -> bool:
    """Whether an inequality follows from the facts and the goals, in a step of any size."""
    theorem = prover.theorem
    counts = [Node("name", (), text=count) for count in theorem.counts.values()]
    known = [goal.claim for goal in theorem.goals]
    known += [Claim((count, _number(1)), ">=") for count in counts if count.text in claim.names()]
    # The facts can hide a sign when they are all put in at once.
    for facts in ([], *([name] for name in theorem.facts), theorem.citable):
        with suppress(TooLarge), prover.algebra.meter.at_most(_SIGN_BUDGET):
            if claim_follows(prover, claim, facts, known):
                return True
    return False


def is_common_knowledge(prover: Prover, claim: Claim) -> bool:
    """As `rho^2 <= 1` is, where the facts give the sums of squares only as names."""
    names = claim.names()
    if claim.relation == "=" or len(names) != 1 or not names <= _RANGES.keys():
        return False
    name = Node("name", (), text=min(names))
    low, high = map(_number, _RANGES[name.text])
    inside = Node("mul", (_minus(name, low), _minus(high, name)))
    known = [Claim((side, _number(0)), ">=") for side in (inside, *inside.args)]
    if name.text == "rho":
        known.append(Claim((Node("abs", (name,)), high), "<="))
    with suppress(TooLarge), prover.algebra.meter.at_most(_SIGN_BUDGET):
        return claim_follows(prover, claim, (), known)
    return False


def is_false_case_of_equality(prover: Prover, step: Step) -> bool:
    """As in "equality holds when u_i = v_i". Only a lone linear condition is sure to be decided."""
    theorem, line = prover.theorem, step.line
    if not cues.EQUALITY.search(line.words[-60:]) or step.fault or line.variables:
        return False
    goal, *others = (goal.claim for goal in theorem.goals)
    is_whole = re.match(r"(?:\W*for (?:all|every|each)\W+i)?[^\w,]*(?:\.|$)", line.after)
    if others or goal.relation == "=" or line.chain.relations != ["="] or not is_whole:
        return False
    gap = prover.difference(step.claim.sides)
    if theorem.shapes or not isinstance(gap, Frac) or gap.num.degree != 1:
        return False
    is_linear = all(prover.algebra.atoms[atom].kind == "symbol" for atom in gap.num.degrees)
    return is_linear and not prover.follows(goal.sides, theorem.citable, [step.claim.sides])


def judge_remarks(derivation: Derivation) -> None:
    """Puts each remark among the lines, and refuses one that is shown to be false."""
    lines = derivation.script.lines
    for remark in derivation.script.remarks:
        with suppress(Fault):
            if remark.chain.members and _is_far_out(derivation, remark):
                remark.fault = Fault(Problem.FALSE, "These two sides are not close.")
            if remark.denied and _is_inside(derivation, remark, remark.denied):
                remark.fault = Fault(Problem.FALSE, "This lies in the interval.")
        lines.insert(sum(line.number <= remark.number for line in lines), remark)


def _is_inside(derivation: Derivation, line: Line, bounds: Chain) -> bool:
    if cues.HYPOTHETICAL.search(line.opening) or cues.SUPPOSES.search(line.opening):
        return False
    if any(derivation.readings.undefined(member, line) for member in bounds.members):
        return False
    claims = links(bounds)
    return bool(claims) and all(follows_at_last(derivation.prover, claim) for claim in claims)


def _is_far_out(derivation: Derivation, line: Line) -> bool:
    prover, (left, right) = derivation.prover, sorted(line.chain.members, key=_is_number)
    examples = derivation.compiled.examples
    if not examples or any(derivation.readings.undefined(side, line) for side in (left, right)):
        return False
    require_numbers(prover, Claim((left, right), "<"))
    # Two numbers may differ by rounding, and two formulas by a term that is left out.
    share = "0.1" if _is_number(left) else "0.25"
    gap, sizes = _minus(left, right), Node("add", (_squared(left), _squared(right)))
    allowed = Node("mul", (_squared(Node("number", (), text=share)), sizes))
    allowed = Node("add", (allowed, Node("number", (), text="0.0001")))
    if cases_where(prover, examples, Claim((_squared(gap), allowed), "<=")):
        return False
    if _is_number(left):
        return True
    if not _is_number(right):
        said = line.around
        return not cues.HYPOTHETICAL.search(said) and not cues.IN_THE_LIMIT.search(said)
    # A value may be an example, so it is false only outside the range that the facts allow.
    margin = Node("number", (), text="0.1")
    gaps = (Claim((_minus(*pair), margin), ">") for pair in ((left, right), (right, left)))
    return any(is_common_knowledge(prover, gap) or follows_at_last(prover, gap) for gap in gaps)


def _is_number(side: Node) -> bool:
    return not side.names()


def _number(value: int) -> Node:
    size = Node("number", (), text=str(abs(value)))
    return Node("neg", (size,)) if value < 0 else size


def _minus(first: Node, second: Node) -> Node:
    return Node("add", (first, Node("neg", (second,))))


def _squared(node: Node) -> Node:
    return Node("mul", (node, node))
