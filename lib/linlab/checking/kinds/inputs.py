"""Which of the inputs drawn for a function tell each known mistake from the right answer."""

import warnings
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from linlab.checking.compare import Tolerance, agrees
from linlab.checking.exercise import Mistake
from linlab.checking.plain import NotPlain, to_plain

Draw = Callable[[np.random.RandomState], tuple]


class Case(NamedTuple):
    """One call of the student's function, and its right result."""

    edge: str  # empty for an ordinary draw
    arguments: tuple
    expected: Any


def mistaken_result(mistake: Mistake, arguments: tuple, expected: Any) -> Any:
    """What the mistake gives: `expected` where it makes no difference, None where it fails."""
    # A mistaken formula may well divide by zero or take the root of a negative number.
    with warnings.catch_warnings(action="ignore"):
        try:
            result = mistake.result(*arguments)
        except (ArithmeticError, ValueError, IndexError):
            return None
    return expected if result is None else result


def telling_cases(
    cases: Sequence[Case], mistakes: Sequence[Mistake], tolerance: Tolerance
) -> tuple[list[Case], list[str]]:
    """The few cases that tell each mistake from the right answer and from earlier mistakes.

    With them comes a sentence for each that no case tells apart. The ordinary cases come first.
    """

    @cache
    def result(mistake: int, case: int) -> Any:
        return mistaken_result(mistakes[mistake], cases[case].arguments, cases[case].expected)

    @cache
    def reply(mistake: int, case: int) -> Any:
        try:
            return to_plain(result(mistake, case))
        except NotPlain:
            return None

    def same(mistake: int, other: int, case: int) -> bool:
        theirs = result(other, case)
        return theirs is not None and agrees(reply(mistake, case), theirs, tolerance)

    ordinary = [place for place, case in enumerate(cases) if not case.edge]
    needed, faults = set[int](), []
    for index, mistake in enumerate(mistakes):
        failures = (
            place
            for place, case in enumerate(cases)
            if not agrees(reply(index, place), case.expected, tolerance)
        )
        if (failed := next(failures, None)) is None:
            faults.append(f"no input tells the mistake {mistake.name!r} from the right answer")
            continue
        needed.add(failed)
        if reply(index, failed) is None:
            faults.append(f"the mistake {mistake.name!r} stops with an error")
            continue
        for other in range(index):
            differences = (at for at in (failed, *ordinary) if not same(index, other, at))
            if (differs := next(differences, None)) is not None:
                needed.add(differs)
            else:
                names = f"{mistake.name!r} from {mistakes[other].name!r}"
                faults.append(f"no input tells the mistake {names}")
    return [cases[place] for place in sorted(needed)], faults
