"""Copies one submission into its own folder, within limits, and fixes its encodings and names."""

import errno
import re
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from blackjack.classroom.intake.archives import (
    ARCHIVE,
    DAMAGE,
    MAX_TOTAL_MIB,
    Kind,
    Member,
    Unreadable,
    members_of,
)
from blackjack.classroom.intake.source_code import (
    MAKEFILE,
    files_in,
    is_code,
    is_source,
    is_support,
    read_sample,
    without_comments,
)
from blackjack.config.text_file import without_bom
from blackjack.errors import HostError, InputError
from blackjack.process.program import MIB
from blackjack.text import first_few, quoted

MAX_FILES = 5000
_MAX_DEPTH = 30
_MAX_NESTED_ARCHIVES = 3
_BUILT = re.compile(r"(?i).*\.(o|obj|exe|class|pyc|gch)")
_PUBLIC_CLASS = re.compile(
    r"^public +(?:(?:final|abstract) +)*(?:class|enum|interface) +(\w{1,100})", re.M
)
# The first bytes of ELF, Mach-O of both widths, a fat Mach-O or a Java class, and Windows' PE.
_BINARY = re.compile(rb"\x7fELF|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe|MZ\x90")
BAD_NAME = (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.EILSEQ)


class Unpacker:
    """A copier that creates only plain files and folders, so no path can escape through a link."""

    def __init__(self, max_mib: int) -> None:
        self._max_mib = max_mib
        self._total_bytes = 0
        self._bytes = self._files = 0
        self._notes: list[str] = []
        self._guesses: list[str] = []
        self._built: list[str] = []

    def unpack(self, members: Sequence[Member], folder: Path) -> tuple[list[str], list[str]]:
        """Copy `members` into `folder`, and return the notes and guesses. Raises Unreadable."""
        self._bytes = self._files = 0
        self._notes, self._guesses, self._built = [], [], []
        folder.mkdir(parents=True)
        self._copy_all(members, folder)
        for _ in range(_MAX_NESTED_ARCHIVES):
            files = files_in(folder)
            archives = [file for file in files if ARCHIVE.search(file.name)]
            if any(is_source(file.name) and not is_support(file.name) for file in files):
                self._guesses += (
                    f"did not unpack {quoted(file.name)}, which seems to be a backup"
                    for file in archives
                    if _holds_source(file)
                )
                break
            for file in archives:
                self._unpack_archive(file)
        for file in files_in(folder):
            if file.suffix == ".java":
                self._name_after_class(file)
        if self._built:
            self._notes.append(f"left out files that are already built: {first_few(self._built)}")
        return self._notes, self._guesses

    def _name_after_class(self, file: Path) -> None:
        """Give a file such as `Bot (1).java` the name of its public class, as javac requires."""
        classes = _PUBLIC_CLASS.findall(without_comments(file.name, read_sample(file)))
        if classes and not (wanted := file.with_stem(classes[0])).exists():
            file.rename(wanted)
            self._notes.append(f"renamed {quoted(file.name)} to {quoted(wanted.name)}")

    def _unpack_archive(self, archive: Path) -> None:
        folder = archive.with_name(ARCHIVE.sub("", archive.name).strip(".") or "archive")
        while folder.exists():
            folder = folder.with_name(f"{folder.name}_")
        try:
            with members_of(archive) as members:
                self._copy_all(members, folder)
        except Unreadable as reason:
            raise Unreadable(f"has {quoted(archive.name)}, which {reason}") from None
        archive.unlink()

    def _copy_all(self, members: Sequence[Member], folder: Path) -> None:
        for member in members:
            self._files += member.kind is not Kind.FOLDER
            if self._files > MAX_FILES:
                raise Unreadable(f"holds more than {MAX_FILES:,} files, which is the limit")
            if len(member.parts) > _MAX_DEPTH:
                raise Unreadable(f"has folders more than {_MAX_DEPTH} deep, which is the limit")
            if member.kind is Kind.LINK:
                self._leave_out(member, "it is a link or a special file")
            elif member.kind is Kind.ESCAPING:
                self._leave_out(member, 'its path has ".."')
            else:
                self._copy(member, folder.joinpath(*member.parts))

    def _copy(self, member: Member, path: Path) -> None:
        try:
            if member.kind is Kind.FILE:
                self._write(member, path)
            elif len(member.parts) <= 2 and self._files < MAX_FILES and not path.is_dir():
                self._files += 1
                path.mkdir(parents=True)  # a Makefile may need an empty obj/
        except OSError as error:
            if error.errno not in BAD_NAME:
                raise HostError(f"cannot write {path}: {error.strerror}") from None
            self._leave_out(member, str(error.strerror))

    def _leave_out(self, member: Member, why: str) -> None:
        messages = self._guesses if is_code(member.parts[-1]) else self._notes
        messages.append(f"left out {quoted(member.path)}: {why}")

    def _write(self, member: Member, path: Path) -> None:
        with closing(self._chunks(member)) as chunks:
            if is_built(path.name) or is_built(path.name, start := next(chunks, b"")):
                self._built.append(member.path)
                return
            is_script = without_bom(start[:16]).startswith(b"#!") or path.suffix == ".sh"
            needs_lf = is_script or MAKEFILE.fullmatch(path.name)
            if len(start) < MIB and (needs_lf or is_code(path.name)):
                fixed = without_bom(start)
                fixed = _as_utf8(fixed) if path.suffix in (".java", ".py") else fixed
                fixed = fixed.replace(b"\r\n", b"\n") if needs_lf else fixed
                if fixed != start:
                    self._notes.append(f"changed {quoted(member.path)} from Windows to Unix text")
                start = fixed
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(start)
                file.writelines(chunks)
        if is_script:
            mode = path.stat().st_mode
            path.chmod(mode | (mode & 0o444) >> 2)

    def _chunks(self, member: Member) -> Generator[bytes, None, None]:
        """Yield a file's bytes, and count them: an archive may state false sizes."""
        try:
            with member.open() as file:
                while chunk := file.read(MIB):
                    self._count(len(chunk))
                    yield chunk
        except DAMAGE as error:
            why = getattr(error, "strerror", None) or error
            raise Unreadable(f"has {quoted(member.path)}, which cannot be read: {why}") from None

    def _count(self, size: int) -> None:
        self._bytes += size
        self._total_bytes += size
        if self._bytes > self._max_mib * MIB:
            self._total_bytes -= self._bytes  # its copy will be removed
            raise Unreadable(f"holds more than {self._max_mib:,} MiB, the limit of --max-size")
        if self._total_bytes > MAX_TOTAL_MIB * MIB:
            raise InputError(
                f"the submissions hold more than {MAX_TOTAL_MIB:,} MiB, which is the limit. Lower "
                "--max-size, or take them in several parts with --add"
            )


def is_built(name: str, start: bytes = b"") -> bool:
    """Return whether a file's name, or its first bytes, show that a compiler wrote it."""
    return bool(_BUILT.fullmatch(name) or _BINARY.match(start))


def _holds_source(archive: Path) -> bool:
    with suppress(Unreadable), members_of(archive) as members:
        return any(is_source(member.path) for member in members)
    return False


def _as_utf8(source: bytes) -> bytes:
    """Convert Windows-1252 to UTF-8, because javac and Python refuse it even in a comment."""
    if re.match(rb"(.*\n)?[ \t]*#.*coding[:=]", source):  # a Python file that names its encoding
        return source
    try:
        return source.decode().encode()
    except UnicodeDecodeError:
        return source.decode("cp1252", "replace").encode()
