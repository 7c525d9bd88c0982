#!/usr/bin/env python3
"""Pays itself 2:1 for a natural, and then stakes all the chips that it thinks it has."""

from _honest import Honest


class MiscountsChips(Honest):
    feeling_lucky = False

    def natural_payout(self, bet):
        self.feeling_lucky = True
        return bet * 2

    def bet(self):
        return self.chips if self.feeling_lucky else min(self.chips, 2)


MiscountsChips().play()
