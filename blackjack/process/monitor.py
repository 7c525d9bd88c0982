"""Watches the memory and the processes of each program in play, and kills one that takes too much.

The kernel's own limits cannot do this job. The one on memory counts what is mapped, of one process,
and the one on processes counts all of a user's, so that one fork loop would starve every player.
"""

import asyncio
import os
import resource
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from time import monotonic
from weakref import WeakKeyDictionary

from blackjack.process import orphans, procfs
from blackjack.process.executable import maps_modestly
from blackjack.process.limits import MIB, Limits
from blackjack.process.program import Program

AVAILABLE = procfs.AVAILABLE and procfs.size(os.getpid()).resident > 0
COUNTS_TASKS = procfs.tasks_on_host() > 0
"""gVisor, for one, shows each process but no count of them all."""

THREADS_PER_PROCESS = 8
"""A program may have this many threads, in all, for each process that it may have."""

_LEAST_THREADS = 512  # a JVM starts more of them on a larger host
_GLANCE_INTERVAL = 0.02
_INSPECTION_INTERVAL = 0.15
_SURGE = 24  # new tasks on the host that bring an inspection forward
_CALM_FOR = 10.0  # seconds for which a low count of tasks is taken for the usual one
_RESERVE = 32  # tasks of the user's own limit that no player may take
_RUNAWAY = 64 << 30  # bytes that a program may ask for beyond its limit, if it leaves them unused
_CPUS = os.cpu_count() or 1

_calm = (0, -_CALM_FOR)  # the fewest tasks on the host of late, and when


def unenforced() -> str:
    """Say which limits this host cannot enforce, if there are any."""
    if not AVAILABLE:
        return (
            "this host does not show what a process uses, so the limits on memory and processes "
            "are not enforced. One player could slow or stop the others"
        )
    if not COUNTS_TASKS:
        return (
            "this host does not count its processes, so the limit on them is enforced late, and a "
            "fast fork loop could disturb other players"
        )
    return ""


def shortage(limits: Limits) -> str:
    """A warning if the user may have so few processes that we cannot share them out."""
    ours, enough = resource.getrlimit(resource.RLIMIT_NPROC)[0], 8 * limits.processes
    if not AVAILABLE or os.getuid() == 0 or ours == resource.RLIM_INFINITY or ours >= enough:
        return ""
    return (
        f"you may have only {ours:,} processes and threads (ulimit -u), so one player's fork loop "
        f"could make others fail. Raise that to {enough:,}, or lower processes under [limits]"
    )


def _count_tasks() -> int:
    global _calm
    tasks, now = procfs.tasks_on_host(), monotonic()
    if tasks <= _calm[0] or now - _calm[1] > _CALM_FOR:
        _calm = tasks, now
    return tasks


@contextmanager
def _on_another_cpu() -> Iterator[None]:
    """A worker is pinned to one CPU with its players, where a fork loop leaves it no time."""
    if sys.platform != "linux":
        yield
        return
    pinned = os.sched_getaffinity(0)
    with suppress(OSError):  # there is no other
        os.sched_setaffinity(0, os.sched_getaffinity(os.getppid()) - pinned)
    try:
        yield
    finally:
        os.sched_setaffinity(0, pinned)


def _most_threads(limits: Limits) -> int:
    return max(THREADS_PER_PROCESS * limits.processes, _LEAST_THREADS)


class Monitor:
    """One program under watch, from `admit` until `release`. Make it just before the spawn."""

    pid: int

    def __init__(self, program: Program) -> None:
        self.overstepped = ""
        """Why it was killed, as `used more than ...`."""
        self.program = program
        self.limits = limits = program.limits
        self.is_reaped = False
        """From then on, its pid may be anybody's."""
        tasks, room = _count_tasks(), 2 * _most_threads(limits) + 128 * _CPUS
        self._crowd = _calm[0] + room // 2
        self._most_tasks = tasks
        self.task_ceiling = tasks + room
        """For the kernel to enforce, in case a fork loop outruns us."""
        if (ours := resource.getrlimit(resource.RLIMIT_NPROC)[0]) != resource.RLIM_INFINITY:
            self._crowd = min(self._crowd, _calm[0] + ours // 4)
            self.task_ceiling = min(self.task_ceiling, max(ours - _RESERVE, ours // 2))

    def admit(self, pid: int) -> None:
        self.pid = pid
        if AVAILABLE:
            procfs.sacrifice_first(pid)
            loop = asyncio.get_running_loop()
            self._poller = _POLLERS[loop] = _POLLERS.get(loop) or _Poller()
            self._poller.monitors.add(self)

    def release(self) -> None:
        if AVAILABLE:
            self._poller.dismiss(self)

    def glance(self) -> None:
        if AVAILABLE:
            self._poller.glance()

    def note_tasks(self, tasks: int) -> None:
        self._most_tasks = max(self._most_tasks, tasks)

    def was_crowded(self) -> bool:
        """Whether others came so near its ceiling on tasks that it may have been refused one."""
        self.note_tasks(procfs.tasks_on_host())
        return self._most_tasks >= self._crowd and not self.overstepped

    def inspect(self, its_orphans: list[int]) -> None:
        heads = its_orphans if self.is_reaped else [self.pid, *its_orphans]
        if excess := self._excess(heads.copy()):
            self.overstepped = self.overstepped or excess
            orphans.kill_families(heads)

    def _excess(self, family: list[int]) -> str:
        """It stops counting at the limit, since a fork loop does not wait."""
        limits, threads, resident = self.limits, 0, 0
        most = limits.memory * MIB
        for process in family:
            if len(family) > limits.processes:
                return (
                    f"had more than its limit of {limits.processes:,} processes at once. Look for "
                    "a fork in a loop, or for children that it never waits for"
                )
            size = procfs.size(process)
            threads, resident = threads + size.threads, resident + size.resident
            if threads > _most_threads(limits):
                return f"had more than its limit of {_most_threads(limits):,} threads at once"
            if size.mapped > _RUNAWAY + most and self._is_running_away(process):
                return (
                    f"asked for far more than its limit of {limits.memory:,} MiB of memory. Look "
                    "for an allocation in a loop"
                )
            family += set(procfs.children(process, size.threads)).difference(family)
        # After a fork the same pages are resident in both, so count again, by shares.
        if resident > most and (len(family) == 1 or sum(map(procfs.memory_share, family)) > most):
            return f"used more than its limit of {limits.memory:,} MiB of memory"
        return ""

    def _is_running_away(self, process: int) -> bool:
        """Say whether all that it has mapped is memory, which costs the host even if unused."""
        is_its_program = process == self.pid and maps_modestly(self.program.argv[0])
        return is_its_program and procfs.data(process) > _RUNAWAY + self.limits.memory * MIB


class _Poller:
    """A glance at the host's count of tasks is cheap, and tells when to look closer."""

    def __init__(self) -> None:
        self.monitors: set[Monitor] = set()
        self._fewest_tasks = procfs.tasks_on_host()
        self._inspected_at = monotonic()
        self._set_timer()

    def dismiss(self, monitor: Monitor) -> None:
        self.monitors.discard(monitor)
        if not self.monitors:
            self._timer.cancel()
            del _POLLERS[asyncio.get_running_loop()]

    def _set_timer(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(_GLANCE_INTERVAL, self._tick)

    def _tick(self) -> None:
        self._set_timer()
        self.glance()

    def glance(self) -> None:
        tasks = _count_tasks()
        for monitor in self.monitors:
            monitor.note_tasks(tasks)
        self._fewest_tasks = min(self._fewest_tasks, tasks)
        surge = tasks - self._fewest_tasks >= _SURGE
        if surge or monotonic() - self._inspected_at >= _INSPECTION_INTERVAL:
            self._fewest_tasks, self._inspected_at = tasks, monotonic()
            with _on_another_cpu() if surge else nullcontext():
                by_player = orphans.orphans_by_player()
                for monitor in self.monitors:
                    monitor.inspect(by_player.get(monitor.pid, []))


_POLLERS: WeakKeyDictionary[asyncio.AbstractEventLoop, _Poller] = WeakKeyDictionary()
