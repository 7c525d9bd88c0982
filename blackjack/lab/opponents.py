"""The three computer players that sit before the student. Each shows one way to play."""

from blackjack.dealer.seat import Bot
from blackjack.game.table import HIT, STAND, Move, Place, Table
from blackjack.odds.states import RANK_OF, state_of
from blackjack.odds.values import best_chart

_BET = 2


class _FlatBettor:
    def bet(self, table: Table, place: Place) -> int:
        return _BET if place.chips >= _BET else 1


class _HitsBelow(_FlatBettor):
    def __init__(self, limit: int) -> None:
        self._limit = limit

    def move(self, table: Table, place: Place) -> Move:
        return HIT if place.total < self._limit else STAND


class _ByTheChart(_FlatBettor):
    def __init__(self) -> None:
        self._rows = list(best_chart("lab").values())

    def move(self, table: Table, place: Place) -> Move:
        return self._rows[state_of(place.cards)][RANK_OF[table.dealer[0]]]


def computer_players() -> dict[str, Bot]:
    return {"Timid": _HitsBelow(12), "Copycat": _HitsBelow(17), "Scholar": _ByTheChart()}
