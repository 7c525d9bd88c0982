#!/usr/bin/env python3
"""Bets 0, but the least bet is 1."""

from _honest import Honest


class BetsZero(Honest):
    def bet(self):
        return 0


BetsZero().play()
