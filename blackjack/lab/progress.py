"""The progress bar of a game at full speed."""

from collections.abc import Callable
from typing import TextIO

from blackjack.lab.session import STUDENT, Session
from blackjack.terminal.lines import FAINT, Line, bar
from blackjack.terminal.status_line import StatusLine

_WIDEST_BAR = 40


class ProgressBar(StatusLine):
    def __init__(self, session: Session, stream: TextIO, write: Callable[[str], None]) -> None:
        super().__init__(self._line, stream, write)
        self._session = session

    def _line(self, width: int) -> Line:
        table, hands = self._session.table, self._session.game.rounds
        done, chips = table.rounds_settled, table.places[STUDENT].chips
        figures = Line(f" {done / hands:4.0%}") + Line(
            f"  hand {done:,} of {hands:,}, {chips:,} chips", FAINT
        )
        return bar(done / hands, min(_WIDEST_BAR, width // 3)) + figures
