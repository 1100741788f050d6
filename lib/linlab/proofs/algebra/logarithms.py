"""Logarithms and exponentials, each split as far as its laws allow."""

from collections.abc import Callable
from fractions import Fraction

import flint

from linlab.proofs.algebra.polynomials import GENERATORS, Poly, integer
from linlab.proofs.algebra.ring import MAX_EXPONENT, ONE, ZERO, Frac, Ring, constant
from linlab.proofs.algebra.signs import NEGATIVE, POSITIVE, Signs

_LARGEST_FACTORED = 10**12


def log(ring: Ring, signs: Signs, value: Frac) -> Frac:
    """The caller answers for `value` being positive. Only a factor of known sign is split off."""
    if value.num.is_zero:
        raise ZeroDivisionError
    found, rest = ZERO, ONE
    for poly, side in ((value.num, 1), (value.den, -1)):
        content, factors = ring.factor(poly)
        size, rest = abs(content), rest if content > 0 else rest.negated()
        primes = flint.fmpz(size).factor() if size < _LARGEST_FACTORED else [(size, 1)]
        factors = [*factors, *((constant(int(prime)).num, int(power)) for prime, power in primes)]
        for factor, power in factors:
            sign = signs.of(factor)
            if sign not in (POSITIVE, NEGATIVE):
                rest = ring.multiply(rest, ring.power(Frac(factor), side * power))
                continue
            if sign == NEGATIVE:
                factor, rest = -factor, rest.negated() if power % 2 else rest
            own = _log_of_factor(ring, signs, factor)
            found = ring.add(found, ring.multiply(constant(side * power), own))
    return (
        found if rest == ONE else ring.add(found, ring.atom("log", "", (rest,), ring.varies(rest)))
    )


def _log_of_factor(ring: Ring, signs: Signs, factor: Poly) -> Frac:
    for number in ring.degrees(factor):
        kind, _, args, _, _ = ring.atoms[number]
        if factor == GENERATORS[number] and kind == "exp":
            return args[0]
        if factor == GENERATORS[number] and kind == "root":
            return ring.divide(log(ring, signs, args[0]), constant(2))
    return ring.atom("log", "", (Frac(factor),), ring.varies(Frac(factor)))


def exp(ring: Ring, sqrt: Callable[[Frac], Frac], value: Frac) -> Frac:
    """A product of powers, with one exponential for each term."""
    found = ONE
    for coefficient, powers in value.num.terms if value.num else ():
        monomial = ONE.num
        for atom, power in powers:
            monomial = monomial * GENERATORS[atom] ** power
        term = ring.fraction(integer(coefficient) * monomial, value.den)
        times = term.num.lead
        if abs(times) > MAX_EXPONENT:
            times //= abs(times)
        is_half = term.den == integer(2)
        unit = _exp_of_term(ring, ring.multiply(term, constant(Fraction(1 + is_half, times))))
        found = ring.multiply(found, ring.power(sqrt(unit) if is_half else unit, times))
    return found


def _exp_of_term(ring: Ring, term: Frac) -> Frac:
    for number in ring.degrees(term.num):
        if term == Frac(GENERATORS[number]) and ring.atoms[number].kind == "log":
            return ring.atoms[number].args[0]
    return ring.atom("exp", "", (term,), ring.varies(term))
