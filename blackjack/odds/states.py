"""Every hand, a player's or the dealer's, as one of 41 numbered states."""

from typing import NamedTuple

from blackjack.game.cards import POINTS

RANKS = range(10)
"""A rank is a card's points less one: 0 is the ace, and 9 any ten-point card."""

RANK_OF = bytes(max(points - 1, 0) for points in POINTS)
"""Each card's rank, as a table for `bytes.translate`."""

PER_DECK = (4,) * 9 + (16,)


class HandState(NamedTuple):
    """All that matters about a hand of two or more cards."""

    total: int
    soft: bool = False
    natural: bool = False

    def __str__(self) -> str:
        return "a natural" if self.natural else f"{'soft' if self.soft else 'hard'} {self.total}"


HANDS = (
    *(HandState(total) for total in range(4, 22)),
    *(HandState(total, soft=True) for total in range(12, 22)),
    HandState(21, soft=True, natural=True),
)
"""The hands that a player decides on. Each one's index is its state."""

NATURAL = len(HANDS) - 1
BUSTED = NATURAL + 1
EMPTY = BUSTED + 1
ONE_CARD = EMPTY + 1  # plus the card's rank
STATES = range(ONE_CARD + len(RANKS))

_STATE_OF_HAND = {hand: state for state, hand in enumerate(HANDS)}


def state_with(cards: int, hard: int, has_ace: bool) -> int:
    """The state of so many cards, which add up to `hard` when every ace counts 1."""
    if cards < 2:
        return EMPTY + min(hard, len(RANKS))
    soft = has_ace and hard < 12
    total = hard + 10 * soft
    return _STATE_OF_HAND.get(HandState(total, soft, total == 21 and cards == 2), BUSTED)


def _after(state: int, rank: int) -> int:
    if state == BUSTED:
        return BUSTED
    if state >= EMPTY:
        cards, hard, has_ace = min(state - EMPTY, 1), state - EMPTY, state == ONE_CARD
    else:
        total, has_ace, _ = HANDS[state]
        cards, hard = 2, total - 10 * has_ace
    return state_with(cards + 1, hard + rank + 1, has_ace or rank == 0)


AFTER = tuple(tuple(_after(state, rank) for rank in RANKS) for state in STATES)
"""`AFTER[state][rank]` is the state that one more card leads to."""


def state_of(cards: bytes | bytearray) -> int:
    state = EMPTY
    for card in cards:
        state = AFTER[state][RANK_OF[card]]
    return state


def may_draw(state: int) -> bool:
    """Whether a player has a choice. Where `hit_on_21` offers one more, it is never the best."""
    return state < NATURAL and HANDS[state].total < 21


def dealer_draws(state: int) -> bool:
    return state >= EMPTY or (state < NATURAL and HANDS[state].total < 17)


def strength(state: int) -> int:
    """The order of finished hands: bust is 0, all under 17 are alike, and a natural is 22."""
    if state == BUSTED:
        return 0
    return 22 if state == NATURAL else max(HANDS[state].total, 16)


def showdown(player: int, dealer: int, natural_pays: float = 1.5) -> float:
    """What one chip wins, given the two hands' strengths."""
    if player == 0 or player < dealer:
        return -1.0
    if player == dealer:
        return 0.0
    return natural_pays if player == 22 else 1.0
