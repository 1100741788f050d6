"""A simulated scorecard of suppliers, the targets for the clouds, and the numbers of the quiz."""

import numpy as np
import pandas as pd


def scorecard(rng: np.random.RandomState) -> pd.DataFrame:
    n = rng.randint(44, 56)
    far = rng.uniform(-1, 1, n)
    # Evenly spread batches keep the U all but symmetric, and so its correlation near zero.
    large = rng.permutation(np.linspace(-1, 1, n))
    falling, curved = rng.permutation(["price", "defects"]).tolist()
    columns = {
        "distance": (800 + 700 * far).round(),
        "lead_time": (12 + 4 * far + rng.normal(0, 2.4, n)).round(1),
        falling: (24 - 5 * far + rng.normal(0, 1.6, n)).round(1),
        "batch": (550 + 450 * large).round(-1),
        curved: (16 + 14 * (large - 0.015) ** 2 + rng.normal(0, 0.9, n)).round(1),
    }
    return pd.DataFrame({name: columns[name] for name in rng.permutation(list(columns)).tolist()})


def generate(rng: np.random.RandomState) -> dict:
    s_x, s_y = rng.randint(2, 6), rng.choice([10, 20, 30])
    quiz = {
        "x": (rng.randint(4, 9) + np.array([-3, -1, 1, 3])).tolist(),
        "y": (rng.randint(6, 12) + rng.permutation([-4, -1, 0, 5])).tolist(),
        "variances": (int(s_x**2), int(s_y**2)),
        "covariance": int(s_x * s_y * rng.choice([-8, -7, -6, -4, 3, 4, 6, 7]) // 10),
        "rho": rng.randint(55, 90) / 100,
    }
    return {
        "quiz": quiz,
        "suppliers": scorecard(rng),
        "rising_target": rng.randint(70, 91) / 100,
        "falling_target": -rng.randint(30, 56) / 100,
        "audit_rho": rng.randint(32, 46) / 100,
        "audit_n": rng.randint(15, 26),
    }


def correlations(data) -> pd.DataFrame:
    names = data.suppliers.columns
    return pd.DataFrame(np.corrcoef(data.suppliers.to_numpy().T), names, names)


def strongest_is_negative(data) -> bool:
    rho = correlations(data)
    pairs = np.sort(rho.to_numpy()[np.triu_indices(len(rho), 1)])
    rising = rho.at["distance", "lead_time"]
    return rising == pairs[-1] and rising > 0.5 and -pairs[0] > max(rising, -pairs[1]) + 0.05


def curve_is_missed(data) -> bool:
    batch = data.suppliers["batch"].to_numpy()
    bend = (batch - batch.mean()) ** 2
    rho = np.corrcoef([batch, bend, data.suppliers["price"], data.suppliers["defects"]])
    weakest = np.abs(correlations(data).to_numpy()).min()
    return any(weakest + 0.01 < abs(rho[0, k]) < 0.1 and rho[1, k] > 0.9 for k in (2, 3))


def quiz_has_covariance(data) -> bool:
    return abs(np.cov(data.quiz["x"], data.quiz["y"])[0, 1]) > 1


FEATURES = {
    "the covariance of the quiz is not zero": quiz_has_covariance,
    "the strongest correlation is clearly a negative one": strongest_is_negative,
    "one pair is a tight curve, with a correlation near zero but not the nearest": curve_is_missed,
}
