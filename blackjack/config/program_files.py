"""Finds and hashes the files that decide how a program plays, for `resume` and `--reuse`."""

import hashlib
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

from blackjack.config.commands import HOUSE_PLAYER, PACKAGE_PARENT, package_folder_of
from blackjack.config.settings import Entrant
from blackjack.config.text_file import read_source
from blackjack.process.executable import interpreter_from_path
from blackjack.process.program import Program
from blackjack.process.sandbox.installed import is_within
from blackjack.text import quoted

CODE_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".class", ".sh", ".rb", ".pl", ".php", ".lua")
SOURCES = (
    *CODE_SUFFIXES, ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".java", ".rs", ".go",
    ".toml", "makefile",
)  # fmt: skip
"""How the names of source code and settings end. We cannot know which of them a build reads."""
_MOST_LISTED = 20
_LOADING_LINE = re.compile(rb"""(?m)^.*(?:\b(?:import|require\w*|source|exec)\b|from\s*['"]).*$""")
_NAME = re.compile(rb"[\w$\x80-\xff][\w$\x80-\xff-]{0,100}")

FileHashes: TypeAlias = dict[str, dict[str, str]]
"""For each entrant's name, the hash of each file that decides how it plays."""


def files_played_by(program: Program) -> Iterator[str]:
    """Yield the files that decide how a program plays, as far as they can be known.

    The interpreter is one of them, since a script may play differently outside its virtualenv.
    """
    named = list(named_files(program))
    found = [*named, *_loaded_files(program, named), interpreter_from_path(program)]
    return (path for path in found if path and not is_part_of_the_engine(path, program))


def named_files(program: Program) -> Iterator[str]:
    """Yield the executable, and each file, Java class or Python module that an argument names."""
    yield from program.argv[:1]
    arguments = program.argv[1:]
    parts = (part for word in arguments for part in word.split("=")[-1].split(":"))
    words = dict.fromkeys([*arguments, *parts])
    here = Path(program.dir)
    roots = [here, *(here / word for word in words if os.path.isdir(here / word))]
    if "PYTHONPATH" in program.env:
        roots += [here / root for root in program.env["PYTHONPATH"].split(os.pathsep)]
    for word in words:
        module = word.replace(".", "/")
        candidates = [
            here / word,
            *(
                root / f"{module}{end}"
                for root in roots
                for end in (".class", ".py", "/__main__.py")
            ),
        ]
        yield from (str(path) for path in candidates if os.path.isfile(path))


def _loaded_files(program: Program, named: Iterable[str]) -> set[str]:
    """Return the files that a program may load, though its command does not name them.

    A confined player cannot write, so all that it can read counts. An unconfined player's folder
    may hold its logs and its opponents, so only the code that it imports counts.
    """
    if program.limits.confine:
        shared = filter(os.path.isfile, program.limits.read)
        return {*shared, *(file for own in program.access.own for file in files_below(own))}
    found: set[str] = set()
    unread = list(named)
    while unread:
        new = set(_loaded_by(unread.pop(), program.dir)) - found
        found |= new
        unread += (path for path in new if not is_part_of_the_engine(path, program))
    return found


def _loaded_by(file: str, folder: str) -> Iterator[str]:
    """Yield the modules, packages and programs that `file` names, beside it or in `folder`."""
    for name in _names_in(file):
        for root in {os.path.dirname(file), folder}:
            stem = os.path.join(root, name)
            yield from filter(os.path.isfile, (stem + suffix for suffix in CODE_SUFFIXES))
            if os.path.isdir(stem):
                yield from (path for path in files_below(stem) if path.endswith(CODE_SUFFIXES))
            elif os.access(stem, os.X_OK):
                yield stem


def _names_in(file: str) -> set[str]:
    """Return the words on a script's lines that load other code, or all words of a Java class."""
    text = read_source(file)
    if not text.startswith(b"#!") and not file.lower().endswith(CODE_SUFFIXES):
        return set()
    if not file.endswith(".class"):
        text = b"\n".join(_LOADING_LINE.findall(text))
    return {os.fsdecode(name) for name in _NAME.findall(text)}


def files_below(top: str) -> Iterator[str]:
    """Yield all files under a folder, except hidden files, links and Python's caches."""
    for folder, folders, files in os.walk(top):
        folders[:] = [name for name in folders if name[0] != "." and name != "__pycache__"]
        paths = (os.path.join(folder, name) for name in files if name[0] != ".")
        yield from (path for path in paths if not os.path.islink(path))


def is_part_of_the_engine(path: str, program: Program) -> bool:
    """Say whether an upgrade may replace this file. Our players play alike in every release."""
    engine = package_folder_of(program)
    return (
        (engine is not None and path == program.argv[0])
        or path == os.path.join(os.path.dirname(sys.executable), HOUSE_PLAYER)
        or is_within(os.path.normpath(path), os.path.join(engine or PACKAGE_PARENT, "blackjack"))
    )


def hash_files(
    entrants: Iterable[Entrant],
    files_of: Callable[[Program], Iterable[str]] = files_played_by,
) -> FileHashes:
    known: dict[str, str] = {}  # many entrants share one interpreter
    hashes: FileHashes = {}
    for entrant in entrants:
        paths = sorted(set(files_of(entrant.program)))
        known |= {path: _hash_file(path) for path in paths if path not in known}
        hashes[entrant.name] = {path: known[path] for path in paths}
    return hashes


def hash_folders(folders: Iterable[str]) -> dict[str, str]:
    """Hash whole folders. Each key ends in a slash, which tells it from a file's path."""

    def digest(folder: str) -> str:
        files = sorted((path, _hash_file(path)) for path in files_below(folder))
        return hashlib.sha256(json.dumps(files).encode()).hexdigest()  # a name may not be UTF-8

    return {f"{folder}/": digest(folder) for folder in folders}


def changed_files(before: FileHashes, now: FileHashes) -> list[tuple[str, str]]:
    """Return the entrant's name and the path of each file that has changed or is gone.

    A folder does not count, since an unconfined player may write in it as it plays.
    """
    return [
        (name, path)
        for name, files in before.items()
        for path, digest in files.items()
        if now[name].get(path) != digest and not path.endswith("/")
    ]


def programs_gone(entrants: Iterable[Entrant], hashes: FileHashes) -> list[tuple[str, str]]:
    """List the missing folders and programs. Not even --force can play without them."""
    return [
        (entrant.name, path)
        for entrant in entrants
        if not (entrant.remote or (program := entrant.program).failure)
        for path in (program.dir, *hashes[entrant.name])
        if not os.path.exists(path)
        and (path == program.dir or _is_named_in(Path(path), program.argv))
    ]


def _is_named_in(file: Path, words: Sequence[str]) -> bool:
    return any(file.name in word or word.endswith(file.stem) for word in words)


def listed_files(files: Sequence[tuple[str, str]]) -> str:
    """Format entrants' names and their files for a message, each on a new line."""
    lines = [f"\n  {quoted(name)}: {quoted(path, 200)}" for name, path in files[:_MOST_LISTED]]
    rest = len(files) - _MOST_LISTED
    return "".join(lines) + (f"\n  and {rest:,} more" if rest > 0 else "")


def _hash_file(path: str) -> str:
    try:
        if not os.path.getsize(path):
            return "empty"  # also a pipe or a device that a build left, which may never end
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"
