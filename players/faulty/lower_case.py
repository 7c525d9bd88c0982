#!/usr/bin/env python3
"""Says hit and stand in lower case."""

from _honest import Honest


class LowerCase(Honest):
    def say(self, answer):
        super().say(str(answer).lower())


LowerCase().play()
