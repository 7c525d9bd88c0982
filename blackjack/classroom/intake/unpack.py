"""Copies one submission into its own folder, within limits, and mends what travel did to it."""

import errno
import re
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from blackjack.classroom.intake.file_kinds import MAKEFILE, files_in, is_code, is_source, is_support
from blackjack.classroom.intake.imports import read_start, without_comments
from blackjack.classroom.intake.members import (
    ARCHIVE,
    DAMAGE,
    MAX_TOTAL_MIB,
    Kind,
    Member,
    Unreadable,
    members_of,
)
from blackjack.config.text_file import without_mark
from blackjack.errors import HostError, InputError
from blackjack.process.limits import MIB
from blackjack.text import quoted

MAX_FILES = 5000
_MAX_DEPTH = 30
_ARCHIVES_IN_ARCHIVES = 3
_BUILT = re.compile(r"(?i).*\.(o|obj|exe|class|pyc|gch)")
_PUBLIC_CLASS = re.compile(
    r"^public +(?:(?:final|abstract) +)*(?:class|enum|interface) +(\w{1,100})", re.M
)
# ELF, Mach-O of both widths, a fat Mach-O or a Java class, and Windows' PE.
_BINARY_MARKS = (
    b"\x7fELF",
    b"\xcf\xfa\xed\xfe",
    b"\xce\xfa\xed\xfe",
    b"\xca\xfe\xba\xbe",
    b"MZ\x90",
)
BAD_NAME = (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.EILSEQ)


class Unpacker:
    """It makes only plain files and folders, so no later name can lead out through a link."""

    def __init__(self, max_mib: int) -> None:
        self._max_mib = max_mib
        self._in_all = 0
        self._bytes = self._files = 0
        self._notes: list[str] = []
        self._guesses: list[str] = []
        self._stale: list[str] = []

    def unpack(self, members: Sequence[Member], folder: Path) -> tuple[list[str], list[str]]:
        """Return notes of what was changed or left out, and guesses. Raises Unreadable."""
        self._bytes = self._files = 0
        self._notes, self._guesses, self._stale = [], [], []
        folder.mkdir(parents=True)
        self._copy_all(members, folder)
        for _ in range(_ARCHIVES_IN_ARCHIVES):
            files = files_in(folder)
            archives = [file for file in files if ARCHIVE.search(file.name)]
            if any(is_source(file.name) and not is_support(file.name) for file in files):
                self._guesses += (
                    f"took {quoted(file.name)} for a backup, and did not unpack it"
                    for file in archives
                    if _holds_source(file)
                )
                break
            for file in archives:
                self._open_up(file)
        for file in files_in(folder):
            if file.suffix == ".java":
                self._name_after_class(file)
        if self._stale:
            more = f" and {len(self._stale) - 1:,} more" if self._stale[1:] else ""
            self._notes.append(f"left out what was built already: {quoted(self._stale[0])}{more}")
        return self._notes, self._guesses

    def _name_after_class(self, file: Path) -> None:
        """Undo a renaming such as `Bot (1).java` or `ada.java`, which javac would refuse."""
        classes = _PUBLIC_CLASS.findall(without_comments(file.name, read_start(file)))
        if classes and not (wanted := file.with_stem(classes[0])).exists():
            file.rename(wanted)
            self._notes.append(f"renamed {quoted(file.name)} to {quoted(wanted.name)}")

    def _open_up(self, archive: Path) -> None:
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
                self._leave_out(member, ", a link or a special file")
            elif member.kind is Kind.ESCAPING:
                self._leave_out(member, ", whose path has ..")
            else:
                self._copy(member, folder.joinpath(*member.parts))

    def _copy(self, member: Member, path: Path) -> None:
        try:
            if member.kind is Kind.FILE:
                self._write(member, path)
            elif len(member.parts) <= 2 and self._files < MAX_FILES and not path.is_dir():
                self._files += 1
                path.mkdir(parents=True)  # a Makefile may count on an empty obj/
        except OSError as error:
            if error.errno not in BAD_NAME:
                raise HostError(f"cannot write {path}: {error.strerror}") from None
            self._leave_out(member, f": {error.strerror}")

    def _leave_out(self, member: Member, why: str) -> None:
        told = self._guesses if is_code(member.parts[-1]) else self._notes
        told.append(f"left out {quoted(member.path)}{why}")

    def _write(self, member: Member, path: Path) -> None:
        if _BUILT.fullmatch(path.name):
            self._stale.append(member.path)
            return
        with closing(self._chunks(member)) as chunks:
            start = next(chunks, b"")
            if start.startswith(_BINARY_MARKS):
                self._stale.append(member.path)
                return
            is_script = without_mark(start[:16]).startswith(b"#!") or path.suffix == ".sh"
            needs_lf = is_script or MAKEFILE.fullmatch(path.name)
            if len(start) < MIB and (needs_lf or is_code(path.name)):
                mended = without_mark(start)
                mended = _as_utf8(mended) if path.suffix in (".java", ".py") else mended
                mended = mended.replace(b"\r\n", b"\n") if needs_lf else mended
                if mended != start:
                    self._notes.append(f"changed {quoted(member.path)} from Windows text to Unix")
                start = mended
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(start)
                file.writelines(chunks)
        if is_script:
            mode = path.stat().st_mode
            path.chmod(mode | (mode & 0o444) >> 2)

    def _chunks(self, member: Member) -> Generator[bytes, None, None]:
        """Bytes are counted as they come, since an archive may lie about its sizes."""
        try:
            file = member.open()
            assert file, "a file can be opened"
            with file:
                while chunk := file.read(MIB):
                    self._count(len(chunk))
                    yield chunk
        except DAMAGE as error:
            why = getattr(error, "strerror", None) or error
            raise Unreadable(
                f"has a file that cannot be read, {quoted(member.path)}: {why}"
            ) from None

    def _count(self, size: int) -> None:
        self._bytes += size
        self._in_all += size
        if self._bytes > self._max_mib * MIB:
            self._in_all -= self._bytes  # its copy will be removed
            raise Unreadable(f"holds more than {self._max_mib:,} MiB, the limit of --max-size")
        if self._in_all > MAX_TOTAL_MIB * MIB:
            raise InputError(
                f"the submissions hold more than {MAX_TOTAL_MIB:,} MiB, which is the limit. Lower "
                "--max-size, or take them in several parts with --add"
            )


def _holds_source(archive: Path) -> bool:
    with suppress(Unreadable), members_of(archive) as members:
        return any(is_source(member.path) for member in members)
    return False


def _as_utf8(source: bytes) -> bytes:
    """Recode what Windows saved in its code page: javac and Python refuse it even in a comment."""
    if re.match(rb"(.*\n)?[ \t]*#.*coding[:=]", source):  # Python's own way to name a code page
        return source
    try:
        return source.decode().encode()
    except UnicodeDecodeError:
        return source.decode("cp1252", "replace").encode()
