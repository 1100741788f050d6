"""Simulated prices of injection moulds, and the numbers of the quiz."""

import numpy as np
import pandas as pd

import linlab

# For each line of a specification: its mean, its standard deviation and its decimals.
SPECIFICATION = {
    "length": (420, 70, 0),
    "width": (300, 50, 0),
    "depth": (240, 40, 0),
    "mass": (650, 110, 0),
    "clamp": (220, 35, 0),
    "cavities": (10, 2, 0),
    "sliders": (8, 1.6, 0),
    "ejectors": (36, 6, 0),
    "channels": (16, 3, 0),
    "hardness": (48, 3, 0),
    "polish": (30, 5, 0),
    "tolerance": (0.06, 0.01, 3),
    "wall": (2.5, 0.4, 1),
    "shots": (600, 100, -1),
    "weeks": (14, 2.2, 0),
}
PAST, LATER = 30, 100
RIDGE_GRID = [0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0]


def generate(rng: np.random.RandomState) -> dict:
    n, p = PAST + LATER, len(SPECIFICATION)
    scores = rng.normal(size=(n, p))
    scores[:, :5] = 0.9 * rng.normal(size=(n, 1)) + 0.44 * scores[:, :5]  # all measure size
    scores = scores.clip(-3, 3)
    drivers = [rng.randint(5), *rng.choice([5, 6, 9, 10], 2, replace=False)]
    price = 60 + (scores[:, drivers] * rng.uniform(4.5, 7, 3)).sum(axis=1) + rng.normal(0, 4.5, n)
    columns = {
        name: (mean + sd * score).round(decimals)
        for (name, (mean, sd, decimals)), score in zip(SPECIFICATION.items(), scores.T, strict=True)
    }
    table = pd.DataFrame({"price": price.round(1)} | columns)
    quiz = {
        "Sxx": int(rng.choice([20, 30, 40, 60])),
        "slope": int(rng.randint(3, 10)),
        "ridge": int(rng.choice([10, 15, 50])),
        "slopes": [int(rng.randint(5, 9)), -1, -int(rng.randint(3, 5))],
        "lasso": float(rng.choice([1.5, 2.0, 2.5])),
        "folds": int(rng.choice([4, 5, 10])),
        "penalties": int(rng.randint(12, 30)),
    }
    return {
        "moulds": table[:PAST],
        "later": table[PAST:].reset_index(drop=True),
        "folds": rng.permutation(PAST) % 5,
        "ridge_grid": list(RIDGE_GRID),
        "lasso_penalty": float(rng.choice([0.9, 1.0, 1.1, 1.2])),
        "quiz": quiz,
    }


def shrinking_pays(data) -> bool:
    past, later = data.moulds.to_numpy(), data.later.to_numpy()
    x, y = past[:, 1:], past[:, 0]

    def later_error(fit):
        return np.linalg.norm(later[:, 0] - fit.predict(later[:, 1:]))

    ridge = linlab.cross_validate(x, y, "ridge", penalties=RIDGE_GRID, folds=data.folds)
    least, runner_up = np.sort(ridge.errors)[:2]
    plain = later_error(linlab.ols(x, y))
    if runner_up < 1.002 * least or later_error(ridge.fit) > 0.95 * plain:
        return False
    lasso = linlab.lasso(x, y, data.lasso_penalty)
    slopes = np.abs(lasso.coef[1:] * x.std(axis=0))
    kept = slopes[slopes > 0]
    return 3 <= len(kept) <= 7 and kept.min() > 0.05 and later_error(lasso) < 0.9 * plain


FEATURES = {"ridge and the lasso clearly beat least squares, with no near tie": shrinking_pays}
