"""Simulated days in a warehouse, and the numbers of the quiz."""

import numpy as np
import pandas as pd

import linlab

SIGNALS = [f"s{number}" for number in range(1, 13)]


def generate(rng: np.random.RandomState) -> dict:
    n, n_later = rng.randint(26, 33), 60
    lines = rng.uniform(400, 1400, n + n_later).round()
    pallets = (20 + 0.04 * lines + rng.uniform(-22, 22, len(lines))).round()
    hours = rng.uniform(10, 20) + rng.uniform(0.03, 0.04) * lines + rng.uniform(0.3, 0.45) * pallets
    hours = (hours + rng.normal(0, rng.uniform(7, 9), len(lines))).round(1)
    signals = rng.normal(100, 10, (len(lines), len(SIGNALS))).round(1)  # pure noise
    days = pd.DataFrame(
        np.column_stack([hours, lines, pallets, signals]),
        columns=["hours", "lines", "pallets", *SIGNALS],
    )
    quiz = {
        "ess": 30 * rng.randint(11, 20),
        "rss": 20 * rng.randint(7, 15),
        "n": rng.choice([21, 26, 41]),
        "p": rng.choice([3, 5, 6]),
    }
    return {
        "history": days.iloc[:n],
        "later": days.iloc[n:],
        "trial": crowding(rng, np.linspace(50, 98, 13)),
        "retrial": crowding(rng, rng.uniform(50, 98, 40).round()),
        "quiz": quiz,
    }


def crowding(rng: np.random.RandomState, fill: np.ndarray) -> pd.DataFrame:
    seconds = 60 + 45 * np.exp((fill - 98) / 11) + rng.normal(0, 4, len(fill))
    return pd.DataFrame({"fill": fill, "seconds": seconds.round(1)})


def consultant_overfits(data) -> bool:
    past, later = data.history.to_numpy(), data.later.to_numpy()
    own, rival = (linlab.ols(past[:, 1:end], past[:, 0]) for end in (3, None))
    if rival.adj_r2 < own.adj_r2 + 0.005:
        return False
    own_miss, rival_miss = (
        np.linalg.norm(later[:, 0] - fit.predict(later[:, 1 : fit.df_model + 1]))
        for fit in (own, rival)
    )
    return rival_miss > 1.15 * own_miss


def signals_are_idle(data) -> bool:
    past = data.history.to_numpy()
    return 0.15 < linlab.ols(past[:, 3:], past[:, 0]).f_p < 0.95


def one_degree_wins(data) -> bool:
    (fill, seconds), (new_fill, new_seconds) = data.trial.to_numpy().T, data.retrial.to_numpy().T
    powers, new_powers = (np.vander(x - 74, 7, increasing=True) for x in (fill, new_fill))
    misses = [
        np.linalg.norm(
            new_seconds - linlab.ols(powers[:, 1:end], seconds).predict(new_powers[:, 1:end])
        )
        for end in range(2, 8)
    ]
    best, runner_up = np.sort(misses)[:2]
    return runner_up > 1.005 * best and 0 < np.argmin(misses) < 5


FEATURES = {
    "the consultant wins on adjusted R² and clearly loses on later days": consultant_overfits,
    "the signals alone are far from significant": signals_are_idle,
    "one degree predicts best, and is neither the lowest nor the highest": one_degree_wins,
}
