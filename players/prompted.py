#!/usr/bin/env python3
"""Speaks the prompted protocol. It splits aces and eights, and doubles on 10 and 11."""

import json
import sys


def choose(cards, up, legal):
    points = [min("A23456789TJQK".index(card[0]) + 1, 10) for card in cards]
    soft = 1 in points and sum(points) <= 11
    total = sum(points) + 10 * soft
    if "SPLIT" in legal and points[0] in (1, 8):
        return "SPLIT"
    if "DOUBLE" in legal and total in (10, 11) and up[0] in "23456789":
        return "DOUBLE"
    enough = 18 if soft else 13 if up[0] in "23456" else 17
    return "HIT" if "HIT" in legal and total < enough else "STAND"


for line in sys.stdin:
    word, *rest = line.split()
    if word == "rules":
        least_bet = json.loads(line[len("rules") : line.rindex("}") + 1])["min_bet"]
    elif word == "bet":
        print(least_bet, flush=True)
    elif word == "insure":
        print("NO", flush=True)
    elif word == "move":
        hand, up = rest[0].split("|")
        print(choose(hand.split(","), up, rest[1].split(",")), flush=True)
