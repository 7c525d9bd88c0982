"""What an output stream can show, and how a `Line` becomes text for that stream.

It does not use rich's `Console`, which takes about 50 ms to import, unless there is colour to show.
"""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Self, TextIO

from blackjack.terminal.lines import Line, shortened
from blackjack.text import visible

_LOG_WIDTH, _LOG_HEIGHT = 100, 48
_IN_ASCII = str.maketrans("─━│┐┘├┬╭╮╰╯…·★✗●♥♦♣♠░■", "-=|++++++++~-*x*hdcs##")


@dataclass(frozen=True)
class Look:
    """A stream's size, encoding and colours: rich's name for a colour system, or None."""

    width: int = _LOG_WIDTH
    height: int = _LOG_HEIGHT
    encoding: str = "utf-8"
    colours: str | None = None

    @classmethod
    def of(cls, stream: TextIO) -> Self:
        """Inspect the stream. Only a terminal gets colour, whatever FORCE_COLOR says."""
        encoding = stream.encoding or "utf-8"
        if not stream.isatty():
            return cls(encoding=encoding)
        width = height = 0
        with suppress(OSError):
            width, height = os.get_terminal_size(stream.fileno())
        in_colour = is_screen(stream) and not os.environ.get("NO_COLOR")
        return cls(width or 80, height or 24, encoding, _colour_system() if in_colour else None)

    @property
    def unicode(self) -> bool:
        return self.encoding.lower().startswith("utf")

    @property
    def plus_minus(self) -> str:
        return "±" if self.unicode else "+/-"

    def text(self, theirs: str) -> str:
        """Make other people's text safe: escape what this stream cannot or must not show."""
        return visible(theirs).encode(self.encoding, "backslashreplace").decode(self.encoding)

    def name(self, theirs: str, width: int) -> str:
        """Make a name safe as `text` does, and shorten it to at most `width` cells."""
        return shortened(self.text(theirs), width)

    def paint(self, line: Line) -> str:
        if self.colours:
            painted = "".join(_painter(style, self.colours)(text) for text, style in line.spans)
        else:
            painted = str(line)
        return painted if self.unicode else painted.translate(_IN_ASCII)

    def render(self, lines: Iterable[Line]) -> str:
        return "".join(self.paint(line).rstrip(" ") + "\n" for line in lines)


def write_or_drop(stream: TextIO, text: str) -> None:
    """Write the text and ignore errors. A closed pipe or window must not stop a run."""
    with suppress(OSError):
        stream.write(text)
        stream.flush()


def is_screen(stream: TextIO) -> bool:
    """Return whether the stream is a terminal that obeys escape codes."""
    return stream.isatty() and os.environ.get("TERM", "").lower() not in ("", "dumb", "unknown")


def in_foreground(stream: TextIO) -> bool:
    """Return False for a background job, which must leave the screen to the shell."""
    try:
        return os.tcgetpgrp(stream.fileno()) == os.getpgrp()
    except OSError:
        return True  # not our controlling terminal, so it has no job control over us


@cache
def _colour_system() -> str | None:
    from rich.console import Console

    return Console(force_terminal=True).color_system


@cache
def _painter(style: str, colours: str) -> Callable[[str], str]:
    from rich.console import COLOR_SYSTEMS
    from rich.style import Style

    # A new Style, since a parsed one is shared and remembers the codes of one colour system.
    parsed = Style.parse(style.strip() or "none")
    fresh = Style(color=parsed.color, bgcolor=parsed.bgcolor, bold=parsed.bold, dim=parsed.dim)
    before, after = fresh.render("\0", color_system=COLOR_SYSTEMS[colours]).split("\0")
    return lambda text: before + text + after
