"""A real shoe whose order is chosen card by card, to fit a plan and what the player has done."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeAlias

from blackjack.game.cards import DECK, POINTS
from blackjack.game.hands import total
from blackjack.game.rules import Game
from blackjack.game.shoe import Shoe
from blackjack.game.table import DOUBLE, HIT, LOSS, TIE, WIN, Place, Result, Table

_OF_POINTS = {POINTS[card]: bytes([card]) for card in DECK}
_DEALER_DRAWS_ON = None
_BEST_FIRST = {
    WIN: (WIN, _DEALER_DRAWS_ON, TIE, LOSS),
    TIE: (TIE, _DEALER_DRAWS_ON, WIN, LOSS),
    LOSS: (LOSS, _DEALER_DRAWS_ON, TIE, WIN),
}


class PlannedHand(NamedTuple):
    """The plan for one round. Cards are given by their points, with 1 for an ace."""

    own: tuple[int, int] = (10, 9)
    result: Result = WIN
    """What the other cards aim for. The player's moves may put it out of reach."""
    up: int = 8
    draws: tuple[int, ...] = ()
    """The first cards that the player draws, if it asks for them."""
    dealer: tuple[int, ...] = ()
    """The dealer's whole hand, if it is fixed."""


Script: TypeAlias = Callable[[Place], Iterator[PlannedHand]]
"""Asked for each hand once its bet is down. Until then the place shows the hand before."""

_Misfit: TypeAlias = Callable[[int], tuple[int, ...]]
"""Says how badly a card of so many points suits the plan. The lowest suits it best."""


class ScriptedShoe(Shoe):
    """Deals a script to one seat, and changes nothing of a real shoe but the order of its cards.

    Before each draw, the card that suits the plan best is moved to the top. When the shoe has no
    card that suits, the plan gives way. So every game is one that some shuffle would have dealt.
    """

    def __init__(self, game: Game, script: Script) -> None:
        super().__init__(game.decks, seed=0)
        self.table = Table(game, 1, self)
        self.script_is_over = False
        self._place = self.table.places[0]
        self._hands = script(self._place)
        self._misfits: Iterator[_Misfit] = iter(())

    def begin_round(self, seats: int) -> Callable[[], int]:
        super().begin_round(seats)
        hand = next(self._hands, None)
        self.script_is_over = hand is None
        self._misfits = self._misfits_for(hand or PlannedHand())
        return self.draw

    def draw(self) -> int:
        misfit, pile = next(self._misfits), self.piles[-1]
        if points := bytes(pile.left).translate(POINTS):
            best = min(dict.fromkeys(reversed(points)), key=misfit)
            pile.left.append(pile.left.pop(points.rindex(best)))
            pile.cards = pile.dealt + bytes(reversed(pile.left))
        return super().draw()

    def _misfits_for(self, hand: PlannedHand) -> Iterator[_Misfit]:
        """Yield a measure for each card of the round, in the order in which the table draws."""
        place, (up, *hidden) = self._place, hand.dealer or (hand.up,)
        draws = (partial(_distance, points) for points in hand.draws)
        dealers = (partial(_distance, points) for points in hidden)
        yield from (partial(_distance, points) for points in (*hand.own, up))
        yield next(dealers, partial(_as_hole_card, up))
        while place.move is HIT and place.total <= 21:
            yield next(draws, partial(self._as_players_draw, hand.result))
        if place.move is DOUBLE:
            yield next(draws, partial(self._as_players_draw, hand.result))
        while True:
            yield next(dealers, partial(self._as_dealers_draw, hand.result))

    def _as_players_draw(self, aim: Result, points: int) -> tuple[int, ...]:
        """Lead the player to 19. A bust, a 21 and an ace each have a check of their own."""
        reached = total(self._place.cards + _OF_POINTS[points])
        spoils_aim = reached == 21 if aim is LOSS else reached > 21
        # A player that hits on 20 could be saved only by an ace.
        return spoils_aim, points == 1, reached == 20 and aim is not LOSS, abs(reached - 19)

    def _as_dealers_draw(self, aim: Result, points: int) -> tuple[int, ...]:
        dealers, players = total(self.table.dealer + _OF_POINTS[points]), self._place.total
        if dealers < 17:
            return (_BEST_FIRST[aim].index(_DEALER_DRAWS_ON),)
        if players > 21:
            return (0,)
        result = WIN if dealers > 21 or players > dealers else TIE if players == dealers else LOSS
        return (_BEST_FIRST[aim].index(result),)


def _distance(wanted: int, points: int) -> tuple[int, ...]:
    return (points == 1) != (wanted == 1), abs(points - wanted)


def _as_hole_card(up: int, points: int) -> tuple[int, ...]:
    """Leave the dealer on 12 to 16, from where one more card can give any result."""
    dealers = total(_OF_POINTS[up] + _OF_POINTS[points])
    return dealers > 16, dealers < 12
