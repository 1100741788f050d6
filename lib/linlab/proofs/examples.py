"""Counter-examples in words. They only ever explain a refusal: acceptance never looks at them."""

import numpy as np

from linlab.proofs.evaluation import Value
from linlab.proofs.grids import Grid
from linlab.proofs.numeric import Array, Cases, Values, axes, parts
from linlab.proofs.ring import CHANCE, Frac
from linlab.proofs.statement import Statement
from linlab.proofs.tree import Equation
from linlab.proofs.words import Matrix
from linlab.proofs.workspace import Workspace

_TOLERANCE = 1e-5


def counter_example(space: Workspace, values: Values, equation: Equation) -> str | None:
    """The first of the cases in which the two sides differ."""
    if not values:
        return None
    evaluator, cases = space.evaluator(), Cases(space, values)
    difference = space.difference(equation)
    # Adding a zero of the right shape spells out a side that is just 0 or I.
    zero = evaluator.difference(difference, difference)
    left = evaluator.plus(zero, evaluator.value(equation[0]))
    with np.errstate(all="ignore"):
        for place, (part, gap) in enumerate(zip(parts(left), parts(difference), strict=True)):
            a, gaps = cases.of(part), cases.of(gap)
            if isinstance(part, Matrix) and list(part.terms) == [()]:
                a = a * np.eye(gaps.shape[-1])
            a, b = np.broadcast_arrays(a, a - gaps)
            wrong = np.argwhere(abs(a - b) > _TOLERANCE * (1 + abs(a) + abs(b)))
            if len(wrong):
                at = tuple(wrong[0])
                given = _given(space.statement, {n: v[at[0]] for n, v in values.items()}, equation)
                where = _outcome(space.statement, at, a.shape) + _entry(difference, place, at)
                sides = f"the left side is {_number(a[at])} and the right {_number(b[at])}."
                return f"With {given}{where}, {sides}" if given else sides.capitalize()
    return None


def _outcome(statement: Statement, at: tuple[int, ...], shape: tuple[int, ...]) -> str:
    return "".join(
        ", for one draw of the random vectors"
        if axis == CHANCE and statement.abstract
        else f", {'in outcome' if axis == CHANCE else f'at {axis} ='} {at[n] + 1}"
        for n, axis in enumerate(axes(statement), 1)
        if shape[n] > 1
    )


def _entry(value: Value, place: int, at: tuple[int, ...]) -> str:
    if isinstance(value, Frac):
        return ""
    row, column = divmod(place, len(value.entries[0])) if isinstance(value, Grid) else at[-2:]
    if isinstance(value, Grid) and any(isinstance(side, str) for side in value.shape or ()):
        return f", in entry {place + 1}"
    return f", in row {row + 1} and column {column + 1}"


def _given(statement: Statement, case: Values, equation: Equation) -> str:
    vocabulary = statement.vocabulary
    names = [name for side in equation for name in side.names()]
    for name in list(names):
        if name in statement.notation:
            names += statement.notation[name].names()
        elif name in statement.shapes:
            # A matrix is best shown by what the facts make it from.
            facts = (w.equation for group in statement.facts.values() for w in group)
            names += [n for left, right in facts if left.text == name for n in right.names()]
    shown = [
        f"{name} = {_array(case[name].squeeze())}"
        for name in dict.fromkeys(names)
        if name in case and not (name in statement.shapes and name in vocabulary.random)
    ]
    listed = vocabulary.random.intersection(names) and not statement.abstract
    return ", ".join(shown) + (", the four outcomes being equally likely" if listed else "")


def _number(value: float) -> str:
    return f"{round(float(value), 8) + 0.0:.6g}"


def _array(values: Array) -> str:
    return f"({', '.join(map(_array, values))})" if values.ndim else _number(float(values))
