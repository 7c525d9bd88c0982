"""Tells whether a player, or a whole match, is the same as it was."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeAlias

import msgspec
from msgspec.structs import replace

from blackjack.dealer.timeouts import Timeouts
from blackjack.runs.jobs import Job
from blackjack.runs.settings import Entrant
from blackjack.runs.storage.loaded_files import loaded_files
from blackjack.transport.executable import interpreter_from_path
from blackjack.transport.limits import Limits
from blackjack.transport.program import Access, Program

FileHashes: TypeAlias = dict[str, dict[str, str]]
"""For each entrant's name, the hash of each file that it is known to play by."""


def _files_and_interpreter(program: Program) -> Iterator[str]:
    """Under another PATH, as in a shell without the virtual environment, it is another player."""
    named = list(named_files(program))
    yield from named
    yield from loaded_files(program, named)
    if interpreter := interpreter_from_path(program):
        yield interpreter


def hash_files(
    entrants: Iterable[Entrant],
    files_of: Callable[[Program], Iterable[str]] = _files_and_interpreter,
) -> FileHashes:
    known: dict[str, str] = {}  # a class shares its interpreters
    hashes: FileHashes = {}
    for entrant in entrants:
        paths = sorted(set(files_of(entrant.program)))
        known |= {path: _hash_file(path) for path in paths if path not in known}
        hashes[entrant.name] = {path: known[path] for path in paths}
    return hashes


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
    """Each entrant's name with a file of its that has changed or gone."""
    return [
        (name, path)
        for name, files in before.items()
        for path, digest in files.items()
        if now[name].get(path) != digest
    ]


def fingerprint(job: Job, hashes: Mapping[str, Mapping[str, str]]) -> bytes:
    """Equal for two matches that would be played alike, wherever they stand in a schedule."""
    pairing = replace(job.pairing, id=0, stage=0)
    files: list[object] = [hashes.get(name) for name in pairing.players]
    for seat, entrant in enumerate(job.entrants):
        if entrant and entrant.strategy:  # one in C is built in its run's folder
            files[seat] = sorted(hashes[entrant.name].values())
    entrants = tuple(entrant and _as_it_plays(entrant) for entrant in job.entrants)
    # `host` can only stop a run, and a match over the network is never reused.
    timeouts = Timeouts(start=job.timeouts.start, move=job.timeouts.move, game=job.timeouts.game)
    content = [replace(job, pairing=pairing, entrants=entrants, timeouts=timeouts), files]
    return hashlib.sha256(msgspec.json.encode(content, order="deterministic")).digest()[:16]


def _as_it_plays(entrant: Entrant) -> Entrant:
    """Without what differs between two runs, or bears only on a build that is over."""
    program = entrant.program
    limits = replace(program.limits, build_time=Limits().build_time)
    argv = () if entrant.strategy else program.argv
    return replace(entrant, program=replace(program, argv=argv, limits=limits, access=Access()))


def _hash_file(path: str) -> str:
    try:
        if not os.path.getsize(path):
            return "empty"  # or a pipe or a device that a build left, which has no end to read to
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"
