"""A player's strategy chart, laid out as a player would print it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from blackjack.game.table import DOUBLE, HIT
from blackjack.odds.decisions import LETTERS, Square
from blackjack.odds.states import HandState

_STYLES = {HIT: "h", DOUBLE: "d"}


class ChartCell(NamedTuple):
    """Styles are one letter long, since a large class has 80,000 cells.

    `x` is a usual move that is a mistake, `o` an occasional mistake, `n` a position never met.
    """

    letter: str
    style: str
    counts: str = ""


def strategy_chart(
    chart: Mapping[HandState, Sequence[Square]],
) -> dict[str, dict[int, list[ChartCell]]]:
    """`Hard` and `Soft` rows by total, with the ace last. 21 has a row only if it was misplayed."""
    halves: dict[str, dict[int, list[ChartCell]]] = {"Hard": {}, "Soft": {}}
    for hand, (ace, *others) in chart.items():
        squares = [*others, ace]
        if not hand.natural and (hand.total < 21 or any(square.lost for square in squares)):
            halves["Soft" if hand.soft else "Hard"][hand.total] = [*map(_cell, squares)]
    return halves


def has_lab_moves(chart: Mapping[HandState, Sequence[Square]]) -> bool:
    return any(square.best is DOUBLE for row in chart.values() for square in row)


def _cell(square: Square) -> ChartCell:
    usual = square.usual
    if usual is None:
        return ChartCell("·", "n")
    style = _STYLES.get(usual, "")
    if not square.lost:
        return ChartCell(LETTERS[usual], style)
    made = ", ".join(f"{LETTERS[move]} ×{times:,}" for move, times in square.made.items())
    style = f"{style} o".lstrip() if usual is square.best else "x"
    return ChartCell(LETTERS[usual], style, f"{made}; best is {LETTERS[square.best]}")
