#!/usr/bin/env python3
"""Copies the dealer: hits below 17, whatever the up card. It bets 2 if the table allows."""

import os
import signal
import sys

LEAST = int(os.getenv("BJ_MIN_BET", "1"))  # the table's limits, if it has any
BET = max(LEAST, min(2, int(os.getenv("BJ_MAX_BET", "2"))))


def bet(chips: int) -> int:
    return min(BET, chips)


def wants_card(cards: list[str], up_card: str) -> bool:
    return total(cards) < 17


def total(cards: list[str]) -> int:
    points = [min("A23456789TJQK".index(card[0]) + 1, 10) for card in cards]
    return sum(points) + (10 if 1 in points and sum(points) <= 11 else 0)


def main() -> None:
    signal.signal(signal.SIGUSR1, signal.SIG_IGN)  # without this, the first shuffle kills it
    chips = int(sys.argv[4])
    while chips >= LEAST:
        stake = bet(chips)
        print(stake, flush=True)
        own, up_card = input().split("|")
        cards = own.split(",")
        while total(cards) < 21 and wants_card(cards, up_card):
            print("HIT", flush=True)
            cards.append(input())
        if total(cards) <= 21:  # after a bust, send no move
            print("STAND", flush=True)
        result = input()
        input()  # the dealer's hand
        if result == "WIN":
            chips += stake * 3 // 2 if len(cards) == 2 and total(cards) == 21 else stake
        elif result != "TIE":
            chips -= stake


try:
    main()
except EOFError:  # the game is over
    sys.exit(0)
