"""Playing cards, drawn in one line of text or as pictures of their faces."""

from blackjack.game.cards import RANK_LETTERS, is_natural, is_red, suit_of, total, value_of
from blackjack.terminal.lines import Line
from blackjack.terminal.look import Look

_SUITS = "♥♦♣♠"
_PAPER, _BACK = "grey100", "dodger_blue3"


def card_row(cards: bytes | bytearray, hidden: int = 0) -> Line:
    """Draw cards in one line, as `K♥ 7♠`, followed by `hidden` cards face down."""
    faces = [Line(rank_text(card) + _SUITS[suit_of(card)], _ink(card)) for card in cards]
    return Line(" ").join(faces + [Line("░░", f"{_PAPER} on {_BACK}")] * hidden)


def card_faces(cards: bytes, look: Look, height: int, width: int, hidden: int = 0) -> list[Line]:
    """Draw cards 3, 5 or 7 lines high, narrowed to fit. If they cannot fit, use `card_row`."""
    solid = bool(look.colours and look.unicode)
    least, most = (3, 3 + solid) if height == 3 else (2, 2 * height - 5)
    count = len(cards) + hidden
    inside = min(most, (width + 1) // max(count, 1) - (1 if solid else 3))
    if not count or inside < least:
        margin = [Line()] * (height // 2)
        return [*margin, card_row(cards, hidden).cut(width), *margin]
    faces = [_face(card, inside, height, solid) for card in (*cards, *[None] * hidden)]
    return [Line(" ").join(row) for row in zip(*faces, strict=True)]


def hand_value(cards: bytes, is_split: bool = False) -> str:
    """Describe a hand as `17`, `bust 24` or `blackjack`, which a split hand never is."""
    if is_natural(cards) and not is_split:
        return "blackjack"
    value = total(cards)
    return f"bust {value}" if value > 21 else str(value) if cards else ""


def rank_text(card: int) -> str:
    """Return the rank as it is printed on a card: `10`, and not the protocol's `T`."""
    return RANK_LETTERS[value_of(card)].replace("T", "10")


def _ink(card: int) -> str:
    return f"not dim {'red3' if is_red(card) else 'grey0'} on {_PAPER}"


def _face(card: int | None, width: int, height: int, solid: bool) -> list[Line]:
    """Draw one card, or its back for None. It is filled with colour if `solid`, else outlined."""
    if card is None:
        inside = [Line("░" * width, f"{_PAPER} on {_BACK}")] * (height - 2)
    else:
        rank, suit = rank_text(card), _SUITS[suit_of(card)]
        rows = [f"{rank + suit:^{width}}"]
        if height > 3:
            pad, blank = " " * (width > 5), [" " * width] * (height // 2 - 2)
            top, bottom = f"{pad + rank:<{width}}", f"{rank + pad:>{width}}"
            rows = [top, *blank, f"{suit:^{width}}", *blank, bottom]
        inside = [Line(row, f"bold {_ink(card)}") for row in rows]
    if solid:
        border = _BACK if card is None else _PAPER
        return [Line("▄" * width, border), *inside, Line("▀" * width, border)]
    rule = "─" * width
    return [Line(f"╭{rule}╮"), *(Line("│") + row + "│" for row in inside), Line(f"╰{rule}╯")]
