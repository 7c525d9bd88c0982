#!/usr/bin/env python3
"""Dies of SIGSEGV in the middle of round 3, after a line on stderr."""

import resource
import signal
import sys

from _honest import Honest


class Crashes(Honest):
    def wants_card(self, cards):
        if self.round == 3:
            print("about to follow a null pointer", file=sys.stderr, flush=True)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # leave no core file
            signal.raise_signal(signal.SIGSEGV)
        return super().wants_card(cards)


Crashes().play()
