"""Whatever is said to follow from some inequalities holds at every point where they do."""

import itertools
import operator
import random

import numpy as np

from linlab.proofs import Theorem
from linlab.proofs.algebra.inequalities import claim_follows
from linlab.proofs.syntax.parsed_theorem import links
from linlab.proofs.syntax.parser import parse

THEOREM = Theorem(scalars="a b c", facts={"one": "a = b"}, assume="c > 0", goals="a >= b")
TERMS = ["1", "a", "b", "c", "a*b", "a^2", "abs(a)", "abs(a - b)", "sqrt(c)", "a/c", "a/sqrt(c)"]
RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# Every term is exact in floating point on this grid, so a tie is a tie.
SIDE = [-4, -2, -1, -0.5, -0.25, 0, 0.25, 0.5, 1, 2, 4]
GRID = dict(zip("abc", np.array(list(itertools.product(SIDE, SIDE, [0.25, 1, 4]))).T, strict=True))


def holds(left, relation, right):
    names = {**GRID, "abs": abs, "sqrt": np.sqrt}
    sides = (eval(side.replace("^", "**"), names) + 0 * GRID["a"] for side in (left, right))
    return (RELATIONS | {"=": operator.eq})[relation](*sides)


def parsed(claim):
    return links(parse(" ".join(claim), THEOREM._parsed.vocabulary))[0]


def test_an_inequality_that_follows_is_true_wherever_its_premises_are():
    rng, followed = random.Random(0), 0

    def drawn(terms, relations):
        left, right = (
            " + ".join(f"{rng.choice([-2, -1, 1, 1, 2])}*{t}" for t in rng.sample(terms, count))
            for count in (rng.randint(1, 2), 1)
        )
        return left, rng.choice(relations), rng.choice([right, rng.choice(terms)])

    for _ in range(1000):
        terms = rng.sample(TERMS, 3)
        claim = drawn(terms, [*RELATIONS])
        premises = [drawn(terms, [*RELATIONS, "="]) for _ in range(rng.randint(0, 3))]
        where = np.all([holds(*premise) for premise in [("0", "=", "0"), *premises]], axis=0)
        prover = THEOREM._compiled.prover(1_000_000)
        if where.any() and claim_follows(prover, parsed(claim), (), map(parsed, premises)):
            followed += 1
            assert holds(*claim)[where].all(), (claim, premises)
    assert followed > 100
