"""The scripted games. Wins come first in each, since a player may stake all that it has."""

from collections.abc import Callable, Iterator
from itertools import cycle, islice

from blackjack.classroom.check.hands import Hand, Script
from blackjack.game.hands import is_natural
from blackjack.game.table import BUST, LOSS, TIE, Place

NATURAL = Hand((1, 10))
_TO_21 = (Hand((2, 3), up=10, draws=(6, 10)), Hand((5, 6), up=7, draws=(10,)))
_TO_BUST = tuple(
    Hand(own, up=up, draws=(10,)) for own, up in (((8, 4), 10), ((10, 6), 7), ((9, 4), 9))
)
_LOSSES = tuple(
    Hand(own, LOSS, up)
    for own, up in (((10, 9), 7), ((4, 6), 9), ((10, 8), 10), ((3, 5), 6), ((10, 7), 8))
)
_TIE = Hand(result=TIE)
_TWELVE_CARDS = (1, 1, 1, 1, 1, 1, 6, 1, 1, 1, 1, 1)
_TRIES = 12  # enough that a player that moves at random seldom misses a corner


def fixed(*hands: Hand) -> Script:
    return lambda _: iter(hands)


def joined(*scripts: Script) -> Script:
    return lambda place: (hand for script in scripts for hand in script(place))


def _until(reached: Callable[[Place], bool], *hands: Hand) -> Script:
    def script(place: Place) -> Iterator[Hand]:
        for hand in islice(cycle(hands), _TRIES):
            yield hand
            if reached(place):
                return

    return script


def has_drawn_21(place: Place) -> bool:
    return place.total == 21 and not is_natural(place.cards)


def losses(_: Place) -> Iterator[Hand]:
    return cycle(_LOSSES)


def natural_on_a_bet_above_1(place: Place) -> Iterator[Hand]:
    """On a bet of 1, even money and 3:2 pay the same."""
    for hand in cycle(_LOSSES):
        if place.bet > 1 or place.bet == place.chips:
            yield NATURAL
            return
        yield hand


def naturals_on_odd_bets(place: Place) -> Iterator[Hand]:
    """From an odd number of chips, no player can go broke without making an odd bet."""
    paid: set[int] = set()
    for hand in cycle(_LOSSES):
        if place.bet % 2 and place.bet not in paid and len(paid) < 3:
            paid.add(place.bet)
            yield NATURAL
        else:
            yield hand


ORDINARY = fixed(
    Hand(), Hand((4, 5), up=10), Hand((10, 8), dealer=(10, 7)), Hand((2, 6), up=5), Hand((9, 9))
)
ONE_MORE = fixed(Hand((3, 6), up=9))
WINS = fixed(Hand(), Hand((10, 8), dealer=(6, 10, 9)))
TIES = fixed(_TIE, Hand((10, 10), TIE, dealer=(10, 10)))
LOSS_ON_POINTS = fixed(_LOSSES[0])
LOSS_TO_A_NATURAL = fixed(Hand(dealer=(1, 10)))
A_BUST = _until(lambda place: place.result is BUST, *_TO_BUST)
NATURALS = fixed(NATURAL, Hand((10, 1), dealer=(10, 1)))
A_DRAWN_21 = _until(has_drawn_21, *_TO_21)
ACES = fixed(
    Hand((1, 2), up=10, draws=(10,)),
    Hand((1, 1), up=9, draws=(10,)),
    Hand((2, 3), up=10, draws=(1, 8)),
    Hand((8, 4), up=10, draws=(1,)),
)
LONG_HAND = fixed(Hand((10, 10), dealer=_TWELVE_CARDS))
SHORT_HAND = fixed(Hand((10, 10), dealer=(1, 6)))
FOR_PIECES = fixed(Hand((4, 5), up=10), _TIE)
TWO_SHUFFLES = fixed(Hand(then_shuffle=True), Hand((4, 5), up=10), Hand(then_shuffle=True))
