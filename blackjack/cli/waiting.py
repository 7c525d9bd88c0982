"""Shows that a command is alive while it has nothing else to say."""

import sys
from collections.abc import Awaitable, Callable
from functools import partial
from time import monotonic
from typing import TypeVar

from blackjack.reports.terminal.lines import FAINT, Line
from blackjack.reports.terminal.look import write_or_drop
from blackjack.reports.terminal.status_line import StatusLine
from blackjack.text import duration
from blackjack.transport.loop import task_group

T = TypeVar("T")


class Waiting(StatusLine):
    def __init__(self, doing: str) -> None:
        began = monotonic()
        super().__init__(
            lambda _: Line(f"[{duration(monotonic() - began)}] {doing}", FAINT),
            sys.stderr,
            partial(write_or_drop, sys.stderr),
        )

    async def during(self, work: Callable[[], Awaitable[T]]) -> T:
        async with task_group() as tasks:
            tasks.start_soon(self.run)
            outcome = await work()
            tasks.cancel_scope.cancel()
        return outcome
