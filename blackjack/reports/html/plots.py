"""The layout of a page's pictures: the plots of edges, chips and bets, and the strategy chart.

A plot's labels are HTML and not SVG, so they keep their size on a phone.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, floor, log10
from typing import NamedTuple

from blackjack.game.rules import DOUBLE, HIT
from blackjack.odds.decisions import LETTERS, Square
from blackjack.odds.estimates import Betting, Estimate
from blackjack.odds.values import HandState
from blackjack.reports.wording import percent
from blackjack.runs.profiles import ChipsCurve

_CANVAS = 200  # the side of the chips plot's viewBox
_MOST_STEPS = 5
_ALWAYS_IN_VIEW = 0.08  # the distance from the best edge that covers all sensible play
_FEWEST_ROUNDS = 10  # in a bar of bets, or its mean would be mostly chance
_MOVE_STYLES = {HIT: "h", DOUBLE: "d"}


@dataclass(frozen=True)
class Axis:
    """An axis from `first * step` to `last * step`."""

    first: int
    last: int
    step: float

    @classmethod
    def around(cls, low: float, high: float, finest: float) -> "Axis":
        """Return an axis that covers the range, with round ticks few enough for a phone."""
        high = max(high, low + finest)
        power = 10.0 ** floor(log10(max((high - low) / _MOST_STEPS, finest)))
        steps = (power * multiple for multiple in (1, 2, 5, 10, 20))
        axes = (cls(floor(low / step), ceil(high / step), step) for step in steps)
        return next(axis for axis in axes if axis.last - axis.first <= _MOST_STEPS + 1)

    @property
    def ticks(self) -> list[float]:
        return [index * self.step for index in range(self.first, self.last + 1)]

    def share(self, value: float) -> float:
        """Return where a value lies: 0 at the start of the axis, and 1 at its end."""
        return (value / self.step - self.first) / (self.last - self.first)


class Interval(NamedTuple):
    """An interval, in percent of the axis. Only `value` may lie outside the axis."""

    low: float
    value: float
    high: float


class EdgePlot:
    """The scale of the edges. It leaves out extreme ones, which would squeeze all the others."""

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
    """A player's chips, round by round. `grid`, `start` and the curves are SVG paths."""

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


def _amount(chips: float, digits: int = 0) -> str:
    return f"{chips:,.{digits}f}".replace("-", "−") if abs(chips) < 1e12 else f"{chips:.3g}"


class BetsPlot(NamedTuple):
    """A player's mean bet by the value of the round. Heights are in percent of the axis."""

    labels: list[str]
    usual: float  # the height of the mean of all its bets
    bars: list["BetBar"]


class BetBar(NamedTuple):
    value: str
    rounds: int
    bet: str
    height: float


def bets_plot(betting: Betting) -> BetsPlot:
    """Make a bar for each whole percent, leaving out the ends that have too few rounds."""
    by_value = betting.by_value
    enough = min(_FEWEST_ROUNDS, max(rounds for rounds, _ in by_value.values()))
    common = [value for value, (rounds, _) in by_value.items() if rounds >= enough]
    shown = {value: by_value.get(value, (0, 0)) for value in range(min(common), max(common) + 1)}
    bets = {value: chips / (rounds or 1) for value, (rounds, chips) in shown.items()}
    axis = Axis.around(0, max(bets.values()), finest=1)

    def height(bet: float) -> float:
        return round(100 * min(axis.share(bet), 1), 1)

    bars = [
        BetBar(percent(value / 100, 0)[:-1], shown[value][0], _amount(bet, 1), height(bet))
        for value, bet in bets.items()
    ]
    return BetsPlot([_amount(tick) for tick in axis.ticks], height(betting.mean_bet), bars)


class ChartCell(NamedTuple):
    """A cell of a strategy chart. A style is one letter, because a large class has 80,000 cells.

    `x` is a usual move that is a mistake, `o` an occasional mistake, `n` a position never met.
    """

    letter: str
    style: str
    counts: str = ""


def strategy_chart(
    chart: Mapping[HandState, Sequence[Square]],
) -> dict[str, dict[int, list[ChartCell]]]:
    """Return `Hard` and `Soft` rows by total, with the ace last. 21 is shown only if misplayed."""
    halves: dict[str, dict[int, list[ChartCell]]] = {"Hard": {}, "Soft": {}}
    for hand, (ace, *others) in chart.items():
        squares = [*others, ace]
        if not hand.natural and (len(ace.choices) > 1 or any(square.lost for square in squares)):
            halves["Soft" if hand.soft else "Hard"][hand.total] = [*map(_cell, squares)]
    return halves


def has_lab_moves(chart: Mapping[HandState, Sequence[Square]]) -> bool:
    return any(DOUBLE in square.choices for row in chart.values() for square in row)


def _cell(square: Square) -> ChartCell:
    usual = square.usual
    if usual is None:
        return ChartCell("·", "n")
    style = _MOVE_STYLES.get(usual, "")
    if not square.lost:
        return ChartCell(LETTERS[usual], style)
    made = ", ".join(f"{LETTERS[move]} ×{times:,}" for move, times in square.made.items())
    style = f"{style} o".lstrip() if usual is square.best else "x"
    return ChartCell(LETTERS[usual], style, f"{made}; best is {LETTERS[square.best]}")
