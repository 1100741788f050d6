"""Simulated crush tests, deliveries and print runs, and the numbers of the quiz."""

import numpy as np
import pandas as pd

import linlab

SUPPLIERS = np.array(["Alder", "Birch", "Cedar"])


def crush_tests(rng: np.random.RandomState) -> pd.DataFrame:
    # The cells run Alder dry, Alder humid, Birch dry, and so on.
    sizes = rng.randint([12, 4, 7, 7, 4, 12], [15, 7, 10, 10, 7, 15])
    means = rng.uniform([415, 350, 435, 315, 385, 355], [430, 365, 450, 330, 400, 370])
    cell = rng.permutation(np.repeat(np.arange(6), sizes))
    return pd.DataFrame(
        {
            "supplier": SUPPLIERS[cell // 2],
            "storage": np.array(["dry", "humid"])[cell % 2],
            "strength": rng.normal(means[cell], 18).round(),
        }
    )


def past_deliveries(rng: np.random.RandomState) -> pd.DataFrame:
    role = rng.permutation(np.repeat([0, 1, 2], rng.randint(14, 25, 3)))
    pallets = rng.randint(2, 17, len(role)) + 5 * role
    days = 6 + rng.uniform(0.55, 0.7) * pallets - 1.4 * role + rng.normal(0, 1, len(role))
    supplier = rng.permutation(SUPPLIERS)[role]
    return pd.DataFrame(
        {"supplier": supplier, "pallets": pallets, "days": days.round().astype(int)}
    )


def past_print_runs(rng: np.random.RandomState) -> pd.DataFrame:
    flexo = rng.permutation(np.arange(36) % 2)
    quantity = 50 * rng.randint(6, 100, 36)
    fixed, rate = rng.uniform([40, 480], [80, 640]), rng.uniform([0.3, 0.08], [0.36, 0.13])
    cost = fixed[flexo] + rate[flexo] * quantity + rng.normal(0, 30, 36)
    process = np.array(["digital", "flexo"])[flexo]
    return pd.DataFrame({"process": process, "quantity": quantity, "cost": cost.round(2)})


def generate(rng: np.random.RandomState) -> dict:
    quiz = {
        "suppliers": rng.randint(5, 9),
        "plants": rng.randint(3, 5),
        "price": [rng.randint(30, 60), rng.randint(2, 5), rng.randint(9, 16)],
        "cost": [
            10 * rng.randint(4, 9),
            rng.randint(4, 7),
            10 * rng.randint(11, 19),
            rng.randint(1, 4) / 2 + 1.5,
        ],
    }
    return {
        "quiz": quiz,
        "cartons": crush_tests(rng),
        "deliveries": past_deliveries(rng),
        "print_runs": past_print_runs(rng),
    }


def ranking_reverses(data) -> bool:
    raw, adjusted = (
        np.append(0, linlab.lm(formula, data.deliveries).coef.to_numpy()[-2:])
        for formula in ("days ~ supplier", "days ~ pallets + supplier")
    )
    leads = [np.diff(np.sort(days))[0] for days in (raw, adjusted)]
    return raw.argmin() != adjusted.argmin() and min(leads) > 0.4


def humidity_interacts(data) -> bool:
    crossed = linlab.lm("strength ~ supplier * storage", data.cartons)
    additive = crossed.submodel(["supplier", "storage"])
    first = crossed.submodel(["supplier"]).ess
    second = crossed.submodel(["storage"]).rss - additive.rss
    return linlab.compare(additive, crossed).p < 0.002 and first > 2 * second


FEATURES = {
    "allowing for the size of orders clearly changes the quickest supplier": ranking_reverses,
    "supplier and storage interact, and the order of terms matters": humidity_interacts,
}
