"""Invariances, the course's identities, and definitions computed the slow way."""

import itertools
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

import linlab
from linlab.stats import selection

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=range(6))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def sample(rng):
    n, p = rng.integers(15, 60), rng.integers(2, 6)
    x = rng.normal(size=(n, p)) + rng.normal(size=(n, 1))
    return x, x @ rng.normal(size=p) + rng.normal(size=n)


def test_units_origins_and_row_order_change_no_test(sample, rng):
    x, y = sample
    scales, order = 10.0 ** rng.integers(-8, 8, x.shape[1]), rng.permutation(len(y))
    fit, moved = linlab.ols(x, y), linlab.ols(((x + 1000) * scales)[order], (7 * y - 500)[order])
    assert_allclose(moved.coef[1:], 7 * fit.coef[1:] / scales, rtol=1e-8)
    assert_allclose([*moved.t[1:], moved.r2, moved.f], [*fit.t[1:], fit.r2, fit.f], rtol=1e-8)
    assert_allclose(moved.cooks, fit.cooks[order], atol=1e-9)
    assert_allclose(linlab.vif(moved), linlab.vif(fit), rtol=1e-8)


def test_identities_of_simple_regression(sample):
    x, y = sample[0][:, 0], sample[1]
    fit, test = linlab.ols(x, y), linlab.correlation_test(x, y)
    assert_allclose(fit.coef[1], linlab.covariance(x, y) / linlab.variance(x))
    assert_allclose([fit.t[1], fit.p[1], fit.f, fit.r2], [test.t, test.p, test.t**2, test.r**2])
    assert_allclose(fit.tss, len(y) * linlab.variance(y))
    assert_allclose(fit.anova().ss.sum(), fit.tss)


def test_influence_equals_refitting_without_each_row(sample):
    x, y = sample
    fit = linlab.ols(x, y)
    assert_allclose(fit.leverage.sum(), len(fit.coef))
    for i in range(5):
        without = linlab.ols(np.delete(x, i, 0), np.delete(y, i))
        moved = np.sum((fit.fitted - without.predict(x)) ** 2)
        assert_allclose(fit.cooks[i], moved / (len(fit.coef) * fit.sigma2))
        scale = without.sigma * np.sqrt(1 - fit.leverage[i])
        assert_allclose(fit.studentized[i], fit.residuals[i] / scale)


def test_the_reference_level_changes_no_fitted_value(rng):
    data = {"g": rng.permutation(list("abc") * 7), "y": rng.normal(size=21)}
    fit, other = linlab.lm("y ~ g", data), linlab.lm("y ~ C(g, ref='c')", data)
    assert other.names == ["Intercept", "g[a]", "g[b]"]
    assert_allclose(other.fitted, fit.fitted)
    assert_allclose(linlab.anova_oneway(data["y"], data["g"]).f, fit.f)


@pytest.mark.parametrize("batch", [selection.BATCH_CELLS, 50])
def test_best_subsets_equals_trying_them_all(batch, monkeypatch):
    monkeypatch.setattr(selection, "BATCH_CELLS", batch)
    prestige = linlab.datasets.load("prestige")
    full = linlab.lm("prestige ~ income * type + women + education", prestige, missing="drop")
    expected = {
        terms: full.submodel(terms).bic
        for size in range(6)
        for terms in itertools.combinations(full.terms, size)
        if "income:type" not in terms or {"income", "type"} <= set(terms)
    }
    table = linlab.best_subsets(full, keep=100)
    assert dict(zip(table.terms, table.bic, strict=True)) == pytest.approx(expected)


def test_vif_elimination_recomputes_after_each_drop():
    predictors = linlab.datasets.load("longley").drop(columns="TOTEMP")
    result = linlab.vif_elimination(predictors)
    for _, factors in result.trace.iterrows():
        left = predictors[factors.dropna().index]
        r2 = np.array([linlab.ols(left.drop(columns=c), left[c]).r2 for c in left])
        assert_allclose(factors.dropna(), 1 / (1 - r2))
    assert result.dropped == result.trace.idxmax(axis=1).tolist()[:-1]
    assert linlab.vif(predictors[result.kept]).max() <= 10 < result.trace.iloc[-2].max()


@pytest.mark.parametrize("kind", ["tall", "wide", "copied column", "tied"])
def test_the_lasso_meets_its_optimality_conditions(kind, rng):
    x = rng.normal(size=(30, 60 if kind == "wide" else 8)) + rng.normal(size=(30, 1))
    y = x[:, :3] @ [2, -2, 1] + rng.normal(size=30)
    if kind == "copied column":
        x[:, 4], x[:, 5] = x[:, 0], x[:, 1] - x[:, 2]
    if kind == "tied":
        x, y = np.tile(np.eye(6), (5, 1)), np.tile(rng.permutation([0.0, 1, 1, 2, 2, 0]), 5)
    path = linlab.lasso_path(x, y)
    assert not path.coef[0, 1:].any()
    for penalty, coef in zip(path.penalties, path.coef, strict=True):
        pull = (y - coef[0] - x @ coef[1:]) @ (x / x.std(axis=0)) / len(y) / penalty
        active = abs(coef[1:]) > 1e-12
        assert abs(pull).max() < 1 + 1e-7
        assert_allclose(pull[active], np.sign(coef[1:][active]), rtol=1e-7)


def test_no_penalty_is_least_squares(sample):
    for method in (linlab.ridge, linlab.lasso):
        assert_allclose(method(*sample, 0).coef, linlab.ols(*sample).coef)
    unpenalized = linlab.cross_validate(*sample, "ridge", penalties=[0], folds=5)
    assert_allclose(unpenalized.mse, linlab.cross_validate(*sample, folds=5).mse)


@pytest.mark.parametrize(
    ("rho", "n", "alpha"), [(0.3, 50, 0.05), (-0.9, 4, 0.01), (0.05, 2000, 0.1)]
)
def test_power_equals_the_noncentral_t_averaged_over_x(rho, n, alpha):
    critical = stats.f.isf(alpha, 1, n - 2)
    law = stats.chi2(n - 1)
    expected, _ = integrate.fixed_quad(
        lambda s: (
            2 * s * law.pdf(s**2) * stats.ncf.sf(critical, 1, n - 2, (rho * s) ** 2 / (1 - rho**2))
        ),
        *np.sqrt(law.ppf([1e-13, 1 - 1e-13])),
        n=80,
    )
    assert_allclose(linlab.correlation_power(rho, n, alpha), expected)
    assert_allclose(linlab.correlation_power(0, n, alpha), alpha)


def test_each_point_of_the_roc_curve_is_a_confusion_matrix(rng):
    y, scores = np.arange(30) % 2, rng.integers(0, 6, 30)
    curve = linlab.roc(y, scores)
    for threshold, fpr, tpr in zip(curve.thresholds, curve.fpr, curve.tpr, strict=True):
        counts = linlab.confusion(y, scores, threshold)
        assert counts.tp == np.sum((scores >= threshold) & (y == 1))
        assert_allclose([1 - counts.specificity, counts.sensitivity], [fpr, tpr], atol=1e-15)
    assert_allclose(curve.auc, np.mean(np.sign(scores[y == 1, None] - scores[y == 0]) + 1) / 2)


def test_contingency_keeps_a_factors_order():
    looms = linlab.datasets.load("warpbreaks").iloc[:40]
    table = linlab.contingency(looms.tension, looms.wool)
    assert table.index.tolist() == ["L", "M", "H"]
    assert table.to_numpy().tolist() == pd.crosstab(looms.tension, looms.wool).to_numpy().tolist()


def test_a_fit_does_not_change_with_its_inputs_or_outputs(sample):
    x, y = sample
    fit, twin = linlab.ols(x, y), linlab.ols(x.copy(), y.copy())
    x[0], y[0] = 99, 99
    fit.residuals.sort()
    assert_allclose([fit.cooks, fit.fitted], [twin.cooks, twin.fitted])


def test_a_saved_fit_still_predicts():
    duncan = linlab.datasets.load("duncan")
    for fit in (
        linlab.lm("prestige ~ poly(income, 2)", duncan),
        linlab.ols(duncan[["income"]], duncan.prestige),
        linlab.glm("I(prestige > 50) ~ income", duncan, "binomial"),
    ):
        again = pickle.loads(pickle.dumps(fit))
        assert_allclose(again.predict(duncan.income[:3]), fit.fitted[:3])


def test_memory_stays_within_three_designs():
    x = np.random.default_rng(0).normal(size=(40_000, 20))
    y, ols, durbin_watson = x[:, 0] ** 2, linlab.ols, linlab.durbin_watson
    cross_validate, glm = linlab.cross_validate, linlab.glm
    for job in (
        lambda: ols(x, y).studentized,
        lambda: durbin_watson(ols(x, y)),
        lambda: cross_validate(x, y, "lasso", penalties=[0.1]),
        lambda: glm(x, y > 1, "binomial"),
    ):
        tracemalloc.start()
        job()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 3 * x.nbytes


def test_imports_wait_until_they_are_needed():
    script = """
import sys, linlab
assert "numpy" not in sys.modules
print(linlab.lm("y ~ x", linlab.datasets.load("cloth")))
assert not {"matplotlib", "sympy", "ipywidgets", "anywidget", "scipy.stats"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-X", "utf8", "-c", script], check=True, capture_output=True)


def test_a_dict_of_columns_gives_the_fit_of_its_dataframe(rng):
    columns = {
        "y": rng.normal(size=30),
        "n": rng.integers(1, 9, 30),
        "f": rng.normal(size=30).astype("float32"),
        "g": rng.permutation(list("abc") * 10).tolist(),
        "b": [True, False, False] * 10,
        7: [None, *rng.normal(size=29).tolist()],
    }
    formula = "y ~ log(n) + f + g + b + `7`"
    ours, theirs = (linlab.lm(formula, t, missing="drop") for t in (columns, pd.DataFrame(columns)))
    pd.testing.assert_frame_equal(ours.X, theirs.X)
    new = {name: column[1:4] for name, column in columns.items()}
    pd.testing.assert_series_equal(ours.predict(new), theirs.predict(pd.DataFrame(new)))
    columns["y"][:] = 0
    assert ours.y.equals(theirs.y)
