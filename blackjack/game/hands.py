"""What a hand is worth. The kit imports this, so it must load on Python 3.9."""

from blackjack.game.cards import POINTS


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
