"""A timed conversation in lines with one child process."""

import asyncio
import select
from collections import deque
from collections.abc import Callable, Mapping
from enum import Enum, auto
from os import read, write
from time import monotonic
from typing import TypeAlias

from blackjack.text import visible
from blackjack.transport import poller, procfs
from blackjack.transport.child import Child
from blackjack.transport.clock import Allowance, Clock, Limit

LINGER = 0.5
"""Seconds that a child gets to end by itself."""

_TRANSCRIPT_LINES = 12
_READ_AHEAD = 4096
_USUAL_LINE = 128  # shorter than any `max_line`, and small enough for Python's own allocator
_CLOSED_INPUT_GRACE = 0.25  # it may still answer the question that it has read

Usual: TypeAlias = Mapping[bytes, tuple[bytes, int]]
"""Answers known by sight: the bytes as they are read, with the bare line and what it means.

One that comes alone goes to `on_usual` unparsed. None may be given for a child's first answer.
"""

_NOTHING_USUAL: Usual = {}


class Trouble(Enum):
    """Why an answer will not come."""

    ENDED = auto()
    CLOSED_INPUT = auto()
    LONG_LINE = auto()
    TIME_UP = auto()


class Link:
    """Lines are taken strictly in order, and the child is judged only when one is due.

    `on_line` gets the answer that `ask` had to wait for, or None when `trouble` says why there is
    none. It is called straight from the pipe's callback: no task is woken for a move.
    """

    def __init__(
        self,
        child: Child,
        allowance: Allowance,
        max_line: int,
        on_line: Callable[[bytes | None], None],
        on_overload: Callable[[], None],
        on_error: Callable[[Exception], None],
    ) -> None:
        self.child = child
        self.max_line = max_line
        self.clock = Clock(allowance, self, on_overload, on_error)
        self.trouble: Trouble | None = None
        self.exceeded: Limit | None = None
        self.unread = b""  # what it wrote that no question has taken
        self.unsent = b""  # what did not fit into its input pipe
        self.exchanged: deque[bytes] = deque(maxlen=_TRANSCRIPT_LINES)  # ours end in a newline
        self._note: Callable[[bytes], None] = self.exchanged.append
        self.on_usual: Callable[[int], None] = lambda _: None
        self._usual = _NOTHING_USUAL
        self._stdout = child.stdout
        self._on_line = on_line
        self._waiting = False
        self._watching = True
        self._output_closed = self._input_closed = False
        self._gone = False  # it has ended, or closed its output
        self._loop = asyncio.get_running_loop()
        child.on_exit = self._note_gone
        poller.watch(child.stdout, self._on_readable)

    def tell(self, lines: bytes) -> None:
        self._note(lines)
        if self.unsent:
            self.unsent += lines
            return
        try:
            written = write(self.child.stdin, lines)
        except BlockingIOError:
            written = 0
        except BrokenPipeError:
            self._input_closed = True
            return
        if written < len(lines) and self.child.status is None:
            self.unsent = lines[written:]
            self._loop.add_writer(self.child.stdin, self._on_writable)

    def ask(self, usual: Usual = _NOTHING_USUAL) -> bytes | None:
        """The next line if it is here already. If not, `on_line` or `on_usual` will be called."""
        self.clock.asked_at = monotonic()
        self._usual = usual
        if self.unread or self._gone:
            if (line := self._next_line()) is not None:
                self.clock.stop()
                self._note(line)
                return line
            if self.trouble:
                self._loop.call_soon(self.look_again)
        self._waiting = True
        return None

    def transcript(self) -> tuple[str, ...]:
        """The last lines exchanged, safe to show."""
        lines = [line for text in self.exchanged for line in _as_transcript(text)]
        return tuple(lines[-_TRANSCRIPT_LINES:])

    def trace(self, show: Callable[[str], None]) -> None:
        """From now on, show each line as it is exchanged."""

        def note_and_show(text: bytes) -> None:
            self.exchanged.append(text)
            for line in _as_transcript(text):
                show(line)

        self._note = note_and_show

    async def hang_up(self, linger: float = LINGER) -> bool:
        """Close its input and read away what it still writes. Returns whether it ended."""
        self._stop_talking()
        self.child.close_stdin()
        if not self._output_closed:
            poller.unwatch(self.child.stdout)
            poller.watch(self.child.stdout, self._read_away)
        ended = await self.child.ends_within(linger)
        self._read_away()
        return ended

    async def close(self) -> None:
        self._stop_talking()
        await self.child.destroy()

    def activity(self) -> procfs.Activity:
        self.child.ward.glance()  # first, or we would read through every process of a fork loop
        activity = procfs.activity(self.child.pid)
        # Asleep on a full stderr pipe, it waits for us.
        if activity.asleep and self.child.drain_stderr() >= select.PIPE_BUF:
            return activity._replace(asleep=False)
        return activity

    def look_again(self) -> None:
        if not self._waiting:
            return
        line = self._next_line()
        if line is None and self.clock.charged >= _CLOSED_INPUT_GRACE and self._is_input_closed():
            self.trouble = self.trouble or Trouble.CLOSED_INPUT
        if line is not None or self.trouble:
            self._deliver(line)

    def time_is_up(self, limit: Limit) -> None:
        self.exceeded = limit
        self.trouble = Trouble.CLOSED_INPUT if self._is_input_closed() else Trouble.TIME_UP
        self._deliver(None)

    def _deliver(self, line: bytes | None) -> None:
        self._waiting = False
        self.clock.stop()
        if line is not None:
            self._note(line)
        self._on_line(line)

    def _on_readable(self) -> None:
        """The usual case runs once for every move, so it is kept free of calls."""
        if self.unread or self.unsent:
            self._read_ahead()
            self.look_again()
            return
        try:
            data = read(self._stdout, _USUAL_LINE)
        except BlockingIOError:
            return
        if self._waiting and data in self._usual:
            line, meaning = self._usual[data]
            self._waiting = False
            clock = self.clock
            clock.waited += monotonic() - clock.asked_at
            clock.asked_at = 0.0
            note, on_usual = self._note, self.on_usual  # quicker than calling them as methods
            note(line)
            on_usual(meaning)
            return
        self.unread = data
        if not data:
            self._read_ahead()
        if self._waiting:
            self.look_again()

    def _next_line(self) -> bytes | None:
        """None if there is none yet, or none to come; then `trouble` is set."""
        while not self.unsent:
            line, newline, rest = self.unread.partition(b"\n")
            if len(line) > self.max_line:
                self.trouble = Trouble.LONG_LINE
                break
            if newline:
                self.unread = rest
                if not self._watching:
                    self._watch_if_there_is_room()
                return line
            if not self._read_ahead():
                if self._gone:
                    self.trouble = Trouble.ENDED
                break
        return None

    def _read_ahead(self) -> bool:
        """Whether anything came. A child that writes far ahead is left to block."""
        data = self._read() if len(self.unread) < _READ_AHEAD + self.max_line else b""
        self.unread += data
        self._watch_if_there_is_room()
        return bool(data)

    def _watch_if_there_is_room(self) -> None:
        wanted = not self._output_closed and len(self.unread) < _READ_AHEAD + self.max_line
        if wanted and not self._watching:
            poller.watch(self.child.stdout, self._on_readable)
        elif self._watching and not wanted:
            poller.unwatch(self.child.stdout)
        self._watching = wanted

    def _read_away(self) -> None:
        self.unread = (self.unread + self._read())[:_READ_AHEAD]
        if self._output_closed:
            poller.unwatch(self.child.stdout)

    def _read(self) -> bytes:
        try:
            data = read(self.child.stdout, _READ_AHEAD)
        except BlockingIOError:
            return b""
        if not data:
            self._gone = self._output_closed = True
        return data

    def _on_writable(self) -> None:
        try:
            written = write(self.child.stdin, self.unsent)
        except BlockingIOError:
            return
        except BrokenPipeError:
            self._input_closed = True
            written = len(self.unsent)
        if written < len(self.unsent):
            self.unsent = self.unsent[written:]
        else:
            self._drop_unsent()
            self.look_again()

    def _drop_unsent(self) -> None:
        if self.unsent:
            self.unsent = b""
            self._loop.remove_writer(self.child.stdin)

    def _is_input_closed(self) -> bool:
        if not self._input_closed and hasattr(select, "poll"):
            probe = select.poll()
            probe.register(self.child.stdin, select.POLLERR)
            self._input_closed = bool(probe.poll(0))
        return self._input_closed

    def _note_gone(self) -> None:
        self._gone = True
        self._drop_unsent()
        self.look_again()

    def _stop_talking(self) -> None:
        self._waiting = False
        self.clock.close()
        self._drop_unsent()


def _as_transcript(text: bytes) -> list[str]:
    if text.endswith(b"\n"):
        return [f"< {visible(line)}" for line in text.splitlines()]
    return [f"> {visible(text[:200])}"]
