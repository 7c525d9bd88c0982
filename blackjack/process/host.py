"""The cores and open files that we may use on this machine."""

import math
import os
import resource
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from blackjack.process import procfs
from blackjack.process.child import DESCRIPTORS_PER_CHILD

_OWN_DESCRIPTORS = 24
_ENOUGH_DESCRIPTORS = 10240  # the most that macOS grants
_OUR_CGROUPS = Path("/proc/self/cgroup")
_CGROUP_ROOT = Path("/sys/fs/cgroup")

_pinned: Counter[int] = Counter()  # by CPU


def usable_cores() -> int:
    """Return the number of cores that we may run on, or fewer under a cgroup's CPU quota."""
    cores = len(allowed_cpus()) or os.cpu_count() or 1
    quota = cpu_quota()
    return cores if quota is None else max(1, min(cores, math.ceil(quota - 0.25)))


def allowed_cpus() -> list[int]:
    """List the CPUs that a process can be pinned to. The list is empty except on Linux.

    It starts at the CPU that the kernel chose for us, so that two small runs on one machine do not
    both use the first CPU.
    """
    if sys.platform != "linux":
        return []
    current = procfs.last_cpu(os.getpid()) or 0
    return sorted(os.sched_getaffinity(0), key=lambda cpu: (cpu < current, cpu))


def pin_to(*cpus: int, pid: int = 0) -> None:
    """Pin this thread or `pid`, and its later children. Waking a player elsewhere is far slower."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setaffinity(pid, cpus)


@contextmanager
def on_one_cpu(pid: int) -> Iterator[None]:
    """Pin a process and its later children to the CPU on which we have pinned the fewest."""
    cpu = min(allowed_cpus(), key=_pinned.__getitem__, default=0)
    pin_to(cpu, pid=pid)
    _pinned[cpu] += 1
    try:
        yield
    finally:
        _pinned[cpu] -= 1


def cpu_quota() -> float | None:
    """Return the lowest quota, in cores, of our cgroups (version 1 or 2) and their ancestors."""
    quotas = []
    for folder in _cpu_cgroups():
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError, ZeroDivisionError):  # absent, or "max"
                quota, period = " ".join((folder / file).read_text() for file in files).split()
                quotas.append(int(quota) / int(period))
    return min((quota for quota in quotas if quota > 0), default=None)


def _cpu_cgroups() -> Iterator[Path]:
    with suppress(OSError, ValueError):
        for line in _OUR_CGROUPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                own = Path(path.lstrip("/"))
                yield from (_CGROUP_ROOT / controllers / each for each in (own, *own.parents))


def make_room_for_children() -> int:
    """Raise the open-file limit if we may, and return how many children fit under it."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = (
        _ENOUGH_DESCRIPTORS if hard == resource.RLIM_INFINITY else min(hard, _ENOUGH_DESCRIPTORS)
    )
    if soft == resource.RLIM_INFINITY:
        soft = wanted
    elif soft < wanted:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            soft = wanted
    return (soft - _OWN_DESCRIPTORS) // DESCRIPTORS_PER_CHILD
