"""Simulated freight invoices, and the numbers of the quiz."""

import numpy as np
import pandas as pd

import linlab


def generate(rng: np.random.RandomState) -> dict:
    n = rng.randint(32, 46)
    weight = rng.uniform(20, 480, n).round()
    fee, rate = rng.uniform(25, 60), rng.uniform(0.35, 0.8)
    cost = fee + rate * weight + rng.normal(0, rng.uniform(11, 17), n)
    cost[rng.randint(n)] += rng.uniform(55, 75)  # the carrier's overcharge
    heavy = np.flatnonzero(weight >= np.quantile(weight, 0.8))
    cost[rng.choice(heavy)] -= rng.uniform(80, 95)  # and a larger slip the other way
    numbers = [f"F{number}" for number in np.sort(rng.choice(900, n, replace=False) + 100)]
    invoices = pd.DataFrame(
        {"weight": weight, "cost": cost.round(2)}, index=pd.Index(numbers, name="invoice")
    )
    quiz = {
        "b0": rng.randint(3, 9),
        "b1": rng.choice([1.5, 2.5, 3.5]),
        "x": rng.randint(9, 17),
        "y": rng.randint(18, 60),
        "residuals": [int(e) for e in rng.choice([-6, -5, -3, -2, 1, 2, 4, 7], 4, replace=False)],
    }
    return {"invoices": invoices, "quiz": quiz, "new_weight": 10 * rng.randint(15, 40)}


def one_overcharge(data) -> bool:
    weight, cost = data.invoices["weight"], data.invoices["cost"]
    residuals = linlab.ols(weight, cost).residuals
    runner_up, largest = np.sort(residuals)[-2:]
    obvious = {cost.argmax(), (cost / weight).argmax(), residuals.argmin()}
    return -residuals.min() > largest > runner_up + 10 and len(obvious | {residuals.argmax()}) == 4


def quiz_has_signs(data) -> bool:
    quiz = data.quiz
    return abs(quiz["y"] - quiz["b0"] - quiz["b1"] * quiz["x"]) >= 2 and sum(quiz["residuals"]) != 0


FEATURES = {
    "one invoice is the most overcharged, but not the dearest or furthest out": one_overcharge,
    "no answer of the quiz is zero": quiz_has_signs,
}
