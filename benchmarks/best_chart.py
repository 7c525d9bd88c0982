"""A prompted player that makes the best chart's move under any rules, and never counts."""

from functools import cache

from blackjack.bots.counted_values import CountedValues
from blackjack.bots.kit import Seat, play


@cache
def values_for(seat: Seat) -> CountedValues:
    return CountedValues(seat.rules)


if __name__ == "__main__":
    play(lambda seat: 10, move=lambda seat: values_for(seat).best_move(seat, count=0))
