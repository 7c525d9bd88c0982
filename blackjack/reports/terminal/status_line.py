"""One line at the foot of a terminal, which is drawn again and again. Elsewhere there is none."""

from collections.abc import Callable
from typing import TextIO

import anyio

from blackjack.reports.terminal.lines import Line
from blackjack.reports.terminal.look import Look, is_screen

_INTERVAL = 0.1
_WIPE_LINE = "\r\x1b[K"


class StatusLine:
    """`draw` is given the width that there is room for."""

    def __init__(
        self, draw: Callable[[int], Line], stream: TextIO, write: Callable[[str], None]
    ) -> None:
        self._draw = draw
        self._stream = stream
        self._write = write
        self._is_shown = False

    async def run(self) -> None:
        """Until it is cancelled."""
        try:
            while is_screen(self._stream):
                look = Look.of(self._stream)
                width = look.width - 1
                self._write(_WIPE_LINE + look.paint(self._draw(width).cut(width)))
                self._is_shown = True
                await anyio.sleep(_INTERVAL)
        finally:
            self.print_above("")

    def print_above(self, lines: str) -> None:
        self._write(_WIPE_LINE * self._is_shown + lines)
        self._is_shown = False
