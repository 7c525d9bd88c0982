"""The description of a program to start: its command, environment, limits and file access."""

import os
import sys

from msgspec import Struct
from msgspec.structs import replace

MIB = 1 << 20

# A program inherits only what interpreters need to find their files. PYTHONUNBUFFERED would hide
# a missing flush, and any other variable may be a secret of a CI job.
_INHERITED = (
    "PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "LC_CTYPE", "JAVA_HOME", "LD_LIBRARY_PATH",
    "RUSTUP_HOME",
)  # fmt: skip
# The locale is fixed, or the grader's would decide whether Java finds a folder with an accent.
_LOCALE = {"LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"}


class Limits(Struct, frozen=True):
    """The table `[limits]`. Sizes are in MiB, and `read` holds absolute paths."""

    confine: bool = False
    memory: int = 1024
    file_size: int = 64
    processes: int = 64
    build_time: float = 120.0
    read: tuple[str, ...] = ()
    user: str = ""

    def for_a_build(self) -> "Limits":
        """Return higher limits: a compiler needs more than a player, and `make -j` runs many."""
        return replace(
            self,
            memory=max(self.memory, 2048),
            file_size=max(self.file_size, 256),
            processes=max(self.processes, 256),
        )


class Failure(Struct, frozen=True):
    """The reason why a program cannot be started, with the relevant lines of its build's output.

    `exit_status` is set if the build exited with an error, and was not killed.
    """

    reason: str
    output: str = ""
    exit_status: int | None = None


class Access(Struct, frozen=True):
    """The real paths that a confined program may read, in addition to installed software.

    A build may also write in the folders of `own`. `hidden` paths stay unreadable even if they lie
    inside installed software.
    """

    own: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    building: bool = False
    players_log: str = ""
    """For a dealer, a named pipe that it may only write to. A dealer may signal its children."""


class Program(Struct, frozen=True):
    """A command to run. `argv[0]` and `dir` are absolute. `env` adds to a minimal environment."""

    argv: tuple[str, ...]
    dir: str
    env: dict[str, str] = {}
    limits: Limits = Limits()
    access: Access = Access()
    failure: Failure | None = None

    @property
    def build_errors(self) -> str:
        """What its build printed, if that build failed."""
        return self.failure.output if self.failure else ""

    def environment(self) -> dict[str, str]:
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        has_own_locale = any(name.startswith(("LANG", "LC_")) for name in self.env)
        return inherited | ({} if has_own_locale else _LOCALE) | self.env


class CannotStart(Exception):
    """A failure to start that is caused by the program, and not by the host."""
