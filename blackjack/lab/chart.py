"""The output of `bj-lab chart`: the best move for each hand, as a coloured table."""

from itertools import groupby

from blackjack.game.moves import DOUBLE, HIT, STAND, SURRENDER, Move
from blackjack.game.rules import Game
from blackjack.odds.best_possible import best_edge
from blackjack.odds.decisions import LETTERS
from blackjack.odds.estimates import percent
from blackjack.odds.values import Chart, best_chart
from blackjack.terminal.lines import FAINT, STRONG, Line, heading, side_by_side
from blackjack.terminal.look import Look

_STYLES = {
    HIT: "grey0 on pale_green3",
    STAND: "grey0 on light_goldenrod2",
    DOUBLE: "grey0 on sky_blue1",
    SURRENDER: "grey0 on light_coral",
}
_UP_CARDS = (*map(str, range(2, 11)), "A")
_BLOCK_WIDTH, _GAP = 37, 4


def chart_lines(game: Game, look: Look) -> list[Line]:
    chart = best_chart(game.rules)
    hard, soft = _block(chart, soft=False), _block(chart, soft=True)
    width = min(look.width, 2 * _BLOCK_WIDTH + _GAP)
    blocks = [*hard, Line(), *soft]
    if width == 2 * _BLOCK_WIDTH + _GAP:
        blocks = side_by_side([hard, soft], [_BLOCK_WIDTH] * 2, _GAP)
    moves = [move for move in LETTERS if any(move in row for row in chart.values())]
    notes = (
        "Your total is on the left, and the dealer's card on top. A hand is soft while an ace "
        f"counts 11. With {game.decks} decks, this play has an edge of {percent(best_edge(game))}."
    )
    return [
        heading(f"The best play under {game.rules} rules", width),
        *blocks,
        Line(),
        Line("  ").join(_cell(move) + f" {move.name.lower()}" for move in moves),
        *Line(notes, FAINT).wrap(width),
    ]


def _block(chart: Chart, soft: bool) -> list[Line]:
    """Draw the hard or the soft half of the chart. Totals with the same moves share a row."""
    title = Line("Soft" if soft else "Hard", STRONG).fit(7)
    lines = [title + Line("".join(f"{up:>2} " for up in _UP_CARDS), STRONG)]
    hands = [hand for hand in chart if hand.soft == soft and not hand.natural]
    for moves, alike in groupby(hands, key=chart.__getitem__):
        first, *others = (hand.total for hand in alike)
        label = f"{first}-{others[-1]}" if others else str(first)
        lines.append(Line(label).fit(7) + Line().join(map(_cell, (*moves[1:], moves[0]))))
    return lines


def _cell(move: Move) -> Line:
    return Line(f" {LETTERS[move]} ", _STYLES[move])
