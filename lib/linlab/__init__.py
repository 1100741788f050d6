"""Linear models: the statistics, data, plots, demos and checks of the course.

Each name is imported on first use, so that `import linlab` costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from linlab import datasets as datasets
    from linlab import demos as demos
    from linlab import plots as plots
    from linlab.checking.session import worksheet as worksheet
    from linlab.stats.correlation import correlation as correlation
    from linlab.stats.correlation import correlation_power as correlation_power
    from linlab.stats.correlation import correlation_test as correlation_test
    from linlab.stats.correlation import covariance as covariance
    from linlab.stats.correlation import variance as variance
    from linlab.stats.inputs import DataError as DataError
    from linlab.stats.linear import LinearFit as LinearFit
    from linlab.stats.linear import lm as lm
    from linlab.stats.linear import ols as ols
    from linlab.stats.qualitative import anova_oneway as anova_oneway
    from linlab.stats.qualitative import chi2_test as chi2_test
    from linlab.stats.qualitative import contingency as contingency

_SUBMODULES = ("datasets", "demos", "plots")
_EXPORTS = {
    "checking.session": ["worksheet"],
    "stats.correlation": [
        "correlation",
        "correlation_power",
        "correlation_test",
        "covariance",
        "variance",
    ],
    "stats.inputs": ["DataError"],
    "stats.linear": ["LinearFit", "lm", "ols"],
    "stats.qualitative": ["anova_oneway", "chi2_test", "contingency"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

__all__ = [*_SUBMODULES, *_HOMES]


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"linlab.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'linlab' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"linlab.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
