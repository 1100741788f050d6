"""Catches a false rule that is applied where the facts happen to make the result true."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import combinations, takewhile

from linlab.proofs.algebra.prover import Prover
from linlab.proofs.algebra.ring import Frac
from linlab.proofs.checking.forms import has_operation, operands_of
from linlab.proofs.checking.steps import Reasons, Step
from linlab.proofs.faults import Fault
from linlab.proofs.syntax.tree import Claim, Node, is_squared

_MAX_TERMS = 4
_ZERO = Node("number", (), text="0")
SPLIT = "Only a constant comes out of a sum. The sides are equal only by luck."
LUCKY_DERIVATIVE = "This is not the derivative, though both are zero at this point."

LUCKY_EXPANSION = "This holds only where the derivative is zero, so it is not the function."


def false_rule(
    prover: Prover, step: Step, reasons: Reasons, is_refuted: Callable[[Claim], bool]
) -> str | None:
    """What is wrong with the look of a step that these reasons give, if anything."""
    claim, above = step.claim, [result.claim for result in step.above[:1]]
    is_unprepared = reasons.cited and all(r.copies and r in step.above for r in reasons.results)
    pairs = [claim.sides, *((earlier.sides[1], claim.sides[1]) for earlier in above)]
    if is_unprepared and any(_squares_term_by_term(prover, Claim(pair)) for pair in pairs):
        return "The square of a sum has a cross term. The sides are equal only by luck."
    is_wrong = reasons.cited and _expands_wrongly(prover, claim, above)
    if is_wrong or (any(reasons) and _has_wrong_cross_term(prover, claim)):
        return "A sign or a factor is wrong in this expansion. The sides are equal only by luck."
    if _has_lucky_sign(prover, claim, reasons, is_refuted):
        return "A term has the wrong sign. The sides are equal only because that term is zero."
    is_split = any(reasons) and _splits_a_product(prover, claim, above, is_refuted)
    return SPLIT if is_split else None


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
    return not prover.follows(sides, theorem.citable_everywhere, others)


def is_lucky_expansion(prover: Prover, step: Step, reasons: Reasons, earlier: list[Step]) -> bool:
    """Whether a function is rewritten by its derivative's being zero, before any line has that."""
    theorem, at_point = prover.theorem, prover.theorem.facts_at_point
    if set(reasons.cited).isdisjoint(at_point):
        return False
    if any(other.support.intersection(at_point) and not other.copies for other in earlier):
        return False
    run = [s for r in step.above[:1] for s in r.steps if s.chain == step.chain] or [step]
    start = run[0].claim.sides[0].meaning()
    defining = theorem.citable_everywhere
    return (
        start.op == "name"
        and start.text in theorem.functions
        and not prover.follows(step.claim.sides, defining)
    )


def _splits_a_product(
    prover: Prover, claim: Claim, above: list[Claim], is_refuted: Callable[[Claim], bool]
) -> bool:
    """Whether a claim takes Σ(uv) for Σu Σv or for u Σv, where u varies; or likewise for E."""
    if not has_operation(claim.sides, "sum") and not has_operation(claim.sides, "E"):
        return False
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
    """Whether a claim takes Σ(a ± b)² for Σ(a² ± b²), or Σ(a ± b)(c ± d) for Σ(ac ± bd); or
    likewise for E.
    """
    for whole, other in (claim.sides, claim.sides[::-1]):
        bodies = [_term_of(side) for side in (whole, other) if side.meaning().op in ("sum", "E")]
        if len(bodies) < 2 or bodies[1].op != "add" or len(bodies[1].args) != 2:
            continue
        product, written = bodies[0], prover.form(bodies[1])
        if is_squared(product):
            pairs = [(halves, halves) for halves in _halves(product.args[0])]
        elif product.op == "mul" and len(product.args) == 2:
            pairs = list(zip(*map(_halves, product.args), strict=False))
        else:
            continue
        for (a, b), (c, d) in pairs:
            first, second = Node("mul", (a, c)), Node("mul", (b, d))
            wrong = (Node("add", (first, last)) for last in (second, Node("neg", (second,))))
            if written in map(prover.form, wrong) and written != prover.form(product):
                return True
    return False


def _halves(total: Node) -> list[tuple[Node, Node]]:
    """Each way to part a short sum in two."""
    terms = total.meaning().args if total.meaning().op == "add" else ()
    parts = (chosen for size in range(1, len(terms)) for chosen in combinations(terms, size))
    return [
        (Node("add", chosen), Node("add", tuple(term for term in terms if term not in chosen)))
        for chosen in (parts if len(terms) <= _MAX_TERMS else ())
    ]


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


def _has_wrong_cross_term(prover: Prover, claim: Claim) -> bool:
    """Whether a square or a variance is split in three, with a wrong weight on the cross term."""
    whole, terms = claim.sides[0].meaning(), operands_of(claim.sides[1], "add")
    if len(terms) != 3 or prover.theorem.shapes or whole.op not in ("sum", "E", "Var"):
        return False
    inside = whole.args[0].meaning()
    for name, body in prover.equations(prover.theorem.facts) if inside.op == "name" else ():
        if name.op == "name" and name.text == inside.text and body.op == "add":
            whole = whole.replaced(name.text, body)
    if whole.op != "Var" and _term_of(whole).op != "pow":
        return False
    gap = prover.difference((whole, claim.sides[1]))
    for term in terms if isinstance(gap, Frac) and gap.num else ():
        nodes = list(term.walk())
        is_cross = any(n.op == "Cov" for n in nodes) or (
            any(n.op in ("sum", "E") for n in nodes) and all(n.op != "pow" for n in nodes)
        )
        value = prover.evaluator().value(term)
        if is_cross and isinstance(gap, Frac) and isinstance(value, Frac) and value.num:
            excess = prover.algebra.divide(gap, value)
            is_weight = excess.rational() is not None or (
                whole.op == "Var" and excess.den.is_constant
            )
            if is_weight and excess.rational() != -1:
                return True
    return False


def _has_lucky_sign(
    prover: Prover, claim: Claim, reasons: Reasons, is_refuted: Callable[[Claim], bool]
) -> bool:
    """Whether a claim needs a term to be zero, and would not if the term had its other sign."""
    whole, total = claim.sides
    terms = total.args if total.op == "add" and whole.names() and any(reasons) else ()
    for term in terms:
        if not _may_vanish(term) or is_refuted(Claim((term, _ZERO))):
            continue
        other = Node("add", (total, Node("neg", (term,)), Node("neg", (term,))))
        for idle in (*reasons.cited, *reasons.results):
            facts = [name for name in reasons.cited if name != idle]
            results = [result.claim.sides for result in reasons.results if result != idle]
            if prover.follows((whole, other), facts, results):
                return not prover.follows(claim.sides, facts, results)
    return False


def _may_vanish(term: Node) -> bool:
    """Facts set a sum, an expectation or a product of matrices to zero, and seldom a name."""
    nodes = list(term.walk())
    is_square = any(node.op == "pow" and node.args[0].meaning().op == "add" for node in nodes)
    return not is_square and any(node.op in ("sum", "E", "Cov", "transpose") for node in nodes)
