"""`one_mistake.py TOTAL SOFT UP ...` plays the best chart, but is wrong in that one square."""

import sys

from blackjack.bots.kit import Seat, play
from blackjack.game.rules import HIT
from blackjack.odds.values import HandState, best_chart

if __name__ == "__main__":
    square = [int(sys.argv.pop(1)) for _ in range(3)]
    chart = best_chart("classic")

    def hit(seat: Seat) -> bool:
        best = chart[HandState(seat.total, seat.soft)][0 if seat.up == 11 else seat.up - 1]
        return (best is HIT) != ([seat.total, seat.soft, seat.up] == square)

    play(lambda seat: 2, hit)
