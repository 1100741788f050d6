"""The checks of worksheet 08."""

from functools import lru_cache

import numpy as np

import linlab
from linlab.checking import Analyse, Condition, Construct, Implement, Mistake
from linlab.stats import diagnostics, laws

LESSON = "08-diagnostics"
LSTSQ = ("numpy.linalg.lstsq", "scipy.linalg.lstsq")
FAULTS = ["curvature", "unequal variance", "skewed errors", "correlated errors"]


def design(rng, p=None, far=1):
    n, p = rng.randint(9, 13), p or rng.randint(2, 4)
    predictors = rng.uniform(1, 9, (n, p)).round(1)
    predictors[-1, 0] += 9 * (far - 1)
    X = np.column_stack([np.ones(n), predictors])
    return X, (X @ rng.uniform(1, 3, p + 1) + rng.normal(0, 3, n)).round(1)


def whole_numbers(rng):
    X, y = design(rng)
    X[:, 1:] *= 10
    return X.round().astype(int), (10 * y).round().astype(int)


def around_zero(rng):
    X, y = design(rng)
    X[:, 1:] = (X[:, 1:] - X[:, 1:].mean(axis=0) - 0.5).round(1)
    return X, y


def with_outlier(rng):
    while True:
        X, y = design(rng, far=3)
        y[-1] -= 90
        if (model := fit(X, y)).cooks[-1] > 2 and model.studentized[-1] < -4:
            return X, y.round(1)


def even_spread(rng):
    while True:
        X, y = design(rng)
        if breusch_pagan(X, y)[1] > 0.6:
            return X, y


DESIGN_EDGES = {
    "there is one predictor": lambda rng: design(rng, p=1),
    "there are four predictors": lambda rng: design(rng, p=4),
    "the arrays hold integers": whole_numbers,
    "some predictors are negative": around_zero,
    "one row has a high leverage, and lies far from the fit": with_outlier,
}


def fit(X, y):
    return linlab.ols(X[:, 1:], y)


def leverages(X):
    return fit(X, np.arange(len(X))).leverage


def on_fit(formula):
    """A function of X and y, from a function of their fit."""
    return lambda X, y: formula(fit(X, y))


def series(rng, memory=0.6):
    e = rng.normal(0, 3, rng.randint(7, 12))
    e[0] += 12  # so that leaving out the first residual shows
    e[1:] += memory * e[:-1]
    e = e.round(1)
    e[-1] = round(-e[:-1].sum(), 1)
    return (e,)


def zigzag(rng):
    while durbin_watson(*(residuals := series(rng, memory=-0.9))) < 2.5:
        pass
    return residuals


def durbin_watson(e):
    return diagnostics.durbin_watson_statistic(e - e.mean())


def breusch_pagan(X, y):
    test = linlab.breusch_pagan(fit(X, y))
    return test.statistic, test.p


def with_tail(statistic, df):
    return statistic, laws.chi2_tail(statistic, df)


def auxiliary_test(X, response):
    return with_tail(len(X) * fit(X, response).r2, X.shape[1] - 1)


def steep_funnel(rng):
    """Mirrored rows, whose squared residuals are almost a line in x."""
    x = np.tile(rng.uniform(1, 9, 50).round(1), 2)
    y = 2 * x + np.repeat([3, -3], 50) * np.sqrt(x)
    return np.column_stack([np.ones(100), x]), y.round(1)


def quiz_scaled(d, divisor):
    return float(d.quiz["e"] / d.quiz["sigma"] / divisor)


@lru_cache(maxsize=1)
def should_cost(d):
    return linlab.lm("price ~ mass + hours", d.parts)


@lru_cache(maxsize=1)
def suspects(d):
    model = should_cost(d)
    return tuple(v.abs().idxmax() for v in (model.studentized, model.leverage, model.cooks))


@lru_cache(maxsize=4)
def rates(d, *dropped, term="hours"):
    rest = d.parts.drop(index=[suspects(d)[place] for place in dropped])
    return should_cost(d).coef[term], linlab.lm("price ~ mass + hours", rest).coef[term]


def rates_ignoring_mass(d):
    tables = d.parts, d.parts.drop(index=suspects(d)[2])
    wrong = tuple(linlab.ols(table["hours"], table["price"]).coef[1] for table in tables)
    return wrong if np.abs(np.subtract(wrong, rates(d, 2))).min() > 0.02 else None


def rates_without_suspects(d):
    wrong = rates(d, 0, 1, 2)
    return wrong if min(abs(wrong[1] - rates(d, one)[1]) for one in (0, 2)) > 0.02 else None


@lru_cache(maxsize=1)
def order_fits(d):
    """Cost on quantity with no logarithm, with both, and with that of the cost alone."""
    x, y = d.orders.to_numpy().T
    return linlab.ols(x, y), linlab.ols(np.log(x), np.log(y)), linlab.ols(x, np.log(y))


def funnel_tests(d, which=(0, 1)):
    return [linlab.breusch_pagan(order_fits(d)[place]) for place in which]


def elasticity(d):
    return order_fits(d)[1].coef[1]


def percent_change(log_ratio):
    return float(100 * np.expm1(log_ratio))


@lru_cache(maxsize=1)
def faults(d):
    """Each fault goes to the workshop that shows it most."""
    sizes = []
    for log in d.workshops.values():
        x, y = log.to_numpy().T
        line = linlab.ols(x, y)
        z = line.residuals / line.sigma
        bend, fan = linlab.correlation((x - x.mean()) ** 2, z), linlab.correlation(x, z**2)
        sizes.append([bend, fan, np.mean(z**3), linlab.correlation(z[1:], z[:-1])])
    return tuple(FAULTS[place] for place in np.argmax(sizes, axis=0).argsort())


def swapped(d, one, other):
    return tuple({one: other, other: one}.get(fault, fault) for fault in faults(d))


def slope(points):
    return linlab.ols(*points.T).coef[1]


def misses(points):
    return np.abs(linlab.ols(*points.T).residuals)


def falling_and(*last):
    return [(0, 4), (1, 3), (2, 2), (3, 1), (4, 0), last]


EXERCISES = [
    Analyse(
        "quiz_leverage",
        section="Leverage",
        expected=lambda d: (d.quiz["p"] + 1) / d.quiz["n"],
        hints=["What do all the leverages add up to?"],
        mistakes=[
            Mistake(
                "forgot the intercept",
                lambda d: d.quiz["p"] / d.quiz["n"],
                "The intercept is a coefficient too, and adds to the total leverage.",
            ),
            Mistake(
                "gave the rule of thumb",
                lambda d: 2 * (d.quiz["p"] + 1) / d.quiz["n"],
                "That is the level above which a row deserves a look, not the average.",
            ),
            Mistake(
                "gave the least possible leverage",
                lambda d: 1 / d.quiz["n"],
                "That is the least a row can have, when it sits at the mean of every predictor.",
            ),
            Mistake(
                "gave the total leverage",
                lambda d: d.quiz["p"] + 1.0,
                "That is what the leverages add up to. Share it among the rows.",
            ),
        ],
    ),
    Analyse(
        "quiz_standardized",
        section="Three kinds of residual",
        expected=lambda d: quiz_scaled(d, np.sqrt(1 - d.quiz["h"])),
        hints=["Divide the residual by its own standard deviation, which depends on its leverage."],
        mistakes=[
            Mistake(
                "left out the leverage",
                lambda d: quiz_scaled(d, 1),
                r"$\hat\sigma$ is the spread of an error. A residual's is smaller: use $h$.",
            ),
            Mistake(
                "forgot the square root",
                lambda d: quiz_scaled(d, 1 - d.quiz["h"]),
                "$1 - h$ scales the variance. You need the standard deviation.",
            ),
            Mistake(
                "multiplied by the root of 1 − h",
                lambda d: quiz_scaled(d, 1 / np.sqrt(1 - d.quiz["h"])),
                "Leverage hides a residual, so allowing for it must make it larger. Check your "
                "brackets.",
            ),
        ],
    ),
    Analyse(
        "quiz_growth",
        section="Taking logarithms",
        expected=lambda d: percent_change(5 * d.quiz["slope"]),
        decimals=1,
        hints=[
            "How much do five years add to the logarithm?",
            "Adding to a logarithm multiplies the price. A factor of 1.2 is a rise of 20%.",
        ],
        mistakes=[
            Mistake(
                "read the change in the logarithm as a percentage",
                lambda d: 500 * d.quiz["slope"],
                "That short cut holds only for small changes. Undo the logarithm.",
            ),
            Mistake(
                "did not compound the years",
                lambda d: 5 * percent_change(d.quiz["slope"]),
                "Each year's rise applies to the price after the last: the factors multiply.",
            ),
            Mistake(
                "gave the new price as a percentage of the old",
                lambda d: 100 + percent_change(5 * d.quiz["slope"]),
                "That is the new price as a percentage of the old. How much of it is the rise?",
            ),
            Mistake(
                "gave the factor",
                lambda d: float(np.exp(5 * d.quiz["slope"])),
                "That is the factor that multiplies the price. Turn it into a percentage rise.",
            ),
            Mistake(
                "took the slope for the yearly rate",
                lambda d: percent_change(5 * np.log1p(d.quiz["slope"])),
                "The slope is what a year adds to the *logarithm*. The yearly factor is its "
                "exponential, a little more than 1 + slope.",
            ),
            Mistake(
                "gave one year's rise",
                lambda d: percent_change(d.quiz["slope"]),
                "That is the rise in one year. How much do five add to the logarithm?",
            ),
        ],
    ),
    Implement(
        "durbin_watson_d",
        section="Independence",
        draw=series,
        expected=durbin_watson,
        edges={"the residuals zigzag": zigzag},
        allowed=LSTSQ,
        hints=["`np.diff(e)` gives the $n - 1$ steps from each residual to the next."],
        mistakes=[
            Mistake(
                "left the first residual out of the denominator",
                lambda e: durbin_watson(e) / (1 - e[0] ** 2 / np.sum(e**2)),
                "There are $n - 1$ steps above the line, but all $n$ residuals below it.",
            ),
            Mistake(
                "joined the last residual to the first",
                lambda e: durbin_watson(e) + (e[0] - e[-1]) ** 2 / np.sum(e**2),
                "The first residual has none before it. `np.roll`, or the index `-1`, pairs it "
                "with the last.",
            ),
            Mistake(
                "used the approximation",
                lambda e: 2 * (1 - linlab.correlation(e[1:], e[:-1])),
                r"$2(1 - \hat\rho_1)$ is only an approximation. Use the ratio of sums.",
            ),
            Mistake(
                "took means in place of sums",
                lambda e: durbin_watson(e) * len(e) / (len(e) - 1),
                "The statistic is a ratio of sums. With means, $n - 1$ and $n$ do not cancel.",
            ),
        ],
    ),
    Implement(
        "hat_values",
        section="Leverage",
        draw=lambda rng: design(rng)[:1],
        expected=leverages,
        edges={
            "there is one predictor": lambda rng: design(rng, p=1)[:1],
            "there is only the column of ones": lambda rng: (np.ones((rng.randint(4, 9), 1)),),
            "there are four predictors": lambda rng: design(rng, p=4)[:1],
            "`X` holds integers": lambda rng: whole_numbers(rng)[:1],
            "some predictors are negative": lambda rng: around_zero(rng)[:1],
        },
        allowed=LSTSQ,
        hints=["Build the $n \\times n$ hat matrix with `@`.", "`np.diag` reads its diagonal."],
        mistakes=[
            Mistake(
                "returned the whole hat matrix",
                lambda X: X @ np.linalg.pinv(X),
                "That is all of $H$. The leverages are its diagonal.",
            ),
            Mistake(
                "used the formula for one predictor",
                lambda X: leverages(X[:, :2]),
                "That looks at the first predictor only. With several, go through the hat matrix.",
            ),
            Mistake(
                "dropped the column of ones",
                lambda X: np.diag(X[:, 1:] @ np.linalg.pinv(X[:, 1:])),
                "Those belong to a model with no intercept. Use every column of `X`.",
            ),
        ],
    ),
    Implement(
        "standardized_residuals",
        section="Three kinds of residual",
        draw=design,
        expected=on_fit(lambda f: f.standardized),
        edges=DESIGN_EDGES,
        allowed=LSTSQ,
        hints=[
            "You need `residuals_of`, your `hat_values` and $\\hat\\sigma$.",
            "`X.shape[1]` counts the coefficients, so it is $p + 1$.",
        ],
        mistakes=[
            Mistake(
                "left out the leverage",
                on_fit(lambda f: f.residuals / f.sigma),
                r"Residuals do not all have the spread $\sigma$. Allow for each row's leverage.",
            ),
            Mistake(
                "forgot the root of 1 − h",
                on_fit(lambda f: f.standardized / np.sqrt(1 - f.leverage)),
                "$1 - h_i$ belongs to the variance, so it goes under the square root.",
            ),
            Mistake(
                "divided the RSS by n",
                on_fit(lambda f: f.standardized * np.sqrt(f.n / f.df_resid)),
                r"Your $\hat\sigma^2$ divides by $n$, as `e.std()` does. Use the residual degrees "
                "of freedom.",
            ),
            Mistake(
                "counted the intercept twice",
                on_fit(lambda f: f.standardized * np.sqrt(1 - 1 / f.df_resid)),
                "One degree of freedom too few: `X.shape[1]` already counts the intercept.",
            ),
            Mistake(
                "used the degrees of freedom of a line",
                on_fit(lambda f: f.standardized * np.sqrt((f.n - 2) / f.df_resid)),
                "$n - 2$ is for a single predictor. Take off one degree of freedom for each "
                "column of `X`.",
            ),
            Mistake(
                "divided by the variance",
                on_fit(lambda f: f.standardized / f.sigma),
                r"You divided by $\hat\sigma^2$. Take its square root.",
            ),
            Mistake(
                "multiplied by the root of 1 − h",
                on_fit(lambda f: f.standardized * (1 - f.leverage)),
                "`e / a * b` multiplies by `b`. Put brackets round the whole denominator.",
            ),
        ],
    ),
    Implement(
        "studentized_residuals",
        points=2,
        section="Three kinds of residual",
        draw=design,
        expected=on_fit(lambda f: f.studentized),
        edges=DESIGN_EDGES,
        allowed=LSTSQ,
        hints=[
            r"Each row has its own $\hat\sigma_{(i)}$, so that is an array too.",
            "Without row $i$ the RSS is smaller, and there is one degree of freedom fewer.",
        ],
        mistakes=[
            Mistake(
                "gave the standardized residuals",
                on_fit(lambda f: f.standardized),
                r"Those are standardized: each row still counts in its own $\hat\sigma$.",
            ),
            Mistake(
                "only left the row's square out of the RSS",
                on_fit(
                    lambda f: (
                        f.standardized
                        * f.sigma
                        / np.sqrt((f.rss - f.residuals**2) / (f.df_resid - 1))
                    )
                ),
                "Without the row the fit itself moves, so the RSS falls by more than $e_i^2$.",
            ),
            Mistake(
                "kept the full fit's degrees of freedom",
                on_fit(lambda f: f.studentized / np.sqrt(1 - 1 / f.df_resid)),
                "The fit without row $i$ has one row fewer, and so one degree of freedom fewer.",
            ),
            Mistake(
                "left the leverage out of the last step",
                on_fit(lambda f: f.studentized * np.sqrt(1 - f.leverage)),
                r"Your $\hat\sigma_{(i)}$ is right. The residual's spread also depends on $h_i$.",
            ),
            Mistake(
                "counted the intercept twice",
                on_fit(lambda f: f.studentized * np.sqrt((f.df_resid - 2) / (f.df_resid - 1))),
                "One degree of freedom too few: `X.shape[1]` is $p + 1$, and not $p$.",
            ),
            Mistake(
                "divided by the variance",
                on_fit(lambda f: f.studentized**2 / f.standardized / f.sigma),
                r"The lesson's formula gives $\hat\sigma_{(i)}^2$. Take its square root.",
            ),
        ],
    ),
    Implement(
        "cooks_distances",
        points=2,
        section="Cook's distance",
        draw=design,
        expected=on_fit(lambda f: f.cooks),
        edges=DESIGN_EDGES | {"one row's leverage is nearly 1": lambda rng: design(rng, far=40)},
        allowed=LSTSQ,
        hints=["The short cut needs two of the functions that you have written, and $p + 1$."],
        mistakes=[
            Mistake(
                "used the studentized residuals",
                on_fit(lambda f: f.cooks * (f.studentized / f.standardized) ** 2),
                "Cook's distance is built on the standardized residual, not the studentized one.",
            ),
            Mistake(
                "divided by p",
                on_fit(lambda f: f.cooks * (f.df_model + 1) / f.df_model),
                "Divide by the number of coefficients, which includes the intercept.",
            ),
            Mistake(
                "counted the intercept twice",
                on_fit(lambda f: f.cooks * (f.df_model + 1) / (f.df_model + 2)),
                "`X.shape[1]` is already $p + 1$.",
            ),
            Mistake(
                "squared 1 − h",
                on_fit(lambda f: f.cooks / (1 - f.leverage)),
                "One factor of $1 - h_i$ too many: $r_i^2$ already holds one.",
            ),
            Mistake(
                "did not square the residuals",
                on_fit(lambda f: f.cooks / f.standardized),
                "A distance is never negative. Square the standardized residuals.",
            ),
            Mistake(
                "used the raw residuals",
                on_fit(lambda f: f.cooks * f.sigma2 * (1 - f.leverage)),
                "$r_i$ is the standardized residual. With raw ones, the distance would depend "
                "on the units of `y`.",
            ),
        ],
    ),
    Implement(
        "breusch_pagan_test",
        points=2,
        section="Unequal variance",
        draw=design,
        expected=breusch_pagan,
        edges=DESIGN_EDGES
        | {
            "the funnel is so clear that the p-value is tiny": steep_funnel,
            "there is no sign of a funnel": even_spread,
        },
        allowed=LSTSQ,
        atol=0,
        hints=[
            "There are two fits on the same `X`. The second has the squared residuals as response.",
            "Its $R^2$ is $1 - \\mathrm{RSS}/\\mathrm{TSS}$, both from that second response.",
            "`stats.chi2.sf(statistic, df)` is the upper tail.",
        ],
        mistakes=[
            Mistake(
                "counted the intercept in the degrees of freedom",
                lambda X, y: with_tail(breusch_pagan(X, y)[0], X.shape[1]),
                "The statistic is right. The test has one degree of freedom for each slope, and "
                "none for the intercept.",
            ),
            Mistake(
                "always used one degree of freedom",
                lambda X, y: with_tail(breusch_pagan(X, y)[0], 1) if X.shape[1] > 2 else None,
                "The statistic is right. The lesson's shop had one predictor; here there are $p$.",
            ),
            Mistake(
                "used the R² of the model itself",
                auxiliary_test,
                "That is the $R^2$ of `y`. The test asks how well `X` predicts the squared "
                "residuals.",
            ),
            Mistake(
                "used absolute residuals",
                lambda X, y: auxiliary_test(X, np.abs(fit(X, y).residuals)),
                "A variance is a mean square: regress the squares of the residuals.",
            ),
            Mistake(
                "took the lower tail",
                lambda X, y: (breusch_pagan(X, y)[0], 1 - breusch_pagan(X, y)[1]),
                "Large values speak against equal variances, so the p-value is the upper tail.",
            ),
            Mistake(
                "computed the tail as 1 − cdf",
                lambda X, y: (breusch_pagan(X, y)[0], 1 - (1 - breusch_pagan(X, y)[1])),
                "`1 - cdf` rounds a tiny p-value to 0. `stats.chi2.sf` keeps its digits.",
            ),
            Mistake(
                "doubled the p-value",
                lambda X, y: (breusch_pagan(X, y)[0], 2 * breusch_pagan(X, y)[1]),
                "Only large values of $nR^2$ speak against equal variances, so there is one "
                "tail and no doubling.",
            ),
        ],
    ),
    Analyse(
        "suspects",
        points=3,
        section="Cook's distance",
        expected=suspects,
        hints=[
            "`plots.influence(fit)` shows all three, but labels the points by influence alone.",
            "A fit from `linlab.lm` has `studentized`, `leverage` and `cooks`, and `.idxmax()` "
            "gives the label of a largest value.",
        ],
        mistakes=[
            Mistake(
                "looked for outliers on one side only",
                lambda d: (should_cost(d).studentized.idxmax(), *suspects(d)[1:]),
                "An outlier can be too cheap as well as too dear. Compare absolute values.",
            ),
            Mistake(
                "took the outlier as the most influential",
                lambda d: (*suspects(d)[:2], suspects(d)[0]),
                "The worst outlier has little leverage to pull with. What measures influence?",
            ),
            Mistake(
                "took leverage for influence",
                lambda d: (*suspects(d)[:2], suspects(d)[1]),
                "That part could pull hard, but it agrees with the rest. What measures influence?",
            ),
        ],
    ),
    Analyse(
        "hourly_rates",
        points=2,
        section="Cook's distance",
        expected=lambda d: rates(d, 2),
        hints=['`parts.drop(index="P042")` is the table without that part. Fit the model again.'],
        mistakes=[
            Mistake(
                "dropped the outlier",
                lambda d: rates(d, 0) if abs(np.subtract(*rates(d, 0))) > 0.02 else None,
                "You dropped the worst outlier, and the rate hardly moved. Drop the part with the "
                "largest Cook's distance.",
            ),
            Mistake(
                "swapped the two rates",
                lambda d: rates(d, 2)[::-1],
                "The rate from all the parts comes first.",
            ),
            Mistake(
                "dropped all three suspects",
                rates_without_suspects,
                "You dropped all three suspects. Leave out the most influential one alone.",
            ),
            Mistake(
                "left the mass out of the model",
                rates_ignoring_mass,
                "Those are from `price ~ hours`. Keep the mass in both fits.",
            ),
            Mistake(
                "gave the slopes for mass",
                lambda d: rates(d, 2, term="mass"),
                "Those are in euros a kilogram. The rate for an hour is the slope for `hours`.",
            ),
        ],
    ),
    Analyse(
        "funnel_p_values",
        points=2,
        section="Taking logarithms",
        expected=lambda d: tuple(test.p for test in funnel_tests(d)),
        digits=2,
        hints=[
            "A formula may hold `np.log(...)` on either side.",
            "`linlab.breusch_pagan(fit).p` is the p-value.",
        ],
        mistakes=[
            Mistake(
                "gave the statistics",
                lambda d: tuple(test.statistic for test in funnel_tests(d)),
                "Those are the statistics $nR^2$. Give their p-values.",
            ),
            Mistake(
                "took the logarithm of the cost only",
                lambda d: (
                    tuple(test.p for test in funnel_tests(d, (0, 2)))
                    if abs(np.subtract(*(test.p for test in funnel_tests(d, (1, 2))))) > 0.02
                    else None
                ),
                "The second model takes the logarithm of the quantity as well.",
            ),
        ],
    ),
    Analyse(
        "unit_saving",
        points=2,
        section="Taking logarithms",
        expected=lambda d: -percent_change((elasticity(d) - 1) * np.log(2)),
        decimals=1,
        hints=[
            "The total cost is proportional to a power of the quantity. By what factor does "
            "doubling multiply it?",
            "That larger total is shared among twice as many castings.",
        ],
        mistakes=[
            Mistake(
                "gave the rise in the total cost",
                lambda d: percent_change(elasticity(d) * np.log(2)),
                "That is how much the whole order's cost rises. You also get twice the castings.",
            ),
            Mistake(
                "stretched the 1% rule to a doubling",
                lambda d: 100 * (1 - elasticity(d)),
                "An elasticity gives percentages directly only for small changes. For a doubling, "
                "use the power.",
            ),
            Mistake(
                "gave the share still paid",
                lambda d: 100 + percent_change((elasticity(d) - 1) * np.log(2)),
                "That is the percentage of the old unit cost that you still pay. What do you save?",
            ),
            Mistake(
                "gave a negative saving",
                lambda d: percent_change((elasticity(d) - 1) * np.log(2)),
                "That is the change in the unit cost. The saving has the opposite sign.",
            ),
            Mistake(
                "compared two orders with one, and did not halve",
                lambda d: -2 * percent_change((elasticity(d) - 1) * np.log(2)),
                "That is the saving on the double order, as a percentage of *one* old order. It "
                "replaces two.",
            ),
        ],
    ),
    Analyse(
        "faults",
        points=2,
        section="Four assumptions, four pictures",
        expected=faults,
        choices=FAULTS,
        hints=[
            '`plots.diagnostics(linlab.lm("hours ~ pieces", workshops["A"]))` shows three of the '
            "faults. Look for a bend or a funnel before you read the QQ plot.",
            "The fourth shows only in the order of the rows: try `linlab.durbin_watson`.",
        ],
        mistakes=[
            Mistake(
                "confused a funnel with skewness",
                lambda d: swapped(d, "unequal variance", "skewed errors"),
                "Two are swapped. Skewed errors are lopsided at every fitted value; a funnel is "
                "symmetric and widens.",
            ),
            Mistake(
                "confused a bend with skewness",
                lambda d: swapped(d, "curvature", "skewed errors"),
                "Two are swapped. A bow in the QQ plot is about the errors' law. Curvature shows "
                "against the fitted values.",
            ),
            Mistake(
                "confused a bend with correlation",
                lambda d: swapped(d, "curvature", "correlated errors"),
                "Two are swapped. Correlated errors make runs in the order of the rows, not a "
                "pattern against the fitted values.",
            ),
        ],
    ),
    Construct(
        "hidden_culprit",
        points=3,
        section="Three kinds of residual",
        rows=(6, 12),
        ordered=True,
        hints=[
            "Start with five points that fall. What makes a line pass close to a sixth, wherever "
            "it is?",
            "As its leverage nears 1, a residual nears 0. Go very far out in $x$.",
            "The new line passes near the centre of the five, so keep them all away from it.",
        ],
        conditions=[
            Condition(
                "gave other points that do not fall",
                lambda points, d: slope(points[:-1]) <= -0.5 + 1e-9,
                lambda points, d: (
                    f"Without the last point the slope is {slope(points[:-1]):.3g}. It must be "
                    "−0.5 or less."
                ),
                lambda d: falling_and(9, 9)[::-1],
            ),
            Condition(
                "did not turn the line round",
                lambda points, d: slope(points) >= 0.5 - 1e-9,
                lambda points, d: (
                    f"With the last point the slope is {slope(points):.3g}. It has to pull harder."
                ),
                lambda d: falling_and(5, 4),
            ),
            Condition(
                "left the culprit in plain sight",
                lambda points, d: misses(points)[-1] < misses(points)[:-1].min() * (1 - 1e-9),
                lambda points, d: (
                    f"The last point misses the line by {misses(points)[-1]:.3g}, but point "
                    f"{misses(points)[:-1].argmin() + 1} by only {misses(points)[:-1].min():.3g}. "
                    "Give the last more leverage, or move that one."
                ),
                lambda d: falling_and(6, 20),
            ),
        ],
    ),
]
