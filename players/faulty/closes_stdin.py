#!/usr/bin/env python3
"""Closes its stdin, bets, and stays alive with no way to get its cards."""

import os

from _honest import Honest, hang


class ClosesStdin(Honest):
    def start(self):
        super().start()
        os.close(0)

    def hear(self):
        hang()


ClosesStdin().play()
