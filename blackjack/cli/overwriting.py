"""Keeps an option that names an output file from overwriting one of the command's inputs."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path

from blackjack.config.file_access import own_folders
from blackjack.config.program_files import CODE_SUFFIXES, files_played_by
from blackjack.config.settings import Entrant
from blackjack.errors import InputError
from blackjack.runs.storage import store
from blackjack.text import quoted

# Nothing tells which of these a build will read.
_SOURCES = (
    *CODE_SUFFIXES,
    ".c",
    ".h",
    ".cc",
    ".cpp",
    ".cxx",
    ".hh",
    ".hpp",
    ".java",
    ".rs",
    ".go",
    ".toml",
)


def refuse_to_overwrite_inputs(
    targets: Mapping[str, Path], source: Sequence[Entrant] | Path
) -> None:
    """Raise InputError if a target, by its option's name, is a file that the command may read.

    `source` is the entrants, or the folder of the run that holds them.
    """
    existing = {option: path for option, path in targets.items() if os.path.isfile(path)}
    if not existing:
        return
    if isinstance(source, Path):
        with closing(store.Store(source)) as stored:
            source = stored.settings.entrants
    for option, path in existing.items():
        if what := next(_uses_of(Path(os.path.realpath(path)), source), None):
            raise InputError(
                f"--{option} would overwrite {path}, which is {what}. Name another file"
            )


def _uses_of(file: Path, entrants: Sequence[Entrant]) -> Iterator[str]:
    typed = (word.partition("=")[2] if word.startswith("--") else word for word in sys.argv[1:])
    if sum(_is_same(file, word) for word in typed) > 1:
        yield "an input of this command too"
    if file.name.lower().endswith((*_SOURCES, "makefile")):
        yield "source code or a settings file"
    local = [entrant for entrant in entrants if not entrant.remote]
    folders = own_folders(local)
    for entrant in local:
        program = entrant.program
        built_from = (
            (Path(program.dir, word) for word in entrant.build.words) if entrant.build else ()
        )
        inputs = [*files_played_by(program), *program.limits.read, *built_from]
        home = os.path.realpath(program.dir)
        is_in_its_folder = home in folders[entrant.name] and file.is_relative_to(home)
        may_be_its_data = is_in_its_folder and file.suffix not in (".html", ".xml")
        if may_be_its_data or any(_is_same(file, path) for path in inputs):
            yield f"a file of {quoted(entrant.name)}"


def _is_same(file: Path, other: str | Path) -> bool:
    with suppress(OSError, ValueError):
        return file.samefile(other)
    return False
