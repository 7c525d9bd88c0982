"""Retrying a match, a check or a build after a failure that the host may have caused."""

import signal
from collections.abc import Awaitable, Callable
from enum import Flag, auto
from typing import TypeVar

import anyio

from blackjack.errors import HostError
from blackjack.process import monitor
from blackjack.process.child import Child
from blackjack.process.program import Limits

T = TypeVar("T")

PAUSES = (0.25, 1.0, 2.0)
"""Seconds before each new try."""

_KILLED = (-signal.SIGKILL, 128 + signal.SIGKILL)  # the second is how a shell passes it on


class RetryReason(Flag):
    NONE = 0
    HOST_OUT_OF_PROCESSES = auto()
    """Other programs had used up the host's processes, as a fork loop does."""
    KILLED_FROM_OUTSIDE = auto()
    """The program got a SIGKILL that we did not send, as when the host runs out of memory."""


def retry_reason_for(child: Child, lost_a_process: bool = False) -> RetryReason:
    """Return the reasons to retry a failed child. Call it before killing one that still runs.

    `lost_a_process` means that the child's output says that one of its descendants was killed.
    """
    was_short = child.monitor.was_short_of_tasks()
    reason = RetryReason.HOST_OUT_OF_PROCESSES if was_short else RetryReason.NONE
    if (lost_a_process or child.status in _KILLED) and not child.monitor.kill_reason:
        reason |= RetryReason.KILLED_FROM_OUTSIDE
    return reason


async def run_with_retries(attempt: Callable[[], Awaitable[tuple[T, RetryReason]]]) -> T:
    """Return the first outcome that has no reason for a retry, or else the last outcome.

    Raises HostError if the host is still out of processes, and `ulimit -u` is too low.
    """
    outcome, reason = await attempt()
    for pause in PAUSES:
        if not reason:
            break
        await anyio.sleep(pause)
        outcome, reason = await attempt()
    if RetryReason.HOST_OUT_OF_PROCESSES in reason and (shortage := monitor.shortage(Limits())):
        raise HostError(f"a program failed at every try, but {shortage}. Nobody is blamed")
    return outcome
