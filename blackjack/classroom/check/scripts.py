"""The scripted games. Wins come first in each, since a player may stake all that it has."""

from collections.abc import Callable, Iterator
from itertools import cycle, islice

from blackjack.classroom.check.hands import PlannedHand, Script
from blackjack.game.cards import DECK
from blackjack.game.hands import is_natural
from blackjack.game.rules import MIN_DECKS, Game
from blackjack.game.table import BUST, DOUBLE, LOSS, TIE, WIN, Place

NATURAL = PlannedHand((1, 10))
_TO_21 = (
    PlannedHand((2, 3), up=10, draws=(6, 10)),
    PlannedHand((5, 6), up=7, draws=(10,)),
    PlannedHand((8, 4), up=9, draws=(9,)),
)
_TO_BUST = tuple(
    PlannedHand(own, up=up, draws=(10,)) for own, up in (((8, 4), 10), ((10, 6), 7), ((9, 4), 9))
)
_LOSSES = tuple(
    PlannedHand(own, LOSS, up)
    for own, up in (((10, 9), 7), ((4, 6), 9), ((10, 8), 10), ((3, 5), 6), ((10, 7), 8))
)
_TIE = PlannedHand(result=TIE)
_HIGH_PAIRS = ((10, 7), (10, 8), (9, 8), (10, 9), (10, 7))
_CARDS_IN_A_ROUND = 5  # at least, since the dealer is made to draw
_TWELVE_CARDS = (1, 1, 1, 1, 1, 1, 6, 1, 1, 1, 1, 1)
_TRIES = 12  # enough that a player that moves at random seldom misses a corner


def fixed(*hands: PlannedHand) -> Script:
    return lambda _: iter(hands)


def joined(*scripts: Script) -> Script:
    return lambda place: (hand for script in scripts for hand in script(place))


def _until(reached: Callable[[Place], bool], *hands: PlannedHand) -> Script:
    def script(place: Place) -> Iterator[PlannedHand]:
        for hand in islice(cycle(hands), _TRIES):
            yield hand
            if reached(place):
                return

    return script


def _answered_on_drawn_21(place: Place) -> bool:
    return place.total == 21 and not is_natural(place.cards) and place.move is not DOUBLE


def _drawing(*hands: tuple[int, ...]) -> Script:
    """Deal each hand's first two cards against a ten, and the others for as long as it hits."""
    return fixed(*(PlannedHand((one, two), up=10, draws=tuple(more)) for one, two, *more in hands))


def two_small_shoes(game: Game, ceiling: int) -> Script:
    """Deal enough hands to use up the smallest shoe twice, with the chips kept near `ceiling`."""
    rounds = 2 * ((MIN_DECKS * len(DECK) - game.reshuffle_below) // _CARDS_IN_A_ROUND + 2)

    def script(place: Place) -> Iterator[PlannedHand]:
        for own, up in islice(zip(cycle(_HIGH_PAIRS), cycle((10, 6, 5, 10, 4, 3))), rounds):
            if place.chips <= ceiling:
                yield PlannedHand(own, WIN, up)
            elif 2 * place.bet < place.chips:  # it can afford a loss, even if it doubles
                yield PlannedHand(own, LOSS, up)
            else:
                yield PlannedHand(own, TIE, up)

    return script


def losses(_: Place) -> Iterator[PlannedHand]:
    return cycle(_LOSSES)


def natural_on_a_bet_above_1(place: Place) -> Iterator[PlannedHand]:
    """On a bet of 1, even money and 3:2 pay the same."""
    for hand in cycle(_LOSSES):
        if place.bet > 1 or place.bet == place.chips:
            yield NATURAL
            return
        yield hand


def naturals_on_odd_bets(place: Place) -> Iterator[PlannedHand]:
    """From an odd number of chips, no player can go broke without making an odd bet."""
    paid: set[int] = set()
    for hand in cycle(_LOSSES):
        if place.bet % 2 and place.bet not in paid and len(paid) < 3:
            paid.add(place.bet)
            yield NATURAL
        else:
            yield hand


ORDINARY = fixed(
    PlannedHand(),
    PlannedHand((4, 5), up=10),
    PlannedHand((10, 8), dealer=(10, 7)),
    PlannedHand((2, 6), up=5),
    PlannedHand((9, 9)),
)
ONE_MORE = fixed(PlannedHand((3, 6), up=9))
WINS = fixed(PlannedHand(dealer=(8, 9)), PlannedHand((10, 8), dealer=(6, 10, 9)))
TIES = fixed(_TIE, PlannedHand((10, 10), TIE, dealer=(10, 10)))
LOSS_ON_POINTS = fixed(_LOSSES[0])
LOSS_TO_A_NATURAL = fixed(PlannedHand(dealer=(1, 10)))
A_BUST = _until(lambda place: place.result is BUST, *_TO_BUST)
NATURALS = fixed(NATURAL, PlannedHand((10, 1), dealer=(10, 1)))
A_DRAWN_21 = _until(_answered_on_drawn_21, *_TO_21)
MANY_BUSTS = fixed(*_TO_BUST * 3)
MANY_DRAWN_21S = fixed(*_TO_21 * 3)

# A wrong total shows in three ways only: silence on a live hand, a move other than STAND on 21, and
# a move on a bust hand. Each game has aces that are dealt and drawn, alone and together. Each also
# has a hand that needs no hit above 11 or 12, for a player that stands early.
ACES_ALIVE = _drawing(
    (1, 2, 10), (3, 1, 9), (1, 1, 10), (5, 6, 1, 1), (8, 4, 1), (2, 3, 1, 8), (1, 1, 1, 1, 9),
    (1, 4, 1, 10), (1, 2, 2, 9), (1, 6, 8),
)  # fmt: skip
ACES_TO_21 = _drawing((1, 2, 8), (4, 6, 1), (1, 1, 9), (2, 2, 1, 6), (5, 4, 1, 1), (1, 2, 10, 8))
ACES_TO_BUST = _drawing(
    (1, 2, 10, 9), (1, 1, 10, 10), (5, 6, 1, 10), (2, 3, 1, 6, 10),
    (1, 9, 1), (8, 4, 10),  # an ace that was never dropped must not save the next hand
)  # fmt: skip
LONG_HAND = fixed(PlannedHand((10, 10), dealer=_TWELVE_CARDS))
SHORT_HAND = fixed(PlannedHand((10, 10), dealer=(1, 6)))
FOR_PIECES = fixed(PlannedHand((4, 5), up=10), _TIE)
