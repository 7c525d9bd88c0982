#!/usr/bin/env python3
"""Ends in a traceback at end of file: untidy, but no fault in a game."""

from _honest import Honest


class EofCrash(Honest):
    def hear(self):
        return input()


EofCrash().play()
