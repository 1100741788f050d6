"""Chapter 04: the law of the slope, and the two tests that are one."""

import math

import numpy as np

import linlab
from linlab.demos.common import BOARD, Cloud, add_student_law, symmetric
from linlab.palette import BLUE, GREEN, ORANGE, PURPLE, RED
from linlab.scene import (
    Animation,
    Area,
    Choice,
    Demo,
    DemoView,
    Line,
    Panel,
    Points,
    Readout,
    Rule,
    Scene,
    Segments,
    Slider,
    button,
    number,
    p_value,
    percent,
    span,
)
from linlab.stats import laws

X = (1, 2, 2.8, 3.7, 4.5, 5.5, 6.3, 7.2, 8, 9)
CLOUDS = {
    "Weak": np.column_stack([X, (3.5, 5.8, 2.6, 6, 4, 6.8, 3.8, 7.4, 5, 6.8)]),
    "Strong": np.column_stack([X, (1.8, 3.2, 2.8, 4.6, 4.2, 6, 5.6, 7.4, 7, 8.6)]),
    "None": np.column_stack([X, (4, 6.8, 3, 6.2, 5, 5, 6.2, 3, 6.8, 4)]),
}


def repeated_lines() -> DemoView:
    """Lines fitted to repeated simulated samples from y = 2 + 0.5 x + ε, at fixed, even x.

    On the left are the latest sample and the last 100 lines; on the right each one's confidence
    interval for the slope, red if it misses 0.5. It starts with 20 samples. A slider starts a
    new series of 20; "Level" judges the same samples again.

    Controls: "n" (5 to 100, from 20), "σ" (0.1 to 3, from 1.5), "Spread of x" (1 to 5, from 4;
    x runs over 5 ± spread), "Level" (80%, 90%, 95% at the start, 99%), "Draw 1", "Draw 100".
    Read-outs: Samples, Coverage, SD of the slopes, σ/√Sxx (its true value), Mean width.
    """
    return DemoView(RepeatedLines)


def two_tests() -> DemoView:
    """Drag 10 points, and compare the t of the slope with the t of the correlation.

    Each is computed by its own formula, and both are marked on Student's density with 8 df, whose
    shaded tails (beyond ±2.31) reject at 5%. They never part.

    Controls: "Cloud" (Weak at the start, not significant; Strong; None, of slope 0), "Bands" (None,
    Confidence, Prediction; at 95%).
    Read-outs: Slope, Its SE, t of the slope, Correlation ρ̂, t of the correlation, p.
    """
    return DemoView(TwoTests)


class RepeatedLines(Demo):
    n = Slider("n", 20, 5, 100, 1)
    sigma = Slider("σ", 1.5, 0.1, 3.0, 0.1)
    spread = Slider("Spread of x", 4.0, 1.0, 5.0, 0.5)
    level = Choice("Level", "95%", ["80%", "90%", "95%", "99%"])

    INTERCEPT, SLOPE = 2.0, 0.5
    SHOWN = 100

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self.random = np.random.RandomState(1)
        self.x = np.linspace(5 - self.spread, 5 + self.spread, self.n)
        self.fits: list[tuple[float, float, float]] = []  # intercept, slope, the slope's SE
        self.sample(20)

    def changed(self, name: str) -> None:
        if name != "level":
            self.restart()

    def sample(self, count: int) -> None:
        for errors in self.random.randn(count, self.n):
            self.y = self.INTERCEPT + self.SLOPE * self.x + self.sigma * errors
            fit = linlab.ols(self.x, self.y)
            self.fits.append((fit.coef[0], fit.coef[1], fit.se[1]))

    @button("Draw 1")
    def draw_one(self) -> None:
        self.sample(1)

    @button("Draw 100")
    def draw_many(self) -> Animation:
        for _ in range(50):
            self.sample(2)
            yield

    def draw(self) -> Scene:
        intercepts, slopes, ses = np.transpose(self.fits)
        half = laws.t_critical(int(self.level[:-1]) / 100, self.n - 2) * ses
        covers = abs(slopes - self.SLOPE) <= half
        rank = np.arange(1, len(slopes) + 1)
        shown = rank > len(slopes) - self.SHOWN
        lines = Panel((-0.3, 10.3), span(self.y, [-2.5, 11.5]), "x", "y", title="Fitted lines")
        reach = symmetric((abs(slopes - self.SLOPE) + half)[shown], least=0.8)[1]
        xlim, ylim = (self.SLOPE - reach, self.SLOPE + reach), (rank[shown][0] - 1, rank[-1] + 1)
        stack = Panel(xlim, ylim, "Slope", "Sample", title=f"{self.level} intervals for the slope")
        few = shown.sum() <= 40
        for side, color, label in [(covers, BLUE, "Covers 0.5"), (~covers, RED, "Misses it")]:
            i = side & shown
            ends = (slopes - half)[i], rank[i], (slopes + half)[i], rank[i]
            lines.add(Line(intercepts[i], slopes[i], color=color, width=1, opacity=0.35))
            stack.add(
                Segments(*ends, color=color, width=2 if few else 1.3, label=label),
                Points(slopes[i], rank[i], 3 if few else 1.6, color=color),
            )
        lines.add(
            Line(self.INTERCEPT, self.SLOPE, dashed=True, label="The truth"),
            Line(intercepts[-1], slopes[-1], color=ORANGE, width=2.5),
            Points(self.x, self.y, 3.5, color=ORANGE, label="Latest simulated sample"),
        )
        stack.add(Rule(self.SLOPE, dashed=True))
        readouts = [
            Readout("Samples", f"{len(slopes):,}"),
            Readout("Coverage", percent(covers.mean()), main=True),
            Readout("SD of the slopes", number(slopes.std(ddof=1), 3)),
            Readout("σ/√Sxx", number(self.sigma / math.sqrt(self.n * linlab.variance(self.x)), 3)),
            Readout("Mean width", number(2 * half.mean(), 3)),
        ]
        note = "The true slope never moves. It is the interval that changes from sample to sample."
        return Scene([[lines, stack]], readouts, note)


class TwoTests(Cloud):
    cloud = Choice("Cloud", "Weak", list(CLOUDS))
    bands = Choice("Bands", "None", ["None", "Confidence", "Prediction"])

    def __init__(self) -> None:
        self.points = CLOUDS[self.cloud].copy()

    def changed(self, name: str) -> Animation | None:
        return self.glide(points=CLOUDS[self.cloud]) if name == "cloud" else None

    def draw(self) -> Scene:
        x, y = self.points.T
        df = len(x) - 2
        board = Panel(BOARD, BOARD, "x", "y", title="Points and their line").add(*self.handles())
        law = Panel((-6, 6), (0, 0.45), "t", "Density", title="The law of t if the true slope is 0")
        add_student_law(law, df, laws.t_critical(0.95, df), "Rejected at 5%")
        slope = se = t_slope = r = t_r = p = math.nan
        note = "With all the points on one vertical or one horizontal, there is nothing to test."
        if np.ptp(x) > 1e-9 and np.ptp(y) > 1e-9:
            fit, test = linlab.ols(x, y), linlab.correlation_test(x, y)
            slope, se, t_slope, p = fit.coef[1], fit.se[1], fit.t[1], fit.p[1]
            r, t_r = test.r, test.t
            self._add_fit(board, fit)
            at_slope, at_r = np.clip([t_slope, t_r], -5.5, 5.5)
            law.add(
                Segments(at_slope, 0, at_slope, 0.42, color=GREEN),
                Points(at_slope, 0.42, 4, color=GREEN, label="t of the slope"),
                Points(at_r, 0.42, 7.5, hollow=True, color=PURPLE, label="t of the correlation"),
            )
            note = "Both tests reject at 5%." if p < 0.05 else "Neither test rejects at 5%."
            note += " Their t is off the scale." * bool(abs(t_slope) > 5.5)
        readouts = [
            Readout("Slope", number(slope, 3)),
            Readout("Its SE", number(se, 3)),
            Readout("t of the slope", number(t_slope, 3), main=True),
            Readout("Correlation ρ̂", number(r, 3)),
            Readout("t of the correlation", number(t_r, 3), main=True),
            Readout("p", p_value(p)),
        ]
        return Scene([[board, law]], readouts, note)

    def _add_fit(self, board: Panel, fit: "linlab.LinearFit") -> None:
        if self.bands != "None":
            grid = np.linspace(*BOARD, 31)
            _, lower, upper = fit.predict(grid, interval=self.bands.lower()).T
            outline = np.append(grid, grid[::-1]), np.append(lower, upper[::-1])
            board.add(
                Area(*outline, color=BLUE, opacity=0.16, label=f"95% {self.bands.lower()} band")
            )
        board.add(Line(*fit.coef, color=BLUE, width=2.5))
