"""A real terminal for tests: a command on a pty, and the screen that pyte makes of its output."""

import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from contextlib import suppress

import pyte

from tests.support import BIN

CTRL_C, CTRL_Z = "\x03", "\x1a"

# Makes the pty its controlling terminal, so that Ctrl-C and a resize reach it as signals.
_LAUNCHER = (
    "import fcntl, os, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0); "
    "os.execv(sys.argv[1], sys.argv[1:])"
)


class _Screen(pyte.Screen):
    """pyte's screen, with a scrollback and the alternate screen."""

    _ALTERNATE = 1049

    def __init__(self, columns, lines):
        self.scrollback = []
        self.normal = None  # while the alternate screen is shown
        super().__init__(columns, lines)

    def set_mode(self, *modes, **options):
        if self._ALTERNATE in modes and self.normal is None:
            self.normal = dict(self.buffer), self.cursor.x, self.cursor.y
            self.buffer.clear()
        super().set_mode(*modes, **options)

    def reset_mode(self, *modes, **options):
        if self._ALTERNATE in modes and self.normal is not None:
            (rows, self.cursor.x, self.cursor.y), self.normal = self.normal, None
            self.buffer.clear()
            self.buffer.update(rows)
        super().reset_mode(*modes, **options)

    def select_graphic_rendition(self, *codes, **options):
        """pyte knows no dim text, so it is kept as italics."""
        super().select_graphic_rendition(*((3, *codes[1:]) if codes[:1] == (2,) else codes))

    def index(self):
        if self.cursor.y == self.lines - 1:
            self.scrollback.append(self.row(0))
        super().index()

    def row(self, y):
        return "".join(self.buffer[y][x].data for x in range(self.columns)).rstrip()


class Terminal:
    """`with Terminal("bj-tourney", "round-robin", file, size=(80, 24)) as terminal: ...`

    `command` is one of the project's, or an absolute path. None in `env` removes a variable.
    """

    def __init__(self, command, *arguments, size=(80, 24), env=None, cwd=None, stdout=None):
        self.screen = _Screen(*size)
        self.output = b""
        self._stream = pyte.ByteStream(self.screen)
        self._master, slave = pty.openpty()
        self.resize(*size)
        unset = dict.fromkeys(["NO_COLOR", "COLORTERM", "COLUMNS", "LINES", "PYTHONUNBUFFERED"])
        variables = os.environ | unset | {"TERM": "xterm-256color", "PYTHONUTF8": "1"} | (env or {})
        self.process = subprocess.Popen(
            [sys.executable, "-S", "-c", _LAUNCHER, BIN / command, *map(str, arguments)],
            stdin=slave,
            stdout=stdout or slave,
            stderr=slave,
            cwd=cwd,
            env={name: value for name, value in variables.items() if value is not None},
            start_new_session=True,
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            if self.process.poll() is None:
                self.process.send_signal(signal.SIGHUP)
                self.finish(timeout=20)
        finally:
            self.process.kill()
            self.process.wait()
            os.close(self._master)

    @property
    def lines(self):
        return [self.screen.row(y) for y in range(self.screen.lines)]

    @property
    def text(self):
        """The text on the screen."""
        return "\n".join(self.lines)

    @property
    def history(self):
        """The text that has scrolled off the screen, followed by the text on it."""
        return "\n".join([*self.screen.scrollback, *self.lines])

    @property
    def is_restored(self):
        """True if the normal screen is shown, with a cursor."""
        return self.screen.normal is None and not self.screen.cursor.hidden

    def type(self, keys):
        os.write(self._master, keys.encode())

    def resize(self, columns, lines):
        self.screen.resize(lines, columns)
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))

    def wait_for(self, *wanted, timeout=60):
        """Read until each text is on the screen and each function is true; return the screen."""
        deadline = time.monotonic() + timeout
        while not all(each() if callable(each) else each in self.text for each in wanted):
            assert time.monotonic() < deadline, f"still waiting for {wanted} in:\n{self.text}"
            self._read()
        return self.text

    def finish(self, timeout=60):
        """Read to the end, and return the exit status."""
        self.wait_for(lambda: self.process.poll() is not None, timeout=timeout)
        self._read()
        return self.process.returncode

    def _read(self):
        """Read until the output pauses, so that a frame is seldom seen half drawn."""
        data = b""
        with suppress(OSError):  # how Linux reports that the other end is closed
            while len(data) < 1 << 20 and select.select([self._master], [], [], 0.03)[0]:
                if not (chunk := os.read(self._master, 1 << 16)):
                    break
                data += chunk
        if not data:
            time.sleep(0.01)
        self.output += data
        self._stream.feed(data)
