"""Cheap tests that rule out sets of premises before any exact algebra is tried.

A line that follows from some premises passes two of them. It holds in any case in which they hold,
so it cannot need a fact that none of them needs. And where all the facts hold, its gradient is a
combination of theirs.
"""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

import numpy as np

from linlab.proofs import memory
from linlab.proofs.algebra.explicit_matrices import ExplicitMatrix
from linlab.proofs.algebra.prover import Prover, entries
from linlab.proofs.algebra.ring import Frac
from linlab.proofs.algebra.symbolic_matrices import Matrix
from linlab.proofs.numeric.cases import SLACK, Array, Cases, Values, axes, parts
from linlab.proofs.numeric.sampling import STEP, Constraints, Coordinates, admissible, in_rows
from linlab.proofs.syntax.tree import Equation

_STARTS = 12
_ZERO = 1e-7
_OUT_OF_SPAN = 1e-6
_SIGNATURES = memory.Table()


@dataclass(eq=False)
class Signature:
    """Whether an equation holds in a generic case, the facts without which it fails, and its
    gradients, with a bound on their rounding errors.
    """

    holds: bool
    needs: frozenset[str]
    slopes: Array
    noise: float

    @memory.lazy
    def basis(self) -> Array:
        return _basis(self.slopes, self.noise)


@dataclass(eq=False)
class Probes:
    """`values` holds one generic case, nudged along each of `rank` directions, and then for each
    fact a case in which all the others hold. `redundant` facts follow from the others, in part.
    `stated` has the signature of each gap that the theorem itself writes, and the work it took, and
    `cases` the numbers that went into those.
    """

    values: Values
    rank: int
    facts: dict[str, Signature]
    equations: dict[Equation, Signature]
    redundant: frozenset[str]
    stated: dict[Hashable, tuple[Signature, int]] = field(default_factory=dict)
    cases: Cases | None = None


def find_probes(prover: Prover, constraints: Constraints, examples: Values) -> Probes | None:
    if not examples or not prover.theorem.facts:
        return None
    generator, count = np.random.RandomState(0), len(next(iter(examples.values())))
    if any(atom.kind == "Cov" for atom in prover.algebra.atoms):
        shape = (count, *(1 for _ in axes(prover.theorem)))
        examples = examples | dict.fromkeys(SLACK, np.zeros(shape))
    names, row = list(prover.theorem.facts), Coordinates(prover, examples)

    def near(starts: Iterable[Array], spread: float, facts: list[str]) -> Array | None:
        equations = prover.with_derived(facts)
        for attempt, start in enumerate(starts):
            noise = generator.normal(0, spread / (1 + attempt), len(row.directions))
            point = row.polished(start + noise @ row.directions, equations)
            if admissible(prover, constraints, row.values(point[None]), equations)[0]:
                return point
        return None

    with np.errstate(all="ignore"):
        centre = near((row.point(examples, n % count) for n in range(_STARTS)), 0.3, names)
        if centre is None:
            return None
        others = [near([centre] * _STARTS, 0.15, [n for n in names if n != f]) for f in names]
        across = _basis(row.linearised(centre, prover.with_derived(names))[1]) @ row.directions
    if not len(across):
        return None
    without = [centre if point is None else point for point in others]
    values = row.values(np.vstack([centre + 1j * STEP * across, *without]))
    tester = Tester(prover, Probes(values, len(across), {}, {}, frozenset()))
    stated, cases = Tester(prover, tester.probes).of_statement()
    facts = {name: tester.signature(*prover.with_derived([name])) for name in names}
    equations = {equation: tester.signature(equation) for equation in prover.equations(names)}
    ranks = {
        n: len(_basis(np.vstack([s.basis * (f != n) for f, s in facts.items()]))) for n in names
    }
    redundant = frozenset(
        name
        for name, own in facts.items()
        if name not in own.needs or ranks[name] + len(own.basis) > len(across)
    )
    return Probes(values, len(across), facts, equations, redundant, stated, cases)


class Tester:
    """Evaluates the equations of one proof in a theorem's probes."""

    def __init__(self, prover: Prover, probes: Probes) -> None:
        self.probes = probes
        self._prover = prover
        # What it has to evaluate depends on what is remembered, so `_recall` counts the work.
        self._cases = Cases(prover, probes.values, is_metered=False)
        if probes.cases:
            self._cases.take_over(probes.cases)
        self._known: dict[tuple[Equation, ...], Signature] = {}

    def signature(self, *equations: Equation) -> Signature:
        if equations not in self._known:
            values = [part for e in equations for part in parts(self._prover.difference(e))]
            self._known[equations] = self._recall(values)
        return self._known[equations]

    def of_statement(self) -> tuple[dict[Hashable, tuple[Signature, int]], Cases]:
        """Most proofs copy some facts and end at a goal, either way round."""
        prover, found = self._prover, {}
        for left, right in (written.equation for written in prover.theorem.written):
            for equation in ((left, right), (right, left), (left, left)):
                if not isinstance(gap := prover.difference(equation), ExplicitMatrix):
                    found[_key([gap])] = self._evaluate([gap])
        return found, self._cases

    def _recall(self, values: list[Frac | Matrix]) -> Signature:
        algebra = self._prover.algebra
        numbers = [number for value in values for number in entries(value)]
        if self._prover.theorem.abstract:
            reached: Iterable[int] = range(len(algebra.atoms))
        else:
            reached = sorted(set().union(*[algebra.reach(p) for x in numbers for p in x]))
            numbers += [arg for atom in reached for arg in algebra.atoms[atom].args]
        terms = sum([x.num.size + x.den.size - x.den.is_one for x in numbers])
        letters = sum([len(word) for v in values if isinstance(v, Matrix) for word in v.terms])
        algebra.meter.charge(12 * terms + 5 * letters)
        own = _key(values)
        key = self.probes, own, *reached, *[algebra.atoms[atom] for atom in reached]
        if (known := self.probes.stated.get(own) or _SIGNATURES.get(key)) is None:
            known = self._evaluate(values)
            memory.weigh(letters + known[0].slopes.size // 20)
            _SIGNATURES.keep(key, known)
        signature: Signature = known[0]
        algebra.meter.charge(known[1])
        return signature

    def _evaluate(self, values: list[Frac | Matrix]) -> tuple[Signature, int]:
        """The signature, and the work of finding its basis."""
        names, rank = self._prover.theorem.facts, self.probes.rank
        with np.errstate(all="ignore"):
            found = in_rows(list(map(self._cases.of, values)), rank + len(names))
            slopes = found[:rank].imag.T / STEP
            if not math.isfinite(steepest := abs(slopes).max()):
                slopes[~np.isfinite(slopes)] = 0
                steepest = abs(slopes).max()
            noise = max(map(self._cases.rounding, values), default=0)
            tolerance = max(_ZERO * max(1e-2, 1e-3 * steepest), noise)
            holds = np.asarray((abs(found) < tolerance).all(axis=1)).tolist()
        needs = frozenset(name for name, fine in zip(names, holds[rank:], strict=True) if not fine)
        return Signature(holds[0], needs, slopes, noise), 100 + slopes.size // 2

    def spans(self, premises: Iterable[Signature], target: Signature) -> bool:
        """Whether the target's gradients are combinations of those of the premises."""
        answer, work = _spans(tuple(premises), target)
        if work:
            self._prover.algebra.meter.charge(work)
        return answer


def _key(values: list[Frac | Matrix]) -> Hashable:
    return tuple([value.frozen() if isinstance(value, Matrix) else value for value in values])


@memory.cached
def _spans(premises: tuple[Signature, ...], target: Signature) -> tuple[bool, int]:
    rows = sum([len(premise.basis) for premise in premises])
    if not len(target.basis) or rows < len(target.basis):
        return not len(target.basis), 0
    basis = _joint_basis(tuple([premise for premise in premises if len(premise.basis)]))
    work = 40 + rows * basis.size // 150
    if target in premises:
        return True, work
    outside = abs(target.basis - target.basis.dot(basis.T).dot(basis)).max()
    return bool(outside < _OUT_OF_SPAN), work


@memory.cached
def _joint_basis(premises: tuple[Signature, ...]) -> Array:
    if len(premises) == 1:
        return premises[0].basis
    if len(last := premises[-1].basis) == 1:
        basis = _joint_basis(premises[:-1])
        outside = last - last.dot(basis.T).dot(basis)
        length = math.hypot(*outside[0].tolist())
        basis = np.concatenate([basis, outside / length]) if length > _ZERO else basis
    else:
        basis = _basis(np.concatenate([premise.basis for premise in premises]))
    memory.weigh(basis.size // 20)
    return basis


def _basis(rows: Array, noise: float = 0) -> Array:
    """Orthonormal rows that span these, but for what is below the noise."""
    zero = max(_ZERO, noise)
    rows = rows[abs(rows).max(axis=1, initial=0) > zero]
    if len(rows) < 2:
        return rows / math.hypot(*rows[0].tolist()) if len(rows) else rows
    _, sizes, basis = np.linalg.svd(rows, full_matrices=False)
    return basis[sizes > max(zero, 1e-9 * sizes[0])]
