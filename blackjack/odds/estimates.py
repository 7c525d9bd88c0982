"""Estimates of a player's skill: the sums behind them, their intervals, and how they are printed.

Nothing here needs numpy, so a process that only adds up and reports does not load it. The text is
ASCII, which every terminal can show, and has the same digits in every report.
"""

from collections.abc import Iterable
from enum import IntEnum
from math import floor, hypot, log10, sqrt
from operator import add, mul
from typing import TypeVar

from msgspec import Struct

_NORMAL_975 = 1.959963984540054
EDGE_DIGITS = 7
"""The decimals to which edges are stored and compared. A smaller lead is a rounding error."""

_Part = TypeVar("_Part", "Betting", "Skill")


class Method(IntEnum):
    """How the luck is taken out. A run stores this, and keeps it after an upgrade."""

    BEST_CHART = 1  # values of the best chart, in an infinite deck
    OWN_CHART = 2  # values that follow the player's own chart and the unseen cards


class Estimate(Struct, frozen=True):
    """A mean per hand, and its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2

    @property
    def digits(self) -> int:
        """The decimals of a percentage that show the half-width to two figures; at least two."""
        return _decimals(100 * self.half_width, least=2, most=EDGE_DIGITS - 2)


class Sums(Struct, frozen=True, array_like=True, gc=False):
    """Sums over shoes, where x is what one shoe's hands won together and n is their number."""

    x: float = 0.0
    xx: float = 0.0
    xn: float = 0.0

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(self.x + other.x, self.xx + other.xx, self.xn + other.xn)


class Betting(Struct, frozen=True, array_like=True, gc=False):
    """Sums for the bet gain, where e is how much better a round is than a shoe's first.

    Each shoe has four totals: of bet · e, of the bets, of e and of the rounds. `sums` adds those
    up, and `products` their sixteen products. `by_value` holds the rounds and the chips bet on
    them, by the round's value in whole percent.
    """

    sums: tuple[float, ...]
    products: tuple[float, ...]
    by_value: dict[int, tuple[int, float]]

    def __add__(self, other: "Betting") -> "Betting":
        by_value = dict(self.by_value)
        for value, (rounds, chips) in other.by_value.items():
            before = by_value.get(value, (0, 0.0))
            by_value[value] = before[0] + rounds, before[1] + chips
        sums, products = map(add, self.sums, other.sums), map(add, self.products, other.products)
        return Betting(tuple(sums), tuple(products), by_value)

    @property
    def mean_bet(self) -> float:
        return self.sums[1] / self.sums[3]

    def gain(self) -> tuple[float, float]:
        """Return the bet gain, and the sum of the squares of each shoe's part in its error."""
        weighted, bets, values, rounds = self.sums
        slopes = (1 / bets, -weighted / bets / bets, -1 / rounds, values / rounds**2)
        scatter = sum(map(mul, (a * b for a in slopes for b in slopes), self.products))
        return weighted / bets - values / rounds, scatter


class Skill(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """Sums over one player's settled hands. `Skill()` is empty, and `+` joins different shoes."""

    hands: int = 0
    shoes: int = 0
    hands_squared: int = 0  # the sum of n² over shoes
    edge_sums: Sums = Sums()
    chips_sums: Sums = Sums()
    raw_edge_sums: Sums = Sums()  # with the luck left in, to compare with the adjusted sums
    raw_chips_sums: Sums = Sums()
    betting: Betting | None = None  # only where the player is shown every card
    after_warm_up: "Skill | None" = None  # the games that began with a learnt chart

    def __add__(self, other: "Skill") -> "Skill":
        return Skill(
            self.hands + other.hands,
            self.shoes + other.shoes,
            self.hands_squared + other.hands_squared,
            self.edge_sums + other.edge_sums,
            self.chips_sums + other.chips_sums,
            self.raw_edge_sums + other.raw_edge_sums,
            self.raw_chips_sums + other.raw_chips_sums,
            _joined(self.betting, other.betting),
            _joined(self.after_warm_up, other.after_warm_up),
        )

    @property
    def measured(self) -> "Skill":
        """The hands that the edge comes from: all, until half of them are after the warm-up.

        The warm-up is scored with no chart, and its noise would swamp the rest.
        """
        later = self.after_warm_up
        return later if later and later.shoes > 1 and 2 * later.hands >= self.hands else self

    @property
    def is_possible(self) -> bool:
        """A check for damage: True if the counts of hands, shoes and squares fit each other."""
        most = (self.hands - self.shoes + 1) ** 2 + self.shoes - 1
        return 0 <= self.shoes <= self.hands <= self.hands_squared <= most

    @property
    def edge(self) -> Estimate | None:
        """The luck-adjusted return of a flat one-chip bet; None below two shoes."""
        return self.measured.estimate(self.measured.edge_sums)

    @property
    def chips_per_hand(self) -> Estimate | None:
        """The luck-adjusted chips won at the player's own bets; None below two shoes."""
        return self.measured.estimate(self.measured.chips_sums)

    @property
    def bet_gain(self) -> Estimate | None:
        """How much better than average the rounds were that it put its chips on, if known."""
        if self.shoes < 2 or not self.betting or self.betting.sums[-1] != self.hands:
            return None
        return self._interval(*self.betting.gain())

    @property
    def mean_edge(self) -> float | None:
        """The edge without an interval. It needs only one hand, so it can decide a short match."""
        return self.edge_sums.x / self.hands if self.hands else None

    @property
    def compared_edge(self) -> float:
        """The edge as it is compared with that of another seat at the same table."""
        return round(self.mean_edge or 0.0, EDGE_DIGITS)

    def estimate(self, sums: Sums) -> Estimate | None:
        """Estimate the mean per hand from one of this object's `Sums`."""
        if self.shoes < 2:
            return None
        mean = sums.x / self.hands
        scatter = sums.xx - 2 * mean * sums.xn + mean * mean * self.hands_squared
        return self._interval(mean, scatter / self.hands**2)

    def _interval(self, mean: float, scatter: float) -> Estimate:
        # A partly dealt shoe says little about the spread, so it counts as less than one shoe.
        full_shoes = self.hands**2 / self.hands_squared
        # As a jackknife would, this widens the interval when one shoe makes most of the mean.
        error = sqrt(max(0.0, scatter) * (1 - 1 / self.shoes)) / (1 - 1 / full_shoes)
        half_width = error * student_t(max(1, round(full_shoes) - 1))
        ends = mean, mean - half_width, mean + half_width
        return Estimate(*(round(end, EDGE_DIGITS) + 0.0 for end in ends))


def _joined(one: _Part | None, other: _Part | None) -> _Part | None:
    return one + other if one and other else one or other


def student_t(freedom: int) -> float:
    """Return the 97.5% quantile of Student's t, to about one part in a thousand or better."""
    if freedom <= 2:
        return 12.706205 if freedom == 1 else 4.302653
    z = _NORMAL_975
    series = (  # Fisher's expansion in powers of 1 / freedom
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / freedom**power for power, term in enumerate(series))


def significantly_worse(estimate: Estimate, baseline: Estimate) -> bool:
    """Test whether an estimate is below its baseline. Chance alone does that in 1 run of 40."""
    return baseline.value - estimate.value > hypot(estimate.half_width, baseline.half_width)


def distinguishable(one: Estimate, other: Estimate) -> bool:
    """Test whether two estimates differ, at 95%. They can, even if their intervals overlap."""
    return significantly_worse(one, other) or significantly_worse(other, one)


def _signed(number: float, digits: int = 2) -> str:
    """Format a number with its sign, unless it rounds to zero."""
    text = f"{number:+,.{digits}f}"
    return text if round(number, digits) else text[1:]


def percent(share: float, digits: int = 2) -> str:
    return f"{_signed(100 * share, digits)}%"


def edge_parts(edge: Estimate) -> tuple[str, str]:
    """Format an edge and its half-width in percent, as `-2.00%` and `0.30`."""
    return percent(edge.value, edge.digits), f"{100 * edge.half_width:.{edge.digits}f}"


def digits_beside(edges: Iterable[Estimate | None]) -> int:
    """Return the decimals for a computed edge beside measured ones. It is good for three."""
    return min(3, max((edge.digits for edge in edges if edge), default=2))


def percent_range(edge: Estimate) -> str:
    """Format an edge with the ends of its interval, as `-2.00% (-2.30% to -1.70%)`."""
    value, low, high = (percent(end, edge.digits) for end in (edge.value, edge.low, edge.high))
    return f"{value} ({low} to {high})"


def chips_parts(chips: Estimate) -> tuple[str, str]:
    size = max(abs(chips.value), chips.half_width)
    digits = _decimals(chips.half_width, 3 - sum(size >= limit for limit in (1, 10, 100)), 5)
    return _signed(chips.value, digits), f"{chips.half_width:,.{digits}f}"


def _decimals(half_width: float, least: int, most: int) -> int:
    shown = float(f"{half_width:.2g}")
    return min(max(1 - floor(log10(shown)), least), most) if shown else least
