"""The layout of a page's pictures: the plots of edges, chips and bets, and the strategy chart.

A plot's labels are HTML and not SVG, so they keep their size on a phone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, floor, log10
from typing import NamedTuple

from blackjack.game.moves import DOUBLE, HIT, SPLIT, YES
from blackjack.odds.decisions import LETTERS, Square
from blackjack.odds.estimates import Betting, Estimate
from blackjack.odds.positions import ACE_RANK, RANKS, chart_rows
from blackjack.reports.wording import percent, true_minus
from blackjack.runs.profiles import ChipsCurve, Profile
from blackjack.text import counted

_CANVAS = 200  # the side of the chips plot's viewBox
_MOST_STEPS = 5
_ALWAYS_IN_VIEW = 0.08  # the distance from the best edge that covers all sensible play
_FEWEST_ROUNDS = 10  # in a bar of bets, or its mean would be mostly chance
_MOVE_STYLES = {HIT: "h", DOUBLE: "d", SPLIT: "p"}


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
    return true_minus(f"{chips:,.{digits}f}") if abs(chips) < 1e12 else f"{chips:.3g}"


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


class StrategyChart(NamedTuple):
    """A player's chart. `parts` has rows by their label, with the ace last."""

    parts: dict[str, dict[str, list[ChartCell]]]
    moves: list[str]  # the letters of the moves that the rules have
    insurance: str


def strategy_chart(profile: Profile) -> StrategyChart:
    """Lay out what a player did. 21 is shown only if it was misplayed."""
    played, rules = profile.chart(), profile.rules
    parts: dict[str, dict[str, list[ChartCell]]] = {}
    for part, rows in chart_rows(rules).items():
        for label, positions in rows.items():
            cells = [_cell([played[at][up] for at in positions]) for up in (*RANKS[1:], ACE_RANK)]
            if label != "21" or any(cell.counts for cell in cells):
                parts.setdefault(part, {})[label] = cells
    insurance = ""
    for offers in (row[ACE_RANK].made for at, row in played.items() if YES in at.moves):
        taken, offered = offers.get(YES, 0), counted(sum(offers.values()), "offer")
        insurance = (
            f"Insurance: took {taken:,} of {offered}" if offers else "Insurance never came up"
        )
    return StrategyChart(parts, [LETTERS[move] for move in rules.moves], insurance)


def _cell(squares: Sequence[Square]) -> ChartCell:
    """Show the usual move where the most moves were legal, and the mistakes of all the squares."""
    square = next((each for each in squares if each.made), squares[0])
    if (usual := square.usual) is None:
        return ChartCell("·", "n")
    style = _MOVE_STYLES.get(usual, "")
    if not any(each.lost for each in squares):
        return ChartCell(LETTERS[usual], style)
    counts = ". ".join(_counts(each, len(squares) > 1) for each in squares if each.lost)
    return ChartCell(LETTERS[usual], f"{style} o".lstrip() if usual is square.best else "x", counts)


def _counts(square: Square, with_choices: bool) -> str:
    made = ", ".join(f"{LETTERS[move]} ×{times:,}" for move, times in square.made.items())
    choices = "/".join(LETTERS[move] for move in square.position.moves)
    return f"{f'Choosing from {choices}: ' * with_choices}{made}; best is {LETTERS[square.best]}"
