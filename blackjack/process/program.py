"""A program to start: finding it, its environment, and why it cannot run."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from msgspec import Struct

from blackjack.process.limits import Limits
from blackjack.text import quoted, visible

# What interpreters need in order to find themselves. PYTHONUNBUFFERED would hide a missing flush,
# and anything else may be a CI job's secret.
_INHERITED = (
    "PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "LC_CTYPE", "JAVA_HOME", "LD_LIBRARY_PATH",
    "RUSTUP_HOME",
)  # fmt: skip
# One locale for all, or the grader's would decide whether Java finds a folder with an accent.
_LOCALE = {"LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"}
_COMPILERS = {".c": "cc", ".cc": "c++", ".cpp": "c++", ".rs": "rustc", ".go": "go build"}


class Failure(Struct, frozen=True):
    """Why a program is not to be started, with the lines of its build that say more.

    `exit_status` is set if the build ended by itself with an error, so that `output` says it all.
    """

    reason: str
    output: str = ""
    exit_status: int | None = None


class Access(Struct, frozen=True):
    """Under `confine`: what it may read beside installed software, as real paths.

    A build may also write in the folders of `own`. `hidden` is cut out of installed software.
    """

    own: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    building: bool = False


class Program(Struct, frozen=True):
    """`argv[0]` and `dir` are absolute. `env` is added to a small, clean environment."""

    argv: tuple[str, ...]
    dir: str
    env: dict[str, str] = {}
    limits: Limits = Limits()
    access: Access = Access()
    failure: Failure | None = None

    def environment(self) -> dict[str, str]:
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        has_own_locale = any(name.startswith(("LANG", "LC_")) for name in self.env)
        return inherited | ({} if has_own_locale else _LOCALE) | self.env


class CannotStart(Exception):
    """The program itself is why it did not start. The text says how."""


def source_of(word: str, folder: Path) -> str | None:
    """`./mine.c` for `./mine`, if there is such a file."""
    return next((word + end for end in _COMPILERS if os.path.isfile(folder / (word + end))), None)


def _how_to_compile(source: str) -> str:
    program, suffix = os.path.splitext(source)
    command = f"{_COMPILERS[suffix]} {shlex.join(['-o', program, source])}"
    return f"Compile it, and name the program: {visible(command)}"


def why_not_executable(name: str, path: str | Path) -> str:
    if os.statvfs(path).f_flag & getattr(os, "ST_NOEXEC", 0):
        return f"{quoted(name, 200)} is on a disk that is mounted noexec. Move it to another"
    return f"{quoted(name, 200)} is not executable. Run chmod +x on it"


def find_executable(word: str, folder: Path, search_path: str | None = None) -> Path:
    """The file that a command's first word names: in `folder` or, for a bare name, on PATH."""
    if os.path.splitext(word)[1] in _COMPILERS and not os.access(folder / word, os.X_OK):
        raise CannotStart(f"{quoted(word, 200)} is source code. {_how_to_compile(word)}")
    path = folder / word
    if os.path.isfile(path):
        if not os.access(path, os.X_OK):
            raise CannotStart(why_not_executable(word, path))
        return path.absolute()
    if "/" not in word and (found := shutil.which(word, path=search_path)):
        return Path(found).absolute()
    if os.path.isdir(path):
        raise CannotStart(f"{quoted(word, 200)} is a folder. Name the program inside it")
    where = quoted(str(folder.absolute()), 200) + ("" if "/" in word else " or on PATH")
    source = source_of(word, folder)
    advice = f", only its source. {_how_to_compile(source)}" if source else ""
    raise CannotStart(f"there is no {quoted(word, 200)} in {where}{advice}")
