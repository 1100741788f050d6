"""Counter-examples in words."""

from linlab.proofs.algebra.evaluation import Value
from linlab.proofs.algebra.explicit_matrices import ExplicitMatrix
from linlab.proofs.algebra.prover import Prover
from linlab.proofs.algebra.ring import EXPECTATION_INDEX, Frac
from linlab.proofs.numeric.cases import Array, Values, any_number, axes
from linlab.proofs.numeric.refutation import refute
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem
from linlab.proofs.syntax.tree import FREE, Claim, Equation, variable_letter


def counter_example(prover: Prover, values: Values, claim: Claim) -> str | None:
    """The first of the cases in which the claim fails."""
    found = refute(prover, values, claim)
    if found is None:
        return None
    theorem, at = prover.theorem, found.position
    given = _given(theorem, {name: value[at[0]] for name, value in values.items()}, claim.sides)
    where = _outcome(theorem, at, found.shape) + _entry(
        prover.difference(claim.sides), found.place, at
    )
    sides = f"the left side is {_number(found.left)} and the right {_number(found.right)}."
    return f"With {given}{where}, {sides}" if given else sides.capitalize()


def _outcome(theorem: ParsedTheorem, at: tuple[int, ...], shape: tuple[int, ...]) -> str:
    return "".join(
        ", for one draw of the random vectors"
        if axis == EXPECTATION_INDEX and theorem.abstract
        else f", {'in outcome' if axis == EXPECTATION_INDEX else f'at {axis} ='} {at[n] + 1}"
        for n, axis in enumerate(axes(theorem), 1)
        if shape[n] > 1
    )


def _entry(value: Value, place: int, at: tuple[int, ...]) -> str:
    if isinstance(value, Frac) or value.shape == (1, 1):
        return ""
    row, column = (
        divmod(place, len(value.entries[0])) if isinstance(value, ExplicitMatrix) else at[-2:]
    )
    if isinstance(value, ExplicitMatrix) and any(
        isinstance(side, str) for side in value.shape or ()
    ):
        return f", in entry {place + 1}"
    return f", in row {row + 1} and column {column + 1}"


def _given(theorem: ParsedTheorem, case: Values, equation: Equation) -> str:
    vocabulary = theorem.vocabulary
    names = [name for side in equation for name in side.names()]
    for name in list(names):
        if name in theorem.notation:
            names += theorem.notation[name].names()
        elif name in theorem.shapes:
            # A matrix is best shown by what the facts make it from.
            facts = (w.equation for group in theorem.facts.values() for w in group)
            names += [n for left, right in facts if left.text == name for n in right.names()]
    # A derivative is shown by what the function is made from.
    for name in names:
        names += (
            [n for n in theorem.definitions[name].names() if n not in names]
            if name in theorem.definitions
            else []
        )
    shown = [
        f"{name} = {_shown(theorem, case, name)}"
        for name in dict.fromkeys(names)
        if name in case and not (name in theorem.shapes and name in vocabulary.random)
    ]
    own = dict.fromkeys(name for name in names if name[0] == FREE and not theorem.abstract)
    shown += [f"{variable_letter(name)} = {_number(any_number(name))}" for name in own]
    listed = vocabulary.random.intersection(names) and not theorem.abstract
    return ", ".join(shown) + (", the outcomes being equally likely" if listed else "")


def _shown(theorem: ParsedTheorem, case: Values, name: str) -> str:
    values, indices = case[name].squeeze(), theorem.vocabulary.index_of.get(name, "")
    if len(indices) < 2:
        return _array(values)
    sizes = case[theorem.counts[indices[1]]].ravel()
    return f"({', '.join(_array(row[: int(n)]) for row, n in zip(values, sizes, strict=True))})"


def _number(value: float) -> str:
    return f"{round(float(value), 8) + 0.0:.6g}"


def _array(values: Array) -> str:
    return f"({', '.join(map(_array, values))})" if values.ndim else _number(float(values))
