"""A timed exchange of lines with one child process."""

import asyncio
import select
import sys
from collections import deque
from collections.abc import Callable
from enum import Enum, auto
from os import read, write
from time import monotonic

from blackjack.faults import TRANSCRIPT_LINES
from blackjack.process import procfs
from blackjack.process.child import Child
from blackjack.process.clock import Allowance, Clock, Limit, Timed
from blackjack.text import visible

LINGER = 0.5
"""Seconds that a child gets to end by itself."""

_READ_AHEAD = 4096
_USUAL_LINE = 128  # less than any `max_line`, and small enough for Python's own allocator
_CLOSED_INPUT_GRACE = 0.25  # it may still answer the question that it has read

_QUICK_ANSWER = 0.0003
"""Waiting this many seconds for an answer is cheaper than a pass through the event loop."""

_SLOW_PATH_QUESTIONS = 16
"""After a child was slow, this many of its answers are awaited in the event loop."""

_LINES_SEEN: dict[bytes, bytes] = {}
"""A cache from a read that held exactly one line to that line. It is faster than splitting."""

_MOST_LINES_SEEN = 4096


class NoAnswer(Enum):
    """The reason why an answer will not come."""

    ENDED = auto()
    CLOSED_INPUT = auto()
    LONG_LINE = auto()
    TIME_UP = auto()


class Link(Timed):
    """The pipes and clock of a child. It is judged only while we wait for its next line.

    Lines are taken strictly in order. `on_line` gets an answer that `ask` had to wait for, or None
    if `trouble` is set. The pipe's callback calls it directly, so no task is woken for a move.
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
        self.clock = Clock(allowance, self, on_overload, on_error, self._limit_untimed_answers)
        self.trouble: NoAnswer | None = None
        self.exceeded: Limit | None = None
        self.unread = b""  # output that has not been taken as an answer
        self.unsent = b""  # what did not fit into its input pipe
        self.exchanged: deque[bytes] = deque(maxlen=TRANSCRIPT_LINES)  # ours end in a newline
        self._was_late = False
        self._ticks = 0
        self._stdout = child.stdout
        self._slow_path_left = 1  # the first answer has a limit of its own
        self._poll_output = _poll_for(child.stdout, select.POLLIN)
        self._on_line = on_line
        self._waiting = False
        self._watching = True
        self._output_closed = self._input_closed = False
        self._gone = False  # it has ended, or closed its output
        self._loop = asyncio.get_running_loop()
        child.on_exit = self._note_gone
        self._loop.add_reader(child.stdout, self._on_readable)

    def tell(self, lines: bytes) -> None:
        self.exchanged.append(lines)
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

    def ask(self, question: bytes = b"") -> bytes | None:
        """Send `question`. Return the answer if it comes at once, or else leave it to `on_line`.

        On a shared core a write usually runs the child at once, so its answer is there when the
        write returns. Nearly every move takes this fast path, so it makes as few calls as it can.
        """
        if self._slow_path_left or self.unread or self.unsent:
            self._slow_path_left = max(self._slow_path_left - 1, 0)
            self.clock.start()
            if question:
                self.tell(question)
            return self._await_line()
        if question:
            self.tell(question)
            if self.unsent:
                self.clock.start()
                return self._await_line()
        try:
            data = read(self._stdout, _USUAL_LINE)
        except BlockingIOError:
            return self._wait_a_moment()
        line = _LINES_SEEN.get(data)
        if line is None:
            self.clock.start()
            return self._take_uncached(data)
        self.exchanged.append(line)
        return line

    def transcript(self) -> tuple[str, ...]:
        """Return the last lines that were exchanged, in a form that is safe to print."""
        lines = [line for text in self.exchanged for line in _as_transcript(text)]
        return tuple(lines[-TRANSCRIPT_LINES:])

    def trace(self, show: Callable[[str], None]) -> None:
        """From now on, show each line as it is exchanged."""

        class Shown(deque[bytes]):
            def append(self, text: bytes) -> None:
                super().append(text)
                for line in _as_transcript(text):
                    show(line)

        self.exchanged = Shown(self.exchanged, TRANSCRIPT_LINES)

    async def hang_up(self, linger: float = LINGER) -> bool:
        """Close the child's input and drain its output. Return whether it ended in time."""
        self._stop_talking()
        self.child.close_stdin()
        if not self._output_closed:
            self._loop.add_reader(self.child.stdout, self._drain_output)
        ended = await self.child.ends_within(linger)
        self._drain_output()
        return ended

    async def close(self) -> None:
        self._stop_talking()
        await self.child.destroy()

    def activity(self) -> procfs.Activity:
        self.child.monitor.poll()  # first, or we would read every process of a fork loop
        activity = procfs.activity(self.child.pid)
        # A child that is blocked on a full stderr pipe is waiting for us, and is not charged.
        if activity.asleep and self.child.drain_stderr() >= select.PIPE_BUF:
            return activity._replace(asleep=False)
        return activity

    def look_again(self) -> None:
        if not self._waiting:
            return
        line = self._next_line()
        if line is None and self.clock.charged >= _CLOSED_INPUT_GRACE and self._is_input_closed():
            self.trouble = self.trouble or NoAnswer.CLOSED_INPUT
        if line is not None or self.trouble:
            self._deliver(line)

    def time_is_up(self, limit: Limit) -> None:
        self.exceeded = limit
        self.trouble = NoAnswer.CLOSED_INPUT if self._is_input_closed() else NoAnswer.TIME_UP
        self._deliver(None)

    def _deliver(self, line: bytes | None) -> None:
        self._waiting = False
        self.clock.stop()
        if line is not None:
            self.exchanged.append(line)
        self._on_line(line)

    def _wait_a_moment(self) -> bytes | None:
        """Block briefly for the answer. After two late answers in a row, use the slow path."""
        clock = self.clock
        clock.start()
        began = monotonic()
        data = read(self._stdout, _USUAL_LINE) if self._poll_output(1) else b""
        was_late, self._was_late = self._was_late, monotonic() - began > _QUICK_ANSWER
        if was_late and self._was_late:
            self._slow_path_left = _SLOW_PATH_QUESTIONS
        if (line := _LINES_SEEN.get(data)) is None:
            return self._take_uncached(data)
        clock.stop()
        self.exchanged.append(line)
        return line

    def _take_uncached(self, data: bytes) -> bytes | None:
        if data.count(b"\n") == 1 and data.endswith(b"\n") and len(_LINES_SEEN) < _MOST_LINES_SEEN:
            _LINES_SEEN[data] = data[:-1]
        self.unread = data
        return self._await_line()

    def _await_line(self) -> bytes | None:
        if self.unread or self._gone:
            if (line := self._next_line()) is not None:
                self.clock.stop()
                self.exchanged.append(line)
                return line
            if self.trouble:
                self._loop.call_soon(self.look_again)
        self._waiting = True
        return None

    def _limit_untimed_answers(self) -> None:
        """Move a child that has used much CPU to the slow path, where every answer is timed."""
        self._ticks += 1
        if self._slow_path_left > _SLOW_PATH_QUESTIONS:  # it is already on the slow path for ever
            return
        # Counting descendants is far slower, so only every tenth tick does it.
        with_descendants = self._ticks % 10 == 0 and not self._slow_path_left
        cpu = self.activity().cpu if with_descendants else procfs.cpu_time(self.child.pid)
        if cpu > self.clock.untimed_cpu:
            self._slow_path_left = sys.maxsize

    def _on_readable(self) -> None:
        self._read_ahead()
        self.look_again()

    def _next_line(self) -> bytes | None:
        """Return the next line if there is one. Set `trouble` if none will ever come."""
        while not self.unsent:
            line, newline, rest = self.unread.partition(b"\n")
            if len(line) > self.max_line:
                self.trouble = NoAnswer.LONG_LINE
                break
            if newline:
                self.unread = rest
                if not self._watching:
                    self._watch_if_there_is_room()
                return line
            if not self._read_ahead():
                if self._gone:
                    self.trouble = NoAnswer.ENDED
                break
        return None

    def _read_ahead(self) -> bool:
        """Read more output, and return whether any came. A child that is far ahead must block."""
        data = self._read() if len(self.unread) < _READ_AHEAD + self.max_line else b""
        self.unread += data
        self._watch_if_there_is_room()
        return bool(data)

    def _watch_if_there_is_room(self) -> None:
        wanted = not self._output_closed and len(self.unread) < _READ_AHEAD + self.max_line
        if wanted and not self._watching:
            self._loop.add_reader(self.child.stdout, self._on_readable)
        elif self._watching and not wanted:
            self._loop.remove_reader(self.child.stdout)
        self._watching = wanted

    def _drain_output(self) -> None:
        self.unread = (self.unread + self._read())[:_READ_AHEAD]
        if self._output_closed:
            self._loop.remove_reader(self.child.stdout)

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
        if not self._input_closed:
            self._input_closed = bool(_poll_for(self.child.stdin, select.POLLERR)(0))
        return self._input_closed

    def _note_gone(self) -> None:
        self._gone = True
        self._drop_unsent()
        self.look_again()

    def _stop_talking(self) -> None:
        self._waiting = False
        self.clock.close()
        self._drop_unsent()


def _poll_for(fd: int, event: int) -> Callable[[int], object]:
    """Return a function that waits some milliseconds for the event, and is true if it came."""
    poll = select.poll()
    poll.register(fd, event)
    return poll.poll


def _as_transcript(text: bytes) -> list[str]:
    if text.endswith(b"\n"):
        return [f"< {visible(line)}" for line in text.splitlines()]
    return [f"> {visible(text[:200])}"]
