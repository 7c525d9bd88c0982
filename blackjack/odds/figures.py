"""Skill as text, to the same digits in every report. In ASCII, which any terminal has."""

from blackjack.odds.summary import Estimate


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
