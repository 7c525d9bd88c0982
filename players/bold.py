#!/usr/bin/env python3
"""Bets enough to get 5% ahead with one win, then bets 1 while it stays there. It hits below 15.

It plays its cards badly, but wins most matches by a few chips. Sometimes it loses everything.
"""

import os
import signal
import sys


def hear() -> str:
    return sys.stdin.readline().strip() or sys.exit(0)


def total(ranks: str) -> int:
    hard = sum(int(rank) if rank.isdigit() else 1 if rank == "A" else 10 for rank in ranks)
    return hard + 10 if "A" in ranks and hard <= 11 else hard


signal.signal(signal.SIGUSR1, signal.SIG_IGN)
chips = int(sys.argv[4])
goal = chips + chips // 20
least, most = int(os.getenv("BJ_MIN_BET", "1")), int(os.getenv("BJ_MAX_BET", goal))  # the limits
while chips >= least:
    bet = max(least, min(goal - chips, chips, most))
    print(bet, flush=True)
    ranks = hear()[0:4:3]  # "9D,3C|TH" gives "93"
    natural = total(ranks) == 21
    while total(ranks) < 15:
        print("HIT", flush=True)
        ranks += hear()[0]
    if total(ranks) <= 21:
        print("STAND", flush=True)
    result, dealers_hand = hear(), hear()
    if result == "WIN":
        chips += bet * 3 // 2 if natural else bet
    elif result != "TIE":
        chips -= bet
