#!/usr/bin/env python3
"""Never takes a card that could bust it, and always bets 1. It is the worst player here."""

import signal
import sys

signal.signal(signal.SIGUSR1, signal.SIG_IGN)
POINTS = dict(zip("A23456789TJQK", [*range(1, 11), 10, 10, 10]))


def hear():
    return sys.stdin.readline().strip() or sys.exit(0)


chips = int(sys.argv[4])
while chips > 0:
    print(1, flush=True)
    deal = hear()
    hand = [POINTS[deal[0]], POINTS[deal[3]]]
    while sum(hand) < 12 and 1 not in hand:  # with an ace it has 12 or more already
        print("HIT", flush=True)
        hand.append(POINTS[hear()[0]])
    print("STAND", flush=True)
    result, dealers_hand = hear(), hear()
    chips += (result == "WIN") - (result == "LOSS")  # on a bet of 1, a natural pays 1 too
