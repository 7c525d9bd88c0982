"""`one_mistake.py TOTAL SOFT UP ...` plays the best chart, but is wrong in that one square."""

import sys

from blackjack.bots.kit import Seat, play
from blackjack.game.moves import HIT, STAND, RuleSet
from blackjack.odds.positions import HANDS, HandState, Position
from blackjack.odds.values import best_values

if __name__ == "__main__":
    square = [int(sys.argv.pop(1)) for _ in range(3)]
    values = best_values(RuleSet())

    def hit(seat: Seat) -> bool:
        position = Position(HANDS.index(HandState(seat.total, seat.soft)), (STAND, HIT))
        best = values.best_move(position, (seat.up - 1) % 10)
        return (best is HIT) != ([seat.total, seat.soft, seat.up] == square)

    play(lambda seat: 2, hit)
