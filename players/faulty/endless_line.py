#!/usr/bin/env python3
"""Prints digits for ever, and never a newline."""

from _honest import Honest


class EndlessLine(Honest):
    def say(self, answer):
        while True:
            print(str(answer) * 4096, end="", flush=True)


EndlessLine().play()
