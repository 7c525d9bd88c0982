"""Keeping programs unchanged during a run: locks on their folders, and a watch on their files."""

import fcntl
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from blackjack.config.program_files import CODE_SUFFIXES, files_played_by, named_files
from blackjack.config.settings import Entrant
from blackjack.errors import HostError
from blackjack.process import host
from blackjack.process.executable import check_present
from blackjack.process.program import Program
from blackjack.process.sandbox.installed import is_within
from blackjack.text import quoted

_FEW_FOLDERS = 8


@contextmanager
def lock_programs(entrants: Sequence[Entrant], say: Callable[[str], None]) -> Iterator[None]:
    """Lock the entrants' folders, and wait while another command holds a conflicting lock.

    A command that builds in a folder locks it exclusively. Commands that only play share it. The
    lock is on the folder itself, so nothing is written. All commands lock in the same order, so
    that there is no deadlock.
    """
    modes: dict[str, int] = {}
    for entrant in entrants:
        for folder in _folders_of(entrant.program):
            if entrant.build and not entrant.strategy:
                modes[folder] = fcntl.LOCK_EX
            modes.setdefault(folder, fcntl.LOCK_SH)
    problems = set()
    if len(modes) > _FEW_FOLDERS and len(modes) > 4 * host.make_room_for_children():
        problems, modes = {"ulimit -n is too low"}, {}  # players need half of the open files
    with ExitStack() as locks:
        for folder, mode in sorted(modes.items()):
            try:
                locks.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
                _lock(descriptor, mode, folder, say)
            except (FileNotFoundError, PermissionError):
                pass  # a build will make this folder later, or cannot write in it
            except OSError as error:
                problems.add(os.strerror(error.errno or 0))
        if problems:
            say(
                f"Warning: the entrants' folders cannot be locked ({min(problems)}). Start no "
                "other command with these entrants until this one has ended"
            )
        yield


def _folders_of(program: Program) -> set[str]:
    folders = (os.path.dirname(path) for path in program.argv[:1])
    inside = (folder for folder in folders if is_within(folder, program.dir))
    return {os.path.realpath(folder) for folder in (program.dir, *inside) if folder}


def _lock(descriptor: int, mode: int, folder: str, say: Callable[[str], None]) -> None:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        say(
            f"Waiting until another command has finished with the programs in {quoted(folder, 200)}"
        )
        fcntl.flock(descriptor, mode)


class ProgramWatch:
    """A record of the programs' files. A fault of a changed program is not its author's fault."""

    def __init__(self, entrants: Iterable[Entrant]) -> None:
        self._files = {
            entrant.name: [
                (path, stamp, must_not_change)
                for path, must_not_change in _files_to_watch(entrant.program).items()
                if (stamp := _stamp(path))
            ]
            for entrant in entrants
            if not entrant.program.failure
        }

    def check(self, names: Iterable[str], *, may_change: bool = False) -> None:
        """Raise HostError if a file of these entrants is gone or, unless `may_change`, changed."""
        for name in names:
            for path, before, must_not_change in self._files.get(name, ()):
                check_present(path)
                if must_not_change and not may_change and _stamp(path) != before:
                    raise HostError(
                        f"{quoted(path, 200)}, a file of {quoted(name)}, was changed while it was "
                        "in use. Nobody is blamed. If the player did that, set confine = true"
                    )


def _files_to_watch(program: Program) -> dict[str, bool]:
    """List the files that must not disappear, each with whether it must also stay unchanged.

    An unconfined player may write to its data files, and a script may compile what it starts.
    """
    named, watched = set(named_files(program)), {}
    for path in files_played_by(program):
        is_source = path.endswith(CODE_SUFFIXES) and not path.endswith(".class")
        if program.limits.confine or is_source or path == program.argv[0]:
            watched[path] = True
        elif path in named:
            watched[path] = path.endswith((".class", ".jar"))
    return watched


def _stamp(path: str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_mode
