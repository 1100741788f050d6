"""The checks of worksheet 11."""

from functools import lru_cache

import numpy as np
from scipy.special import expit, logit

import linlab
from linlab.checking import Analyse, Condition, Construct, Implement, Mistake
from linlab.stats.families import Binomial

LESSON = "11-glm"
RULES = {
    "barred": ("scipy.optimize.minimize",),
    "allowed": ("numpy.linalg.lstsq", "scipy.linalg.lstsq"),
}


def design(rng, p=None):
    n, p = rng.randint(10, 14), p or rng.randint(2, 4)
    return np.column_stack([np.ones(n), rng.uniform(-2, 2, (n, p)).round(1)])


def outcomes(rng, n):
    """Zeros and ones, with more zeros."""
    return rng.permutation(np.arange(n) < rng.randint(3, n // 2)).astype(int)


def candidate(rng, p=None, size=1):
    X = design(rng, p)
    b = rng.choice([-0.6, -0.4, -0.3, 0.2, 0.3, 0.5], X.shape[1])
    return X, outcomes(rng, len(X)), size * b


def mostly_events(rng):
    while True:
        X, y, b = candidate(rng)
        if abs((2 * y - 1) @ X @ b) > 0.1:  # or y and 1 − y would be equally likely
            return X, 1 - y, b


def confidently_wrong(rng):
    X, y, _ = candidate(rng, p=2)
    X[0, 1:], y[0] = 2, 0
    return X, y, np.array([0.5, 1.5, 1.5])


CANDIDATE_EDGES = {
    "there is one predictor": lambda rng: candidate(rng, p=1),
    "every coefficient is 0": lambda rng: candidate(rng, size=0),
    "there are four predictors": lambda rng: candidate(rng, p=4),
    "most rows are events": mostly_events,
}


def loglik(X, y, b):
    return -float(Binomial(y.astype(float), "1").deviances(X @ b).sum()) / 2


def weighted_fit(X, response, weights):
    roots = np.sqrt(weights)
    return linlab.ols(roots[:, None] * X, roots * response, intercept=False).coef


def working_response(X, y, b):
    errors, variances = Binomial(y.astype(float), "1").errors_and_variances(X @ b)
    return X @ b + errors / variances


def newton_move(X, y, b, weigh=lambda variances: variances):
    errors, variances = Binomial(y.astype(float), "1").errors_and_variances(X @ b)
    return weighted_fit(X, errors / weigh(variances), weigh(variances))


def scored(rng):
    """Distinct scores in odd hundredths, which an even threshold never meets.

    They are better than chance, and short of perfect.
    """
    while True:
        y = outcomes(rng, rng.randint(10, 15))
        scores = np.empty(len(y))
        ranking = np.argsort(y + rng.normal(0, 0.8, len(y)))
        scores[ranking] = np.sort(2 * rng.permutation(50)[: len(y)] + 1) / 100
        if 0.6 < auc(y, scores) < 1:
            return y, scores


def scored_backwards(rng):
    y, scores = scored(rng)
    return y, (1 - scores).round(2)


def graded(rng):
    """Four grades, shared within and between the outcomes. Most rows are events."""
    y, grades = np.array([[1, 1, 1, 1, 1, 0, 0, 0, 0], [3, 3, 3, 2, 1, 2, 1, 0, 0]])
    order = rng.permutation(len(y))
    return y[order], np.array([0.1, 0.3, 0.6, 0.8])[grades[order]]


def with_threshold(rng):
    y, scores = scored(rng)
    return y, scores, round(float(np.sort(scores)[len(y) // 2]) + 0.01, 2)


def on_the_threshold(rng):
    y, scores, threshold = with_threshold(rng)
    scores[[y.argmin(), y.argmax()]] = threshold
    return y, scores, threshold


def tied(rng):
    y, scores = scored(rng)
    scores[y.argmin()] = scores[y.argmax()]
    return y, scores


def rates(y, scores, threshold):
    matrix = linlab.confusion(y, scores, threshold)
    return matrix.sensitivity, matrix.specificity


def shares_of_all(y, scores, threshold):
    matrix = linlab.confusion(y, scores, threshold)
    return matrix.tp / len(y), matrix.tn / len(y)


def shares_of_predictions(y, scores, threshold):
    matrix = linlab.confusion(y, scores, threshold)
    return matrix.precision, matrix.tn / (matrix.tn + matrix.fn)


def with_y_as_positions(y, scores, threshold):
    return np.mean(scores[y] >= threshold), np.mean(scores[~y] < threshold)


def auc(y, scores):
    return linlab.roc(y, scores).auc


def counts(rng, p=2, slopes=(-0.4, 0.4)):
    X = design(rng, p)
    t = rng.uniform(2, 9, len(X)).round(1)
    b = rng.uniform(*slopes, X.shape[1] - 1)
    return X, rng.poisson(1.5 * t * np.exp(X[:, 1:] @ b)) + 1, t


def with_zeros(rng):
    X, y, t = counts(rng)
    y[:2] = 0
    return X, y, t


def low_rates(rng):
    X, y, t = counts(rng)
    return X, y, (100 * t).round()


def steep_counts(rng):
    """The fit is so far from the start that a few steps do not reach it."""
    while True:
        X, y, t = counts(rng, p=1, slopes=(0.9, 1.1))
        if 0.3 < first_poisson_step(X, y, t)[0] - poisson(X, y, t)[0] < 0.6:
            return X, y, t


def poisson(X, y, t):
    columns = {f"x{j}": X[:, j] for j in range(1, X.shape[1])}
    formula = f"y ~ {' + '.join(columns)} + offset(log_t)"
    return linlab.glm(formula, columns | {"y": y, "log_t": np.log(t)}, "poisson").coef.to_numpy()


def poisson_of_rates(X, y, t):
    """Every rate counts alike, as if each had been seen over one and the same long exposure."""
    return poisson(X, np.round(1e8 * y / t), np.full(len(y), 1e8))


def first_poisson_step(X, y, t):
    rate = y.sum() / t.sum()
    return np.log(rate) * np.eye(X.shape[1])[0] + weighted_fit(X, y / (rate * t) - 1, t)


def quiz_logit(d):
    return d.quiz["b1"] * d.quiz["stops"] - d.quiz["b0"]


def quiz_sea_logit(d):
    return logit(d.quiz["risk"]) + np.log(d.quiz["ratio"])


def break_even(needless, missed):
    return float(expit(np.log(needless / missed)))


@lru_cache(maxsize=4)
def lateness(d, terms="distance + route"):
    return linlab.glm(f"I(status == 'late') ~ {terms}", d.past, "binomial")


def odds_ratio(d, km, terms="distance + route"):
    return float(np.exp(km * lateness(d, terms).coef["distance"]))


def unless_near(wrong, right, gap):
    return wrong if np.abs(np.subtract(wrong, right)).min() > gap else None


def route_fall(d):
    return linlab.compare(lateness(d, "distance"), lateness(d)).chi2


def costs(d, thresholds=(0.5, 0.2), table="recent", prices=(40, 160), reverse=False):
    orders = getattr(d, table)
    late, scores = orders["status"].to_numpy() == "late", np.asarray(lateness(d).predict(orders))
    scores = 1 - scores if reverse else scores
    matrices = [linlab.confusion(late, scores, threshold) for threshold in thresholds]
    return tuple(int(np.dot(prices, [matrix.fp, matrix.fn])) for matrix in matrices)


def other_costs(d, **changes):
    wrong = costs(d, **changes)
    return wrong if wrong[1] != costs(d)[1] else None


@lru_cache(maxsize=4)
def quality(d, length=" + offset(np.log(metres))"):
    return linlab.glm(f"flaws ~ mill{length}", d.rolls, "poisson")


def log_ratio(d):
    return quality(d).coef["mill[new]"]


def ratio_interval(d, power):
    """With the standard error multiplied by this power of the dispersion."""
    margin = 1.96 * quality(d).se["mill[new]"] * quality(d).dispersion ** power
    return tuple(np.exp(log_ratio(d) + np.array([-margin, margin])))


def other_ratio(d, wrong):
    """None if a mistaken ratio of rates could be taken for the right one, or for another slip."""
    right = np.exp(log_ratio(d))
    return unless_near(wrong, [right, 1 / right, np.exp(quality(d, "").coef["mill[new]"])], 0.002)


def ratio_of_mean_rates(d):
    means = (d.rolls["flaws"] / d.rolls["metres"]).groupby(d.rolls["mill"]).mean()
    return means["new"] / means["current"]


def ratio_with_free_length(d):
    return np.exp(quality(d, " + np.log(metres)").coef["mill[new]"])


def accuracy(pairs):
    return linlab.confusion(*pairs.T, 0.5).accuracy


EXERCISES = [
    Analyse(
        "quiz_probability",
        section="Odds and the logistic curve",
        expected=lambda d: expit(quiz_logit(d)),
        hints=["Work out the linear predictor, then put it through the logistic curve."],
        mistakes=[
            Mistake(
                "gave the logit",
                quiz_logit,
                "That is the logit. A probability lies between 0 and 1.",
            ),
            Mistake(
                "gave the odds",
                lambda d: np.exp(quiz_logit(d)),
                "Those are the odds: late shipments for each punctual one, not out of all.",
            ),
            Mistake(
                "lost the sign in the exponent",
                lambda d: expit(-quiz_logit(d)),
                "That is the chance of being on time. A negative logit means less than one half.",
            ),
        ],
    ),
    Analyse(
        "quiz_by_sea",
        section="Odds ratios",
        expected=lambda d: expit(quiz_sea_logit(d)),
        hints=["Three steps: from probability to odds, apply the ratio, and back again."],
        mistakes=[
            Mistake(
                "multiplied the probability by the odds ratio",
                lambda d: d.quiz["risk"] * d.quiz["ratio"],
                "An odds ratio multiplies the odds, not the probability.",
            ),
            Mistake(
                "stopped at the odds",
                lambda d: np.exp(quiz_sea_logit(d)),
                "Those are the odds by sea. Turn them back into a probability.",
            ),
            Mistake(
                "took the risk for the odds",
                lambda d: expit(np.log(d.quiz["risk"] * d.quiz["ratio"])),
                "The last step is right. But the risk by road is a probability: turn it into "
                "odds first.",
            ),
        ],
    ),
    Analyse(
        "quiz_threshold",
        section="From a score to a decision",
        expected=lambda d: break_even(d.quiz["reject"], d.quiz["accept"]),
        hints=["At what probability do accepting and rejecting cost the same on average?"],
        mistakes=[
            Mistake(
                "swapped the two costs",
                lambda d: break_even(d.quiz["accept"], d.quiz["reject"]),
                "Accepting a bad lot is the dear mistake, so a small risk should be enough.",
            ),
            Mistake(
                "gave the ratio of the costs",
                lambda d: d.quiz["reject"] / d.quiz["accept"],
                "That is the threshold for the odds. Turn it into a probability.",
            ),
            Mistake(
                "used one half",
                lambda d: 0.5,
                "One half is best only when the two mistakes cost the same.",
            ),
        ],
    ),
    Implement(
        "log_likelihood",
        section="The likelihood",
        draw=candidate,
        expected=loglik,
        edges=CANDIDATE_EDGES | {"the curve is nearly sure of a row, and wrong": confidently_wrong},
        **RULES,
        hints=[
            "`X @ b` gives every row's linear predictor. Turn those into probabilities.",
            "Each row adds the logarithm of the probability of what happened to it.",
        ],
        mistakes=[
            Mistake(
                "reversed the sign",
                lambda X, y, b: -loglik(X, y, b),
                "Logarithms of probabilities are negative, and so is their sum.",
            ),
            Mistake(
                "counted only the events",
                lambda X, y, b: y @ np.log(expit(X @ b)),
                r"The rows with $y_i = 0$ count too, each with probability $1 - \pi_i$.",
            ),
            Mistake(
                "lost the sign in the exponent",
                lambda X, y, b: loglik(X, y, -b),
                r"Your probabilities fall as $\eta$ rises. Check the sign in the exponent.",
            ),
            Mistake(
                "averaged over the rows",
                lambda X, y, b: loglik(X, y, b) / len(y),
                "That is the mean over the rows. The log-likelihood is the sum.",
            ),
            Mistake(
                "left out the logarithm",
                lambda X, y, b: np.exp(loglik(X, y, b)),
                "That is the likelihood itself. Take its logarithm.",
            ),
        ],
    ),
    Implement(
        "irls_step",
        points=2,
        section="Fitting by IRLS",
        draw=candidate,
        expected=lambda X, y, b: b + newton_move(X, y, b),
        edges=CANDIDATE_EDGES,
        **RULES,
        hints=[
            "Either form of the step will do. Both need the probabilities and weights at `b`.",
            "`np.diag(w)` is $W$, and `np.linalg.solve(A, v)` is $A^{-1}v$.",
        ],
        mistakes=[
            Mistake(
                "returned only the move",
                newton_move,
                "That is how far the coefficients move. Return where they arrive.",
            ),
            Mistake(
                "stepped downhill",
                lambda X, y, b: b - newton_move(X, y, b),
                r"That step goes downhill. Check the order of $y$ and $\pi$.",
            ),
            Mistake(
                "left out the weights",
                lambda X, y, b: b + newton_move(X, y, b, np.ones_like),
                r"You used $X^\top X$. The curvature of the log-likelihood has $W$ in the middle.",
            ),
            Mistake(
                "regressed y and not z",
                lambda X, y, b: weighted_fit(X, y, expit(X @ b) * expit(-X @ b)),
                "The weighted fit is of $z$, which is on the scale of the logit, and not of $y$.",
            ),
            Mistake(
                "mixed the two forms of the step",
                lambda X, y, b: 2 * b + newton_move(X, y, b),
                "The weighted fit of $z$ already gives the new coefficients. Do not add `b` to it.",
            ),
            Mistake(
                "fitted z without weights",
                lambda X, y, b: weighted_fit(X, working_response(X, y, b), np.ones(len(y))),
                "Your $z$ is right, but its fit must give row $i$ the weight $w_i$.",
            ),
            Mistake(
                "squared the weights",
                lambda X, y, b: weighted_fit(
                    X, working_response(X, y, b), (expit(X @ b) * expit(-X @ b)) ** 2
                ),
                "Least squares squares whatever multiplies a row. For the weight $w_i$, "
                r"multiply by $\sqrt{w_i}$.",
            ),
        ],
    ),
    Implement(
        "hit_rates",
        section="From a score to a decision",
        draw=with_threshold,
        expected=rates,
        edges={
            "a score equals the threshold": on_the_threshold,
            "no score reaches the threshold": lambda rng: (*scored(rng), 1.0),
            "every score reaches the threshold": lambda rng: (*scored(rng), 0.0),
            "most rows are events": lambda rng: (*graded(rng), 0.7),
        },
        **RULES,
        hints=[
            "`scores[y == 1]` holds the scores of the events.",
            "The mean of an array of True and False is the share of True.",
        ],
        mistakes=[
            Mistake(
                "divided by all the rows",
                shares_of_all,
                "Each rate has its own denominator: the events, or the non-events.",
            ),
            Mistake(
                "gave the false positive rate",
                lambda *case: (rates(*case)[0], 1 - rates(*case)[1]),
                "Your second value is 1 − specificity. Count the non-events that you got right.",
            ),
            Mistake(
                "needed a score strictly above the threshold",
                lambda y, scores, threshold: rates(y, scores, threshold + 1e-9),
                "A score exactly at the threshold predicts the event too.",
            ),
            Mistake(
                "divided by the numbers of predictions",
                shares_of_predictions,
                "Those are shares of your predictions. Divide by what really happened: the "
                "events, then the non-events.",
            ),
            Mistake(
                "used y as positions",
                with_y_as_positions,
                "`y` holds integers, so `scores[y]` picks positions 0 and 1 over and over. "
                "Select with `y == 1` and `y == 0`.",
            ),
        ],
    ),
    Implement(
        "area_under_roc",
        points=2,
        section="The ROC curve",
        draw=scored,
        expected=auc,
        edges={
            "an event and a non-event have the same score": tied,
            "all the scores are equal": lambda rng: (outcomes(rng, 10), np.full(10, 0.3)),
            "the score is worse than chance": scored_backwards,
            "several rows share each score, and most are events": graded,
        },
        **RULES | {"barred": (*RULES["barred"], "scipy.stats.mannwhitneyu")},
        hints=[
            "Two loops will do: one over the events' scores, one over the non-events'.",
            "Count 1 for a pair in the right order and a half for a tie. How many pairs are there?",
        ],
        mistakes=[
            Mistake(
                "compared the pairs the wrong way round",
                lambda y, scores: 1 - auc(y, scores),
                "A pair is in the right order when the *event* has the higher score.",
            ),
            Mistake(
                "counted nothing for a tie",
                lambda y, scores: auc(y, scores - 1e-6 * y),
                "A tied pair is as good as a toss of a coin, so it is worth more than nothing.",
            ),
            Mistake(
                "counted a tie as a win",
                lambda y, scores: auc(y, scores + 1e-6 * y),
                "With `>=` a tie counts in full, and a constant score would look perfect.",
            ),
            Mistake(
                "never gave an area below 0.5",
                lambda y, scores: max(auc(y, scores), 1 - auc(y, scores)),
                "A score that ranks the wrong way round has an AUC below 0.5. Report it as it is.",
            ),
        ],
    ),
    Implement(
        "poisson_coefficients",
        points=3,
        section="Counts and offsets",
        draw=counts,
        expected=poisson,
        edges={
            "there is one predictor": lambda rng: counts(rng, p=1),
            "some counts are 0": with_zeros,
            "the rates are far below 1": low_rates,
            "the slope is steep, and takes more steps": steep_counts,
        },
        rtol=1e-5,
        atol=1e-6,
        **RULES,
        hints=[
            r"In the first form of the step, replace $\pi_i$ by $\mu_i$, exposure included.",
            "The weights are the variances, and a Poisson variance is the mean.",
            r"Write the step afresh, since `irls_step` is logistic. If you go through $z$, its "
            r"$\eta$ is `X @ b`, without the offset.",
        ],
        mistakes=[
            Mistake(
                "ignored the exposure",
                lambda X, y, t: poisson(X, y, np.ones(len(y))),
                "That models the counts as if every exposure were 1. The mean is proportional to "
                "`t`.",
            ),
            Mistake(
                "stopped after one step",
                first_poisson_step,
                r"That is the first step. Work out $\mu$ and the weights again inside the loop.",
            ),
            Mistake(
                "returned the rate ratios",
                lambda X, y, t: np.exp(poisson(X, y, t)),
                "Those are the exponentials. Return the coefficients themselves.",
            ),
            Mistake(
                "fitted the rates as if they were counts",
                poisson_of_rates,
                "Fitting `y / t` forgets that a long exposure tells you more. Keep the counts, "
                "and put `t` in the mean.",
            ),
        ],
    ),
    Analyse(
        "distance_odds_ratio",
        points=2,
        section="Odds ratios",
        expected=lambda d: odds_ratio(d, 500),
        decimals=2,
        hints=[
            'Make the event explicit: `past["late"] = (past["status"] == "late").astype(int)`.',
            "The coefficient is for one kilometre. How much do 500 add to the logit?",
        ],
        mistakes=[
            Mistake(
                "modelled being on time",
                lambda d: odds_ratio(d, -500),
                'That is for being on time, the second level of `status`. Make "late" the event.',
            ),
            Mistake(
                "gave the ratio for one kilometre",
                lambda d: odds_ratio(d, 1),
                "That is the odds ratio for a single kilometre.",
            ),
            Mistake(
                "gave the change in the logit",
                lambda d: unless_near(
                    np.log(odds_ratio(d, 500)), [odds_ratio(d, -500), odds_ratio(d, 1)], 0.011
                ),
                "That is what 500 kilometres add to the logit. What do they do to the odds?",
            ),
            Mistake(
                "left out the route",
                lambda d: unless_near(odds_ratio(d, 500, "distance"), odds_ratio(d, 500), 0.011),
                "Sea routes are longer too. To hold the route fixed, keep it in the model.",
            ),
            Mistake(
                "multiplied the odds ratio by 500",
                lambda d: 500 * odds_ratio(d, 1),
                "Each kilometre *multiplies* the odds again, so the 500 belongs in the exponent.",
            ),
        ],
    ),
    Analyse(
        "route_test",
        points=2,
        section="Deviance tests",
        expected=lambda d: (route_fall(d), 2),
        decimals=2,
        hints=[
            "Fit the model without the route, and compare the two deviances.",
            "How many columns does the route add?",
        ],
        mistakes=[
            Mistake(
                "counted a degree of freedom for every level",
                lambda d: (route_fall(d), 3),
                "The statistic is right. But the reference route has no column.",
            ),
            Mistake(
                "forgot to double the log-likelihoods",
                lambda d: (route_fall(d) / 2, 2),
                "That is the gain in log-likelihood. A deviance is on twice that scale.",
            ),
            Mistake(
                "tested the route without the distance",
                lambda d: (lateness(d, "route").null_deviance - lateness(d, "route").deviance, 2),
                "That tests the route on its own. Keep the distance in both models.",
            ),
            Mistake(
                "counted one degree of freedom for the factor",
                lambda d: (route_fall(d), 1),
                "The statistic is right. The route is one term, but how many columns is it?",
            ),
            Mistake(
                "gave the residual degrees of freedom",
                lambda d: (route_fall(d), lateness(d).df_resid),
                "The statistic is right. The test's degrees of freedom are the *difference* "
                "between the two models'.",
            ),
        ],
    ),
    Analyse(
        "mistake_costs",
        points=3,
        section="From a score to a decision",
        expected=costs,
        hints=[
            "`fit.predict(recent)` gives the scores. Which mistake is the false positive?",
            "`linlab.confusion(y, scores, threshold)` has the counts `fp` and `fn`.",
        ],
        mistakes=[
            Mistake(
                "judged the model on the orders it was fitted to",
                lambda d: other_costs(d, table="past"),
                "Those are the costs on `past`, which the model has seen. Score `recent`.",
            ),
            Mistake(
                "swapped the prices of the mistakes",
                lambda d: other_costs(d, prices=(160, 40)),
                "A false positive is a needless chase, which is the cheap mistake.",
            ),
            Mistake(
                "used the ratio of the costs as the threshold",
                lambda d: other_costs(d, thresholds=(0.5, 0.25)),
                "40/160 is the threshold for the odds. The scores are probabilities.",
            ),
            Mistake(
                "scored being on time",
                lambda d: other_costs(d, reverse=True),
                'Your scores are the chances of being on time. Make "late" the event.',
            ),
            Mistake(
                "swapped the costs in the threshold",
                lambda d: (
                    other_costs(d, thresholds=(0.5, 0.8))
                    if costs(d, (0.8,)) != costs(d, (0.25,))
                    else None
                ),
                "Missing a late order is the dear mistake, so the threshold should be below one "
                "half.",
            ),
            Mistake(
                "gave the cost for each order",
                lambda d: tuple(cost / len(d.recent) for cost in costs(d)),
                "Those are costs for each order, as in the lesson. Give the totals.",
            ),
        ],
    ),
    Analyse(
        "flaw_ratio",
        points=2,
        section="Counts and offsets",
        expected=lambda d: np.exp(log_ratio(d)),
        decimals=3,
        hints=["The length is the exposure. Its logarithm goes into `offset(...)`."],
        mistakes=[
            Mistake(
                "left out the offset",
                lambda d: np.exp(quality(d, "").coef["mill[new]"]),
                "That compares flaws a roll, and the new mill's rolls are longer.",
            ),
            Mistake(
                "gave the coefficient",
                log_ratio,
                "That is the logarithm of the ratio.",
            ),
            Mistake(
                "divided the current rate by the new",
                lambda d: unless_near(
                    np.exp(-log_ratio(d)), np.exp(quality(d, "").coef["mill[new]"]), 0.002
                ),
                "Upside down: the current mill is the reference.",
            ),
            Mistake(
                "averaged the rates of the rolls",
                lambda d: other_ratio(d, ratio_of_mean_rates(d)),
                "A mean of rates counts a short roll as much as a long one. The Poisson fit "
                "counts every metre alike.",
            ),
            Mistake(
                "gave the length a free coefficient",
                lambda d: (
                    other_ratio(d, ratio_with_free_length(d))
                    if abs(ratio_with_free_length(d) - ratio_of_mean_rates(d)) > 0.002
                    else None
                ),
                "That estimates a coefficient for the length. A rate fixes it at 1: use "
                "`offset(...)`.",
            ),
        ],
    ),
    Analyse(
        "flaw_dispersion",
        section="Overdispersion",
        expected=lambda d: quality(d).dispersion,
        decimals=2,
        hints=["Use the lesson's formula on `fit.fitted`, or look at the summary of the fit."],
        mistakes=[
            Mistake(
                "used the deviance",
                lambda d: unless_near(
                    quality(d).deviance / quality(d).df_resid, quality(d).dispersion, 0.011
                ),
                "That is the deviance over its degrees of freedom, a cousin of the lesson's "
                r"$\hat\phi$. Use the squared residuals over the fitted means.",
            ),
            Mistake(
                "took the square root",
                lambda d: np.sqrt(quality(d).dispersion),
                "That is the factor for the standard errors. The dispersion is for variances.",
            ),
            Mistake(
                "divided by n − 1",
                lambda d: unless_near(
                    quality(d).dispersion * quality(d).df_resid / (quality(d).n - 1),
                    [quality(d).dispersion, quality(d).deviance / quality(d).df_resid],
                    0.011,
                ),
                "The lesson's cloth had an intercept alone. This model has another coefficient "
                "to take off.",
            ),
        ],
    ),
    Analyse(
        "honest_interval",
        points=2,
        section="Overdispersion",
        expected=lambda d: ratio_interval(d, 0.5),
        decimals=2,
        hints=["Build the interval for the coefficient first, and take exponentials last."],
        mistakes=[
            Mistake(
                "made no correction",
                lambda d: ratio_interval(d, 0),
                "That is the salesman's interval, which trusts the Poisson variance.",
            ),
            Mistake(
                "multiplied the standard error by the dispersion",
                lambda d: ratio_interval(d, 1),
                "Too wide. The dispersion multiplies the variance, not the standard error.",
            ),
            Mistake(
                "stayed on the logarithmic scale",
                lambda d: tuple(np.log(ratio_interval(d, 0.5))),
                "That is the interval for the coefficient. Turn it into one for the ratio.",
            ),
            Mistake(
                "put the margin round the ratio",
                lambda d: tuple(
                    np.exp(log_ratio(d)) + np.log(ratio_interval(d, 0.5)) - log_ratio(d)
                ),
                "The standard error is the coefficient's. Add the margin to that, and take "
                "exponentials last.",
            ),
        ],
    ),
    Construct(
        "worthless_score",
        points=2,
        section="The ROC curve",
        rows=(10, 30),
        hints=[
            "If events are rare, how accurate is a rule that never predicts one?",
            "The AUC looks only at the order of the scores, and ignores the threshold.",
        ],
        conditions=[
            Condition(
                "did not give both outcomes",
                lambda pairs, d: set(pairs[:, 0]) == {0, 1},
                "Each pair starts with its `y`, which is 0 or 1. An AUC needs some of each.",
                lambda d: [(0, 0.2)] * 10,
            ),
            Condition(
                "gave scores that are not probabilities",
                lambda pairs, d: (np.abs(pairs[:, 1] - 0.5) <= 0.5).all(),
                "Every score must lie between 0 and 1.",
                lambda d: [(1, -1)] + [(0, 0.2)] * 9,
            ),
            Condition(
                "was not accurate enough",
                lambda pairs, d: accuracy(pairs) >= 0.9 - 1e-9,
                lambda pairs, d: f"At a threshold of 0.5 the accuracy is {accuracy(pairs):.1%}.",
                lambda d: [(1, 0.1), (0, 0.2)] * 5,
            ),
            Condition(
                "ranked some pair rightly",
                lambda pairs, d: auc(*pairs.T) < 1e-9,
                lambda pairs, d: (
                    f"It is accurate, but its AUC is {auc(*pairs.T):.3g}. An AUC of 0 has every "
                    "pair in the wrong order, with no tie."
                ),
                lambda d: [(1, 0.2)] + [(0, 0.2)] * 9,
            ),
        ],
    ),
]
