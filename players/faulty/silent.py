#!/usr/bin/env python3
"""Never prints anything: it sleeps instead of making its first bet."""

from _honest import Honest, hang


class Silent(Honest):
    def bet(self):
        hang()


Silent().play()
