"""Finding and killing descendants that have left a player's process group, as with `setsid`.

On Linux we adopt orphans: the kernel makes them our children. An orphan may live while its player
runs. Its session, or a mark in its environment, shows which player that is. A process that does not
adopt orphans finds them by the mark alone.

A process's mark is its parent's mark, a dot and a number. So the mark of a killed command or worker
is a prefix of the marks of all processes and scratch folders that it left behind.
"""

import itertools
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress

import anyio

from blackjack.process import procfs
from blackjack.process.sandbox import confine

MARK_VARIABLE = "BJ_PROCESS"
"""The environment variable that holds a program's mark. Its descendants inherit it."""

_PARENT_MARK_VARIABLE = "BJ_STARTED_BY"
_PR_SET_CHILD_SUBREAPER = 36
_KILL_TIMEOUT = 10.0  # seconds; a process that waits for a dead disk cannot be killed
_PAUSE = 0.002

# A mark starts with a random part, since a pid is reused later, and also in other containers.
_parent_mark = os.environ.pop(_PARENT_MARK_VARIABLE, "") or os.urandom(6).hex()
_serial_numbers = itertools.count(1)
_adopting = False
_not_ours: set[int] = set()  # children that this process had before it began to adopt
_starting: set[str] = set()  # the marks of players whose pids are not known yet
_running: dict[int, str] = {}  # each player's mark, by its pid
_reaped_lists: dict[object, set[int]] = {}  # one for each `noting_adopted` that is open


def our_mark() -> str:
    return f"{_parent_mark}.{os.getpid()}"


def worker_mark(pid: int) -> str:
    return f"{our_mark()}.{pid}"


def worker_environment() -> dict[str, str]:
    """Return the variables that give a new worker the mark `worker_mark(its pid)`."""
    return {_PARENT_MARK_VARIABLE: our_mark()}


def adopt_orphans() -> None:
    """Adopt orphans from now on. A child in another session is killed unless it is a player's."""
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
    """Yield a new mark for a child that is about to start. Call `register` inside the block."""
    mark = f"{our_mark()}.{next(_serial_numbers)}"
    _starting.add(mark)
    try:
        yield mark
    finally:
        _starting.discard(mark)


def register(pid: int, mark: str) -> None:
    """Record a running player, so that it and its orphans are left alive."""
    _running[pid] = mark


async def kill_leftovers(ended: int) -> None:
    """Kill and reap what the player with the pid `ended`, or any other ended player, left."""
    mark = _running.pop(ended)
    with anyio.move_on_after(_KILL_TIMEOUT):
        while await _kill_unowned_orphans() if _adopting else _kill_marked(mark.__eq__):
            await anyio.sleep(_PAUSE)


def clean_up_after(mark: str) -> None:
    """Remove the processes and scratch folders that a killed command or worker left behind."""
    deadline = time.monotonic() + _KILL_TIMEOUT
    while _kill_marked(lambda other: other.startswith(f"{mark}.")) and time.monotonic() < deadline:
        time.sleep(_PAUSE)
    confine.remove_scratch_of(mark)  # last, since the processes may still have been writing


def orphans_by_player() -> Mapping[int | None, list[int]]:
    """Return the living orphans of each running player, by its pid, and kill all other orphans."""
    if not _adopting:  # orphans go to another parent, so find them by their session
        found: dict[int | None, list[int]] = {}
        for pid in set(procfs.all_pids()) - _running.keys():
            found.setdefault(procfs.session(pid), []).append(pid)
        return found
    if _starting:  # one of them may be a player whose pid is not known yet
        return _by_player(pid for pid in _orphans() if not procfs.has_ended(pid))
    by_player = _by_player(pid for pid in _orphans() if not _reap(pid))
    kill_trees(by_player.pop(None, []))
    return by_player


def of_player(pid: int) -> list[int]:
    """Return the living orphans that we have adopted from the player with this pid."""
    return _by_player(each for each in _orphans() if not procfs.has_ended(each)).get(pid, [])


@contextmanager
def noting_adopted() -> Iterator[Callable[[], set[int]]]:
    """Yield a function that lists the orphans adopted in this block, even if they were reaped."""
    reaped = _reaped_lists[key := object()] = set()
    try:
        yield lambda: reaped.union(_orphans())
    finally:
        del _reaped_lists[key]


def kill_trees(roots: Iterable[int]) -> None:
    """Kill processes and their descendants. Stop each one first, so that no fork loop escapes."""
    found = list(roots)
    for pid in found:
        _signal_with_group(pid, signal.SIGSTOP)
        found += procfs.children(pid)
    for pid in found:
        _signal_with_group(pid, signal.SIGKILL)


def _kill_marked(matches: Callable[[str], bool]) -> bool:
    """Kill the processes whose mark matches, and return whether there were any.

    This reads every process on the host, so adopting orphans is much cheaper.
    """
    found = [pid for pid in procfs.all_pids() if matches(_mark_of(pid))]
    kill_trees(found)
    return bool(found)


def _mark_of(pid: int) -> str:
    return procfs.environment_value(pid, MARK_VARIABLE)


def _orphans() -> list[int]:
    """List our adopted children. A player has its own session, so they are never in ours."""
    unknown = set(procfs.children(os.getpid())) - _running.keys() - _not_ours
    return [pid for pid in unknown if procfs.session(pid) != os.getsid(0)]


async def _kill_unowned_orphans() -> bool:
    """Kill the orphans that belong to no running player, and return whether there were any."""
    unknown = _orphans()
    if not unknown:
        return False
    being_started = set(_starting)
    while being_started & _starting:
        await anyio.sleep(0)
    unknown = [pid for pid in unknown if pid not in _running]
    by_player = _by_player(pid for pid in unknown if not _reap(pid))
    kill_trees(by_player.pop(None, []))
    return sum(map(len, by_player.values())) < len(unknown)


def _by_player(orphans: Iterable[int]) -> dict[int | None, list[int]]:
    """Group orphans by their player's pid, or under None if their player has ended."""
    marked = {mark: pid for pid, mark in _running.items()}
    found: dict[int | None, list[int]] = {}
    for pid in orphans:
        player = procfs.session(pid)
        if player not in _running:
            player = marked.get(_mark_of(pid))
        found.setdefault(player, []).append(pid)
    return found


def _reap(pid: int) -> bool:
    """Reap a child if it has ended, and return whether it has."""
    with suppress(ChildProcessError):  # another task has reaped it
        if not os.waitpid(pid, os.WNOHANG)[0]:
            return False
    for reaped in _reaped_lists.values():
        reaped.add(pid)
    return True


def _signal_with_group(pid: int, number: int) -> None:
    """Signal a process and its process group, unless that group is ours."""
    with suppress(ProcessLookupError, PermissionError):
        group = os.getpgid(pid)
        if group != os.getpgrp():
            os.killpg(group, number)
        os.kill(pid, number)
