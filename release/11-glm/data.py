"""Simulated orders and rolls of fabric, and the numbers of the quiz."""

import numpy as np
import pandas as pd
from scipy.special import expit

import linlab


def orders(rng: np.random.RandomState, n: int, slope: float) -> pd.DataFrame:
    route = rng.randint(3, size=n)
    distance = 10 * (rng.randint(10, 160, n) + np.array([20, 0, 50])[route])
    late = rng.rand(n) < expit(-1.5 + slope * (distance - 1000) + np.array([0, 0.2, 1.2])[route])
    return pd.DataFrame(
        {
            "distance": distance,
            "route": np.array(["rail", "road", "sea"])[route],
            "status": np.where(late, "late", "on time"),
        }
    )


def fabric_rolls(rng: np.random.RandomState) -> pd.DataFrame:
    new = rng.permutation(np.arange(48) < 20)
    metres = rng.uniform(30, 90, 48) * np.where(new, 1.7, 1)
    flaws = rng.poisson(0.16 * metres * rng.gamma(3, 1 / 3, 48))
    # Stretch the new mill's rolls until it is about three Poisson standard errors ahead.
    counts = np.array([flaws[~new].sum(), flaws[new].sum()])
    ratio = np.exp(-rng.uniform(2.5, 3.1) * np.sqrt((1 / counts).sum()))
    metres[new] *= counts[1] / counts[0] * metres[~new].sum() / metres[new].sum() / ratio
    mill = np.where(new, "new", "current")
    return pd.DataFrame({"mill": mill, "metres": metres.round().astype(int), "flaws": flaws})


def generate(rng: np.random.RandomState) -> dict:
    quiz = {
        "b0": rng.randint(31, 40) / 10,
        "b1": rng.randint(3, 6) / 10,
        "stops": rng.randint(2, 6),
        "risk": float(rng.choice([0.1, 0.15, 0.2, 0.3])),
        "ratio": float(rng.choice([1.5, 2.5, 3])),
        "reject": 50 * rng.randint(2, 6),
        "accept": 100 * rng.randint(7, 15),
    }
    slope = rng.uniform(0.0011, 0.0016)
    return {
        "quiz": quiz,
        "past": orders(rng, 400, slope),
        "recent": orders(rng, 200, slope),
        "rolls": fabric_rolls(rng),
    }


def overdispersion_matters(data) -> bool:
    fit = linlab.glm("flaws ~ mill + offset(np.log(metres))", data.rolls, "poisson")
    z, new = fit.z["mill[new]"], data.rolls["mill"].to_numpy() == "new"
    flaws = data.rolls["flaws"].to_numpy()
    looks_worse = flaws[new].mean() > 1.1 * flaws[~new].mean()
    return z < -2.3 and z / np.sqrt(fit.dispersion) > -1.7 and looks_worse


def costs_beat_accuracy(data) -> bool:
    fit = linlab.glm("I(status == 'late') ~ distance + route", data.past, "binomial")
    late, scores = data.recent["status"].to_numpy() == "late", np.asarray(fit.predict(data.recent))
    half, fifth = (linlab.confusion(late, scores, threshold) for threshold in (0.5, 0.2))
    return (
        np.abs(scores[:, None] - [0.5, 0.2]).min() > 2e-4
        and half.accuracy > fifth.accuracy + 0.03
        and half.fp + 4 * half.fn > 1.1 * (fifth.fp + 4 * fifth.fn)
        and fit.z["distance"] > 3
        and fit.z["route[sea]"] > 2.5
    )


FEATURES = {
    "the new mill looks worse a roll, better a metre, and level once corrected": (
        overdispersion_matters
    ),
    "a threshold of 0.5 is more accurate but dearer, with no score on the edge": (
        costs_beat_accuracy
    ),
}
