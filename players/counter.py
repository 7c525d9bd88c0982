#!/usr/bin/env python3
"""Counts cards by the Hi-Lo system. It bets 1, or up to 40 when many tens and aces are left."""

import os
import signal
import sys

# The dealer sets these variables if the table has limits.
MIN_BET = int(os.environ.get("BJ_MIN_BET", "1"))
MAX_BET = int(os.environ.get("BJ_MAX_BET", 40 * MIN_BET))


class Counter:
    def __init__(self, decks, chips):
        self.decks, self.chips = decks, chips
        self.shuffled = True
        signal.signal(signal.SIGUSR1, self.note_shuffle)

    def note_shuffle(self, number, frame):
        # Do not reset the count yet: the dealer's next cards are still from the old shoe.
        self.shuffled = True

    def count(self, cards):
        """Count cards such as `9D,3C`, and return their points. An ace is 1."""
        points = [min("A23456789TJQK".index(card[0]) + 1, 10) for card in cards.split(",")]
        self.running += sum((2 <= n <= 6) - (n in (1, 10)) for n in points)
        self.unseen -= len(points)
        return points

    def true_count(self):
        return self.running * 52 / max(self.unseen, 1)

    def bet(self):
        if self.shuffled:
            self.shuffled, self.running, self.unseen = False, 0, 52 * self.decks
        return min(MIN_BET * max(1, 10 * int(self.true_count() - 5)), MAX_BET, self.chips)

    def stands_on(self, up, soft):
        if soft:
            return 18 if 2 <= up <= 8 else 19
        if 2 <= up <= 6:
            return 12 if up >= 4 or self.true_count() >= 3 else 13
        return 16 if up == 10 and self.true_count() > 0 else 17

    def play_round(self):
        bet = self.bet()
        print(bet, flush=True)
        hand, [up] = map(self.count, input().split("|"))
        while sum(hand) <= 21:
            soft = 1 in hand and sum(hand) <= 11
            if sum(hand) + 10 * soft >= self.stands_on(up, soft):
                print("STAND", flush=True)
                break
            print("HIT", flush=True)
            hand += self.count(input())
        won = bet * 3 // 2 if sorted(hand) == [1, 10] else bet
        self.chips += {"WIN": won, "TIE": 0, "LOSS": -bet, "BUST": -bet}[input()]
        self.count(input()[3:])  # the up card has been counted already


player = Counter(decks=int(sys.argv[3]), chips=int(sys.argv[4]))
try:
    while player.chips >= MIN_BET:
        player.play_round()
except EOFError:
    sys.exit(0)
