"""Stands on any hand, unless its cards add up to 11 or less with aces as 11."""

import signal
import sys

signal.signal(signal.SIGUSR1, lambda *_: None)
VALUES = dict(zip("23456789TJQKA", [*range(2, 11), 10, 10, 10, 11]))
CHANGE = {"WIN": 1, "TIE": 0, "LOSS": -1}


def ask(answer):
    print(answer, flush=True)
    return sys.stdin.readline().strip() or sys.exit()


purse = int(sys.argv[4])
while purse:
    deal = ask(1)
    points = VALUES[deal[0]] + VALUES[deal[3]]
    while points <= 11:
        points += VALUES[ask("HIT")[0]]
    purse += CHANGE[ask("STAND")]
    sys.stdin.readline()
