#!/usr/bin/env python3
"""Prints 1 and STAND for ever and never reads, so its input pipe fills up."""

from _honest import Honest


class NeverReads(Honest):
    def play(self):
        self.start()
        while True:
            self.say(1)
            self.say("STAND")


NeverReads().play()
