"""The dashboard's tables in play. Each is a tile that shows its round, its cards and its chips."""

from collections import deque
from dataclasses import dataclass
from math import ceil

from blackjack.execution.table_view import HandView, SeatView, TableView
from blackjack.game.cards import total
from blackjack.game.place import Result
from blackjack.reports.anonymous import AnonymousState
from blackjack.runs.progress import Progress
from blackjack.terminal.cards import card_faces, card_row
from blackjack.terminal.lines import FAINT, STRONG, Line, bar, ends, side_by_side
from blackjack.terminal.look import Look
from blackjack.text import counted

_GAP = 2
_WIDEST_TILE = 100
_STEADY_FRAMES = 15  # a table's place is kept this long, or every pause would move the others
_ENOUGH_FACES = 6  # showing this many tables with large cards beats showing all with small ones

_FELT = "grey93 on dark_green"
_RAIL = "grey85 on grey19"
_AWAITING = Line("Waiting for the first bets", "grey70")
_SEPARATOR = Line(" | ")
_LEADER = "bold gold1"
_RESULT_STYLES = {Result.WIN: "bold green1", Result.TIE: "", Result.LOSS: "light_pink1"}
_RESULT_STYLES[Result.BUST] = _RESULT_STYLES[Result.LOSS]


@dataclass(frozen=True)
class TileSize:
    card_height: int
    least_width: int

    def height(self, seats: int) -> int:
        return 1 + (seats + 1) * self.card_height


_TILE_SIZES = (TileSize(7, 60), TileSize(5, 38), TileSize(3, 38), TileSize(1, 38))


class TablesInPlay:
    """The tiles, as large as the room allows. A match keeps its place until it ends."""

    def __init__(self, progress: Progress, anonymous: AnonymousState | None = None) -> None:
        self._anonymous = anonymous
        self._progress = progress
        self._counts: deque[int] = deque(maxlen=_STEADY_FRAMES)
        self._places: list[int | None] = []  # the match that is shown at each place
        self._seats = 2

    def draw(self, look: Look, width: int, height: int) -> list[Line]:
        views, state = self._progress.tables, self._anonymous or self._progress.state
        if self._anonymous:
            views = self._anonymous.renamed_tables(views)
        tables = {table.match: table for table in views}
        self._counts.append(len(self._progress.in_play))
        if tables:
            self._seats = len(next(iter(tables.values())).seats)
        wanted = max(self._counts)
        size = self._size_for(wanted, width, height)
        most_across, most_down = self._room(size, width, height)
        shown = min(wanted, most_across * most_down)
        if not shown:
            return []
        across = ceil(shown / ceil(shown / most_across))
        tile_width = min((width + _GAP) // across - _GAP, _WIDEST_TILE)
        self._assign_places(list(tables), shown)

        rounds = state.settings.game.rounds
        tiles = [
            _free_tile(size.height(self._seats), tile_width)
            if match is None
            else _tile(tables[match], rounds, look, size, tile_width, state.numbers_matches)
            for match in self._places
        ]
        margin = Line(" " * ((width + _GAP - across * (tile_width + _GAP)) // 2))
        lines: list[Line] = []
        for start in range(0, shown, across):
            row = tiles[start : start + across]
            lines += [Line()] * (start > 0 and size.card_height > 1)
            lines += [margin + line for line in side_by_side(row, [tile_width] * len(row), _GAP)]
        return lines

    def _size_for(self, tables: int, width: int, height: int) -> TileSize:
        for size in _TILE_SIZES:
            across, down = self._room(size, width, height)
            if across * down >= (min(tables, _ENOUGH_FACES) if size.card_height == 3 else tables):
                return size
        return _TILE_SIZES[-1]

    def _room(self, size: TileSize, width: int, height: int) -> tuple[int, int]:
        """Return how many tiles fit across and down."""
        between = size.card_height > 1
        down = max(0, height + between) // (size.height(self._seats) + between)
        return (width + _GAP) // (size.least_width + _GAP), down

    def _assign_places(self, matches: list[int], places: int) -> None:
        kept = [match if match in matches else None for match in self._places[:places]]
        waiting = (match for match in matches if match not in kept)
        self._places = [
            next(waiting, None) if match is None else match
            for match in kept + [None] * (places - len(kept))
        ]


def _tile(
    table: TableView, rounds: int, look: Look, size: TileSize, width: int, numbered: bool = True
) -> list[Line]:
    inside = width - 2
    most = max(seat.chips for seat in table.seats)
    level = all(seat.chips == most for seat in table.seats)
    names = [_LEADER if seat.chips == most and not level else STRONG for seat in table.seats]
    if size.card_height == 1:
        body = _in_rows(table, names, look, inside)
    else:
        body = _with_faces(table, names, look, inside, size.card_height)
    title = Line(f"Match {table.match} " if numbered else "Round ", STRONG)
    count = Line(f" {table.round:,}/{rounds:,}".rjust(2 * len(f"{rounds:,}") + 2))
    rail = title + bar(table.round / rounds, inside - title.width - count.width) + count
    return _framed(rail, body, width)


def _free_tile(height: int, width: int) -> list[Line]:
    return _framed(Line("Free table", FAINT), [Line()] * (height - 1), width)


def _framed(rail: Line, body: list[Line], width: int) -> list[Line]:
    top, *rest = ((Line(" ") + line.cut(width - 2)).fit(width) for line in (rail, *body))
    return [top.over(_RAIL), *(line.over(_FELT) for line in rest)]


def _in_rows(table: TableView, name_styles: list[str], look: Look, width: int) -> list[Line]:
    chips_width = max(len(f"{seat.chips:,}") for seat in table.seats)
    name_width = min(width // 3, 24)
    dealer = Line("Dealer").fit(name_width + chips_width + 2)
    lines = [dealer + card_row(table.dealer, _hidden(table)) if table.dealer else _AWAITING]
    for seat, style in zip(table.seats, name_styles, strict=True):
        line = Line(look.name(seat.name, name_width), style).fit(name_width)
        line += Line(f" {seat.chips:>{chips_width},} ") + _SEPARATOR.join(
            card_row(hand.cards) for hand in seat.hands
        )
        lines.append(ends(line.cut(width - _result(seat).width), _result(seat), width))
    return lines


def _with_faces(
    table: TableView, name_styles: list[str], look: Look, width: int, height: int
) -> list[Line]:
    label_width = min(max(12, width // 4), 26)
    widths = [label_width + 1, width - label_width - 5, 4]
    margin = [Line()] * ((height - 3) // 2)

    def hand(label: list[Line], cards: bytes, result: Line, hidden: int = 0) -> list[Line]:
        faces = card_faces(cards, look, height, widths[1], hidden)
        value = Line(str(total(cards)) if cards and not hidden else "", STRONG)
        outcome = [*margin, Line(), value.fit(4, right=True), result.fit(4, right=True)]
        return side_by_side([margin + label, faces, outcome], widths, gap=0)

    bust = Line(Result.BUST if total(table.dealer) > 21 else "")
    lines = hand([Line(), Line("Dealer")], table.dealer, bust, _hidden(table))
    if not table.dealer:
        lines[height // 2] = _AWAITING
    for seat, style in zip(table.seats, name_styles, strict=True):
        chips = counted(seat.chips, "chip")
        label = [
            Line(look.name(seat.name, label_width), style),
            Line(chips if len(chips) <= label_width else f"{seat.chips:,}"),
            Line(f"bet {seat.stake:,}" if seat.playing and seat.stake else "", "grey70"),
        ]
        if len(seat.hands) > 1:  # there is no room for faces, so the hands get a row or share one
            rows = [_split_hand(each) for each in seat.hands]
            step = ceil(len(rows) / height)
            rows = [_SEPARATOR.join(rows[at : at + step]) for at in range(0, len(rows), step)]
            block = [*[Line()] * ((height - len(rows)) // 2), *rows, *[Line()] * height][:height]
            lines += side_by_side([margin + label, block], [widths[0], sum(widths[1:])], gap=0)
        else:
            lines += hand(label, b"".join(each.cards for each in seat.hands), _result(seat))
    return lines


def _hidden(table: TableView) -> int:
    return int(len(table.dealer) == 1)


def _split_hand(hand: HandView) -> Line:
    result = Line(f" {hand.result}", _RESULT_STYLES[hand.result]) if hand.result else Line()
    return card_row(hand.cards) + Line(f" {total(hand.cards)}", STRONG) + result


def _result(seat: SeatView) -> Line:
    """Return the seat's result. After a split, each hand gets only its first letter."""
    if results := [hand.result for hand in seat.hands if hand.result]:
        size = 1 if len(results) > 1 else None
        return Line().join(Line(result[:size], _RESULT_STYLES[result]) for result in results)
    return Line("" if seat.playing else "out")
