#!/usr/bin/env python3
"""Never prints anything: it sleeps where its first bet should be."""

from _honest import Honest, hang


class Silent(Honest):
    def bet(self):
        hang()


Silent().play()
