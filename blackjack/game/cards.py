"""Cards, and the total of a hand. docs/poker.md shows how to use the public functions.

A card is one byte: bit 0 is its colour, bits 1-4 its value, and bits 5-6 its suit.
Players load this file whenever they start, so it imports nothing, and must work on Python 3.9.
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
    """Return the card with this value (0 ace ... 12 king) and suit (0 Hearts ... 3 Spades)."""
    if not (ACE <= value <= KING and HEARTS <= suit <= SPADES):
        raise ValueError(f"no card has value {value} and suit {suit}")
    return (suit in (HEARTS, DIAMONDS)) | value << 1 | suit << 5


def value_of(card: int) -> int:
    """Return the card's value: 0 for an ace, 1 for a two, and so on up to 12 for a king."""
    return card >> 1 & 0b1111


def suit_of(card: int) -> int:
    """Return the card's suit: HEARTS, DIAMONDS, CLUBS or SPADES."""
    return card >> 5 & 0b11


def is_red(card: int) -> bool:
    return bool(card & 1)


DECK = bytes(make_card(value, suit) for suit in range(4) for value in range(13))

CARD_TEXT = {card: RANK_LETTERS[value_of(card)] + SUIT_LETTERS[suit_of(card)] for card in DECK}
"""Each card as the protocol writes it: `TH` is the ten of hearts."""

CARD_BYTES = [CARD_TEXT.get(byte, "??").encode() for byte in range(256)]

CARD_BY_TEXT = {text: card for card, text in CARD_TEXT.items()}

POINTS = bytes(min(value_of(byte) + 1, 10) if byte in DECK else 0 for byte in range(256))
"""What each card adds to a hand, with an ace as 1. `bytes.translate` can use this table."""

ACE_POINTS = 1


def is_card(number: int) -> bool:
    """Return True if the number is one of the 52 cards."""
    return number in CARD_TEXT


def card_name(card: int) -> str:
    """Return the card's name, such as `Ace of Hearts, is Red`."""
    if not is_card(card):
        raise ValueError(f"{card!r} is not a card")
    colour = "Red" if is_red(card) else "Black"
    return f"{VALUE_NAMES[value_of(card)]} of {SUIT_NAMES[suit_of(card)]}, is {colour}"


def parse_cards(text: str) -> bytes:
    """Turn text such as `9D,3C` or `9D 3C` into cards."""
    try:
        return bytes(CARD_BY_TEXT[word] for word in text.replace(",", " ").split())
    except KeyError as error:
        raise ValueError(f"{error} is not a card") from None


def total(cards: "bytes | bytearray") -> int:
    """Return the hand's total. One ace counts 11, unless that takes the total over 21."""
    return total_of_points(cards.translate(POINTS))


def total_of_points(points: "bytes | bytearray | tuple[int, ...]") -> int:
    hard = sum(points)
    return hard + 10 if hard < 12 and ACE_POINTS in points else hard


def is_soft(cards: "bytes | bytearray") -> bool:
    """Return True if an ace in the hand counts 11."""
    return total(cards) != sum(cards.translate(POINTS))


def is_natural(cards: "bytes | bytearray") -> bool:
    """Return True if the hand is 21 in two cards."""
    return len(cards) == 2 and total(cards) == 21


def natural_payout(bet: int, odds: "tuple[int, int]" = (3, 2)) -> int:
    """Return the chips that a natural wins at these odds, rounded down."""
    return bet * odds[0] // odds[1]
