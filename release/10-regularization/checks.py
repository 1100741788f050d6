"""The checks of worksheet 10."""

from functools import lru_cache

import numpy as np

import linlab
from linlab.checking import Analyse, Condition, Construct, Implement, Mistake, Prove
from linlab.proofs.syllabus import RIDGE_ONE_VARIABLE

LESSON = "10-regularization"

SIGNS = np.array([-1.0, 1.0])
UNITS = np.array([2, 30, 8])


def table(rng, n=None, p=None):
    """Predictors in very different units, a response, and a ridge penalty."""
    n, p = n or rng.randint(8, 12), p or rng.randint(2, 4)
    spread = rng.randn(n, p) + 0.5 * rng.randn(n, 1)
    predictors = ((spread + 5) * UNITS.take(np.arange(p), mode="wrap")).round(1)
    slopes = SIGNS[rng.randint(2, size=p)] * rng.uniform(2, 5, p)
    return predictors, (40 + spread @ slopes + rng.randn(n)).round(1), rng.randint(2, 9) + 0.5


def whole_numbers(predictors, y, *others):
    return (10 * predictors).round().astype(int), y.round().astype(int), *others


def far_negative_row(rng):
    train = table(rng, 5, 3)[0]
    return train, np.vstack([train[0], -train[1] - 4 * train.std(axis=0)]).round(1)


def negative_means(rng):
    predictors, y, penalty = table(rng)
    return -predictors, y, penalty


def negative_intercept(rng):
    predictors, y, penalty = table(rng)
    return predictors, (y - ridge(predictors, y, penalty)[0] - 20).round(1), penalty


def scaled(new, by, ddof=0):
    means = by.sum(axis=0) / len(by)
    return (new - means) / np.sqrt(((by - means) ** 2).sum(axis=0) / (len(by) - ddof))


def standardized_table(rng, n=None, p=None):
    predictors, y, penalty = table(rng, n, p)
    return scaled(predictors, predictors), y, penalty


def twins(rng):
    Z, y, penalty = standardized_table(rng, p=2)
    return Z[:, [0, 0, 1]], y, penalty


def lasso_table(rng, penalty=None, n=10, p=3):
    while True:  # strong correlations would need many sweeps
        Z, y, _ = standardized_table(rng, n, p)
        least, *_, largest = np.linalg.eigvalsh(Z.T @ Z)
        if 2 * least < largest < 6 * least:
            share = rng.uniform(0.15, 0.5)
            return Z, y, penalty or round(float(share * first_knot(Z, y)), 2)


def first_knot(predictors, y, standardize=True):
    """Where `linlab.lasso_path` starts."""
    columns = scaled(predictors, predictors) if standardize else predictors
    return np.abs((y - y.sum() / len(y)) @ columns).max() / len(y)


def led_by(rng, sign):
    """The middle one of three columns has the strongest correlation with y, of this sign."""
    while True:
        predictors, y, _ = table(rng, p=3)
        links = sign * scaled(y, y) @ scaled(predictors, predictors) / len(y)
        if links[1] > np.abs(links[[0, 2]]).max() + 0.05 and links.min() < -0.05:
            return predictors, y


def ridge(predictors, y, penalty, standardize=True):
    return linlab.ridge(predictors, y, penalty, standardize=standardize).coef


def lasso(Z, y, penalty):
    return linlab.lasso(Z, y, penalty).coef[1:]


def lasso_alone(b, penalty):
    """The lasso on uncorrelated standardized columns whose least-squares slopes are `b`."""
    Z = np.sqrt(len(b)) * np.eye(len(b))
    Z = np.concatenate([Z, -Z])
    return lasso(Z, Z @ b, penalty)


def one_sweep(Z, y, penalty):
    b = np.zeros(Z.shape[1])
    for j, z in enumerate(Z.T):
        b[j] = lasso(z, y - Z @ b, penalty)[0]
    return b


def falling_slopes(rng):
    """The first sweep raises no slope and leaves one at 0, yet it is far from the end."""
    while True:
        Z, _, _ = lasso_table(rng, 1.5)
        y = (40 - Z @ rng.permutation([4, 3, 0]) + rng.normal(size=len(Z))).round(1)
        first = one_sweep(Z, y, 1.5)
        if first.max() == 0 and np.abs(first - lasso(Z, y, 1.5)).max() > 0.05:
            return Z, y, 1.5


def slopes_to_threshold(rng):
    sizes = [*rng.uniform(2.5, 6, 2), *rng.uniform(0.1, 0.9, 2)]
    return rng.permutation(np.tile(SIGNS, 2) * sizes).round(1), round(rng.uniform(1.2, 2), 1)


def folded(rng, n=12, count=3, p=2):
    return *table(rng, n, p), rng.permutation(n) % count


def cv(predictors, y, penalty, folds, standardize=True):
    return linlab.cross_validate(
        predictors, y, "ridge", penalties=[penalty], folds=folds, standardize=standardize
    ).mse


def fold_errors(predictors, y, penalty, folds):
    errors = []
    for fold in np.unique(folds):
        out = folds == fold
        fit = linlab.ridge(predictors[~out], y[~out], penalty)
        errors.append(np.mean((y[out] - fit.predict(predictors[out])) ** 2))
    return np.array(errors)


def curve(rng, order=slice(None)):
    """A cross-validation curve that is lowest at its third penalty, and under the bar to the sixth.

    No other standard error sets a bar that gives the same choice, and the penalty chosen does not
    have the error that is nearest to the bar.
    """
    unit = rng.uniform(2, 4)
    rises = np.array([3, 0.55, 0, 0.2, 0.93, 0.82, 1.25, 3.5]) + rng.uniform(0, 0.02, 8)
    se = np.array([1.7, 1.6, 1, 0.5, 1.5, 1.6, 1.8, 2.4]) + rng.uniform(0, 0.02, 8)
    penalties = rng.randint(1, 9) * 2.0 ** np.arange(-2, 6)
    errors = rng.uniform(20, 50) + unit * rises
    return penalties[order], errors.round(2)[order], (unit * se).round(2)[order]


def steep_curve(rng):
    penalties, errors, se = curve(rng)
    return penalties, errors, (se / 10).round(2)


def curve_touching_the_bar(rng):
    penalties, errors, se = curve(rng)
    errors[2], se[2] = np.floor(errors[2]), 2  # whole numbers add up exactly
    errors[3:7] = errors[2] + [0.5, 1, 2, 3]
    return penalties, errors, se


def curve_dipping_again(rng):
    penalties, errors, se = curve(rng)
    errors[[4, 6]] = errors[[6, 4]]
    return penalties, errors, se


def before_the_first_rise(penalties, errors, se):
    near = near_best(penalties, errors, se)
    beyond = [penalty for penalty in penalties if penalty > min(near) and penalty not in near]
    return max(near[near < min(beyond, default=np.inf)])


def near_best(penalties, errors, se):
    return penalties[errors - errors.min() <= se[errors.argmin()]]


def shrunk(d, penalty):
    x = np.array([-1, 0, 1]) * np.sqrt(d.quiz["Sxx"] / 2)
    return ridge(x, d.quiz["slope"] * x, penalty, standardize=False)[1]


def bare_factor(d):
    """The shrinking factor, unless it happens to equal the part that is shrunk away."""
    if d.quiz["Sxx"] == d.quiz["slope"] * d.quiz["ridge"]:
        return None
    return shrunk(d, d.quiz["ridge"]) / d.quiz["slope"]


@lru_cache(maxsize=1)
def past(d):
    values = d.moulds.to_numpy()
    return values[:, 1:], values[:, 0]


@lru_cache(maxsize=2)
def tuned(d, standardize=True):
    return linlab.cross_validate(
        *past(d), "ridge", penalties=d.ridge_grid, folds=d.folds, standardize=standardize
    )


@lru_cache(maxsize=1)
def three_fits(d):
    return linlab.ols(*past(d)), tuned(d).fit, linlab.lasso(*past(d), d.lasso_penalty)


def rmses(d, rows):
    values = rows.to_numpy()
    misses = [values[:, 0] - fit.predict(values[:, 1:]) for fit in three_fits(d)]
    return tuple(np.sqrt(np.mean(miss**2)) for miss in misses)


def names(d, chosen):
    return set(d.moulds.columns[1:][chosen])


def kept_by_lasso(d):
    return names(d, three_fits(d)[2].coef[1:] != 0)


def kept_without_scaling(d):
    fit = linlab.lasso(*past(d), d.lasso_penalty, standardize=False)
    kept = names(d, fit.coef[1:] != 0)
    return kept if kept != kept_by_lasso(d) else None


def both_slopes(points):
    """The slope of x1 by least squares, then by ridge."""
    predictors, y = points[:, :2], points[:, 2]
    return linlab.ols(predictors, y).coef[1], ridge(predictors, y, 5)[1]


def plane(b1, b2):
    return [(x1, x2, b1 * x1 + b2 * x2) for x1, x2 in enumerate([0, 2, 1, 3, 5, 4])]


EXERCISES = [
    Analyse(
        "quiz_ridge",
        section="Ridge",
        expected=lambda d: shrunk(d, d.quiz["ridge"]),
        decimals=2,
        hints=["With one predictor, ridge multiplies the slope by a factor between 0 and 1."],
        mistakes=[
            Mistake(
                "gave the part that is shrunk away",
                lambda d: d.quiz["slope"] - shrunk(d, d.quiz["ridge"]),
                r"That is what ridge takes off. Test your factor: at $\lambda = 0$ it must be 1.",
            ),
            Mistake(
                "gave the factor",
                bare_factor,
                "That is the shrinking factor. Apply it to the least-squares slope.",
            ),
            Mistake(
                "subtracted the penalty",
                lambda d: float(d.quiz["slope"] - d.quiz["ridge"]),
                "It is the lasso that subtracts. Ridge multiplies the slope by a factor.",
            ),
            Mistake(
                "left out Sxx",
                lambda d: shrunk(d, d.quiz["ridge"] * d.quiz["Sxx"]),
                r"The penalty competes with the evidence, so compare $\lambda$ with $S_{xx}$.",
            ),
        ],
    ),
    Analyse(
        "quiz_lasso",
        section="The lasso",
        expected=lambda d: lasso_alone(d.quiz["slopes"], d.quiz["lasso"]),
        decimals=2,
        hints=["Uncorrelated predictors can be treated one at a time."],
        mistakes=[
            Mistake(
                "subtracted the penalty from every slope",
                lambda d: np.array(d.quiz["slopes"]) - d.quiz["lasso"],
                "Slopes move *towards zero*, so a negative one goes up.",
            ),
            Mistake(
                "lost the sign",
                lambda d: np.abs(lasso_alone(d.quiz["slopes"], d.quiz["lasso"])),
                "The sizes are right, but a negative slope must stay negative.",
            ),
            Mistake(
                "pushed a slope through zero",
                lambda d: d.quiz["slopes"] - np.sign(d.quiz["slopes"]) * d.quiz["lasso"],
                "One of your slopes has changed sign. The penalty stops pulling at zero.",
            ),
            Mistake(
                "left the large slopes unshrunk",
                lambda d: np.multiply(d.quiz["slopes"], [1, 0, 1]),
                "You dropped the right predictor, but the survivors pay the penalty too.",
            ),
        ],
    ),
    Analyse(
        "quiz_fits",
        section="Cross-validation",
        expected=lambda d: d.quiz["folds"] * d.quiz["penalties"] + 1,
        hints=["How many fits does it take to score one penalty? And what happens at the end?"],
        mistakes=[
            Mistake(
                "forgot the last fit",
                lambda d: d.quiz["folds"] * d.quiz["penalties"],
                "Those fits choose the penalty, but each of them left out some rows.",
            ),
            Mistake(
                "refitted every penalty",
                lambda d: (d.quiz["folds"] + 1) * d.quiz["penalties"],
                "Only the winning penalty needs a fit on all the rows.",
            ),
            Mistake(
                "fitted once for each penalty",
                lambda d: d.quiz["penalties"] + 1,
                "Every fold takes its turn at being held out, and each turn needs a new fit.",
            ),
        ],
    ),
    Implement(
        "standardize",
        section="Scale first",
        draw=lambda rng: tuple(np.split(table(rng, 8)[0], [5])),
        expected=lambda train, new: scaled(new, train),
        edges={
            "there is one new row": lambda rng: tuple(np.split(table(rng, 6)[0], [5])),
            "the arrays hold integers": lambda rng: tuple(
                np.split(whole_numbers(*table(rng, 8))[0], [5])
            ),
            "a new row is negative, and far from the old ones": far_negative_row,
        },
        hints=["`axis=0` gives one mean, or one standard deviation, for each column."],
        mistakes=[
            Mistake(
                "scaled the new rows by themselves",
                lambda train, new: scaled(new, new),
                "The model learnt its slopes on the scale of `train`. New rows must use it too.",
            ),
            Mistake(
                "divided by n − 1",
                lambda train, new: scaled(new, train, ddof=1),
                "Our standard deviations divide by $n$, as `np.std` does.",
            ),
            Mistake(
                "divided by the variance",
                lambda train, new: scaled(new, train) / train.std(axis=0),
                "Divide by the standard deviation, which is the root of the variance.",
            ),
            Mistake(
                "pooled all the columns",
                lambda train, new: scaled(new, train.ravel()),
                "Each column has its own units, and so its own mean and standard deviation.",
            ),
        ],
    ),
    Prove(
        "proof_ridge",
        points=2,
        section="Ridge",
        theorem=RIDGE_ONE_VARIABLE,
        hints=[
            "Start from `ridge`: split the sum, and gather the terms in `b_ridge` on one side.",
            "Give the two sums their names, then divide. Last, read `ols` as giving `Sxy`.",
        ],
    ),
    Implement(
        "ridge_slopes",
        points=2,
        section="Ridge",
        draw=standardized_table,
        expected=lambda Z, y, penalty: ridge(Z, y, penalty)[1:],
        edges={
            "there are more columns than rows": lambda rng: standardized_table(rng, 4, 6),
            "two columns are the same": twins,
        },
        hints=["`np.eye(p)` is the identity matrix, and `Z.shape[1]` counts the columns."],
        mistakes=[
            Mistake(
                "added the penalty to every entry",
                lambda Z, y, penalty: np.linalg.pinv(Z.T @ Z + penalty) @ Z.T @ y,
                "Adding a number to a matrix adds it everywhere. Only the diagonal should grow.",
            ),
            Mistake(
                "subtracted the penalty",
                lambda Z, y, penalty: (
                    np.linalg.pinv(Z.T @ Z - penalty * np.eye(len(Z.T))) @ Z.T @ y
                ),
                "Check a sign: a larger penalty must give smaller slopes.",
            ),
            Mistake(
                "multiplied the penalty by n",
                lambda Z, y, penalty: ridge(Z, y, len(y) * penalty)[1:],
                "Our ridge adds its penalty to the RSS itself, not to the RSS over $n$.",
            ),
        ],
    ),
    Implement(
        "ridge_coefficients",
        points=2,
        section="Back to the data's units",
        draw=table,
        expected=lambda predictors, y, penalty: ridge(predictors, y, penalty),
        edges={
            "the penalty is 0": lambda rng: (*table(rng)[:2], 0.0),
            "the predictors are negative": negative_means,
            "the intercept is negative": negative_intercept,
            "the arrays hold integers": lambda rng: whole_numbers(*table(rng)),
        },
        hints=[
            "`standardize(predictors, predictors)` gives the `Z` that `ridge_slopes` needs.",
            "Convert the slopes first. Then make the fit pass through the mean point.",
        ],
        mistakes=[
            Mistake(
                "stayed in standard deviations",
                lambda x, y, penalty: ridge(scaled(x, x), y, penalty),
                "These apply to standardized columns. Convert them to the data's units.",
            ),
            Mistake(
                "did not standardize",
                lambda x, y, penalty: ridge(x, y, penalty, standardize=False),
                "You penalized the slopes in their own units. Standardize the columns first.",
            ),
            Mistake(
                "left the slopes in standard deviations",
                lambda x, y, penalty: np.r_[
                    y.mean() - (b := ridge(scaled(x, x), y, penalty)[1:]) @ x.mean(axis=0), b
                ],
                "These slopes are for one standard deviation. Convert them before the intercept.",
            ),
            Mistake(
                "kept the mean as the intercept",
                lambda x, y, penalty: np.r_[y.mean(), ridge(x, y, penalty)[1:]],
                r"The slopes are right. But $\bar y$ is the height at the means, not at zero.",
            ),
            Mistake(
                "multiplied by the standard deviations",
                lambda x, y, penalty: np.r_[
                    y.mean() - (b := ridge(x, y, penalty)[1:] * x.var(axis=0)) @ x.mean(axis=0), b
                ],
                "The conversion is upside down. A step of one standard deviation is $s_j$ units.",
            ),
        ],
    ),
    Implement(
        "soft_threshold",
        section="The lasso",
        draw=slopes_to_threshold,
        expected=lasso_alone,
        edges={
            "a slope is 0, or equal to the penalty": lambda rng: (np.array([0, 2, -2.0]), 2.0),
            "`b` holds integers": lambda rng: (rng.permutation([-4, -1, 0, 1, 3, 6]), 1.5),
        },
        hints=["`np.maximum(a, 0)` works entry by entry, and so do `np.sign` and `np.abs`."],
        mistakes=[
            Mistake(
                "left the large slopes unshrunk",
                lambda b, penalty: b * (np.abs(b) > penalty),
                "That is a *hard* threshold. The soft one also moves the survivors.",
            ),
            Mistake(
                "lost the sign",
                lambda b, penalty: np.abs(lasso_alone(b, penalty)),
                "The sizes are right, but a negative slope must stay negative.",
            ),
            Mistake(
                "zeroed every negative slope",
                lambda b, penalty: lasso_alone(b, penalty).clip(0),
                "It is the *size* of a slope that is compared with the penalty.",
            ),
        ],
    ),
    Implement(
        "lasso_slopes",
        points=3,
        section="The lasso",
        draw=lasso_table,
        expected=lasso,
        atol=1e-4,
        edges={
            "the penalty removes every slope": lambda rng: lasso_table(rng, 50.0),
            "there are four columns and twenty rows": lambda rng: lasso_table(rng, n=20, p=4),
            "every slope is negative or 0": falling_slopes,
        },
        hints=[
            "Start from `np.zeros(p)`. Put a loop over the columns inside a loop over sweeps.",
            "If you set `b[j] = 0` first, then `y - Z @ b` is the partial residual.",
            "If the slopes blow up or never settle, look for a missing `/ n`, or for a residual "
            "from which column `j` has been subtracted too.",
            "To compare two sweeps, keep `b.copy()`: plain `old = b` changes whenever `b` does.",
        ],
        mistakes=[
            Mistake(
                "stopped after one sweep",
                one_sweep,
                "That is the first sweep. Later slopes change what is best for earlier ones.",
            ),
            Mistake(
                "halved the penalty",
                lambda Z, y, penalty: lasso(Z, y, penalty / 2),
                r"The 2 in $\mathrm{RSS}/(2n)$ cancels, so the threshold is $\lambda$ itself.",
            ),
            Mistake(
                "divided the penalty by n",
                lambda Z, y, penalty: lasso(Z, y, penalty / len(y)),
                "Divide by $n$ first, to get the slope. It is the slope that is thresholded.",
            ),
            Mistake(
                "thresholded the least-squares slopes",
                lambda Z, y, penalty: lasso_alone(linlab.ols(Z, y).coef[1:], penalty),
                "That shortcut needs uncorrelated columns, and these are correlated.",
            ),
            Mistake(
                "fitted each column to the whole response",
                lambda Z, y, penalty: np.array([lasso(z, y, penalty)[0] for z in Z.T]),
                "Each column should be fitted to what the *other* columns leave unexplained.",
            ),
        ],
    ),
    Implement(
        "cv_error",
        points=3,
        section="Cross-validation",
        draw=folded,
        expected=lambda predictors, y, penalty, folds: cv(predictors, y, penalty, folds),
        edges={
            "the folds differ in size": lambda rng: folded(rng, n=10),
            "each row is its own fold": lambda rng: folded(rng, n=6, count=6),
            "there are three predictors": lambda rng: folded(rng, p=3),
            "the arrays hold integers": lambda rng: whole_numbers(*folded(rng)),
        },
        hints=[
            "`out = folds == k` marks one fold, and `~out` the rows to fit on.",
            "`ridge_coefficients` scales by the rows that it is given, and its result applies "
            "to the held-out rows as they are.",
        ],
        mistakes=[
            Mistake(
                "scaled before splitting",
                lambda x, y, penalty, folds: cv(scaled(x, x), y, penalty, folds, False),
                "The held-out rows helped to set the scale. Standardize anew for each fit.",
            ),
            Mistake(
                "scored the rows that were fitted",
                lambda x, y, penalty, folds: linlab.ridge(x, y, penalty).rss / len(y),
                "That is the training error. Predict each row from a fit that never saw it.",
            ),
            Mistake(
                "gave the sum",
                lambda x, y, penalty, folds: len(y) * cv(x, y, penalty, folds),
                "That is the sum of the squared errors. Return their mean.",
            ),
            Mistake(
                "skipped the last fold",
                lambda x, y, penalty, folds: (
                    (fold_errors(x, y, penalty, folds) * np.bincount(folds))[:-1].sum() / len(y)
                ),
                "The last fold is never held out. `range(k)` stops before `k`.",
            ),
            Mistake(
                "took the square root",
                lambda *problem: np.sqrt(cv(*problem)),
                "That is the RMSE. Return the mean *squared* error.",
            ),
            Mistake(
                "gave small folds too much weight",
                lambda *problem: fold_errors(*problem).mean(),
                "You averaged the folds' errors. When their sizes differ, average over the rows.",
            ),
        ],
    ),
    Implement(
        "cautious_penalty",
        section="Cross-validation",
        draw=curve,
        expected=lambda penalties, errors, se: max(near_best(penalties, errors, se)),
        edges={
            "the penalties are not in rising order": lambda rng: curve(
                rng, [6, 4, 0, 7, 2, 5, 3, 1]
            ),
            "no other penalty is close enough": steep_curve,
            "an error is exactly at the bar": curve_touching_the_bar,
            "the curve rises above the bar, then dips under it again": curve_dipping_again,
            "the largest penalty is under the bar": lambda rng: curve(rng, slice(5)),
        },
        hints=["Find the place of the least error with `argmin`. It sets one bar for all."],
        mistakes=[
            Mistake(
                "gave the penalty of least error",
                lambda penalties, errors, se: penalties[errors.argmin()],
                "That is the minimum. The rule goes on to a simpler model that is nearly as good.",
            ),
            Mistake(
                "went towards less shrinkage",
                lambda *cv_curve: min(near_best(*cv_curve)),
                "That is the weakest penalty under the bar. Which end gives the simpler model?",
            ),
            Mistake(
                "gave each penalty its own standard error",
                lambda penalties, errors, se: max(penalties[errors - se <= errors.min()]),
                "There is one bar, set by the standard error *at the minimum*.",
            ),
            Mistake(
                "used the smallest standard error",
                lambda penalties, errors, se: max(penalties[errors <= errors.min() + se.min()]),
                "`se.min()` is the smallest standard error. The bar takes the one *at the least "
                "error*.",
            ),
            Mistake(
                "took the largest error under the bar",
                lambda penalties, errors, se: penalties[
                    np.argmax(errors * np.isin(penalties, near_best(penalties, errors, se)))
                ],
                "That penalty has the largest *error* under the bar. The rule takes the largest "
                "*penalty*.",
            ),
            Mistake(
                "stopped where the curve first crosses the bar",
                before_the_first_rise,
                "A noisy curve can come back under the bar, so look at every penalty.",
            ),
        ],
    ),
    Analyse(
        "ridge_choice",
        points=2,
        section="Cross-validation",
        expected=lambda d: (tuned(d).best, np.sqrt(tuned(d).mse)),
        hints=["Give `linlab.cross_validate` both `penalties=` and `folds=`, or use `cv_error`."],
        mistakes=[
            Mistake(
                "gave the mean squared error",
                lambda d: (tuned(d).best, tuned(d).mse),
                "The penalty is right, but that error is in squared units.",
            ),
            Mistake(
                "gave the penalty's position",
                lambda d: (
                    (float(d.ridge_grid.index(tuned(d).best)), np.sqrt(tuned(d).mse))
                    if d.ridge_grid.index(tuned(d).best) != tuned(d).best
                    else None
                ),
                "`argmin` gives a position in `ridge_grid`. Give the penalty that stands there.",
            ),
            Mistake(
                "gave the training error",
                lambda d: (tuned(d).best, rmses(d, d.moulds)[1]),
                "The penalty is right, but that error comes from the rows that were fitted.",
            ),
        ],
    ),
    Analyse(
        "short_list",
        section="The lasso",
        expected=kept_by_lasso,
        hints=["A lasso fit has `coef`, and lists its non-zero slopes in `selected`."],
        mistakes=[
            Mistake(
                "did not standardize",
                kept_without_scaling,
                "Without scaling, the lasso favours the columns that hold big numbers.",
            ),
            Mistake(
                "listed the intercept",
                lambda d: kept_by_lasso(d) | {"Intercept"},
                "The intercept is always kept, and is no predictor. Leave it out.",
            ),
            Mistake(
                "listed the dropped predictors",
                lambda d: set(d.moulds.columns[1:]) - kept_by_lasso(d),
                "Those are the ones whose slope is zero. List the others.",
            ),
        ],
    ),
    Analyse(
        "later_errors",
        points=3,
        section="The verdict of new data",
        expected=lambda d: rmses(d, d.later),
        hints=["Fit all three on `moulds`. Each fit has `predict(later)`."],
        mistakes=[
            Mistake(
                "gave the training errors",
                lambda d: rmses(d, d.moulds),
                "Those are the errors on `moulds`, where least squares cannot lose.",
            ),
            Mistake(
                "gave mean squared errors",
                lambda d: tuple(error**2 for error in rmses(d, d.later)),
                "Those are in squared units. Take the roots.",
            ),
        ],
    ),
    Implement(
        "emptying_penalty",
        points=2,
        section="The lasso",
        draw=lambda rng: table(rng)[:2],
        expected=lambda predictors, y: first_knot(predictors, y),
        edges={
            "every correlation with y is negative": lambda rng: (
                x := table(rng, p=2)[0],
                (50 - scaled(x, x) @ [3, 3]).round(1),
            ),
            "the strongest correlation is positive, and another is negative": lambda rng: led_by(
                rng, 1
            ),
            "the strongest correlation is negative, and another is positive": lambda rng: led_by(
                rng, -1
            ),
        },
        hints=[
            "Start coordinate descent with every slope at zero. When does nothing move?",
            "The partial residual is then the same for every column, and the strongest decides.",
        ],
        mistakes=[
            Mistake(
                "did not standardize",
                lambda x, y: first_knot(x, y, standardize=False),
                "The penalty acts on standardized columns.",
            ),
            Mistake(
                "ignored the negative slopes",
                lambda x, y: (scaled(x, x).T @ y).max() / len(y),
                "A strongly *negative* slope needs just as large a penalty.",
            ),
            Mistake(
                "divided by 2n",
                lambda x, y: first_knot(x, y) / 2,
                r"Half of what is needed. The 2 in $\mathrm{RSS}/(2n)$ cancels in the derivative.",
            ),
            Mistake(
                "did not divide by n",
                lambda x, y: len(y) * first_knot(x, y),
                "Too large by a factor of $n$. A standardized column has $S_{xx} = n$.",
            ),
            Mistake(
                "used the slopes of the multiple regression",
                lambda x, y: np.abs(linlab.ols(scaled(x, x), y).coef[1:]).max(),
                "While all the other slopes are zero, each column is fitted *alone*.",
            ),
        ],
    ),
    Construct(
        "growing_slope",
        points=2,
        section="Ridge",
        rows=(6, 6),
        columns=3,
        hints=[
            "What does ridge do with two predictors that nearly repeat each other?",
            "Compute $y$ from a formula of your own, in which $x_2$ does nearly all the work.",
        ],
        conditions=[
            Condition(
                "started from a slope below 1",
                lambda points, d: both_slopes(points)[0] >= 1 - 1e-9,
                lambda points, d: (
                    f"The least-squares slope of $x_1$ is {both_slopes(points)[0]:.4g}. "
                    "It must be at least 1."
                ),
                lambda d: plane(0, 5),
            ),
            Condition(
                "did not double the slope",
                lambda points, d: both_slopes(points)[1] >= 2 * both_slopes(points)[0] - 1e-9,
                lambda points, d: (
                    "The slope of $x_1$ goes from {:.4g} to {:.4g}. Whose slope could it be "
                    "given a share of?".format(*both_slopes(points))
                ),
                lambda d: plane(2, 1),
            ),
        ],
    ),
]
