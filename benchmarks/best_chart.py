"""A prompted player that makes the best chart's move under any rules, and never counts."""

from blackjack.bots.counted_values import values_for
from blackjack.bots.kit import play

if __name__ == "__main__":
    play(lambda seat: 10, move=lambda seat: values_for(seat).best_move(seat, count=0))
