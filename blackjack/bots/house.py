"""`bjplayer`, the house's own player. docs/bjplayer.md explains how it plays, counts and bets."""

import os
import sys

from blackjack.bots.kit import Seat, play

_ALWAYS, _NEVER = float("-inf"), float("inf")

# For each hard total: the lowest true count at which it stands, against 2 ... 10 and an ace.
# At a count of 0 this is the usual chart.
_STAND_FROM = {
    12: (3.5, 1.5, 0, -1.5, -1, _NEVER, _NEVER, _NEVER, _NEVER, _NEVER),
    13: (-1, -2, -3.5, -5, -5, _NEVER, _NEVER, _NEVER, _NEVER, _NEVER),
    14: (-4, -5, -6.5, -7.5, -8, _NEVER, _NEVER, _NEVER, _NEVER, 14.5),
    15: (-6, -7, -8, -9.5, -10, 10, 9.5, 8, 4.5, 10),
    16: (-9, -10.5, -11.5, _ALWAYS, _ALWAYS, 8, 6.5, 4.5, 0.5, 9),
    17: (*[_ALWAYS] * 9, -6),
}
_STAND_ON_SOFT_18_FROM = (*[_ALWAYS] * 7, _NEVER, _NEVER, 1.5)

_BREAK_EVEN_COUNT = 6
_EDGE_PER_COUNT = 0.004


def true_count(seat: Seat) -> float:
    """Return the Hi-Lo count: unseen tens and aces minus unseen twos to sixes, per unseen deck."""
    unseen = seat.unseen
    low = unseen[2] + unseen[3] + unseen[4] + unseen[5] + unseen[6]
    return (unseen[10] + unseen[11] - low) * 52 / (sum(unseen.values()) or 1)


def hit(seat: Seat) -> bool:
    if seat.soft:
        if seat.total != 18:
            return seat.total < 18
        return true_count(seat) < _STAND_ON_SOFT_18_FROM[seat.up - 2]
    if seat.total not in _STAND_FROM:
        return seat.total < 12
    return true_count(seat) < _STAND_FROM[seat.total][seat.up - 2]


def bet(seat: Seat) -> int:
    count = true_count(seat)
    return kelly_bet(seat.chips, count, (count - _BREAK_EVEN_COUNT) * _EDGE_PER_COUNT)


def kelly_bet(chips: int, count: float, edge: float) -> int:
    if count < 1:
        return 1
    # Kelly's rule: with an edge of 1%, bet 1% of the chips. Only an even bet is paid the full 3:2
    # for a natural, so from a count of 1 a bet of 2 loses less than a bet of 1.
    return max(2, chips * round(edge * 1000) // 2000 * 2)


def play_by_the_rules() -> None:
    """Play by values that are computed for the rules, which only the prompted protocol tells."""
    from blackjack.bots.counted_values import values_for

    def bet(seat: Seat) -> int:  # the first bet, which has the most time, computes the values
        count = true_count(seat)
        return kelly_bet(seat.chips, count, values_for(seat).edge(count))

    def move(seat: Seat) -> str:
        return values_for(seat).best_move(seat, true_count(seat))

    play(bet, move=move, insure=lambda seat: move(seat) == "YES")


def main() -> None:
    sys.argv[0] = "bjplayer"  # its name in messages, under `python -m` too
    if sys.argv[1:] == ["--version"]:
        from blackjack.version import version_line

        print(version_line("bjplayer"), end="")
    elif os.environ.get("BJ_PROTOCOL") == "prompted":
        play_by_the_rules()
    else:
        play(bet, hit)


if __name__ == "__main__":
    main()
