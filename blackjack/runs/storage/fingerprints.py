"""Tells whether a player, or a whole match, is the same as it was."""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeAlias

import msgspec
from msgspec.structs import replace

from blackjack.dealer.timeouts import Timeouts
from blackjack.game.rules import Game
from blackjack.runs.inputs.commands import HOUSE_PLAYER, PACKAGE_PARENT, engine_behind
from blackjack.runs.jobs import Job
from blackjack.runs.settings import Build, Entrant, Remote
from blackjack.runs.storage.loaded_files import files_below, loaded_files
from blackjack.tournament.matches import Pairing
from blackjack.transport.executable import interpreter_from_path
from blackjack.transport.installed import is_within
from blackjack.transport.limits import Limits
from blackjack.transport.program import Failure, Program

FileHashes: TypeAlias = dict[str, dict[str, str]]
"""For each entrant's name, the hash of each file that it is known to play by."""

# Fingerprints are stored, and `--reuse` compares them across releases. So the fields are named
# here, and one that is added later may count only where it makes a match differ from before.
_HASHED: dict[type, tuple[str, ...]] = {
    Job: ("pairing", "entrants", "game", "timeouts", "decide_by"),
    Pairing: ("players", "seed"),
    Game: ("rounds", "decks", "chips", "hit_on_21", "rules"),
    Timeouts: ("start", "move", "game"),
    Entrant: ("name", "program", "shuffle_signal", "build", "strategy", "remote"),
    Program: ("argv", "dir", "env", "limits", "failure"),
    Limits: ("confine", "memory", "file_size", "processes", "read"),
    Build: ("words", "command"),
    Remote: ("file",),
    Failure: ("reason", "output"),
}


def files_played_by(program: Program) -> Iterator[str]:
    """Yield the files that decide how it plays, as far as they can be known.

    The interpreter counts: in a shell without the virtual environment, it is another player.
    """
    named = list(named_files(program))
    found = [*named, *loaded_files(program, named), interpreter_from_path(program)]
    return (path for path in found if path and not is_part_of_the_engine(path, program))


def is_part_of_the_engine(path: str, program: Program) -> bool:
    """Say whether an upgrade may replace this file. Every release's players play alike."""
    engine = engine_behind(program)
    return (
        (engine is not None and path == program.argv[0])
        or path == os.path.join(os.path.dirname(sys.executable), HOUSE_PLAYER)
        or is_within(os.path.normpath(path), os.path.join(engine or PACKAGE_PARENT, "blackjack"))
    )


def hash_files(
    entrants: Iterable[Entrant],
    files_of: Callable[[Program], Iterable[str]] = files_played_by,
) -> FileHashes:
    known: dict[str, str] = {}  # a class shares its interpreters
    hashes: FileHashes = {}
    for entrant in entrants:
        paths = sorted(set(files_of(entrant.program)))
        known |= {path: _hash_file(path) for path in paths if path not in known}
        hashes[entrant.name] = {path: known[path] for path in paths}
    return hashes


def hash_folders(folders: Iterable[str]) -> dict[str, str]:
    """More entries for an entrant's hashes. Each ends in a slash, as no file's path does."""

    def digest(folder: str) -> str:
        files = sorted((path, _hash_file(path)) for path in files_below(folder))
        return hashlib.sha256(json.dumps(files).encode()).hexdigest()  # a name may not be UTF-8

    return {f"{folder}/": digest(folder) for folder in folders}


def named_files(program: Program) -> Iterator[str]:
    """The program, and each word that is a file, a Java class or a Python module."""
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


def changed_files(before: FileHashes, now: FileHashes) -> list[tuple[str, str]]:
    """Each entrant's name with a file of its that has changed or gone.

    A folder does not count, since an unconfined player may write in it as it plays.
    """
    return [
        (name, path)
        for name, files in before.items()
        for path, digest in files.items()
        if now[name].get(path) != digest and not path.endswith("/")
    ]


def fingerprint(job: Job, hashes: Mapping[str, Mapping[str, str]]) -> bytes:
    """Equal for two matches that would be played alike, wherever they stand in a schedule."""
    files: list[object] = [hashes.get(name) for name in job.pairing.players]
    entrants = list(job.entrants)
    for seat, entrant in enumerate(job.entrants):
        if entrant and entrant.strategy:  # one in C is built in its run's folder
            files[seat] = sorted(hashes[entrant.name].values())
            entrants[seat] = replace(entrant, program=replace(entrant.program, argv=()))
    content = [_hashed_part(replace(job, entrants=tuple(entrants))), files]
    return hashlib.sha256(msgspec.json.encode(content, order="deterministic")).digest()[:16]


def _hashed_part(value: object) -> object:
    if type(value) is tuple:
        return [_hashed_part(item) for item in value]
    if names := _HASHED.get(type(value)):
        return {name: _hashed_part(getattr(value, name)) for name in names}
    return value


def _hash_file(path: str) -> str:
    try:
        if not os.path.getsize(path):
            return "empty"  # or a pipe or a device that a build left, which has no end to read to
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"
