"""Says why a step was refused. Nothing here can make a step pass."""

from contextlib import suppress
from itertools import combinations
from string import ascii_uppercase

from linlab.proofs.derivation import Derivation, Step, too_many
from linlab.proofs.faults import Fault, Problem, TooLarge
from linlab.proofs.ring import Frac, Poly
from linlab.proofs.theory import Theory
from linlab.proofs.tree import Node


def listed(names: list[str]) -> str:
    quoted = [f"`{name}`" for name in names]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


def diagnose(theory: Theory, derivation: Derivation, step: Step) -> Fault:
    space, line = derivation.space, step.line
    cited = derivation.counted(step)
    column = step.equation[1].start if len(line.members) + line.continues > 2 else None
    message = "This does not follow from what it cites. Cite each fact it uses, in smaller steps."
    fault = Fault(Problem.JUMP, message)
    with suppress(TooLarge):
        if example := theory.counter_example(space, step.equation):
            fault = Fault(Problem.FALSE, f"This is false. {example}{_slip(theory, step)}")
            if _holds_squared(derivation, step, cited):
                fault.message += " The sides have the same square, but their signs can differ."
        elif len(cited) > space.statement.limit and derivation.stands(step, cited):
            fault = too_many(space.statement.limit, len(cited))
        else:
            fault = (
                _missing_facts(derivation, step, cited, 1)
                or _unlabelled_line(derivation, step, cited)
                or _lost_sign(derivation, step, cited)
                or _hidden_division(derivation, step, cited)
                or _missing_facts(derivation, step, cited, 2)
                or _too_big(derivation, step)
            )
    fault.column = column
    return fault


def _slip(theory: Theory, step: Step) -> str:
    """Advice on the notation that most often makes a right idea come out false."""
    vocabulary = theory.statement.vocabulary
    for node in (node for side in step.equation for node in side.walk()):
        inner = node.args[0] if node.args else node
        if node.op == "pow" and inner.op in ("sum", "E") and inner.args[0].op == "add":
            return (
                f" Note that `{inner.op}(a - b)^2` squares the whole; "
                f"to square inside, write `{inner.op}((a - b)^2)`."
            )
    summed = any(node.op == "sum" for side in step.equation for node in side.walk())
    loose = [name for side in step.equation for name in side.loose_names()]
    if summed and (name := next((n for n in loose if n in vocabulary.index_of), None)):
        return f" Note that `{name}` stands outside every `sum(...)`."
    return ""


def _holds_squared(derivation: Derivation, step: Step, cited: list[str]) -> bool:
    if not isinstance(derivation.space.difference(step.equation), Frac):
        return False
    left, right = (Node("mul", (side, side), 0, 0) for side in step.equation)
    return derivation.stands(step._replace(equation=(left, right)), cited)


def _lost_sign(derivation: Derivation, step: Step, cited: list[str]) -> Fault | None:
    if not _holds_squared(derivation, step, cited):
        return None
    message = (
        "You have shown that the two sides have the same square, which leaves their signs open: "
        "(−2)² = 2². Work with the quantities themselves, not their squares."
    )
    return Fault(Problem.SIGN, message)


def _hidden_division(derivation: Derivation, step: Step, cited: list[str]) -> Fault | None:
    """Whether the step would follow if one factor were known not to be zero."""
    space, algebra = derivation.space, derivation.space.algebra
    if space.statement.abstract:
        return None
    doubtful: list[Poly] = []

    def record(poly: Poly) -> bool:
        if algebra.signs.nonzero(poly):
            return True
        for factor, _ in algebra.factor(poly)[1]:
            if len(factor) <= 3 and not algebra.signs.nonzero(factor) and factor not in doubtful:
                doubtful.append(factor)
        return False

    results = next(derivation.readings(step, cited))
    space.follows(step.equation, cited, results, record)
    for suspect in doubtful[:6]:

        def granted(poly: Poly, suspect: Poly = suspect) -> bool:
            factors = algebra.factor(poly)[1]
            return all(f == suspect or algebra.signs.nonzero(f) for f, _ in factors)

        if space.follows(step.equation, cited, results, granted):
            doubt = "is zero" if algebra.signs.vanishes(suspect) else "may be zero"
            message = (
                f"This step cancels `{algebra.describe(suspect)}`, which {doubt}. "
                "Find a route that does not divide by it."
            )
            return Fault(Problem.DIVISION, message)
    return None


def _unlabelled_line(derivation: Derivation, step: Step, cited: list[str]) -> Fault | None:
    """Whether the step leans on a line further up, which it had no way to cite."""
    if len(cited) >= derivation.space.statement.limit:
        return None
    above = next(derivation.readings(step, cited))
    for chain in derivation.chains[-2:-8:-1]:
        if chain.labels or chain is step.before or not chain.readings():
            continue
        if derivation.space.follows(step.equation, cited, [*above, chain.readings()[0]]):
            taken = {*derivation.labelled, *derivation.space.statement.citable, step.line.label}
            label = next((c for c in ascii_uppercase if c not in taken), f"L{chain.line}")
            message = (
                f"This is true, but it uses line {chain.line}, which it does not cite. "
                f"Start line {chain.line} with `{label}:` and end this one with "
                f"`by {', '.join([*cited, label])}`."
            )
            return Fault(Problem.UNCITED, message)
    return None


def _missing_facts(derivation: Derivation, step: Step, cited: list[str], size: int) -> Fault | None:
    """Whether citing this many more facts or labels would make the step follow."""
    limit = derivation.space.statement.limit
    if size > limit or len(cited) + size > limit + 1:
        return None
    for extra in combinations(_candidates(derivation, step, cited), size):
        if not derivation.stands(step, [*cited, *extra]):
            continue
        kept = list(cited)
        for name in cited:
            if derivation.stands(step, [*(n for n in kept if n != name), *extra]):
                kept.remove(name)
        uses = listed(list(extra))
        if len(kept) + size > limit:
            message = (
                f"This is true, but it needs {uses} as well as {listed(kept)}, and a step may "
                f"cite only {limit}. Split it into smaller steps."
            )
            return Fault(Problem.JUMP, message)
        verb = "also uses" if kept else "uses"
        instead = f", not {listed(cited)}" if cited and not kept else ""
        ending = ", ".join([*kept, *extra])
        message = f"This is true, but it {verb} {uses}{instead}. End the line with `by {ending}`."
        return Fault(Problem.UNCITED, message)
    return None


def _candidates(derivation: Derivation, step: Step, cited: list[str]) -> list[str]:
    """What else the step could cite. What defines a name on one side only is likeliest."""
    statement = derivation.space.statement
    labels = {n: c for n, c in derivation.labelled.items() if c is not step.before}
    changed = set(step.equation[0].names()) ^ set(step.equation[1].names())

    def unrelated(name: str) -> bool:
        heads = [written.equation[0] for written in statement.facts.get(name, ())]
        heads += labels[name].members[:1] if name in labels else []
        return not any(changed.issuperset(head.names()) for head in heads)

    options = [*statement.citable, *list(labels)[-6:]]
    return sorted((name for name in options if name not in cited), key=unrelated)


def _too_big(derivation: Derivation, step: Step) -> Fault:
    statement = derivation.space.statement
    if not derivation.space.follows(step.equation, statement.citable):
        message = "The checker cannot get this from the facts, even from all of them together."
        return Fault(Problem.UNSHOWN, message)
    facts = "one fact" if statement.limit == 1 else f"{statement.limit} facts"
    message = (
        f"This is true, but it is too big a step: it needs more than the line above and {facts}. "
        "Get there in smaller steps."
    )
    if not step.line.cites and step.line.continues:
        message += " If you meant it as plain algebra, check it: as algebra, the sides differ."
    return Fault(Problem.JUMP, message)
