"""The output of `bj-lab chart`: the best move for each hand, as a coloured table."""

from itertools import groupby

from blackjack.game.moves import DOUBLE, HIT, SPLIT, STAND, SURRENDER, YES, Moves
from blackjack.game.rules import Game
from blackjack.odds.best_possible import best_edge
from blackjack.odds.decisions import LETTERS
from blackjack.odds.estimates import percent
from blackjack.odds.positions import ACE_RANK, RANKS, Position, chart_rows
from blackjack.odds.values import Values, best_values
from blackjack.reports.wording import rules_in_words
from blackjack.terminal.lines import FAINT, STRONG, Line, heading, side_by_side
from blackjack.terminal.look import Look
from blackjack.text import counted

Rows = dict[str, list[Moves]]
"""Each row's label and its squares, by the up card's rank."""

_STYLES = {
    HIT: "grey0 on pale_green3",
    STAND: "grey0 on light_goldenrod2",
    DOUBLE: "grey0 on sky_blue1",
    SURRENDER: "grey0 on light_coral",
    SPLIT: "grey0 on plum2",
}
_UP_CARDS = {rank: str(rank + 1) for rank in RANKS[1:]} | {ACE_RANK: "A"}
_LABEL_WIDTH, _CELL_WIDTH, _GAP = 7, 3, 4
_BLOCK_WIDTH = _LABEL_WIDTH + _CELL_WIDTH * len(RANKS)
_WIDEST = 2 * _BLOCK_WIDTH + _GAP


def chart_lines(game: Game, look: Look) -> list[Line]:
    values, width = best_values(game.rule_set), min(look.width, _WIDEST)
    parts = {
        title: _merged(
            {label: [_square(values, row[0], up) for up in RANKS] for label, row in rows.items()}
        )
        for title, rows in chart_rows(game.rule_set).items()
    }
    ups, columns = list(_UP_CARDS), max(1, (width - _LABEL_WIDTH) // _CELL_WIDTH)
    blocks = [
        _block(title, rows, ups[first : first + columns])
        for title, rows in parts.items()
        for first in range(0, len(ups), columns)
    ]
    if width == _WIDEST:
        blocks[:2] = [side_by_side(blocks[:2], [_BLOCK_WIDTH] * 2, _GAP)]
    squares = {square for rows in parts.values() for row in rows.values() for square in row}
    title = f"The best play under {game.rules_name}"
    return [
        *([heading(title, width)] if len(title) < width else Line(title, STRONG).wrap(width)),
        *(line for block in blocks for line in (*block, Line())),
        *_key(squares, width),
        *(line for note in _notes(game, values, squares) for line in note.wrap(width)),
    ]


def _square(values: Values, position: Position, up: int) -> Moves:
    """Return the best move, and then the best one for the same hand where that is not legal."""
    best = values.best_move(position, up)
    without = [
        other
        for other in values.positions.all
        if other.state == position.state
        and {STAND} < set(other.moves) <= set(position.moves) - {best}
    ]
    if best is HIT or not without:  # only split aces cannot hit, and they have no real choice
        return (best,)
    return best, values.best_move(max(without, key=lambda other: len(other.moves)), up)


def _merged(rows: Rows) -> Rows:
    """Let totals with the same moves share a row. Pairs keep their own."""
    if "20" not in rows:
        return rows
    rows.setdefault("21", [(STAND,)] * len(RANKS))  # it has no row where it has no choice
    groups = ([*labels] for _, labels in groupby(rows, key=rows.__getitem__))
    return {"-".join([first, *others[-1:]]): rows[first] for first, *others in groups}


def _block(title: str, rows: Rows, ups: list[int]) -> list[Line]:
    top = title.ljust(_LABEL_WIDTH) + "".join(f"{_UP_CARDS[up]:>2} " for up in ups)
    return [Line(top, STRONG)] + [
        Line(label).fit(_LABEL_WIDTH) + Line().join(_cell(row[up]) for up in ups)
        for label, row in rows.items()
    ]


def _cell(square: Moves) -> Line:
    letters = "".join(LETTERS[move] for move in square).capitalize()
    return Line(f" {letters:2}", _STYLES[square[0]])


def _key(squares: set[Moves], width: int) -> list[Line]:
    lines: list[Line] = []
    for move in filter({move for square in squares for move in square}.__contains__, _STYLES):
        entry = _cell((move,)) + f" {move.name.lower()}"
        if lines and lines[-1].width + 2 + entry.width <= width:
            entry = lines.pop() + "  " + entry
        lines.append(entry)
    return lines


def _notes(game: Game, values: Values, squares: set[Moves]) -> list[Line]:
    notes = []
    if example := max((square for square in squares if square[1:]), default=None):
        first, second = (move.name.lower() for move in example)
        notes.append(
            f"A small letter is the move to make if the first is not allowed:{_cell(example)} "
            f"means {first} if you can, and otherwise {second}."
        )
    if (offer := values.positions.insurance) is not None:
        gain = values.moves[ACE_RANK][offer][YES]
        answer = "Take insurance: it wins" if gain > 0 else "Do not take insurance: it loses"
        notes.append(f"{answer} {abs(gain):.1%} of your bet on average.")
    reading = (
        "Your total is on the left, and the dealer's card on top. A hand is soft while an ace "
        "counts 11. The chart is computed for an infinite deck, so a few squares differ from "
        f"printed charts for six decks. With {counted(game.decks, 'deck')}, this play has an edge "
        f"of {percent(best_edge(game))}."
    )
    return [*map(Line, notes), Line(reading, FAINT), Line(), Line(" ".join(rules_in_words(game)))]
