"""Facts about processes, from Linux's /proc. Results are empty without it, or if a pid is gone."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

AVAILABLE = os.path.exists("/proc/self/stat")

_LISTS_CHILDREN = os.path.exists(f"/proc/self/task/{os.getpid()}/children")
_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
_PAGE_SIZE = os.sysconf("SC_PAGE_SIZE")
_GONE = (FileNotFoundError, ProcessLookupError, PermissionError)
# Indexes in /proc/PID/stat, counted from the state, which follows the name.
_PARENT, _SESSION, _REAPED_USER, _REAPED_SYSTEM, _LAST_CPU = 1, 3, 13, 14, 36
_THREADS, _MAPPED, _RESIDENT = 17, 20, 21


class Activity(NamedTuple):
    """The state of a process and its descendants at one moment."""

    cpu: float
    """Seconds on a CPU so far."""
    asleep: bool
    """No thread is running, or waiting for a CPU or for the disk."""


class Size(NamedTuple):
    threads: int
    resident: int
    """Bytes of memory in use."""
    mapped: int
    """Bytes of address space."""


def size(pid: int) -> Size:
    if not (fields := _stat(str(pid))):
        return Size(0, 0, 0)
    return Size(int(fields[_THREADS]), int(fields[_RESIDENT]) * _PAGE_SIZE, int(fields[_MAPPED]))


def allocated(pid: int) -> int:
    """Return the bytes that a process has allocated, whether it uses them or not."""
    pages = _read(f"{pid}/statm").split()
    return int(pages[5]) * _PAGE_SIZE if pages else 0


def memory_share(pid: int) -> int:
    """Return the resident bytes, with each page divided among the processes that share it."""
    share = _read(f"{pid}/smaps_rollup").partition(b"\nPss:")[2].split(maxsplit=1)
    return int(share[0]) * 1024 if share else size(pid).resident


def tasks_on_host() -> int:
    """Count the processes and threads of all users."""
    tasks = _read("loadavg").partition(b"/")[2].split()
    return int(tasks[0]) if tasks else 0


def make_first_oom_victim(pid: int) -> None:
    """Ask the kernel to kill this process before any of ours if the host runs out of memory."""
    with suppress(OSError), open(f"/proc/{pid}/oom_score_adj", "wb", buffering=0) as file:
        file.write(b"1000")


def activity(pid: int) -> Activity:
    cpu, asleep = 0.0, True
    processes = [pid]
    for process in processes:
        if not (own := _stat(f"{process}/task/{process}")):
            continue
        threads = int(own[_THREADS])
        processes += children(process, threads)
        for thread in _threads(process, threads) if asleep else ():
            state = (own if thread == process else _stat(f"{process}/task/{thread}"))[:1]
            if state == [b"R"] or (state == [b"D"] and not _in_vfork(thread)):
                asleep = False
                break
        cpu += (int(own[_REAPED_USER]) + int(own[_REAPED_SYSTEM])) / _TICKS_PER_SECOND
        cpu += cpu_time(process)
    return Activity(cpu, asleep)


def cpu_time(pid: int) -> float:
    """Return the seconds that all threads of a process have spent on a CPU."""
    try:
        # The clock's number is what clock_getcpuclockid(3) would give.
        return time.clock_gettime(~pid << 3 | 2) if AVAILABLE else 0.0
    except OSError:
        return 0.0


def is_reading_a_pipe(pid: int) -> bool:
    """Return whether any thread of the process or its descendants is blocked reading a pipe."""
    tree = [pid]
    for process in tree:
        tree += children(process)
    waits = (_read(f"{thread}/wchan") for process in tree for thread in _threads(process))
    return any(b"pipe_read" in wait or b"pipe_wait" in wait for wait in waits)


def has_ended(pid: int) -> bool:
    """Return whether a process is gone, or is only waiting to be reaped."""
    return AVAILABLE and _stat(str(pid))[:1] in ([], [b"Z"], [b"X"])


def children(pid: int, threads: int | None = None) -> list[int]:
    """List the children of a process. This is faster if `threads` says that it has one thread."""
    if not _LISTS_CHILDREN:
        return [other for other in all_pids() if _field(other, _PARENT) == pid]
    lists = (_read(f"{pid}/task/{thread}/children") for thread in _threads(pid, threads))
    return [int(child) for listed in lists for child in listed.split()]


def all_pids() -> Iterator[int]:
    return (int(name) for name in os.listdir("/proc") if name.isdigit()) if AVAILABLE else iter(())


def session(pid: int) -> int | None:
    return _field(pid, _SESSION)


def last_cpu(pid: int) -> int | None:
    return _field(pid, _LAST_CPU)


def command_line(pid: int) -> list[str]:
    return [os.fsdecode(word) for word in _read(f"{pid}/cmdline").split(b"\0")[:-1]]


def environment_value(pid: int, name: str) -> str:
    prefix = f"{name}=".encode()
    entries = _read(f"{pid}/environ").split(b"\0")
    found = next((entry for entry in entries if entry.startswith(prefix)), prefix)
    return found.removeprefix(prefix).decode(errors="replace")


def _in_vfork(thread: int) -> bool:
    """Return whether a thread waits in vfork. That looks like a wait for the disk, but is not."""
    wait = _read(f"{thread}/wchan")
    return b"clone" in wait or b"fork" in wait


def _threads(pid: int, count: int | None = None) -> list[int]:
    if count == 1:
        return [pid]
    try:
        return [int(name) for name in os.listdir(f"/proc/{pid}/task")]
    except _GONE:
        return []


def _field(pid: int, index: int) -> int | None:
    fields = _stat(str(pid))
    return int(fields[index]) if fields else None


def _stat(entry: str) -> list[bytes]:
    return _read(f"{entry}/stat").rpartition(b")")[2].split()


def _read(entry: str) -> bytes:
    """Read a file of /proc. A file object would double the cost, which is paid for every player."""
    content = b""
    try:
        fd = os.open(f"/proc/{entry}", os.O_RDONLY)
        try:
            while more := os.read(fd, 4096):
                content += more
        finally:
            os.close(fd)
    except _GONE:
        return b""
    return content
