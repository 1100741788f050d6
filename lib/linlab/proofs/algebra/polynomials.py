"""Integer polynomials in numbered atoms: FLINT's, with each operation done only once.

Proofs of one theorem are made of the same few hundred small polynomials. So there is one object for
each, which is its own key, and which keeps what has been worked out about it.
"""

from __future__ import annotations

import re
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

import flint

from linlab.proofs import memory

MAX_ATOMS = 96
_SHORT = 30  # terms

Powers = tuple[tuple[int, int], ...]  # atoms, each with its power
_TERM = re.compile(r"([-+]?)(?=[\dv])(\d*)([^-+]*)")
_POWER = re.compile(r"v(\d+)(?:\^(\d+))?")
_CONTEXT: Any = flint.fmpz_mpoly_ctx.get(("v", MAX_ATOMS), "lex")
_SHORT_ONES: WeakValueDictionary[str, Poly] = WeakValueDictionary()


class Poly:
    """`size` counts the terms, `lead` is the first one's coefficient, and `degree` the total."""

    def __init__(self, raw: Any) -> None:
        self._raw = raw
        self.size = len(raw)
        self.degree = int(raw.total_degree())
        self.lead = int(raw.leading_coefficient())
        self.bits: int = max(map(flint.fmpz.bit_length, raw.coeffs()), default=0)
        self.is_zero = not self.size
        self.is_constant = self.degree <= 0
        self.is_one = self.is_constant and self.lead == 1

    @cached_property
    def text(self) -> str:
        return str(self._raw)

    @cached_property
    def terms(self) -> list[tuple[int, Powers]]:
        """Each term's coefficient and powers. Reading the printed form is ten times as fast as
        FLINT's list of all the exponents.
        """
        return [
            (int(sign + (digits or "1")), _powers(monomial))
            for sign, digits, monomial in _TERM.findall(self.text.replace(" ", ""))
            if self.size
        ]

    @cached_property
    def degrees(self) -> dict[int, int]:
        """The atoms that are written in it, in order, each with its highest power."""
        return dict(sorted(_powers(self.text)))

    def __bool__(self) -> bool:
        return not self.is_zero

    @memory.cached
    def __neg__(self) -> Poly:
        return _poly(-self._raw)

    @memory.cached
    def __add__(self, other: Poly) -> Poly:
        return _poly(self._raw + other._raw)

    @memory.cached
    def __sub__(self, other: Poly) -> Poly:
        return _poly(self._raw - other._raw)

    @memory.cached
    def __mul__(self, other: Poly) -> Poly:
        if self.is_one or other.is_one:
            return other if self.is_one else self
        return _poly(self._raw * other._raw)

    @memory.cached
    def __pow__(self, power: int) -> Poly:
        return _poly(self._raw**power)

    @memory.cached
    def __truediv__(self, factor: Poly) -> Poly:
        return self if factor.is_one else _poly(self._raw / factor._raw)

    @memory.cached
    def __divmod__(self, divisor: Poly) -> tuple[Poly, Poly]:
        whole, rest = divmod(self._raw, divisor._raw)
        return _poly(whole), _poly(rest)

    @memory.cached
    def derivative(self, atom: int) -> Poly:
        return _poly(self._raw.derivative(atom))

    @memory.cached
    def gcd(self, other: Poly) -> Poly:
        return _poly(self._raw.gcd(other._raw))

    @memory.cached
    def common_term(self) -> Poly:
        """The greatest term that divides all of them."""
        return _poly(self._raw.term_content())

    @memory.cached
    def factors(self) -> tuple[int, list[tuple[Poly, int]]]:
        # FLINT's time grows with the number of variables, even of those that are not used.
        names = tuple(f"v{atom}" for atom in self.degrees)
        own = self._raw.project_to_context(flint.fmpz_mpoly_ctx.get(names, "lex"))
        try:
            content, factors = own.factor()
        except OverflowError:
            # python-flint 0.9 cannot sort factors whose coefficients exceed a C int.
            return 1, [(self, 1)]
        return int(content), [(_poly(f.project_to_context(_CONTEXT)), int(n)) for f, n in factors]


class _Long(Poly):
    """One that would take too long to print, and so is compared by its value."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and bool(self._raw == other._raw)

    def __hash__(self) -> int:
        return hash((self.size, self.degree, self.lead, self.bits))

    @cached_property
    def degrees(self) -> dict[int, int]:
        return {atom: int(power) for atom, power in enumerate(self._raw.degrees()) if power}


def _poly(raw: Any) -> Poly:
    if len(raw) > _SHORT:
        memory.weigh(len(raw))
        return _Long(raw)
    text = str(raw)
    if (known := _SHORT_ONES.get(text)) is None:
        known = _SHORT_ONES[text] = Poly(raw)
        known.text = text
    return known


@memory.cached
def _powers(text: str) -> Powers:
    return tuple([(int(atom), int(power or 1)) for atom, power in _POWER.findall(text)])


@memory.cached
def integer(value: int) -> Poly:
    return _poly(_CONTEXT.constant(value))


GENERATORS = tuple(map(_poly, _CONTEXT.gens()))
