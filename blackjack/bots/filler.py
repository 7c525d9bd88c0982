"""The Filler: a player that follows the rules but plays at random, to fill up a bracket."""

from random import Random

from blackjack.game.moves import HIT, INSURANCE, STAND, Move
from blackjack.game.place import Place
from blackjack.game.table import Table


class Filler:
    """A bot that bets up to a fiftieth of its chips, and picks each move at random."""

    def __init__(self, seed: int) -> None:
        # `random()` is the only method that gives the same numbers on every Python version.
        self._random = Random(seed).random

    def bet(self, table: Table, place: Place) -> int:
        return table.game.nearest_bet(1 + int(self._random() * (place.chips // 50)), place.chips)

    def move(self, table: Table, place: Place) -> Move:
        # It stands on 21 even where `hit_on_21` would let it hit.
        if place.total >= 21 and place.legal != INSURANCE:
            return STAND
        # It leaves out a double or a surrender that is legal at any time, as stored runs expect.
        always = set(table.rules.legal_moves(place.total)) - {HIT, STAND}
        choices = [move for move in reversed(place.legal) if move not in always]
        return choices[int(self._random() * len(choices))]
