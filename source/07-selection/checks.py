"""The checks of worksheet 07."""

from functools import lru_cache

import numpy as np

import linlab
from linlab.checking import Analyse, Condition, Construct, Implement, Mistake, Prove
from linlab.proofs.syllabus import ADJUSTED_R2
from linlab.stats import laws

LESSON = "07-selection"
PREDICTORS = ("km", "stops", "hours", "pallets", "cartons", "tonnes", "notice")
LSTSQ = ("numpy.linalg.lstsq", "scipy.linalg.lstsq")  # here a fit is only a step


@lru_cache(maxsize=512)
def waves(n, count):
    """Centred columns of length 1, at right angles to each other."""
    return np.sqrt(2 / n) * np.cos(
        np.outer(np.arange(n) + 0.5, np.arange(1, count + 1)) * np.pi / n
    )


@lru_cache(maxsize=16)
def nested_fits(rss_q, q, rss_p, p, n):
    """A submodel and a full model with these sizes and these sums of squares."""
    columns = waves(n, p + 1)
    y = columns[:, -2:] @ np.sqrt([rss_q - rss_p, rss_p])
    return linlab.ols(columns[:, :q], y), linlab.ols(columns[:, :p], y)


@lru_cache(maxsize=16)
def fit_with(rss, q, n):
    columns = waves(n, q + 1)
    return linlab.ols(columns[:, :q], np.sqrt(rss) * columns[:, q])


def quiz_vif(d):
    return linlab.vif(waves(4, 2) @ np.sqrt([[1, d.quiz["r2"]], [0, 1 - d.quiz["r2"]]])).iloc[0]


def quiz_bic(d, q_shift=0):
    fit = fit_with(1, d.quiz["q"] + q_shift, d.quiz["n"])
    return d.quiz["aic"] + fit.bic - fit.aic


def related_columns(rng, count=None):
    count = count or rng.randint(3, 5)
    shared = rng.normal(0, 2, (count + rng.randint(5, 9), 1))
    return (
        (rng.uniform(5, 15, count) + shared + rng.normal(0, 1.5, (len(shared), count))).round(1),
    )


def with_total(rng):
    """Two parts and their total. The parts are negatively correlated, so that signs count."""
    while True:
        a, b = rng.uniform(1, 9, (2, 10))
        predictors = np.column_stack([a, a + b + rng.normal(0, 0.3, 10), b]).round(1)
        if -0.5 < linlab.correlation(a, b) < -0.1 and inflation(predictors).min() > 12:
            return (predictors,)


def inflation(predictors):
    return linlab.vif(predictors).to_numpy()


def inflation_without_intercept(predictors, about_mean):
    """From auxiliary fits through the origin, with R² taken about the mean or about zero."""
    unexplained = 1 / np.linalg.inv(predictors.T @ predictors).diagonal()
    return ((predictors - about_mean * predictors.mean(axis=0)) ** 2).sum(axis=0) / unexplained


def column_numbers(names):
    return [int(name.removeprefix("x")) - 1 for name in names]


def redundant_columns(rng):
    """Five columns, of which two must go. More than two remain, so no VIFs tie.

    The first column stays, one of the next two goes, and then a later one. That shows up slips in
    the numbering.
    """
    threshold = int(rng.choice([4, 5, 10]))
    while True:
        a, b, c = rng.uniform(1, 9, (3, 10))
        columns = np.column_stack([a, b, c, a + b, b + c]) + rng.normal(0, 0.4, (10, 5))
        predictors = columns.round(1)
        kept = kept_columns(predictors, threshold)
        if len(kept) == 3:
            first = inflation(predictors).argmax()
            (second,) = set(range(5)) - kept - {first}
            order = rng.permutation(sorted(kept)).tolist()
            order.insert(rng.randint(1, 3), first)
            order.insert(rng.randint(3, 5), second)
            return predictors[:, order], threshold


def under_the_threshold(rng):
    predictors, _ = redundant_columns(rng)
    return predictors, int(inflation(predictors).max()) + 2


def one_over_the_threshold(rng):
    while True:
        (predictors,) = related_columns(rng, count=4)
        predictors[:, 2] = (predictors.sum(axis=1) - predictors[:, 2] / 2).round(1)
        *_, second, largest = np.sort(inflation(predictors))
        if largest > second + 3:
            return predictors, int(largest) - 1


def three_totals(rng):
    while True:
        parts = rng.uniform(1, 9, (14, 4))
        totals = parts[:, 1:] + parts[:, :-1] + rng.normal(0, 0.3, (14, 3))
        predictors = np.hstack([parts, totals])[:, rng.permutation(7)].round(1)
        if len(kept_columns(predictors, 5)) == 4:
            return predictors, 5


def kept_columns(predictors, threshold):
    return set(column_numbers(linlab.vif_elimination(predictors, threshold).kept))


def dropping_the_first(predictors, threshold):
    kept = list(range(predictors.shape[1]))
    while len(kept) > 1 and (high := inflation(predictors[:, kept]) > threshold).any():
        del kept[high.argmax()]
    return set(kept)


def dropping_by_first_vifs(predictors, threshold):
    kept = list(range(predictors.shape[1]))
    for column in np.argsort(-inflation(predictors))[:-2]:
        if inflation(predictors[:, kept]).max() > threshold:
            kept.remove(column)
    return set(kept)


def two_models(rng, q=None, gap=(0.1, 0.6), n=(20, 40), dropped=(2, 5)):
    q = int(rng.randint(1, 4)) if q is None else q
    rss_p = round(rng.uniform(100, 400), 1)
    rss_q = round(rss_p * (1 + rng.uniform(*gap)), 1)
    return rss_q, q, rss_p, q + int(rng.randint(*dropped)), int(rng.randint(*n))


def same_model_twice(rng):
    _, _, rss, p, n = two_models(rng)
    return rss, p, rss, p, n


@lru_cache(maxsize=16)
def partial_test(rss_q, q, rss_p, p, n):
    test = linlab.compare(*nested_fits(rss_q, q, rss_p, p, n))
    return test.f, test.p


def scaled_test(rss_q, q, rss_p, p, n, factor):
    f = factor * partial_test(rss_q, q, rss_p, p, n)[0]
    return f, laws.f_tail(f, p - q, n - p - 1)


def with_p_value(models, p_value):
    f, right = partial_test(*models)
    return f, p_value(f, right)


def mallows(rss_q, q, rss_p, p, n):
    return linlab.cp(*nested_fits(rss_q, q, rss_p, p, n))


def one_model(rng, q=None):
    q = int(rng.randint(1, 6)) if q is None else q
    return round(rng.uniform(100, 900), 1), q, int(rng.randint(15, 60))


def criteria(rss, q, n):
    fit = fit_with(rss, q, n)
    return fit.aic, fit.bic


def entering(predictors, y, criterion="aic"):
    search = linlab.stepwise(linlab.ols(predictors, y), criterion, "forward")
    return column_numbers(term for _, term, _ in search.steps[1:])


def with_gains(rng, gains, n=14):
    """Data on which the columns, in the order returned, lower −2 ln L by these gains."""
    predictors = (rng.uniform(1, 7, (n, len(gains))) + rng.uniform(0, 4, (n, 1))).round(1)
    order = rng.permutation(len(gains))
    axes, _ = np.linalg.qr(np.column_stack([np.ones(n), predictors[:, order], rng.normal(size=n)]))
    rss = 900 * np.exp(-np.cumsum([0, *gains]) / n)
    y = 30 + axes[:, 1:] @ np.sqrt(rss - [*rss[1:], 0])
    return predictors, y.round(2), order.tolist()


def by_correlation(predictors, y):
    centred = predictors - predictors.mean(axis=0)
    return (-np.abs(y @ centred) / np.hypot.reduce(centred)).argsort().tolist()


def close_search(rng):
    """The last column in is worth AIC's charge but not BIC's, and the next just falls short.

    The columns enter neither from left to right nor in the order of their correlations with y.
    """
    gains = [(14, 2.3, 1.7, 0.2, 0.1), (14, 8, 2.3, 1.7, 0.1)][rng.randint(2)]
    count = sum(gain > 2 for gain in gains)
    while True:
        predictors, y, order = with_gains(rng, gains)
        wanted = order[:count]
        shortcuts = sorted(wanted), by_correlation(predictors, y)[:count]
        if wanted not in shortcuts and entering(predictors, y) == wanted:
            return predictors, y


def all_entering(rng):
    while True:
        predictors, y, _ = with_gains(rng, (20, 14, 10, 8, 6))
        if len(entering(predictors, y)) == 5:
            return predictors, y


def past_the_stop(predictors, y, steps):
    order = entering(predictors, y)
    for _ in range(steps):
        absent = [j for j in range(predictors.shape[1]) if j not in order]
        order += sorted(absent, key=lambda j: linlab.ols(predictors[:, [*order, j]], y).rss)[:1]
    return order


def first_to_help(predictors, y):
    def aic(columns):
        return linlab.ols(predictors[:, columns], y).aic

    order = []
    while helping := [
        j for j in range(predictors.shape[1]) if j not in order and aic([*order, j]) < aic(order)
    ]:
        order.append(helping[0])
    return order


@lru_cache(maxsize=1)
def full(d):
    return linlab.lm("cost ~ .", d.trips)


def worst(d, transform=float):
    factors = linlab.vif(full(d))
    return factors.idxmax(), transform(factors.max())


def without_km_and_hours(d):
    return full(d).submodel([name for name in PREDICTORS if name not in ("km", "hours")])


@lru_cache(maxsize=1)
def subsets(d):
    return linlab.best_subsets(full(d))


def winner(d, criterion, sign=1):
    return set(subsets(d)["terms"].iloc[np.argmin(sign * subsets(d)[criterion].to_numpy())])


def by_stepwise(d, direction):
    found = tuple(set(linlab.stepwise(full(d), name, direction).terms) for name in ("aic", "bic"))
    return None if found == (winner(d, "aic"), winner(d, "bic")) else found


def strongest_hunch(season):
    correlations = np.corrcoef(season.to_numpy().T)[0, 1:]
    return season.columns[1 + np.abs(correlations).argmax()]


def hunch_p_value(season, name):
    return linlab.correlation_test(season[name], season["late"]).p


def hunch_tested(d, autumn_hunch=None):
    name = strongest_hunch(d.spring)
    return name, hunch_p_value(d.spring, name), hunch_p_value(d.autumn, autumn_hunch or name)


def searched_twice(d):
    name = strongest_hunch(d.autumn)
    return None if name == strongest_hunch(d.spring) else hunch_tested(d, name)


def has_full_rank(points, d):
    return np.ptp(points, axis=0).all() and np.linalg.cond(np.corrcoef(points.T)) < 1e12


def largest_correlation(points):
    return np.abs(np.corrcoef(points.T) - np.eye(3)).max()


EXERCISES = [
    Analyse(
        "quiz_inflation",
        section="The variance inflation factor",
        expected=lambda d: np.sqrt(quiz_vif(d)),
        hints=["First find the VIF. What exactly does it multiply?"],
        mistakes=[
            Mistake(
                "gave the VIF",
                quiz_vif,
                "That multiplies the *variance*. The question is about the standard error.",
            ),
            Mistake(
                "squared R² again",
                lambda d: (1 - d.quiz["r2"] ** 2) ** -0.5,
                "The number printed is already $R_j^2$. Do not square it again.",
            ),
        ],
    ),
    Analyse(
        "quiz_models",
        section="Searching for a model",
        expected=lambda d: int(2 ** d.quiz["p"]),
        hints=["One candidate gives two models. What does each further one do to the count?"],
        mistakes=[
            Mistake(
                "left out the empty model",
                lambda d: int(2 ** d.quiz["p"] - 1),
                "One short: the model with only an intercept counts too.",
            ),
            Mistake(
                "counted the fits of a forward search",
                lambda d: int(1 + sum(range(d.quiz["p"] + 1))),
                "That is the most that a forward search can fit. Best-subset search tries all.",
            ),
            Mistake(
                "wrote 2^p in Python",
                lambda d: int(d.quiz["p"]) ^ 2,
                "Far too few. If you typed `^`, note that a power in Python is `**`.",
            ),
        ],
    ),
    Analyse(
        "quiz_bic",
        section="Cp, AIC and BIC",
        expected=quiz_bic,
        decimals=1,
        hints=["The two criteria share their misfit. Take off one charge, and put on the other."],
        mistakes=[
            Mistake(
                "did not count σ²",
                lambda d: quiz_bic(d, q_shift=-1),
                r"One parameter short: in this course $\sigma^2$ counts, as the intercept does.",
            ),
            Mistake(
                "counted only the slopes",
                lambda d: quiz_bic(d, q_shift=-2),
                "The slopes are not the only parameters that were estimated.",
            ),
            Mistake(
                "kept AIC's charge as well",
                lambda d: quiz_bic(d) + 2 * (d.quiz["q"] + 2),
                "The AIC already holds a charge of its own. Take that off first.",
            ),
            Mistake(
                "took the logarithm to base 10",
                lambda d: d.quiz["aic"] + (np.log10(d.quiz["n"]) - 2) * (d.quiz["q"] + 2),
                "The logarithm is the natural one: the `ln` key of a calculator, not `log`.",
            ),
        ],
    ),
    Implement(
        "vifs",
        points=2,
        section="The variance inflation factor",
        draw=related_columns,
        expected=inflation,
        edges={
            "there are two predictors": lambda rng: related_columns(rng, count=2),
            "the array holds integers": lambda rng: ((10 * related_columns(rng)[0]).astype(int),),
            "one column is nearly the sum of two others": with_total,
        },
        allowed=LSTSQ,
        hints=[
            "`np.delete(predictors, j, axis=1)` is every column but column `j`.",
            "Column `j` is the response of its auxiliary regression. Use `rss_of`.",
            "$1 - R_j^2$ is that regression's RSS over its TSS.",
        ],
        mistakes=[
            Mistake(
                "fitted without an intercept",
                lambda predictors: inflation_without_intercept(predictors, about_mean=True),
                "Your auxiliary regressions have no intercept.",
            ),
            Mistake(
                "used no intercept and no centring",
                lambda predictors: inflation_without_intercept(predictors, about_mean=False),
                "Nothing is centred here, so a column with a large mean looks collinear. The "
                "auxiliary regression needs an intercept, and its TSS is about the mean.",
            ),
            Mistake(
                "took the TSS about zero",
                lambda predictors: (
                    inflation(predictors) * (predictors**2).mean(axis=0) / predictors.var(axis=0)
                ),
                "The TSS of a column is taken about its mean, not about zero.",
            ),
            Mistake(
                "gave the auxiliary R²",
                lambda predictors: 1 - 1 / inflation(predictors),
                "Those are the $R_j^2$. One more step makes them VIFs.",
            ),
            Mistake(
                "gave the reciprocals",
                lambda predictors: 1 / inflation(predictors),
                "Those are the unexplained shares, $1 - R_j^2$. A VIF is never below 1.",
            ),
            Mistake(
                "took a variance for the TSS",
                lambda predictors: inflation(predictors) / len(predictors),
                "Too small by a factor of $n$. The RSS is a sum, so the TSS must be one too, not "
                "a variance.",
            ),
            Mistake(
                "mixed n and n − 1",
                lambda predictors: inflation(predictors) * len(predictors) / (len(predictors) - 1),
                "Too large by $n/(n - 1)$. Take the TSS as a plain sum of squares about the mean.",
            ),
            Mistake(
                "squared R² again",
                lambda predictors: 1 / (1 - (1 - 1 / inflation(predictors)) ** 2),
                "One minus RSS/TSS is already $R_j^2$. Do not square it again.",
            ),
            Mistake(
                "gave the factors of the standard errors",
                lambda predictors: np.sqrt(inflation(predictors)),
                "Those multiply the standard errors. A VIF multiplies the variance.",
            ),
        ],
    ),
    Implement(
        "eliminate",
        points=2,
        section="Eliminating by VIF",
        draw=redundant_columns,
        expected=kept_columns,
        edges={
            "no VIF is too high": under_the_threshold,
            "only one VIF is too high": one_over_the_threshold,
            "three of seven columns must go": three_totals,
        },
        allowed=LSTSQ,
        hints=[
            "Keep a list `kept` of column numbers, and call `vifs(predictors[:, kept])` in a loop.",
            "`np.argmax` gives a position in `kept`, not a column number. `kept.pop(position)` "
            "removes the right one.",
        ],
        mistakes=[
            Mistake(
                "dropped all the high VIFs at once",
                lambda predictors, threshold: set(
                    np.flatnonzero(inflation(predictors) <= threshold).tolist()
                ),
                "You dropped every high VIF at once. Dropping one lowers the others: recompute.",
            ),
            Mistake(
                "stopped after one round",
                lambda predictors, threshold: (
                    set(range(predictors.shape[1])) - {int(inflation(predictors).argmax())}
                ),
                "You drop exactly one column. Go on for just as long as a VIF is too high.",
            ),
            Mistake(
                "returned the dropped columns",
                lambda predictors, threshold: (
                    set(range(predictors.shape[1])) - kept_columns(predictors, threshold)
                ),
                "Those are the columns that leave. Return the ones that stay.",
            ),
            Mistake(
                "numbered the remaining columns afresh",
                lambda predictors, threshold: set(range(len(kept_columns(predictors, threshold)))),
                "Those are positions in the reduced array. Keep track of the original column "
                "numbers.",
            ),
            Mistake(
                "counted the columns from 1",
                lambda predictors, threshold: {j + 1 for j in kept_columns(predictors, threshold)},
                "The right columns, but they are numbered from 0.",
            ),
            Mistake(
                "dropped the first high VIF",
                dropping_the_first,
                "You drop the first column that is too high. Drop the one with the *largest* VIF.",
            ),
            Mistake(
                "ignored the threshold",
                lambda predictors, threshold: kept_columns(predictors, 10),
                "You always compare with 10. Use the argument `threshold`.",
            ),
            Mistake(
                "kept the order of the first VIFs",
                dropping_by_first_vifs,
                "Dropping a column changes every other VIF. Choose the next to go from the *new* "
                "ones.",
            ),
        ],
    ),
    Implement(
        "partial_f",
        points=2,
        section="Nested models",
        draw=two_models,
        expected=partial_test,
        atol=0,
        edges={
            "the submodel has only an intercept": lambda rng: two_models(rng, q=0),
            "the p-value is tiny": lambda rng: two_models(rng, gap=(8, 12), n=(70, 90)),
            "a single predictor is dropped": lambda rng: two_models(rng, dropped=(1, 2)),
            "$F$ is below 1": lambda rng: two_models(rng, gap=(0.005, 0.02)),
        },
        allowed=LSTSQ,
        hints=[
            "The top is the RSS gained for each dropped predictor. The bottom is an estimate of "
            r"$\sigma^2$ that holds whether or not the hypothesis does.",
            "The two divisors in $F$ are also the degrees of freedom for `stats.f.sf`.",
        ],
        mistakes=[
            Mistake(
                "divided by the submodel's RSS",
                lambda rss_q, q, rss_p, p, n: scaled_test(rss_q, q, rss_p, p, n, rss_p / rss_q),
                r"The yardstick is the larger model's $\hat\sigma^2$. The submodel may be biased.",
            ),
            Mistake(
                "did not divide by the number dropped",
                lambda rss_q, q, rss_p, p, n: scaled_test(rss_q, q, rss_p, p, n, p - q),
                "Share the gain in RSS among the predictors that were dropped.",
            ),
            Mistake(
                "forgot the intercept's degree of freedom",
                lambda rss_q, q, rss_p, p, n: partial_test(rss_q, q, rss_p, p, n + 1),
                "`p` does not count the intercept, which also uses a degree of freedom.",
            ),
            Mistake(
                "took the degrees of freedom of the overall test",
                lambda rss_q, q, rss_p, p, n: with_p_value(
                    (rss_q, q, rss_p, p, n), lambda f, right: laws.f_tail(f, p, n - p - 1)
                ),
                "$F$ is right. Its first degrees of freedom count only the slopes being tested.",
            ),
            Mistake(
                "took 1 − cdf",
                lambda *models: with_p_value(models, lambda f, right: 1 - (1 - right)),
                "`1 - cdf` rounds a tiny p-value to 0. The survival function, `sf`, keeps it.",
            ),
            Mistake(
                "swapped the degrees of freedom",
                lambda rss_q, q, rss_p, p, n: with_p_value(
                    (rss_q, q, rss_p, p, n), lambda f, right: laws.f_tail(f, n - p - 1, p - q)
                ),
                "$F$ is right. Its law takes the degrees of freedom of the numerator first.",
            ),
            Mistake(
                "subtracted the wrong way round",
                lambda *models: (-partial_test(*models)[0], 1.0),
                "$F$ cannot be negative. Which of the two models has the larger RSS?",
            ),
            Mistake(
                "left out the brackets of the denominator",
                lambda rss_q, q, rss_p, p, n: scaled_test(rss_q, q, rss_p, p, n, (n - p - 1) ** -2),
                "Python reads `a / b / c` as `a / (b * c)`. Put brackets round the whole "
                "denominator.",
            ),
        ],
    ),
    Prove(
        "proof_adjusted_r2",
        points=3,
        section="Nested models",
        theorem=ADJUSTED_R2,
        hints=[
            "Start from `adjusted`. What is `1 - R2` in terms of `RSS` and `TSS`?",
            "Pair each sum of squares with its own degrees of freedom.",
        ],
    ),
    Implement(
        "mallows_cp",
        section="Cp, AIC and BIC",
        draw=two_models,
        expected=mallows,
        edges={
            "the submodel is the full model": same_model_twice,
            "the submodel has only an intercept": lambda rng: two_models(rng, q=0),
            "$C_p$ is negative": lambda rng: two_models(
                rng, q=1, gap=(0.005, 0.02), dropped=(5, 8)
            ),
        },
        allowed=LSTSQ,
        hints=[
            r"First compute $\hat\sigma^2$ of the full model.",
            "Test yourself: given the full model twice, you must get $p + 1$.",
        ],
        mistakes=[
            Mistake(
                "divided by the full model's RSS",
                lambda rss_q, q, rss_p, p, n: (
                    mallows(rss_q, q, rss_p, p, n) - (n - p - 2) * rss_q / rss_p
                ),
                r"You divided by the full model's RSS. It is its $\hat\sigma^2$ that is wanted.",
            ),
            Mistake(
                "used the submodel's own variance",
                lambda rss_q, q, rss_p, p, n: q + 1.0,
                r"With its own $\hat\sigma^2$, every submodel scores $q + 1$. All must be "
                "measured against the full model's.",
            ),
            Mistake(
                "did not charge for the intercept",
                lambda *models: mallows(*models) - 2,
                "Too small by 2: the intercept is charged for as well.",
            ),
            Mistake(
                "charged for the full model's size",
                lambda rss_q, q, rss_p, p, n: mallows(rss_q, q, rss_p, p, n) + 2 * (p - q),
                "Despite the name $C_p$, the charge is for the coefficients of the submodel.",
            ),
            Mistake(
                "used the scale of a mean squared error",
                lambda rss_q, q, rss_p, p, n: (
                    (mallows(rss_q, q, rss_p, p, n) / n + 1) * rss_p / (n - p - 1)
                ),
                "Some books scale $C_p$ like that, and it ranks models alike. Use the lesson's "
                "form.",
            ),
        ],
    ),
    Implement(
        "aic_and_bic",
        section="Cp, AIC and BIC",
        draw=one_model,
        expected=criteria,
        edges={
            "the model has only an intercept": lambda rng: one_model(rng, q=0),
            "the RSS is so small that both are negative": lambda rng: (
                rng.randint(1, 9) / 100,
                2,
                30,
            ),
            "there are only seven rows": lambda rng: (*one_model(rng, q=2)[:2], 7),
        },
        allowed=LSTSQ,
        hints=[r"Compute $-2 \ln L$ once. `np.log` is the natural logarithm."],
        mistakes=[
            Mistake(
                "did not count σ²",
                lambda rss, q, n: tuple(np.subtract(criteria(rss, q, n), [2, np.log(n)])),
                r"That is statsmodels' count. Here, as in R, $\sigma^2$ is a parameter too.",
            ),
            Mistake(
                "left out the constant",
                lambda rss, q, n: tuple(
                    np.subtract(criteria(rss, q, n), n * np.log(2 * np.pi * np.e))
                ),
                r"That ranks models rightly, but lacks the constant term of $-2 \ln L$.",
            ),
            Mistake(
                "used the unbiased variance",
                lambda rss, q, n: criteria(rss * n / (n - q - 1), q, n),
                r"The likelihood is highest at $\sigma^2 = \mathrm{RSS}/n$, not at $\hat\sigma^2$.",
            ),
        ],
    ),
    Implement(
        "forward_search",
        points=3,
        section="Searching for a model",
        draw=close_search,
        expected=entering,
        edges={
            "no predictor lowers the AIC": lambda rng: with_gains(rng, (0.7, 0.5))[:2],
            "every predictor enters": all_entering,
        },
        allowed=LSTSQ,
        hints=[
            "First write a helper that gives the AIC of a list of column numbers, from `rss_of` "
            "and `aic_and_bic`. It works for the empty list too.",
            "In each round, score `chosen + [j]` for every absent `j`, and take the lowest.",
            "There are two reasons to stop: the AIC would not fall, or no column is left.",
        ],
        mistakes=[
            Mistake(
                "sorted the columns",
                lambda predictors, y: sorted(entering(predictors, y)),
                "The right columns, but list them in the order in which they entered.",
            ),
            Mistake(
                "never stopped",
                lambda predictors, y: past_the_stop(predictors, y, predictors.shape[1]),
                "Every column got in. Stop when the best AIC of a round is no lower than that of "
                "the model so far, which changes with each column added.",
            ),
            Mistake(
                "stopped one step late",
                lambda predictors, y: past_the_stop(predictors, y, 1),
                "Your last column raised the AIC. Compare before you add it, and see that each "
                "column is charged 2.",
            ),
            Mistake(
                "searched by BIC",
                lambda predictors, y: entering(predictors, y, "bic"),
                "You stop too soon, as a search by BIC would. A column enters if it lowers the "
                "AIC at all.",
            ),
            Mistake(
                "took the first column that helps",
                first_to_help,
                "At each step, try *every* absent column before you add the one that lowers the "
                "AIC most.",
            ),
        ],
    ),
    Analyse(
        "worst_vif",
        section="The variance inflation factor",
        expected=worst,
        hints=["`linlab.vif` takes a fit, and gives a Series with `.idxmax()` and `.max()`."],
        mistakes=[
            Mistake(
                "counted the cost as a predictor",
                lambda d: (
                    (factors.idxmax(), factors.max())
                    if (factors := linlab.vif(d.trips)).max() > 1.002 * worst(d)[1]
                    else None
                ),
                "The `cost` has slipped in among the predictors. A VIF ignores the response.",
            ),
            Mistake(
                "gave the factor of the standard error",
                lambda d: worst(d, np.sqrt),
                "That is the root of the VIF, by which the standard error grows.",
            ),
            Mistake(
                "put the VIF before the name",
                lambda d: worst(d)[::-1],
                "The right pair in the wrong order: the name comes first.",
            ),
        ],
    ),
    Analyse(
        "survivors",
        section="Eliminating by VIF",
        expected=lambda d: set(linlab.vif_elimination(full(d)).kept),
        choices=PREDICTORS,
        hints=[
            "Use `linlab.vif_elimination` on the full model, or your own `eliminate`.",
            "Yours takes `trips[names].to_numpy()` and gives numbers: column `j` is `names[j]`.",
        ],
        mistakes=[
            Mistake(
                "dropped all the high VIFs at once",
                lambda d: {name for name, vif in linlab.vif(full(d)).items() if vif <= 10},
                "You dropped every high VIF at once, and lost all trace of the distance.",
            ),
            Mistake(
                "stopped after one round",
                lambda d: set(PREDICTORS) - {worst(d)[0]},
                "Recompute the VIFs of those six. There is a second group of collinear columns.",
            ),
            Mistake(
                "listed the dropped predictors",
                lambda d: set(linlab.vif_elimination(full(d)).dropped),
                "Those are the ones that leave.",
            ),
        ],
    ),
    Analyse(
        "distance_f",
        points=2,
        section="Nested models",
        expected=lambda d: linlab.compare(without_km_and_hours(d), full(d)).f,
        hints=["Fit the model with the five other predictors, and compare it with the full one."],
        mistakes=[
            Mistake(
                "gave the overall F",
                lambda d: full(d).f,
                "That tests all seven slopes. Only two are in question.",
            ),
            Mistake(
                "combined the two t statistics",
                lambda d: np.mean(full(d).t[["km", "hours"]] ** 2),
                "Averaging the two $t^2$ works only for uncorrelated estimates. Fit a submodel.",
            ),
            Mistake(
                "did not divide by the number dropped",
                lambda d: 2 * linlab.compare(without_km_and_hours(d), full(d)).f,
                "Share the gain in RSS between the predictors that were dropped.",
            ),
            Mistake(
                "tested the other five predictors",
                lambda d: linlab.compare(full(d).submodel(["km", "hours"]), full(d)).f,
                "That tests the other five. The submodel is what is *left* once the two are "
                "struck out.",
            ),
            Mistake(
                "fitted km and hours alone",
                lambda d: full(d).submodel(["km", "hours"]).f,
                "That sets the two against no predictor at all. Do they add to the other five?",
            ),
            Mistake(
                "gave the p-value",
                lambda d: linlab.compare(without_km_and_hours(d), full(d)).p,
                "That is the p-value of the right test. Its statistic is wanted.",
            ),
        ],
    ),
    Analyse(
        "best_models",
        points=2,
        section="Searching for a model",
        expected=lambda d: (winner(d, "aic"), winner(d, "bic")),
        choices=PREDICTORS,
        hints=[
            "`linlab.best_subsets` takes the full model and gives a table.",
            '`table.loc[table["aic"].idxmin(), "terms"]` reads off one winner.',
        ],
        mistakes=[
            Mistake(
                "put BIC's model first",
                lambda d: (winner(d, "bic"), winner(d, "aic")),
                "The right models in the wrong order. Which criterion charges more for size?",
            ),
            Mistake(
                "searched stepwise",
                lambda d: by_stepwise(d, "both"),
                "That is where a stepwise search ends. On your data it misses a better model.",
            ),
        ],
    ),
    Analyse(
        "best_hunch",
        points=2,
        section="What selection does to p-values",
        expected=hunch_tested,
        hints=[
            'Loop over the names, fitting `f"late ~ {name}"` on `spring` each time.',
            "In autumn there is no search: fit the one model that spring chose.",
        ],
        mistakes=[
            Mistake(
                "searched again in autumn",
                searched_twice,
                "You picked a new winner in autumn, so that p-value is as flattered as the first. "
                "Test the hunch that spring chose.",
            ),
            Mistake(
                "halved the p-values",
                lambda d: (hunch_tested(d)[0], *np.divide(hunch_tested(d)[1:], 2)),
                "Those are single tails. A hunch could act in either direction.",
            ),
        ],
    ),
    Construct(
        "hidden_collinearity",
        points=2,
        section="The variance inflation factor",
        rows=(6, 12),
        columns=3,
        hints=[
            "Think of the cement: what made those columns collinear?",
            "Let every row add up to nearly the same total, but not exactly.",
            "Treat the three columns alike, so that no pair takes more than its share of the "
            "correlation.",
        ],
        conditions=[
            Condition(
                "built columns without full rank",
                has_full_rank,
                "One column is constant or an exact linear function of the others, so a VIF is "
                "not finite. Nudge a value.",
                lambda d: waves(6, 2) @ [[1, 0, -1], [0, 1, -1]],
            ),
            Condition(
                "left a pair too correlated",
                lambda points, d: largest_correlation(points) <= 0.6 + 1e-9,
                lambda points, d: (
                    f"One pair has a correlation of size {largest_correlation(points):.3f}, which "
                    "anyone would spot."
                ),
                lambda d: waves(6, 3) @ [[1, 0, 1], [0, 1, 1], [0, 0, 0.1]],
            ),
            Condition(
                "left a VIF at 10 or below",
                lambda points, d: inflation(points).min() > 10,
                lambda points, d: (
                    f"The pairs look innocent, but one VIF is only {inflation(points).min():.3g}. "
                    "Any two columns together must nearly give away the third."
                ),
                lambda d: waves(6, 3),
            ),
        ],
    ),
]
