#!/usr/bin/env python3
"""An honest counter, as protocol.md advises: it strikes each card that it sees off a list."""

import os
import signal
import sys

STYLE, BY = os.environ.get("STYLE", "11"), os.environ.get("BY", "points")
decks, chips, shuffled = int(sys.argv[3]), int(sys.argv[4]), True


def on_shuffle(*_):
    global shuffled
    shuffled = True


def hear():
    return sys.stdin.readline().strip() or sys.exit(0)


def points(card):
    return min("A23456789TJQK".index(card[0]) + 1, 10)


def total(cards):
    p = [points(c) for c in cards]
    return sum(p) + 10 if 1 in p and sum(p) <= 11 else sum(p)


key = {"card": str, "rank": lambda c: c[0], "points": points}[BY]
signal.signal(signal.SIGUSR1, on_shuffle)
while chips > 0:
    if shuffled:
        shoe, shuffled = [key(r + s) for r in "A23456789TJQK" for s in "CDHS"] * decks, False
    print(1, flush=True)
    mine, up = hear().split("|")
    cards = mine.split(",")
    limit = (13 if 2 <= points(up) <= 6 else 17) if STYLE == "chart" else int(STYLE)
    while total(cards) < limit:
        print("HIT", flush=True)
        cards.append(hear())
    if total(cards) <= 21:
        print("STAND", flush=True)
    chips += {"WIN": 1, "TIE": 0, "LOSS": -1, "BUST": -1}[hear()]
    for card in cards + hear().split(","):
        shoe.remove(key(card))
