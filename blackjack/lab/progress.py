"""The progress bar of a game at full speed."""

from collections.abc import Callable
from typing import TextIO

import anyio

from blackjack.lab.session import STUDENT, Session
from blackjack.reports.terminal.lines import FAINT, Line, bar
from blackjack.reports.terminal.look import Look, is_screen

_INTERVAL = 0.1
_WIPE_LINE = "\r\x1b[K"
_WIDEST_BAR = 40


class ProgressBar:
    """One line at the foot of a terminal. Anywhere else there is none."""

    def __init__(self, session: Session, stream: TextIO, write: Callable[[str], None]) -> None:
        self._session = session
        self._stream = stream
        self._write = write
        self._is_shown = False

    async def run(self) -> None:
        """Until it is cancelled."""
        try:
            while is_screen(self._stream):
                look = Look.of(self._stream)
                self._write(_WIPE_LINE + look.paint(self._line(look.width - 1)))
                self._is_shown = True
                await anyio.sleep(_INTERVAL)
        finally:
            self.print_above("")

    def print_above(self, lines: str) -> None:
        self._write(_WIPE_LINE * self._is_shown + lines)
        self._is_shown = False

    def _line(self, width: int) -> Line:
        table, hands = self._session.table, self._session.game.rounds
        done, chips = table.rounds_settled, table.places[STUDENT].chips
        figures = Line(f" {done / hands:4.0%}") + Line(
            f"  hand {done:,} of {hands:,}, {chips:,} chips", FAINT
        )
        return (bar(done / hands, min(_WIDEST_BAR, width // 3)) + figures).cut(width)
