"""Remembers the eliminations of one theorem, since a class takes the same steps many times.

Each is done apart from the proof that asks, and costs that proof the same whether it is remembered
or not. So no verdict depends on what was checked before.
"""

from linlab.proofs import memory
from linlab.proofs.algebra.elimination import Elimination
from linlab.proofs.algebra.polynomials import Poly
from linlab.proofs.algebra.scalars import Algebra
from linlab.proofs.faults import Fault, Meter

_KNOWN = memory.Table()


class Decisions:
    """`base` is the theorem's own algebra, of which each proof has a fork."""

    def __init__(self, base: Algebra) -> None:
        self._base = base

    def follows(self, algebra: Algebra, premises: list[Poly], targets: list[Poly]) -> bool:
        """Whether the targets vanish wherever the premises do."""
        reached = set().union(*map(algebra.reach, [*premises, *targets]))
        own = slice(len(self._base.atoms), max(reached, default=0) + 1)
        key = self, tuple(algebra.atoms[own]), tuple(premises), tuple(targets)
        meter = algebra.meter
        if (known := _KNOWN.get(key)) is None:
            apart = self._base.fork(Meter(meter.left))
            for atom in algebra.atoms[own]:
                apart.adopt(atom)
            try:
                answer = Elimination(apart).follows(premises, targets)
            except (Fault, ZeroDivisionError):
                answer = False
            known = answer, meter.left - apart.meter.left
            if apart.meter.left >= 0:
                _KNOWN.keep(key, known)
        meter.charge(known[1])
        return bool(known[0])
