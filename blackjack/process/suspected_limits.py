"""Finds the limit of ours, or the confinement, that may have made a program fail."""

import re
import signal
from contextlib import suppress
from typing import NamedTuple

from blackjack.process import monitor
from blackjack.process.program import Program
from blackjack.process.sandbox.installed import is_within

_REFUSED = re.compile(r"denied|not permitted")
_OWN_COMPLAINT = re.compile(r"(?i)(error|fail|not|n't|unable).{0,20}\b(open|writ|creat)")
_NO_LIBRARY = re.compile(r"No module named|find module|NoClassDefFound")
_NO_MEMORY = re.compile(
    r"(?i)MemoryError|bad_alloc|out of memory|cannot allocate|could not (allocate|reserve)"
    r"|memory exhausted"
)
_NO_PROCESS = re.compile(
    r"(?i)can(not|'t) (fork|start new thread)|(create native|to start) thread"
    r"|fork.*temporarily unavailable"
)
_TOO_LARGE = re.compile(r"(?i)file too large|file size limit exceeded")
# As they stand in a compiled program's table of symbols.
_OPENS_FILES = re.compile(
    rb"\0(tmpfile|mkstemp|mkdtemp|f?open|freopen|creat|socket)(64)?\0|basic_o?fstream|basic_filebuf"
)
_AS_AFTER_A_NULL = (-signal.SIGSEGV, -signal.SIGABRT)
_MOST_SEARCHED = 1 << 20


class SuspectedLimit(NamedTuple):
    """`name` reads on from "stopped by"."""

    name: str
    advice: str

    def leading(self, failure: str) -> str:
        """Put this first in `failure`, which reads on from a program's name as the result does."""
        return f"may have been stopped by {self.name}: it {failure.rstrip('.')}. {self.advice}"


CONFINEMENT = SuspectedLimit(
    "confinement",
    "A confined program has no network, and reads only its own files and installed software. A "
    "player writes only in the folder that $TMPDIR names, which C's tmpfile() does not use",
)


def suspected_limit(program: Program, status: int | None, output: str) -> SuspectedLimit | None:
    """Name what the evidence points to. `status` is None if the program has not ended."""
    limits = program.limits
    if status in (-signal.SIGXFSZ, 128 + signal.SIGXFSZ) or _TOO_LARGE.search(output):
        limit = f"its limit of {limits.file_size:,} MiB for one file"
        return SuspectedLimit(limit, "Write less, or raise file_size under [limits]")
    if _NO_PROCESS.search(output):
        if monitor.shortage(limits):
            return SuspectedLimit(
                "this host's limit on processes", "That limit is set with ulimit -u"
            )
        limit = f"its limit of {limits.processes:,} processes"
        return SuspectedLimit(limit, "Start fewer of them, or raise processes under [limits]")
    if _NO_MEMORY.search(output):
        limit = f"its limit of {limits.memory:,} MiB of memory"
        return SuspectedLimit(limit, "Use less, or raise memory under [limits]. See ulimit -v too")
    if status == -signal.SIGXCPU:
        return SuspectedLimit("this host's limit on CPU time", "That limit is set with ulimit -t")
    if not limits.confine:
        return None
    if _NO_LIBRARY.search(output):
        advice = "A confined program finds only its own files, and libraries that are installed"
        return CONFINEMENT._replace(advice=f"{advice} for all users")
    complains = _OWN_COMPLAINT.search(output) and "No such file" not in output
    is_refused = _REFUSED.search(output) or (
        not program.access.building and (complains or _may_be_refused_in_silence(program, status))
    )
    return CONFINEMENT if is_refused else None


def _may_be_refused_in_silence(program: Program, status: int | None) -> bool:
    """Look for the way of C, which says nothing of a refused file, and crashes or gives up."""
    if status is None:
        return False
    path, start = program.argv[0], b""
    with suppress(OSError), open(path, "rb") as file:
        start = file.read(_MOST_SEARCHED)
    if start.startswith(b"\x7fELF") and any(is_within(path, own) for own in program.access.own):
        return (status > 0 or status in _AS_AFTER_A_NULL) and bool(_OPENS_FILES.search(start))
    return status == -signal.SIGSEGV  # a script has started a program that we cannot look into
