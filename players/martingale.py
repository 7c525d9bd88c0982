#!/usr/bin/env python3
"""Doubles its bet after every loss: it gains slowly, until many losses in a row ruin it.

It assumes that the dealer's hidden card is a ten. So it hits below 17 against a seven or higher, or
an ace, and else only below 12.
"""

import contextlib
import signal
import sys

POINTS = {rank: min(place, 10) for place, rank in enumerate("A23456789TJQK", start=1)}


def play_hand():
    """Play one hand, and return True if it was a natural."""
    first, second, up = (POINTS[rank] for rank in input()[::3])
    hard, has_ace = first + second, 1 in (first, second)
    natural = has_ace and hard == 11
    stand_on = 12 if 2 <= up <= 6 else 17
    while hard + 10 * (has_ace and hard <= 11) < stand_on:
        print("HIT", flush=True)
        card = POINTS[input()[0]]
        hard, has_ace = hard + card, has_ace or card == 1
    if hard <= 21:
        print("STAND", flush=True)
    return natural


signal.signal(signal.SIGUSR1, signal.SIG_IGN)
chips, bet = int(sys.argv[4]), 1
with contextlib.suppress(EOFError):
    while chips > 0:
        print(bet, flush=True)
        natural = play_hand()
        result, dealers_hand = input(), input()
        if result == "WIN":
            chips, bet = chips + (bet * 3 // 2 if natural else bet), 1
        elif result != "TIE":
            chips -= bet
            bet = min(2 * bet, chips)
