"""Full-screen mode: the terminal's alternate screen, and single keys without Enter."""

import os
import re
import select
import signal
import termios
import tty
from contextlib import suppress
from typing import Any, TextIO

from rich.control import Control
from rich.segment import ControlType

from blackjack.terminal.lines import Line
from blackjack.terminal.look import Look, write_or_drop

_EMOJI_MODIFIER = re.compile("[\u200d\ufe0f\U0001f3fb-\U0001f3ff]")
_WRAP_OFF, _WRAP_ON = "\x1b[?7l", "\x1b[?7h"
_STDIN = 0
_ESCAPE_SEQUENCE = re.compile(r"\x1b(\[[0-9;]*.|O.|.)?")  # the left arrow ends in a D, as in double


class Screen:
    """The alternate screen. `show` switches to it, and `give_back` restores the normal one."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._is_taken = False

    def show(self, picture: str) -> None:
        if not self._is_taken:
            self._is_taken = True
            picture = f"{Control.alt_screen(True)}{Control.show_cursor(False)}{picture}"
        write_or_drop(self._stream, picture)

    def give_back(self) -> None:
        if self._is_taken:
            self._is_taken = False
            write_or_drop(self._stream, f"{Control.show_cursor(True)}{Control.alt_screen(False)}")


def picture_of(lines: list[Line], look: Look) -> str:
    """Return the text that overwrites every cell of the screen with these lines.

    Overwriting never flickers, and it erases what was typed. The cursor ends at the top, where
    Enter does not scroll.
    """
    rows = (lines + [Line()] * look.height)[: look.height]
    painted = (f"{Control.move_to(0, y)}{_whole_row(row, look)}" for y, row in enumerate(rows))
    return f"{''.join(painted)}{Control.home()}"


def _whole_row(row: Line, look: Look) -> str:
    painted = look.paint(row.fit(look.width))
    if not _EMOJI_MODIFIER.search(painted):
        return painted
    # Terminals disagree on the width of such emoji. A short row must not leave old cells, and a
    # long one must not run into the next.
    return f"{_WRAP_OFF}{Control((ControlType.ERASE_IN_LINE, 2))}{painted}{_WRAP_ON}"


def suspend() -> None:
    """Do what Ctrl-Z does by default, and return when the job is continued."""
    handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
    signal.raise_signal(signal.SIGTSTP)
    signal.signal(signal.SIGTSTP, handler)


class Keyboard:
    """Keys from stdin. Between `take` and `give_back` they need no Enter, and are not echoed."""

    def __init__(self) -> None:
        self.is_terminal = os.isatty(_STDIN)
        self.ended = False
        self._usual_mode: list[Any] | None = None

    def take(self) -> None:
        if self.is_terminal and self._usual_mode is None:
            with suppress(termios.error):
                self._usual_mode = termios.tcgetattr(_STDIN)
                tty.setcbreak(_STDIN, termios.TCSANOW)

    def give_back(self) -> None:
        """Restore the terminal. Drop unread keys, so that they do not reach the shell."""
        if self._usual_mode is not None:
            with suppress(termios.error):
                termios.tcsetattr(_STDIN, termios.TCSAFLUSH, self._usual_mode)
            self._usual_mode = None

    def typed(self) -> str:
        """Return the keys pressed since the last call, in lower case, without waiting."""
        try:
            if self.ended or not select.select([_STDIN], [], [], 0)[0]:
                return ""
            data = os.read(_STDIN, 4096)
        except OSError:
            data = b""
        self.ended = not data
        return _ESCAPE_SEQUENCE.sub("", data.decode(errors="ignore")).lower()
