"""Correct digits on NIST's Statistical Reference Datasets: `python -m benchmarks.accuracy FOLDER`.

FOLDER holds NIST's linear regression and one-way ANOVA `.dat` files. The exit status is 1 if a
target is missed.
"""

import argparse
import math
import re
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import statsmodels.api as sm

import linlab
from tests.lib.stats import exact

HEADER_LINES = 60


def digits(found: Iterable[float], certified: Iterable[float]) -> float:
    """The fewest correct digits, up to the 15 certified. The error is absolute for a zero."""
    worst = max(abs(a - b) / (abs(b) or 1) for a, b in zip(found, certified, strict=True))
    return -math.log10(max(worst, 1e-15))


def regression(name: str, header: str, data: np.ndarray) -> tuple[str, bool]:
    powers, coef, se = np.array(re.findall(r"(?m)^\s+B(\d+) +(\S+) +(\S+)", header), float).T
    y, x, intercept = data[:, 0], data[:, 1:], powers[0] == 0
    if x.shape[1] == 1:
        x = x ** powers[powers > 0]
    ours = linlab.ols(x, y, intercept)
    with warnings.catch_warnings(action="ignore"):
        peer = sm.OLS(y, ours.X).fit()
    found = digits(ours.coef, coef), digits(ours.se, se)
    target = 7 if name == "Filip" else 13
    cells = [*found, digits(peer.params, coef), digits(peer.bse, se)]
    return " | ".join([name, *(f"{c:.1f}" for c in cells), str(target)]), min(found) >= target


def anova(name: str, header: str, data: np.ndarray) -> tuple[str, bool]:
    certified = [float(re.findall(r"(?m)^Between.* (\S+)\s*$", header)[0])]
    groups, y = data.T
    ours = digits([linlab.anova_oneway(y, groups).f], certified)
    limit = digits([exact.one_way_f(y, groups)], certified)
    return f"{name} | {ours:.1f} | {limit:.1f}", ours >= limit - 0.3


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    files = sorted(parser.parse_args().folder.glob("*.dat"))
    if not files:
        parser.error("the folder has no .dat file")
    regressions, anovas = [], []
    for path in files:
        lines = path.read_text(encoding="utf-8").splitlines()
        header, data = "\n".join(lines[:HEADER_LINES]), np.loadtxt(lines[HEADER_LINES:])
        if "Least Squares" in header:
            regressions.append(regression(path.stem, header, data))
        else:
            anovas.append(anova(path.stem, header, data))
    tables = {
        "set | coefficients | standard errors | statsmodels: coef. | SE | target": regressions,
        "set | one-way F | exact arithmetic on the float64 inputs": anovas,
    }
    for heading, rows in tables.items():
        print(f"| {heading} | met |\n" + "|---" * (heading.count("|") + 2) + "|")
        print(*(f"| {row} | {'yes' if met else 'NO'} |" for row, met in rows), "", sep="\n")
    return not all(met for _, met in regressions + anovas)


if __name__ == "__main__":
    raise SystemExit(main())
