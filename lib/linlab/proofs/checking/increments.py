"""Reads a derivative off a differential, or off a difference quotient whose step goes to zero."""

from collections.abc import Iterator
from contextlib import suppress

from linlab.proofs.algebra.prover import Prover
from linlab.proofs.checking.steps import Result
from linlab.proofs.faults import Fault
from linlab.proofs.syntax.increments import changed_by
from linlab.proofs.syntax.tree import Claim, Node

_ZERO = Node("number", (), text="0")


def derivatives_in(prover: Prover, run: Result) -> Iterator[Result]:
    """What a chain's end says of a function's derivatives, where its own facts bear that out."""
    theorem, end = prover.theorem, run.claim.sides[1]
    for name in filter(changed_by, end.names()) if run.claim.relation == "=" else ():
        cited = sorted(run.support.difference(theorem.facts_at_point))
        values = [Node("diff", (end,), text=name), end.replaced(name, _ZERO)]
        for derivative, _ in prover.equations(theorem.facts_at_point):
            for value in values:
                with suppress(Fault):
                    prover.evaluator().define(value, "")
                    if prover.follows((derivative, value), cited):
                        yield Result(Claim((derivative, value)), run.steps)
