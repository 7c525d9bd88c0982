"""Finds the limit of ours, or the confinement, that may have made a program fail."""

import re
import signal
from contextlib import suppress
from typing import NamedTuple

from blackjack.transport.program import Program

_REFUSED = re.compile(r"denied|not permitted|No module named|find module|NoClassDefFound")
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


class Suspect(NamedTuple):
    """`name` reads on from "stopped by"."""

    name: str
    advice: str

    def leading(self, failure: str) -> str:
        """Put this first in `failure`, which reads on from a program's name as the result does."""
        return f"may have been stopped by {self.name}: it {failure.rstrip('.')}. {self.advice}"


CONFINEMENT = Suspect(
    "confinement",
    "A confined program has no network, and reads only its own files and installed software. A "
    "player writes only in the folder that $TMPDIR names, which C's tmpfile() does not use",
)


def suspect_in(program: Program, status: int | None, output: str) -> Suspect | None:
    """Name what the evidence points to. `status` is None if the program has not ended."""
    limits = program.limits
    if status in (-signal.SIGXFSZ, 128 + signal.SIGXFSZ) or _TOO_LARGE.search(output):
        limit = f"its limit of {limits.file_size:,} MiB for one file"
        return Suspect(limit, "Write less, or raise file_size under [limits]")
    if _NO_PROCESS.search(output):
        limit = f"its limit of {limits.processes:,} processes"
        return Suspect(limit, "Start fewer of them, or raise processes under [limits]")
    if _NO_MEMORY.search(output):
        limit = f"its limit of {limits.memory:,} MiB of memory"
        return Suspect(limit, "Use less, or raise memory under [limits]. See ulimit -v too")
    if status == -signal.SIGXCPU:
        return Suspect("this host's limit on CPU time", "That limit is set with ulimit -t")
    if not limits.confine:
        return None
    # C says nothing when it is refused a file. It crashes on the NULL that it gets, or gives up.
    gave_up = status is not None and (status > 0 or status in _AS_AFTER_A_NULL)
    is_silent_suspect = gave_up and not program.access.building and _opens_files(program)
    return CONFINEMENT if is_silent_suspect or _REFUSED.search(output) else None


def _opens_files(program: Program) -> bool:
    """Say whether it is a compiled program of its author's that calls a function to open one."""
    path = program.argv[0]
    with suppress(OSError), open(path, "rb") as file:
        start = file.read(_MOST_SEARCHED)
        is_its_own = any(path.startswith(own) for own in program.access.own)
        return is_its_own and start.startswith(b"\x7fELF") and bool(_OPENS_FILES.search(start))
    return False
