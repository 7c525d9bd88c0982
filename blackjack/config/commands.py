"""Turns an entrant's `command` and `build` into programs to start. No shell is involved.

Paths and command lines are read as people type them, on Windows and macOS too.
"""

import os
import re
import shlex
import sys
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from msgspec.structs import replace

from blackjack.config.text_file import read_source
from blackjack.process.executable import find_executable
from blackjack.process.program import CannotStart, Failure, Program
from blackjack.text import quoted

HOUSE_PLAYER = "bjplayer"
_OUR_PROGRAMS = (HOUSE_PLAYER, "bjdealer")  # a student's may have the same names
PACKAGE_PARENT = str(Path(__file__).absolute().parents[2])
NOT_BUILT = Failure("it has not been built")

_MAX_LINE = 100_000
# In TOML's double quotes, "students\new\bot" is valid, and holds a line break and a backspace.
_SLASHES = str.maketrans({"\\": "/", "\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t"})
_QUOTED_OR_WINDOWS_PATH = re.compile(
    r"""'[^']*+'?|"[^"]*+"?|(?<![\w.:/-])([\w.:/-]++)(?:[\\\b\f\n\r\t][\w.:/-]++)++"""
)
_CURLY_QUOTES_AND_DASHES = tuple("“”‘’„«–—")
_SCRIPT = re.compile(r"[^-].*\.(py|js|mjs|cjs|jar|java|sh|rb|pl|php|lua)")
# A definition and not a call: after the parameters, and any comments, comes a brace.
_C_CALLBACK = re.compile(r"\bplay4_\w+\s*\([^(){};]*\)(?:\s|//.*|/\*(?s:.){0,2000}?\*/)*+\{")
_PYTHON_CALLBACK = re.compile(r"^def play4_\w+", re.MULTILINE)
_BUILD_DATE = "946684800"  # for __DATE__ and __TIME__, or a second build would change the program
_SHELL_OPERATORS = frozenset({"&&", "||", "|", ";", ">", ">>", "<", "2>&1", "cd"})
_GENERIC_NAMES = frozenset({"bjplayer", "player", "main", "a", "player4", "strategy"})


def path_as_meant(typed: str, folder: Path) -> str:
    """Return a typed path as it is spelled on disk. If it is not there, only fix its slashes."""
    return _existing_spelling(typed, folder) or typed.translate(_SLASHES)


def _argument_as_meant(typed: str, folder: Path) -> str:
    """Respell an argument only if that makes it the relative path of something that exists."""
    may_differ = not (typed.isascii() and typed.isprintable()) or "\\" in typed
    is_relative = typed[:1].isalnum() or typed.startswith(".")
    return (may_differ and is_relative and _existing_spelling(typed, folder)) or typed


def _existing_spelling(typed: str, folder: Path) -> str | None:
    """Try slashes, and both Unicode spellings of accents, which only macOS treats as the same."""
    slashed = typed.translate(_SLASHES)
    accented = (unicodedata.normalize(form, slashed) for form in ("NFC", "NFD"))
    spellings = dict.fromkeys([typed, slashed, *accented])
    return next((each for each in spellings if os.path.lexists(folder / each)), None)


def split_command(command: str | Sequence[str], folder: Path) -> list[str]:
    """Return a command's words, with its paths as they are spelled on disk. Raises CannotStart."""
    words = _split_line(command, folder) if isinstance(command, str) else command
    if not words or not words[0] or any("\0" in word for word in words):
        raise CannotStart("the command names no program")
    first, *rest = words
    return [path_as_meant(first, folder), *(_argument_as_meant(word, folder) for word in rest)]


def _split_line(line: str, folder: Path) -> list[str]:
    """Split a line at spaces outside quotes, unless the whole line is the name of a file."""
    if len(line) > _MAX_LINE:
        raise CannotStart(f"the command is longer than the limit of {_MAX_LINE:,} characters")
    if os.path.isfile(folder / (whole := path_as_meant(line, folder))):
        return [whole]

    def with_slashes(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        if re.search("[\n\t]", match[0]) and not os.path.isdir(folder / match[1]):
            raise CannotStart(
                f"{quoted(match[0], 200)} has a line break or a tab in it. Write a Windows path "
                "with /, and a space between words"
            )
        return match[0].translate(_SLASHES)

    try:
        words = shlex.split(_QUOTED_OR_WINDOWS_PATH.sub(with_slashes, line.replace("\xa0", " ")))
    except ValueError as error:
        raise CannotStart(f"the command cannot be split into words: {str(error).lower()}") from None
    for word in words:
        if word.startswith(_CURLY_QUOTES_AND_DASHES) and not os.path.lexists(folder / word):
            raise CannotStart(
                f"{quoted(word, 200)} starts with a curly quote or a long dash. Use ' or -"
            )
    return words


def resolve(words: Sequence[str], folder: Path, env: dict[str, str] | None = None) -> Program:
    """Find the program that a command names. Raises CannotStart if it or its script is missing."""
    env = env or {}
    folder = folder.absolute()
    first, *arguments = words
    if first == HOUSE_PLAYER and not os.path.isfile(folder / first):
        # -P keeps a student's files off its import path, and -S halves its start-up.
        argv = (sys.executable, "-P", "-S", "-m", "blackjack.bots.house", *arguments)
        return Program(argv, str(folder), env | {"PYTHONPATH": PACKAGE_PARENT})
    if is_lab_strategy(folder / first):
        raise CannotStart(
            f"{quoted(first, 200)} is a lab strategy, not a program. Run it with `bj-lab run`. "
            "In players.toml, write strategy in place of command"
        )
    executable = find_executable(first, folder, env.get("PATH"))
    script = arguments[0] if arguments and "/" not in first else ""
    if _SCRIPT.fullmatch(script) and not os.path.exists(folder / script):
        raise CannotStart(f"there is no {quoted(script, 200)} in {quoted(str(folder), 200)}")
    require_utf8(executable, folder, *arguments)
    return Program((str(executable), *arguments), str(folder), env)


def require_utf8(*paths: str | Path) -> None:
    """Raise CannotStart for a path that is not UTF-8, since a run stores its paths as JSON."""
    for path in map(str, paths):
        if path.encode(errors="ignore").decode() != path:
            raise CannotStart(f"the path {quoted(path, 200)} is not UTF-8. Rename it")


def is_lab_strategy(path: Path) -> bool:
    """Say whether a file that is named as a player is a lab strategy, and not a program."""
    if path.suffix not in (".c", ".py"):
        return False
    source = read_source(path).decode(errors="replace")
    return bool(source) and not source.startswith("#!") and looks_like_strategy(path, source)


def looks_like_strategy(path: PurePath, source: str) -> bool:
    """Say whether C or Python source defines a lab callback, or has the lab's own file name."""
    callback = _PYTHON_CALLBACK if path.suffix.lower() == ".py" else _C_CALLBACK
    return path.name.lower() == "player4.c" or bool(callback.search(source))


def name_for(words: Sequence[str], folder: str) -> str:
    """Name an entrant after its command: `bot` for `python3 bot.py`, `ada` for `ada/bjplayer`."""
    scripts = [word for word in words if _SCRIPT.fullmatch(word)]
    is_java = PurePath(words[0]).name == "java"
    path = PurePath(folder, scripts[0] if scripts else words[-1] if is_java else words[0])
    if path.stem.lower() in _GENERIC_NAMES and path.parent.name not in ("", ".."):
        return path.parent.name
    return path.stem or "player"


def split_build(build: str | Sequence[str], folder: Path, env: dict[str, str]) -> tuple[str, ...]:
    """Return a build's words. Raises CannotStart if the settings or the host are at fault."""
    words = split_command(build, folder)
    if isinstance(build, str) and (operator := min(_SHELL_OPERATORS & set(words), default="")):
        raise CannotStart(
            f"no shell runs a build, so {quoted(operator)} will not work. Use dir, a Makefile or "
            'a script, or write ["sh", "-c", "..."]'
        )
    if "/" not in words[0] and not os.path.lexists(folder / words[0]):
        find_executable(words[0], folder, env.get("PATH"))
    return tuple(words)


def builder_for(words: Sequence[str], target: Program) -> Program:
    """Return the program that builds `target`. If its file is missing, `failure` says so."""
    access, limits = replace(target.access, building=True), target.limits.for_a_build()
    env = {"SOURCE_DATE_EPOCH": _BUILD_DATE} | target.env
    builder = Program(tuple(words), target.dir, env, limits, access)
    try:
        executable = find_executable(words[0], Path(target.dir), target.env.get("PATH"))
    except CannotStart as reason:
        return replace(builder, failure=Failure(str(reason)))
    return replace(builder, argv=(str(executable), *words[1:]))


def unbuilt(words: Sequence[str], folder: Path, env: dict[str, str]) -> Program:
    """Return a placeholder for a program that needs a build, so that an old binary never plays."""
    first, *arguments = words
    path = folder.absolute() / first
    if first not in _OUR_PROGRAMS:
        with suppress(CannotStart):
            path = find_executable(first, folder, env.get("PATH"))
    return Program((str(path), *arguments), str(folder.absolute()), env, failure=NOT_BUILT)


def resolve_built(command: str | Sequence[str], target: Program) -> Program:
    """Find the program that a build made. Here `bjplayer` and `bjdealer` never mean ours."""
    folder = Path(target.dir)
    first, *arguments = split_command(command, folder)
    words = [f"./{first}" if first in _OUR_PROGRAMS else first, *arguments]
    return replace(target, argv=resolve(words, folder, target.env).argv, failure=None)


def package_folder_of(program: Program) -> str | None:
    """Return the folder from which a house player or an adapter imports us, or else None."""
    is_ours = program.argv[1:2] == ("-P",) and any(
        word.startswith("blackjack.bots.") for word in program.argv[2:5]
    )
    return program.env.get("PYTHONPATH", "").split(os.pathsep)[0] or None if is_ours else None


def with_this_release(program: Program) -> Program:
    """Point a stored house player or adapter at this installation, wherever the old one was."""
    if not (old := package_folder_of(program)):
        return program
    search = PACKAGE_PARENT + program.env["PYTHONPATH"].removeprefix(old)
    argv = (sys.executable, *program.argv[1:])
    return replace(program, argv=argv, env=program.env | {"PYTHONPATH": search})
