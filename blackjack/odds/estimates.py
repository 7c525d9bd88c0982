"""A player's scored hands as sums that can be added up, and the estimates that they give.

Nothing here needs numpy, so a process that only adds up and reports does not load it.
"""

from math import hypot, sqrt

from msgspec import Struct

_NORMAL_975 = 1.959963984540054


class Estimate(Struct, frozen=True):
    """A mean per hand, and its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2


class Sums(Struct, frozen=True, array_like=True, gc=False):
    """Sums over shoes, where x is what one shoe's hands won together and n is their number."""

    x: float = 0.0
    xx: float = 0.0
    xn: float = 0.0

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(self.x + other.x, self.xx + other.xx, self.xn + other.xn)


class Skill(Struct, frozen=True, array_like=True, gc=False):
    """One player's settled hands. `Skill()` is none, and `+` joins those of different shoes."""

    hands: int = 0
    shoes: int = 0
    hands_squared: int = 0  # the sum of n² over shoes
    edge_sums: Sums = Sums()
    chips_sums: Sums = Sums()
    raw_edge_sums: Sums = Sums()  # with the luck left in, to hold the adjusted ones against
    raw_chips_sums: Sums = Sums()

    def __add__(self, other: "Skill") -> "Skill":
        return Skill(
            self.hands + other.hands,
            self.shoes + other.shoes,
            self.hands_squared + other.hands_squared,
            self.edge_sums + other.edge_sums,
            self.chips_sums + other.chips_sums,
            self.raw_edge_sums + other.raw_edge_sums,
            self.raw_chips_sums + other.raw_chips_sums,
        )

    @property
    def is_possible(self) -> bool:
        """Whether that many hands can be divided over that many shoes, with those squares."""
        most = (self.hands - self.shoes + 1) ** 2 + self.shoes - 1
        return 0 <= self.shoes <= self.hands <= self.hands_squared <= most

    @property
    def edge(self) -> Estimate | None:
        """The luck-adjusted return of a flat one-chip bet; None below two shoes."""
        return self.estimate(self.edge_sums)

    @property
    def chips_per_hand(self) -> Estimate | None:
        """The luck-adjusted chips won at the player's own bets; None below two shoes."""
        return self.estimate(self.chips_sums)

    @property
    def mean_edge(self) -> float | None:
        """The edge without an interval, which one hand is enough for: it decides a short match."""
        return self.edge_sums.x / self.hands if self.hands else None

    def estimate(self, sums: Sums) -> Estimate | None:
        """The mean per hand of one of its own sums."""
        if self.shoes < 2:
            return None
        mean = sums.x / self.hands
        scatter = max(0.0, sums.xx - 2 * mean * sums.xn + mean * mean * self.hands_squared)
        # A shoe that was only begun says little of the spread, so it counts as less than one.
        full_shoes = self.hands**2 / self.hands_squared
        # As a jackknife would, this widens the interval when one shoe makes most of the mean.
        error = sqrt(scatter * (1 - 1 / self.shoes)) / (1 - 1 / full_shoes) / self.hands
        reach = error * student_t(max(1, round(full_shoes) - 1))
        return Estimate(*(round(end, 7) + 0.0 for end in (mean, mean - reach, mean + reach)))


def student_t(freedom: int) -> float:
    """The 97.5% point of Student's t, to about one part in a thousand or better."""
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
    """A one-sided test, which fails an unchanged player at most once in 40 independent runs."""
    return baseline.value - estimate.value > hypot(estimate.half_width, baseline.half_width)


def distinguishable(one: Estimate, other: Estimate) -> bool:
    """Whether two estimates differ, at 95%. Their intervals may overlap a little and still do."""
    return significantly_worse(one, other) or significantly_worse(other, one)


def _signed(number: float, digits: int = 2) -> str:
    """What rounds to zero has no sign."""
    text = f"{number:+,.{digits}f}"
    return text if round(number, digits) else text[1:]


def percent(share: float, digits: int = 2) -> str:
    return f"{_signed(100 * share, digits)}%"


def edge_parts(edge: Estimate) -> tuple[str, str]:
    """The value, and the reach of its interval."""
    return percent(edge.value), f"{100 * edge.half_width:.2f}"


def chips_parts(chips: Estimate) -> tuple[str, str]:
    size = max(abs(chips.value), chips.half_width)
    digits = 3 - sum(size >= limit for limit in (1, 10, 100))
    return _signed(chips.value, digits), f"{chips.half_width:,.{digits}f}"
