"""The terminal's alternate screen: taken for the dashboard, and always given back."""

import os
import re
import signal
from typing import TextIO

from rich.control import Control
from rich.segment import ControlType

from blackjack.terminal.lines import Line
from blackjack.terminal.look import Look, write_or_drop

_JOINING = re.compile("[\u200d\U0001f3fb-\U0001f3ff]")  # the joiner, and the skin tones


class Screen:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.is_taken = False

    @property
    def in_foreground(self) -> bool:
        """A job in the background must leave the screen to the shell."""
        try:
            return os.tcgetpgrp(self._stream.fileno()) == os.getpgrp()
        except OSError:
            return True  # not our controlling terminal, so it has no job control over us

    def show(self, picture: str) -> None:
        if not self.is_taken:
            self.is_taken = True
            picture = f"{Control.alt_screen(True)}{Control.show_cursor(False)}{picture}"
        write_or_drop(self._stream, picture)

    def give_back(self) -> None:
        if self.is_taken:
            self.is_taken = False
            write_or_drop(self._stream, f"{Control.show_cursor(True)}{Control.alt_screen(False)}")


def picture_of(lines: list[Line], look: Look) -> str:
    """Every cell is written, in place. That never flickers, and it wipes out what was typed.

    The cursor ends at the top, where Enter does not scroll.
    """
    rows = (lines + [Line()] * look.height)[: look.height]
    painted = (
        f"{Control.move_to(0, y)}{_erasure_for(row)}{look.paint(row.fit(look.width))}"
        for y, row in enumerate(rows)
    )
    return f"{''.join(painted)}{Control.home()}"


def _erasure_for(row: Line) -> str:
    """Some terminals draw joined emoji as one, so the row ends short and leaves old cells."""
    return str(Control((ControlType.ERASE_IN_LINE, 2))) if _JOINING.search(str(row)) else ""


def suspend() -> None:
    """Do what Ctrl-Z does by default, and return when the job is continued."""
    handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
    signal.raise_signal(signal.SIGTSTP)
    signal.signal(signal.SIGTSTP, handler)
