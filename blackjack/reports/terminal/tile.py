"""One table in play: its round, its cards and its chips."""

from dataclasses import dataclass

from blackjack.execution.table_view import SeatView, TableView
from blackjack.game.hands import total
from blackjack.game.table import Result
from blackjack.terminal.cards import card_faces, card_row
from blackjack.terminal.lines import FAINT, STRONG, Line, bar, ends, shortened, side_by_side
from blackjack.terminal.look import Look
from blackjack.text import counted

_FELT = "grey93 on dark_green"
_RAIL = "grey85 on grey19"
_AWAITING = Line("Waiting for the first bets", "grey70")
_LEADER = "bold gold1"
_RESULT_STYLES = {Result.WIN: "bold green1", Result.TIE: "", Result.LOSS: "light_pink1"}
_RESULT_STYLES[Result.BUST] = _RESULT_STYLES[Result.LOSS]


@dataclass(frozen=True)
class TileSize:
    card_height: int
    least_width: int

    def height(self, seats: int) -> int:
        return 1 + (seats + 1) * self.card_height


TILE_SIZES = (TileSize(7, 60), TileSize(5, 38), TileSize(3, 38), TileSize(1, 38))


def tile(table: TableView, rounds: int, look: Look, size: TileSize, width: int) -> list[Line]:
    inside = width - 2
    most = max(seat.chips for seat in table.seats)
    level = all(seat.chips == most for seat in table.seats)
    names = [_LEADER if seat.chips == most and not level else STRONG for seat in table.seats]
    if size.card_height == 1:
        body = _in_rows(table, names, look, inside)
    else:
        body = _with_faces(table, names, look, inside, size.card_height)
    title = Line(f"Match {table.match} ", STRONG)
    count = Line(f" {table.round:,}/{rounds:,}".rjust(2 * len(f"{rounds:,}") + 2))
    rail = title + bar(table.round / rounds, inside - title.width - count.width) + count
    return _framed(rail, body, width)


def free_tile(height: int, width: int) -> list[Line]:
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
        line = Line(shortened(look.text(seat.name), name_width), style).fit(name_width)
        line += Line(f" {seat.chips:>{chips_width},} ") + card_row(seat.cards)
        lines.append(ends(line, _result(seat), width))
    return lines


def _with_faces(
    table: TableView, name_styles: list[str], look: Look, width: int, height: int
) -> list[Line]:
    label_width = min(max(12, width // 4), 26)
    widths = [label_width + 1, width - label_width - 5, 4]
    margin = [Line()] * ((height - 3) // 2)

    def hand(label: list[Line], cards: bytes, result: Line, hidden: int = 0) -> list[Line]:
        faces = card_faces(cards, look, height, widths[1], hidden)
        points = Line(str(total(cards)) if cards and not hidden else "", STRONG)
        outcome = [*margin, Line(), points.fit(4, right=True), result.fit(4, right=True)]
        return side_by_side([margin + label, faces, outcome], widths, gap=0)

    bust = Line(Result.BUST if total(table.dealer) > 21 else "")
    lines = hand([Line(), Line("Dealer")], table.dealer, bust, _hidden(table))
    if not table.dealer:
        lines[height // 2] = _AWAITING
    for seat, style in zip(table.seats, name_styles, strict=True):
        chips = counted(seat.chips, "chip")
        label = [
            Line(shortened(look.text(seat.name), label_width), style),
            Line(chips if len(chips) <= label_width else f"{seat.chips:,}"),
            Line(f"bet {seat.stake:,}" if seat.playing and seat.stake else "", "grey70"),
        ]
        lines += hand(label, seat.cards, _result(seat))
    return lines


def _hidden(table: TableView) -> int:
    return int(len(table.dealer) == 1)


def _result(seat: SeatView) -> Line:
    if seat.cards and seat.result:
        return Line(seat.result, _RESULT_STYLES[seat.result])
    return Line("" if seat.playing else "out")
