"""`one_mistake.py TOTAL SOFT UP ...` plays the best chart, but is wrong in that one square."""

import sys

from blackjack.bots.kit import Seat, play

if __name__ == "__main__":
    square = [int(sys.argv.pop(1)) for _ in range(3)]

    def hit(seat: Seat) -> bool:
        if seat.soft:
            stands_on = 19 if seat.up >= 9 else 18
        else:
            stands_on = 17 if seat.up >= 7 else 12 if seat.up >= 4 else 13
        return (seat.total < stands_on) != ([seat.total, seat.soft, seat.up] == square)

    play(lambda seat: 2, hit)
