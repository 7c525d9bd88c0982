"""The soak's descendants, which are all that it may look at or signal."""

from contextlib import suppress

import psutil

from blackjack.process import procfs


def children(pid: int) -> list[psutil.Process]:
    """psutil's own list reads through every process of the host, which is too slow to poll."""
    found = []
    for child in procfs.children(pid):
        with suppress(psutil.NoSuchProcess):
            if (process := psutil.Process(child)).ppid() == pid:
                found.append(process)
    return found


def descendants() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


def end_descendants() -> None:
    while left := descendants():
        for process in left:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(left, timeout=1)
