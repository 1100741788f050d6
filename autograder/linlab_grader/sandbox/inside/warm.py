"""Does once, in the parent, what is slow only the first time."""

import pkgutil
import warnings
from contextlib import suppress
from importlib import import_module
from typing import Any

import linlab

MODULES = (
    "matplotlib.pyplot",
    "scipy.stats",
    "scipy.linalg",
    "scipy.special",
    "statistics",
    "formulaic",
)

REHEARSAL = """
import matplotlib.pyplot as plt, numpy as np, pandas as pd, linlab
table = pd.DataFrame({"x": np.arange(6.0), "y": [1.0, 3, 2, 5, 4, 7], "g": list("ababab")})
display(table.head(), table.describe(), table.groupby("g")["y"].mean(), table.to_numpy())
plt.scatter(table.x, table.y, label="y"); plt.plot(table.x, table.y); plt.hist(table.y)
plt.xlabel("x"); plt.title("y"); plt.legend(); plt.show()
np.linalg.solve(np.eye(2), np.ones(2)); np.eye(200) @ np.eye(200)
display(linlab.lm("y ~ x + g", table))
"""


def warm_up(shell: Any) -> None:
    """A step that fails here is left to fail in the cell of whoever needs it."""
    course = [module.name for module in pkgutil.walk_packages(linlab.__path__, "linlab.")]
    with warnings.catch_warnings(action="ignore"):
        for name in (*MODULES, *course):
            if not name.endswith("__main__"):
                with suppress(Exception):
                    import_module(name)
        with suppress(Exception):
            shell.transform_cell("%time pass")
            exec(REHEARSAL, {})
