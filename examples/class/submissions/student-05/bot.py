"""Hits below 16 against a high card. Its history has room for 500 rounds."""

import contextlib
import signal
import sys


def best(ranks):
    low = sum(1 if rank == "A" else int(rank) if rank.isdigit() else 10 for rank in ranks)
    return low + 10 if "A" in ranks and low < 12 else low


def play_round():
    print("1", flush=True)
    deal = input()
    ranks, enough = deal[0] + deal[3], 13 if deal[6] in "23456" else 16
    while best(ranks) < enough:
        print("HIT", flush=True)
        ranks += input()[0]
    if best(ranks) < 22:
        print("STAND", flush=True)
    result, _ = input(), input()
    return {"WIN": 1, "TIE": 0}.get(result, -1)


signal.signal(signal.SIGUSR1, signal.SIG_IGN)
history = [0] * 500
with contextlib.suppress(EOFError):
    for number in range(int(sys.argv[2])):
        history[number] = play_round()
        if int(sys.argv[4]) + sum(history) == 0:
            break
