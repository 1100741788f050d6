"""Catches false rules: those quoted in letters of their own, such as `(AB)' = A'B'`, and those
applied where the facts happen to make the result true.
"""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from typing import Any

from linlab.proofs.algebra.inequalities import claim_follows
from linlab.proofs.algebra.prover import Prover
from linlab.proofs.algebra.ring import Frac
from linlab.proofs.checking.compiled_theorem import CompiledTheorem
from linlab.proofs.checking.steps import Reasons, Step
from linlab.proofs.faults import Fault
from linlab.proofs.numeric.refutation import refute
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem
from linlab.proofs.syntax.tree import Claim, Node

SPLIT = "Only a constant comes out of a sum. The sides are equal only by luck."
LUCKY_DERIVATIVE = "This is not the derivative, though both are zero at this point."
_CHANCE = re.compile(r"\b(?:E|Var|Cov)\b")
_DEPENDS_ON_RANGE = re.compile(r"sqrt|abs|[√|<>≤≥]|1/2|\.5")
_BUDGET = 20_000
_MAX_LENGTH = 120


@lru_cache(maxsize=256)
def is_false_rule(
    text: str, letters: frozenset[str], of_matrices: bool, is_positive: bool, *independent: str
) -> bool:
    """Whether the rule fails for some numbers, or positive ones, at which it is defined; or, if
    `of_matrices`, for invertible matrices.

    A rule about one matrix may have conditions in words, and is not judged. Nor is one about
    chance, unless it has one operator and one random name: a capital, or an `independent` one.
    """
    sequences = sorted(f"{letter[:-1]}_i" for letter in letters if letter[1:] == "i")
    singles = sorted(letter for letter in letters if letter[1:] != "i" and letter != "n")
    matrices = [letter for letter in singles if of_matrices and letter.isupper()]
    numbers = [letter for letter in singles if letter not in matrices]
    if len(text) > _MAX_LENGTH or (of_matrices and (len(matrices) < 2 or numbers)):
        return False
    if re.search(r"[\^*]\W*(?:[3-9]|\d\d)", text):
        return False
    random: list[str] = []
    if any(operators := [set(_CHANCE.findall(side)) for side in text.split("=")]):
        sequences += [name for name in independent if name in text]
        random = [name for name in numbers + sequences if name[0].isupper() or name in independent]
        if len(random) != 1 or not all(operators) or len(set().union(*operators)) > 1:
            return False
    spec = {
        "title": "",
        "scalars": [name for name in numbers if name not in random],
        "sequences": {"n": sequences} if sequences else {},
        "random": random,
        "independent": [name for name in random if name in sequences],
        "matrices": dict.fromkeys(matrices, ("n", "n")),
        "notation": {},
        "facts": {},
        "laws": [],
        "invertible": matrices,
        "goals": [text],
        "limit": 1,
        "latex": {},
    }
    fixed = [name for name in numbers + sequences if name not in random]
    sides = re.split("[<>≤≥]=?|=", text)
    # A lone `a < b` is a condition, and no rule.
    is_rule = "=" in re.sub("[<>!]=", "", text) or any(
        all(re.search(rf"\b{name}\b", side) for side in sides) for name in fixed
    )
    if not is_rule and not random and all(re.fullmatch(r"[-\w.\s]+", side) for side in sides):
        return False
    ranges = [[f"{name} > 1" for name in fixed]]
    if is_rule and fixed and _DEPENDS_ON_RANGE.search(text):
        ranges.append([f"0 < {name} < 1" for name in fixed])
        if not is_positive:
            ranges += [[f"{name} < 0" for name in fixed], [f"{fixed[0]} < 0", *ranges[0][1:]]]
    return any(_fails(spec | {"assume": assumed}) for assumed in ranges)


def _fails(spec: dict[str, Any]) -> bool:
    """Whether a theorem's goal is defined, and false in an example."""
    try:
        theorem = ParsedTheorem(spec)
        compiled = CompiledTheorem(theorem, _BUDGET)
        prover, claim = compiled.prover(_BUDGET), theorem.goals[0].claim
        return not claim_follows(prover, claim) and bool(refute(prover, compiled.examples, claim))
    except (ValueError, Fault):
        return False


def false_rule(
    prover: Prover, step: Step, reasons: Reasons, is_refuted: Callable[[Claim], bool]
) -> str | None:
    """What is wrong with the look of a step that these reasons give, if anything."""
    claim, above = step.claim, [result.claim for result in step.above[:1]]
    is_unprepared = reasons.cited and all(r.copies and r in step.above for r in reasons.results)
    pairs = [claim.sides, *((earlier.sides[1], claim.sides[1]) for earlier in above)]
    if is_unprepared and any(_squares_term_by_term(prover, Claim(pair)) for pair in pairs):
        return "The square of a sum has a cross term. The sides are equal only by luck."
    if reasons.cited and _expands_wrongly(prover, claim, above):
        return "A sign or a factor is wrong in this expansion. The sides are equal only by luck."
    is_split = any(reasons) and _splits_a_product(prover, claim, above, is_refuted)
    return SPLIT if is_split else None


def doubtful_divisor(prover: Prover, step: Step) -> str | None:
    """What the words say the line above is divided by, if it may be zero."""
    words, algebra = step.line.words[-200:], prover.algebra
    if not step.above or not cues.DIVIDES.search(words) or cues.BY_CASES.search(words):
        return None
    above, (left, right) = step.above[0], step.claim.sides
    is_sign = step.claim.relation != "=" and right.text == "0" and left.op != "add"
    if is_sign or (step.claim.relation == "=") != (above.claim.relation == "="):
        return None  # as in "dividing by n > 0"
    before, after = (prover.difference(claim.sides) for claim in (above.claim, step.claim))
    if above.steps[-1].line is step.line or not (isinstance(before, Frac) and before.num):
        return None
    if not isinstance(after, Frac) or not after.num:
        return None
    factor = algebra.divide(before, after)
    is_doubtful = factor.den.is_constant and not algebra.signs.nonzero(factor.num)
    return algebra.describe(factor.num) if is_doubtful else None


def is_a_fact(prover: Prover, claim: Claim) -> bool:
    """Whether one equation of the facts gives the claim, and the claim gives it back."""
    return any(
        prover.follows(claim.sides, (), [fact]) and prover.follows(fact, (), [claim.sides])
        for fact in prover.equations(prover.theorem.facts)
    )


def is_lucky_derivative(prover: Prover, step: Step, reasons: Reasons) -> bool:
    """Whether a step in working out a derivative holds only because the derivative is zero."""
    theorem, sides = prover.theorem, step.claim.sides
    at_point = theorem.facts_at_point
    used = set(reasons.cited).union(*(result.support for result in reasons.results))
    if used.isdisjoint(at_point) or not all(side.names() for side in sides):
        return False
    run = [s.claim.sides[0] for r in step.above[:1] for s in r.steps if s.chain == step.chain]
    members = [*sides, *takewhile(Node.names, reversed(run))]
    derivatives = [node for member in members for node in member.walk() if node.op == "diff"]
    # A second derivative may be simplified by the first one's being zero.
    if not derivatives or any(n.op == "diff" for d in derivatives for n in d.args[0].walk()):
        return False
    if any(d in side.walk() for side in sides for d in derivatives) and prover.follows(
        sides, at_point
    ):
        return False  # it only puts 0 for a derivative
    variables = " ".join(node.text for node in derivatives)
    others = [e for e in prover.equations(at_point) if e[0].text not in variables]
    return not prover.follows(sides, [n for n in theorem.citable if n not in at_point], others)


def _splits_a_product(
    prover: Prover, claim: Claim, above: list[Claim], is_refuted: Callable[[Claim], bool]
) -> bool:
    """Whether a claim takes Σ(uv) for Σu Σv or for u Σv, where u varies; or likewise for E."""
    gap = prover.difference(claim.sides)
    before = [claim.sides[0], *(side for earlier in above for side in earlier.sides)]
    products = (node for side in claim.sides for node in side.walk() if node.op == "mul")
    for node in products if isinstance(gap, Frac) else ():
        *others, total = [factor.meaning() for factor in node.args if factor.names()] or [node]
        if total.op not in ("sum", "E") or not others:
            continue
        inside = [other.args[0] if other.op == total.op else other for other in others]
        joined = Node(total.op, (Node("mul", (*inside, total.args[0])),), text=total.text)
        with suppress(Fault):
            pair = joined, Node("mul", (*others, total))
            error = prover.difference(pair)
            if not (isinstance(error, Frac) and isinstance(gap, Frac) and error.num):
                continue
            if prover.algebra.divide(gap, error).rational():
                return True
            # Among other changes, the sum has gone and its split has come.
            was_there = total.op == "sum" and prover.form(joined) in _sums(prover, before)
            is_gone = was_there and prover.form(joined) not in _sums(prover, claim.sides[1:])
            if is_gone and node in claim.sides[1].walk() and not is_refuted(Claim(pair)):
                return True
    return False


def _sums(prover: Prover, sides: Iterable[Node]) -> set[str]:
    return {prover.form(node) for side in sides for node in side.walk() if node.op == "sum"}


def _squares_term_by_term(prover: Prover, claim: Claim) -> bool:
    """Whether a claim takes Σ(a ± b)² for Σ(a² ± b²); or likewise for E."""
    for whole, other in (claim.sides, claim.sides[::-1]):
        bodies = [_term_of(side) for side in (whole, other) if side.meaning().op in ("sum", "E")]
        if [body.op for body in bodies] != ["pow", "add"]:
            continue
        base, power = (arg.meaning() for arg in bodies[0].args)
        if base.op == "add" and len(base.args) == len(bodies[1].args) == 2:
            first, second = (Node("pow", (term, power)) for term in base.args)
            wrong = (Node("add", (first, last)) for last in (second, Node("neg", (second,))))
            return prover.form(bodies[1]) in map(prover.form, wrong)
    return False


def _term_of(total: Node) -> Node:
    """What is inside a sum, a double sum or an expectation."""
    total = total.meaning()
    return _term_of(total.args[0]) if total.op in ("sum", "E") else total


def _expands_wrongly(prover: Prover, claim: Claim, above: list[Claim]) -> bool:
    """Whether a claim multiplies out a product inside Σ or E, with some coefficients wrong."""
    sides = (side.meaning() for own in (*above, claim) for side in own.sides)
    bodies = [_term_of(side) for side in sides if side.op in ("sum", "E")]
    whole, spread = (side.meaning() for side in claim.sides)
    if whole.op in ("sum", "E") and spread.op == "add":
        bodies.append(spread)
        pair = [whole, spread]
    else:
        pair = bodies[-2:]
    if len(bodies) < 2 or bodies[-2].op not in ("mul", "pow") or bodies[-1].op != "add":
        return False
    right, written = map(prover.evaluator().value, pair)
    if not isinstance(right, Frac) or not isinstance(written, Frac) or not right.num:
        return False
    monomials = [[powers for _, powers in value.num.terms] for value in (right, written)]
    return monomials[0] == monomials[1] and prover.algebra.divide(written, right).rational() is None
