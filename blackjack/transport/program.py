"""A program to start: finding it, its environment, and why it cannot run."""

import errno
import os
import shutil
from pathlib import Path

from msgspec import Struct

from blackjack.text import quoted
from blackjack.transport.limits import Limits

# What interpreters need in order to find themselves. PYTHONUNBUFFERED would hide a missing flush,
# and anything else may be a CI job's secret.
_INHERITED = (
    "PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "LC_CTYPE", "JAVA_HOME", "LD_LIBRARY_PATH",
)  # fmt: skip

_EXEC_ERRORS = (
    "ENOENT", "EACCES", "EPERM", "ENOEXEC", "ENOTDIR", "EISDIR", "ELOOP", "ENAMETOOLONG", "E2BIG",
    "EINVAL", "ELIBBAD", "EBADARCH", "EBADEXEC", "EBADMACHO",
)  # fmt: skip
PROGRAMS_OWN_ERRORS = frozenset(
    code for code, name in errno.errorcode.items() if name in _EXEC_ERRORS
)
"""Failures of exec that are about the program. Any other is the host's."""


class Failure(Struct, frozen=True):
    """Why a program is not to be started, with the lines of its build that say more."""

    reason: str
    output: str = ""


class Program(Struct, frozen=True, omit_defaults=True):
    """`argv[0]` and `dir` are absolute. `env` is added to a small, clean environment."""

    argv: tuple[str, ...]
    dir: str
    env: dict[str, str] = {}
    limits: Limits = Limits()
    failure: Failure | None = None

    def environment(self) -> dict[str, str]:
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        return inherited | self.env


class CannotStart(Exception):
    """The program itself is why it did not start. The text says how."""


def find_executable(word: str, folder: Path, search_path: str | None = None) -> Path:
    """The file that a command's first word names: in `folder` or, for a bare name, on PATH."""
    path = folder / word
    if os.path.isfile(path):
        if not os.access(path, os.X_OK):
            raise CannotStart(f"{quoted(word, 200)} is not executable. Run chmod +x on it")
        return path.absolute()
    if "/" not in word and (found := shutil.which(word, path=search_path)):
        return Path(found).absolute()
    if os.path.isdir(path):
        raise CannotStart(f"{quoted(word, 200)} is a folder. Name the program inside it")
    where = quoted(str(folder.absolute()), 200) + ("" if "/" in word else " or on PATH")
    raise CannotStart(f"there is no {quoted(word, 200)} in {where}")


def check_first_line(program: Program) -> None:
    """Catch what would fail only after exec, in `env`, with a message that hides the cause."""
    line = _first_line(program)
    if line.startswith(b"#!") and line.endswith(b"\r\n"):
        raise CannotStart(
            "its #! line has a Windows line ending (CRLF). Save the file with LF endings"
        )


def explain_exec_error(program: Program, error: OSError) -> str:
    path, line = program.argv[0], _first_line(program)
    if not os.path.isdir(program.dir):
        return f"its folder {quoted(program.dir, 200)} is missing"
    if not os.path.exists(path):
        return f"{quoted(path, 200)} is missing"
    if line.startswith(b"\xef\xbb\xbf#!"):
        return "a byte-order mark stands before its #! line. Save the file as plain UTF-8"
    if error.errno == errno.ENOENT and line.startswith(b"#!"):
        return f"the interpreter in its first line, {quoted(line.strip())}, is not installed"
    if error.errno in (errno.ENOEXEC, errno.ENOENT):
        return "it is neither a program built for this machine nor a script with a #! line"
    if error.errno == errno.EACCES and not os.access(path, os.X_OK):
        return f"{quoted(path, 200)} is not executable. Run chmod +x on it"
    return f"{quoted(path, 200)}: {error.strerror}"


def _first_line(program: Program) -> bytes:
    try:
        with open(program.argv[0], "rb", buffering=256) as file:
            return file.readline(256)
    except OSError:
        return b""
