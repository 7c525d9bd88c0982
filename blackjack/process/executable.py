"""What a program's own file tells: why it could not run, and whether it maps modestly.

A launcher stands between us and the program's exec, so a failure there would look like an exit.

Finds a C compiler.
"""

import os
import re
import shlex
import shutil
import struct
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache

from blackjack.errors import HostError
from blackjack.process.program import CannotStart, Program, why_not_executable
from blackjack.text import quoted

_ELF = b"\x7fELF"
_HEAD = 4096
_I386, _X86_64 = b"\x03\x00", b"\x3e\x00"
_PT_INTERP = 3
_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\xca\xfe\xba\xbf")
_FOREIGN = "it is neither a program built for this machine nor a script with a #! line"
_MODEST_INTERPRETER = re.compile(rb"(^|[/ ])(python[0-9.]*|node|nodejs)( |$)")
_THROUGH_ENV = re.compile(rb"#!\s*(?:/usr)?/bin/env\s+(\w[\w.+-]*)\s*")
_SHELLS = ("sh", "bash", "dash", "zsh")
_SANITIZER_MARKS = (b"san_init", b"Sanitizer")
_MOST_SEARCHED = 32 << 20
_COMPILERS = ("cc", "gcc", "clang")


def check_present(path: str) -> None:
    """Raise HostError if a file or a folder that was found earlier is gone."""
    if not os.path.exists(path):
        raise HostError(
            f"{quoted(path, 200)} was moved or removed while it was in use. Nobody is blamed"
        )


def check_startable(program: Program) -> None:
    """Raise CannotStart if the program is why it cannot run, and HostError if it is gone."""
    path = program.argv[0]
    if program.failure:
        raise CannotStart(program.failure.reason)
    check_present(program.dir)
    check_present(path)
    if not os.access(path, os.X_OK):
        raise CannotStart(why_not_executable(path, path))
    head = _head(path)
    if head is None:
        return  # it may be run, but not read
    if head.startswith(b"\xef\xbb\xbf#!"):
        raise CannotStart(
            "a byte-order mark stands before its #! line. Save the file as plain UTF-8"
        )
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise CannotStart("it was saved as UTF-16. Save the file as plain UTF-8")
    if head.startswith(b"#!"):
        _check_first_line(head.partition(b"\n")[0], program)
    elif not (head.startswith(_MACH_O) if sys.platform == "darwin" else _is_native_elf(head)):
        raise CannotStart(_FOREIGN)
    elif os.path.basename(path) in _SHELLS and program.argv[1:]:
        _check_shell_script(program.argv[1], program.dir)


def interpreter_from_path(program: Program) -> str | None:
    """What a script that begins `#!/usr/bin/env NAME` would be run by now."""
    head = _head(program.argv[0]) if program.argv and os.path.isfile(program.argv[0]) else None
    name = _sought_by_env((head or b"").partition(b"\n")[0])
    return find_on_path(name, program) if name else None


def maps_modestly(path: str) -> bool:
    """Say no for a sanitizer or a JVM, which map far more than they use, and what may start one."""
    try:
        status = os.stat(path)
        return _maps_modestly(path, status.st_mtime_ns, status.st_size)
    except OSError:
        return False


@lru_cache(maxsize=16384)
def _maps_modestly(path: str, *_version: int) -> bool:
    head = _head(path) or b""
    if not head.startswith(_ELF):
        return bool(_MODEST_INTERPRETER.search(head.partition(b"\n")[0]))
    if _MODEST_INTERPRETER.search(os.fsencode(os.path.basename(path))):
        return True
    if os.path.basename(os.path.dirname(path)) == "bin":
        return False  # an installed tool: sh, env, make, valgrind, java
    with open(path, "rb") as file:
        content = file.read(_MOST_SEARCHED)
    return len(content) < _MOST_SEARCHED and not any(mark in content for mark in _SANITIZER_MARKS)


def _check_first_line(line: bytes, program: Program) -> None:
    if line.endswith(b"\r"):
        raise CannotStart(
            "its #! line has a Windows line ending (CRLF). Save the file with LF endings"
        )
    if b"\r" in line:
        raise CannotStart("its lines end in a lone CR. Save the file with LF endings")
    words = line[2:].partition(b"\0")[0].split()
    interpreter = os.path.join(program.dir, os.fsdecode(words[0]) if words else "")
    if not os.path.isfile(interpreter) or not os.access(interpreter, os.X_OK):
        raise CannotStart(
            f"the interpreter in its first line, {quoted(line.strip())}, is not installed"
        )
    if (name := _sought_by_env(line)) and "PATH" in os.environ and not find_on_path(name, program):
        raise CannotStart(f"the interpreter in its first line, {quoted(name)}, is not on PATH")


def _check_shell_script(script: str, folder: str) -> None:
    """A shell takes a CR for part of a word, and then complains of something else."""
    path = os.path.join(folder, script)
    line = (os.path.isfile(path) and _head(path)) or b""
    if line.partition(b"\n")[0].endswith((b"\r", b"\r\0")):
        raise CannotStart(
            f"{quoted(script, 200)} has Windows line endings (CRLF). Save it with LF endings"
        )


def _sought_by_env(line: bytes) -> str | None:
    """`python3` for `#!/usr/bin/env python3`."""
    match = _THROUGH_ENV.fullmatch(line)
    return os.fsdecode(match[1]) if match else None


def find_on_path(name: str, program: Program) -> str | None:
    """Find `name` as the program itself would: on its own PATH, from its own folder."""
    folders = os.get_exec_path(program.environment())
    search = os.pathsep.join(os.path.join(program.dir, folder) for folder in folders)
    return shutil.which(name, path=search)


def _is_native_elf(head: bytes) -> bool:
    """For this processor, linked, and with its loader installed."""
    machine = head[18:20]
    if not head.startswith(_ELF) or head[16:18] == b"\x01\x00":  # or an object file
        return False
    if machine != _own_machine():
        return (machine, _own_machine()) == (_I386, _X86_64)
    if head[4] != 2:  # the layout below is that of 64 bits
        return True
    try:
        table, entry_size, entries = struct.unpack_from("=Q14xHH", head, 32)
        for entry in range(min(entries, 32)):
            kind, start, size = struct.unpack_from("=I4xQ16xQ", head, table + entry * entry_size)
            if kind == _PT_INTERP and start + size <= len(head):
                return os.path.exists(head[start : start + size].partition(b"\0")[0])
    except (struct.error, OverflowError):
        return len(head) == _HEAD  # its table lies further on, unless the file is cut short
    return True


@cache
def _own_machine() -> bytes:
    return (_head("/bin/sh") or b"")[18:20]


def _head(path: str) -> bytes | None:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(_HEAD)
    except OSError:
        return None


def c_compiler(needed_by: str, env: Mapping[str, str]) -> list[str]:
    """The one that CC names, which may have options too, or else the first that is installed.

    CC and PATH in `env` beat our own. Raises CannotStart.
    """
    named = env.get("CC", os.environ.get("CC", "")).strip()
    with suppress(ValueError):
        for first, *options in [shlex.split(named)] if named else [[name] for name in _COMPILERS]:
            if path := shutil.which(first, path=env.get("PATH")):
                return [os.path.abspath(path), *options]
    if named:
        raise CannotStart(f"CC names the C compiler {quoted(named)}, which is not installed")
    raise CannotStart(
        f"{needed_by} needs a C compiler, and none of {', '.join(_COMPILERS)} is on PATH. "
        "Install one (`sudo apt install gcc`, or `xcode-select --install` on macOS), or set CC"
    )
