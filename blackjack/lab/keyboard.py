"""Single keys from stdin, without Enter."""

import os
import re
import select
import termios
import tty
from contextlib import suppress
from typing import Any

_STDIN = 0
_ESCAPE_SEQUENCE = re.compile(r"\x1b(\[[0-9;]*.|O.|.)?")  # the left arrow ends in a D, as in double


class Keyboard:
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
        """Keys that were not read are dropped, so that they do not reach the shell."""
        if self._usual_mode is not None:
            with suppress(termios.error):
                termios.tcsetattr(_STDIN, termios.TCSAFLUSH, self._usual_mode)
            self._usual_mode = None

    def typed(self) -> str:
        """The keys since the last call, in lower case. It does not wait."""
        try:
            if self.ended or not select.select([_STDIN], [], [], 0)[0]:
                return ""
            data = os.read(_STDIN, 4096)
        except OSError:
            data = b""
        self.ended = not data
        return _ESCAPE_SEQUENCE.sub("", data.decode(errors="ignore")).lower()
