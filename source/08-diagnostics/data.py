"""Simulated parts, orders and workshop logs, and the numbers of the quiz."""

import numpy as np
import pandas as pd
from scipy import special

import linlab

BATCHES = 100
FAULTS = ["curvature", "unequal variance", "skewed errors", "correlated errors"]


def machined_parts(rng: np.random.RandomState) -> pd.DataFrame:
    n = rng.randint(34, 41)
    mass, hours, z = rng.uniform(1, 12, n), rng.uniform(0.5, 4, n), rng.randn(n).clip(-2, 2)
    odd = rng.choice(np.arange(5, n), 3, replace=False)
    mass[odd] = rng.uniform([5.5, 31, 5], [7.5, 36, 8])
    hours[odd] = rng.uniform([2, 2, 6.8], [2.5, 2.6, 7.4])
    z[odd] = rng.uniform([-6.8, -0.3, 5.4], [-6.2, 0.3, 5.9])
    price = rng.uniform(15, 30) + rng.uniform(3, 6) * mass + rng.uniform(40, 60) * hours + 8 * z
    numbers = [f"P{number}" for number in np.sort(rng.choice(900, n, replace=False) + 100)]
    columns = {"mass": mass.round(1), "hours": hours.round(1), "price": price.round(2)}
    return pd.DataFrame(columns, index=pd.Index(numbers, name="part"))


def casting_orders(rng: np.random.RandomState) -> pd.DataFrame:
    quantity = np.exp(rng.uniform(np.log(40), np.log(1500), 90)).round().astype(int)
    cost = rng.uniform(30, 50) * quantity ** rng.uniform(0.7, 0.85) * rng.lognormal(0, 0.2, 90)
    return pd.DataFrame({"quantity": quantity, "cost": cost.round(2)})


def workshop_log(rng: np.random.RandomState, fault: str) -> pd.DataFrame:
    pieces = rng.randint(20, 201, BATCHES)
    u = (pieces - 110) / 90
    # Shuffled quantiles, so that no workshop's errors look non-Gaussian by accident.
    levels = (rng.permutation(BATCHES) + 0.5) / BATCHES
    z = special.ndtri(levels)
    if fault == "curvature":
        z = 0.6 * z + 3 * (u**2 - 1 / 3)
    elif fault == "unequal variance":
        z *= 1 + 0.9 * u
    elif fault == "skewed errors":
        z = -np.log(levels) - 1
    else:
        for i in range(1, BATCHES):
            z[i] = 0.85 * z[i - 1] + 0.5 * z[i]
    return pd.DataFrame({"pieces": pieces, "hours": (8 + 0.15 * pieces + 2 * z).round(1)})


def generate(rng: np.random.RandomState) -> dict:
    planted = [FAULTS[i] for i in rng.permutation(4)]
    quiz = {
        "n": int(rng.choice([20, 25, 40, 50])),
        "p": rng.randint(3, 7),
        "e": int(rng.choice([-9, -6, 6, 9, 12])),
        "h": float(rng.choice([0.36, 0.64, 0.75, 0.84])),
        "sigma": int(rng.choice([4, 5, 8])),
        "slope": rng.randint(6, 13) / 100,
    }
    return {
        "quiz": quiz,
        "parts": machined_parts(rng),
        "orders": casting_orders(rng),
        "workshops": {
            name: workshop_log(rng, fault) for name, fault in zip("ABCD", planted, strict=True)
        },
    }


def symptoms(log: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Which of the FAULTS a log shows beyond doubt, and which it so much as suggests."""
    pieces = log["pieces"].to_numpy()
    line = linlab.ols(pieces, log["hours"].to_numpy())
    z = line.residuals / line.sigma
    sizes = np.array(
        [
            linlab.correlation((pieces - pieces.mean()) ** 2, z) ** 2,
            linlab.correlation(pieces, z**2) ** 2,
            np.mean(z**3),
            linlab.correlation(z[1:], z[:-1]),
        ]
    )
    return sizes > [0.4, 0.13, 1.2, 0.6], np.abs(sizes) > [0.08, 0.05, 0.8, 0.25]


def one_fault_each(data) -> bool:
    plain, suggested = zip(*map(symptoms, data.workshops.values()), strict=True)
    one_each = (np.sum(plain, axis=0) == 1).all() and (np.sum(plain, axis=1) == 1).all()
    return one_each and np.array_equal(plain, suggested)


def three_suspects(data) -> bool:
    table = data.parts.to_numpy()
    fit = linlab.ols(table[:, :2], table[:, 2])
    measures = np.array([np.abs(fit.studentized), fit.leverage, fit.cooks])
    runner_up, largest = np.sort(measures)[:, -2:].T
    outlier, heavy, influential = measures.argmax(axis=1)
    return (
        len({outlier, heavy, influential}) == 3
        and (largest > 1.2 * runner_up).all()
        and fit.cooks[influential] > 1.1
        and max(fit.cooks[outlier], fit.cooks[heavy]) < 0.4
        and abs(fit.studentized[heavy]) < 1
    )


def logarithms_help(data) -> bool:
    table = data.orders.to_numpy().T
    before, after = (linlab.breusch_pagan(linlab.ols(*t)).p for t in (table, np.log(table)))
    return before < 0.005 and after > 0.12


FEATURES = {
    "logarithms remove a clear funnel from the orders": logarithms_help,
    "the outlier, the high leverage and the influence are three different parts": three_suspects,
    "each workshop plainly has one fault, and no other": one_fault_each,
}
