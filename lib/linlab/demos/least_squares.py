"""Chapter 03: the least-squares line, on the delivery data."""

from functools import partial

import numpy as np

import linlab
from linlab.demos.common import gauge
from linlab.palette import BLUE, GREEN, ORANGE, PURPLE, RED
from linlab.scene import (
    Animation,
    Choice,
    Curve,
    Demo,
    DemoView,
    Handle,
    Line,
    Move,
    Panel,
    Points,
    Readout,
    Scene,
    Segments,
    Squares,
    Text,
    Tick,
    button,
    number,
)

CONTOURS = (500, 1000, 2000, 4000, 8000, 16000, 32000)


def residual_squares() -> DemoView:
    """Fit a line by hand to 25 deliveries: time in minutes against cases stocked.

    Each residual is the side of a square, and a bar shows their total area, the RSS. The two
    outer handles tilt the line; the middle one lifts it. It starts at intercept 20 and slope 0.5.

    Controls: "Errors" (Squares, Lengths), "Show the best line", "Glide to the best line".
    Read-outs: Intercept, Slope, Sum of residuals, Sum of |residuals|, RSS, Smallest RSS (402.1).
    """
    return DemoView(ResidualSquares)


def loss_contours() -> DemoView:
    """Every line is one point (intercept, slope) on a map of the RSS of the delivery data.

    Drag the point, or press anywhere on the map, and see its line beside it. It starts at
    intercept 20 and slope 0.5. The contours are at RSS = 500, 1000, 2000 and so on, doubling.

    Controls: "Show the normal equations" (the lines Σe = 0 and Σxe = 0, which cross at the
    minimum), "Glide to the minimum".
    Read-outs: Intercept, Slope, RSS, Σe, Σxe.
    """
    return DemoView(LossContours)


class DeliveryLine(Demo):
    def __init__(self) -> None:
        delivery = linlab.datasets.load("delivery")
        self.x, self.y = (delivery[name].to_numpy(float) for name in ("n.prod", "delTime"))
        self.best = linlab.ols(self.x, self.y)
        self.intercept, self.slope = 20.0, 0.5

    def height(self, x: float) -> float:
        return self.intercept + self.slope * x

    @property
    def residuals(self) -> np.ndarray:
        return self.y - self.intercept - self.slope * self.x

    @property
    def rss(self) -> float:
        return float(self.residuals @ self.residuals)

    def glide_to_best(self) -> Animation:
        return self.glide(intercept=self.best.coef[0], slope=self.best.coef[1])

    def data_panel(self) -> Panel:
        return Panel((0, 33), (-4, 88), "Cases stocked", "Minutes at the stop").add(
            Segments(self.x, self.y, self.x, self.y - self.residuals, color=RED, width=1.5),
            Line(self.intercept, self.slope, color=ORANGE, width=2.5, label="Your line"),
            Points(self.x, self.y, color=BLUE, label="A stop"),
        )

    def line_readouts(self) -> list[Readout]:
        return [Readout("Intercept", number(self.intercept)), Readout("Slope", number(self.slope))]


class ResidualSquares(DeliveryLine):
    errors = Choice("Errors", "Squares", ["Squares", "Lengths"])
    show_best = Tick("Show the best line")

    LEFT, MIDDLE, RIGHT = 1.0, 14.0, 28.0  # where the handles sit, clear of the data

    @button("Glide to the best line")
    def fit(self) -> Animation:
        return self.glide_to_best()

    def tilt(self, pivot: float, x: float, y: float) -> None:
        self.slope = (y - self.height(pivot)) / (x - pivot)
        self.intercept = y - self.slope * x

    def lift(self, x: float, y: float) -> None:
        self.intercept = y - self.slope * x

    def draw(self) -> Scene:
        e, panel = self.residuals, self.data_panel()
        panel.height = 330
        if self.errors == "Squares":
            squares = Squares(self.x, self.y, self.y - e, color=RED, opacity=0.13, outline=True)
            panel.marks.insert(0, squares)
        if self.show_best:
            panel.add(Line(*self.best.coef, color=GREEN, dashed=True, label="Least-squares line"))
        handles: list[tuple[str, float, Move]] = [
            ("Left end", self.LEFT, partial(self.tilt, self.RIGHT)),
            ("Middle", self.MIDDLE, self.lift),
            ("Right end", self.RIGHT, partial(self.tilt, self.LEFT)),
        ]
        for name, x, move in handles:
            panel.add(Handle(name, x, self.height(x), move, "y"))
        labels = "RSS that no line avoids", "RSS you can still remove"
        bar = gauge("RSS: the total area of the squares", self.rss, self.best.rss, 5000, labels)
        readouts = [
            *self.line_readouts(),
            Readout("Sum of residuals", number(e.sum(), 1)),
            Readout("Sum of |residuals|", number(abs(e).sum(), 1)),
            Readout("RSS", number(self.rss, 1), main=True),
            Readout("Smallest RSS", number(self.best.rss, 1)),
        ]
        return Scene([[panel], [bar]], readouts, self._advice())

    def _advice(self) -> str:
        excess = self.rss / self.best.rss - 1
        if excess < 1e-9:
            return "This is the least-squares line. Its residuals add up to zero."
        if excess < 0.05:
            return "Within 5% of the smallest RSS."
        return "Drag the orange handles to shrink the squares."


class LossContours(DeliveryLine):
    show_equations = Tick("Show the normal equations")

    @button("Glide to the minimum")
    def fit(self) -> Animation:
        return self.glide_to_best()

    def move(self, intercept: float, slope: float) -> None:
        self.intercept, self.slope = intercept, slope

    def draw(self) -> Scene:
        e = self.residuals
        readouts = [
            *self.line_readouts(),
            Readout("RSS", number(self.rss, 1), main=True),
            Readout("Σe", number(e.sum(), 1)),
            Readout("Σxe", number(self.x @ e, 1)),
        ]
        data = self.data_panel()
        data.title = "The line that it stands for"
        note = "All the lines on one contour have the same RSS."
        return Scene([[self._map(), data]], readouts, note)

    def _contour(self, rss: float) -> np.ndarray:
        """RSS(b) = RSS(β̂) + (b − β̂)ᵀ XᵀX (b − β̂), so a contour is an ellipse about β̂."""
        root = np.linalg.cholesky(self.best.cov / self.best.sigma2)
        angle = np.linspace(0, 2 * np.pi, 97)
        radius = np.sqrt(max(rss - self.best.rss, 0))
        return self.best.coef[:, None] + radius * root @ [np.cos(angle), np.sin(angle)]

    def _map(self) -> Panel:
        panel = Panel((-28, 32), (-0.7, 5), "Intercept", "Slope", title="RSS of every line")
        panel.touch = self.move
        for level in CONTOURS:
            panel.add(Curve(*self._contour(level), color=BLUE, width=1, opacity=0.6))
        for level in CONTOURS[1:4]:
            x, y = self._contour(level)[:, 48]
            panel.add(Text(x, y, f"{level:,}", dx=-3, anchor="end", size=10, color=BLUE, halo=True))
        if self.show_equations:
            for weights, color, label in [
                (self.x**0, GREEN, "Σe = 0"),
                (self.x, PURPLE, "Σxe = 0"),
            ]:
                sxy, sx, sxx = weights @ self.y, weights.sum(), weights @ self.x
                panel.add(Line(sxy / sxx, -sx / sxx, color=color, dashed=True, label=label))
        return panel.add(
            Curve(*self._contour(self.rss), color=ORANGE),
            Points(self.best.coef[0], self.best.coef[1], 3, label="Minimum"),
            Handle("Intercept and slope", self.intercept, self.slope, self.move),
        )
