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
    from linlab.stats.diagnostics import breusch_pagan as breusch_pagan
    from linlab.stats.diagnostics import durbin_watson as durbin_watson
    from linlab.stats.diagnostics import shapiro_wilk as shapiro_wilk
    from linlab.stats.generalized import GlmFit as GlmFit
    from linlab.stats.generalized import glm as glm
    from linlab.stats.inflation import vif as vif
    from linlab.stats.inflation import vif_elimination as vif_elimination
    from linlab.stats.inputs import DataError as DataError
    from linlab.stats.linear import LinearFit as LinearFit
    from linlab.stats.linear import lm as lm
    from linlab.stats.linear import ols as ols
    from linlab.stats.nested import compare as compare
    from linlab.stats.nested import cp as cp
    from linlab.stats.penalized import lasso as lasso
    from linlab.stats.penalized import lasso_path as lasso_path
    from linlab.stats.penalized import ridge as ridge
    from linlab.stats.penalized import ridge_path as ridge_path
    from linlab.stats.qualitative import anova_oneway as anova_oneway
    from linlab.stats.qualitative import chi2_test as chi2_test
    from linlab.stats.qualitative import contingency as contingency
    from linlab.stats.scoring import confusion as confusion
    from linlab.stats.scoring import roc as roc
    from linlab.stats.selection import best_subsets as best_subsets
    from linlab.stats.selection import stepwise as stepwise
    from linlab.stats.validation import cross_validate as cross_validate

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
    "stats.diagnostics": ["breusch_pagan", "durbin_watson", "shapiro_wilk"],
    "stats.generalized": ["GlmFit", "glm"],
    "stats.inputs": ["DataError"],
    "stats.linear": ["LinearFit", "lm", "ols"],
    "stats.nested": ["compare", "cp"],
    "stats.penalized": ["lasso", "lasso_path", "ridge", "ridge_path"],
    "stats.qualitative": ["anova_oneway", "chi2_test", "contingency"],
    "stats.scoring": ["confusion", "roc"],
    "stats.selection": ["best_subsets", "stepwise"],
    "stats.validation": ["cross_validate"],
    "stats.inflation": ["vif", "vif_elimination"],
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
