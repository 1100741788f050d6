"""Judges the remarks that no step can use: approximations, known ranges, cases of equality."""

import re
from contextlib import suppress

import numpy as np

from linlab.proofs.algebra.inequalities import claim_follows, require_numbers
from linlab.proofs.algebra.prover import Prover
from linlab.proofs.algebra.ring import Frac
from linlab.proofs.checking.bare_results import stray_results
from linlab.proofs.checking.derivation import Derivation
from linlab.proofs.checking.side_claims import judge_side_claim
from linlab.proofs.checking.spoken import is_false_as_spoken
from linlab.proofs.checking.steps import State, Step
from linlab.proofs.faults import Fault, Problem, TooLarge
from linlab.proofs.numeric.refutation import refute, sides_in
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.entries import letters_of, on_diagonal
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
    lines, remarks = derivation.script.lines, list(derivation.script.remarks)
    for remark in remarks:
        with suppress(Fault):
            if remark.chain.members and _is_far_out(derivation, remark):
                remark.fault = Fault(Problem.FALSE, "These two sides are not close.")
            if remark.denied and _is_inside(derivation, remark, remark.denied):
                remark.fault = Fault(Problem.FALSE, "This lies in the interval.")
            if remark.choices and _is_outside_set(derivation, remark):
                remark.fault = Fault(Problem.FALSE, "This can take other values.")
        if remark.side_claim:
            judge_side_claim(derivation, remark)
    for said in derivation.script.spoken:
        with suppress(Fault), derivation.prover.algebra.meter.at_most(_SIGN_BUDGET):
            is_known = is_common_knowledge(derivation.prover, links(said.chain)[0])
            if not is_known and is_false_as_spoken(derivation, said):
                said.fault = Fault(Problem.FALSE, "What the words say here is false.")
                remarks.append(said)
    for label in derivation.script.labels:
        with suppress(Fault):
            # A label may speak loosely, as of a term's mean, so a person judges one that fails.
            if derivation.readings.is_refuted(links(label.chain)[0]):
                label.is_unconfirmed = True
                remarks.append(label)
    is_short = len(derivation.reached) < len(derivation.prover.theorem.goals)
    has_fault = any(line.fault for line in lines) or any(
        step.state == State.FAULTY for step in derivation.steps
    )
    if not is_short and not has_fault:
        remarks += stray_results(derivation)
    for remark in remarks:
        if remark.lack and is_short and not has_fault:
            remark.fault = remark.lack
        lines.insert(sum(line.number <= remark.number for line in lines), remark)


def _is_inside(derivation: Derivation, line: Line, bounds: Chain) -> bool:
    if cues.HYPOTHETICAL.search(line.opening) or cues.SUPPOSES.search(line.opening):
        return False
    if any(derivation.readings.undefined(member, line) for member in bounds.members):
        return False
    claims = links(bounds)
    return bool(claims) and all(follows_at_last(derivation.prover, claim) for claim in claims)


def _is_outside_set(derivation: Derivation, line: Line) -> bool:
    """Only what the facts determine is judged: data may be 0 or 1 though no fact says so."""
    theorem, (subject, *choices) = derivation.prover.theorem, line.choices
    solved_for = {side.text for goal in theorem.goals for side in goal.equation}
    if not (solved_for | theorem.fact_defining.keys()) & {*subject.names()}:
        return False
    if not line.is_outright or cues.HYPOTHETICAL.search(line.around):
        return False
    if any(derivation.readings.undefined(member, line) for member in line.choices):
        return False
    product = Node("mul", tuple(Node("group", (_minus(subject, one),)) for one in choices))
    is_member = Claim((product, _number(0)))
    return refute(derivation.prover, derivation.compiled.examples, is_member) is not None


def _share_close(derivation: Derivation, left: Node, right: Node) -> float:
    """The share of the examples in which two sides are close. Of entries, any one may be."""
    # Two numbers may differ by rounding, and two formulas by a term that is left out.
    allowed = 0.1 if _is_number(left) else 0.25
    letters = max(letters_of(left), letters_of(right))
    if letters:
        left, right = (side if letters_of(side) else on_diagonal(side) for side in (left, right))
    pairs = sides_in(derivation.prover, derivation.compiled.examples, Claim((left, right)))
    is_whole = not letters and not isinstance(derivation.prover.difference((left, right)), Frac)
    shares = []
    for a, b in pairs:
        if letters and letters[0] == letters[1:]:
            a, b = (side.diagonal(axis1=-2, axis2=-1) for side in (a, b))
        a, b = a.reshape(len(a), -1), b.reshape(len(b), -1)
        excess = (a - b) ** 2 - allowed**2 * (a**2 + b**2)
        is_close = (excess.sum(axis=1) if is_whole else excess.min(axis=1)) <= 1e-4
        _, distinct = np.unique(np.hstack([a, b]).round(9), axis=0, return_index=True)
        shares.append(is_close[distinct].mean())
    return float(min(shares))


def _is_far_out(derivation: Derivation, line: Line) -> bool:
    prover, (left, right) = derivation.prover, sorted(line.chain.members, key=_is_number)
    examples = derivation.compiled.examples
    if not examples or any(derivation.readings.undefined(side, line) for side in (left, right)):
        return False
    share = _share_close(derivation, left, right)
    if not _is_number(right):
        # Two curves that cross are close in a few examples.
        is_limited = any(c.search(line.around) for c in (cues.HYPOTHETICAL, cues.IN_THE_LIMIT))
        is_entry = bool(letters_of(left) or letters_of(right))
        if not share and not is_entry and isinstance(prover.difference((left, right)), Frac):
            return not is_limited
        # An estimate may be near its target in real data, though the examples are noisy.
        random = prover.theorem.vocabulary.random
        is_noisy = any(s.op not in ("E", "Var") and random & {*s.names()} for s in (left, right))
        return share < 1 / 3 and line.is_outright and not is_limited and not is_noisy
    if share or _is_number(left):
        return not share
    require_numbers(prover, Claim((left, right), "<"))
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
