"""Soundness: whatever line the checker accepts, an independent evaluator finds true."""

import random
import re

import pytest

from tests.lib.proofs.corpus import THEOREMS, VALID
from tests.lib.proofs.oracle import TOKEN, Oracle, equations, split

MUTANTS = 120
SWAPS = {"+": "-", "-": "+", "*": "/", "/": "*", "2": "3", "1": "2", "'": "", "sqrt": "", "inv": ""}


def readable_proofs(theorem, oracle):
    return [
        case.text
        for case in VALID
        if case.theorem == theorem
        and all(
            oracle.reads(m) for line in case.text.splitlines() for m in split(line)[1] if m.strip()
        )
        and not re.search(r"[,(]$|\^T", case.text, re.MULTILINE)
    ]


def mutate(text, names, facts, rng):
    lines = text.strip().splitlines()
    place = rng.randrange(len(lines))
    label, members, cites = split(lines[place])
    side = rng.choice([n for n, member in enumerate(members) if member.strip()] or [0])
    tokens, name = TOKEN.findall(members[side]), rng.choice(names)
    kind = rng.choice(["token", "token", "token", "wrap", "wrap", "both", "cite", "drop"])
    if kind == "token" and tokens:
        at = rng.randrange(len(tokens))
        tokens[at] = name if tokens[at] in names else SWAPS.get(tokens[at], tokens[at])
        members[side] = " ".join(tokens)
    elif kind == "wrap" and tokens:
        at = rng.choice([n for n, token in enumerate(tokens) if token in names] or [0])
        shape = rng.choice(["sqrt(@^2)", "abs(@)", "(-@)", "(sqrt(@)^2)", "(@*#/#)", "(@+#-#)"])
        if tokens[at] in names:
            tokens[at] = shape.replace("@", tokens[at]).replace("#", name)
        members[side] = " ".join(tokens)
    elif kind == "both":
        shape = rng.choice(["(@)^2", "(@)*#", "#*(@)", "(@)/#", "sqrt(@)", "abs(@)", "(@)*0"])
        members = [m.strip() and shape.replace("@", m).replace("#", name) for m in members]
    elif kind == "cite":
        cites = f" by {rng.choice(facts)}"
    lines[place] = "" if kind == "drop" else f"{label} {' = '.join(members)}{cites}"
    return "\n".join(line for line in lines if line.strip())


@pytest.mark.parametrize("name", THEOREMS)
def test_every_accepted_line_is_true(name):
    theorem, oracle, rng = THEOREMS[name], Oracle(name), random.Random(name)
    proofs, spec = readable_proofs(name, oracle), theorem.spec()
    names = sorted({t for p in proofs for t in TOKEN.findall(p) if t in oracle.worlds[0]})
    facts = [*spec["facts"], *spec["laws"]]
    confirmed = called_false = 0
    for _ in range(MUTANTS):
        text = mutate(rng.choice(proofs), names, facts, rng)
        report = theorem.check(text)
        assert (report.credit == 1) == (report.outcome == "proved")
        steps = list(equations(text))
        for number, left, right in steps:
            if number < (report.line or 1000):
                assert oracle.equal(left, right), f"accepted line {number} of:\n{text}"
                confirmed += 1
        if report.problem == "a false step" and name not in WORLD_IS_SPECIAL:
            refused = [(left, right) for number, left, right in steps if number == report.line]
            assert not all(oracle.equal(*pair) for pair in refused), f"{report.message}\n{text}"
            called_false += 1
    assert confirmed > MUTANTS / 2
    assert called_false or name in WORLD_IS_SPECIAL


# The oracle's p is 1, so more is true there than the theorem's facts imply.
WORLD_IS_SPECIAL = {"adjusted_r2"}


def test_the_oracle_tells_true_from_false():
    oracle = Oracle("slope_rho")
    assert oracle.equal("b1", "rho s_y/s_x")
    assert not oracle.equal("b1", "sqrt(rho^2) s_y/s_x")
    assert not oracle.equal("sqrt(rho)", "sqrt(rho)")
