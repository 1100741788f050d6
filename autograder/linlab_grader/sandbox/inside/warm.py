"""Does once, in the parent, what is slow only the first time: for the modules that it is given."""

import gc
import pkgutil
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any

_LINLAB_PACKAGES = ("linlab.stats", "linlab.datasets", "linlab.demos")
_LINLAB_NEEDS = (
    *("runpy", "encodings.utf_8_sig", "statistics", "scipy.linalg", "scipy.special"),
    *("linlab.stats", "linlab.plots", "linlab.datasets"),
)
# What a notebook reaches without importing it, and the module that leads there.
_ALSO = {"numpy.random": "numpy", "numpy.testing": "numpy", "pandas.testing": "pandas"}

# Each runs if its modules have been loaded.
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
    "linlab.plots matplotlib.pyplot": """
import linlab
linlab.plots.scatter(table.x, table.y), plt.show(), linlab.plots.qq
""",
    "scipy.stats": """
from scipy import stats
for _ in range(10):
    stats.t.ppf(0.9, 3), stats.t.sf(1, 3), stats.f.sf(1, 2, 3), stats.chi2.sf(1, 2)
""",
    # Python adapts a function's bytecode over its first calls, which would copy its page.
    "linlab.stats": """
import pickle, linlab
display(linlab.lm("y ~ x + g", table))
for _ in range(10):
    x, y = pickle.loads(pickle.dumps(table))["x"].to_numpy(), table["y"]
    fit = linlab.lm("y ~ x + g", table[table["x"] >= 0])
    fit.coef["x"], fit.predict(table.head()), linlab.ols(x, y).coef, (y - y.mean()).sum()
    np.corrcoef(x, y), x.std(ddof=1)
    np.linalg.lstsq(np.column_stack([x, x**2]), y), np.linalg.inv(np.eye(2)), np.sum(x)
    larger = linlab.lm("y ~ x + I(x^2) + C(g, 'b')", table)
    larger.anova().loc["x", "p"], larger.confint().loc["x"], linlab.compare(fit, larger)
    larger.predict({"x": [1.0], "g": ["a"]}, "prediction").iloc[0], larger.cooks.idxmax()
    linlab.glm("y ~ x + offset(np.log(x + 1))", table, "poisson").predict(table).sum()
    linlab.cross_validate("y ~ x", table, "ridge", penalties=[1], folds=2), linlab.vif(fit)
    linlab.lasso(x, y, 0.1), linlab.correlation(x, y), linlab.anova_oneway(y, table["g"])
    table.groupby("g")["y"].mean(), table.drop(columns="g").corr(), table.loc[y > 2, "x"].std()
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
        for names, rehearsal in _REHEARSALS.items():
            if all(name in sys.modules for name in names.split()):
                with suppress(Exception):
                    exec(rehearsal, variables)
        variables.clear()
    if "matplotlib.mathtext" in sys.modules:
        # A font reads its file as it goes, and a child inherits no open file.
        vars(sys.modules["matplotlib.font_manager"])["_get_font"].cache_clear()
        vars(sys.modules["matplotlib.mathtext"].MathTextParser)["_parse_cached"].cache_clear()
    gc.collect()


def _parts(name: str) -> Iterator[str]:
    """The module, and what goes with it. linlab imports each of its parts only on first use."""
    for part in (name, *_LINLAB_NEEDS) if name == "linlab" else (name,):
        yield part
        if part in _LINLAB_PACKAGES:
            found = pkgutil.walk_packages(import_module(part).__path__, f"{part}.")
            yield from (module.name for module in found)
