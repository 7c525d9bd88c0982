"""Chips against hands, as a plot in text."""

from collections.abc import Sequence
from itertools import pairwise

from blackjack.terminal.lines import BAD, FAINT, GOOD, Line, ends
from blackjack.terminal.look import Look

_BRAILLE = 0x2800
_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # a cell's, by row and column


def chips_plot(curve: Sequence[tuple[int, int]], look: Look, width: int, height: int) -> list[Line]:
    """`curve` has two points or more. It is green above the chips that it began with."""
    start, last_hand = curve[0][1], curve[-1][0]
    low, high = min(chips for _, chips in curve), max(chips for _, chips in curve)
    margin = len(f"{high:,}") + 1
    columns = max(2, width - margin - 1)

    def dot_row(chips: float) -> int:
        return round(((high - chips) / (high - low) if high > low else 0.5) * (4 * height - 1))

    cells = [[0] * columns for _ in range(height)]
    points = [
        (round(hand / last_hand * (2 * columns - 1)), dot_row(chips)) for hand, chips in curve
    ]
    for (x0, y0), (x1, y1) in pairwise(points):
        steps = max(x1 - x0, abs(y1 - y0), 1)
        for step in range(steps + 1):
            x, y = x0 + round((x1 - x0) * step / steps), y0 + round((y1 - y0) * step / steps)
            cells[y // 4][x // 2] |= _DOTS[y % 4][x % 2]

    level = dot_row(start) // 4
    labels = {dot_row(chips) // 4: f"{chips:,}" for chips in (start, low, high)}

    def cell(row: int, dots: int) -> Line:
        if not dots:
            return Line("·" if row == level else " ", FAINT)
        style = GOOD if row < level else BAD if row > level else ""
        return Line(chr(_BRAILLE + dots) if look.unicode else "*", style)

    lines = [
        Line(f"{labels.get(row, ''):>{margin - 1}} │", FAINT)
        + Line().join(cell(row, dots) for dots in cells[row])
        for row in range(height)
    ]
    scale = ends(Line("0"), Line(f"hand {last_hand:,}"), columns)
    return [*lines, (Line(" " * (margin + 1)) + scale).over(FAINT)]
