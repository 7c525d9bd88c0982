"""The control: a correct program that is tried where an entrant has failed.

An entrant is blamed for failing to build or run only if this host can build and start a correct
program in its language, in its folder, with its environment and its limits. If it cannot, these
functions raise HostError, and the failure is never stored.
"""

import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple, NoReturn

from msgspec.structs import replace

from blackjack.builds.output import run_to_end
from blackjack.config.commands import builder_for
from blackjack.config.program_files import files_below, files_played_by
from blackjack.config.settings import Entrant
from blackjack.errors import HostError
from blackjack.faults import Fault, FaultKind
from blackjack.process.executable import find_on_path
from blackjack.process.limits import MIB
from blackjack.process.program import Program
from blackjack.process.sandbox import scratch
from blackjack.text import quoted

_ROOM = 16 * MIB  # the control is small, and could fit on a disk where an entrant's files do not
_MOST_FILES = 2000
_SCRIPT_START = 1 << 14
_FIRST_WORD = re.compile(r"(?m)(?:^#!(?:\S*env )?|^make\S*: |^|[;&|])[ \t]*(?:exec )?([^\s:]+)")


class _Language(NamedTuple):
    """`tools` are the names of its compiler or interpreter, the usual one first."""

    name: str
    tools: tuple[str, ...]
    arguments: str
    suffixes: tuple[str, ...] = ()
    source: str = ""


_C_SOURCE = '#include <stdio.h>\nint main(void) { return puts("1") < 0; }\n'
_COMPILED = (
    _Language(
        "C++",
        ("c++", "g++", "clang++"),
        "-o control Control.cpp",
        (".cpp", ".cc", ".cxx"),
        "#include <iostream>\nint main() { std::cout << 1; }\n",
    ),
    _Language("C", ("cc", "gcc", "clang"), "-o control Control.c -lm", (".c",), _C_SOURCE),
    _Language(
        "Java",
        ("javac",),
        "Control.java",
        (".java",),
        "class Control { public static void main(String[] words) {} }\n",
    ),
    _Language("Rust", ("rustc", "cargo"), "-o control Control.rs", (".rs",), "fn main() {}\n"),
    _Language(
        "Go", ("go",), "build -o control Control.go", (".go",), "package main\nfunc main() {}\n"
    ),
)
_JAVA = _Language("Java", ("java",), "-version")
_INTERPRETED = (
    _Language("Python", ("python3", "python", "pypy"), "-c pass"),
    _JAVA,
    _Language("JavaScript", ("node", "nodejs"), "-e 0"),
    _Language("Ruby", ("ruby",), "-e 0"),
    _Language("Perl", ("perl",), "-e 0"),
)
_SHELL = _Language("shell", ("/bin/sh",), "-c '(:); :'")


def needs_a_control(fault: Fault | None) -> bool:
    """Say whether a host could have caused this fault. Java complains of one on stdout."""
    return fault is not None and (fault.round <= 1 or fault.kind is FaultKind.EXITED)


async def control_start(entrant: Entrant, seconds: float) -> None:
    """Start a correct program in the entrant's place. It has `seconds` of its own time."""
    if not (entrant.remote or entrant.program.failure):  # a failed build has had its control
        _check_room(entrant, entrant.program)
        _check_readable(entrant, files_played_by(entrant.program))
        await _start(entrant, entrant.program, seconds)


async def control_build(entrant: Entrant, builder: Program, said: Sequence[str]) -> None:
    """Build and start a correct program in a new folder inside the entrant's.

    `builder` is the entrant's own build, and `said` is what that wrote.
    """
    place = _place_of(builder)
    _check_room(entrant, builder, place)
    _check_readable(entrant, islice(files_below(place), _MOST_FILES))
    language = _compiled_by(builder, said)
    if language is None:
        await _start(entrant, builder, builder.limits.build_time)
    what = f"build and start a {language.name} program" if language else "build a program"
    try:
        with ExitStack() as undo:
            folder = tempfile.mkdtemp(prefix=".bj-control-", dir=place)
            undo.callback(scratch.remove, folder)
            if language:
                await _build_and_start(entrant, what, language, replace(builder, dir=folder))
    except OSError as error:
        _give_up(entrant, what, f"nothing can be written in its folder: {error.strerror}")


async def control_compiler(entrant: Entrant) -> None:
    """Show that what its compiler makes can run here, as it cannot if javac is newer than java.

    It is for an entrant that was built, and ended at once. Call it on the host that built it.
    """
    if entrant.compiler:
        await control_build(entrant, builder_for([entrant.compiler], entrant.program), ())


def compiler_of(builder: Program, said: Sequence[str]) -> str:
    """Return the path of the compiler that a build has used, or nothing if that is not known."""
    language = _compiled_by(builder, said)
    tool = _tool_of(language, builder) if language else ""
    return tool if os.path.isabs(tool) else ""


async def _start(entrant: Entrant, like: Program, seconds: float) -> None:
    scripts = (_script_in(Path(like.dir, word)) for word in like.argv[:2])
    language = _named_in([*_commands_in(like), *scripts], _INTERPRETED) or _SHELL
    words = [_tool_of(language, like), *shlex.split(language.arguments)]
    await _try(entrant, f"start a {language.name} program", words, like, seconds)


async def _build_and_start(
    entrant: Entrant, what: str, language: _Language, builder: Program
) -> None:
    words = [_tool_of(language, builder), *shlex.split(language.arguments)]
    Path(builder.dir, f"Control{language.suffixes[0]}").write_text(language.source)
    if os.path.basename(builder.argv[0]) == "make" and os.path.isabs(words[0]):
        command = shlex.join(words).replace("$", "$$")
        Path(builder.dir, "Makefile").write_text(f"all:\n\t@{command}\n", encoding="utf-8")
        words = [find_on_path("make", builder) or "make"]
    seconds = builder.limits.build_time
    await _try(entrant, what, words, builder, seconds)
    words = [os.path.join(builder.dir, "control")]
    if language.name == _JAVA.name:
        words = [_tool_of(_JAVA, entrant.program), "-cp", ".", "Control"]
    await _try(entrant, what, words, replace(entrant.program, dir=builder.dir), seconds)


async def _try(
    entrant: Entrant, what: str, words: Sequence[str], like: Program, seconds: float
) -> None:
    tool = os.path.basename(words[0])
    if not os.path.isabs(words[0]):
        _give_up(entrant, what, f"{quoted(tool)} is not installed, or not on PATH")
    ran = await run_to_end(replace(like, argv=tuple(words), failure=None), seconds)
    if ran.ending:
        _give_up(entrant, what, ran.failure(quoted(tool)), ran.output.telling_lines()[:6])


def _give_up(entrant: Entrant, what: str, cause: str, said: Sequence[str] = ()) -> NoReturn:
    lines = "".join(f"\n    {line}" for line in said) if len(said) > 1 else ""
    raise HostError(
        f"{quoted(entrant.name)} has failed, but so has a correct program that we tried in its "
        f"place: this host cannot {what}. So nobody is blamed.\n"
        f"  Folder: {quoted(entrant.program.dir, 200)}\n"
        f"  Cause: {cause}{lines}\nFix the host or [limits], or take that entrant out"
    ) from None


def _check_room(entrant: Entrant, program: Program, *folders: str) -> None:
    temporary = program.environment().get("TMPDIR", "/tmp")
    for folder in (*folders, tempfile.gettempdir() if program.limits.confine else temporary):
        with suppress(OSError):
            disk = shutil.disk_usage(folder)
            if disk.total and disk.free < _ROOM:
                raise HostError(
                    f"{quoted(entrant.name)} failed while the disk of {quoted(folder, 200)} had "
                    f"less than {_ROOM // MIB} MiB free. So nobody is blamed. Make room there"
                )


def _check_readable(entrant: Entrant, files: Iterable[str]) -> None:
    """Look for another user's private file. No build can make one, so it is the host's doing."""
    for path in files:
        with suppress(OSError):
            if not os.access(path, os.R_OK) and os.stat(path).st_uid != os.geteuid():
                raise HostError(
                    f"{quoted(entrant.name)} failed, and you may not read {quoted(path, 200)}, "
                    "which is another user's. So nobody is blamed. Make that file readable"
                )


def _named_in(texts: Iterable[str], languages: Sequence[_Language]) -> _Language | None:
    """Find the language whose tool is the first to be run by these commands or scripts."""
    for text in texts:
        for command in [text] if os.path.isfile(text) else _FIRST_WORD.findall(text):
            if found := next((each for each in languages if _is_tool(command, each)), None):
                return found
    return None


def _is_tool(command: str, language: _Language) -> bool:
    """Say whether it is installed software of this language. A student may be called Ruby."""
    folder, name = os.path.split(command)
    is_installed = folder in ("", *os.get_exec_path()) or folder.endswith(("/bin", "/shims"))
    stems = {tool.rstrip("3") for tool in language.tools}
    return is_installed and re.sub(r"[-\d.]*$", "", name) in stems


def _commands_in(program: Program) -> list[str]:
    """List its program, and any command lines that it is given, as by `sh -c`."""
    return [program.argv[0], *(word for word in program.argv[1:] if " " in word)]


def _compiled_by(builder: Program, said: Sequence[str]) -> _Language | None:
    """Tell a build's language from its command, from those that make has run, or from its files."""
    if language := _named_in(_commands_in(builder), _COMPILED):
        return language
    files = islice(files_below(_place_of(builder)), _MOST_FILES)
    suffixes = {os.path.splitext(path)[1] for path in files}
    present = [each for each in _COMPILED if suffixes.intersection(each.suffixes)]
    return _named_in(said, present) or next(iter(present), None)


def _place_of(builder: Program) -> str:
    """Return the folder that it builds in. Under `confine`, that may lie below its `dir`."""
    own = [path for path in builder.access.own if os.path.isdir(path)]
    folder = os.path.realpath(builder.dir)
    return own[0] if own and folder not in own else builder.dir


def _tool_of(language: _Language, program: Program) -> str:
    """Choose the very tool that the program runs, or else the usual one."""
    first = program.argv[0]
    if _is_tool(first, language) and os.path.basename(first) != "cargo":
        return first
    found = (find_on_path(tool, program) for tool in language.tools if tool != "cargo")
    return next(filter(None, found), language.tools[0])


def _script_in(path: Path) -> str:
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                text = file.read(_SCRIPT_START).decode(errors="replace")
            return text if text.startswith("#!") or path.suffix == ".sh" else ""
    return ""
