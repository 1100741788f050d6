"""Simulated orders from a packaging supplier, what people claim of them, and the quiz's numbers."""

import numpy as np
import pandas as pd

import linlab
from linlab.stats import laws

DEPARTMENTS = ["finance", "planning", "sales", "warehouse"]


def generate(rng: np.random.RandomState) -> dict:
    n = rng.randint(18, 27)
    pallets = rng.randint(4, 41, n)
    hours = rng.uniform(30, 50) + rng.uniform(1.5, 2.5) * pallets + rng.normal(0, 7, n)
    orders = pd.DataFrame({"pallets": pallets, "hours": hours.round(1)})
    fit = linlab.ols(pallets, hours.round(1))

    def rate_at(standard_errors: float) -> float:
        return round(float(fit.coef[1] + standard_errors * fit.se[1]), 2)

    # The critical values are near 2.1 at 95% and 2.85 at 99%: no figure lies close to either.
    distances = rng.permutation([0.7, 2.45, 3.6, rng.choice([1.4, 4.4])]) * rng.choice([-1, 1], 4)
    quiz = {
        "n": rng.choice([12, 14, 16, 18]),
        "slope": rng.choice([1.2, 1.8, 2.4, 3.6]),
        "sigma": rng.choice([3, 6, 9]),
        "Sxx": rng.choice([100, 225, 400]),
        "factor": rng.randint(3, 6),
    }
    quiz["t_star"] = round(laws.t_critical(0.95, quiz["n"] - 2), 2)
    report = {
        "n": rng.randint(14, 30),
        "slope": round(rng.uniform(1.2, 2.9), 2),
        "rho": round(rng.uniform(0.5, 0.8), 2),
    }
    return {
        "quiz": {name: np.asarray(value).item() for name, value in quiz.items()},
        "orders": orders,
        "contract_rate": rate_at(-rng.choice([1.2, 3.0]) - rng.uniform(-0.3, 0.3)),
        "figures": dict(zip(DEPARTMENTS, map(rate_at, distances), strict=True)),
        "next_order": rng.randint(32, 37),
        "standing_order": rng.randint(10, 15),
        "report": report,
        "strong": float(rng.choice([0.61, 0.64, 0.68, 0.72, 0.78])),
    }


def ordinary_orders(data) -> bool:
    pallets = data.orders["pallets"].to_numpy()
    fit = linlab.ols(pallets, data.orders["hours"].to_numpy())
    inside = pallets.min() < data.standing_order and data.next_order < pallets.max()
    return inside and 0.09 < fit.se[1] < 0.2 and np.abs(fit.studentized).max() < 3


def quiz_slips_differ(data) -> bool:
    slope, sigma, Sxx = (data.quiz[name] for name in ("slope", "sigma", "Sxx"))
    se = sigma / Sxx**0.5
    return not np.isclose(se, slope / np.array([se, se**2, sigma, se * Sxx])).any()


FEATURES = {
    "the quiz's standard error is not its t, right or mistaken": quiz_slips_differ,
    "the orders span both predictions, with no outlier and a useful slope": ordinary_orders,
}
