"""The Filler: a player that follows the rules but plays at random, to fill up a bracket."""

from random import Random

from blackjack.game.rules import HIT, STAND, Move
from blackjack.game.table import Place, Table


class Filler:
    """A bot that bets up to a fiftieth of its chips, and tosses a coin for each move."""

    def __init__(self, seed: int) -> None:
        # `random()` is the only method that gives the same numbers on every Python version.
        self._random = Random(seed).random

    def bet(self, table: Table, place: Place) -> int:
        return table.game.nearest_bet(1 + int(self._random() * (place.chips // 50)), place.chips)

    def move(self, table: Table, place: Place) -> Move:
        # It stands on 21 even where `hit_on_21` would let it hit.
        return HIT if place.total < 21 and self._random() < 0.5 else STAND
