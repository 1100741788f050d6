"""Identical rows get identical scores from a GLM, so that a ROC curve sees them as ties."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import linlab


def repeated_rows(seed, columns):
    """Twelve kinds of row, dealt out to a number of rows that no vector width divides."""
    rng = np.random.RandomState(seed)
    kinds = rng.normal(size=(12, columns))
    kind = rng.permutation(301 + 2 * seed) % 12
    y = rng.rand(len(kind)) < 1 / (1 + np.exp(-kinds[kind, 0] / 2))
    return kinds, kind, y.astype(int)


@pytest.mark.parametrize("family", ["binomial", "poisson"])
@pytest.mark.parametrize("columns", [1, 3, 9])
def test_a_row_has_one_score_wherever_it_stands(family, columns):
    for seed in range(8):
        kinds, kind, y = repeated_rows(seed, columns)
        fit = linlab.glm(kinds[kind], y, family)
        alone = np.array([fit.predict(row[None])[0] for row in kinds])
        assert_array_equal(fit.fitted, alone[kind])
        assert_array_equal(fit.predict(np.asfortranarray(kinds[kind])), alone[kind])
        assert_array_equal(fit.predict(kinds[kind], "confidence")[:, 0], alone[kind])


def test_ties_hold_through_a_formula_with_an_offset():
    kinds, kind, y = repeated_rows(0, 3)
    data = pd.DataFrame(kinds[kind], columns=list("abc")).assign(y=y, f=kind % 3)
    fit = linlab.glm("y ~ poly(a, 2) + scale(b) * C(f) + offset(c)", data, "poisson")
    assert (fit.fitted.groupby(kind).nunique() == 1).all()
    assert_array_equal(fit.predict(data[::-1]), fit.fitted[::-1])


def test_the_auc_counts_identical_rows_as_ties():
    for seed in range(8):
        kinds, kind, y = repeated_rows(seed, 5)
        fit = linlab.glm(kinds[kind], y, "binomial")
        scores = (kinds @ fit.coef[1:])[kind]
        wins = (np.sign(scores[y == 1, None] - scores[y == 0]) + 1) / 2
        assert_allclose(linlab.roc(fit).auc, wins.mean(), rtol=1e-12)


def test_scores_keep_their_digits_when_a_column_is_far_from_zero():
    kinds, kind, y = repeated_rows(0, 3)
    x = (8 * kinds[kind]).round()
    near, far = (linlab.glm(x + shift, y, "binomial") for shift in (0, 1e9))
    assert_allclose(far.fitted, near.fitted, rtol=1e-11)
    assert_allclose(far.predict(x + 1e9), near.fitted, rtol=1e-11)
