"""Remembers what intake took from each student, which tells a later edit from a new version."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec

from blackjack.classroom.intake.entry import COPIES
from blackjack.classroom.intake.makefile import Makefile
from blackjack.classroom.intake.source_code import MAKEFILE, is_code, read_sample
from blackjack.classroom.intake.submission import SUPERSEDED
from blackjack.classroom.intake.unpack import is_built
from blackjack.errors import InputError
from blackjack.process.executable import read_start

RECORD = f"{COPIES}/.intake.json"

_BY_PRODUCT = re.compile(r".*\.(d|a|jar|log)|\..*")


class Taken(msgspec.Struct):
    """One submission as intake took it: the hash of each file, and what it wrote in its table."""

    files: dict[str, str]
    keys: dict[str, Any]
    notes: list[str]


_FolderName = Annotated[str, msgspec.Meta(pattern=r"^[^./][^/]*$")]


def read_record(home: Path) -> dict[str, Taken]:
    """Return what was taken, by the name of its folder in entrants/. Raises InputError."""
    try:
        return msgspec.json.decode((home / RECORD).read_bytes(), type=dict[_FolderName, Taken])
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(
            f"cannot read {home / RECORD}: {getattr(error, 'strerror', 'it is damaged')}. Restore "
            "it, or delete it. Without it, intake cannot tell your edits from a student's changes"
        ) from None


def hash_copy(folder: Path) -> dict[str, str]:
    """Hash each file of a new copy, apart from its earlier attempts."""
    return {name: _hash(folder / name) for name in _names_below(folder)}


def edited_files(
    folder: Path, taken: Mapping[str, str], new: Mapping[str, str] | None = None
) -> list[str]:
    """List the files that were changed, added or deleted by hand, and are not so in `new`."""
    present = set(_names_below(folder))
    products = _products(folder, present)

    def is_edited(name: str) -> bool:
        path = folder / name
        if name in products and not (name in taken and is_code(name)):
            return False
        if name not in taken and (
            _BY_PRODUCT.fullmatch(path.name) or is_built(name, read_start(path, 4) or b"")
        ):
            return False
        now = _hash(path) if name in present else None
        return now != taken.get(name) and (new is None or now != new.get(name))

    return sorted(filter(is_edited, present | taken.keys()))


def _products(folder: Path, names: set[str]) -> set[str]:
    """Return the files that a Makefile writes, which may be text."""
    return {
        os.path.normpath(Path(name).parent / product)
        for name in names
        if MAKEFILE.fullmatch(Path(name).name) and os.path.isfile(folder / name)
        for product in Makefile(read_sample(folder / name)).products()
    }


def _names_below(folder: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        folders[:] = set(folders) - {SUPERSEDED, "__pycache__", ".git"}
        yield from (os.path.relpath(Path(parent, name), folder) for name in files)


def _hash(path: Path) -> str:
    if path.is_symlink() or not path.is_file():  # a build may leave a pipe, which never ends
        return "not a file"
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
