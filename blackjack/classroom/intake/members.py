"""Lists a folder, a zip or a tar alike, with names that are safe to make files of."""

import lzma
import os
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import IO

from blackjack.transport.limits import MIB

MAX_MEMBERS = 500_000
MAX_TOTAL_MIB = 4096
ARCHIVE = re.compile(r"(?i)\.(zip|tar|tgz|tbz2|txz|tar\.(gz|bz2|xz))$")
DAMAGE = (
    zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError,
    ValueError, NotImplementedError,
)  # fmt: skip
"""What reading a broken archive can raise."""

_CLUTTER = re.compile(
    r"(?i)__MACOSX|\._.*|\.DS_Store|Thumbs\.db|desktop\.ini|\.git|\.svn|\.hg|\.idea|\.vs|\.vscode"
    r"|__pycache__|\.?venv|.*\.dSYM|\.ipynb_checkpoints"
)
_ZIP_ENCRYPTED, _ZIP_UTF8 = 0x1, 0x800


class Unreadable(Exception):
    """Why an archive or a file cannot be taken in. The text reads on from its name."""


class Kind(Enum):
    FILE = auto()
    FOLDER = auto()
    LINK = auto()  # or a device or a pipe: never followed, and never made
    ESCAPING = auto()


@dataclass(frozen=True)
class Member:
    """`parts` holds no `..`, no root and no empty name, whatever the archive said."""

    parts: tuple[str, ...]
    kind: Kind
    open: Callable[[], IO[bytes] | None] = lambda: None

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    def below(self, depth: int) -> "Member":
        return replace(self, parts=self.parts[depth:])

    def renamed(self, *parts: str) -> "Member":
        return replace(self, parts=parts)


@contextmanager
def members_of(source: Path, skip: Collection[Path] = ()) -> Iterator[list[Member]]:
    """All but clutter such as `__MACOSX`, and the real paths in `skip`. Raises Unreadable."""
    if source.is_dir():
        yield _listed(_in_folder(Path(os.path.realpath(source)), skip))
        return
    try:
        archive = _opened(source)
    except DAMAGE as error:
        why = getattr(error, "strerror", None) or "it is damaged, or neither a zip nor a tar"
        raise Unreadable(f"cannot be read: {why}") from None
    with archive:
        yield _listed(
            _in_zip(archive) if isinstance(archive, zipfile.ZipFile) else _in_tar(archive)
        )


def _opened(path: Path) -> zipfile.ZipFile | tarfile.TarFile:
    """By content. A tar is tried first, since one that ends with a zip would pass for that zip."""
    return (
        tarfile.open(path, encoding="utf-8") if tarfile.is_tarfile(path) else zipfile.ZipFile(path)
    )


def _listed(found: Iterator[Member]) -> list[Member]:
    members = []
    try:
        for count, member in enumerate(found):
            if count >= MAX_MEMBERS:
                raise Unreadable(f"holds more than {MAX_MEMBERS:,} files, which is the limit")
            clutter = [n for n, part in enumerate(member.parts) if _CLUTTER.fullmatch(part)]
            # A student who handed in only clutter is still a student.
            members.append(Member(member.parts[: clutter[0]], Kind.FOLDER) if clutter else member)
    except DAMAGE as error:
        raise Unreadable(f"cannot be read: {error}") from None
    return [member for member in members if member.parts]


def _member(name: str, kind: Kind, opener: Callable[[], IO[bytes] | None]) -> Member:
    name = unicodedata.normalize("NFC", _decoded(name)).replace("\\", "/")
    parts = [re.sub(r"[\x00-\x1f\x7f-\x9f]", "_", part) for part in name.split("/")]
    if ".." in parts:
        kind = Kind.ESCAPING
    elif name.endswith("/"):
        kind = Kind.FOLDER
    return Member(tuple(part for part in parts if part not in ("", ".", "..")), kind, opener)


def _decoded(name: str) -> str:
    """Bytes that are not UTF-8 are taken for the code page of Windows' own zips."""
    raw = name.encode(errors="surrogateescape")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("cp437")


def _in_folder(root: Path, skip: Collection[Path]) -> Iterator[Member]:
    """Only a link at the top is followed: that one is the instructor's own."""
    pending = [root]
    while pending:
        folder = pending.pop()
        try:
            paths = sorted(folder.iterdir())
        except OSError:
            if folder == root:
                raise
            yield _member(str(folder.relative_to(root) / "*"), Kind.FILE, partial(_read, folder))
            continue
        for path in paths:
            if path in skip:
                continue
            kind = Kind.LINK
            if folder == root or not os.path.islink(path):
                kind = Kind.FILE if os.path.isfile(path) else kind
                kind = Kind.FOLDER if os.path.isdir(path) else kind
            if kind is Kind.FOLDER and not _CLUTTER.fullmatch(path.name):
                pending.append(path)
            yield _member(str(path.relative_to(root)), kind, partial(_read, path))


def _read(path: Path) -> IO[bytes]:
    return path.open("rb")


def _in_zip(archive: zipfile.ZipFile) -> Iterator[Member]:
    for info in archive.infolist():
        name = info.filename
        # macOS writes UTF-8 without saying so, and zipfile has then read it as cp437.
        if not info.flag_bits & _ZIP_UTF8 and name == info.orig_filename:
            name = name.encode("cp437").decode(errors="surrogateescape")
        kind = Kind.LINK if stat.S_ISLNK(info.external_attr >> 16) else Kind.FILE
        yield _member(name, kind, partial(_read_zipped, archive, info))


def _read_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & _ZIP_ENCRYPTED:
        raise ValueError("it needs a password")
    # zipfile inflates the other methods without a bound on memory.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is not compressed in the usual way, by deflate")
    return archive.open(info)


def _in_tar(archive: tarfile.TarFile) -> Iterator[Member]:
    for info in archive:
        if info.offset_data + info.size > MAX_TOTAL_MIB * MIB:
            raise Unreadable(f"holds more than {MAX_TOTAL_MIB:,} MiB, which is the limit")
        kind = Kind.FILE if info.isfile() else Kind.FOLDER if info.isdir() else Kind.LINK
        yield _member(info.name, kind, partial(archive.extractfile, info))
