"""Tells what kind of source this is, and divides it among the students."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import PurePath

from blackjack.classroom.intake import mixups
from blackjack.classroom.intake.file_kinds import MAKEFILE, is_handed_in, is_source
from blackjack.classroom.intake.gradescope import read_gradescope
from blackjack.classroom.intake.members import ARCHIVE, Kind, Member
from blackjack.classroom.intake.services import read_name
from blackjack.classroom.intake.submission import (
    Attempt,
    Export,
    Submission,
    by_top_name,
    inside,
    is_folder,
)
from blackjack.classroom.intake.uploads import read_uploads
from blackjack.errors import InputError
from blackjack.text import quoted

_SHARE_WITH_PREFIX = 0.75
_LONGEST_PREFIX = 200


def divide(members: Sequence[Member], source_name: str, prefix: str | None) -> Export:
    """`prefix` is taken off folders' names. If it is None, it is worked out."""
    escaping = [member.path for member in members if member.kind is Kind.ESCAPING]
    level = [member for member in members if member.kind is not Kind.ESCAPING]
    students, wrapper = level, source_name
    while not (export := read_gradescope(level) or read_uploads(level)):
        groups = {name: group for name, group in by_top_name(level).items() if is_folder(group)}
        if len(groups) != 1 or any(is_handed_in(m.path) for m in level if len(m.parts) == 1):
            export = _by_folder(students, wrapper, prefix)
            break
        ((name, group),) = groups.items()
        level = inside(group)
        if _is_a_class(level):
            students, wrapper = level, name
    if not export.is_plain:
        _check_left_out(export, level)
    export.left_out += [f"{path} (its path has ..)" for path in escaping]
    return export


def _check_left_out(export: Export, level: Sequence[Member]) -> None:
    """Refuse an export beside which lies work that would get no grade."""
    left_out = {name for name in export.left_out if not name.startswith(".")}
    for member in level:
        name = member.parts[-1]
        if member.parts[0] in left_out and (is_handed_in(name) or read_name(name, False)):
            raise InputError(
                f"this is {export.kind}, but {quoted(member.parts[0], 200)} is not named like the "
                "rest, so it is not clear whose it is. Move it away. If it is a student's work, "
                "take it in afterwards with --add"
            )


def _is_a_class(level: Sequence[Member]) -> bool:
    """Whether a lone folder wraps the whole class, and is not the one student's."""
    groups = by_top_name(level)
    loose = [name for name, group in groups.items() if not is_folder(group)]
    students = len(groups) - len(loose) + sum(bool(ARCHIVE.search(name)) for name in loose)
    code = sum(bool(is_source(name) or MAKEFILE.fullmatch(name)) for name in loose)
    return students > max(1, 2 * code)


def _by_folder(members: Sequence[Member], wrapper: str, prefix: str | None) -> Export:
    """A student is a folder, an archive or one source file."""
    groups = by_top_name(members)
    if any(map(MAKEFILE.fullmatch, groups)) and not _is_a_class(members):
        raise InputError(
            f"{quoted(wrapper, 200)} has a Makefile, so it looks like one submission. Put it in a "
            "folder that has one folder for each student, and name that"
        )
    found: dict[str, list[Member]] = {}
    left_out = []
    for name, group in groups.items():
        if name.startswith("."):
            continue
        if is_folder(group):
            found.setdefault(name, []).extend(inside(group))
        elif is_handed_in(name):
            stem = ARCHIVE.sub("", name) if ARCHIVE.search(name) else PurePath(name).stem
            found.setdefault(stem, []).extend(group)
        else:
            left_out.append(name)
    mixups.check_loose_files([m for m in members if len(m.parts) == 1 and m.kind is Kind.FILE])
    mixups.check_students(found)
    prefix = _shared_prefix(found, wrapper) if prefix is None else prefix
    submissions = []
    for name, files in found.items():
        short = name.removeprefix(prefix)
        student = name if not short.strip() or short in found else short
        submissions.append(Submission(student, [student], [Attempt(files)]))
    return Export("a folder for each student", submissions, left_out, prefix, is_plain=True)


def _shared_prefix(names: Collection[str], wrapper: str) -> str:
    """GitHub Classroom's `assignment-`. The `student-` of `student-01` is part of the name."""
    counts = Counter(
        name[: dash.end()]
        for name in names
        for dash in re.finditer("-", name[:_LONGEST_PREFIX])
        if re.search(r"[^\d-]", name[dash.end() :])
    )
    cloned = wrapper.removesuffix("submissions")  # as `gh classroom clone` names its folder
    if counts[cloned]:
        return cloned
    enough = max(2, _SHARE_WITH_PREFIX * len(names))
    most = max(counts.values(), default=0)
    return max((p for p, count in counts.items() if count == most >= enough), key=len, default="")
