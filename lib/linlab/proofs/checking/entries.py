"""Judges a claim about some entries of named matrices, such as those on the diagonal."""

import numpy as np

from linlab.proofs.algebra.inequalities import require_numbers
from linlab.proofs.algebra.prover import Prover
from linlab.proofs.checking.steps import Step
from linlab.proofs.faults import Fault, Problem
from linlab.proofs.numeric.cases import Values
from linlab.proofs.numeric.refutation import failures
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.entries import letters_of, on_diagonal
from linlab.proofs.syntax.latex_input import MARKERS
from linlab.proofs.syntax.tree import Claim


def is_about_some_entries(step: Step) -> bool:
    """An equation between all the entries is one between matrices, and a step like any other."""
    letters = [letters_of(side) for side in step.claim.sides]
    own = max(letters)
    if not own or step.claim.relation != "=":
        return bool(own)
    if len(own) == 1:
        return (bool(min(letters)) and min(letters) != own) or _is_for_other_rows(step)
    is_whole = letters[0] == letters[1] and own[0] != own[1]
    return not is_whole or any(_conditions(step))


def require_true(prover: Prover, examples: Values, step: Step) -> None:
    """No later step can use such a claim, so the examples decide."""
    sides, (same, other) = step.claim.sides, _conditions(step)
    letters, *others = set(filter(None, map(letters_of, sides)))
    if len(letters) == 1 and _is_for_other_rows(step):
        return
    if others or len(letters) == 1:
        raise Fault(Problem.UNSUPPORTED, "These entries cannot be compared.")
    for side in sides:
        if not letters_of(side):
            require_numbers(prover, Claim((side, side), "<"))
    left, right = (side if letters_of(side) else on_diagonal(side) for side in sides)
    is_zero = all(letters_of(side) or side.bare().text == "0" for side in sides)
    same = same or letters[0] == letters[1]
    for fails in failures(prover, examples, Claim((left, right), step.claim.relation)):
        diagonal = np.eye(fails.shape[-2], fails.shape[-1]) == 1
        holds_on, holds_off = (
            not (fails & diagonal).any(),
            is_zero and not (fails & ~diagonal).any(),
        )
        if cues.ALL_PAIRS.match(step.line.after):
            holds = holds_on and holds_off
        else:
            holds = (same and holds_on) or ((other or not same) and holds_off)
        if not holds:
            raise Fault(Problem.FALSE, "This is false for some entries.")


def _is_for_other_rows(step: Step) -> bool:
    """As in "u_j = 0 for j ≠ i", which the examples' columns cannot show."""
    return _conditions(step)[1] or step.line.after.lstrip(f" {MARKERS}").startswith("otherwise")


def _conditions(step: Step) -> tuple[bool, bool]:
    """Whether the words say that a claim's two letters are the same, and that they differ."""
    line = step.line
    said = f"{line.words[-25:]} {cues.CLAUSE_END.split(line.after)[0]}"
    return bool(cues.SAME_INDEX.search(said)), bool(cues.OTHER_INDEX.search(said))
