"""card.h for a strategy in Python, which imports it as `card`. The names and numbers are C's."""

from collections.abc import Sequence
from typing import NamedTuple

Ndeck = 4
"""The decks in the shoe. It is set to the game's before a strategy is loaded."""

SPADE, HEART, DIAMOND, CLUB, DOWN = range(5)
ACE, TWO, THREE, FOUR, FIVE, SIX, SEVEN, EIGHT, NINE, TEN, JACK, QUEEN, KING, NONE = range(14)


class CARD(NamedTuple):
    suit: int
    value: int


def card_point_soft(cd: CARD) -> int:
    """An ace is 1."""
    return 0 if cd.value == NONE else min(cd.value + 1, 10)


def card_point_hard(cd: CARD) -> int:
    """An ace is 11."""
    return 11 if cd.value == ACE else card_point_soft(cd)


def sum_cards(cards: Sequence[CARD], n: int | None = None) -> int:
    """The best total of the first `n` cards, or of all: not over 21, if there is one."""
    points = sum(map(card_point_soft, cards[:n]))
    return points + 10 if points < 12 and with_ace(cards, n) else points


def with_ace(cards: Sequence[CARD], n: int | None = None) -> bool:
    return any(cd.value == ACE for cd in cards[:n])


def is_blackjack(cards: Sequence[CARD], n: int | None = None) -> bool:
    return len(cards[:n]) == 2 and sum_cards(cards, n) == 21
