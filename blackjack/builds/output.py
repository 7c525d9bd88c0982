"""What a build wrote: a bounded log, and the few lines of it that say what went wrong.

Runs a build, or any other program that takes no input, to its end.
"""

import asyncio
import math
import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from blackjack.process.child import Child
from blackjack.process.clock import wait_until
from blackjack.process.diagnosis import describe_exit
from blackjack.process.program import CannotStart, Program
from blackjack.process.retry import Doubt, doubt_about
from blackjack.process.suspected_limits import SuspectedLimit, suspected_limit
from blackjack.text import visible

_KEPT = 128 << 10  # bytes, of the start and again of the end
_MOST_LINES = 12
_LONGEST_LINE = 200
_COLOUR = re.compile(rb"\x1b\[[0-9;]*[mK]")
# The most telling first: a linker's or make's "error" only repeats what was said above it.
_CAUSES = (
    re.compile(r"(?<!collect2: )\berror(\[\w+\])?: |undefined reference|multiple definition"),
    re.compile(
        r"Stop\.( \(|$)|NUL character seen|Error:|not found|No such file|denied|not permitted"
        r"|cannot find"
    ),
)
# How make, a shell and the drivers of gcc, clang, rustc and go tell of a SIGKILL below them.
_KILLED = re.compile(r"\bKilled\b|\bsignal:? (9|killed)\b|\] Error 137$")
# What a compiler or make says of a file that was saved or pasted amiss, and what it means.
_PLAIN_WORDS = (
    (r"stray .\\37[67]|NUL character seen|UTF-16 \(.E\)", "The file is UTF-16. Save it as UTF-8"),
    (
        r"stray .\\[23]\d\d|non-ASCII characters|unexpected character <U\+",
        "That is a curly quote, a long dash or a no-break space. Retype it",
    ),
    (r"illegal character: '\\ufeff'", "That is a byte-order mark. Save it as plain UTF-8"),
    (r"\*\*\* missing separator\.", "A command in a Makefile starts with a tab, not with spaces"),
)


class BuildOutput:
    def __init__(self) -> None:
        self._start = self._end = b""
        self._size = 0

    def add(self, data: bytes) -> None:
        room = _KEPT - len(self._start)
        self._start += data[:room]
        self._end = (self._end + data[room:])[-_KEPT:]
        self._size += len(data)

    def read_from(self, pipe: int) -> None:
        with suppress(BlockingIOError):
            if data := os.read(pipe, 1 << 16):
                self.add(data)
            else:
                asyncio.get_running_loop().remove_reader(pipe)

    def log(self, words: Sequence[str], ending: str) -> str:
        lines = [f"$ {visible(shlex.join(words))}", *self.lines()]
        return "\n".join([*lines, f"[the build {ending or 'succeeded'}]\n"])

    def telling_lines(self) -> list[str]:
        """From the first that names a cause, or else the last ones."""
        lines = self.lines()
        first = _first_cause(lines)
        chosen = lines[-_MOST_LINES:] if first is None else lines[first : first + _MOST_LINES]
        return [line[:_LONGEST_LINE] for line in chosen]

    def headline(self) -> str:
        lines = self.lines()
        first = _first_cause(lines)
        return lines[-1 if first is None else first].strip()[:_LONGEST_LINE]

    def tells_of_a_kill(self) -> bool:
        return any(map(_KILLED.search, self.lines()))

    def lines(self) -> list[str]:
        lost = self._size - len(self._start) - len(self._end)
        gap = f"\n[{lost:,} bytes left out]\n".encode() if lost else b""
        data = _COLOUR.sub(b"", self._start + gap + self._end)
        return [_explained(visible(line, keep="\t")) for line in data.rstrip().splitlines()]


def _explained(line: str) -> str:
    meaning = next((words for said, words in _PLAIN_WORDS if re.search(said, line)), None)
    return f"{line} ({meaning})" if meaning else line


def _first_cause(lines: Sequence[str]) -> int | None:
    found = (index for cause in _CAUSES for index, line in enumerate(lines) if cause.search(line))
    return next(found, None)


class Completed(NamedTuple):
    ending: str
    """How it failed, or nothing if it did not."""
    output: BuildOutput
    doubt: Doubt = Doubt.NONE
    was_stopped: bool = False
    """Whether we ended it, at one of its limits."""
    suspect: SuspectedLimit | None = None
    exit_status: int | None = None
    """Set if it exited with an error, and was not killed."""

    def failure(self, subject: str) -> str:
        """Say how `subject` failed, with the most telling line of its output."""
        what = self.ending + (f": {self.output.headline()}" if self.output.lines() else "")
        return f"{subject} {self.suspect.leading(what) if self.suspect else what}"


async def run_to_end(program: Program, seconds: float) -> Completed:
    """Run it under its limits, for `seconds` of its own time at most."""
    output = BuildOutput()
    try:
        child = await Child.start(program, (), output.add)
    except CannotStart as reason:
        return Completed(f"could not be started: {reason}", output)
    try:
        child.close_stdin()
        asyncio.get_running_loop().add_reader(child.stdout, lambda: output.read_from(child.stdout))
        ended = await wait_until(lambda: child.status is not None, child.pid, seconds, math.inf)
        output.read_from(child.stdout)
    finally:
        await child.destroy()
    if excess := child.monitor.overstepped:
        return Completed(f"was killed because it {excess}", output, was_stopped=True)
    if not ended:
        return Completed(
            f"was stopped after {seconds:g} s, its time limit", output, was_stopped=True
        )
    if not child.status:
        return Completed("", output)
    doubt = doubt_about(child, output.tells_of_a_kill())
    suspect = suspected_limit(program, child.status, "\n".join(output.lines()))
    status = child.status if child.status > 0 else None
    return Completed(describe_exit(child.status), output, doubt, False, suspect, status)
