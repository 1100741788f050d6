"""Simulated lorry trips, simulated hunches about lateness, and the numbers of the quiz."""

import numpy as np
import pandas as pd

import linlab
from linlab.stats import laws

HUNCHES = [f"h{number}" for number in range(1, 31)]


def generate(rng: np.random.RandomState) -> dict:
    n = rng.randint(55, 71)
    km, stops = rng.uniform(80, 520, n).round(), rng.randint(1, 8, n)
    hours = (km / 68 + 0.45 * stops + rng.normal(0, 0.11, n)).round(1)
    pallets, cartons = rng.randint(3, 21, n), rng.randint(20, 260, n)
    tonnes = (0.5 * pallets + 0.022 * cartons + rng.normal(0, 0.55, n)).round(1)
    notice = rng.randint(1, 11, n)
    cost = 120 + 0.6 * km + 25 * hours + 14 * stops + 11 * pallets - 3.7 * notice
    trips = pd.DataFrame(
        {
            "cost": (cost + rng.normal(0, 45, n)).round(),
            "km": km,
            "stops": stops,
            "hours": hours,
            "pallets": pallets,
            "cartons": cartons,
            "tonnes": tonnes,
            "notice": notice,
        }
    )
    quiz = {
        "r2": rng.choice([0.84, 0.91, 0.96, 0.99]),
        "p": rng.randint(6, 11),
        "n": rng.choice([40, 60, 80, 120]),
        "q": rng.randint(2, 6),
        "aic": rng.randint(210, 290),
    }
    spring, autumn = lucky_seasons(rng)
    return {"trips": trips, "spring": spring, "autumn": autumn, "quiz": quiz}


def lucky_seasons(rng: np.random.RandomState) -> list[pd.DataFrame]:
    """Pure noise, drawn again until one hunch looks good in spring and ordinary in autumn."""
    while True:
        seasons = rng.normal([25] + [50] * len(HUNCHES), 8, (2, 45, 1 + len(HUNCHES))).round(1)
        r = np.array([np.corrcoef(season.T)[0, 1:] for season in seasons])
        spring, autumn = laws.t_two_sided(r * np.sqrt(43 / (1 - r**2)), 43)
        best, runner_up = np.argsort(spring)[:2]
        if spring[best] < min(0.03, 0.8 * spring[runner_up]) and autumn[best] > 0.15:
            return [pd.DataFrame(season, columns=["late", *HUNCHES]) for season in seasons]


def full_model(data):
    return linlab.lm("cost ~ .", data.trips)


def km_and_hours_hide_each_other(data) -> bool:
    return full_model(data).p[["km", "hours"]].min() > 0.07


def criteria_disagree(data) -> bool:
    subsets = linlab.best_subsets(full_model(data), keep=2)
    aic, bic = subsets["aic"].to_numpy(), subsets["bic"].to_numpy()
    margin = min(np.diff(np.sort(scores))[0] for scores in (aic, bic))
    return aic.argmin() != bic.argmin() and margin > 0.02


def two_rounds_of_elimination(data) -> bool:
    elimination = linlab.vif_elimination(full_model(data))
    rounds = elimination.trace.to_numpy()
    return elimination.dropped == ["hours", "tonnes"] and np.nanmax(rounds[1]) > 12


FEATURES = {
    "neither km nor hours is significant in the full model": km_and_hours_hide_each_other,
    "AIC and BIC choose different models, neither by a hair": criteria_disagree,
    "elimination drops hours and then tonnes, both clearly": two_rounds_of_elimination,
}
