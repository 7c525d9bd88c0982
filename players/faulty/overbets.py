#!/usr/bin/env python3
"""Bets one chip more than it has."""

from _honest import Honest


class Overbets(Honest):
    def bet(self):
        return self.chips + 1


Overbets().play()
