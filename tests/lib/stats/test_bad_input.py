"""Bad input names its cause, and degenerate input gives no warning."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import linlab
from linlab import DataError, glm, lm, ols
from linlab.stats import irls

pytestmark = pytest.mark.filterwarnings("error")

rng = np.random.default_rng(0)
D = pd.DataFrame(rng.normal(size=(24, 4)), columns=list("abcy"))
D = D.assign(g=list("uvw") * 8, won=[0, 1] * 12, k=rng.poisson(3, 24), total=D.a + D.b / 3)
GAPS = D.assign(a=D.a.mask(D.index < 2), g=D.g.mask(D.index == 5))
TEXT = D.assign(a=[*map(str, D.a[:23]), "n/a"])
FIT = lm("y ~ a + g", D)

REFUSED = {
    "'total' is collinear with 'a', 'b'": lambda: lm("y ~ a + c + b + total", D),
    "'x3' is collinear with 'x1', 'x2'": lambda: ols(
        np.c_[D.a + 1e6, D.b + 1e6, (D.a + 1e6) - (D.b + 1e6)], D.y
    ),
    "'total' is collinear": lambda: linlab.vif(D[["a", "b", "total"]]),
    "'x' is constant, so it repeats": lambda: ols([0.1] * 24, D.y),
    "Constant at zero.*'x'": lambda: ols([0] * 24, D.y),
    "'x' is constant, so it has no correlation": lambda: linlab.correlation([0.1] * 24, D.y),
    "single level: 'g'": lambda: lm("y ~ g", D[D.g == "u"]),
    "Too few rows: 2 coefficients": lambda: ols([1, 2], [1, 3]),
    "Too few rows: 'y' is empty": lambda: ols([], []),
    "Too few rows: the data has 0": lambda: lm("y ~ a", D[:0]),
    "X has 3, y has 4": lambda: ols([1, 2, 3], [1, 2, 3, 4]),
    "rows of 'X' have unequal": lambda: ols([[1, 2], [3]], [1, 2]),
    "Unequal numbers of rows: {": lambda: lm("y ~ x", {"x": [1, 2, 3], "y": [1, 2]}),
    "different orders": lambda: ols(D.a, D.y.sort_values()),
    "Infinite values in 'x2'": lambda: ols(np.c_[D.a, [np.inf] * 24], D.y),
    "Infinite values in 'a'": lambda: lm("y ~ a", D.assign(a=np.inf)),
    "change the unit": lambda: ols(D.a * 1e200, D.y),
    r"log\(a\) is infinite or undefined": lambda: lm("y ~ np.log(a)", D),
    "'a' looks numeric but has text: 'n/a'": lambda: lm("y ~ a", TEXT),
    "'a' should hold numbers but has text: 'n/a'": lambda: ols(TEXT[["a", "b"]], D.y),
    "'a' should hold numbers but has text": lambda: lm("y ~ I(a**2)", TEXT),
    "'a' should hold numbers but": lambda: FIT.predict({"a": "ten", "g": "u"}),
    "'day' holds datetime": lambda: lm("y ~ day", D.assign(day=pd.date_range("2020", periods=24))),
    "complex": lambda: ols(D.a * 1j, D.y),
    "2 in 'a', 1 in 'g'.*missing=\"drop\"": lambda: lm("y ~ a + g", GAPS),
    "Missing values: 2 in 'a'": lambda: ols(GAPS[["a", "b"]].astype("Float64"), D.y),
    "Missing values: 1 in 'x'": lambda: linlab.variance([1, None, 3]),
    "Missing values: 1 in 'g'": lambda: linlab.anova_oneway(D.y, GAPS.g),
    "Unseen level of 'g': 'z'": lambda: FIT.predict({"a": 0, "g": "z"}),
    "no column 'g'": lambda: FIT.predict({"a": 0}),
    "both 'U ' and 'u'": lambda: lm("y ~ g", D.assign(g=["U ", *D.g[1:]])),
    "no level 'z'": lambda: lm("y ~ C(g, ref='z')", D),
    "Did you mean 'total'": lambda: lm("y ~ np.abs(Total)", D),
    "no column 'nope'": lambda: lm("y ~ . - nope", D[["y", "a"]]),
    "write a power inside": lambda: lm("y ~ a + a**2", D),
    "write arithmetic inside": lambda: lm("y ~ 2:a", D),
    "one response": lambda: lm("a + b", D),
    "Cannot read the formula": lambda: lm("y ~ (a + ", D),
    "both sides": lambda: lm("y ~ y + a", D),
    "depends on other rows": lambda: lm("y ~ I(a - a.mean())", D).predict({"a": 1}),
    "2 predictors and the new data 3": lambda: ols(D[["a", "b"]], D.y).predict([1, 2, 3]),
    "level must lie": lambda: FIT.confint(95),
    "interval must be": lambda: FIT.predict(D, "mean"),
    "not nested": lambda: linlab.compare(lm("y ~ b", D), FIT),
    "different rows": lambda: linlab.compare(lm("y ~ a", GAPS, missing="drop"), FIT),
    "different responses": lambda: linlab.compare(lm("c ~ a", D), FIT),
    "Separation.*by 'a'": lambda: glm("I(a > 0) ~ a + b", D, "binomial"),
    r"Separation.*by 'g\[w\]', so": lambda: glm("I(won * (g != 'w')) ~ a + g", D, "binomial"),
    r"Separation.*by 'g\[v\]', so": lambda: glm("I(k * (g != 'v')) ~ a + g", D, "poisson"),
    "Separation.*'x'": lambda: glm([1, 2, 3, 3, 4, 5], [0, 0, 0, 1, 1, 1], "binomial"),
    "must be 0 or 1": lambda: glm("k ~ a", D, "binomial"),
    "must hold counts, but": lambda: glm("y ~ a", D, "poisson"),
    "family must be": lambda: glm("k ~ a", D, "gamma"),
    "needs both outcomes": lambda: linlab.roc([1, 1], [0.2, 0.4]),
    "not shares": lambda: linlab.chi2_test([[0.2, 0.3], [0.4, 0.1]]),
    "Empty column": lambda: linlab.chi2_test([[0, 3], [0, 1]]),
    "is a margin": lambda: linlab.chi2_test(pd.crosstab(D.g, D.won, margins=True)),
    "cannot be negative": lambda: linlab.ridge(D.a, D.y, -1),
    "Constant columns: 'b'": lambda: linlab.lasso("y ~ a + b", D.assign(b=1), 1),
    "With fold . held out": lambda: linlab.cross_validate("y ~ I(a == a.max())", D),
    "limit is 22": lambda: linlab.best_subsets(ols(rng.normal(size=(40, 23)), np.arange(40))),
    "fit is exact": lambda: linlab.breusch_pagan(ols(D.a, 2 * D.a)),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_the_cause_is_named(cause):
    with pytest.raises(DataError, match=cause):
        REFUSED[cause]()


def test_non_convergence_is_an_error(monkeypatch):
    monkeypatch.setattr(irls, "MOST_ITERATIONS", 2)
    with pytest.raises(DataError, match="did not converge"):
        glm("k ~ a", D, "poisson")


def test_separation_is_reported_exactly_when_the_classes_do_not_overlap():
    draws = np.random.default_rng(1)
    for _ in range(300):
        x = np.round(draws.standard_t(2, 10), 1)
        y = np.r_[0, 1, 3 * x[2:] + draws.logistic(size=8) > 0]
        x[:2] = np.sort(x[:2])
        low, high = x[y == 0], x[y == 1]
        if low.max() <= high.min() or high.max() <= low.min():
            with pytest.raises(DataError, match="Separation"):
                glm(x, y, "binomial")
        else:
            fit = glm(x, y, "binomial")
            assert_allclose((y - fit.fitted) @ fit.X, 0, atol=1e-10)


def test_poisson_converges_with_a_far_out_row():
    x, y = np.array([0, 1, 2, 3, 4, 5, 90]), np.array([1, 9, 80, 700, 6000, 50000, 0])
    fit = glm(x, y, "poisson")
    assert_allclose((y - fit.fitted) @ fit.X, 0, atol=1e-6)


def test_rows_are_dropped_on_request_and_only_for_columns_in_use():
    fit = lm("y ~ a", GAPS, missing="drop")
    assert (fit.n, fit.dropped, fit.residuals.index[0]) == (22, 2, 2)
    assert "dropped for missing values: 2" in repr(fit)


@pytest.mark.parametrize("saved", [{"decimal": ","}, {"float_format": "$%.2f"}, {"na_rep": "?"}])
def test_numbers_misread_from_a_spreadsheet_never_become_a_factor(saved):
    text = GAPS[["a"]].abs().assign(y=D.k).to_csv(sep=";", **saved)
    with pytest.raises(DataError, match="looks numeric"):
        lm("y ~ a", pd.read_csv(io.StringIO(text), sep=";"), missing="drop")


def test_awkward_column_names():
    data = D.rename(columns={"a": "unit price", "b": "n.prod", "c": "C", "y": "<b>y"})
    fit = lm("`<b>y` ~ I(`unit price`**2) + np.exp(n.prod) + C + C(g)", data)
    assert_allclose(fit.coef, lm("y ~ I(a**2) + np.exp(b) + c + g", D).coef)
    assert_allclose(lm(fit.formula, data).coef, fit.coef)
    assert "<b>" not in fit._repr_html_()


def test_an_exact_fit():
    fit = ols(D.a, 0.1 * D.a + 0.3)
    assert (fit.rss, fit.r2, fit.f, fit.f_p, fit.aic) == (0, 1, np.inf, 0, -np.inf)
    assert np.isnan([fit.studentized, fit.cooks]).all()
    assert "exact" in repr(fit)
    assert linlab.correlation_test(D.a, 0.1 * D.a).p == 0


@pytest.mark.parametrize("level", [0, 0.1, 1e9 / 3])
def test_a_constant_response(level):
    fit = ols(D[["a", "b"]], [level] * 24)
    assert fit.coef.tolist() == [level, 0, 0]
    assert np.isnan([fit.r2, fit.f, *fit.p[1:], *fit.anova().f]).all()
    assert np.isnan(linlab.anova_oneway([level] * 24, D.g).f)


def test_a_row_of_leverage_one_has_no_scaled_residual():
    fit = lm("y4 ~ x4", linlab.datasets.load("anscombe"))
    assert fit.leverage[7] == 1
    assert (
        fit.cooks.isna().tolist() == fit.studentized.isna().tolist() == [i == 7 for i in range(11)]
    )
