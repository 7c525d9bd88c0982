#!/usr/bin/env python3
"""Closes its stdout after its first bet, and stays alive with no way to answer."""

import os

from _honest import Honest, hang


class ClosesStdout(Honest):
    def say(self, answer):
        super().say(answer)
        os.close(1)
        hang()


ClosesStdout().play()
