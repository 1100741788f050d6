"""Chapter 11: logistic regression, and turning a score into a decision."""

import math
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

import linlab
from linlab.demos.common import Floats, gauge
from linlab.palette import BLUE, GREEN, GREY, ORANGE, RED
from linlab.scene import (
    Animation,
    Area,
    Boxes,
    Curve,
    Demo,
    DemoView,
    Handle,
    Line,
    Panel,
    Points,
    Readout,
    Rule,
    Scene,
    Segments,
    Slider,
    Text,
    Tick,
    button,
    number,
    percent,
    span,
)
from linlab.stats.families import Binomial

SCORE = "bad ~ Seniority + Income + Amount + Records + Job"
THRESHOLDS = np.arange(101) / 100


def logistic_likelihood() -> DemoView:
    """Fit a logistic curve by hand: the chance of a bad loan against years with the employer.

    The data are 80 customers drawn from the credit data, stacked above 1 if bad and below 0 if
    good. A stem runs from the curve to each outcome; the likelihood is the product of one minus
    each stem's length. Two handles set the curve, which starts flat at 0.5.

    Controls: "Show the best curve", "One IRLS step" (from your curve; halved if it overshoots),
    "Glide to the maximum".
    Read-outs: Intercept, Slope, Odds ratio a year, Log-likelihood, Its maximum.
    """
    return DemoView(LogisticLikelihood)


def threshold_cost() -> DemoView:
    """Drag the score above which a loan is refused, and count the mistakes and their cost.

    The score is the fitted chance of a bad loan, from Seniority, Income, Amount, Records and Job,
    for the 4,073 customers of the credit data who have them all. The panels are the scores of
    bad and good customers, the confusion matrix, the cost per customer and the ROC curve. The
    threshold starts at 0.5.

    Controls: "Cost of a bad loan" (1 to 20, from 5; refusing a good customer costs 1), "Glide to
    the cheapest".
    Read-outs: Threshold, Sensitivity, Specificity, Accuracy, Cost per customer, Cheapest threshold,
    1/(1 + cost) (the cheapest in theory).
    """
    return DemoView(ThresholdCost)


class LogisticLikelihood(Demo):
    show_best = Tick("Show the best curve")

    ANCHORS = (1.5, 13.5)  # years at which the handles sit

    def __init__(self) -> None:
        credit = linlab.datasets.load("credit")
        rows = credit.iloc[np.random.RandomState(1).choice(len(credit), 80, replace=False)]
        self.x = rows["Seniority"].to_numpy(float)
        self.y = (rows["Status"] == "bad").to_numpy(float)
        self.law = Binomial(self.y, "bad")
        self.best = linlab.glm(self.x, self.y, "binomial")
        self.coef = np.zeros(2)

    def loglik(self, coef: Floats) -> float:
        return -float(self.law.deviances(coef[0] + coef[1] * self.x).sum()) / 2

    def chance(self, x: ArrayLike) -> Floats:
        return expit(self.coef[0] + self.coef[1] * np.asarray(x))

    def move(self, index: int, x: float, y: float) -> None:
        chances = self.chance(self.ANCHORS)
        chances[index] = y
        first, second = logit(chances.clip(0.005, 0.995))
        slope = (second - first) / (self.ANCHORS[1] - self.ANCHORS[0])
        self.coef = np.array([first - slope * self.ANCHORS[0], slope])

    @button("One IRLS step")
    def step(self) -> Animation:
        errors, variances = self.law.errors_and_variances(self.best.X @ self.coef)
        root = np.sqrt(variances)
        step = linlab.ols(root[:, None] * self.best.X, errors / root, intercept=False).coef
        while self.loglik(self.coef + step) < self.loglik(self.coef):
            step = step / 2
        return self.glide(coef=self.coef + step)

    @button("Glide to the maximum")
    def fit(self) -> Animation:
        return self.glide(coef=self.best.coef)

    def draw(self) -> Scene:
        loglik = self.loglik(self.coef)
        labels = "What no curve avoids", "What you can still gain"
        bar = gauge("Minus the log-likelihood", -loglik, -self.best.loglik, 100, labels)
        readouts = [
            Readout("Intercept", number(self.coef[0], 3)),
            Readout("Slope", number(self.coef[1], 3)),
            Readout("Odds ratio a year", number(math.exp(self.coef[1]), 3)),
            Readout("Log-likelihood", number(loglik, 3), main=True),
            Readout("Its maximum", number(self.best.loglik, 3)),
        ]
        note = (
            "This is the maximum-likelihood curve."
            if self.best.loglik - loglik < 5e-4
            else "A stem is the chance your curve gave to what did not happen. Long ones cost most."
        )
        return Scene([[self._curve()], [bar]], readouts, note)

    def _curve(self) -> Panel:
        # Customers with the same years and outcome are stacked, outwards from 0 and from 1.
        same = (self.x == self.x[:, None]) & (self.y == self.y[:, None])
        stacked = self.y + (2 * self.y - 1) * 0.035 * np.tril(same, -1).sum(axis=1)
        xlim, ylim = span(self.x, pad=0.03), span(stacked, pad=0.03)
        panel = Panel(xlim, ylim, "Years with the employer", "Chance of a bad loan", height=340)
        panel.yticks = {p: f"{p:g}" for p in (0, 0.25, 0.5, 0.75, 1)}
        for outcome, color, label in [(1, RED, "Bad loan"), (0, BLUE, "Good loan")]:
            own = self.y == outcome
            x = self.x[own]
            panel.add(
                Segments(x, outcome, x, self.chance(x), color=color, width=1.5, opacity=0.45),
                Points(x, stacked[own], 3.5, color=color, label=label),
            )
        grid = np.linspace(*xlim, 121)
        panel.add(Curve(grid, self.chance(grid), color=ORANGE, width=2.5, label="Your curve"))
        if self.show_best:
            panel.add(
                Curve(grid, self.best.predict(grid), color=GREEN, dashed=True, label="Best curve")
            )
        for i, x in enumerate(self.ANCHORS):
            chance = float(self.chance(x))
            panel.add(Handle(f"Chance at {x} years", x, chance, partial(self.move, i), "y"))
        return panel


@cache
def _scored() -> tuple[list, float]:
    """The confusion matrix at each of THRESHOLDS, and the area under the ROC curve."""
    credit = linlab.datasets.load("credit")
    credit = credit.assign(bad=(credit["Status"] == "bad").astype(int))
    fit = linlab.glm(SCORE, credit, "binomial", missing="drop")
    bad, scores = fit.y.to_numpy(), fit.fitted.to_numpy()
    return [linlab.confusion(bad, scores, t) for t in THRESHOLDS], linlab.roc(bad, scores).auc


class ThresholdCost(Demo):
    cost = Slider("Cost of a bad loan", 5, 1, 20, 1)

    def __init__(self) -> None:
        self.matrices, self.auc = _scored()
        counts = [(m.tp, m.fp, m.fn, m.tn) for m in self.matrices]
        self.tp, self.fp, self.fn, self.tn = np.transpose(counts)
        self.threshold = 0.5

    @property
    def costs(self) -> Floats:
        return (self.cost * self.fn + self.fp) / (self.tp + self.fp + self.fn + self.tn)

    def move(self, x: float, y: float) -> None:
        self.threshold = min(max(x, 0), 1)

    @button("Glide to the cheapest")
    def tune(self) -> Animation:
        return self.glide(threshold=THRESHOLDS[self.costs.argmin()])

    def draw(self) -> Scene:
        at = round(self.threshold * 100)
        now = self.matrices[at]
        readouts = [
            Readout("Threshold", number(THRESHOLDS[at])),
            Readout("Sensitivity", percent(now.sensitivity)),
            Readout("Specificity", percent(now.specificity)),
            Readout("Accuracy", percent(now.accuracy)),
            Readout("Cost per customer", number(self.costs[at], 3), main=True),
            Readout("Cheapest threshold", number(THRESHOLDS[self.costs.argmin()])),
            Readout("1/(1 + cost)", number(1 / (1 + self.cost))),
        ]
        rows = [[self._scores(at), self._matrix(at)], [self._costs(at), self._roc(at)]]
        note = "A loan is refused if its score reaches the threshold. Solid bars are mistakes."
        return Scene(rows, readouts, note)

    def _with_threshold(self, panel: Panel, name: str, at: int) -> Panel:
        panel.touch, panel.weight, panel.height = self.move, 1.3, 170
        y = 0.08 * panel.ylim[0] + 0.92 * panel.ylim[1]
        handle = Handle(name, self.threshold, y, self.move, "x")
        return panel.add(Rule(THRESHOLDS[at], color=ORANGE), handle)

    def _scores(self, at: int) -> Panel:
        bad, good = -np.diff(self.tp), -np.diff(self.fp)
        panel = Panel((-0.02, 1.02), span(-good, bad, good.max() / 2), "Score", "Customers")
        panel.title = "Bad customers above, good below"
        panel.yticks = {count: str(abs(count)).rjust(4) for count in range(-300, 301, 50)}
        left, right, refused = THRESHOLDS[:-1], THRESHOLDS[1:], np.arange(100) >= at
        for heights, wrong, color in [(bad, ~refused, RED), (-good, refused, BLUE)]:
            for side, opacity in [(wrong, 0.95), (~wrong, 0.3)]:
                # One outline for all the bars of a side, which are next to each other.
                x = np.column_stack([left[side], right[side]]).ravel()
                y = np.repeat(heights[side], 2)
                if side.any():
                    panel.add(Area([x[0], *x, x[-1]], [0, *y, 0], color=color, opacity=opacity))
        return self._with_threshold(panel, "Threshold on the scores", at)

    def _matrix(self, at: int) -> Panel:
        panel = Panel((-0.5, 1.5), (1.5, -0.5), title="Confusion matrix", grid=False, height=170)
        panel.xticks, panel.yticks = {0: "Accepted", 1: "Refused"}, {0: "Bad", 1: "  Good"}
        for row, column, count, color, what in [
            (0, 0, self.fn, RED, f"cost {self.cost} each"),
            (0, 1, self.tp, RED, "right"),
            (1, 0, self.tn, BLUE, "right"),
            (1, 1, self.fp, BLUE, "cost 1 each"),
        ]:
            box = column - 0.48, row - 0.47, column + 0.48, row + 0.47
            panel.add(
                Boxes(*box, color=color, opacity=0.12 if what == "right" else 0.5),
                Text(column, row, f"{count[at]:,}", dy=-8, size=18, bold=True),
                Text(column, row, what, dy=14, size=11),
            )
        return panel

    def _costs(self, at: int) -> Panel:
        costs = self.costs
        panel = Panel((-0.02, 1.02), (0, 1.2 * costs.max()), "Threshold", "Cost")
        panel.title = "Cost per customer"
        panel.add(
            Curve(THRESHOLDS, costs),
            Points(
                THRESHOLDS[costs.argmin()],
                costs.min(),
                7,
                hollow=True,
                color=GREEN,
                label="Cheapest",
            ),
            Points(THRESHOLDS[at], costs[at], 4.5, color=ORANGE, label="Your threshold"),
        )
        return self._with_threshold(panel, "Threshold on the costs", at)

    def _roc(self, at: int) -> Panel:
        false, true, best = self.fp / self.fp[0], self.tp / self.tp[0], self.costs.argmin()
        panel = Panel((-0.04, 1.04), (-0.05, 1.05), "1 − specificity", "Sensitivity", height=170)
        panel.title = f"ROC curve, area {self.auc:.3f}"
        return panel.add(
            Line(0, 1, color=GREY, width=1, dashed=True),
            Curve(false, true),
            Points(false[best], true[best], 7, hollow=True, color=GREEN),
            Points(false[at], true[at], 4.5, color=ORANGE),
        )
