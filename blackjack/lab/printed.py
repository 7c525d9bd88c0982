"""What a strategy prints, as lines that are safe to show."""

from collections import deque
from collections.abc import Callable

from blackjack.text import visible

_LINES_KEPT = 100
_LONGEST_LINE = 2000
_MOST_AT_ONCE = 1 << 17  # bytes
_FLOOD_NOTE = b"\n[it goes on printing, but no more is shown until it answers]\n"


class Printed:
    """The last lines are kept, until there is somewhere to pass them on to.

    Waiting for a terminal is not the strategy's time, so a loop that prints would never time out.
    Only so much is taken while `progress()` stays the same.
    """

    def __init__(self, progress: Callable[[], int]) -> None:
        self._progress = progress
        self._seen_at = self._taken = 0
        self._write: Callable[[str], None] | None = None
        self._lines: deque[bytes] = deque(maxlen=_LINES_KEPT)
        self._unfinished = b""

    def add(self, data: bytes) -> None:
        if (now := self._progress()) != self._seen_at:
            self._seen_at, self._taken = now, 0
        if self._taken > _MOST_AT_ONCE:
            return
        self._taken += len(data)
        if self._taken > _MOST_AT_ONCE:
            data += _FLOOD_NOTE
        *lines, self._unfinished = (self._unfinished + data).split(b"\n")
        if len(self._unfinished) > _LONGEST_LINE:
            lines.append(self._unfinished)
            self._unfinished = b""
        if not self._write:
            self._lines += lines
        elif lines:
            self._write("".join(f"{_shown(line)}\n" for line in lines))

    def pass_on(self, write: Callable[[str], None]) -> None:
        self._write = write
        self._lines.clear()

    def last(self, count: int) -> list[str]:
        """Of those that were not passed on."""
        lines = [*self._lines, *filter(None, [self._unfinished])]
        return [_shown(line) for line in lines[max(0, len(lines) - count) :]]


def _shown(line: bytes) -> str:
    return visible(line.rstrip(b"\r").expandtabs())
