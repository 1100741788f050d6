"""What a process remembers changes no verdict and no count of work, and stays bounded."""

import gc
import random

import flint
import pytest

from linlab.proofs import Theorem, memory
from linlab.proofs.algebra.polynomials import GENERATORS, MAX_ATOMS, Poly, integer
from linlab.proofs.feedback import verdict
from linlab.proofs.syntax.tree import Node
from tests.lib.proofs.corpus import THEOREMS, WRITTEN

# With roots, with named matrices, with an inequality, and with derivatives.
KINDS = ["slope_rho", "gauss_markov", "rho_bounded", "logistic_score"]


@pytest.mark.parametrize("budget", [verdict.CHECK_BUDGET, 8_000])
@pytest.mark.parametrize("name", KINDS)
def test_neither_verdict_nor_work_depends_on_what_is_remembered(name, budget, monkeypatch):
    texts = [case.text for case in WRITTEN if case.theorem == name][:8]
    theorem, derive, made = Theorem(**THEOREMS[name].spec()), verdict.derive, []

    def derive_and_keep(compiled, script, _):
        made.append(derive(compiled, script, budget))
        return made[-1]

    def outcome(text):
        report = theorem.check(text)
        return report, report.html(), made[-1].prover.algebra.meter.left

    monkeypatch.setattr(verdict, "derive", derive_and_keep)
    alone = []
    for text in texts:
        memory.forget()
        alone.append(outcome(text))
    assert len({left for *_, left in alone}) > 1
    assert [outcome(text) for text in texts] == alone  # after the others
    assert [outcome(text) for text in texts] == alone  # and after itself
    monkeypatch.setattr(memory, "_MAX_WEIGHT", 150)  # forgetting in the middle of a proof
    assert [outcome(text) for text in texts] == alone


def test_a_formula_is_not_remembered_with_another_students_names():
    theorem, proof = THEOREMS["slope_rho"], "Let a = {}.\nb1 = a"
    marks = [theorem.check(proof.format(a)).outcome for a in ("Sxy/Sxx", "Sxy/Syy", "Sxy/Sxx")]
    assert marks == ["unfinished", "faulty", "unfinished"]


def test_ever_new_proofs_do_not_fill_the_memory(monkeypatch):
    def alive():
        gc.collect()
        return sum(type(each) in (Poly, Node) for each in gc.get_objects())

    theorem = THEOREMS["slope_rho"]
    theorem.check("b1 = b1")
    monkeypatch.setattr(memory, "_MAX_WEIGHT", 500)
    memory.forget()
    before = alive()
    for k in range(2, 150):
        theorem.check(f"{k}*b1 + {k}*n = {k}*Sxy/Sxx + {k}*n")
    assert alive() - before < 1_000


def test_polynomials_agree_with_flint_and_equal_ones_are_one_object():
    rng, context = random.Random(0), flint.fmpz_mpoly_ctx.get(("v", MAX_ATOMS), "lex")

    def drawn():
        ours, theirs = integer(0), context.constant(0)
        for _ in range(rng.choice([0, 1, 1, 2, 2, 3, 6, 30])):
            k = rng.randint(-4, 4)
            term, raw = integer(k), context.constant(k)
            for atom in rng.sample([0, 1, 3, 11, 95], rng.randrange(3)):
                power = rng.randrange(4)
                term, raw = term * GENERATORS[atom] ** power, raw * context.gen(atom) ** power
            ours, theirs = ours + term, theirs + raw
        return ours, theirs

    for _ in range(600):
        (a, x), (b, y) = drawn(), drawn()
        pairs = [(a * b, x * y), (a - b, x - y), (-a, -x), (a.gcd(a * b), x.gcd(x * y))]
        pairs += [(a.derivative(3), x.derivative(3)), (a.common_term(), x.term_content())]
        pairs += [*zip(divmod(a, b), divmod(x, y), strict=True), (a * b / b, x)] if b else []
        pairs += [(a.gcd(b), x.gcd(y)), (a + b - b, x)]
        if 0 < a.size < 7 and not a.is_constant:
            (content, factors), (expected, theirs) = a.factors(), x.factor()
            assert content == expected
            assert sorted((f.text, n) for f, n in factors) == sorted((str(f), n) for f, n in theirs)
        for ours, theirs in pairs:
            assert ours.degree == theirs.total_degree()
            assert ours.text == str(theirs)
            assert ours.degrees == {atom: n for atom, n in enumerate(theirs.degrees()) if n > 0}
        assert (a + b) * (a - b) is a**2 - b**2
    high = GENERATORS[1] ** 30_000
    assert (high * high * high).degrees == {1: 90_000} and high * high / high is high
