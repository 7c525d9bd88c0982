#!/usr/bin/env python3
"""Exits in round 3, and leaves a sleeping child behind that holds its pipes open."""

import os

from _honest import Honest, hang


class LeavesGrandchild(Honest):
    def wants_card(self, cards):
        if self.round == 3:
            if os.fork() == 0:
                hang()
            self.leave()
        return super().wants_card(cards)


LeavesGrandchild().play()
