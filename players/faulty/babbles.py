#!/usr/bin/env python3
"""Prints a debug line on stdout, where the dealer reads it as a move."""

from _honest import Honest


class Babbles(Honest):
    def wants_card(self, cards):
        self.say(f"DEBUG: my total is {self.total(cards)}")
        return super().wants_card(cards)


Babbles().play()
