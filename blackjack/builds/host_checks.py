"""Checks, before a run, that this host can play fairly and can enforce `[limits]`."""

import os
import resource
import signal
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from blackjack.config.settings import Entrant, Settings
from blackjack.errors import HostError, InputError
from blackjack.process import monitor
from blackjack.process.program import MIB, Limits
from blackjack.process.sandbox import confine
from blackjack.tournament.seeds import GUESSABLE_SEEDS

_FEWEST_TASKS = 24  # for ourselves, a worker, and a compiler or two
_ULIMITS = (
    (resource.RLIMIT_AS, "ulimit -v", "memory"),
    (resource.RLIMIT_DATA, "ulimit -d", "memory"),
    (resource.RLIMIT_FSIZE, "ulimit -f", "file_size"),
)


def warnings_about(settings: Settings) -> list[str]:
    found = warnings_about_limits(settings.local_entrants)
    is_confined = any(entrant.program.limits.confine for entrant in settings.entrants)
    if settings.seed < GUESSABLE_SEEDS and is_confined:
        found.append(
            "the seed is so small that a player could find it by trying every seed, and then know "
            "every card to come. Leave the seed out, or use one with 30 random digits"
        )
    return found


def warnings_about_limits(entrants: Sequence[Entrant]) -> list[str]:
    """Return one warning for each limit that this host cannot enforce, or makes tighter."""
    found = [
        warning
        for limits in {entrant.program.limits for entrant in entrants}
        for warning in (monitor.unenforced(), monitor.shortage(limits), *_tighter_limits(limits))
    ]
    return list(dict.fromkeys(filter(None, found)))


def _tighter_limits(limits: Limits) -> list[str]:
    return [
        f"{setting} gives each player only {ours / MIB:,.1f} MiB, less than {key} under [limits]"
        for which, setting, key in _ULIMITS
        if 0 <= (ours := resource.getrlimit(which)[0]) < getattr(limits, key) * MIB
    ]


def check_host(entrants: Sequence[Entrant]) -> None:
    """Raise HostError if this host can start too few processes, or cannot see their exit status.

    Raises InputError if entrants are to be confined, and this host cannot do that.
    """
    _check_room_for_tasks()
    if signal.getsignal(signal.SIGCHLD) is signal.SIG_IGN and any(each.build for each in entrants):
        raise HostError(
            "this process ignores SIGCHLD, so it cannot tell whether a build has succeeded. "
            "First call signal.signal(signal.SIGCHLD, signal.SIG_DFL)"
        )
    try:
        for builds_too in {bool(each.build) for each in entrants if each.program.limits.confine}:
            confine.require(for_builds=builds_too)
    except confine.NoConfinement as refusal:
        raise InputError(str(refusal)) from None


@cache
def _check_room_for_tasks() -> None:
    """Start some processes as a test, since the host does not show how many more it allows."""
    started: list[int] = []
    try:
        for _ in range(_FEWEST_TASKS):  # each counts until it is waited for
            started.append(os.posix_spawn("/bin/sh", ["sh", "-c", ":"], {}))
    except BlockingIOError:
        raise HostError(
            f"this host lets us start only {len(started)} more processes, and we need at "
            f"least {_FEWEST_TASKS}. Raise ulimit -u, or the container's limit"
        ) from None
    finally:
        for pid in started:
            with suppress(ChildProcessError):
                os.waitpid(pid, 0)
