"""The course's interactive demos. Call one on the last line of a cell:

    linlab.demos.residual_squares()

Drag an orange handle with a mouse or a finger, or reach it with Tab and use the arrow keys.
"""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from linlab.scene import DemoView

_CHAPTERS = {
    "correlation": [
        "covariance_rectangles",
        "correlation_explorer",
        "correlation_sampling",
        "draw_cloud",
    ],
    "qualitative": ["chi2_table", "group_means"],
    "least_squares": ["residual_squares", "loss_contours"],
    "inference": ["repeated_lines", "two_tests"],
    "multiple_regression": ["projection", "sign_flip"],
    "model_quality": ["polynomial_degree", "noise_columns"],
    "selection": ["collinearity", "pick_variables"],
    "diagnostics": ["influence_point", "broken_assumption"],
    "factors": ["factor_lines"],
    "regularization": ["penalty_path"],
    "glm": ["logistic_likelihood", "threshold_cost"],
}
_HOMES = {name: chapter for chapter, names in _CHAPTERS.items() for name in names}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Callable[[], "DemoView"]:
    if name not in _HOMES:
        raise AttributeError(f"There is no demo {name!r}. The demos are {', '.join(_HOMES)}.")
    return getattr(import_module(f"linlab.demos.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
