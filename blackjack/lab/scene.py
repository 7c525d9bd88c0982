"""One moment at the lab's table, and its picture."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from blackjack.terminal.cards import card_faces, card_row, hand_value
from blackjack.terminal.lines import Line, heading, shortened, side_by_side
from blackjack.terminal.look import Look

WON, LOST, NOTED = "bold green1", "bold light_salmon1", "bold gold1"
"""Styles that can be read on the felt."""

_FELT = "dark_green"
_PRINTED_ON_FELT = "dark_sea_green"
_MOTTO = "BLACKJACK PAYS 3 TO 2  ·  DEALER STANDS ON 17"
_WIDEST = 132
_ROOM_FOR_BET_AND_CHIPS = 18  # "bet 10 of 5,000", clear of its neighbours


@dataclass(frozen=True)
class SeatScene:
    """`news` is its latest move, or what it won."""

    name: str
    chips: int
    stake: int = 0
    cards: bytes = b""
    news: Line = field(default_factory=Line)
    has_turn: bool = False


@dataclass(frozen=True)
class Scene:
    """`caption` says what has just happened, and `details` add what a log cannot show."""

    progress: str
    seats: Sequence[SeatScene]
    dealer: bytes = b""
    caption: Line = field(default_factory=Line)
    details: Sequence[Line] = ()


def table_width(look: Look) -> int:
    return min(look.width, _WIDEST)


def picture(scene: Scene, look: Look, panel: Sequence[Line], keys: Line) -> list[Line]:
    """A screenful. `keys` is its last line, and the panel gets the room that is left."""
    width = table_width(look)
    lines = [heading("Strategy lab", width, scene.progress), *_felt(scene, look), scene.caption]
    lines += [*panel, *[Line()] * look.height]
    margin = Line(" " * ((look.width - width) // 2))
    return [margin + line.cut(width) for line in (*lines[: look.height - 1], keys)]


def panel_height(look: Look) -> int:
    return max(0, look.height - 9 - 2 * _card_height(look))


def _card_height(look: Look) -> int:
    if look.height >= 32 and look.width >= 120:
        return 7
    return 5 if look.height >= 24 and look.width >= 64 else 3 if look.height >= 20 else 1


def _felt(scene: Scene, look: Look) -> list[Line]:
    width = table_width(look)
    seat_width = width // len(scene.seats)
    value = f"  {hand_value(scene.dealer)}" if len(scene.dealer) > 1 else ""
    dealer = [
        Line("Dealer") + Line(value, "bold"),
        *_cards(scene.dealer, look, width, hidden=int(len(scene.dealer) == 1)),
        Line(_MOTTO if len(_MOTTO) <= width else "", _PRINTED_ON_FELT),
    ]
    seats = [_seat(seat, look, seat_width) for seat in scene.seats]
    rows = [*dealer, *side_by_side(seats, [seat_width] * len(seats), 0)]
    rim = Line("▀" * width, _FELT) if look.colours and look.unicode else Line("─" * width)
    return [*(_centred(row, width).over(f"grey93 on {_FELT}") for row in rows), rim]


def _seat(seat: SeatScene, look: Look, width: int) -> list[Line]:
    name = shortened(look.text(seat.name), width - 4)
    hand = Line(hand_value(seat.cards), "bold")
    bet = Line(f"bet {seat.stake:,}" if seat.stake else "")
    chips = Line(f"of {seat.chips:,}" if seat.stake else f"{seat.chips:,} chips", _PRINTED_ON_FELT)
    if seat.stake and width < _ROOM_FOR_BET_AND_CHIPS:
        chips = Line()
    rows = [
        *_cards(seat.cards, look, width - (2 if look.colours else 1)),  # outlines need no gap
        Line(" ").join(part for part in (hand, seat.news) if part.width),
        Line(f"> {name} <", "bold grey0 on gold1") if seat.has_turn else Line(name, "bold"),
        Line(" ").join(part for part in (bet, chips) if part.width),
    ]
    return [_centred(row, width) for row in rows]


def _cards(cards: bytes, look: Look, width: int, hidden: int = 0) -> list[Line]:
    height = _card_height(look)
    if height == 1:
        return [card_row(cards, hidden)]
    if not cards:
        box = ["╭─────────╮", *["│         │"] * (height - 2), "╰─────────╯"]
        return [Line(row, _PRINTED_ON_FELT) for row in box]
    return card_faces(cards, look, height, width, hidden)


def _centred(line: Line, width: int) -> Line:
    return (Line(" " * ((width - line.width) // 2)) + line).fit(width)
