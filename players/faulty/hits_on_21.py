#!/usr/bin/env python3
"""Hits for as long as it is asked, even on 21."""

from _honest import Honest


class HitsOn21(Honest):
    def wants_card(self, cards):
        return True


HitsOn21().play()
