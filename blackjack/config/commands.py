"""Turns an entrant's `command` into a program, and into a name if it has none."""

import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from msgspec.structs import replace

from blackjack.config.text_file import without_mark
from blackjack.config.typed_paths import path_as_meant, word_as_meant, words_of
from blackjack.process.program import CannotStart, Failure, Program, find_executable
from blackjack.text import quoted

HOUSE_PLAYER = "bjplayer"
PACKAGE_PARENT = str(Path(__file__).absolute().parents[2])

_SCRIPT = re.compile(r"[^-].*\.(py|js|mjs|cjs|jar|java|sh|rb|pl|php|lua)")
_BUILD_DATE = "946684800"  # for __DATE__ and __TIME__, or a second build would change the program
_MOST_SOURCE = 1 << 20
_SHELL_OPERATORS = frozenset({"&&", "||", "|", ";", ">", ">>", "<", "2>&1", "cd"})
_TELLS_NOTHING = frozenset({"bjplayer", "player", "main", "a", "player4", "strategy"})


def split_command(command: str | Sequence[str], folder: Path) -> list[str]:
    """No shell is involved. Raises CannotStart."""
    words = words_of(command, folder) if isinstance(command, str) else command
    if not words or not words[0] or any("\0" in word for word in words):
        raise CannotStart("names no program")
    first, *arguments = words
    return [path_as_meant(first, folder), *(word_as_meant(word, folder) for word in arguments)]


def resolve(words: Sequence[str], folder: Path, env: dict[str, str] | None = None) -> Program:
    """Raises CannotStart if the program, or the script that it is to run, is not there."""
    env = env or {}
    folder = folder.absolute()
    first, *arguments = words
    if first == HOUSE_PLAYER and not os.path.isfile(folder / first):
        # -P keeps a student's files off its import path, and -S halves its start-up.
        argv = (sys.executable, "-P", "-S", "-m", "blackjack.bots.house", *arguments)
        return Program(argv, str(folder), env | {"PYTHONPATH": PACKAGE_PARENT})
    if is_lab_strategy(folder / first):
        raise CannotStart(
            f"{quoted(first, 200)} is a lab strategy, and no program. Give it to `bj-lab run`; "
            "in players.toml, write strategy in place of command"
        )
    executable = find_executable(first, folder, env.get("PATH"))
    script = arguments[0] if arguments and "/" not in first else ""
    if _SCRIPT.fullmatch(script) and not os.path.exists(folder / script):
        raise CannotStart(f"there is no {quoted(script, 200)} in {quoted(str(folder), 200)}")
    try:
        f"{executable}{folder}{arguments}".encode()
    except UnicodeEncodeError:
        raise CannotStart(f"the path {quoted(str(executable), 200)} is not UTF-8") from None
    return Program((str(executable), *arguments), str(folder), env)


def engine_behind(program: Program) -> str | None:
    """Return the folder that holds our package, for the house player or a strategy's adapter."""
    is_ours = program.argv[1:2] == ("-P",) and any(
        word.startswith("blackjack.bots.") for word in program.argv[2:5]
    )
    return program.env.get("PYTHONPATH", "").split(os.pathsep)[0] or None if is_ours else None


def with_this_release(program: Program) -> Program:
    """Point a stored house player or adapter at this installation, wherever the old one was."""
    if not (old := engine_behind(program)):
        return program
    search = PACKAGE_PARENT + program.env["PYTHONPATH"].removeprefix(old)
    argv = (sys.executable, *program.argv[1:])
    return replace(program, argv=argv, env=program.env | {"PYTHONPATH": search})


def is_lab_strategy(path: Path) -> bool:
    if path.suffix in (".c", ".py") and os.path.isfile(path):
        with suppress(OSError), path.open("rb") as file:
            source = without_mark(file.read(_MOST_SOURCE))
            if path.suffix == ".py":
                return b"def play4_bet_init" in source and not source.startswith(b"#!")
            return b"play4_" in source
    return False


def unbuilt(words: Sequence[str], folder: Path, env: dict[str, str]) -> Program:
    """Stands for a program until its build has run, so that an old binary is never played."""
    first, *arguments = words
    path = folder.absolute() / first
    if first != HOUSE_PLAYER:
        with suppress(CannotStart):
            path = find_executable(first, folder, env.get("PATH"))
    argv = (str(path), *arguments)
    return Program(argv, str(folder.absolute()), env, failure=Failure("it has not been built"))


def resolve_built(command: str | Sequence[str], target: Program) -> Program:
    """`target` once it is built. Here `bjplayer` is its own, and never the house player."""
    folder = Path(target.dir)
    first, *arguments = split_command(command, folder)
    words = [f"./{first}" if first == HOUSE_PLAYER else first, *arguments]
    return replace(target, argv=resolve(words, folder, target.env).argv, failure=None)


def split_build(build: str | Sequence[str], folder: Path, env: dict[str, str]) -> tuple[str, ...]:
    """Raises CannotStart for what is wrong with the settings or the host, not with the entrant."""
    words = split_command(build, folder)
    if isinstance(build, str) and (operator := min(_SHELL_OPERATORS & set(words), default="")):
        raise CannotStart(
            f"no shell runs it, so {quoted(operator)} will not work. Use dir, a Makefile or a "
            'script, or write ["sh", "-c", "..."]'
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


def name_for(words: Sequence[str], folder: str = "") -> str:
    """`bot` for `python3 bot.py`, and `ada` for `students/ada/bjplayer`."""
    scripts = [word for word in words if _SCRIPT.fullmatch(word)]
    is_java = PurePath(words[0]).name == "java"
    path = PurePath(folder, scripts[0] if scripts else words[-1] if is_java else words[0])
    if path.stem.lower() in _TELLS_NOTHING and path.parent.name not in ("", ".."):
        return path.parent.name
    return path.stem or "player"
