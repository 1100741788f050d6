import numpy as np


def generate(rng):
    return {"days": rng.gamma(4, 2, size=12).round(1), "target": rng.randint(5, 10)}


FEATURES = {"the mean is not the median": lambda d: abs(d.days.mean() - np.median(d.days)) > 0.3}
