"""The geometry of the plots. Their labels are HTML, so they keep their size on a phone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, floor, log10
from typing import NamedTuple

from blackjack.odds.summary import Estimate
from blackjack.reports.wording import percent
from blackjack.runs.profiles import ChipsCurve

_CANVAS = 200  # the side of the chips plot's viewBox
_MOST_STEPS = 5
_ALWAYS_IN_VIEW = 0.08  # how far from the best edge; it takes in every sane way to play


@dataclass(frozen=True)
class Axis:
    """From `first * step` to `last * step`."""

    first: int
    last: int
    step: float

    @classmethod
    def around(cls, low: float, high: float, finest: float) -> "Axis":
        """Round numbers, and few enough of them for a phone."""
        high = max(high, low + finest)
        power = 10.0 ** floor(log10(max((high - low) / _MOST_STEPS, finest)))
        steps = (power * multiple for multiple in (1, 2, 5, 10, 20))
        axes = (cls(floor(low / step), ceil(high / step), step) for step in steps)
        return next(axis for axis in axes if axis.last - axis.first <= _MOST_STEPS + 1)

    @property
    def ticks(self) -> list[float]:
        return [index * self.step for index in range(self.first, self.last + 1)]

    def share(self, value: float) -> float:
        """0 at its start and 1 at its end."""
        return (value / self.step - self.first) / (self.last - self.first)


class Interval(NamedTuple):
    """Percentages of the axis. The ends are cut to it; `value` may lie beyond it."""

    low: float
    value: float
    high: float


class EdgePlot:
    """A few wild players would squeeze all others into a corner, so they fall off the scale."""

    def __init__(self, edges: Sequence[Estimate], best: float) -> None:
        quartile = sorted(edge.value for edge in edges)[len(edges) // 4]
        least, most = min(best - _ALWAYS_IN_VIEW, quartile - 0.01), best + _ALWAYS_IN_VIEW
        in_view = [edge for edge in edges if least <= edge.value <= most]
        low = max(least, min([best, *(edge.low for edge in in_view)]))
        high = min(most, max([best, *(edge.high for edge in in_view)]))
        margin = (high - low) / 30
        self._axis = axis = Axis.around(low - margin, high + margin, finest=0.0001)
        digits = max(0, -floor(log10(100 * axis.step) + 1e-9))
        self.ticks = [(self._at(tick), percent(tick, digits)) for tick in axis.ticks]
        self.best = self._at(best)

    def interval(self, edge: Estimate) -> Interval:
        low, high = (min(max(self._at(end), 0), 100) for end in (edge.low, edge.high))
        return Interval(low, self._at(edge.value), high)

    def _at(self, edge: float) -> float:
        return round(100 * self._axis.share(edge), 2)


class ChipsPlot(NamedTuple):
    """The strings are SVG paths."""

    labels: list[str]
    rounds: int
    grid: str
    start: str
    curves: list[tuple[ChipsCurve, str]]


def chips_plot(curves: Sequence[ChipsCurve]) -> ChipsPlot:
    rounds = max(curve.points[-1][0] for curve in curves)
    amounts = [chips for curve in curves for _, chips in curve.points]
    axis = Axis.around(min(amounts), max(amounts), finest=1)

    def height(chips: float) -> int:
        return round(_CANVAS * (1 - axis.share(chips)))

    def path(curve: ChipsCurve) -> str:
        points = [(round(_CANVAS * at / rounds), height(chips)) for at, chips in curve.points]
        steps = (f"{x2 - x1}{y2 - y1:+}" for (x1, y1), (x2, y2) in pairwise(points))
        return f"M0 {points[0][1]}l{' '.join(steps)}"

    return ChipsPlot(
        labels=[_amount(tick) for tick in axis.ticks],
        rounds=rounds,
        grid="".join(f"M0 {height(tick)}H{_CANVAS}" for tick in axis.ticks),
        start=f"M0 {height(amounts[0])}H{_CANVAS}",
        curves=[(curve, path(curve)) for curve in curves],
    )


def _amount(chips: float) -> str:
    return f"{chips:,.0f}".replace("-", "−") if abs(chips) < 1e12 else f"{chips:.3g}"
