"""Finding the limit, or the confinement, that may have made a program fail."""

import re
import signal
from typing import NamedTuple

from blackjack.process import monitor
from blackjack.process.executable import ELF_MAGIC, read_start
from blackjack.process.program import Program
from blackjack.process.sandbox.installed import is_within

_REFUSED = re.compile(r"denied|not permitted")
_CANNOT_OPEN = re.compile(r"(?i)(error|fail|not|n't|unable).{0,20}\b(open|writ|creat)")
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
# The names that such functions have in a compiled program's symbol table.
_OPENS_FILES = re.compile(
    rb"\0(tmpfile|mkstemp|mkdtemp|f?open|freopen|creat|socket)(64)?\0|basic_o?fstream|basic_filebuf"
)
_NULL_POINTER_CRASHES = (-signal.SIGSEGV, -signal.SIGABRT)
_MOST_SEARCHED = 1 << 20


class SuspectedLimit(NamedTuple):
    """A limit and what to do about it. `name` completes the words "stopped by"."""

    name: str
    advice: str

    def explain(self, failure: str) -> str:
        """Add this limit and its advice to a message such as `exited with status 1`."""
        return f"may have been stopped by {self.name}: it {failure.rstrip('.')}. {self.advice}"


CONFINEMENT = SuspectedLimit(
    "confinement",
    "A confined program has no network, and reads only its own files and installed software. It "
    "cannot write files in its own folder. Write to stderr, or in the folder that $TMPDIR "
    "names. In C, tmpfile() does not use that folder",
)


def suspected_limit(program: Program, status: int | None, output: str) -> SuspectedLimit | None:
    """Return the limit that the status or output suggests. `status` is None while it still runs."""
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
        return SuspectedLimit(limit, "Use less, or raise memory under [limits] and any ulimit -v")
    if status == -signal.SIGXCPU:
        return SuspectedLimit("this host's limit on CPU time", "That limit is set with ulimit -t")
    if not limits.confine:
        return None
    if _NO_LIBRARY.search(output):
        advice = "A confined program finds only its own files, and libraries that are installed"
        return CONFINEMENT._replace(advice=f"{advice} for all users")
    complains = _CANNOT_OPEN.search(output) and "No such file" not in output
    is_refused = _REFUSED.search(output) or (
        not program.access.building and (complains or _may_be_silently_refused(program, status))
    )
    return CONFINEMENT if is_refused else None


def _may_be_silently_refused(program: Program, status: int | None) -> bool:
    """Detect a C program that could not open a file, and crashed or exited without a message."""
    if status is None:
        return False
    path = program.argv[0]
    start = read_start(path, _MOST_SEARCHED) or b""
    if start.startswith(ELF_MAGIC) and any(is_within(path, own) for own in program.access.own):
        return (status > 0 or status in _NULL_POINTER_CRASHES) and bool(_OPENS_FILES.search(start))
    return status == -signal.SIGSEGV  # a script has started a program that we cannot inspect
