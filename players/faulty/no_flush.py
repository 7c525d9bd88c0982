#!/usr/bin/env python3
"""Never flushes stdout, so its bet sits in a buffer while it waits for cards."""

from _honest import Honest


class NoFlush(Honest):
    def say(self, answer):
        print(answer)


NoFlush().play()
