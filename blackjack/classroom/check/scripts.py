"""The scripted games that a player is checked with, and the shoe that deals them.

Wins come first in each script, because a player may bet all that it has.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import cycle, islice
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from blackjack.game.cards import DECK, POINTS, is_natural, is_soft, total
from blackjack.game.moves import DOUBLE, HIT, SURRENDER, RuleSet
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
    seconds: tuple[int, ...] = ()
    """The second cards of the first hands, if the player splits."""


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
        self._penalties = self._penalties_for(_calmed(hand or PlannedHand(), self.table.rules))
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
        seconds = iter(hand.seconds)
        while not self.table.hole_turned:
            while place.move is HIT and place.total <= 21:
                yield next(draws, partial(self._as_players_draw, hand.result))
            if place.move is DOUBLE:
                yield next(draws, partial(self._as_players_draw, hand.result))
            if place.waiting:  # by default, the next hand of a split is no pair and no 21
                yield partial(_distance, next(seconds, 10 - (POINTS[place.waiting[0]] in (1, 10))))
        while True:
            yield next(dealers, partial(self._as_dealers_draw, hand.result))

    def _as_players_draw(self, aim: Result, value: int) -> tuple[int, ...]:
        """Lead the player to 19. A bust, a 21 and an ace each have a check of their own."""
        reached = total(self._place.cards + _CARD_WORTH[value])
        spoils_aim = reached == 21 if aim is LOSS else reached > 21
        # A player that hits on 20 could be saved only by an ace.
        return spoils_aim, value == 1, reached == 20 and aim is not LOSS, abs(reached - 19)

    def _as_dealers_draw(self, aim: Result, value: int) -> tuple[int, ...]:
        cards = self.table.dealer + _CARD_WORTH[value]
        dealers, players = total(cards), self._place.total
        if dealers < 17 + (self.table.rules.hit_soft_17 and is_soft(cards)):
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
_MOST_CARDS_KEPT_BACK = 78
_MOST_TRIES = 12  # so that a player that moves at random seldom misses the situation


def _calmed(hand: PlannedHand, rules: RuleSet) -> PlannedHand:
    """Replace a hand that would bring in a rule which has a check of its own."""
    if len(rules.moves) > len(RuleSet().moves):
        hand = _WITHOUT_TEMPTATION.get(hand, hand)
    if rules.split_hands > 1 and hand.draws and hand.up == 10:  # one of the hands for `aces`
        hand = hand._replace(own={(1, 1): (1, 2), (5, 6): (7, 5)}.get(hand.own, hand.own))
    return _WITHOUT_DEALERS_ACE.get(hand, hand) if rules.peek or rules.insurance else hand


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


def seldom_shuffled(game: Game) -> Game:
    """Keep shuffles out of the scripts, or a mistake at a shuffle would fail every check."""
    return replace(game, reshuffle_below=min(game.reshuffle_below, _MOST_CARDS_KEPT_BACK))


def two_small_shoes(game: Game, ceiling: int) -> Script:
    """Deal enough hands to use up the smallest shoe twice, with the chips kept near `ceiling`."""
    cards = FEWEST_DECKS * len(DECK) - seldom_shuffled(game).reshuffle_below
    rounds = 2 * (cards // _CARDS_IN_A_ROUND + 2)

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


def _on_a_bet_above_1(wanted: PlannedHand) -> Script:
    """Deal losses until the bet is above 1, and then `wanted`. On 1, 1:1 and 3:2 pay the same."""

    def script(place: Place) -> Iterator[PlannedHand]:
        for hand in cycle(_LOSSES):
            if place.bet > 1 or place.bet == place.chips:
                yield wanted
                return
            yield hand

    return script


def _on_odd_bets(wanted: PlannedHand) -> Script:
    """Deal losses, but `wanted` on each of the first three different odd bets.

    A player that starts with an odd number of chips cannot lose them all without an odd bet.
    """

    def script(place: Place) -> Iterator[PlannedHand]:
        paid: set[int] = set()
        for hand in cycle(_LOSSES):
            if place.bet % 2 and place.bet not in paid and len(paid) < 3:
                paid.add(place.bet)
                yield wanted
            else:
                yield hand

    return script


def _short_of_chips(*wanted: PlannedHand) -> Script:
    """Deal each of these hands when the player cannot afford a second bet, and losses before."""

    def script(place: Place) -> Iterator[PlannedHand]:
        for hand in wanted:
            while place.chips >= 2 * place.bet:
                yield _LOSSES[0]
            yield hand

    return script


def _doubled(result: Result) -> Script:
    hands = ((6, 5), 6), ((6, 4), 5), ((5, 4), 6), ((1, 6), 5)
    return _until(
        lambda place: place.move is DOUBLE, *(PlannedHand(own, result, up) for own, up in hands)
    )


def _split(*hands: PlannedHand, into: int = 2) -> Script:
    return _until(lambda place: place.hand_count >= into, *hands)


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
NATURAL_ABOVE_1 = _on_a_bet_above_1(_NATURAL)
ODD_NATURALS = _on_odd_bets(_NATURAL)

_WITHOUT_TEMPTATION = {
    PlannedHand((4, 5), up=10): PlannedHand((3, 4), up=10),
    PlannedHand((9, 9)): PlannedHand((10, 8)),
    PlannedHand((3, 6), up=9): PlannedHand((2, 5), up=9),
    PlannedHand((10, 10), TIE, dealer=(10, 10)): PlannedHand((10, 8), TIE, dealer=(10, 8)),
    _LOSSES[1]: PlannedHand((3, 4), LOSS, 9),
    # These two change places, so that the hand which passes no total of 11 is tried first.
    _TO_21[0]: _TO_21[2],
    _TO_21[2]: _TO_21[0],
}
_WITHOUT_DEALERS_ACE = {
    PlannedHand(dealer=(1, 10)): PlannedHand(dealer=(10, 10)),
    PlannedHand((10, 1), dealer=(10, 1)): PlannedHand((10, 1), dealer=(10, 10)),
    PlannedHand((10, 10), dealer=_TWELVE_CARDS): PlannedHand(dealer=(2, *_TWELVE_CARDS[2:])),
    PlannedHand((10, 10), dealer=(1, 6)): PlannedHand(dealer=(10, 7)),
}

# The hands for each further move are those on which a chart makes it, the clearest first.
_SIXTEEN = PlannedHand((10, 6), LOSS, up=10)
INSURANCE_LOST = fixed(PlannedHand((10, 8), dealer=(1, 3, 10, 10)), PlannedHand(dealer=(1, 7)))
INSURANCE_WON = fixed(PlannedHand((10, 8), dealer=(1, 10)))
NO_INSURANCE = _short_of_chips(PlannedHand(dealer=(1, 7)))
PEEKS = fixed(PlannedHand((10, 7), dealer=(10, 1)))
DOUBLE_WINS, DOUBLE_LOSES = _doubled(WIN), _doubled(LOSS)
DOUBLE_ON_FEW_CHIPS = _short_of_chips(PlannedHand((6, 5), up=6))
SURRENDERS = _until(
    lambda place: place.move is SURRENDER,
    *(PlannedHand(own, up=up) for own, up in (((10, 6), 10), ((9, 7), 9), ((10, 5), 10))),
)
SURRENDER_ABOVE_1 = _on_a_bet_above_1(_SIXTEEN)
ODD_SURRENDERS = _on_odd_bets(_SIXTEEN)
SURRENDER_TO_A_NATURAL = _on_a_bet_above_1(_SIXTEEN._replace(dealer=(10, 1)))
# Two tens may have different ranks, so they come several times.
EVERY_PAIR = fixed(*(PlannedHand((each, each), TIE, up=10) for each in (*range(2, 11), 10, 10, 10)))
SPLITS = joined(
    _split(PlannedHand((8, 8), up=7, seconds=(5, 4)), PlannedHand((7, 7), up=6, seconds=(5, 6))),
    _split(
        PlannedHand((8, 8), dealer=(6, 4, 7), seconds=(10, 9)),  # WIN,TIE
        PlannedHand((9, 9), dealer=(6, 4, 8), seconds=(10, 8)),
    ),
)
SPLIT_ACES = _split(PlannedHand((1, 1), up=6, seconds=(4, 10)))
RESPLITS = _split(
    PlannedHand((8, 8), up=6, seconds=(8,)),
    PlannedHand((9, 9), up=5, seconds=(9,)),
    PlannedHand((1, 1), up=6, seconds=(1,)),
    into=3,
)
DOUBLES_AFTER_A_SPLIT = _until(
    lambda place: place.hand_count > 1 and any(hand.move is DOUBLE for hand in place.hands),
    PlannedHand((8, 8), up=6, seconds=(3, 2)),
    PlannedHand((7, 7), up=5, seconds=(4, 3)),
)

# Some rules forbid the move that a chart would make on each of these hands.
TEMPTS_TO_DOUBLE = fixed(
    PlannedHand((2, 3), up=6, draws=(6,)),
    PlannedHand((2, 4), up=5, draws=(4,)),
    PlannedHand((5, 4), up=5),
    PlannedHand((1, 6), up=5),
    PlannedHand((8, 8), up=6, seconds=(3, 2)),
)
TEMPTS_TO_SURRENDER = fixed(PlannedHand((2, 4), up=10, draws=(10,)), PlannedHand((9, 7), up=10))
TEMPTS_TO_SPLIT = fixed(
    PlannedHand((8, 8), up=6, seconds=(8, 8, 8)), PlannedHand((1, 1), up=6, seconds=(1, 1, 1))
)
PAIRS_ON_FEW_CHIPS = _short_of_chips(PlannedHand((8, 8), up=6), PlannedHand((1, 1), up=6))
