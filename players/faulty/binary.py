#!/usr/bin/env python3
"""Writes its bet as the four raw bytes of an integer, not as digits."""

import os

from _honest import Honest


class Binary(Honest):
    def bet(self):
        return min(self.chips, 255)

    def say(self, answer):
        os.write(1, answer.to_bytes(4, "little") + b"\n")


Binary().play()
