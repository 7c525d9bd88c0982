"""Decides, under `confine`, which files are each entrant's own and which are hidden from all."""

import glob
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath

from msgspec.structs import replace

from blackjack.config.fields import Mistakes
from blackjack.config.program_files import named_files
from blackjack.config.settings import Entrant
from blackjack.errors import InputError
from blackjack.process.program import Access
from blackjack.process.sandbox import installed
from blackjack.process.sandbox.installed import is_within
from blackjack.text import quoted


def assign_access(
    entrants: Sequence[Entrant], base: Path, source: Path | None, mistakes: Mistakes
) -> tuple[Entrant, ...]:
    """`base` is the folder of the tournament file, and `source` that file if there is one."""
    local = [entrant for entrant in entrants if entrant.program.argv]
    divided = iter(_assign_access(local, base, source, mistakes))
    return tuple(next(divided) if entrant.program.argv else entrant for entrant in entrants)


def _assign_access(
    entrants: Sequence[Entrant], base: Path, source: Path | None, mistakes: Mistakes
) -> tuple[Entrant, ...]:
    ours = _ours(base, source or base)
    files = [_files_of(entrant) for entrant in entrants]
    claims = _claims(entrants, files, ours)
    owned = [_own(*each, claims) for each in zip(entrants, files, strict=True)]
    homes = {path for own in owned for path in own if os.path.isdir(path)}
    divided = []
    for entrant, own in zip(entrants, owned, strict=True):
        if _builds_in_place(entrant) and not (own and homes.issuperset(own)):
            mistakes.add(
                f"[[player]] {quoted(entrant.name)}, build",
                "under confine a build needs a folder of its own to write in, without this file or "
                "another entrant in it. Move its files into one, and name that with dir",
            )
        allowed = (path for path in own if path in homes or not _is_anothers(path, homes, ours))
        divided.append(entrant.with_access(Access(tuple(allowed))))
    for path in entrants[0].program.limits.read if entrants else ():
        if path in ours:
            mistakes.add(
                "[limits], read", f"{quoted(path, 200)} is private. Name what is needed in it"
            )
    return _hide(divided, [*ours, *_exposed(divided, homes, ours)])


def own_folders(entrants: Sequence[Entrant], *runs: Path | None) -> dict[str, list[str]]:
    """By name, the folders that would be each one's under `confine`. None holds any of `runs`."""
    files = [_files_of(entrant) for entrant in entrants]
    claims = _claims(entrants, files, _ours(Path(), *filter(None, runs)))
    return {
        entrant.name: list(filter(os.path.isdir, _own(entrant, named, claims)))
        for entrant, named in zip(entrants, files, strict=True)
    }


def hide_runs(entrants: Sequence[Entrant], *folders: Path | None) -> tuple[Entrant, ...]:
    """Keep confined entrants out of these runs' folders, and of the default place for runs."""
    confined = [entrant for entrant in entrants if entrant.program.limits.confine]
    runs = _real(*filter(None, folders))
    for entrant in confined:
        for run in runs:
            if any(is_within(run, own) for own in entrant.program.access.own):
                raise InputError(
                    f"the run's folder {run} lies in that of {quoted(entrant.name)}, which could "
                    "then read the seed. Name another with --out"
                )
    return _hide(entrants, [*runs, *_real("runs")])


def _builds_in_place(entrant: Entrant) -> bool:
    """A strategy is built elsewhere, so it needs no folder of its own."""
    return bool(entrant.build and not entrant.strategy)


def _ours(*paths: Path) -> list[str]:
    """What is no entrant's own, and nor is a folder that holds it."""
    return _real(*paths, os.path.expanduser("~"), tempfile.gettempdir())


def _real(*paths: object) -> list[str]:
    return [os.path.realpath(str(path)) for path in paths]


def _files_of(entrant: Entrant) -> list[str]:
    """What its command names, but for an interpreter and for this package. Links stay links."""
    program = entrant.program
    folder = os.path.realpath(program.dir)
    files = {
        os.path.normpath(os.path.join(folder, os.path.relpath(path, program.dir)))
        if is_within(path, program.dir)
        else path
        for path in named_files(program)
        if not (path == program.argv[0] and installed.is_runtime(path))
    }
    classes = [file.removesuffix(".class") for file in files if file.endswith(".class")]
    files.update(inner for stem in classes for inner in glob.glob(f"{glob.escape(stem)}$*.class"))
    return sorted(file for file in files if not is_within(file, str(installed.PACKAGE)))


def _claims(
    entrants: Sequence[Entrant], files: Sequence[list[str]], ours: list[str]
) -> dict[str, set[object]]:
    """For each folder, who has something in it. One program entered twice counts once."""
    claims: defaultdict[str, set[object]] = defaultdict(set)

    def claim(owner: object, paths: Iterable[str]) -> None:
        for path in paths:
            for folder in (path, *map(str, PurePath(path).parents)):
                claims[folder].add(owner)

    claim(None, ours)
    for entrant, named in zip(entrants, files, strict=True):
        folder = os.path.realpath(entrant.program.dir)
        inside = tuple(file for file in named if is_within(file, folder))
        claim((folder, inside or entrant.program.argv), [folder, *named])
    return claims


def _own(entrant: Entrant, files: list[str], claims: dict[str, set[object]]) -> list[str]:
    """Its `dir` if nobody shares it. Else its files, each with its folder if that is unshared."""
    folder = os.path.realpath(entrant.program.dir)
    own = [folder] if len(claims[folder]) == 1 else []
    for file in files:
        if any(is_within(file, path) for path in own):
            continue
        parent = os.path.dirname(file)
        is_plain = is_within(parent, folder) and os.path.realpath(parent) == parent
        if is_plain and os.path.isdir(parent) and len(claims[parent]) == 1:
            own.append(parent)
        elif not _builds_in_place(entrant) and os.path.isfile(file):
            own.append(os.path.realpath(file))
    return own


def _is_anothers(file: str, homes: set[str], ours: list[str]) -> bool:
    return file in ours or any(str(folder) in homes for folder in PurePath(file).parents)


def _exposed(entrants: Sequence[Entrant], homes: set[str], ours: list[str]) -> list[str]:
    """The entrants' folders that lie amid what all may read, as under /opt."""
    trees = {tree for entrant in entrants for tree in installed.trees_for(entrant.program)}

    def is_exposed(home: str) -> bool:
        above = (home, *map(str, PurePath(home).parents))
        nearest = next((folder for folder in above if folder in trees or folder in ours), None)
        return nearest is not None and nearest not in ours

    return sorted(filter(is_exposed, homes))


def _hide(entrants: Sequence[Entrant], paths: list[str]) -> tuple[Entrant, ...]:
    def hide_from(entrant: Entrant) -> Entrant:
        access = entrant.program.access
        hidden = tuple(dict.fromkeys([*access.hidden, *paths]))
        return entrant.with_access(replace(access, hidden=hidden))

    return tuple(hide_from(each) if each.program.limits.confine else each for each in entrants)
