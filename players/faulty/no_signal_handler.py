#!/usr/bin/env python3
"""Sets no handler for SIGUSR1, so the first shuffle signal kills it."""

from _honest import Honest


class NoSignalHandler(Honest):
    def start(self):
        pass


NoSignalHandler().play()
