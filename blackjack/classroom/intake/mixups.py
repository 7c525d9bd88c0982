"""Refuses a source of folders and files whose reading would split or merge students."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePath

from blackjack.classroom.intake.candidates import MAIN
from blackjack.classroom.intake.file_kinds import (
    CPP,
    HEADERS,
    C,
    is_handed_in,
    is_source,
    is_support,
    words_in,
)
from blackjack.classroom.intake.gradescope import METADATA
from blackjack.classroom.intake.imports import paths_loaded, without_comments
from blackjack.classroom.intake.members import ARCHIVE, Member, start_of
from blackjack.classroom.intake.services import read_name
from blackjack.errors import InputError
from blackjack.text import quoted

_VERSION = re.compile(
    r"(?i)[ _-]{0,3}\(\d+\)$|[ _-]{1,3}(copy( \d+)?|old|late|final|resubmi\w+|(v|attempt.?)\d+)$"
    r"|[ _-]{1,3}20\d\d-\d\d-\d\d([ _T-][\d_.-]*)?$"
)
_USUAL_FOLDER = re.compile(r"(?i).*(player|src|source|include|lib|common|old|part|code).*|v?\d")
_NOT_A_STUDENTS = {"card", "blackjack", *sys.stdlib_module_names}  # the lab's, ours and Python's
_MOST_FILES_OF_ONE = 8
_ONE_FOLDER_EACH = "Put each student's files in one folder of their own"


def check_loose_files(loose: Sequence[Member]) -> None:
    """Refuse loose files that belong together, since each would be taken for a student."""
    texts = {m.path: without_comments(m.path, start_of(m)) for m in loose if is_source(m.path)}
    names = [m.path for m in loose if is_handed_in(m.path) or _is_piece(m.path, texts)]
    words = {name: set(words_in(PurePath(name).stem)) for name in names}
    holders = defaultdict(list)
    for name in words:
        for word in words[name]:
            holders[word].append(name)
    for name in filter(is_handed_in, names):
        partners: list[str] = []
        for tail in sorted(paths_loaded(name, texts.get(name, ""))):
            wanted = PurePath(tail[-1])
            own = set(words_in(wanted.stem))
            if own and PurePath(tail[0]).stem not in _NOT_A_STUDENTS:
                alike = [other for other in holders[min(own)] if own <= words[other]]
                partners += (
                    other
                    for other in alike
                    if other.endswith(wanted.suffix) and _is_loadable(other, texts)
                )
        for word in sorted(words[name]):  # one that few names have stands for the student
            if len(holders[word]) <= min(_MOST_FILES_OF_ONE, len(words) - 1):
                partners += (other for other in holders[word] if _is_piece(other, texts))
        if partners := [other for other in partners if other != name]:
            partner = max(partners, key=lambda other: len(words[other] & words[name]))
            raise InputError(
                f"{quoted(name, 200)} and {quoted(partner, 200)} seem to be one student's, and are "
                f"not named as any export that intake knows. {_ONE_FOLDER_EACH}"
            )


def _is_loadable(name: str, texts: Mapping[str, str]) -> bool:
    """In Java any capital word may be a class, so that one with a main is taken for a player."""
    return not name.endswith(".java") or _is_piece(name, texts)


def _is_piece(name: str, texts: Mapping[str, str]) -> bool:
    """Tell whether a file is of a kind that comes with a player, and cannot be one."""
    if name.lower().endswith(HEADERS) or "makefile" in name.lower():
        return name != "card.h"
    text = texts.get(name, "")
    needs_main = name.lower().endswith((*C, *CPP, ".java")) and "(" in text and "play4_" not in text
    return (needs_main and not MAIN.search(text)) or (is_handed_in(name) and is_support(name))


def check_students(students: Mapping[str, Sequence[Member]]) -> None:
    """Refuse two versions of one student's work, and folders that each hold several students."""
    first_with: dict[str, str] = {}
    for name in students:
        if (first := first_with.setdefault(_VERSION.sub("", name), name)) != name:
            raise InputError(
                f"{quoted(first, 200)} and {quoted(name, 200)} seem to be two versions of one "
                "student's work. Remove the one that does not count, or rename it if it is another "
                "student's"
            )
    inner = [_inner_submissions(members) for members in students.values()]
    counts = Counter(name for names in inner for name in names)
    if 1 < len(inner) < len(counts) and all(inner) and max(counts.values()) == 1:
        folder, names = max(zip(students, inner, strict=True), key=lambda each: len(each[1]))
        one, other, *_ = sorted(names)
        raise InputError(
            f"{quoted(folder, 200)} seems to hold several students, such as "
            f"{quoted(one)} and {quoted(other)}. Take in one such folder at a time, the second "
            "with --add"
        )


def _inner_submissions(members: Iterable[Member]) -> set[str]:
    work = [member for member in members if is_handed_in(member.parts[-1])]
    if any(len(member.parts) == 1 and not ARCHIVE.search(member.path) for member in work):
        return set()
    names = {member.parts[0] for member in work}
    return {name for name in names if not _USUAL_FOLDER.fullmatch(name) and not is_support(name)}


def check_is_no_export(student: str, folder: Path) -> None:
    """Refuse a folder or archive, unpacked in `folder`, that is the export of a whole class."""
    ids = {}  # by name, since sim_100_6.py and sim_1000_6.py only look like two students
    for path in folder.rglob("*"):
        read = read_name(path.name, path.is_dir())
        if read and len(read[1]["id"]) > 2 and (path.is_dir() or is_handed_in(path.name)):
            ids[read[1].get("name") or read[1]["id"]] = read[1]["id"]
        if len(set(ids.values())) > 1 or path.name == METADATA:
            raise InputError(
                f"{quoted(student, 200)} is no student: it holds an export, with "
                f"{quoted(path.name, 200)}. Name that export, and any second one with --add"
            )
