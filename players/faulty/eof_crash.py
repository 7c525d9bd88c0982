#!/usr/bin/env python3
"""Ends in a traceback at end of file: untidy, but not a fault."""

from _honest import Honest


class EofCrash(Honest):
    def hear(self):
        return input()


EofCrash().play()
