#!/usr/bin/env python3
"""Plays honestly, but keeps running after the game: it ignores end of file and SIGTERM."""

import signal

from _honest import Honest, hang


class Lingers(Honest):
    def start(self):
        super().start()
        signal.signal(signal.SIGTERM, signal.SIG_IGN)

    def leave(self):
        hang()


Lingers().play()
