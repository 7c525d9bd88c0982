"""Lists the files of a folder, a zip or a tar in one way, with names that are safe to create."""

import lzma
import os
import re
import stat
import sys
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from blackjack.config.text_file import without_bom
from blackjack.process.program import MIB

try:
    from compression.zstd import ZstdError  # type: ignore[import-not-found, unused-ignore]
except ImportError:  # before Python 3.14, tarfile does not read Zstandard
    ZstdError = OSError

MAX_MEMBERS = 500_000
MAX_TOTAL_MIB = 4096
SAMPLE_SIZE = 1 << 18
"""How much of a file is read to find out what it is."""
ARCHIVE = re.compile(r"(?i)\.(zip|tar|tgz|tbz2|txz|tar\.(gz|bz2|xz))$")
DAMAGE = (
    zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError,
    ValueError, NotImplementedError, RecursionError, IndexError, ZstdError,
    MemoryError,  # an xz header may ask for gigabytes
)  # fmt: skip
"""The exceptions that reading a damaged archive can raise."""

_CLUTTER = re.compile(
    r"(?i)__MACOSX|\._.*|\.DS_Store|Thumbs\.db|desktop\.ini|\.git|\.svn|\.hg|\.idea|\.vs|\.vscode"
    r"|__pycache__|\.?venv|.*\.dSYM|\.ipynb_checkpoints|CMakeFiles|cmake-build-.*"
)
_MAX_INDEX_MIB = 64
_MAX_PATH = 4096
_USUAL_TAR_HEADER = 3 * tarfile.BLOCKSIZE
_INDEX_TOO_LARGE = f"has more than {_MAX_INDEX_MIB} MiB of names and headers, which is the limit"
_ZIP_ENCRYPTED, _ZIP_UTF8 = 0x1, 0x800


class Unreadable(Exception):
    """An archive or a file that cannot be used. The text is a sentence without its subject."""


class Kind(Enum):
    FILE = auto()
    FOLDER = auto()
    LINK = auto()  # or a device or a pipe: never followed, and never created
    ESCAPING = auto()  # its path has ..


class Member(NamedTuple):
    """One entry of a folder or archive. `parts` never holds `..`, a root or an empty name."""

    parts: tuple[str, ...]
    kind: Kind
    open: Callable[[], IO[bytes]]

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    def renamed(self, *parts: str) -> "Member":
        return self._replace(parts=parts)

    def sample(self) -> str:
        """Return the start of a file's text, or "" if it is damaged: copying it reports that."""
        if self.kind is Kind.FILE:
            with suppress(*DAMAGE), self.open() as file:
                return without_bom(file.read(SAMPLE_SIZE)).decode(errors="replace")
        return ""


class LimitedFile:
    """A file that raises Unreadable after `left` bytes, for libraries that read without limit."""

    def __init__(self, file: IO[bytes], left: int, message: str) -> None:
        self._file, self.left, self._message = file, left, message

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(size if 0 <= size <= self.left else self.left + 1)
        self.left -= len(data)
        if self.left < 0:
            raise Unreadable(self._message)
        return data

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


@contextmanager
def members_of(
    source: Path, skip: Collection[Path] = (), *, follows_top_links: bool = False
) -> Iterator[list[Member]]:
    """List `source` without clutter, such as `__MACOSX`, and without the real paths in `skip`.

    Set `follows_top_links` only for the folder of a class, where they are the instructor's own.
    """
    members: list[Member] = []
    with ExitStack() as stack:
        try:
            for member in _entries(source, skip, follows_top_links, stack):
                if len(members) >= MAX_MEMBERS:
                    raise Unreadable(f"holds more than {MAX_MEMBERS:,} files, which is the limit")
                # Keep a folder that holds only clutter, so that its student still gets a grade.
                if clutter := [n for n, p in enumerate(member.parts) if _CLUTTER.fullmatch(p)]:
                    member = Member(member.parts[: clutter[0]], Kind.FOLDER, member.open)
                members.append(member)
        except DAMAGE as error:
            why = getattr(error, "strerror", None) or "it is damaged, or neither a zip nor a tar"
            raise Unreadable(f"cannot be read: {why}") from None
        yield [member for member in members if member.parts]


def _entries(
    source: Path, skip: Collection[Path], follows_top_links: bool, stack: ExitStack
) -> Iterator[Member]:
    if source.is_dir():
        return _in_folder(Path(os.path.realpath(source)), skip, follows_top_links)
    if not source.is_file():
        raise Unreadable("is a pipe or a device. Name a folder, a zip or a tar")
    file = stack.enter_context(source.open("rb"))
    # A tar is tried first, because zipfile would mistake one that ends with a zip for that zip.
    with suppress(tarfile.TarError):
        tar = tarfile.TarFile.open(fileobj=file, tarinfo=_TarHeader, encoding="utf-8")
        return _in_tar(stack.enter_context(tar))
    limited = LimitedFile(file, _MAX_INDEX_MIB * MIB, _INDEX_TOO_LARGE)
    archive = stack.enter_context(zipfile.ZipFile(cast(IO[bytes], limited)))
    limited.left = sys.maxsize  # the index has been read, and files are counted when copied
    return _in_zip(archive)


def _in_folder(root: Path, skip: Collection[Path], follows_top_links: bool) -> Iterator[Member]:
    pending = [root]
    while pending:
        folder = pending.pop()
        try:
            paths = sorted(folder.iterdir())
        except OSError:
            if folder == root:
                raise
            # Copying this stand-in fails, so that only the folder's owner is affected.
            name = str(folder.relative_to(root) / "*")
            yield _member(name, Kind.FILE, partial(open, folder, "rb"))
            continue
        for path in paths:
            if path in skip:
                continue
            kind = Kind.LINK
            if (follows_top_links and folder == root) or not os.path.islink(path):
                kind = Kind.FILE if os.path.isfile(path) else kind
                kind = Kind.FOLDER if os.path.isdir(path) else kind
            if kind is Kind.FOLDER and not _CLUTTER.fullmatch(path.name):
                pending.append(path)
            yield _member(str(path.relative_to(root)), kind, partial(open, path, "rb"))


def _in_zip(archive: zipfile.ZipFile) -> Iterator[Member]:
    for info in archive.infolist():
        name = info.filename
        # macOS writes UTF-8 without saying so, and zipfile has then read it as cp437.
        if not info.flag_bits & _ZIP_UTF8 and name == info.orig_filename:
            name = name.encode("cp437").decode(errors="surrogateescape")
        kind = Kind.LINK if stat.S_ISLNK(info.external_attr >> 16) else Kind.FILE
        yield _member(name, kind, partial(_open_zipped, archive, info))


def _open_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & _ZIP_ENCRYPTED:
        raise ValueError("it needs a password")
    # zipfile unpacks the other methods without a limit on memory.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is not compressed by deflate, the usual method")
    return archive.open(info)


class _TarHeader(tarfile.TarInfo):
    """A header of limited size. tarfile itself reads a name of any length into memory."""

    def _proc_member(self, archive: Any) -> Any:
        file = archive.fileobj
        archive.fileobj = LimitedFile(file, _MAX_INDEX_MIB * MIB, _INDEX_TOO_LARGE)
        try:
            return super()._proc_member(archive)  # type: ignore[misc]
        finally:
            archive.fileobj = file


def _in_tar(archive: tarfile.TarFile) -> Iterator[Member]:
    in_long_headers = 0
    for info in archive:
        in_long_headers += max(0, info.offset_data - info.offset - _USUAL_TAR_HEADER)
        if in_long_headers > _MAX_INDEX_MIB * MIB:
            raise Unreadable(_INDEX_TOO_LARGE)
        if info.offset_data + info.size > MAX_TOTAL_MIB * MIB:
            raise Unreadable(f"holds more than {MAX_TOTAL_MIB:,} MiB, which is the limit")
        kind = Kind.FILE if info.isfile() else Kind.FOLDER if info.isdir() else Kind.LINK
        yield _member(info.name, kind, partial(archive.extractfile, info))


def _member(name: str, kind: Kind, opener: Callable[[], Any]) -> Member:
    if len(name) > _MAX_PATH:
        raise Unreadable(f"has a path of more than {_MAX_PATH:,} characters, which is the limit")
    raw = name.encode(errors="surrogateescape")
    try:
        name = raw.decode()
    except UnicodeDecodeError:
        name = raw.decode("cp437")  # the code page of zips made by Windows
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    parts = [re.sub(r"[\x00-\x1f\x7f-\x9f]", "_", part) for part in name.split("/")]
    if ".." in parts:
        kind = Kind.ESCAPING
    elif name.endswith("/"):
        kind = Kind.FOLDER
    return Member(tuple(part for part in parts if part not in ("", ".", "..")), kind, opener)
