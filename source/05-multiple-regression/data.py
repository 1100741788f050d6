"""Simulated quotes for machined parts, and the numbers of the quiz."""

import numpy as np
import pandas as pd

import linlab


def generate(rng: np.random.RandomState) -> dict:
    n = rng.randint(40, 56)
    mass = rng.uniform(0.5, 6, n).round(1)
    machining = (4 * mass + rng.uniform(8, 50, n)).round()
    lead = (6 + 0.45 * machining + rng.uniform(-7, 7, n)).round()  # hard parts are ordered early
    distance = 10 * rng.randint(3, 90, n)
    price = (
        rng.uniform(18, 30)
        + rng.uniform(3.5, 6) * mass
        + rng.uniform(1.1, 1.5) * machining
        - rng.uniform(0.6, 0.9) * lead
        + rng.normal(0, rng.uniform(3.5, 5), n)
    )
    quotes = pd.DataFrame(
        {
            "price": price.round(2),
            "mass": mass,
            "machining": machining,
            "lead": lead,
            "distance": distance,
        }
    )
    new_part = {
        "mass": rng.randint(20, 45) / 10,
        "machining": rng.randint(36, 48),
        "lead": rng.randint(21, 29),
        "distance": 10 * rng.randint(20, 70),
    }
    quiz = {
        "b0": 2 * rng.randint(6, 13),
        "per_kg": rng.randint(3, 7),
        "per_minute": rng.choice([0.5, 1.5]),
        "heavier": rng.randint(2, 5),
        "quicker": rng.choice([5, 7, 9]),
        "n": rng.choice([20, 25, 40, 50]),
        "p": rng.randint(3, 8),
    }
    return {"quotes": quotes, "new_part": new_part, "quiz": quiz}


def lead_changes_sign(data) -> bool:
    alone, full = linlab.lm("price ~ lead", data.quotes), linlab.lm("price ~ .", data.quotes)
    return alone.t["lead"] > 3 and full.t["lead"] < -3


def distance_alone_is_idle(data) -> bool:
    p = linlab.lm("price ~ .", data.quotes).p
    return p["distance"] > 0.15 and p[["mass", "machining", "lead"]].max() < 0.005


FEATURES = {
    "the slope of lead time changes sign, and is clear both times": lead_changes_sign,
    "distance is far from significant, and the other predictors are clearly so": (
        distance_alone_is_idle
    ),
}
