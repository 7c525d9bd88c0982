"""The control: a correct program that is tried where an entrant has failed.

An entrant is blamed for failing to build or run only if this host can build and start a correct
program in its language, in its folder, with its environment and its limits. If the host cannot,
these functions raise HostError, and the failure is never stored.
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
from blackjack.process.executable import C_COMPILERS, find_on_path, read_start
from blackjack.process.program import MIB, Program
from blackjack.process.sandbox.confine import remove_tree
from blackjack.process.user import account_for, first_unreadable
from blackjack.text import quoted

_MIN_FREE = 16 * MIB  # the control is small, and may fit where an entrant's files do not
_MOST_FILES = 2000
_SCRIPT_START = 1 << 14
_FIRST_WORD = re.compile(r"(?m)(?:^#!(?:\S*env )?|^make\S*: |^|[;&|])[ \t]*(?:exec )?([^\s:]+)")


class _Language(NamedTuple):
    """A language and its control. `tools` names its compilers or interpreters, the usual first."""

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
    _Language("C", C_COMPILERS, "-o control Control.c -lm", (".c",), _C_SOURCE),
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
    """Return whether the host could have caused this fault. Java prints host errors on stdout."""
    return fault is not None and (fault.round <= 1 or fault.kind is FaultKind.EXITED)


async def control_start(entrant: Entrant, seconds: float) -> None:
    """Start a correct program in the entrant's place. It has `seconds` of its own time."""
    if not (entrant.remote or entrant.program.failure):  # a failed build has had its control
        _check_free_space(entrant, entrant.program)
        _check_readable(entrant, files_played_by(entrant.program))
        await _start_interpreter(entrant, entrant.program, seconds)


async def control_build(entrant: Entrant, builder: Program, output: Sequence[str]) -> None:
    """Build and start a correct program in a new folder inside the entrant's.

    `builder` is the entrant's own build, and `output` is what that build printed.
    """
    place = _build_folder(builder)
    _check_free_space(entrant, builder, place)
    _check_readable(entrant, islice(files_below(place), _MOST_FILES))
    language = _language_built_by(builder, output)
    if language is None:
        await _start_interpreter(entrant, builder, builder.limits.build_time)
    what = f"build and start a {language.name} program" if language else "build a program"
    try:
        with ExitStack() as undo:
            folder = tempfile.mkdtemp(prefix=".bj-control-", dir=place)
            undo.callback(remove_tree, folder)
            if language:
                await _build_and_start(entrant, what, language, replace(builder, dir=folder))
    except OSError as error:
        _stop_the_run(entrant, what, f"nothing can be written in its folder: {error.strerror}")


async def control_compiler(entrant: Entrant) -> None:
    """Check that programs from the entrant's compiler run here: javac may be newer than java.

    Call it for an entrant that was built and then exited at once, on the host that built it.
    """
    if entrant.compiler:
        await control_build(entrant, builder_for([entrant.compiler], entrant.program), ())


def compiler_of(builder: Program, output: Sequence[str]) -> str:
    """Return the path of the compiler that a build used, or an empty string if it is unknown."""
    language = _language_built_by(builder, output)
    tool = _tool_of(language, builder) if language else ""
    return tool if os.path.isabs(tool) else ""


async def _start_interpreter(entrant: Entrant, template: Program, seconds: float) -> None:
    scripts = (_script_in(Path(template.dir, word)) for word in template.argv[:2])
    language = _language_run_by([*_commands_in(template), *scripts], _INTERPRETED) or _SHELL
    words = [_tool_of(language, template), *shlex.split(language.arguments)]
    await _try(entrant, f"start a {language.name} program", words, template, seconds)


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
    entrant: Entrant, what: str, words: Sequence[str], template: Program, seconds: float
) -> None:
    tool = os.path.basename(words[0])
    if not os.path.isabs(words[0]):
        _stop_the_run(entrant, what, f"{quoted(tool)} is not installed, or not on PATH")
    result = await run_to_end(replace(template, argv=tuple(words), failure=None), seconds)
    if result.ending:
        _stop_the_run(entrant, what, result.failure(quoted(tool)), result.output.excerpt()[:6])


def _stop_the_run(entrant: Entrant, what: str, cause: str, output: Sequence[str] = ()) -> NoReturn:
    lines = "".join(f"\n    {line}" for line in output) if len(output) > 1 else ""
    raise HostError(
        f"{quoted(entrant.name)} failed, but a correct program that we tried in its place "
        f"failed too: this host cannot {what}. So nobody is blamed.\n"
        f"  Folder: {quoted(entrant.program.dir, 200)}\n"
        f"  Cause: {cause}{lines}\nFix the host or [limits], or remove that entrant"
    ) from None


def _check_free_space(entrant: Entrant, program: Program, *folders: str) -> None:
    temporary = program.environment().get("TMPDIR", "/tmp")
    for folder in (*folders, tempfile.gettempdir() if program.limits.confine else temporary):
        with suppress(OSError):
            disk = shutil.disk_usage(folder)
            if disk.total and disk.free < _MIN_FREE:
                raise HostError(
                    f"{quoted(entrant.name)} failed while the disk of {quoted(folder, 200)} had "
                    f"less than {_MIN_FREE // MIB} MiB free. So nobody is blamed. Make room there"
                )


def _check_readable(entrant: Entrant, files: Iterable[str]) -> None:
    """Stop the run at another user's unreadable file. No build can make one, so the host did."""
    limits = entrant.program.limits
    if account_for(limits) and (path := first_unreadable(files, limits)):
        raise HostError(
            f"{quoted(entrant.name)} failed, and the user {quoted(limits.user)} of [limits] may "
            f"not read {quoted(path, 200)}. So nobody is blamed. Make that file readable, and "
            "let all users enter the folders above it"
        )
    for path in files:
        with suppress(OSError):
            if not os.access(path, os.R_OK) and os.stat(path).st_uid != os.geteuid():
                raise HostError(
                    f"{quoted(entrant.name)} failed, and you may not read {quoted(path, 200)}, "
                    "which belongs to another user. So nobody is blamed. Make that file readable"
                )


def _language_run_by(texts: Iterable[str], languages: Sequence[_Language]) -> _Language | None:
    """Find the language whose tool is the first to be run by these commands or scripts."""
    for text in texts:
        for command in [text] if os.path.isfile(text) else _FIRST_WORD.findall(text):
            if found := next((each for each in languages if _is_tool(command, each)), None):
                return found
    return None


def _is_tool(command: str, language: _Language) -> bool:
    """Return whether a command is an installed tool of the language, and not a student's `ruby`."""
    folder, name = os.path.split(command)
    is_installed = folder in ("", *os.get_exec_path()) or folder.endswith(("/bin", "/shims"))
    stems = {tool.rstrip("3") for tool in language.tools}
    return is_installed and re.sub(r"[-\d.]*$", "", name) in stems


def _commands_in(program: Program) -> list[str]:
    """List the program's file, and any command lines among its arguments, as with `sh -c`."""
    return [program.argv[0], *(word for word in program.argv[1:] if " " in word)]


def _language_built_by(builder: Program, output: Sequence[str]) -> _Language | None:
    """Find a build's language from its command, the commands that make ran, or its files."""
    if language := _language_run_by(_commands_in(builder), _COMPILED):
        return language
    files = islice(files_below(_build_folder(builder)), _MOST_FILES)
    suffixes = {os.path.splitext(path)[1] for path in files}
    present = [each for each in _COMPILED if suffixes.intersection(each.suffixes)]
    return _language_run_by(output, present) or next(iter(present), None)


def _build_folder(builder: Program) -> str:
    """Return the folder that a build writes in. Under `confine`, it may be below its `dir`."""
    own = [path for path in builder.access.own if os.path.isdir(path)]
    folder = os.path.realpath(builder.dir)
    return own[0] if own and folder not in own else builder.dir


def _tool_of(language: _Language, program: Program) -> str:
    """Return the tool of this language that the program itself runs, or else the usual one."""
    first = program.argv[0]
    if _is_tool(first, language) and os.path.basename(first) != "cargo":
        return first
    found = (find_on_path(tool, program) for tool in language.tools if tool != "cargo")
    return next(filter(None, found), language.tools[0])


def _script_in(path: Path) -> str:
    text = (read_start(path, _SCRIPT_START) or b"").decode(errors="replace")
    return text if text.startswith("#!") or path.suffix == ".sh" else ""
