"""Finds the descendants that killing a player's process group misses, such as after `setsid`.

On Linux an orphan comes to the nearest ancestor that asked for them. It is spared while the player
that it came from is in play, as its session or a mark in its environment tells. A process that has
not asked for orphans finds them by that mark alone.

Marks tell which of our processes a program, or a scratch folder, came from.

A mark extends that of its maker by a dot and a number: a command's is extended by its workers, and
theirs by their players. So whoever knows the mark of one that was killed can find all that it left.

Clears up after a process of ours that was killed before it could do so itself.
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
from blackjack.process.sandbox import scratch

_PR_SET_CHILD_SUBREAPER = 36
_PATIENCE = 10.0  # seconds; a process that waits for a dead disk cannot be killed
_PAUSE = 0.002

_adopting = False
_not_ours: set[int] = set()  # children that this process had before it began to adopt
_starting: set[str] = set()
_in_play: dict[int, str] = {}  # each player's mark, by its pid
MARK_VARIABLE = "BJ_PROCESS"
"""It holds a program's mark, which the program's descendants inherit."""

_MAKER_VARIABLE = "BJ_STARTED_BY"
# A pid alone may come to mean another process, and does so already in the next container.
_maker = os.environ.pop(_MAKER_VARIABLE, "") or os.urandom(6).hex()
_serial_numbers = itertools.count(1)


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
    mark = new_mark()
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
            await anyio.sleep(_PAUSE)


def kill_descendants_of(maker: str) -> None:
    """For a process that died without sweeping: kill whatever still bears one of its marks."""
    deadline = time.monotonic() + _PATIENCE
    while _kill_marked(lambda mark: descends_from(mark, maker)) and time.monotonic() < deadline:
        time.sleep(_PAUSE)


def _kill_marked(is_doomed: Callable[[str], bool]) -> bool:
    """Whether there were any. This reads through every process, so adopting is much cheaper."""
    doomed = [pid for pid in procfs.all_pids() if is_doomed(_mark_of(pid))]
    kill_families(doomed)
    return bool(doomed)


def _mark_of(pid: int) -> str:
    return procfs.environment_value(pid, MARK_VARIABLE)


def _orphans() -> list[int]:
    """A player starts a session, and nothing of it can come back to ours."""
    unknown = set(procfs.children(os.getpid())) - _in_play.keys() - _not_ours
    return [pid for pid in unknown if procfs.session(pid) != os.getsid(0)]


async def _kill_strays() -> bool:
    """Whether there were any."""
    unknown = _orphans()
    if not unknown:
        return False
    being_started = set(_starting)
    while being_started & _starting:
        await anyio.sleep(0)
    unknown = [pid for pid in unknown if pid not in _in_play]
    by_player = _by_player(pid for pid in unknown if not _reap(pid))
    kill_families(by_player.pop(None, []))
    return sum(map(len, by_player.values())) < len(unknown)


def orphans_by_player() -> Mapping[int | None, list[int]]:
    """The living orphans of each player in play, by its pid. The others' are killed meanwhile."""
    if not _adopting:  # they went to another parent, so all that is in its session is listed
        found: dict[int | None, list[int]] = {}
        for pid in set(procfs.all_pids()) - _in_play.keys():
            found.setdefault(procfs.session(pid), []).append(pid)
        return found
    if _starting:  # one of them may be a player whose pid we have yet to learn
        return _by_player(pid for pid in _orphans() if not procfs.has_ended(pid))
    by_player = _by_player(pid for pid in _orphans() if not _reap(pid))
    kill_families(by_player.pop(None, []))
    return by_player


def kill_families(heads: Iterable[int]) -> None:
    """Each is stopped before its children are listed, so that a fork loop cannot slip away."""
    found = list(heads)
    for pid in found:
        _signal(pid, signal.SIGSTOP)
        found += procfs.children(pid)
    for pid in found:
        _signal(pid, signal.SIGKILL)


def _by_player(orphans: Iterable[int]) -> dict[int | None, list[int]]:
    """Under None stand those of no player in play."""
    marked = {mark: pid for pid, mark in _in_play.items()}
    found: dict[int | None, list[int]] = {}
    for pid in orphans:
        player = procfs.session(pid)
        if player not in _in_play:
            player = marked.get(_mark_of(pid))
        found.setdefault(player, []).append(pid)
    return found


def _reap(pid: int) -> bool:
    """Whether it has ended."""
    try:
        return os.waitpid(pid, os.WNOHANG)[0] != 0
    except ChildProcessError:
        return True  # another sweep was first


def _signal(pid: int, number: int) -> None:
    """With its group."""
    with suppress(ProcessLookupError, PermissionError):
        group = os.getpgid(pid)
        if group != os.getpgrp():
            os.killpg(group, number)
        os.kill(pid, number)


def our_mark() -> str:
    return f"{_maker}.{os.getpid()}"


def new_mark() -> str:
    """For a program that we start."""
    return f"{our_mark()}.{next(_serial_numbers)}"


def worker_environment() -> dict[str, str]:
    """The environment under which a process of our own has the mark `of_worker(its pid)`."""
    return {_MAKER_VARIABLE: our_mark()}


def worker_mark(pid: int) -> str:
    return f"{our_mark()}.{pid}"


def descends_from(mark: str, maker: str) -> bool:
    return mark.startswith(f"{maker}.")


def clean_up_after(mark: str) -> None:
    """Its players and their descendants go first, since they may still be writing."""
    kill_descendants_of(mark)
    scratch.remove_those_of(mark)
