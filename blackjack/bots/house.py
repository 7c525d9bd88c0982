"""`bjplayer`, the house's own player. docs/bjplayer.md explains how it plays, counts and bets."""

import sys

from blackjack.bots.kit import Seat, play

_ALWAYS, _NEVER = float("-inf"), float("inf")

# The true count from which standing is worth more than hitting, against 2 ... 10 and an ace.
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
    """Hi-Lo: how many more tens and aces than twos to sixes are unseen, for each unseen deck."""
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
    if count < 1:
        return 1
    # Kelly's rule: stake the share of the chips that equals the edge. Only an even bet is paid
    # the full 3:2, which is why 2 loses less than 1 as soon as the shoe is a little rich.
    per_mille = round((count - _BREAK_EVEN_COUNT) * _EDGE_PER_COUNT * 1000)
    return max(2, seat.chips * per_mille // 2000 * 2)


def main() -> None:
    sys.argv[0] = "bjplayer"  # its name in messages, under `python -m` too
    if sys.argv[1:] == ["--version"]:
        from blackjack.version import version_line

        print(version_line("bjplayer"), end="")
    else:
        play(bet, hit)


if __name__ == "__main__":
    main()
