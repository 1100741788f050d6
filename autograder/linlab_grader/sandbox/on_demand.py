"""The libraries of a worksheet that are loaded only once a notebook seems to need one.

They would triple the parent's start and slow every fork. A wrong guess costs only time, since a
child can import them itself.
"""

import re
from collections.abc import Collection

# For each module, what code that may need it has in it. `from linlab import plots` does not count.
_SIGNS = {
    "matplotlib.pyplot": r"plot(?!s$)|plt|pylab|seaborn|\.hist\b|\.style\b",
    "scipy.stats": r"scipy|shapiro|statsmodels|sklearn",
    "linlab.demos": r"demos|widget",
}
_COMMENT = re.compile(r"(?:^|\s)# .*", re.MULTILINE)


def modules(preload: Collection[str]) -> list[str]:
    return [name for name in _SIGNS if name not in preload] if "linlab" in preload else []


def are_needed(names: Collection[str], code: str | None) -> bool:
    """Code that is not known may need any of them."""
    if code is None:
        return bool(names)
    code = _COMMENT.sub("", code)
    return any(re.search(_SIGNS[name], code, re.MULTILINE) for name in names)
