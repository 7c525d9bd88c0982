"""Finds out what kind of source the instructor gave, and divides it among the students.

If no course service named the files, each folder, archive or source file is one student. The checks
at the end refuse a source where that rule would split one student's work or merge several.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path, PurePath

from blackjack.classroom.intake.archives import ARCHIVE, Kind, Member
from blackjack.classroom.intake.gradescope_export import METADATA, read_gradescope
from blackjack.classroom.intake.services import read_name, read_uploads
from blackjack.classroom.intake.source_code import (
    C_OR_CPP,
    HEADERS,
    MAIN,
    MAKEFILE,
    is_source,
    is_support,
    is_work,
    paths_loaded,
    without_comments,
    words_in,
)
from blackjack.classroom.intake.submission import Export, Submission, by_top_name, inside, is_folder
from blackjack.errors import InputError
from blackjack.text import quoted

_SHARE_WITH_PREFIX = 0.75
_MAX_PREFIX = 200
_VERSION = re.compile(
    r"(?i)[ _-]{0,3}\(\d+\)$|[ _-]{1,3}(copy( \d+)?|old|late|final|resubmi\w+|(v|attempt.?)\d+)$"
    r"|[ _-]{1,3}20\d\d-\d\d-\d\d([ _T-][\d_.-]*)?$"
)
_USUAL_FOLDER = re.compile(r"(?i).*(player|src|source|include|lib|common|old|part|code).*|v?\d")
_LIBRARIES = {"card", "blackjack", *sys.stdlib_module_names}  # not students' modules
_MAX_FILES_OF_A_STUDENT = 8


def divide(members: Sequence[Member], source_name: str, prefix: str | None) -> Export:
    """Divide a source. `prefix` is removed from folders' names; None means what most share."""
    escaping = [member.path for member in members if member.kind is Kind.ESCAPING]
    level = [member for member in members if member.kind is not Kind.ESCAPING]
    students, wrapper = level, source_name
    while not (export := read_gradescope(level) or read_uploads(level)):
        groups = {name: group for name, group in by_top_name(level).items() if is_folder(group)}
        if len(groups) != 1 or any(is_work(m.path) for m in level if len(m.parts) == 1):
            export = _by_folder(students, wrapper, prefix)
            break
        ((name, group),) = groups.items()
        level = inside(group)
        if _is_a_class(level):
            students, wrapper = level, name
    if not export.is_plain:
        _check_left_out(export, level)
    export.left_out += [f'{path} (its path has "..")' for path in escaping]
    return export


def _check_left_out(export: Export, level: Sequence[Member]) -> None:
    """Refuse an export if it also holds work that would get no grade."""
    left_out = {name for name in export.left_out if not name.startswith(".")}
    for member in level:
        name = member.parts[-1]
        if member.parts[0] in left_out and (is_work(name) or read_name(name, False)):
            raise InputError(
                f"this is {export.description}, but {quoted(member.parts[0], 200)} is not named "
                "like the rest, so it is not clear whose it is. Move it away. If it is a student's "
                "work, add it afterwards with --add"
            )


def _is_a_class(level: Sequence[Member]) -> bool:
    """Return whether a folder with these contents is a whole class, and not one student."""
    groups = by_top_name(level)
    loose = [name for name, group in groups.items() if not is_folder(group)]
    students = len(groups) - len(loose) + sum(bool(ARCHIVE.search(name)) for name in loose)
    code = sum(bool(is_source(name) or MAKEFILE.fullmatch(name)) for name in loose)
    return students > max(1, 2 * code)


def _by_folder(members: Sequence[Member], wrapper: str, prefix: str | None) -> Export:
    """Make one submission of each folder, archive or source file."""
    groups = by_top_name(members)
    if any(map(MAKEFILE.fullmatch, groups)) and not _is_a_class(members):
        raise InputError(
            f"{quoted(wrapper, 200)} has a Makefile, so it looks like one submission. Put it in a "
            "folder that has one folder for each student, and run intake on that folder"
        )
    found: dict[str, list[Member]] = {}
    left_out = []
    for name, group in groups.items():
        if name.startswith("."):
            continue
        if is_folder(group):
            found.setdefault(name, []).extend(inside(group))
        elif is_work(name):
            stem = ARCHIVE.sub("", name) if ARCHIVE.search(name) else PurePath(name).stem
            found.setdefault(stem, []).extend(group)
        else:
            left_out.append(name)
    _check_loose_files([m for m in members if len(m.parts) == 1 and m.kind is Kind.FILE])
    _check_students(found)
    prefix = _shared_prefix(found, wrapper) if prefix is None else prefix
    submissions = []
    for name, files in found.items():
        short = name.removeprefix(prefix)
        student = name if not short.strip() or short in found else short
        submissions.append(Submission(student, [student], {"": files}))
    return Export("a folder for each student", submissions, left_out, prefix, is_plain=True)


def _shared_prefix(names: Collection[str], wrapper: str) -> str:
    """Return a prefix such as GitHub Classroom's `hw3-`, but not `student-` of `student-01`."""
    counts = Counter(
        name[: dash.end()]
        for name in names
        for dash in re.finditer("-", name[:_MAX_PREFIX])
        if re.search(r"[^\d-]", name[dash.end() :])
    )
    cloned = wrapper.removesuffix("submissions")  # as `gh classroom clone` names its folder
    if counts[cloned]:
        return cloned
    enough = max(2, _SHARE_WITH_PREFIX * len(names))
    most = max(counts.values(), default=0)
    return max((p for p, count in counts.items() if count == most >= enough), key=len, default="")


def _check_loose_files(loose: Sequence[Member]) -> None:
    """Refuse loose files that belong together, since each would count as a student."""
    texts = {m.path: without_comments(m.path, m.sample()) for m in loose if is_source(m.path)}
    names = [m.path for m in loose if is_work(m.path) or _is_piece(m.path, texts)]
    words = {name: set(words_in(PurePath(name).stem)) for name in names}
    holders = defaultdict(list)
    for name in words:
        for word in words[name]:
            holders[word].append(name)
    for name in filter(is_work, names):
        partners: list[str] = []
        for tail in sorted(paths_loaded(name, texts.get(name, ""))):
            wanted = PurePath(tail[-1])
            own = set(words_in(wanted.stem))
            if own and PurePath(tail[0]).stem not in _LIBRARIES:
                alike = [other for other in holders[min(own)] if own <= words[other]]
                partners += (
                    other
                    for other in alike
                    if other.endswith(wanted.suffix) and _is_loadable(other, texts)
                )
        for word in sorted(words[name]):  # a word in only a few names is a student's name
            if len(holders[word]) <= min(_MAX_FILES_OF_A_STUDENT, len(words) - 1):
                partners += (other for other in holders[word] if _is_piece(other, texts))
        if partners := [other for other in partners if other != name]:
            partner = max(partners, key=lambda other: len(words[other] & words[name]))
            raise InputError(
                f"{quoted(name, 200)} and {quoted(partner, 200)} seem to be one student's, but "
                "are separate files. Put each student's files in one folder of their own"
            )


def _is_loadable(name: str, texts: Mapping[str, str]) -> bool:
    """Return False for a whole Java program, since any capitalised word looks like its class."""
    return not name.endswith(".java") or _is_piece(name, texts)


def _is_piece(name: str, texts: Mapping[str, str]) -> bool:
    """Return whether a file can only be a part of a submission, as a header or a dealer is."""
    if name.lower().endswith(HEADERS) or "makefile" in name.lower():
        return name != "card.h"
    text = texts.get(name, "")
    needs_main = (
        name.lower().endswith((*C_OR_CPP, ".java")) and "(" in text and "play4_" not in text
    )
    return (needs_main and not MAIN.search(text)) or (is_work(name) and is_support(name))


def _check_students(students: Mapping[str, Sequence[Member]]) -> None:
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
            f"{quoted(one)} and {quoted(other)}. Run intake on one such folder at a time, "
            "with --add after the first"
        )


def _inner_submissions(members: Iterable[Member]) -> set[str]:
    work = [member for member in members if is_work(member.parts[-1])]
    if any(len(member.parts) == 1 and not ARCHIVE.search(member.path) for member in work):
        return set()
    names = {member.parts[0] for member in work}
    return {name for name in names if not _USUAL_FOLDER.fullmatch(name) and not is_support(name)}


def check_is_not_an_export(student: str, folder: Path) -> None:
    """Refuse a "student" whose copy, in `folder`, is the export of a whole class."""
    ids = {}  # by name, since sim_100_6.py and sim_1000_6.py only look like two students
    for path in folder.rglob("*"):
        read = read_name(path.name, path.is_dir())
        if read and len(read[1]["id"]) > 2 and (path.is_dir() or is_work(path.name)):
            ids[read[1].get("name") or read[1]["id"]] = read[1]["id"]
        if len(set(ids.values())) > 1 or path.name == METADATA:
            raise InputError(
                f"{quoted(student, 200)} is not a student: it holds an export, with "
                f"{quoted(path.name, 200)}. Run intake on that export, and with --add on any other"
            )
