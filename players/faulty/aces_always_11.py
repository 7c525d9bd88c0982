#!/usr/bin/env python3
"""Never lets an ace drop to 1, so it waits for BUST while the dealer waits for a move."""

from _honest import Honest


class AcesAlways11(Honest):
    def total(self, cards):
        return sum(11 if card[0] == "A" else Honest.total(self, [card]) for card in cards)


AcesAlways11().play()
