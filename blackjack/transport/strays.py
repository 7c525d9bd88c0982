"""Finds the descendants that killing a player's process group misses, such as after `setsid`.

On Linux an orphan comes to the nearest ancestor that asked for them. It is spared while the player
that it came from is in play, as its session or a mark in its environment tells. A process that has
not asked for orphans finds them by that mark alone.
"""

import itertools
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import anyio

from blackjack.transport import procfs

MARK = "BJ_PROCESS"

_PR_SET_CHILD_SUBREAPER = 36
_PATIENCE = 10.0  # seconds; a process that waits for a dead disk cannot be killed

_adopting = False
_not_ours: set[int] = set()  # children that this process had before it began to adopt
_serial_numbers = itertools.count(1)
_starting: set[str] = set()
_in_play: dict[int, str] = {}  # each player's mark, by its pid


def adopt_orphans() -> None:
    """From now on, `sweep` takes any child of this process that is no player for a stray."""
    _set_adopting(True)


@contextmanager
def adopting() -> Iterator[None]:
    """Adopt orphans for a while, in a process that may have children of its own."""
    if _adopting:
        yield
        return
    _not_ours.update(procfs.children(os.getpid()))
    _set_adopting(True)
    try:
        yield
    finally:
        _set_adopting(False)
        _not_ours.clear()


def _set_adopting(wanted: bool) -> None:
    global _adopting
    if sys.platform == "linux" and procfs.AVAILABLE:
        import ctypes

        done = ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, int(wanted), 0, 0, 0) == 0
        _adopting = wanted and done


@contextmanager
def starting() -> Iterator[str]:
    """A new mark, for a child whose pid is not known yet. Call `spare` before leaving."""
    mark = f"{os.getpid()}.{next(_serial_numbers)}"
    _starting.add(mark)
    try:
        yield mark
    finally:
        _starting.discard(mark)


def spare(pid: int, mark: str) -> None:
    _in_play[pid] = mark


async def sweep(ended: int) -> None:
    """Kill and reap whatever the player `ended`, or any other that is out of play, left behind."""
    mark = _in_play.pop(ended)
    with anyio.move_on_after(_PATIENCE):
        while await _kill_strays() if _adopting else _kill_marked(mark.__eq__):
            await anyio.sleep(0.002)


def kill_descendants_of(dead_parent: int) -> None:
    """For a process that died without sweeping: kill whatever still bears one of its marks."""
    _kill_marked(lambda mark: mark.startswith(f"{dead_parent}."))


def _kill_marked(is_doomed: Callable[[str], bool]) -> bool:
    """Whether there were any. This reads through every process, so adopting is much cheaper."""
    doomed = [pid for pid in procfs.all_pids() if is_doomed(procfs.environment_value(pid, MARK))]
    for pid in doomed:
        _kill(pid)
    return bool(doomed)


def _orphans() -> list[int]:
    """A player starts a session, and nothing of it can come back to ours."""
    unknown = set(procfs.children(os.getpid())) - _in_play.keys() - _not_ours
    return [pid for pid in unknown if procfs.session(pid) != os.getsid(0)]


async def _kill_strays() -> bool:
    """Whether there were any. Their own children come to us next."""
    unknown = _orphans()
    if not unknown:
        return False
    being_started = set(_starting)
    while being_started & _starting:
        await anyio.sleep(0)
    marks, found = set(_in_play.values()), False
    for pid in unknown:
        if pid in _in_play:
            continue
        try:
            reaped, _ = os.waitpid(pid, os.WNOHANG)
        except ChildProcessError:
            continue  # another sweep was first
        if reaped:
            found = True
        elif (
            procfs.session(pid) not in _in_play and procfs.environment_value(pid, MARK) not in marks
        ):
            _kill(pid)
            found = True
    return found


def _kill(pid: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        group = os.getpgid(pid)
        if group != os.getpgrp():
            os.killpg(group, signal.SIGKILL)
        os.kill(pid, signal.SIGKILL)
