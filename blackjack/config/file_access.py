"""Decides, under `confine` or `user`, which files are each entrant's own and which are hidden."""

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
    entrants: Sequence[Entrant],
    base: Path,
    source: Path | None,
    mistakes: Mistakes,
    build_key: str = "build",
) -> tuple[Entrant, ...]:
    """Give each local entrant its own files. `base` is the folder of `source`, the players.toml."""
    local = [entrant for entrant in entrants if not entrant.remote]
    private = _private_paths(base, source or base)
    owned = _own_paths(local, private)
    folders = {path for own in owned for path in own if os.path.isdir(path)}
    assigned = []
    for entrant, own in zip(local, owned, strict=True):
        if _builds_in_place(entrant) and not (own and folders.issuperset(own)):
            mistakes.add(
                f"[[player]] {quoted(entrant.name)}, {build_key}",
                f"under {'confine' if entrant.program.limits.confine else 'user'} a build needs a "
                "folder of its own to write in, without this file or another entrant in it. Move "
                "its files into a new folder, and set dir to that",
            )
        allowed = (p for p in own if p in folders or not _is_forbidden(p, folders, private))
        assigned.append(entrant.with_access(Access(tuple(allowed))))
    for path in local[0].program.limits.read if local else ():
        if path in private:
            mistakes.add("[limits], read", f"{quoted(path, 200)} is private. Name only parts of it")
    confined = iter(_hide(assigned, [*private, *_exposed(assigned, folders, private)]))
    return tuple(entrant if entrant.remote else next(confined) for entrant in entrants)


def own_folders(entrants: Sequence[Entrant], *runs: Path | None) -> dict[str, list[str]]:
    """Return, by name, each entrant's own folders under `confine`. None of them holds a run."""
    owned = _own_paths(entrants, _private_paths(Path(), *filter(None, runs)))
    return {
        entrant.name: list(filter(os.path.isdir, own))
        for entrant, own in zip(entrants, owned, strict=True)
    }


def hide_runs(
    entrants: Sequence[Entrant],
    *folders: Path | None,
    advice: str = "Choose another folder with --out",
) -> tuple[Entrant, ...]:
    """Keep confined entrants out of these runs' folders, and of the default place for runs."""
    runs = _real(*filter(None, folders))
    for entrant in entrants:
        for run in runs:
            if any(is_within(run, own) for own in entrant.program.access.own):
                raise InputError(
                    f"the run's folder {run} is inside the folder of {quoted(entrant.name)}, which "
                    f"could then read the seed. {advice}"
                )
    return _hide(entrants, [*runs, *_real("runs")])


def _builds_in_place(entrant: Entrant) -> bool:
    """Say whether the entrant's build writes in its own folder. A strategy is built elsewhere."""
    return bool(entrant.build and not entrant.strategy)


def _private_paths(*paths: Path) -> list[str]:
    """Return the paths that no entrant may own, and that no entrant's own folder may contain."""
    return _real(*paths, os.path.expanduser("~"), tempfile.gettempdir())


def _real(*paths: object) -> list[str]:
    return [os.path.realpath(str(path)) for path in paths]


def _files_of(entrant: Entrant) -> list[str]:
    """List the files that a command names, except interpreters and this package."""
    program = entrant.program
    folder = os.path.realpath(program.dir)  # only the folder: a link inside it is not followed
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


def _own_paths(entrants: Sequence[Entrant], private: list[str]) -> list[list[str]]:
    """Return the files and folders that belong to each entrant."""
    files = [_files_of(entrant) for entrant in entrants]
    # For each folder, who has something in it. A program that is entered twice counts once.
    claims: defaultdict[str, set[object]] = defaultdict(set)

    def claim(owner: object, paths: Iterable[str]) -> None:
        for path in paths:
            for folder in (path, *map(str, PurePath(path).parents)):
                claims[folder].add(owner)

    claim(None, private)
    for entrant, named in zip(entrants, files, strict=True):
        folder = os.path.realpath(entrant.program.dir)
        inside = tuple(file for file in named if is_within(file, folder))
        claim((folder, inside or entrant.program.argv), [folder, *named])
    return [_own(*each, claims) for each in zip(entrants, files, strict=True)]


def _own(entrant: Entrant, files: list[str], claims: dict[str, set[object]]) -> list[str]:
    """Return the entrant's `dir` if unshared, or else each file or that file's unshared folder."""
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


def _is_forbidden(file: str, folders: set[str], private: list[str]) -> bool:
    """Say whether a file is private, or is inside the folder of another entrant."""
    return file in private or any(str(folder) in folders for folder in PurePath(file).parents)


def _exposed(entrants: Sequence[Entrant], folders: set[str], private: list[str]) -> list[str]:
    """List the entrants' folders that are inside a tree that all may read, such as /opt."""
    trees = {tree for entrant in entrants for tree in installed.trees_for(entrant.program)}

    def is_exposed(own: str) -> bool:
        above = (own, *map(str, PurePath(own).parents))
        nearest = next((folder for folder in above if folder in trees or folder in private), None)
        return nearest is not None and nearest not in private

    return sorted(filter(is_exposed, folders))


def _hide(entrants: Sequence[Entrant], paths: list[str]) -> tuple[Entrant, ...]:
    def hide_from(entrant: Entrant) -> Entrant:
        access = entrant.program.access
        hidden = tuple(dict.fromkeys([*access.hidden, *paths]))
        return entrant.with_access(replace(access, hidden=hidden))

    return tuple(hide_from(each) if each.program.limits.confine else each for each in entrants)
