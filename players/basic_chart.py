#!/usr/bin/env python3
"""Plays the best hit-or-stand chart for a full shoe. It bets 2 if the table allows."""

import os
import signal
import sys

LEAST = int(os.getenv("BJ_MIN_BET", "1"))  # the table's limits, if it has any
BET = max(LEAST, min(2, int(os.getenv("BJ_MAX_BET", "2"))))
POINTS = {"A": 11, "T": 10, "J": 10, "Q": 10, "K": 10} | {str(n): n for n in range(2, 10)}


def wants_card(total: int, soft: bool, up: int) -> bool:
    if soft:  # an ace is counting as 11, so one more card cannot bust the hand
        return total < (19 if up >= 9 else 18)
    if up >= 7:
        return total < 17
    return total < (12 if up >= 4 else 13)  # against a weak up card, wait for the dealer to bust


def worth(hand: list[int]) -> tuple[int, bool]:
    """Return the hand's total, and whether an ace in it counts 11."""
    total, aces = sum(hand), hand.count(11)
    while total > 21 and aces:
        total, aces = total - 10, aces - 1
    return total, aces > 0


def hear() -> str:
    return sys.stdin.readline().strip() or sys.exit(0)  # end of file ends the game


def play_round(bet: int) -> int:
    """Return the chips won. A loss is a negative number."""
    print(bet, flush=True)
    deal = hear()  # 9D,3C|TH
    hand, up = [POINTS[deal[0]], POINTS[deal[3]]], POINTS[deal[6]]
    while worth(hand)[0] <= 21:
        if not wants_card(*worth(hand), up):
            print("STAND", flush=True)
            break
        print("HIT", flush=True)
        hand.append(POINTS[hear()[0]])
    result, _dealers_hand = hear(), hear()
    if result == "WIN":
        return bet * 3 // 2 if sorted(hand) == [10, 11] else bet
    return 0 if result == "TIE" else -bet


signal.signal(signal.SIGUSR1, signal.SIG_IGN)  # it counts no cards, so it ignores shuffles
chips = int(sys.argv[4])
while chips >= LEAST:
    chips += play_round(min(BET, chips))
