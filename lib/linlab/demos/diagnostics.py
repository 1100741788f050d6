"""Chapter 08: influential points, and what each broken assumption looks like."""

import math

import numpy as np
from scipy import special

import linlab
from linlab.demos.common import Floats, Simulated, mix, symmetric
from linlab.palette import BLUE, GREY, ORANGE, RED
from linlab.scene import (
    Animation,
    Choice,
    Curve,
    Demo,
    DemoView,
    Handle,
    Line,
    Panel,
    Points,
    Readout,
    Scene,
    Slider,
    number,
    p_value,
    percent,
    span,
)

PLACES = {
    "Ordinary": (6.5, 6.2),
    "Outlier": (5.0, 11.0),
    "High leverage": (17.0, 10.7),
    "Influential": (17.0, 3.0),
}
FAULTS = {
    "None": "Every assumption holds. Draw new samples to see what chance alone looks like.",
    "Curvature": "The residuals bend against the fitted values: the line is the wrong shape.",
    "Unequal variance": "The residuals fan out, though the share outside ±2 hardly moves.",
    "Heavy tails": "Both ends of the QQ plot leave the line, in opposite directions.",
    "Skewed errors": "The QQ plot bows: one tail is long and the other short.",
    "Correlated errors": "In order, the residuals drift in runs, and Durbin–Watson falls below 2.",
}


def influence_point() -> DemoView:
    """Drag one point among 20 simulated ones, and see its leverage and its pull on the line.

    On the left are the lines with and without the point; on the right every point's standardized
    residual against its leverage, with the curves where Cook's distance is 0.5 and 1.

    Controls: "Place" (Ordinary at the start; Outlier, far from the line at a central x; High
    leverage, far out in x but on the line; Influential, far out and off the line).
    Read-outs: Leverage, Studentized residual, Cook's distance, Slope with it, Slope without.
    """
    return DemoView(InfluencePoint)


def broken_assumption() -> DemoView:
    """Break one assumption of a simulated line, and see which plot and which test notice.

    The four plots are the data; and the studentized residuals against the fitted values, against
    Gaussian quantiles (QQ), and in the order of collection.

    Controls: "Fault" (None at the start, Curvature, Unequal variance, Heavy tails, Skewed errors,
    Correlated errors), "Strength" (0 to 1, from 0.8), "n" (20 to 300, from 100), "New sample".
    Read-outs: Breusch–Pagan p, Shapiro–Wilk p, Durbin–Watson, Outside ±2.
    """
    return DemoView(BrokenAssumption)


class InfluencePoint(Demo):
    place = Choice("Place", "Ordinary", list(PLACES))

    def __init__(self) -> None:
        self.x = np.linspace(1, 9, 20)
        self.y = 2.5 + 0.5 * self.x + 0.8 * np.random.RandomState(5).randn(20)
        self.without = linlab.ols(self.x, self.y)
        self.point = np.array(PLACES[self.place])

    def changed(self, name: str) -> Animation:
        return self.glide(point=PLACES[self.place])

    def move(self, x: float, y: float) -> None:
        self.point = np.array([x, y])

    def draw(self) -> Scene:
        x, y = self.point
        fit = linlab.ols(np.append(self.x, x), np.append(self.y, y))
        data = Panel((0, 20), (0, 14), "x", "y", title="20 simulated points, and yours")
        data.touch = self.move
        data.add(
            Line(*self.without.coef, color=GREY, dashed=True, label="Without your point"),
            Line(*fit.coef, width=2.5, label="With it"),
            Points(self.x, self.y, color=BLUE),
            Handle("Your point", x, y, self.move),
        )
        readouts = [
            Readout("Leverage", number(fit.leverage[-1], 3)),
            Readout("Studentized residual", number(fit.studentized[-1])),
            Readout("Cook's distance", number(fit.cooks[-1], 3), main=True),
            Readout("Slope with it", number(fit.coef[1], 3)),
            Readout("Slope without", number(self.without.coef[1], 3)),
        ]
        note = "Leverage depends on x alone. Influence needs leverage and a large residual."
        return Scene([[data, self._influence(fit)]], readouts, note)

    def _influence(self, fit: "linlab.LinearFit") -> Panel:
        panel = Panel((0, 0.72), (-4.8, 4.8), "Leverage", "Standardized residual")
        panel.title = "Influence of each point"
        h = np.geomspace(0.02, 0.72, 40)
        for distance, dashed in [(0.5, True), (1, False)]:
            r = np.sqrt(distance * len(fit.names) * (1 - h) / h)
            label = f"Cook's distance {distance}"
            panel.add(
                *(
                    Curve(h, s * r, color=RED, width=1.2, dashed=dashed, label=label)
                    for s in (1, -1)
                )
            )
        return panel.add(
            Line(0, 0, width=1, opacity=0.4),
            Points(fit.leverage[:-1], fit.standardized[:-1], 3.5, color=BLUE, opacity=0.8),
            Points(fit.leverage[-1], fit.standardized[-1], 6, color=ORANGE),
        )


class BrokenAssumption(Simulated):
    fault = Choice("Fault", "None", list(FAULTS))
    strength = Slider("Strength", 0.8, 0.0, 1.0, 0.05)
    n = Slider("n", 100, 20, 300, 10)

    seed = 3

    def errors(self, x: Floats, z: Floats) -> Floats:
        """What is added to the line. At strength 0 it is z, whatever the fault."""
        s = self.strength
        if self.fault == "Curvature":
            return z + 0.25 * s * ((x - 5) ** 2 - 25 / 3)
        if self.fault == "Unequal variance":
            return z * (1 + 0.18 * s * (x - 5))
        if self.fault == "Heavy tails":
            return z * np.exp(0.3 * s * (z**2 - 2).clip(max=4))
        if self.fault == "Skewed errors" and s:
            return np.expm1(s * z - s**2 / 2) / math.sqrt(math.expm1(s**2))
        if self.fault == "Correlated errors":
            for i in range(1, len(z)):
                z[i : i + 1] = mix(0.95 * s, z[i - 1], z[i])
        return z

    def draw(self) -> Scene:
        random = self.random()
        x, z = random.uniform(0, 10, 300)[: self.n], random.randn(self.n)
        y = 2 + x + self.errors(x, z)
        fit = linlab.ols(x, y)
        r, order = fit.studentized, np.arange(1.0, self.n + 1)
        outside = abs(r) > 2

        def residuals(title: str, against: Floats, xlabel: str, *guides: Line | Curve) -> Panel:
            panel = Panel(span(against), symmetric(r, least=3.5), xlabel, "Studentized residual")
            panel.title, panel.height = title, 170
            return panel.add(
                *guides,
                Points(against[~outside], r[~outside], 2.6, color=BLUE, opacity=0.7),
                Points(against[outside], r[outside], 3, color=RED, label="Outside ±2"),
            )

        band = Line([-2, 0, 2], 0, color=GREY, width=1, dashed=True)
        quantiles = special.ndtri((r.argsort().argsort() + 0.5) / self.n)
        data = Panel((-0.4, 10.4), span(y), "x", "y", title="Simulated data", height=170)
        data.add(Points(x, y, 2.6, color=BLUE, opacity=0.7), Line(*fit.coef))
        thread = Curve(order, r, color=BLUE, width=1, opacity=0.35)
        rows = [
            [data, residuals("Against the fit", fit.fitted, "Fitted value", band)],
            [
                residuals(
                    "QQ plot", quantiles, "Gaussian quantile", Line(0, 1, color=GREY, width=1.5)
                ),
                residuals("In order", order, "Order of collection", band, thread),
            ],
        ]
        readouts = [
            Readout("Breusch–Pagan p", p_value(linlab.breusch_pagan(fit).p)),
            Readout("Shapiro–Wilk p", p_value(linlab.shapiro_wilk(fit).p)),
            Readout("Durbin–Watson", number(linlab.durbin_watson(fit).statistic)),
            Readout("Outside ±2", percent(outside.mean())),
        ]
        return Scene(rows, readouts, FAULTS[self.fault if self.strength else "None"])
