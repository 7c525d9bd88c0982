"""Says why a child's answer did not come, in words that its author can act on."""

import signal
import sys

import anyio

from blackjack.faults import FaultKind
from blackjack.process import procfs
from blackjack.process.clock import Limit
from blackjack.process.link import LINGER, Link, NoAnswer
from blackjack.text import quoted

_CRASHES = {signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGFPE, signal.SIGILL}
# A scheduler or a shutdown sends these to every process of a job, ours too, one after another.
_SHUTDOWN_SIGNALS = {signal.SIGTERM, signal.SIGKILL, signal.SIGHUP, signal.SIGINT}
_SIGNAL_HINTS = {
    signal.SIGUSR1: "That signal announces a shuffle: handle it every time, or ignore it",
    signal.SIGKILL: "The dealer did not send that; the host does when memory runs out",
    signal.SIGFPE: "That is usually a whole number divided by zero, with / or %",
}


async def diagnose(link: Link, when: str, due: str) -> tuple[FaultKind, str]:
    """The kind and the message for a link in trouble, given `in round 3` and `a bet`."""
    moment = f"{when}, when {due} was due"
    if excess := link.child.monitor.kill_reason:
        return FaultKind.EXITED, f"was killed {when}: it {excess}"
    if link.trouble is NoAnswer.LONG_LINE:
        return FaultKind.MALFORMED, (
            f"wrote a line of more than {link.max_line:,} bytes {moment}. "
            f"It began {quoted(link.unread, 30)}"
        )
    if link.trouble is NoAnswer.TIME_UP:
        return FaultKind.TIMEOUT, await _explain_timeout(link, when, due)
    if not await link.child.ends_within(LINGER if link.trouble is NoAnswer.ENDED else 0):
        pipe = "output" if link.trouble is NoAnswer.ENDED else "input"
        return FaultKind.EXITED, f"closed its standard {pipe} {moment}{_unfinished_line(link)}"
    status = link.child.status
    assert status is not None
    if -status in _SHUTDOWN_SIGNALS:
        await anyio.sleep(LINGER)  # if ours is on its way, this match is never scored
    hint = f". {_SIGNAL_HINTS[signal.Signals(-status)]}" if -status in _SIGNAL_HINTS else ""
    link.child.drain_stderr()
    lacks_the_kit = b"No module named 'blackjack'" in link.child.stderr_tail
    if lacks_the_kit and not link.child.monitor.limits.confine:  # as after `pipx install`
        hint += f". Its Python lacks the kit. Start it with {quoted(sys.executable, 200)}"
    return FaultKind.EXITED, f"{describe_exit(status)} {moment}{hint}{_unfinished_line(link)}"


def describe_exit(status: int) -> str:
    """`exited with status 1`, `crashed with SIGSEGV`."""
    if status >= 0:
        return f"exited with status {status}"
    try:
        name = signal.Signals(-status).name
    except ValueError:
        name = f"signal {-status}"
    return f"crashed with {name}" if -status in _CRASHES else f"was killed by {name}"


def _unfinished_line(link: Link) -> str:
    return f". It wrote {quoted(link.unread)} without a newline" if link.unread else ""


async def _explain_timeout(link: Link, when: str, due: str) -> str:
    clock = link.clock
    computing = clock.computed >= clock.charged / 2
    if link.unsent:
        return f"stopped reading its input, and the pipe was full {when}"
    if link.exceeded is Limit.GAME:
        doing = f", mostly {'computing' if computing else 'sleeping'}" if procfs.AVAILABLE else ""
        return f"ran out of time {when}: it used up its {clock.allowance.game:g} s a game{doing}"
    limit = clock.allowance.start if link.exceeded is Limit.START else clock.allowance.move
    late = f"timed out {when}, when {due} was due within {limit:g} s"
    if computing:
        return f"{late}: it was computing, perhaps in an endless loop{_unfinished_line(link)}"
    if link.unread:
        return f"{late}: it wrote {quoted(link.unread)} without a newline"
    # A program that waits for input ends, or at least writes, when its input is closed.
    reading = procfs.is_reading_a_pipe(link.child.pid)
    ended = await link.hang_up()
    if link.unread and (reading or ended):
        first = link.unread.partition(b"\n")[0]
        return (
            f"{late}: it was waiting for input, and {quoted(first)} came out only when its input "
            "was closed. Flush the output after every line"
        )
    if reading:
        return (
            f"{late}: it was waiting for input. Probably it did not flush its output, "
            "or it took its turn to be over"
        )
    if ended and not procfs.AVAILABLE:
        return f"{late}: it seemed to be waiting for input, so perhaps it did not flush its output"
    return f"{late}: it was {'sleeping' if procfs.AVAILABLE else 'computing or sleeping'}"
