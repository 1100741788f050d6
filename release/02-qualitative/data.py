"""Simulated deliveries of glassware by four carriers, and the numbers of the quiz."""

import numpy as np
import pandas as pd

import linlab

CARRIERS = ["Albatross", "Badger", "Condor", "Dingo"]
STATES = ["intact", "scuffed", "broken"]
DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri"]


def generate(rng: np.random.RandomState) -> dict:
    sizes = rng.permutation([58, 70, 84, 100]) + rng.randint(-4, 5, 4)
    carrier = np.repeat(np.arange(4), sizes)
    n = len(carrier)
    rough = carrier == rng.randint(4)
    state = np.where(
        rough, rng.choice(3, n, p=[0.45, 0.27, 0.28]), rng.choice(3, n, p=[0.73, 0.19, 0.08])
    )
    hours = 40 + rng.permutation([-3, -1, 1, 3])[carrier] + rng.normal(0, 5, n)
    stuck = rng.randint(n)
    hours[stuck] = 40 + rng.uniform(21, 25)
    order = rng.permutation(n)
    deliveries = pd.DataFrame(
        {
            "carrier": np.array(CARRIERS)[carrier[order]],
            "day": rng.choice(DAYS, n),
            "state": np.array(STATES)[state[order]],
            "hours": hours[order].round(1),
        }
    )
    quiz = {
        "n": 200,
        "row_total": 10 * rng.randint(4, 9),
        "column_total": int(rng.choice([20, 30, 50, 60])),
        "shape": (rng.randint(4, 8), rng.randint(3, 6)),
        "groups": rng.randint(3, 6),
        "between": 12 * rng.randint(3, 9),
        "within": 60 * rng.randint(3, 6),
    }
    quiz["values"] = quiz["groups"] + int(rng.choice([20, 30, 60]))
    return {
        "quiz": quiz,
        "deliveries": deliveries,
        "watched_carrier": CARRIERS[carrier[stuck]],
        "trial_size": 10 * rng.randint(4, 10),
    }


def one_telling_cell(data) -> bool:
    table = linlab.contingency(data.deliveries["carrier"], data.deliveries["state"])
    test = linlab.chi2_test(table.to_numpy())
    runner_up, largest = np.sort(test.contributions, axis=None)[-2:]
    return test.expected.min() > 5 and test.p < 0.01 and largest > 1.2 * runner_up


def sure_but_modest(data) -> bool:
    hours = data.deliveries["hours"].to_numpy()
    carriers = linlab.anova_oneway(hours, data.deliveries["carrier"])
    days = linlab.anova_oneway(hours, data.deliveries["day"])
    return carriers.p < 1e-4 and carriers.eta2 < 0.25 and days.p > 0.15


def whisker_is_clear(data) -> bool:
    deliveries = data.deliveries
    hours = deliveries["hours"].to_numpy()[deliveries["carrier"] == data.watched_carrier]
    first, third = np.quantile(hours, [0.25, 0.75])
    beyond = hours - (third + 1.5 * (third - first))
    return beyond.max() > 0 and np.abs(beyond).min() > 0.5


FEATURES = {
    "the watched carrier has a delivery past its whisker, none at the limit": whisker_is_clear,
    "the carrier surely matters to the time but explains little; the day does not": sure_but_modest,
    "damage depends on the carrier, and one cell clearly contributes most": one_telling_cell,
}
