"""The scripted games that a player is checked with, and the shoe that deals them.

Wins come first in each script, because a player may bet all that it has.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import cycle, islice
from typing import NamedTuple, TypeAlias

from blackjack.game.cards import DECK, POINTS, is_natural, total
from blackjack.game.moves import DOUBLE, HIT
from blackjack.game.place import BUST, LOSS, TIE, WIN, Place, Result
from blackjack.game.rules import Game
from blackjack.game.shoe import Shoe
from blackjack.game.table import Table

FEWEST_DECKS = 2

_CARD_WORTH = {POINTS[card]: bytes([card]) for card in DECK}
_DEALER_DRAWS_ON = None
_BEST_FIRST = {
    WIN: (WIN, _DEALER_DRAWS_ON, TIE, LOSS),
    TIE: (TIE, _DEALER_DRAWS_ON, WIN, LOSS),
    LOSS: (LOSS, _DEALER_DRAWS_ON, TIE, WIN),
}


class PlannedHand(NamedTuple):
    """The plan for one round. Cards are given by their values, with 1 for an ace."""

    own: tuple[int, int] = (10, 9)
    result: Result = WIN
    """The result that the other cards aim for. The player's moves may make it impossible."""
    up: int = 8
    draws: tuple[int, ...] = ()
    """The first cards that the player draws, if it asks for them."""
    dealer: tuple[int, ...] = ()
    """The dealer's whole hand, if it is fixed."""


Script: TypeAlias = Callable[[Place], Iterator[PlannedHand]]
"""Yields a plan after each bet. At that moment, the place still shows the previous hand."""

_Penalty: TypeAlias = Callable[[int], tuple[int, ...]]
"""Rates the value of a card. The card with the lowest penalty fits the plan best."""


class ScriptedShoe(Shoe):
    """A real shoe for one seat, in which only the order of the cards is chosen.

    Before each draw, the card that fits the plan best is moved to the top. If the shoe has no exact
    fit, the nearest card is used. So every game is one that a real shuffle could have dealt.
    """

    def __init__(self, game: Game, script: Script) -> None:
        super().__init__(game.decks, seed=0)
        self.table = Table(game, 1, self)
        self.script_is_over = False
        self._place = self.table.places[0]
        self._hands = script(self._place)
        self._penalties: Iterator[_Penalty] = iter(())

    def begin_round(self, seats: int) -> Callable[[], int]:
        super().begin_round(seats)
        hand = next(self._hands, None)
        self.script_is_over = hand is None
        self._penalties = self._penalties_for(hand or PlannedHand())
        return self.draw

    def draw(self) -> int:
        penalty, pile = next(self._penalties), self.piles[-1]
        if values := bytes(pile.left).translate(POINTS):
            best = min(dict.fromkeys(reversed(values)), key=penalty)
            pile.left.append(pile.left.pop(values.rindex(best)))
            pile.cards = pile.dealt + bytes(reversed(pile.left))
        return super().draw()

    def _penalties_for(self, hand: PlannedHand) -> Iterator[_Penalty]:
        """Yield a penalty for each card of the round, in the order in which the table draws."""
        place, (up, *hidden) = self._place, hand.dealer or (hand.up,)
        draws = (partial(_distance, value) for value in hand.draws)
        dealers = (partial(_distance, value) for value in hidden)
        yield from (partial(_distance, value) for value in (*hand.own, up))
        yield next(dealers, partial(_as_hole_card, up))
        while place.move is HIT and place.total <= 21:
            yield next(draws, partial(self._as_players_draw, hand.result))
        if place.move is DOUBLE:
            yield next(draws, partial(self._as_players_draw, hand.result))
        while True:
            yield next(dealers, partial(self._as_dealers_draw, hand.result))

    def _as_players_draw(self, aim: Result, value: int) -> tuple[int, ...]:
        """Lead the player to 19. A bust, a 21 and an ace each have a check of their own."""
        reached = total(self._place.cards + _CARD_WORTH[value])
        spoils_aim = reached == 21 if aim is LOSS else reached > 21
        # A player that hits on 20 could be saved only by an ace.
        return spoils_aim, value == 1, reached == 20 and aim is not LOSS, abs(reached - 19)

    def _as_dealers_draw(self, aim: Result, value: int) -> tuple[int, ...]:
        dealers, players = total(self.table.dealer + _CARD_WORTH[value]), self._place.total
        if dealers < 17:
            return (_BEST_FIRST[aim].index(_DEALER_DRAWS_ON),)
        if players > 21:
            return (0,)
        result = WIN if dealers > 21 or players > dealers else TIE if players == dealers else LOSS
        return (_BEST_FIRST[aim].index(result),)


def _distance(wanted: int, value: int) -> tuple[int, ...]:
    return (value == 1) != (wanted == 1), abs(value - wanted)


def _as_hole_card(up: int, value: int) -> tuple[int, ...]:
    """Leave the dealer on 12 to 16, from where one more card can give any result."""
    dealers = total(_CARD_WORTH[up] + _CARD_WORTH[value])
    return dealers > 16, dealers < 12


_NATURAL = PlannedHand((1, 10))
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
_CARDS_IN_A_ROUND = 5  # at least, because the dealer always draws in these hands
_TWELVE_CARDS = (1, 1, 1, 1, 1, 1, 6, 1, 1, 1, 1, 1)
_CARDS_AT_THE_LAST_BETS = 60
_MOST_TRIES = 12  # so that a player that moves at random seldom misses the situation


def in_least_bets(chips: int, game: Game) -> int:
    """Scale a script's chips to the table's least bet. An odd number stays odd."""
    return (chips - 1) * game.min_bet + 1


@cache
def extreme_shuffles(decks: int) -> tuple[int, int]:
    """Return the seeds of the first shoes that end richest and poorest, out of a thousand.

    They take a counter's bets to both limits. A bench deals shoes like these, so they are fair.
    """

    def hi_lo_count(seed: int) -> int:
        last = Shoe(decks, seed).piles[0].cards[-_CARDS_AT_THE_LAST_BETS:].translate(POINTS)
        return sum((points in (1, 10)) - (2 <= points <= 6) for points in last)

    poorest, *_, richest = sorted(range(1000), key=hi_lo_count)
    return richest, poorest


def fixed(*hands: PlannedHand) -> Script:
    return lambda _: iter(hands)


def joined(*scripts: Script) -> Script:
    return lambda place: (hand for script in scripts for hand in script(place))


def _until(reached: Callable[[Place], bool], *hands: PlannedHand) -> Script:
    """Deal `hands` in turn, and stop after the one that makes `reached` true."""

    def script(place: Place) -> Iterator[PlannedHand]:
        for hand in islice(cycle(hands), _MOST_TRIES):
            yield hand
            if reached(place):
                return

    return script


def _answered_on_drawn_21(place: Place) -> bool:
    return place.total == 21 and not is_natural(place.cards) and place.move is not DOUBLE


def _drawing(*hands: tuple[int, ...]) -> Script:
    """Deal each hand's first two cards against a ten, and the others while the player hits."""
    return fixed(*(PlannedHand((one, two), up=10, draws=tuple(more)) for one, two, *more in hands))


def two_small_shoes(game: Game, ceiling: int) -> Script:
    """Deal enough hands to use up the smallest shoe twice, with the chips kept near `ceiling`."""
    rounds = 2 * ((FEWEST_DECKS * len(DECK) - game.reshuffle_below) // _CARDS_IN_A_ROUND + 2)

    def script(place: Place) -> Iterator[PlannedHand]:
        for own, up in islice(zip(cycle(_HIGH_PAIRS), cycle((10, 6, 5, 10, 4, 3))), rounds):
            if place.chips <= in_least_bets(ceiling, game):
                yield PlannedHand(own, WIN, up)
            elif place.chips - 2 * place.bet >= game.min_bet:  # it can afford to lose a double
                yield PlannedHand(own, LOSS, up)
            else:
                yield PlannedHand(own, TIE, up)

    return script


def losses(_: Place) -> Iterator[PlannedHand]:
    return cycle(_LOSSES)


def natural_on_a_bet_above_1(place: Place) -> Iterator[PlannedHand]:
    """Deal losses until the bet is above 1, then a natural. On 1, 1:1 and 3:2 pay the same."""
    for hand in cycle(_LOSSES):
        if place.bet > 1 or place.bet == place.chips:
            yield _NATURAL
            return
        yield hand


def naturals_on_odd_bets(place: Place) -> Iterator[PlannedHand]:
    """Deal losses, but a natural on each of the first three different odd bets.

    A player that starts with an odd number of chips cannot lose them all without an odd bet.
    """
    paid: set[int] = set()
    for hand in cycle(_LOSSES):
        if place.bet % 2 and place.bet not in paid and len(paid) < 3:
            paid.add(place.bet)
            yield _NATURAL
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
NATURALS = fixed(_NATURAL, PlannedHand((10, 1), dealer=(10, 1)))
A_DRAWN_21 = _until(_answered_on_drawn_21, *_TO_21)
MANY_BUSTS = fixed(*_TO_BUST * 3)
MANY_DRAWN_21S = fixed(*_TO_21 * 3)

# A wrong total shows in only three ways: no move on a hand of 21 or less, a move other than STAND
# on 21, and a move on a bust hand. Each game has aces that are dealt and drawn, alone and together.
# Each also has a hand that needs no hit above 11 or 12, for a player that stands early.
ACES_ALIVE = _drawing(
    (1, 2, 10), (3, 1, 9), (1, 1, 10), (5, 6, 1, 1), (8, 4, 1), (2, 3, 1, 8), (1, 1, 1, 1, 9),
    (1, 4, 1, 10), (1, 2, 2, 9), (1, 6, 8),
)  # fmt: skip
ACES_TO_21 = _drawing((1, 2, 8), (4, 6, 1), (1, 1, 9), (2, 2, 1, 6), (5, 4, 1, 1), (1, 2, 10, 8))
ACES_TO_BUST = _drawing(
    (1, 2, 10, 9), (1, 1, 10, 10), (5, 6, 1, 10), (2, 3, 1, 6, 10),
    (1, 9, 1), (8, 4, 10),  # an ace from the previous hand must not save this one from a bust
)  # fmt: skip
LONG_HAND = fixed(PlannedHand((10, 10), dealer=_TWELVE_CARDS))
SHORT_HAND = fixed(PlannedHand((10, 10), dealer=(1, 6)))
FOR_PIECES = fixed(PlannedHand((4, 5), up=10), _TIE)
