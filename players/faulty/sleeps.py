#!/usr/bin/env python3
"""Falls asleep once it has its cards in round 3."""

from _honest import Honest, hang


class Sleeps(Honest):
    def wants_card(self, cards):
        if self.round == 3:
            hang()
        return super().wants_card(cards)


Sleeps().play()
