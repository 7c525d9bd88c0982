#!/usr/bin/env python3
"""Loops for ever once it has its cards in round 3."""

from _honest import Honest


class Loops(Honest):
    def wants_card(self, cards):
        while self.round == 3:
            pass
        return super().wants_card(cards)


Loops().play()
