"""Finding a program's file, and checking that the kernel can run it.

The check comes before the start, because a launcher runs the program. If the launcher's exec
failed, that would look like an exit of the program, and not like a failure to start.
"""

import os
import re
import shlex
import shutil
import struct
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from blackjack.errors import HostError
from blackjack.process.program import CannotStart, Program
from blackjack.text import quoted, visible

C_COMPILERS = ("cc", "gcc", "clang")
ELF_MAGIC = b"\x7fELF"

_COMPILER_FOR = {".c": "cc", ".cc": "c++", ".cpp": "c++", ".rs": "rustc", ".go": "go build"}
_HEADER_SIZE = 4096
_I386, _X86_64 = b"\x03\x00", b"\x3e\x00"
_PT_INTERP = 3
_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\xca\xfe\xba\xbf")
_ENV_LINE = re.compile(rb"#!\s*(?:/usr)?/bin/env\s+(\w[\w.+-]*)\s*")
_SHELLS = ("sh", "bash", "dash", "zsh")


def find_executable(word: str, folder: Path, search_path: str | None = None) -> Path:
    """Find the file that a command's first word names: in `folder` or, for a bare name, on PATH."""
    if os.path.splitext(word)[1] in _COMPILER_FOR and not os.access(folder / word, os.X_OK):
        raise CannotStart(f"{quoted(word, 200)} is source code. {_how_to_compile(word)}")
    path = folder / word
    if os.path.isfile(path):
        if not os.access(path, os.X_OK):
            raise CannotStart(_why_not_executable(word, path))
        return path.absolute()
    if "/" not in word and (found := shutil.which(word, path=search_path)):
        return Path(found).absolute()
    if os.path.isdir(path):
        raise CannotStart(f"{quoted(word, 200)} is a folder. Name the program inside it")
    where = quoted(str(folder.absolute()), 200) + ("" if "/" in word else " or on PATH")
    source = source_of(word, folder)
    advice = f", only its source. {_how_to_compile(source)}" if source else ""
    raise CannotStart(f"there is no {quoted(word, 200)} in {where}{advice}")


def source_of(word: str, folder: Path) -> str | None:
    """Return the source file of a program, such as `./mine.c` for `./mine`, if it exists."""
    return next((word + s for s in _COMPILER_FOR if os.path.isfile(folder / (word + s))), None)


def _how_to_compile(source: str) -> str:
    program, suffix = os.path.splitext(source)
    command = f"{_COMPILER_FOR[suffix]} {shlex.join(['-o', program, source])}"
    return f"Compile it, and name the program: {visible(command)}"


def find_on_path(name: str, program: Program) -> str | None:
    """Find `name` as the program itself would: on its own PATH, from its own folder."""
    folders = os.get_exec_path(program.environment())
    search = os.pathsep.join(os.path.join(program.dir, folder) for folder in folders)
    return shutil.which(name, path=search)


def interpreter_from_path(program: Program) -> str | None:
    """Return the interpreter that PATH gives to a script that begins `#!/usr/bin/env NAME`."""
    head = read_start(program.argv[0]) if program.argv else None
    match = _ENV_LINE.fullmatch((head or b"").partition(b"\n")[0])
    return find_on_path(os.fsdecode(match[1]), program) if match else None


def c_compiler(needed_by: str, env: Mapping[str, str]) -> list[str]:
    """Return the command in CC, or else the first installed C compiler, or raise CannotStart.

    CC and PATH in `env` take priority over our own.
    """
    named = env.get("CC", os.environ.get("CC", "")).strip()
    with suppress(ValueError):
        for first, *options in [shlex.split(named)] if named else [[cc] for cc in C_COMPILERS]:
            if path := shutil.which(first, path=env.get("PATH")):
                return [os.path.abspath(path), *options]
    if named:
        raise CannotStart(f"CC names the C compiler {quoted(named)}, which is not installed")
    raise CannotStart(
        f"{needed_by} needs a C compiler, and none of {', '.join(C_COMPILERS)} is on PATH. "
        "Install one (`sudo apt install gcc`, or `xcode-select --install` on macOS), or set CC"
    )


def compile_our_own(source: Path, output: Path) -> None:
    """Compile a C file of this package. Raises CannotStart without a compiler, or HostError."""
    for linking in (["-static"], []):  # a static program starts in half the time
        argv = [*c_compiler("it", {}), "-O1", *linking, "-o", str(output), str(source)]
        done = subprocess.run(argv, capture_output=True, text=True, errors="replace")
        if done.returncode == 0:
            return
    errors = [line for line in done.stderr.splitlines() if "error" in line]
    raise HostError(errors[0] if errors else done.stderr.strip())


def check_present(path: str) -> None:
    """Raise HostError if a file or a folder that was found earlier is gone."""
    if not os.path.exists(path):
        raise HostError(
            f"{quoted(path, 200)} was moved or removed while it was in use. Nobody is blamed"
        )


def check_startable(program: Program) -> None:
    """Raise CannotStart if the program's file cannot be run, and HostError if it is gone."""
    path = program.argv[0]
    if program.failure:
        raise CannotStart(program.failure.reason)
    check_present(program.dir)
    check_present(path)
    if not os.access(path, os.X_OK):
        raise CannotStart(_why_not_executable(path, path))
    head = read_start(path)
    if head is None:
        return  # a file can be executable without being readable
    if head.startswith(b"\xef\xbb\xbf#!"):
        raise CannotStart("it has a byte-order mark before its #! line. Save it as plain UTF-8")
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise CannotStart("it was saved as UTF-16. Save the file as plain UTF-8")
    if head.startswith(b"#!"):
        _check_first_line(head.partition(b"\n")[0], program)
    elif not (head.startswith(_MACH_O) if sys.platform == "darwin" else _is_native_elf(head)):
        raise CannotStart(
            "it is neither a program built for this machine nor a script with a #! line. For "
            "Python, make the first line: #!/usr/bin/env python3"
        )
    elif os.path.basename(path) in _SHELLS and program.argv[1:]:
        _check_shell_script(program.argv[1], program.dir)


def _why_not_executable(name: str, path: str | Path) -> str:
    if os.statvfs(path).f_flag & getattr(os, "ST_NOEXEC", 0):
        return f"{quoted(name, 200)} is on a disk that is mounted noexec. Move it to another disk"
    return f"{quoted(name, 200)} is not executable. Run chmod +x on it"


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
    name = os.fsdecode(match[1]) if (match := _ENV_LINE.fullmatch(line)) else None
    if name and "PATH" in os.environ and not find_on_path(name, program):
        raise CannotStart(f"the interpreter in its first line, {quoted(name)}, is not on PATH")


def _check_shell_script(script: str, folder: str) -> None:
    """Refuse CRLF endings: a shell reads the CR as part of a word, and gives a confusing error."""
    head = read_start(os.path.join(folder, script)) or b""
    if head.partition(b"\n")[0].endswith((b"\r", b"\r\0")):
        raise CannotStart(
            f"{quoted(script, 200)} has Windows line endings (CRLF). Save it with LF endings"
        )


def _is_native_elf(head: bytes) -> bool:
    """Return whether an ELF file is linked, is for this processor, and has its loader installed."""
    machine = head[18:20]
    if not head.startswith(ELF_MAGIC) or head[16:18] == b"\x01\x00":  # 1 is an object file
        return False
    if machine != _own_machine():
        return (machine, _own_machine()) == (_I386, _X86_64)
    if head[4] != 2:  # the code below reads only 64-bit files
        return True
    try:
        table, entry_size, entries = struct.unpack_from("=Q14xHH", head, 32)
        for entry in range(min(entries, 32)):
            kind, start, size = struct.unpack_from("=I4xQ16xQ", head, table + entry * entry_size)
            if kind == _PT_INTERP and start + size <= len(head):
                return os.path.exists(head[start : start + size].partition(b"\0")[0])
    except (struct.error, OverflowError):
        return len(head) == _HEADER_SIZE  # the table is further on, unless the file is truncated
    return True


@cache
def _own_machine() -> bytes:
    return (read_start("/bin/sh") or b"")[18:20]


def read_start(path: str | Path, size: int = _HEADER_SIZE) -> bytes | None:
    """Return the first bytes of a regular file, or None if there is none that we can read."""
    if os.path.isfile(path):  # reading a pipe would block
        with suppress(OSError), open(path, "rb") as file:
            return file.read(size)
    return None
