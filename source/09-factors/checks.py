"""The checks of worksheet 09."""

from functools import lru_cache

import numpy as np
import pandas as pd

import linlab
from linlab.checking import Analyse, Condition, Construct, Implement, Mistake
from linlab.stats import laws

LESSON = "09-factors"
SUPPLIERS = ["Alder", "Birch", "Cedar"]
RULES = {
    "barred": ("pandas.get_dummies", "formulaic", "patsy"),
    "allowed": ("numpy.linalg.lstsq", "scipy.linalg.lstsq"),
}


def factor(rng, count=None, least=2):
    """Labels, and levels whose reference is not the first in the alphabet."""
    names = ["air", "barge", "rail", "road", "sea"]
    levels = [names[i] for i in np.sort(rng.choice(5, count or rng.randint(3, 5), replace=False))]
    levels = levels[::-1] if rng.rand() < 0.5 else levels[-1:] + levels[:-1]
    sizes = rng.randint(least, least + 3, len(levels))
    return rng.permutation(np.repeat(levels, sizes)), levels


def five_levels(rng):
    """The levels follow neither the alphabet nor the rows, and some names begin alike."""
    levels = ["rail", "sea", "air", "sea and air", "road"]
    return np.array([*levels[::-1], *rng.permutation(2 * levels)]), levels


def with_x(rng, count=None, least=3):
    labels, levels = five_levels(rng) if count == 5 else factor(rng, count, least)
    return (rng.permutation(150)[: len(labels)] + 10) / 10, labels, levels


def with_y(rng, count=None, least=3, gap=3):
    x, labels, levels = with_x(rng, count, least)
    y = 5 + 1.5 * x + gap * codes(labels, levels) + rng.normal(0, 2, len(x))
    return x, y.round(1), labels, levels


def around_zero(x, *others):
    return (x - x.mean() - 0.5).round(1), *others


def idle_factor(rng):
    while not 0.6 < ancova(*(sample := with_y(rng, gap=0)))[1] < 0.95:
        pass
    return sample


def codes(labels, levels):
    return np.array([levels.index(label) for label in labels.tolist()])


def every_indicator(labels, levels):
    return np.eye(len(levels))[codes(labels, levels)]


def indicators(labels, levels):
    return every_indicator(labels, levels)[:, 1:]


def separate_lines(x, labels, levels):
    columns = indicators(labels, levels)
    return np.column_stack([np.ones(len(x)), x, columns, x[:, None] * columns])


def parallel_fits(x, y, labels, levels):
    return linlab.ols(x, y), linlab.ols(np.column_stack([x, indicators(labels, levels)]), y)


def f_and_p(test):
    return test.f, test.p


def ancova(x, y, labels, levels):
    return f_and_p(linlab.compare(*parallel_fits(x, y, labels, levels)))


def miscounted(added=0, left=0):
    """The test with the wrong number of added columns or of residual degrees of freedom."""

    def test(*sample):
        right = linlab.compare(*parallel_fits(*sample))
        df, df_resid = right.df + added, right.df_resid + left
        f = right.f * right.df / df * df_resid / right.df_resid
        return f, laws.f_tail(f, df, df_resid)

    return test


def with_p(p_value):
    """The right F, with a p-value worked out from it and its degrees of freedom."""

    def test(*sample):
        right = linlab.compare(*parallel_fits(*sample))
        return right.f, p_value(right.f, right.df, right.df_resid)

    return test


def over_smaller_model(*sample):
    line, parallel = parallel_fits(*sample)
    right = linlab.compare(line, parallel)
    f = right.f * parallel.rss / line.rss
    return f, laws.f_tail(f, right.df, right.df_resid)


def against_separate_lines(x, y, labels, levels):
    separate = linlab.ols(separate_lines(x, labels, levels)[:, 1:], y)
    return f_and_p(linlab.compare(linlab.ols(x, y), separate))


def report(rng, k=None, count=None):
    count = count or rng.randint(4, 6)
    gaps = rng.choice([-9.0, -7.5, -4.0, -2.5, 1.5, 3.0, 5.5, 8.0], count - 1, replace=False)
    return np.append(float(rng.randint(20, 60)), gaps), rng.randint(2, count) if k is None else k


def with_twin(rng):
    coef, k = report(rng, k=2)
    coef[-1] = coef[k]
    return coef, k


def refitted(coef, k):
    """Fit again, to two rows a level that the reported model predicts exactly."""
    columns = np.tile(np.eye(len(coef)), (2, 1))
    return linlab.ols(np.delete(columns, k, axis=1), coef[0] + columns[:, 1:] @ coef[1:]).coef


def with_entry(values, place, value):
    return np.where(np.arange(len(values)) == place, value, values)


def cell_means(rng, shape=None):
    shape = shape or rng.permutation([rng.randint(2, 4), 4])
    return rng.uniform(10, 40, shape).round(1), rng.randint(3, 9)


def whole_means(rng):
    means = 6 * rng.randint(2, 8, (2, 3))
    means[0, 0] += 1  # so that the additive table is not whole
    return means, rng.randint(3, 9)


def additive_table(rng):
    return np.add.outer(rng.randint(10, 30, 3), rng.randint(0, 9, 2)).astype(float), 4


def additive_fit(means):
    columns = [
        np.eye(size)[at.ravel(), 1:]
        for size, at in zip(means.shape, np.indices(means.shape), strict=True)
    ]
    return linlab.ols(np.hstack(columns), means.ravel())


def interaction(means, c):
    return c * additive_fit(means).rss


def rail_cost(d, used):
    """The quiz's prediction, counting only the `used` ones of its four terms."""
    return float(np.multiply(d.quiz["cost"], [1, 100, 1, -100]) @ used)


@lru_cache(maxsize=8)
def crush(d, terms="supplier * storage"):
    return linlab.lm(f"strength ~ {terms}", d.cartons)


@lru_cache(maxsize=1)
def supplier_ss(d):
    return crush(d, "supplier").ess, crush(d, "storage").rss - crush(d, "supplier + storage").rss


def cedar_interval(fit):
    return tuple(fit.confint().loc["supplier[Cedar]"])


def cedar_against(d, supplier, storage, sign="*"):
    terms = f"C(supplier, ref='{supplier}') {sign} C(storage, ref='{storage}')"
    return cedar_interval(crush(d, terms))


def unless_near(wrong, *others):
    """None if either end of a mistaken interval could be taken for another's."""
    return None if (np.abs(np.subtract(others, wrong)) < 0.2).any() else wrong


def humid_cartons_only(d):
    humid = d.cartons[d.cartons["storage"] == "humid"]
    wrong = cedar_interval(linlab.lm("strength ~ C(supplier, ref='Birch')", humid))
    return unless_near(wrong, cedar_against(d, "Birch", "humid"))


@lru_cache(maxsize=8)
def days_at(d, terms="pallets + supplier", pallets=None):
    size = d.deliveries["pallets"].mean() if pallets is None else pallets
    fit = linlab.lm(f"days ~ {terms}", d.deliveries)
    days = fit.predict({"supplier": SUPPLIERS, "pallets": [size] * 3})
    return pd.Series(np.asarray(days), SUPPLIERS)


def quickest(d):
    return days_at(d, "supplier").idxmin(), days_at(d).idxmin()


def separate_days(d):
    days = days_at(d, "pallets * supplier")
    return days if np.abs(days - days_at(d)).max() > 0.02 else None


def days_at_mean_of_means(d):
    days = days_at(d, pallets=d.deliveries.groupby("supplier")["pallets"].mean().mean())
    apart = all(
        np.abs(days - other).max() > 0.02
        for other in (days_at(d), days_at(d, "pallets * supplier"))
    )
    return days if apart else None


@lru_cache(maxsize=1)
def printing(d):
    return linlab.lm("cost ~ quantity * process", d.print_runs)


def printing_lines(d):
    """Digital's and flexo's (slope, fixed cost)."""
    ends = {"quantity": [0, 1, 0, 1], "process": ["digital", "digital", "flexo", "flexo"]}
    costs = np.reshape(np.asarray(printing(d).predict(ends)), (2, 2))
    return [np.array([one - none, none]) for none, one in costs]


def crossing(line, other):
    return float(np.roots(line - other)[0])


def differences_as_flexo(d):
    digital, flexo = printing_lines(d)
    return crossing(digital, flexo - digital)


EXERCISES = [
    Analyse(
        "quiz_coefficients",
        section="Interaction",
        expected=lambda d: d.quiz["suppliers"] * d.quiz["plants"] + 1,
        hints=["Count the columns of each term: the ones, weight, supplier, plant, the products."],
        mistakes=[
            Mistake(
                "left out the interaction",
                lambda d: d.quiz["suppliers"] + d.quiz["plants"],
                "That counts `supplier + plant`. The star adds the products of their indicators.",
            ),
            Mistake(
                "gave every level an indicator",
                lambda d: (d.quiz["suppliers"] + 1) * (d.quiz["plants"] + 1) + 1,
                "A reference level has no indicator, and so no products either.",
            ),
            Mistake(
                "missed one coefficient",
                lambda d: d.quiz["suppliers"] * d.quiz["plants"],
                "That is one for each cell. Have you counted both the intercept and the weight?",
            ),
            Mistake(
                "left out the main effects",
                lambda d: (d.quiz["suppliers"] - 1) * (d.quiz["plants"] - 1) + 2,
                "That counts the products alone. The star brings in `supplier` and `plant` as "
                "well.",
            ),
        ],
    ),
    Analyse(
        "quiz_reference",
        section="Indicators and the reference level",
        expected=lambda d: d.quiz["price"][1] - d.quiz["price"][2],
        hints=["Work out the mean prices of B and of C. A new reference does not change them."],
        mistakes=[
            Mistake(
                "kept the old coefficient",
                lambda d: d.quiz["price"][1],
                "That compares B with A. The coefficient now compares it with C.",
            ),
            Mistake(
                "took the reference minus the level",
                lambda d: d.quiz["price"][2] - d.quiz["price"][1],
                "Check the sign. Is B dearer than the new reference, or cheaper?",
            ),
            Mistake(
                "gave the mean of the level",
                lambda d: d.quiz["price"][0] + d.quiz["price"][1],
                "That is B's mean price. Its coefficient is a difference from the reference.",
            ),
        ],
    ),
    Analyse(
        "quiz_rail",
        section="A factor and a number",
        expected=lambda d: rail_cost(d, [1, 1, 1, 1]),
        hints=["For rail, `mode[rail]` is 1. The last column is the product of `km` and that."],
        mistakes=[
            Mistake(
                "left out the interaction",
                lambda d: rail_cost(d, [1, 1, 1, 0]),
                "You charged rail at the road's rate. The last term changes the slope.",
            ),
            Mistake(
                "did not multiply the interaction by x",
                lambda d: rail_cost(d, [1, 1, 1, 0.01]),
                "The last column is not 1: it is the distance times the indicator.",
            ),
            Mistake(
                "left out the indicator",
                lambda d: rail_cost(d, [1, 1, 0, 1]),
                "The slope is right, but rail has its own intercept too.",
            ),
            Mistake(
                "lost the minus sign",
                lambda d: rail_cost(d, [1, 1, 1, -1]),
                "The last term is subtracted: rail costs less for each kilometre.",
            ),
            Mistake(
                "gave the cost by road",
                lambda d: rail_cost(d, [1, 1, 0, 0]) if rail_cost(d, [0, 0, 1, 1]) else None,
                "That is the cost by road, where `mode[rail]` is 0.",
            ),
        ],
    ),
    Implement(
        "indicator_columns",
        section="Indicators and the reference level",
        draw=factor,
        expected=indicators,
        edges={
            "there are two levels": lambda rng: factor(rng, count=2),
            "there are five levels, in no particular order": five_levels,
        },
        **RULES,
        hints=[
            '`labels == "rail"` is an array of True and False, which count as 1 and 0.',
            "Make one such array for each level that needs one, then use `np.column_stack`.",
        ],
        mistakes=[
            Mistake(
                "gave every level an indicator",
                every_indicator,
                "These add up to the intercept's column of ones. One level must go without.",
            ),
            Mistake(
                "dropped the last level",
                lambda labels, levels: every_indicator(labels, levels)[:, :-1],
                "That makes the last level the reference. It should be the first of `levels`.",
            ),
            Mistake(
                "sorted the levels",
                lambda labels, levels: indicators(labels, sorted(levels)),
                "Your levels are in alphabetical order, as from `np.unique`. Follow `levels`.",
            ),
            Mistake(
                "put the indicators in rows",
                lambda labels, levels: indicators(labels, levels).T,
                "The array is on its side. Each indicator is a column, with a row for each label.",
            ),
            Mistake(
                "sorted the columns",
                lambda labels, levels: indicators(labels, [levels[0], *sorted(levels[1:])]),
                "The reference is right, but the columns are in alphabetical order. Keep the "
                "order of `levels`.",
            ),
        ],
    ),
    Implement(
        "separate_lines_design",
        points=2,
        section="A factor and a number",
        draw=with_x,
        expected=separate_lines,
        edges={
            "there are two levels": lambda rng: with_x(rng, count=2),
            "there are five levels, in no particular order": lambda rng: with_x(rng, count=5),
            "`x` has negative values": lambda rng: around_zero(*with_x(rng)),
        },
        **RULES,
        hints=[
            "$K$ lines need $2K$ columns. `np.column_stack` takes both vectors and matrices.",
            "`x[:, None] * D` multiplies every column of a matrix `D` by `x`.",
        ],
        mistakes=[
            Mistake(
                "left out the interaction",
                lambda x, labels, levels: separate_lines(x, labels, levels)[:, : len(levels) + 1],
                "Those are parallel lines. Each level but the reference needs a change of slope.",
            ),
            Mistake(
                "left out the ones",
                lambda *sample: separate_lines(*sample)[:, 1:],
                "The whole design matrix starts with the intercept's column of ones.",
            ),
            Mistake(
                "left out the main effect",
                lambda x, labels, levels: np.delete(
                    separate_lines(x, labels, levels), range(2, len(levels) + 1), axis=1
                ),
                "These lines all meet at $x = 0$. Keep the indicators beside their products.",
            ),
            Mistake(
                "put the indicators before x",
                lambda x, labels, levels: separate_lines(x, labels, levels)[
                    :, np.r_[0, 2 : len(levels) + 1, 1, len(levels) + 1 : 2 * len(levels)]
                ],
                "The columns are right, but `x` comes before the indicators.",
            ),
        ],
    ),
    Implement(
        "ancova_test",
        points=3,
        section="One-way ANOVA is a regression",
        draw=with_y,
        expected=ancova,
        edges={
            "there are two levels": lambda rng: with_y(rng, count=2),
            "the p-value is tiny": lambda rng: with_y(rng, least=7, gap=40),
            "there are five levels": lambda rng: with_y(rng, count=5),
            "`x` has negative values": lambda rng: around_zero(*with_y(rng)),
            "$F$ is below 1": idle_factor,
        },
        atol=0,
        **RULES,
        hints=[
            "Build two design matrices, both with the ones and `x`, and give each to `rss_of`.",
            "The degrees of freedom are the number of added columns, and the rows minus the "
            "columns of the larger matrix. `stats.f.sf` takes them in that order.",
        ],
        mistakes=[
            Mistake(
                "ignored the covariate",
                lambda x, y, labels, levels: f_and_p(linlab.anova_oneway(y, labels)),
                "That is the one-way test. To compare at equal `x`, keep it in both models.",
            ),
            Mistake(
                "counted K added columns",
                miscounted(added=1),
                "The factor adds fewer columns than it has levels.",
            ),
            Mistake(
                "used n − K residual degrees of freedom",
                miscounted(left=1),
                "One residual degree of freedom too many: the common slope was estimated too.",
            ),
            Mistake(
                "tested against separate lines",
                against_separate_lines,
                "Your larger model has separate slopes. Parallel lines have no products.",
            ),
            Mistake(
                "computed the tail as 1 − cdf",
                lambda *sample: (ancova(*sample)[0], 1 - (1 - ancova(*sample)[1])),
                "`1 - cdf` rounds a tiny p-value to 0. `stats.f.sf` keeps its digits.",
            ),
            Mistake(
                "counted the intercept twice",
                miscounted(left=-1),
                "One residual degree of freedom too few: `X.shape[1]` already counts the ones.",
            ),
            Mistake(
                "kept the single line's degrees of freedom",
                lambda x, y, labels, levels: miscounted(left=len(levels) - 1)(x, y, labels, levels),
                "$n - 2$ belongs to the single line. Below the fraction, everything comes from "
                "the larger model.",
            ),
            Mistake(
                "divided by the smaller model's RSS",
                over_smaller_model,
                r"The denominator estimates $\sigma^2$, so it takes the RSS *with* the factor.",
            ),
            Mistake(
                "swapped the degrees of freedom",
                with_p(lambda f, df, df_resid: laws.f_tail(f, df_resid, df)),
                "$F$ is right. Its law takes the number of added columns first.",
            ),
            Mistake(
                "took the lower tail",
                with_p(lambda *law: 1 - laws.f_tail(*law)),
                "$F$ is right. Large values speak for the factor, so the p-value is the upper "
                "tail.",
            ),
        ],
    ),
    Implement(
        "change_reference",
        points=2,
        section="Indicators and the reference level",
        draw=report,
        expected=refitted,
        edges={
            "`k` is 0": lambda rng: report(rng, k=0),
            "there are two levels": lambda rng: report(rng, k=1, count=2),
            "`k` is in the middle of six levels": lambda rng: report(rng, k=3, count=6),
            "another level has the same mean as level `k`": with_twin,
            "the means are negative": lambda rng: (-report(rng)[0], 1),
        },
        **RULES,
        hints=[
            "Go through the $K$ group means, which no choice of reference can change.",
            "`np.delete(array, k)` is the array without entry `k`.",
        ],
        mistakes=[
            Mistake(
                "kept the old intercept",
                lambda coef, k: with_entry(refitted(coef, k), 0, coef[0]),
                "The differences are right. The intercept is the mean of the *new* reference.",
            ),
            Mistake(
                "took the reference minus each level",
                lambda coef, k: with_entry(-refitted(coef, k), 0, refitted(coef, k)[0]),
                "The signs are reversed. A level above the reference has a positive coefficient.",
            ),
            Mistake(
                "treated the intercept as a difference",
                lambda coef, k: with_entry(refitted(coef, k), 1, coef[0] - coef[k]),
                "Level 0's coefficient is off. `coef[0]` is its mean; its difference from the old "
                "reference, itself, is zero.",
            ),
            Mistake(
                "returned the means of the levels",
                lambda coef, k: with_entry(
                    refitted(coef, k) + refitted(coef, k)[0], 0, refitted(coef, k)[0]
                ),
                "Those are the means of the levels. All but the first should be differences "
                "from the new reference.",
            ),
            Mistake(
                "put the old reference in the place of the new",
                lambda coef, k: (
                    refitted(coef, k)[np.r_[0, 2 : k + 1, 1, k + 1 : len(coef)]] if k else None
                ),
                "The values are right. Keep the levels in their order, so that level 0 follows "
                "the intercept.",
            ),
        ],
    ),
    Implement(
        "interaction_ss",
        points=2,
        section="Two-way ANOVA",
        draw=cell_means,
        expected=interaction,
        edges={
            "the table is square": lambda rng: cell_means(rng, (3, 3)),
            "the table is exactly additive": additive_table,
            "the table is 5 × 4": lambda rng: cell_means(rng, (5, 4)),
            "the means are integers": whole_means,
        },
        **RULES,
        hints=[
            "In a balanced design, the means of rows and columns come straight from `means`.",
            "`means.mean(axis=1, keepdims=True)` is a column, so it subtracts from each row its "
            "own mean.",
        ],
        mistakes=[
            Mistake(
                "forgot the size of the cells",
                lambda means, c: interaction(means, 1),
                "A sum of squares runs over observations, and each cell stands for `c` of them.",
            ),
            Mistake(
                "gave the sum of squares between all cells",
                lambda means, c: c * additive_fit(means).tss,
                "That still holds the two main effects. Take out what rows and columns explain.",
            ),
            Mistake(
                "did not add the overall mean back",
                lambda means, c: interaction(means, c) + c * means.size * means.mean() ** 2,
                "The row's mean and the column's both hold the overall mean, so you removed it "
                "twice.",
            ),
            Mistake(
                "subtracted the overall mean",
                lambda means, c: interaction(means, c) + 4 * c * means.size * means.mean() ** 2,
                "Check the last sign. The row's mean and the column's each remove the overall "
                "mean, so it is added back once.",
            ),
        ],
    ),
    Analyse(
        "supplier_ss",
        points=2,
        section="Comparing like with like",
        expected=supplier_ss,
        hints=[
            "`fit.anova()` takes the terms in the order of the formula. Fit both orders.",
            '`.loc["supplier", "ss"]` picks one entry from the table.',
        ],
        mistakes=[
            Mistake(
                "swapped the two sums",
                lambda d: supplier_ss(d)[::-1],
                "The other way round: first the sum that ignores the storage.",
            ),
            Mistake(
                "gave the first sum twice",
                lambda d: (supplier_ss(d)[0],) * 2,
                "The order does matter here. For the second value, write `storage` first.",
            ),
            Mistake(
                "gave the mean squares",
                lambda d: tuple(ss / 2 for ss in supplier_ss(d)),
                "Those are mean squares, the column `ms`. The sums are in `ss`.",
            ),
            Mistake(
                "gave the second sum twice",
                lambda d: (supplier_ss(d)[1],) * 2,
                "`anova(type=2)` always enters a term last. For the first value, use the "
                "sequential table.",
            ),
            Mistake(
                "read the first row of both tables",
                lambda d: (supplier_ss(d)[0], crush(d, "storage").ess),
                "Your second value is the storage's. In that table, the supplier is on the "
                "second row.",
            ),
        ],
    ),
    Analyse(
        "humidity_f",
        section="Two-way ANOVA",
        expected=lambda d: linlab.compare(crush(d, "supplier + storage"), crush(d)).f,
        hints=["Which term lets the effect of one factor depend on the other?"],
        mistakes=[
            Mistake(
                "tested the main effect of storage",
                lambda d: crush(d).anova().loc["storage", "f"],
                "That tests whether storage matters on the whole, not whether it matters alike.",
            ),
            Mistake(
                "gave the overall F",
                lambda d: crush(d).f,
                "That tests all the terms at once. You need the row of one of them.",
            ),
            Mistake(
                "gave the p-value",
                lambda d: crush(d).anova().loc["supplier:storage", "p"],
                "That is the right row, but its p-value. Give the $F$ statistic.",
            ),
        ],
    ),
    Analyse(
        "humid_interval",
        points=2,
        section="Two-way ANOVA",
        expected=lambda d: cedar_against(d, "Birch", "humid"),
        decimals=1,
        hints=[
            "Choose the two reference levels so that this difference is a single coefficient.",
            "With an interaction, `supplier[Cedar]` compares Cedar with the reference supplier, "
            "in the reference storage.",
        ],
        mistakes=[
            Mistake(
                "compared the suppliers in dry storage",
                lambda d: cedar_against(d, "Birch", "dry"),
                "That is the difference after dry storage, which is still your reference.",
            ),
            Mistake(
                "compared Cedar with Alder",
                lambda d: cedar_against(d, "Alder", "humid"),
                "That compares Cedar with Alder, which is still your reference supplier.",
            ),
            Mistake(
                "used the additive model",
                lambda d: cedar_against(d, "Birch", "humid", "+"),
                "An additive model blends dry and humid into one difference. Keep the products.",
            ),
            Mistake(
                "took Birch minus Cedar",
                lambda d: tuple(-end for end in cedar_against(d, "Birch", "humid")[::-1]),
                "That is Birch's strength minus Cedar's.",
            ),
            Mistake(
                "fitted the humid cartons alone",
                humid_cartons_only,
                r"The centre is right, but $\hat\sigma$ should come from all the cartons.",
            ),
            Mistake(
                "gave the interval of the interaction",
                lambda d: tuple(
                    crush(d, "C(supplier, ref='Birch') * storage")
                    .confint()
                    .loc["supplier[Cedar]:storage[humid]"]
                ),
                "That coefficient is how much the gap *changes* from dry to humid. You want the "
                "gap itself.",
            ),
        ],
    ),
    Analyse(
        "quickest",
        points=2,
        section="Comparing like with like",
        expected=quickest,
        choices=SUPPLIERS,
        hints=[
            '`deliveries.groupby("supplier").mean()` gives the first, and shows why it is unfair.',
            "Among parallel lines, which is lowest? The reference's coefficient counts as 0.",
        ],
        mistakes=[
            Mistake(
                "did not allow for the size of orders",
                lambda d: (quickest(d)[0],) * 2,
                "That supplier gets the small orders. For the second name, hold `pallets` fixed.",
            ),
            Mistake(
                "swapped the two names",
                lambda d: quickest(d)[::-1],
                "The other way round: the plain means come first.",
            ),
        ],
    ),
    Analyse(
        "adjusted_days",
        points=2,
        section="Comparing like with like",
        expected=days_at,
        decimals=2,
        hints=["Predict the days of each supplier for one and the same order. Of what size?"],
        mistakes=[
            Mistake(
                "gave the plain means",
                lambda d: days_at(d, "supplier"),
                "Those are the plain means, each at the supplier's own mean size of order.",
            ),
            Mistake(
                "gave the intercepts",
                lambda d: days_at(d, pallets=0),
                "Those are for an order of no pallets. Use the mean size of all the orders.",
            ),
            Mistake(
                "used separate lines",
                separate_days,
                "Those come from separate lines. Parallel ones have `+` in the formula, not `*`.",
            ),
            Mistake(
                "averaged the suppliers' mean sizes",
                days_at_mean_of_means,
                "You averaged the three suppliers' mean sizes. Use the mean over all the orders.",
            ),
        ],
    ),
    Analyse(
        "break_even",
        points=2,
        section="A factor and a number",
        expected=lambda d: crossing(*printing_lines(d)),
        decimals=0,
        hints=[
            "Separate lines need the interaction of `quantity` and `process`.",
            "Write the gap between the two lines as a function of the quantity. Where is it zero?",
        ],
        mistakes=[
            Mistake(
                "lost a sign",
                lambda d: -crossing(*printing_lines(d)),
                "A quantity cannot be negative. Set the gap to zero and solve with care.",
            ),
            Mistake(
                "read differences as the second line",
                differences_as_flexo,
                "The two `flexo` coefficients are not its intercept and slope. They are already "
                "differences from digital's.",
            ),
        ],
    ),
    Construct(
        "cancelling_means",
        points=3,
        section="Two-way ANOVA",
        rows=(3, 3),
        hints=[
            "A main effect's sum of squares is zero when the means of its levels are all equal.",
            "Start with 400 in every cell. Add changes that sum to zero along each row and down "
            "each column.",
            "Multiplying the changes by $a$ multiplies your `interaction_ss` by $a^2$.",
        ],
        conditions=[
            Condition(
                "gave strengths that no carton has",
                lambda means, d: (means > 0).all(),
                "A strength is a load in kilograms, so it is positive. Adding the same amount to "
                "every cell changes no sum of squares.",
                lambda d: [(10, -10), (-10, 10), (0, 0)],
            ),
            Condition(
                "left an effect of supplier",
                lambda means, d: np.ptp(means.mean(axis=1)) < 0.02,
                "The three suppliers' means, each over dry and humid, are not equal.",
                lambda d: [(410, 410), (400, 400), (390, 390)],
            ),
            Condition(
                "left an effect of storage",
                lambda means, d: np.ptp(means.mean(axis=0)) < 0.02,
                "The suppliers are level, but the dry mean and the humid mean are not equal.",
                lambda d: [(410, 390), (420, 380), (400, 400)],
            ),
            Condition(
                "missed the size of the interaction",
                lambda means, d: abs(interaction(means, 5) - 6000) <= 1,
                lambda means, d: (
                    "Both main effects are gone. The interaction's sum of squares is "
                    f"{interaction(means, 5):,.1f}, and should be 6,000."
                ),
                lambda d: [(410, 390), (390, 410), (400, 400)],
            ),
        ],
    ),
]
