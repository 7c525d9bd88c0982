"""Waits for a program to do something, and counts only the program's own time against it."""

import math
from collections.abc import Callable

import anyio

from blackjack.transport import procfs
from blackjack.transport.clock import Allowance, Clock, Limit

_FIRST_PAUSE, _LONGEST_PAUSE = 0.0005, 0.02


class _Wait:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self.over = False
        self.error: Exception | None = None

    def activity(self) -> procfs.Activity:
        return procfs.activity(self._pid)

    def look_again(self) -> None:
        pass

    def time_is_up(self, limit: Limit) -> None:
        self.over = True

    def fail(self, error: Exception) -> None:
        self.error = error


async def comes_true(condition: Callable[[], bool], pid: int, seconds: float, host: float) -> bool:
    """Whether it does before `pid` and its descendants have had `seconds` on the fair clock."""
    wait = _Wait(pid)
    clock = Clock(Allowance(seconds, seconds, math.inf, host), wait, lambda: None, wait.fail)
    clock.start()
    pause = _FIRST_PAUSE
    try:
        while not condition():
            if wait.error:
                raise wait.error
            if wait.over:
                return False
            await anyio.sleep(pause)
            pause = min(pause * 1.5, _LONGEST_PAUSE)
        return True
    finally:
        clock.close()
