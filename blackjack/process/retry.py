"""Failures that may not be the program's own. In a match, a check or a build they must recur."""

import signal
from collections.abc import Awaitable, Callable
from enum import Flag, auto
from typing import TypeVar

import anyio

from blackjack.errors import HostError
from blackjack.process import monitor
from blackjack.process.child import Child
from blackjack.process.limits import Limits

T = TypeVar("T")

PAUSES = (0.25, 1.0, 2.0)
"""Seconds before each new try."""

_KILLED = (-signal.SIGKILL, 128 + signal.SIGKILL)  # the second is how a shell passes it on


class Doubt(Flag):
    NONE = 0
    CROWDED_OUT = auto()
    """Others had used up the processes that the host has, as a fork loop does."""
    STRUCK_DOWN = auto()
    """It died of a SIGKILL that was not ours, as when the host runs out of memory."""


def doubt_about(child: Child, lost_a_process: bool = False) -> Doubt:
    """For one that has failed, and that we have not yet destroyed if it still ran.

    `lost_a_process` is its own word that one of its descendants was killed.
    """
    doubt = Doubt.CROWDED_OUT if child.monitor.was_crowded() else Doubt.NONE
    if (lost_a_process or child.status in _KILLED) and not child.monitor.overstepped:
        doubt |= Doubt.STRUCK_DOWN
    return doubt


async def retry_while_in_doubt(attempt: Callable[[], Awaitable[tuple[T, Doubt]]]) -> T:
    """Return the first outcome that is not in doubt, or else the last.

    Raises HostError if it is still crowded out, on a host that allows too few processes.
    """
    outcome, doubt = await attempt()
    for pause in PAUSES:
        if not doubt:
            break
        await anyio.sleep(pause)
        outcome, doubt = await attempt()
    if Doubt.CROWDED_OUT in doubt and (shortage := monitor.shortage(Limits())):
        raise HostError(f"a program failed again and again, but {shortage}. Nobody is blamed")
    return outcome
