"""A line at the bottom of a terminal, redrawn often, which shows that a command is working."""

import sys
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import TypeVar

import anyio

from blackjack.process.event_loop import task_group
from blackjack.terminal.lines import FAINT, Line
from blackjack.terminal.look import Look, is_screen, write_or_drop
from blackjack.text import duration

_INTERVAL = 0.1
_WIPE_LINE = "\r\x1b[K"
T = TypeVar("T")


class StatusLine:
    """A line on stderr that `draw` makes for a given width. It is shown only on a terminal."""

    def __init__(self, draw: Callable[[int], Line]) -> None:
        self._draw = draw
        self._is_shown = False

    async def run(self) -> None:
        """Keep redrawing the line until cancelled, and then erase it."""
        try:
            while is_screen(sys.stderr):
                look = Look.of(sys.stderr)
                width = look.width - 1
                write_or_drop(sys.stderr, _WIPE_LINE + look.paint(self._draw(width).cut(width)))
                self._is_shown = True
                await anyio.sleep(_INTERVAL)
        finally:
            self.print_above("")

    def print_above(self, lines: str) -> None:
        write_or_drop(sys.stderr, _WIPE_LINE * self._is_shown + lines)
        self._is_shown = False


class Waiting(StatusLine):
    """A status line that says what the command is doing, and for how long."""

    def __init__(self, doing: str) -> None:
        self.doing, began = doing, monotonic()
        super().__init__(lambda _: Line(f"[{duration(monotonic() - began)}] {self.doing}", FAINT))

    async def during(self, work: Callable[[], Awaitable[T]]) -> T:
        async with task_group() as tasks:
            tasks.start_soon(self.run)
            outcome = await work()
            tasks.cancel_scope.cancel()
        return outcome
