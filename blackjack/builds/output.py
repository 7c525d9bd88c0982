"""Running a build to its end, and finding the lines of its output that say what went wrong."""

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
from blackjack.process.retry import RetryReason, retry_reason_for
from blackjack.process.suspected_limits import SuspectedLimit, suspected_limit
from blackjack.process.user import folders_lent
from blackjack.text import visible

_KEPT = 128 << 10  # bytes kept from the start of the output, and also from its end
_MOST_LINES = 12
_LONGEST_LINE = 200
_COLOUR = re.compile(rb"\x1b\[[0-9;]*[mK]")
# The best pattern comes first: an "error" of the linker or of make only repeats an earlier line.
_CAUSES = (
    re.compile(r"(?<!collect2: )\berror(\[\w+\])?: |undefined reference|multiple definition"),
    re.compile(
        r"Stop\.( \(|$)|NUL character seen|Error:|not found|No such file|denied|not permitted"
        r"|cannot find"
    ),
)
# How make, a shell and the drivers of gcc, clang, rustc and go report a child that got SIGKILL.
_KILLED = re.compile(r"\bKilled\b|\bsignal:? (9|killed)\b|\] Error 137$")
# What a compiler or make says about a file that was saved or pasted wrongly, and what it means.
_EXPLANATIONS = (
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

    def excerpt(self) -> list[str]:
        """Return a few lines, from the first one that names a cause, or else the last lines."""
        lines = self.lines()
        first = _first_cause(lines)
        chosen = lines[-_MOST_LINES:] if first is None else lines[first : first + _MOST_LINES]
        return [line[:_LONGEST_LINE] for line in chosen]

    def headline(self) -> str:
        lines = self.lines()
        first = _first_cause(lines)
        return lines[-1 if first is None else first].strip()[:_LONGEST_LINE]

    def mentions_a_kill(self) -> bool:
        return any(map(_KILLED.search, self.lines()))

    def lines(self) -> list[str]:
        lost = self._size - len(self._start) - len(self._end)
        gap = f"\n[{lost:,} bytes left out]\n".encode() if lost else b""
        data = _COLOUR.sub(b"", self._start + gap + self._end)
        return [_explained(visible(line, keep="\t")) for line in data.rstrip().splitlines()]


class Completed(NamedTuple):
    ending: str
    """The failure, such as `exited with status 2`, or an empty string after a success."""
    output: BuildOutput
    retry_reason: RetryReason = RetryReason.NONE
    was_stopped: bool = False
    """True if we ended the program at one of its limits."""
    suspect: SuspectedLimit | None = None
    exit_status: int | None = None
    """The status, if the program exited with an error and was not killed."""

    def failure(self, subject: str) -> str:
        """Describe how `subject` failed, with the most useful line of its output."""
        what = self.ending + (f": {self.output.headline()}" if self.output.lines() else "")
        return f"{subject} {self.suspect.explain(what) if self.suspect else what}"


async def run_to_end(program: Program, seconds: float) -> Completed:
    """Run a program with no input, under its limits, for at most `seconds` of its own time."""
    with folders_lent(program):
        return await _run(program, seconds)


async def _run(program: Program, seconds: float) -> Completed:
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
    if excess := child.monitor.kill_reason:
        return Completed(f"was killed because it {excess}", output, was_stopped=True)
    if not ended:
        ending = f"was stopped after {seconds:g} s, its time limit"
        return Completed(ending, output, was_stopped=True)
    if not child.status:
        return Completed("", output)
    retry_reason = retry_reason_for(child, output.mentions_a_kill())
    suspect = suspected_limit(program, child.status, "\n".join(output.lines()))
    status = child.status if child.status > 0 else None
    return Completed(describe_exit(child.status), output, retry_reason, False, suspect, status)


def _explained(line: str) -> str:
    meaning = next((words for pattern, words in _EXPLANATIONS if re.search(pattern, line)), None)
    return f"{line} ({meaning})" if meaning else line


def _first_cause(lines: Sequence[str]) -> int | None:
    found = (index for cause in _CAUSES for index, line in enumerate(lines) if cause.search(line))
    return next(found, None)
