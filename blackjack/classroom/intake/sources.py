"""Tells what kind of source this is, and divides it among the students."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import PurePath

from blackjack.classroom.intake.canvas import read_canvas
from blackjack.classroom.intake.gradescope import read_gradescope
from blackjack.classroom.intake.members import ARCHIVE, Kind, Member
from blackjack.classroom.intake.recognise import MAKEFILE, is_source
from blackjack.classroom.intake.submission import Export, Submission, by_top_name, inside
from blackjack.errors import InputError
from blackjack.text import quoted

_OTHER_ARCHIVE = re.compile(r"(?i)\.(rar|7z)$")
_SHARE_WITH_PREFIX = 0.75
_LONGEST_PREFIX = 200


def divide(members: Sequence[Member], source_name: str, prefix: str | None) -> Export:
    """`prefix` is taken off folders' names. If it is None, it is worked out."""
    escaping = [member.path for member in members if member.kind is Kind.ESCAPING]
    level = [member for member in members if member.kind is not Kind.ESCAPING]
    students, wrapper = level, source_name
    while not (export := read_gradescope(level) or read_canvas(level)):
        groups = {name: group for name, group in by_top_name(level).items() if _is_folder(group)}
        if len(groups) != 1 or any(_is_handed_in(m.path) for m in level if len(m.parts) == 1):
            export = _by_folder(students, wrapper, prefix)
            break
        ((name, group),) = groups.items()
        level = inside(group)
        if _is_a_class(level):
            students, wrapper = level, name
    export.left_out += [f"{path} (its path has ..)" for path in escaping]
    return export


def _is_folder(group: Sequence[Member]) -> bool:
    return any(member.kind is Kind.FOLDER or len(member.parts) > 1 for member in group)


def _is_handed_in(name: str) -> bool:
    return bool(is_source(name) or ARCHIVE.search(name) or _OTHER_ARCHIVE.search(name))


def _is_a_class(level: Sequence[Member]) -> bool:
    """Whether a lone folder wraps the whole class, and is not the one student's."""
    groups = by_top_name(level)
    loose = [name for name, group in groups.items() if not _is_folder(group)]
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
        if _is_folder(group):
            found.setdefault(name, []).extend(inside(group))
        elif _is_handed_in(name):
            stem = ARCHIVE.sub("", name) if ARCHIVE.search(name) else PurePath(name).stem
            found.setdefault(stem, []).extend(group)
        else:
            left_out.append(name)
    prefix = _shared_prefix(found, wrapper) if prefix is None else prefix
    submissions = []
    for name, files in found.items():
        short = name.removeprefix(prefix)
        student = name if not short.strip() or short in found else short
        submissions.append(Submission(student, [student], files))
    return Export("a folder for each student", submissions, left_out, prefix)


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
