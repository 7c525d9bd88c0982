"""Explains why a program gave no answer, in words that its author can act on."""

import signal
import sys
from typing import NamedTuple

import anyio

from blackjack.faults import FaultKind
from blackjack.process import procfs
from blackjack.process.clock import Limit
from blackjack.process.link import LINGER, Link, NoAnswer
from blackjack.text import quoted

_CRASHES = {signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGFPE, signal.SIGILL}
# A scheduler or a shutdown sends these to every process of a job, ours too, one after another.
_SHUTDOWN_SIGNALS = {signal.SIGTERM, signal.SIGKILL, signal.SIGHUP, signal.SIGINT}
_SIGNAL_HINTS: dict[int, str] = {
    signal.SIGUSR1: "That signal announces a shuffle: handle it every time, or ignore it",
    signal.SIGKILL: "The dealer did not send that signal. The host sends it when memory runs out",
    signal.SIGFPE: "That usually means that a whole number was divided by zero, with / or %",
}


class Diagnosis(NamedTuple):
    """The parts of a fault's message, kept apart so that no code has to search the message."""

    kind: FaultKind
    event: str
    """What happened. It follows the program's name: "crashed with SIGSEGV in round 12"."""
    hints: tuple[str, ...] = ()
    """Sentences about the likely cause. Empty ones are left out."""
    output: str = ""
    """The program's own words in the message. They may name a limit that stopped it."""

    @property
    def message(self) -> str:
        return ". ".join(filter(None, (self.event, *self.hints)))


async def diagnose(link: Link, when: str, expected: str) -> Diagnosis:
    """Explain `link.trouble`. `when` is like "in round 3", and `expected` is like "a bet"."""
    moment = f"{when}, when {expected} was expected"
    if excess := link.child.monitor.kill_reason:
        return Diagnosis(FaultKind.EXITED, f"was killed {when}: it {excess}")
    if link.trouble is NoAnswer.LONG_LINE:
        event = f"wrote a line of more than {link.max_line:,} bytes {moment}"
        start = quoted(link.unread, 30)
        return Diagnosis(FaultKind.MALFORMED, event, (f"The line began with {start}",), start)
    if link.trouble is NoAnswer.TIME_UP:
        event, *hints = await _explain_timeout(link, when, expected)
        return Diagnosis(FaultKind.TIMEOUT, event, tuple(hints), quoted(link.unread))
    if not await link.child.ends_within(LINGER if link.trouble is NoAnswer.ENDED else 0):
        pipe = "output" if link.trouble is NoAnswer.ENDED else "input"
        event, hints = f"closed its standard {pipe} {moment}", []
    else:
        status = link.child.status
        assert status is not None
        if -status in _SHUTDOWN_SIGNALS:
            await anyio.sleep(LINGER)  # if we are shut down too, this match must not be scored
        event = f"{describe_exit(status)} {moment}"
        hints = [_SIGNAL_HINTS.get(-status, ""), _missing_kit(link)]
    return Diagnosis(FaultKind.EXITED, event, (*hints, _unfinished_line(link)), quoted(link.unread))


def describe_exit(status: int) -> str:
    """Put an exit status into words, such as "exited with status 1" or "crashed with SIGSEGV"."""
    if status >= 0:
        return f"exited with status {status}"
    try:
        name = signal.Signals(-status).name
    except ValueError:
        name = f"signal {-status}"
    return f"crashed with {name}" if -status in _CRASHES else f"was killed by {name}"


def was_computing(link: Link) -> bool:
    """Return whether the program spent at least half of the time charged to it on the CPU."""
    return link.clock.computed >= link.clock.charged / 2


def answer_limit(link: Link) -> float:
    """Return the seconds that the program had for the answer that was late."""
    allowance = link.clock.allowance
    return allowance.start if link.exceeded is Limit.START else allowance.move


def describe_timeout(link: Link, when: str, expected: str) -> str:
    return f"timed out {when}, when {expected} was expected within {answer_limit(link):g} s"


async def _explain_timeout(link: Link, when: str, expected: str) -> tuple[str, ...]:
    """Return what happened, followed by any hints."""
    if link.unsent:
        return (f"stopped reading its input, and the pipe was full {when}",)
    if link.exceeded is Limit.GAME:
        seconds = link.clock.allowance.game
        event = f"ran out of time {when}: it used up its {seconds:g} s for the game"
        doing = "computing" if was_computing(link) else "sleeping"
        return (f"{event}, mostly {doing}" if procfs.AVAILABLE else event,)
    late = describe_timeout(link, when, expected)
    if was_computing(link):
        return late, "It was computing, perhaps in an endless loop", _unfinished_line(link)
    if link.unread:
        return late, _unfinished_line(link)
    # A program that waits for input ends, or at least writes, when its input is closed.
    reading = procfs.is_reading_a_pipe(link.child.pid)
    ended = await link.hang_up()
    if link.unread and (reading or ended):
        first = quoted(link.unread.partition(b"\n")[0])
        return late, (
            f"It was waiting for input, and {first} came out only when its input was closed. "
            "Flush the output after every line"
        )
    if reading:
        return late, (
            "It was waiting for input. Probably it did not flush its output, "
            "or it thought that its turn was over"
        )
    if ended and not procfs.AVAILABLE:
        return late, "It seemed to be waiting for input, so perhaps it did not flush its output"
    return late, f"It was {'sleeping' if procfs.AVAILABLE else 'computing or sleeping'}"


def _unfinished_line(link: Link) -> str:
    return f"It wrote {quoted(link.unread)} without a newline" if link.unread else ""


def _missing_kit(link: Link) -> str:
    """Return a hint if the program's Python cannot import the kit, as after `pipx install`."""
    child = link.child
    child.drain_stderr()
    if b"No module named 'blackjack'" in child.stderr_tail and not child.monitor.limits.confine:
        return f"Its Python lacks the kit. Start it with {quoted(sys.executable, 200)}"
    return ""
