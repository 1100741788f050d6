"""No goal falls to lines that are true but do no work."""

import random

import pytest

from tests.lib.proofs.corpus import DRAWN, THEOREMS
from tests.lib.proofs.shortcuts import (
    ONE_STEP_GOALS,
    by_other_theory,
    cited_jumps,
    rewarded,
    short_cuts,
    unfolded_goals,
)

SAMPLE = 20


@pytest.mark.parametrize("name", THEOREMS)
def test_short_cuts_earn_nothing(name):
    cuts = list(short_cuts(name))
    assert rewarded(name, random.Random(name).sample(cuts, min(SAMPLE, len(cuts)))) == []


@pytest.mark.parametrize("name", THEOREMS)
def test_a_cited_goal_after_one_copied_fact_earns_nothing(name):
    jumps = [(text, text) for text in cited_jumps(THEOREMS[name].spec())]
    assert rewarded(name, random.Random(name).sample(jumps, min(SAMPLE, len(jumps)))) == []


@pytest.mark.parametrize("name", THEOREMS)
def test_a_goal_with_a_definition_put_in_is_still_a_jump(name):
    """Going from there to the goal is one true step after a jump, and may earn a little."""
    most = ONE_STEP_GOALS.get(name, 0.2)
    texts = unfolded_goals(THEOREMS[name].spec())
    assert [text for text in texts if THEOREMS[name].check(text).credit > most] == []


@pytest.mark.parametrize("name", [n for n, t in THEOREMS.items() if t.spec()["invertible"]])
def test_naming_a_decomposition_or_a_rank_is_still_a_jump(name):
    """Going from tr(L) to tr(U L U') is one true step after a jump, and may earn a little."""
    for text in by_other_theory(THEOREMS[name].spec()):
        assert THEOREMS[name].check(text).credit <= 0.2 * ("tr(L)" in text), text


@pytest.mark.parametrize("start", ["", "2*BSS = 2*#\n", "BSS - # = 0\n"])
def test_a_goal_does_not_show_a_fact_that_it_happens_to_hold(start):
    proof = f"{start}BSS = #".replace("#", "11*13*r*(ubar - vbar)^2/24")  # and n1 = 11*r
    assert DRAWN["bank_two_means"].check(proof).credit < 1
