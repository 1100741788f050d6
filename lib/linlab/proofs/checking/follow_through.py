"""Marks a proof that has one slip by what it would earn without it."""

from typing import NamedTuple

from linlab.proofs.checking.credit import progress
from linlab.proofs.checking.derivation import Derivation
from linlab.proofs.checking.slips import Slip, find_slips, mend
from linlab.proofs.checking.walk import derive
from linlab.proofs.syntax.script import read

WITH_A_SLIP = 0.7  # of what the proof would earn without it
READING_COST = 15  # for a character
_SPARE_WORK = 15_000


class Mended(NamedTuple):
    slip: Slip
    derivation: Derivation
    credit: float = WITH_A_SLIP


def without_its_slip(derivation: Derivation, text: str) -> Mended | None:
    """The proof with the slip mended that helps it most, on the work that is left."""
    compiled, meter = derivation.compiled, derivation.prover.algebra.meter
    slips = find_slips(derivation)
    tried: list[Mended] = []
    for place, slip in enumerate(slips):
        meter.left -= READING_COST * len(text)
        if meter.left <= 0:
            break
        # A wrong guess may use up all that it is given, so some is kept for the next.
        budget = meter.left if not slips[place + 1 :] else derivation.work + _SPARE_WORK
        mend(script := read(text, compiled.theorem), slip)
        tried.append(Mended(slip, derive(compiled, script, min(budget, meter.left))))
        meter.left -= tried[-1].derivation.work
        if tried[-1].derivation.is_proved():
            return tried[-1]
    if not tried:
        return None
    best = max(tried, key=lambda mended: len(mended.derivation.sound))
    best.derivation.prover.algebra.meter.left = meter.left
    credit = progress(best.derivation).credit
    meter.left = best.derivation.prover.algebra.meter.left
    return best._replace(credit=round(WITH_A_SLIP * credit, 2))
