"""A shoe that deals to a plan, and fits each card to what the player has done so far."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

from blackjack.game.cards import DECK, POINTS
from blackjack.game.hands import total
from blackjack.game.rules import Game
from blackjack.game.shoe import Shoe
from blackjack.game.table import DOUBLE, HIT, LOSS, TIE, WIN, Place, Result, Table

_OF_POINTS = {POINTS[card]: card for card in DECK}
_SCARCE = 4
_STEERABLE = 12  # one more card takes a dealer from here to any of 17 to 21, or over


class Hand(NamedTuple):
    """Cards are given by their points, with 1 for an ace."""

    own: tuple[int, int] = (10, 9)
    result: Result = WIN
    """What the dealer's cards aim for. The player's moves may put it out of reach."""
    up: int = 8
    draws: tuple[int, ...] = ()
    """The first cards for HIT. Later ones make 19, then 21, and end the hand as planned."""
    dealer: tuple[int, ...] = ()
    """The dealer's whole hand, if it is fixed."""
    then_shuffle: bool = False


Script: TypeAlias = Callable[[Place], Iterator[Hand]]
"""Asked for each hand once its bet is down. Until then the place shows the hand before."""


class ScriptedShoe(Shoe):
    """For one seat. It holds real decks, so a card counter never sees the impossible."""

    def __init__(self, game: Game, script: Script) -> None:
        super().__init__(game.decks, seed=0)
        self.table = Table(game, 1, self)
        self.script_is_over = False
        self._place = self.table.places[0]
        self._hands = script(self._place)
        self._hand = Hand()
        self._wanted: Iterator[int] = iter(())

    def begin_round(self, seats: int) -> Callable[[], int]:
        super().begin_round(seats)
        hand = next(self._hands, None)
        self.script_is_over = hand is None
        self._hand = hand or Hand()
        self._wanted = self._points(self._hand)
        return self.draw

    def draw(self) -> int:
        points = next(self._wanted)
        position = bytes(self._left).translate(POINTS).rfind(points)
        return self._left.pop(position) if position >= 0 else _OF_POINTS[points]

    def needs_shuffle(self, below: int) -> bool:
        left = bytes(self._left).translate(POINTS)
        scarce = any(left.count(points) < _SCARCE for points in _OF_POINTS)
        return self._hand.then_shuffle or scarce or super().needs_shuffle(below)

    def _points(self, hand: Hand) -> Iterator[int]:
        place = self._place
        dealer = hand.dealer or (hand.up, _STEERABLE - hand.up)
        yield from (*hand.own, *dealer[:2])
        draws = iter(hand.draws)
        while place.move is HIT and total(place.cards) <= 21:
            yield next(draws, None) or self._next_draw(hand)
        if place.move is DOUBLE:
            yield next(draws, None) or self._next_draw(hand)
        yield from dealer[2:]
        yield _dealers_aim(hand.result, total(place.cards)) - _STEERABLE

    def _next_draw(self, hand: Hand) -> int:
        cards = self._place.cards
        # A dealer on 12 cannot beat 21, so a player that must lose and hits on 19 goes bust.
        aims = (19, 20) if hand.result is LOSS else (19, 21)
        lowest = 1 if total(cards) == 20 else 2  # aces are a corner of their own
        reach = {total(cards + bytes([_OF_POINTS[n]])): n for n in range(lowest, 11)}
        return next((reach[aim] for aim in aims if aim in reach and aim > total(cards)), 10)


def _dealers_aim(result: Result, players_total: int) -> int:
    if result is LOSS:
        return min(max(players_total + 1, 17), 21)
    if result is TIE and 17 <= players_total <= 21:
        return players_total
    return 17 if players_total > 17 else 22
