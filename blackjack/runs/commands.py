"""Turns an entrant's `command` into a program, and into a name if it has none."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path, PurePath

from blackjack.text import quoted
from blackjack.transport.program import CannotStart, Program, find_executable

HOUSE_PLAYER = "bjplayer"
PACKAGE_PARENT = str(Path(__file__).absolute().parents[2])

_SCRIPT = re.compile(r"[^-].*\.(py|js|mjs|cjs|jar|java|sh|rb|pl|php|lua)")
_SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".rs", ".go")
_TELLS_NOTHING = frozenset({"bjplayer", "player", "main", "a"})


def split_command(command: str | Sequence[str], folder: Path) -> list[str]:
    """A string that names a file is that file, spaces and all. No shell is involved."""
    if not isinstance(command, str):
        return list(command)
    if os.path.isfile(folder / command):
        return [command]
    if "\\" in command and os.path.isfile(folder / command.split()[-1].replace("\\", "/")):
        raise CannotStart(f"{quoted(command, 200)} is a Windows path. Write it with /")
    try:
        return shlex.split(command)
    except ValueError as error:
        raise CannotStart(f"cannot be split into words: {str(error).lower()}") from None


def resolve(words: Sequence[str], folder: Path, env: dict[str, str] | None = None) -> Program:
    """Raises CannotStart if the program, or the script that it is to run, is not there."""
    env = env or {}
    folder = folder.absolute()
    if not words or any("\0" in word for word in words):
        raise CannotStart("names no program")
    first, *arguments = words
    if first == HOUSE_PLAYER and not os.path.isfile(folder / first):
        # -P keeps a student's files off its import path, and -S halves its start-up.
        argv = (sys.executable, "-P", "-S", "-m", "blackjack.bots.house", *arguments)
        return Program(argv, str(folder), env | {"PYTHONPATH": PACKAGE_PARENT})
    if first.endswith(_SOURCE_SUFFIXES) and not os.access(folder / first, os.X_OK):
        raise CannotStart(f"{quoted(first, 200)} is source code. Compile it, and name the program")
    executable = find_executable(first, folder, env.get("PATH"))
    script = arguments[0] if arguments and "/" not in first else ""
    if _SCRIPT.fullmatch(script) and not os.path.exists(folder / script):
        raise CannotStart(f"there is no {quoted(script, 200)} in {quoted(str(folder), 200)}")
    try:
        f"{executable}{folder}{arguments}".encode()
    except UnicodeEncodeError:
        raise CannotStart(f"the path {quoted(str(executable), 200)} is not UTF-8") from None
    return Program((str(executable), *arguments), str(folder), env)


def name_for(words: Sequence[str], folder: str = "") -> str:
    """`bot` for `python3 bot.py`, and `ada` for `students/ada/bjplayer`."""
    if not words:
        return "player"
    scripts = [word for word in words if _SCRIPT.fullmatch(word)]
    is_java = PurePath(words[0]).name == "java"
    path = PurePath(folder, scripts[0] if scripts else words[-1] if is_java else words[0])
    if path.stem.lower() in _TELLS_NOTHING and path.parent.name not in ("", ".."):
        return path.parent.name
    return path.stem or "player"
