"""The monitor, which kills a running program that uses too much memory or too many processes.

The kernel's own limits cannot do this. Its limit on memory counts what one process has mapped, and
not what a program uses. Its limit on processes counts all of a user's processes, so one fork loop
would leave none for the other players.
"""

import asyncio
import os
import re
import resource
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import lru_cache
from time import monotonic
from weakref import WeakKeyDictionary

from blackjack.process import orphans, procfs
from blackjack.process.executable import ELF_MAGIC, read_start
from blackjack.process.program import MIB, Limits, Program

AVAILABLE = procfs.AVAILABLE and procfs.size(os.getpid()).resident > 0
COUNTS_TASKS = procfs.tasks_on_host() > 0
"""False on a host that shows no total of its tasks (processes and threads), such as gVisor."""

_THREADS_PER_PROCESS = 8
"""The limit on threads, as a multiple of the limit on processes."""

_LEAST_THREADS = 512  # a JVM starts more of them on a larger host
_POLL_INTERVAL = 0.02
_INSPECTION_INTERVAL = 0.15
_SURGE = 24  # this many new tasks on the host cause an early inspection
_BASELINE_SECONDS = 10.0  # how long a low count of tasks is treated as the usual count
_RESERVE = 32  # tasks of the user's own limit that no player may take
_UNUSED_ALLOWED = 64 << 30  # bytes that a program may allocate beyond its limit, but not use
_CPUS = os.cpu_count() or 1
_PYTHON_OR_NODE = re.compile(rb"(^|[/ ])(python[0-9.]*|node|nodejs)( |$)")
_SANITIZER_MARKS = (b"san_init", b"Sanitizer")
_MOST_SEARCHED = 32 << 20

_baseline = (0, -_BASELINE_SECONDS)  # the lowest recent count of tasks, and its time


def unenforced() -> str:
    """Return a warning about the limits that this host cannot enforce, or an empty string."""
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
    """Return a warning if `ulimit -u` is too low to share among players, or an empty string."""
    ours, enough = resource.getrlimit(resource.RLIMIT_NPROC)[0], 8 * limits.processes
    if not AVAILABLE or os.getuid() == 0 or ours == resource.RLIM_INFINITY or ours >= enough:
        return ""
    return (
        f"you may have only {ours:,} processes and threads (ulimit -u), so one player's fork loop "
        f"could make others fail. Raise that to {enough:,}, or lower processes under [limits]"
    )


class Monitor:
    """The watch on one program, from `start` until `stop`. Create it just before the spawn."""

    pid: int

    def __init__(self, program: Program) -> None:
        self.kill_reason = ""
        """The limit that we killed the program for, as `used more than ...`, or else empty."""
        self.program = program
        self.limits = limits = program.limits
        self.is_reaped = False
        """True once the process is reaped. Its pid may then belong to another process."""
        tasks, room = _count_tasks(), 2 * _most_threads(limits) + 128 * _CPUS
        self._too_many_tasks = _baseline[0] + room // 2
        self._most_tasks = tasks
        self.task_ceiling = tasks + room
        """The limit on tasks that the kernel enforces, in case a fork loop is faster than us."""
        if (ours := resource.getrlimit(resource.RLIMIT_NPROC)[0]) != resource.RLIM_INFINITY:
            self._too_many_tasks = min(self._too_many_tasks, _baseline[0] + ours // 4)
            self.task_ceiling = min(self.task_ceiling, max(ours - _RESERVE, ours // 2))

    def start(self, pid: int) -> None:
        self.pid = pid
        if AVAILABLE:
            procfs.make_first_oom_victim(pid)
            loop = asyncio.get_running_loop()
            self._poller = _POLLERS[loop] = _POLLERS.get(loop) or _Poller()
            self._poller.monitors.add(self)

    def stop(self) -> None:
        if AVAILABLE:
            self._poller.remove(self)

    def poll(self) -> None:
        if AVAILABLE:
            self._poller.poll()

    def note_tasks(self, tasks: int) -> None:
        self._most_tasks = max(self._most_tasks, tasks)

    def was_short_of_tasks(self) -> bool:
        """Return whether others had so many tasks that this program may have been refused one."""
        self.note_tasks(procfs.tasks_on_host())
        return self._most_tasks >= self._too_many_tasks and not self.kill_reason

    def inspect(self, its_orphans: list[int]) -> None:
        roots = its_orphans if self.is_reaped else [self.pid, *its_orphans]
        if excess := self._excess(roots.copy()):
            self.kill_reason = self.kill_reason or excess
            orphans.kill_trees(roots)

    def _excess(self, tree: list[int]) -> str:
        """Describe the limit that these processes and their descendants exceed, if any.

        Counting stops at the limit, since a fork loop keeps growing while we count.
        """
        limits, threads, resident = self.limits, 0, 0
        most = limits.memory * MIB
        for process in tree:
            if len(tree) > limits.processes:
                return (
                    f"had more than its limit of {limits.processes:,} processes at once. Look for "
                    "a fork in a loop, or for children that it never waits for"
                )
            size = procfs.size(process)
            threads, resident = threads + size.threads, resident + size.resident
            if threads > _most_threads(limits):
                return f"had more than its limit of {_most_threads(limits):,} threads at once"
            if size.mapped > _UNUSED_ALLOWED + most and self._has_allocated_too_much(process):
                return (
                    f"asked for far more than its limit of {limits.memory:,} MiB of memory. Look "
                    "for an allocation in a loop"
                )
            tree += set(procfs.children(process, size.threads)).difference(tree)
        # After a fork, parent and child share pages. So count again, with each page only once.
        if resident > most and (len(tree) == 1 or sum(map(procfs.memory_share, tree)) > most):
            return f"used more than its limit of {limits.memory:,} MiB of memory"
        return ""

    def _has_allocated_too_much(self, process: int) -> bool:
        """Check the memory that is allocated, which costs the host even if it is never used."""
        most = _UNUSED_ALLOWED + self.limits.memory * MIB
        can_judge = process == self.pid and _maps_little(self.program.argv[0])
        return can_judge and procfs.allocated(process) > most


class _Poller:
    """A timer that often reads the host's count of tasks, which is cheap, and rarely inspects."""

    def __init__(self) -> None:
        self.monitors: set[Monitor] = set()
        self._fewest_tasks = procfs.tasks_on_host()
        self._inspected_at = monotonic()
        self._set_timer()

    def remove(self, monitor: Monitor) -> None:
        self.monitors.discard(monitor)
        if not self.monitors:
            self._timer.cancel()
            del _POLLERS[asyncio.get_running_loop()]

    def _set_timer(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(_POLL_INTERVAL, self._tick)

    def _tick(self) -> None:
        self._set_timer()
        self.poll()

    def poll(self) -> None:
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


def _count_tasks() -> int:
    global _baseline
    tasks, now = procfs.tasks_on_host(), monotonic()
    if tasks <= _baseline[0] or now - _baseline[1] > _BASELINE_SECONDS:
        _baseline = tasks, now
    return tasks


@contextmanager
def _on_another_cpu() -> Iterator[None]:
    """Leave the CPU that this worker shares with its players, since a fork loop fills it."""
    if sys.platform != "linux":
        yield
        return
    pinned = os.sched_getaffinity(0)
    with suppress(OSError):  # there may be no other CPU
        os.sched_setaffinity(0, os.sched_getaffinity(os.getppid()) - pinned)
    try:
        yield
    finally:
        os.sched_setaffinity(0, pinned)


def _most_threads(limits: Limits) -> int:
    return max(_THREADS_PER_PROCESS * limits.processes, _LEAST_THREADS)


def _maps_little(path: str) -> bool:
    """Return True if the program maps about as much memory as it uses.

    Java and sanitizers map far more, and so may a tool that can start one of them.
    """
    try:
        status = os.stat(path)
        return _file_maps_little(path, status.st_mtime_ns, status.st_size)
    except OSError:
        return False


@lru_cache(maxsize=16384)
def _file_maps_little(path: str, *_version: int) -> bool:
    head = read_start(path) or b""
    if not head.startswith(ELF_MAGIC):
        return bool(_PYTHON_OR_NODE.search(head.partition(b"\n")[0]))
    if _PYTHON_OR_NODE.search(os.fsencode(os.path.basename(path))):
        return True
    if os.path.basename(os.path.dirname(path)) == "bin":
        return False  # an installed tool: sh, env, make, valgrind, java
    with open(path, "rb") as file:
        content = file.read(_MOST_SEARCHED)
    return len(content) < _MOST_SEARCHED and not any(mark in content for mark in _SANITIZER_MARKS)
