"""The checks of worksheet 03."""

from functools import lru_cache

import numpy as np

import linlab
from linlab.checking import Analyse, Condition, Construct, Implement, Mistake, Prove
from linlab.proofs.syllabus import NORMAL_EQUATIONS, SLOPE_RHO

LESSON = "03-least-squares"


def cloud(rng, signs=(-1, 1), n=None):
    n = n or rng.randint(5, 12)
    x = (rng.permutation(150)[:n] + 10) / 10
    b1 = signs[rng.randint(len(signs))] * rng.uniform(1.3, 4)
    return x, (rng.uniform(5, 20) + b1 * x + rng.normal(0, 2.5, n)).round(1)


def whole_numbers(rng):
    x, y = cloud(rng)
    return (10 * x).round().astype(int), y.round().astype(int)


def exact_line(rng):
    x = rng.permutation(20)[:5].astype(float)
    return x, rng.randint(1, 9) + rng.randint(2, 6) * x


def negative_intercept(rng):
    x, y = cloud(rng, signs=[1])
    return x, (y - coef(x, y)[0] - rng.uniform(5, 9)).round(1)


def negative_x(rng):
    x, y = cloud(rng)
    return (x - x.mean() - 1).round(1), y


def with_repeats(rng):
    x, y = cloud(rng)
    x[x.argsort()[:3]] = x.min()
    return x, y


def line_above(rng):
    x, y = cloud(rng)
    return x, y, float(y.max() + 1), 0.5


CLOUD_EDGES = {
    "the line falls": lambda rng: cloud(rng, signs=[-1]),
    "the arrays hold integers": whole_numbers,
    "the points lie exactly on a line": exact_line,
    "the intercept is negative": negative_intercept,
    "`x` has negative values": negative_x,
    "a value of `x` repeats": with_repeats,
    "there are many points": lambda rng: cloud(rng, n=60),
}


@lru_cache(maxsize=64)
def fit_of(x, y):
    return linlab.ols(np.array(x), np.array(y))


def line(x, y):
    """Several exercises and their mistakes fit the same points."""
    return fit_of(tuple(x.tolist()), tuple(y.tolist()))


def coef(x, y):
    return line(x, y).coef


def mixed_divisors(x, y):
    return coef(x, y)[1] * len(x) / (len(x) - 1)


def through_origin(x, y):
    return linlab.ols(x, y, intercept=False).coef[0]


def with_zero(rng):
    x, y = cloud(rng)
    x[0] = 0
    return x, y


def gaps(x, y, b0, b1):
    return y - (b0 + b1 * x)


def squared_length(vector):
    return np.vdot(vector, vector)


def with_corner(x, y, row, value):
    """The solution of the normal equations when one diagonal entry is wrong."""
    X = line(x, y).X
    matrix = X.T @ X
    matrix[row, row] = value
    return np.linalg.solve(matrix, X.T @ y)


def summary(rng, signs=(-1, 1)):
    rho = signs[rng.randint(len(signs))] * rng.uniform(0.2, 0.9)
    return round(float(rho), 2), round(rng.uniform(1.5, 4), 1), round(rng.uniform(5, 30), 1)


def slope_of_a_cloud_with(rho, s_x, s_y):
    along, across = np.array([1, 1, -1, -1]), np.array([1, -1, 1, -1])
    return coef(s_x * along, s_y * (rho * along + np.sqrt(1 - rho**2) * across))[1]


@lru_cache(maxsize=1)
def tariff(d):
    return linlab.ols(d.invoices["weight"], d.invoices["cost"])


def reversed_fit(d):
    return coef(d.invoices["cost"], d.invoices["weight"])


def with_pandas_variance(d, predictor, response):
    """The line whose slope is a covariance over n, divided by a variance over n − 1."""
    x, y = d.invoices[predictor], d.invoices[response]
    b1 = coef(x, y)[1] * (len(x) - 1) / len(x)
    return y.mean() - b1 * x.mean(), b1


PANDAS_VARIANCE = (
    "The slope is too small by $(n-1)/n$. On a pandas column `.var()` divides by $n - 1$, but on "
    "an array by $n$. Give your functions `column.to_numpy()`."
)


def quiz_gap(d):
    return float(gaps(d.quiz["x"], d.quiz["y"], d.quiz["b0"], d.quiz["b1"]))


def on_quiz_line(d, offsets, x=(0, 1, 2, 3, 4)):
    x = np.array(x, dtype=float)
    return np.column_stack([x, d.quiz["b0"] + d.quiz["b1"] * x + offsets])


def quiz_line_gaps(points, d):
    return gaps(*points.T, d.quiz["b0"], d.quiz["b1"])


EXERCISES = [
    Analyse(
        "quiz_residual",
        section="What makes a line good?",
        expected=quiz_gap,
        hints=["First find the height of the line at your $x$.", "Observed minus fitted."],
        mistakes=[
            Mistake(
                "took fitted minus observed",
                lambda d: -quiz_gap(d),
                "The sign is reversed. A point above the line has a positive residual.",
            ),
            Mistake(
                "gave the fitted value",
                lambda d: d.quiz["y"] - quiz_gap(d) if d.quiz["y"] != 2 * quiz_gap(d) else None,
                "That is the height of the line. The residual is how far the point is from it.",
            ),
            Mistake(
                "dropped the brackets around the line",
                lambda d: quiz_gap(d) + 2 * d.quiz["b1"] * d.quiz["x"],
                "You subtracted only the intercept. Subtract the whole height of the line.",
            ),
        ],
    ),
    Analyse(
        "quiz_units",
        section="Slope and intercept",
        expected=lambda d: float(d.quiz["b1"] * 60 * 12),
        hints=[
            "Change one unit at a time.",
            "Does a dozen cases take more time than one, or less?",
        ],
        mistakes=[
            Mistake(
                "divided by the size of the new unit of x",
                lambda d: d.quiz["b1"] * 60 / 12,
                "A bigger unit of $x$ makes each step cost more, so the slope grows.",
            ),
            Mistake(
                "converted only y",
                lambda d: d.quiz["b1"] * 60,
                "That is in seconds a case. The unit of $x$ has changed too.",
            ),
            Mistake(
                "converted only x",
                lambda d: d.quiz["b1"] * 12,
                "That is in minutes a dozen. The unit of $y$ has changed too.",
            ),
            Mistake(
                "divided by 60",
                lambda d: d.quiz["b1"] * 12 / 60,
                "A second is a smaller unit than a minute, so the same time takes more of them.",
            ),
        ],
    ),
    Analyse(
        "quiz_last_residual",
        section="The normal equations",
        expected=lambda d: -float(sum(d.quiz["residuals"])),
        hints=["What does the first normal equation say about the residuals?"],
        mistakes=[
            Mistake(
                "gave the sum of the other residuals",
                lambda d: float(sum(d.quiz["residuals"])),
                "That is the sum of the other four. What must all five add up to?",
            )
        ],
    ),
    Implement(
        "rss",
        section="What makes a line good?",
        draw=lambda rng: (*cloud(rng), round(rng.uniform(4, 9), 1), round(rng.uniform(-3, 3), 1)),
        expected=lambda x, y, b0, b1: squared_length(gaps(x, y, b0, b1)),
        edges={
            "there is one point": lambda rng: (rng.rand(1).round(2), np.array([9.0]), 1.0, 2.0),
            "`b0` and `b1` are negative": lambda rng: (*cloud(rng, signs=[1]), -4.5, -1.5),
            "the line passes above every point": line_above,
            "`x` has negative values": lambda rng: (*negative_x(rng), 4.5, 1.5),
            "the arrays hold integers": lambda rng: (*whole_numbers(rng), 4.25, 0.5),
            "`x` has repeated values": lambda rng: (
                np.repeat(rng.uniform(1, 9, 3).round(1), 2),
                rng.uniform(10, 30, 6).round(1),
                4.5,
                0.5,
            ),
        },
        hints=[
            "Arithmetic on arrays works on every point at once: `b1 * x` is an array.",
            "Make the array of residuals, square it, then use `.sum()`.",
        ],
        mistakes=[
            Mistake(
                "squared the sum",
                lambda *line: gaps(*line).sum() ** 2,
                "You summed and then squared, so misses cancel. Square each one first.",
            ),
            Mistake(
                "averaged the squares",
                lambda *line: np.mean(gaps(*line) ** 2),
                "That is the mean of the squares. The RSS is their total.",
            ),
            Mistake(
                "summed absolute residuals",
                lambda *line: np.abs(gaps(*line)).sum(),
                "Those are the lengths of the residuals. The RSS adds the areas of their squares.",
            ),
            Mistake(
                "dropped the brackets around the line",
                lambda x, y, b0, b1: squared_length(gaps(x, y, b0, -b1)),
                "`y - b0 + b1 * x` subtracts only the intercept. Subtract the whole line.",
            ),
        ],
    ),
    Implement(
        "solve_normal_equations",
        points=2,
        section="The normal equations",
        draw=cloud,
        expected=coef,
        edges=CLOUD_EDGES,
        hints=[
            "Split each sum into three, and move the one with $y_i$ to the right-hand side.",
            r"The first equation becomes $n\,\hat\beta_0 + (\sum x_i)\,\hat\beta_1 = \sum y_i$. "
            "Those two coefficients are the first row of the matrix.",
        ],
        mistakes=[
            Mistake(
                "put the slope first",
                lambda x, y: coef(x, y)[::-1],
                "The right numbers in the wrong order: the intercept comes first.",
            ),
            Mistake(
                "summed the intercept once",
                lambda x, y: with_corner(x, y, 0, 1),
                r"$\sum \hat\beta_0$ has $n$ terms, so it is not just $\hat\beta_0$.",
            ),
            Mistake(
                "squared the sum of x",
                lambda x, y: with_corner(x, y, 1, x.sum() ** 2),
                r"$\sum x_i^2$ is not $(\sum x_i)^2$: square first, then add.",
            ),
        ],
    ),
    Implement(
        "slope",
        section="Slope and intercept",
        draw=cloud,
        seeded_as="solve_normal_equations",
        expected=lambda x, y: coef(x, y)[1],
        edges=CLOUD_EDGES,
        hints=[
            "Centre both arrays first: subtract from each its mean.",
            "$S_{xy}$ sums the products of the centred values; $S_{xx}$ uses $x$ twice.",
        ],
        mistakes=[
            Mistake(
                "mixed n and n − 1",
                mixed_divisors,
                "Too large by $n/(n-1)$: `np.cov` divides by $n - 1$, but `np.var` by $n$.",
            ),
            Mistake(
                "regressed x on y",
                lambda x, y: coef(y, x)[1],
                "That is the slope of $x$ on $y$. Divide by the spread of the predictor.",
            ),
            Mistake(
                "did not centre",
                through_origin,
                "Without centring, the line is forced through the origin. Subtract the means.",
            ),
            Mistake(
                "gave the correlation",
                linlab.correlation,
                "That is the correlation, which has no units. A slope is in $y$ for one of $x$.",
            ),
        ],
    ),
    Implement(
        "intercept",
        section="Slope and intercept",
        draw=cloud,
        seeded_as="solve_normal_equations",
        expected=lambda x, y: coef(x, y)[0],
        edges=CLOUD_EDGES,
        hints=["Which point does every least-squares line pass through?"],
        mistakes=[
            Mistake(
                "added the slope's term",
                lambda x, y: 2 * y.mean() - coef(x, y)[0],
                r"Check a sign. From the mean point you go *back* by $\bar x$ to reach $x = 0$.",
            ),
            Mistake(
                "swapped the means",
                lambda x, y: x.mean() - coef(x, y)[1] * y.mean(),
                r"$\bar x$ and $\bar y$ have changed places. The intercept is in the units of $y$.",
            ),
            Mistake(
                "gave the mean of y",
                lambda x, y: y.mean(),
                r"That is the line's height at $\bar x$. The intercept is its height at 0.",
            ),
            Mistake(
                "built on a slope that mixes n and n − 1",
                lambda x, y: y.mean() - mixed_divisors(x, y) * x.mean(),
                "The slope inside is too large by $n/(n-1)$. Mend that first.",
            ),
        ],
    ),
    Prove(
        "proof_normal_equations",
        points=3,
        section="Slope and intercept",
        theorem=NORMAL_EQUATIONS,
        hints=[
            "Start with `N0`: split the sum, and bring in the means. That gives `b0`.",
            "Put that expression for `b0` into `N1`.",
            r"The bracket now holds deviations, which add up to zero. So the factor "
            r"$x_i$ in front may become $x_i - \bar x$. Then look for $S_{xy}$ and $S_{xx}$.",
        ],
    ),
    Implement(
        "slope_from_rho",
        section="Slope and correlation",
        draw=summary,
        expected=slope_of_a_cloud_with,
        edges={
            "the correlation is negative": lambda rng: summary(rng, signs=[-1]),
            "the correlation is 0": lambda rng: summary(rng, signs=[0]),
            "`s_x` is the larger": lambda rng: (0.6, round(rng.uniform(5, 30), 1), 1.5),
        },
        hints=["`rho` has no units. Which way up must the ratio go to give $y$ for one of $x$?"],
        mistakes=[
            Mistake(
                "turned the ratio upside down",
                lambda rho, s_x, s_y: slope_of_a_cloud_with(rho, s_y, s_x),
                "Follow the units: your result is in $x$ for one of $y$.",
            ),
            Mistake(
                "used variances",
                lambda rho, s_x, s_y: slope_of_a_cloud_with(rho, s_x**2, s_y**2),
                "Squaring the standard deviations squares the units too.",
            ),
            Mistake(
                "took the arguments for variances",
                lambda rho, s_x, s_y: slope_of_a_cloud_with(rho, s_x**0.5, s_y**0.5),
                "`s_x` and `s_y` are standard deviations already, and need no root.",
            ),
        ],
    ),
    Prove(
        "proof_slope_rho",
        points=2,
        section="Slope and correlation",
        theorem=SLOPE_RHO,
        hints=[
            "Make one chain that starts with `b1 = ...` and brings in one fact at a time.",
            "Read `corr` as a formula for `Sxy`.",
            "Dividing both `Syy` and `Sxx` by `n - 1` does not change their ratio.",
        ],
    ),
    Implement(
        "residual_variance",
        points=2,
        section="The size of the errors",
        draw=cloud,
        seeded_as="solve_normal_equations",
        expected=lambda x, y: line(x, y).sigma2,
        edges=CLOUD_EDGES
        | {"there are three points": lambda rng: tuple(v[:3] for v in cloud(rng))},
        hints=[
            "You have already written `slope`, `intercept` and `rss`.",
            "How many of the $n$ residuals are free to vary?",
        ],
        mistakes=[
            Mistake(
                "divided by n",
                lambda x, y: line(x, y).rss / len(x),
                "You divided by n. Two parameters were estimated.",
            ),
            Mistake(
                "divided by n − 1",
                lambda x, y: line(x, y).rss / (len(x) - 1),
                "You divided by n − 1, which allows for a mean. A line has a slope as well.",
            ),
            Mistake(
                "took the square root",
                lambda x, y: line(x, y).sigma,
                r"That is $\hat\sigma$. The variance is its square.",
            ),
            Mistake(
                "gave the RSS",
                lambda x, y: line(x, y).rss,
                "That is the RSS, which grows with every point. Share it out.",
            ),
            Mistake(
                "dropped the brackets around n − 2",
                lambda x, y: line(x, y).rss / len(x) - 2,
                "Python divides before it subtracts. Put brackets around the divisor.",
            ),
            Mistake(
                "passed the slope as the intercept",
                lambda x, y: squared_length(gaps(x, y, *coef(x, y)[::-1])) / (len(x) - 2),
                "Your `rss` takes the intercept first, and then the slope.",
            ),
        ],
    ),
    Analyse(
        "fee_and_rate",
        points=2,
        section="The same with linlab",
        expected=lambda d: tuple(tariff(d).coef),
        hints=["The cost is the response.", "The fee is what a shipment of 0 kg would cost."],
        mistakes=[
            Mistake(
                "put the rate first",
                lambda d: tuple(tariff(d).coef[::-1]),
                "The right numbers in the wrong order: the fee comes first.",
            ),
            Mistake(
                "regressed weight on cost",
                lambda d: tuple(reversed_fit(d)),
                "That line predicts the weight from the cost. Give the predictor first.",
            ),
            Mistake(
                "mixed n and n − 1",
                lambda d: with_pandas_variance(d, "weight", "cost"),
                PANDAS_VARIANCE,
            ),
        ],
    ),
    Analyse(
        "budget",
        section="Slope and intercept",
        expected=lambda d: tariff(d).predict([d.new_weight])[0],
        decimals=0,
        hints=["It is the height of your line at `new_weight`."],
        mistakes=[
            Mistake(
                "left out the fee",
                lambda d: tariff(d).coef[1] * d.new_weight,
                "That pays for the kilograms, but every shipment also pays the fixed fee.",
            )
        ],
    ),
    Analyse(
        "typical_error",
        section="The size of the errors",
        expected=lambda d: tariff(d).sigma,
        hints=["You want the residual standard deviation, in euros."],
        mistakes=[
            Mistake(
                "gave the variance",
                lambda d: tariff(d).sigma2,
                "That is in square euros. Bring it back to euros.",
            ),
            Mistake(
                "divided by n",
                lambda d: tariff(d).residuals.std(),
                "`np.std` divides by n. Two parameters were estimated.",
            ),
            Mistake(
                "divided by n − 1",
                lambda d: tariff(d).residuals.std(ddof=1),
                "The `std` of pandas divides by n − 1. Two parameters were estimated.",
            ),
            Mistake(
                "gave the spread of the costs",
                lambda d: d.invoices["cost"].std(),
                "That is the spread about the mean cost. Most of it is explained by weight.",
            ),
            Mistake(
                "averaged the absolute residuals",
                lambda d: np.abs(tariff(d).residuals).mean(),
                r"That is the mean length of the gaps. $\hat\sigma$ is built from their squares.",
            ),
        ],
    ),
    Analyse(
        "disputed",
        section="Slope and intercept",
        expected=lambda d: d.invoices.index[tariff(d).residuals.argmax()],
        hints=[
            "How far an invoice is above the tariff is its residual.",
            "`np.argmax` gives the position of the largest; `invoices.index[position]` names it.",
        ],
        mistakes=[
            Mistake(
                "chose the dearest invoice",
                lambda d: d.invoices["cost"].idxmax(),
                "That is the dearest invoice, but it is heavy too. Compare each with the line.",
            ),
            Mistake(
                "chose the highest cost a kilogram",
                lambda d: (d.invoices["cost"] / d.invoices["weight"]).idxmax(),
                "The fixed fee makes every light shipment look dear by the kilogram.",
            ),
            Mistake(
                "chose the most undercharged invoice",
                lambda d: d.invoices.index[tariff(d).residuals.argmin()],
                "That one is the furthest *below* the line, in your favour. Mind the sign.",
            ),
        ],
    ),
    Analyse(
        "kg_per_euro",
        points=2,
        section="Slope and correlation",
        expected=lambda d: reversed_fit(d)[1],
        hints=["Which variable is being predicted now, and so which gaps should be small?"],
        mistakes=[
            Mistake(
                "inverted the slope",
                lambda d: 1 / tariff(d).coef[1],
                "You solved the old line for the weight. That line makes the misses in *euros* "
                "small, and now it is the misses in kilograms that count.",
            ),
            Mistake(
                "kept the old slope",
                lambda d: tariff(d).coef[1],
                "That is still in euros a kilogram.",
            ),
            Mistake(
                "mixed n and n − 1",
                lambda d: with_pandas_variance(d, "cost", "weight")[1],
                PANDAS_VARIANCE,
            ),
        ],
    ),
    Implement(
        "rate_without_fee",
        points=2,
        section="The normal equations",
        draw=cloud,
        expected=through_origin,
        edges={
            "every x is the same": lambda rng: (np.full(4, 5.0), rng.uniform(5, 9, 4).round(1)),
            "the rate is negative": lambda rng: ((x := cloud(rng)[0]), (1 - 3 * x).round()),
            "one x is 0": with_zero,
        },
        hints=[
            r"Differentiate $\sum (y_i - b\,x_i)^2$ with respect to $b$.",
            "There is one normal equation, and nothing in it gets centred.",
        ],
        mistakes=[
            Mistake(
                "kept the slope of the line with an intercept",
                lambda x, y: coef(x, y)[1] if np.ptp(x) else None,
                "That slope is best only together with its intercept. Minimize afresh.",
            ),
            Mistake(
                "divided the totals",
                lambda x, y: y.sum() / x.sum(),
                r"That makes $\sum e_i = 0$, the equation that came from the intercept. "
                "It is the other one that is left.",
            ),
            Mistake(
                "averaged the ratios",
                lambda x, y: np.mean(y / x),
                "The mean of $y_i/x_i$ minimizes another sum, in which small $x_i$ count most.",
            ),
        ],
    ),
    Construct(
        "missed_points",
        points=2,
        section="The normal equations",
        rows=(5, 5),
        hints=[
            "Choose the five $x_i$ and the five residuals first, then add the line.",
            "The residuals must satisfy both normal equations.",
            "With $x$ symmetric about 0, symmetric residuals satisfy the second one.",
        ],
        conditions=[
            Condition(
                "repeated a value of x",
                lambda points, d: len(set(points[:, 0])) == 5,
                "Use five different values of $x$.",
                lambda d: on_quiz_line(d, [1, -1, 2, -1, -1], x=(0, 0, 1, 1, 1)),
            ),
            Condition(
                "put a point on the line",
                lambda points, d: np.abs(quiz_line_gaps(points, d)).min() >= 1 - 1e-9,
                "A point is less than 1 above or below the line.",
                lambda d: on_quiz_line(d, [1, -1, 0, -1, 1]),
            ),
            Condition(
                "left residuals that do not add up to zero",
                lambda points, d: abs(quiz_line_gaps(points, d).mean()) < 1e-3,
                lambda points, d: (
                    f"The gaps from the line add up to {quiz_line_gaps(points, d).sum():.3g}, so "
                    "shifting it would lower the RSS."
                ),
                lambda d: on_quiz_line(d, [1, -1, 1, -1, 1]),
            ),
            Condition(
                "left a tilt in the residuals",
                lambda points, d: np.allclose(
                    coef(*points.T), [d.quiz["b0"], d.quiz["b1"]], rtol=0, atol=0.005
                ),
                lambda points, d: (
                    f"The gaps add up to zero, but the best slope is {coef(*points.T)[1]:.4g}. "
                    "What does the second normal equation ask of them?"
                ),
                lambda d: on_quiz_line(d, [-1, -1, -1, 1, 2]),
            ),
        ],
    ),
]
