"""Gives a theorem the decomposition that a proof brings in, as one more fact about new matrices.

The assumptions must guarantee that such matrices exist. Then whatever follows about the theorem's
own names holds without them.
"""

import re
from contextlib import suppress

from linlab.proofs import memory
from linlab.proofs.algebra.prover import Prover
from linlab.proofs.checking.compiled_theorem import CompiledTheorem
from linlab.proofs.faults import Fault
from linlab.proofs.numeric.cases import Cases, Values, parts
from linlab.proofs.numeric.factors import factors_of
from linlab.proofs.syntax.decompositions import Decomposition, find_decompositions
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem
from linlab.proofs.syntax.parser import parse
from linlab.proofs.syntax.script import Script, read
from linlab.proofs.syntax.tree import Node

_FACT = "decomposition"
_BUDGET = 100_000
_MAX_TRIED = 3


def read_for(compiled: CompiledTheorem, text: str) -> tuple[CompiledTheorem, Script]:
    """A proof as it was read, and the theorem with any decomposition that it brings in."""
    theorem = compiled.theorem
    script = read(text, theorem)
    if theorem.abstract and _FACT not in theorem.facts:
        for decomposition in find_decompositions(script.text, theorem)[:_MAX_TRIED]:
            if extended := _extended(compiled, decomposition):
                return extended, read(text, extended.theorem)
    return compiled, script


@memory.cached
def _extended(compiled: CompiledTheorem, decomposition: Decomposition) -> CompiledTheorem | None:
    with suppress(Fault, ValueError):
        if (theorem := _with_factors(compiled.prover(_BUDGET), decomposition)) is None:
            return None
        memory.weigh(5_000)
        extended = CompiledTheorem(theorem)
        extended.examples = _with_values(compiled, decomposition)
        # H = U D U' needs H to be symmetric, so it cannot be the way to show that.
        prover, given = extended.prover(_BUDGET), [_FACT, *theorem.laws]
        goals = (goal.equation for goal in theorem.goals if goal.claim.relation == "=")
        if decomposition.kind.needs != "symmetry" or not any(
            prover.follows(g, given) for g in goals
        ):
            return extended
    return None


def _with_values(compiled: CompiledTheorem, decomposition: Decomposition) -> Values:
    """The theorem's examples with the factors, which is quicker than to look for new ones."""
    prover, examples = compiled.prover(_BUDGET), compiled.examples
    if not examples:
        return {}
    (whole,) = parts(prover.evaluator().value(_whole(prover, decomposition)))
    factors = factors_of(Cases(prover, examples).of(whole), decomposition.kind.form)
    return examples | dict(zip(decomposition.factors, factors, strict=True))


def _whole(prover: Prover, decomposition: Decomposition) -> Node:
    return parse(decomposition.matrix, prover.theorem.vocabulary).members[0]


def _with_factors(prover: Prover, decomposition: Decomposition) -> ParsedTheorem | None:
    theorem, (kind, matrix, factors, sizes) = prover.theorem, decomposition
    whole = _whole(prover, decomposition)
    if not theorem.shapes.keys() - theorem.vocabulary.random >= set(whole.names()):
        return None
    if not set(whole.names()).isdisjoint(theorem.vocabulary.variables):
        return None
    rows, columns = theorem.shapes[matrix[-1]]
    shapes = {
        name: (rows if letter == kind.tall else columns, columns)
        for letter, name in zip("abc", factors, strict=False)
    }
    is_as_said = all(
        said in ((), shape) for said, shape in zip(sizes, shapes.values(), strict=False)
    )
    if not is_as_said or not _exists(prover, decomposition, whole):
        return None
    facts, regular = [*kind.facts], [*kind.regular]
    if kind.like_whole and _is_invertible(prover, whole):
        facts.append(f"inv(M) = inv({facts[0].removeprefix('M = ')})")
        regular += kind.like_whole
    spec = theorem.spec
    extended = ParsedTheorem(
        {
            **spec,
            "matrices": spec["matrices"] | shapes,
            "facts": spec["facts"] | {_FACT: list(map(decomposition.written, facts))},
            "invertible": [*spec["invertible"], *map(decomposition.written, regular)],
            "latex": spec["latex"] | decomposition.latex(),
        }
    )
    extended.respellings = decomposition.respellings()
    return extended


def _exists(prover: Prover, decomposition: Decomposition, whole: Node) -> bool:
    flipped, needs = Node("transpose", (whole,)), decomposition.kind.needs
    if needs == "full rank":
        return whole.op == "name" and _is_invertible(prover, Node("mul", (flipped, whole)))
    if re.fullmatch(r"(\w)'\1", decomposition.matrix):
        return True
    is_symmetric = whole.op == "name" and prover.follows((flipped, whole), prover.theorem.citable)
    return needs == "symmetry" and is_symmetric


def _is_invertible(prover: Prover, matrix: Node) -> bool:
    with suppress(Fault):
        prover.evaluator().define(Node("inv", (matrix,)), "")
        return True
    return False
