"""Products of powers of atoms, each packed into one integer.

Adding two multiplies them, and their order as integers is FLINT's lexicographic order. The
lowest bits hold the total degree.
"""

from collections.abc import Iterable

from linlab.proofs import memory

MAX_ATOMS = 96
MAX_POWER = 2**15 - 1  # and the mask of the total degree

Powers = tuple[tuple[int, int], ...]  # atoms, each with its power

_BITS = 16
_SHIFTS = [_BITS * (MAX_ATOMS - atom) for atom in range(MAX_ATOMS)]
_SPARE_BITS = sum((MAX_POWER + 1) << shift for shift in [*_SHIFTS, 0])


def packed(powers: Iterable[tuple[int, int]]) -> int:
    return sum([(power << _SHIFTS[atom]) + power for atom, power in powers])


@memory.cached
def unpacked(monomial: int) -> Powers:
    powers = []
    while monomial > MAX_POWER:
        atom = MAX_ATOMS - (monomial.bit_length() - 1) // _BITS
        power = monomial >> _SHIFTS[atom]
        powers.append((atom, power))
        monomial -= power << _SHIFTS[atom]
    return tuple(powers)


def divides(divisor: int, monomial: int) -> bool:
    """A power that is too high borrows from the spare bit above it."""
    return ((monomial | _SPARE_BITS) - divisor) & _SPARE_BITS == _SPARE_BITS


def common(monomials: Iterable[int]) -> int:
    """The greatest one that divides them all."""
    *others, first = monomials
    for other in others:
        if first and not divides(first, other):
            own = dict(unpacked(other))
            first = packed(
                [(atom, min(power, own.get(atom, 0))) for atom, power in unpacked(first)]
            )
    return first
