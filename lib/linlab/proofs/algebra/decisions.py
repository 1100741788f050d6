"""Remembers what follows from what in one theorem, since a class takes the same steps many times.

Each is decided apart from the proof that asks, and costs that proof the same whether it is
remembered or not. So no verdict depends on what was checked before.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from linlab.proofs import memory
from linlab.proofs.algebra import rewriting
from linlab.proofs.algebra.elimination import Elimination
from linlab.proofs.algebra.polynomials import Poly
from linlab.proofs.algebra.ring import Atom
from linlab.proofs.algebra.scalars import Algebra
from linlab.proofs.algebra.symbolic_matrices import Matrix, SymbolicMatrices
from linlab.proofs.faults import Fault, Meter

_KNOWN = memory.Table()


class Decisions:
    """`base` is the theorem's own algebra, of which each proof has a fork."""

    def __init__(self, base: Algebra) -> None:
        self._base = base
        self._stated: dict[Hashable, tuple[bool, int]] = {}
        self._keep: Callable[[Any, Any], None] = _KNOWN.keep

    @contextmanager
    def of_statement(self) -> Iterator[None]:
        """What is decided inside is about the theorem alone, and is kept with it."""
        self._keep = self._stated.__setitem__
        try:
            yield
        finally:
            self._keep = _KNOWN.keep

    def follows(self, algebra: Algebra, premises: list[Poly], targets: list[Poly]) -> bool:
        """Whether the targets vanish wherever the premises do."""

        def decide(apart: Algebra) -> bool:
            try:
                return Elimination(apart).follows(premises, targets)
            except (Fault, ZeroDivisionError):
                return False

        reached = set().union(*map(algebra.reach, [*premises, *targets]))
        atoms = algebra.atoms[len(self._base.atoms) : max(reached, default=0) + 1]
        return self._recall(algebra.meter, atoms, (tuple(premises), tuple(targets)), decide)

    def matrix_follows(
        self,
        matrices: SymbolicMatrices,
        premises: list[Matrix],
        target: Matrix,
        search: bool = True,
    ) -> bool:
        """Whether the target is zero wherever the premises are: see `rewriting.follows`."""
        if not target.terms:
            return True
        algebra, given = matrices.algebra, [target, *premises]

        def decide(apart: Algebra) -> bool:
            memory.weigh(sum(len(matrix.terms) for matrix in given))
            return rewriting.follows(matrices.over(apart), premises, target, search)

        question = matrices.withheld, search, *map(Matrix.frozen, given)
        return self._recall(algebra.meter, algebra.atoms[len(self._base.atoms) :], question, decide)

    def _recall(
        self, meter: Meter, atoms: list[Atom], question: Hashable, decide: Callable[[Algebra], bool]
    ) -> bool:
        """`atoms` are those that the proof has added, as far as the question needs them."""
        key = self, tuple(atoms), question
        if (known := self._stated.get(key) or _KNOWN.get(key)) is not None:
            meter.charge(known[1])
            return bool(known[0])
        apart, left = self._base.fork(meter), meter.left
        for atom in atoms:
            apart.adopt(atom)
        answer = decide(apart)
        meter.charge(0)  # a "no" for want of work is no answer
        self._keep(key, (answer, left - meter.left))
        return answer
