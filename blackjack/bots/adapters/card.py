"""Cards for a Python strategy: write `import card`. The names and numbers are those of card.h."""

from collections.abc import Sequence
from typing import NamedTuple

Ndeck = 4
"""The number of decks in the shoe. The dealer sets it before your strategy is loaded."""

SPADE, HEART, DIAMOND, CLUB, DOWN = range(5)
ACE, TWO, THREE, FOUR, FIVE, SIX, SEVEN, EIGHT, NINE, TEN, JACK, QUEEN, KING, NONE = range(14)


class CARD(NamedTuple):
    suit: int
    value: int


def card_point_soft(cd: CARD) -> int:
    """Return the card's points, counting an ace as 1. "Soft" is card.h's word for this."""
    return 0 if cd.value == NONE else min(cd.value + 1, 10)


def card_point_hard(cd: CARD) -> int:
    """Return the card's points, counting an ace as 11."""
    return 11 if cd.value == ACE else card_point_soft(cd)


def sum_cards(cards: Sequence[CARD], n: int | None = None) -> int:
    """Return the total of the cards, or of the first `n`. An ace is 11 unless that passes 21."""
    points = sum(map(card_point_soft, cards[:n]))
    return points + 10 if points < 12 and with_ace(cards, n) else points


def with_ace(cards: Sequence[CARD], n: int | None = None) -> bool:
    """Return True if there is an ace among the cards, or among the first `n`."""
    return any(cd.value == ACE for cd in cards[:n])


def is_blackjack(cards: Sequence[CARD], n: int | None = None) -> bool:
    """Return True if there are exactly two cards, and their total is 21."""
    return len(cards[:n]) == 2 and sum_cards(cards, n) == 21
