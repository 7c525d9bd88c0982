"""Lists a folder, a zip or a tar alike, with names that are safe to make files of."""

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
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from blackjack.classroom.intake.rationed import OverRation, Rationed
from blackjack.config.text_file import without_mark
from blackjack.process.limits import MIB

try:
    from compression.zstd import ZstdError  # type: ignore[import-not-found, unused-ignore]
except ImportError:  # before Python 3.14, tarfile does not read Zstandard
    ZstdError = OSError

MAX_MEMBERS = 500_000
MAX_TOTAL_MIB = 4096
MOST_READ = 1 << 18
"""How much of a file is searched for what it is."""
ARCHIVE = re.compile(r"(?i)\.(zip|tar|tgz|tbz2|txz|tar\.(gz|bz2|xz))$")
DAMAGE = (
    zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError,
    ValueError, NotImplementedError, RecursionError, IndexError, ZstdError,
    MemoryError,  # an xz header may ask for gigabytes
)  # fmt: skip
"""What reading a broken archive can raise."""

_CLUTTER = re.compile(
    r"(?i)__MACOSX|\._.*|\.DS_Store|Thumbs\.db|desktop\.ini|\.git|\.svn|\.hg|\.idea|\.vs|\.vscode"
    r"|__pycache__|\.?venv|.*\.dSYM|\.ipynb_checkpoints|CMakeFiles|cmake-build-.*"
)
_MAX_INDEX_MIB = 64
_LONGEST_PATH = 4096
_USUAL_TAR_HEADER = 3 * tarfile.BLOCKSIZE
_INDEX_TOO_LARGE = f"has more than {_MAX_INDEX_MIB} MiB of names and headers, which is the limit"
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


def start_of(member: Member) -> str:
    """Return the start of a file's text. Damage gives none, and is told when the file is copied."""
    with suppress(*DAMAGE):
        if member.kind is Kind.FILE and (file := member.open()):
            with file:
                return without_mark(file.read(MOST_READ)).decode(errors="replace")
    return ""


@contextmanager
def members_of(source: Path, skip: Collection[Path] = ()) -> Iterator[list[Member]]:
    """All but clutter such as `__MACOSX`, and the real paths in `skip`. Raises Unreadable."""
    if source.is_dir():
        yield _listed(_in_folder(Path(os.path.realpath(source)), skip))
        return
    if not source.is_file():
        raise Unreadable("is a pipe or a device. Name a folder, a zip or a tar")
    with ExitStack() as stack:
        try:
            found = _in_archive(stack.enter_context(source.open("rb")), stack)
        except OverRation:
            raise Unreadable(_INDEX_TOO_LARGE) from None
        except DAMAGE as error:
            why = getattr(error, "strerror", None) or "it is damaged, or neither a zip nor a tar"
            raise Unreadable(f"cannot be read: {why}") from None
        yield _listed(found)


class _TarHeader(tarfile.TarInfo):
    """tarfile reads a long name into memory, however long its header says that it is."""

    def _proc_member(self, archive: Any) -> Any:
        file = archive.fileobj
        archive.fileobj = Rationed(file, _MAX_INDEX_MIB * MIB)
        try:
            return super()._proc_member(archive)  # type: ignore[misc]
        finally:
            archive.fileobj = file


def _in_archive(file: IO[bytes], stack: ExitStack) -> Iterator[Member]:
    """By content. A tar is tried first, since one that ends with a zip would pass for that zip."""
    with suppress(tarfile.TarError):
        tar = tarfile.TarFile.open(fileobj=file, tarinfo=_TarHeader, encoding="utf-8")
        return _in_tar(stack.enter_context(tar))
    rationed = Rationed(file, _MAX_INDEX_MIB * MIB)
    archive = stack.enter_context(zipfile.ZipFile(cast(IO[bytes], rationed)))
    rationed.left = sys.maxsize  # its index is read, and files are counted as they come
    return _in_zip(archive)


def _listed(found: Iterator[Member]) -> list[Member]:
    members = []
    try:
        for count, member in enumerate(found):
            _check_count(count + 1)
            clutter = [n for n, part in enumerate(member.parts) if _CLUTTER.fullmatch(part)]
            # A student who handed in only clutter is still a student.
            members.append(Member(member.parts[: clutter[0]], Kind.FOLDER) if clutter else member)
    except OverRation:
        raise Unreadable(_INDEX_TOO_LARGE) from None
    except DAMAGE as error:
        raise Unreadable(f"cannot be read: {str(error) or 'it is damaged'}") from None
    return [member for member in members if member.parts]


def _check_count(files: int) -> None:
    if files > MAX_MEMBERS:
        raise Unreadable(f"holds more than {MAX_MEMBERS:,} files, which is the limit")


def _member(name: str, kind: Kind, opener: Callable[[], IO[bytes] | None]) -> Member:
    if len(name) > _LONGEST_PATH:
        raise Unreadable(f"has a path of more than {_LONGEST_PATH:,} characters, past the limit")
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
    _check_count(len(archive.infolist()))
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
    in_long_headers = 0
    for info in archive:
        in_long_headers += max(0, info.offset_data - info.offset - _USUAL_TAR_HEADER)
        if in_long_headers > _MAX_INDEX_MIB * MIB:
            raise OverRation
        if info.offset_data + info.size > MAX_TOTAL_MIB * MIB:
            raise Unreadable(f"holds more than {MAX_TOTAL_MIB:,} MiB, which is the limit")
        kind = Kind.FILE if info.isfile() else Kind.FOLDER if info.isdir() else Kind.LINK
        yield _member(info.name, kind, partial(archive.extractfile, info))
