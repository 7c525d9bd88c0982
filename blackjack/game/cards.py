"""A card is one byte: bit 0 its colour, bits 1-4 its value, bits 5-6 its suit.

Players import this as they start, so it imports nothing and works by table look-up.
It is public: see docs/poker.md.
"""

ACE, TEN, KING = 0, 9, 12
HEARTS, DIAMONDS, CLUBS, SPADES = range(4)

RANK_LETTERS = "A23456789TJQK"
SUIT_LETTERS = "HDCS"
VALUE_NAMES = (
    "Ace", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten",
    "Jack", "Queen", "King",
)  # fmt: skip
SUIT_NAMES = ("Hearts", "Diamonds", "Clubs", "Spades")


def make_card(value: int, suit: int) -> int:
    """The card with this value (0 ace ... 12 king) and suit (0 Hearts ... 3 Spades)."""
    if not (ACE <= value <= KING and HEARTS <= suit <= SPADES):
        raise ValueError(f"no card has value {value} and suit {suit}")
    return (suit in (HEARTS, DIAMONDS)) | value << 1 | suit << 5


def value_of(card: int) -> int:
    return card >> 1 & 0b1111


def suit_of(card: int) -> int:
    return card >> 5 & 0b11


def is_red(card: int) -> bool:
    return bool(card & 1)


DECK = bytes(make_card(value, suit) for suit in range(4) for value in range(13))

CARD_TEXT = {card: RANK_LETTERS[value_of(card)] + SUIT_LETTERS[suit_of(card)] for card in DECK}
"""How the protocol writes each card: `TH` is the ten of hearts."""

CARD_BYTES = [CARD_TEXT.get(byte, "??").encode() for byte in range(256)]

CARD_BY_TEXT = {text: card for card, text in CARD_TEXT.items()}

POINTS = bytes(min(value_of(byte) + 1, 10) if byte in DECK else 0 for byte in range(256))
"""What each card counts, an ace as 1. It also serves as a table for `bytes.translate`."""


def is_card(number: int) -> bool:
    """Only 52 bytes are: the value is at most 12, the colour is its suit's, and bit 7 is clear."""
    return number in CARD_TEXT


def card_name(card: int) -> str:
    """`Ace of Hearts, is Red`."""
    if not is_card(card):
        raise ValueError(f"{card!r} is not a card")
    colour = "Red" if is_red(card) else "Black"
    return f"{VALUE_NAMES[value_of(card)]} of {SUIT_NAMES[suit_of(card)]}, is {colour}"


def parse_cards(text: str) -> bytes:
    """The cards of `9D,3C` or `9D 3C`."""
    try:
        return bytes(CARD_BY_TEXT[word] for word in text.replace(",", " ").split())
    except KeyError as error:
        raise ValueError(f"{error} is not a card") from None


def total(cards: "bytes | bytearray") -> int:
    """The best total: one ace counts 11 unless that busts the hand."""
    points = cards.translate(POINTS)
    hard = sum(points)
    return hard + 10 if hard < 12 and 1 in points else hard


def is_soft(cards: "bytes | bytearray") -> bool:
    """Whether an ace is counting as 11."""
    return total(cards) != sum(cards.translate(POINTS))


def is_natural(cards: "bytes | bytearray") -> bool:
    return len(cards) == 2 and total(cards) == 21


def natural_payout(bet: int) -> int:
    """3:2, rounded down."""
    return bet * 3 // 2
