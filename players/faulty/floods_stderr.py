#!/usr/bin/env python3
"""Writes 100 MB to stderr before its first bet, and then plays honestly."""

import sys

from _honest import Honest


class FloodsStderr(Honest):
    def start(self):
        super().start()
        megabyte = ("still thinking".ljust(99, ".") + "\n") * 10_000
        for _ in range(100):
            sys.stderr.write(megabyte)


FloodsStderr().play()
