"""Does once, in the parent, what is slow only the first time: for the modules that it is given."""

import gc
import pkgutil
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any

_LINLAB_PACKAGES = ("linlab.stats", "linlab.plots", "linlab.datasets", "linlab.demos")
_LINLAB_NEEDS = (
    *("runpy", "encodings.utf_8_sig", "statistics"),
    *("scipy.linalg", "scipy.special", "scipy.stats"),
)
# What a notebook reaches without importing it, and the module that leads there.
_ALSO = {"numpy.random": "numpy", "numpy.testing": "numpy", "pandas.testing": "pandas"}

# Each runs if its module has been loaded.
_REHEARSALS = {
    "platform": "import platform; platform.platform()",  # which starts a process, the first time
    "numpy": """
import numpy as np
np.linalg.solve(np.eye(2), np.ones(2)), np.eye(200) @ np.eye(200), np.median([1.0, 2.0])
""",
    "pandas": """
import pandas as pd
table = pd.DataFrame({"x": np.arange(6.0), "y": [1.0, 3, 2, 5, 4, 7], "g": list("ababab")})
display(table.head(), table.describe(), table.groupby("g")["y"].mean(), table.to_numpy())
""",
    "matplotlib.pyplot": """
import matplotlib.pyplot as plt
ax = plt.subplots()[1]
ax.plot([1, 2], label="$10^2$"), ax.scatter([1], [2]), ax.hist([1, 2]), ax.legend(), plt.show()
""",
    "linlab.plots": """
import linlab
linlab.plots.scatter(table.x, table.y), plt.show(), display(linlab.lm("y ~ x + g", table))
""",
    # Python adapts a function's bytecode over its first calls, which would copy its page.
    "linlab.stats": """
import pickle
from scipy import stats
for _ in range(10):
    x, y = pickle.loads(pickle.dumps(table))["x"].to_numpy(), table["y"]
    fit = linlab.lm("y ~ x + g", table[table["x"] >= 0])
    fit.coef["x"], fit.predict(table.head()), linlab.ols(x, y).coef, (y - y.mean()).sum()
    stats.t.ppf(0.9, 3), stats.t.sf(1, 3), stats.f.sf(1, 2, 3), np.corrcoef(x, y), x.std(ddof=1)
    np.linalg.lstsq(np.column_stack([x, x**2]), y), np.linalg.inv(np.eye(2)), np.sum(x)
""",
}


def warm_up(modules: Sequence[str], on_import: Callable[[str], None]) -> None:
    """`on_import` follows each import. One that fails is left to fail in the cell that needs it."""
    with warnings.catch_warnings(action="ignore"):
        for name in modules:
            for part in _parts(name):
                with suppress(Exception, SystemExit):
                    import_module(part)
            on_import(name)
        for extra, name in _ALSO.items():
            if name in sys.modules:
                import_module(extra)
        gc.freeze()  # so that the collection below looks only at what the rehearsals leave
        variables: dict[str, Any] = {}
        for name, rehearsal in _REHEARSALS.items():
            if name in sys.modules:
                with suppress(Exception):
                    exec(rehearsal, variables)
        variables.clear()
    if "matplotlib.mathtext" in sys.modules:
        # A font reads its file as it goes, and a child inherits no open file.
        vars(sys.modules["matplotlib.font_manager"])["_get_font"].cache_clear()
        vars(sys.modules["matplotlib.mathtext"].MathTextParser)["_parse_cached"].cache_clear()
    gc.collect()


def _parts(name: str) -> Iterator[str]:
    """linlab imports each of its parts only on first use."""
    yield name
    if name == "linlab":
        yield from (*_LINLAB_NEEDS, "matplotlib.pyplot")
        for package in map(import_module, _LINLAB_PACKAGES):
            found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
            yield from (module.name for module in found)
