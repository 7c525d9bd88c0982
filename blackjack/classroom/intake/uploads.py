"""Gathers the uploads of a course service's export into one submission for each student."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from itertools import permutations
from pathlib import PurePath

from blackjack.classroom.intake.file_kinds import is_code, is_handed_in, is_support
from blackjack.classroom.intake.members import ARCHIVE, Member, start_of
from blackjack.classroom.intake.services import Service, Upload, read_name, time_of
from blackjack.classroom.intake.submission import (
    SET_ASIDE,
    Attempt,
    Export,
    Submission,
    by_top_name,
    is_folder,
)
from blackjack.errors import InputError
from blackjack.text import quoted

_MOST_COMPARED = 20
_PROGRAM = re.compile(r"\bmain\s*\(|stdin|\binput\(")


def read_uploads(members: Sequence[Member]) -> Export | None:
    """Return None if no service named these. Raises InputError rather than mix students up."""
    found: defaultdict[Service, list[Upload]] = defaultdict(list)
    others = []
    for name, group in by_top_name(members).items():
        if read := read_name(name, is_folder(group)):
            found[read[0]].append(Upload(group, **read[1]))
        else:
            others.append(name)
    if not found:
        return None
    (service, uploads), *rest = found.items()
    if rest:
        raise InputError(
            f"{quoted(uploads[0].top_name, 200)} is named as {service.name} does it, and "
            f"{quoted(rest[0][1][0].top_name, 200)} as {rest[0][0].name} does. Take in one export "
            "at a time, the second with --add"
        )
    if _is_chance(service, uploads, members):
        return None
    students = _grouped(service.settle(uploads), lambda upload: upload.id)
    if len(students) == 1:
        _check_is_one_student(service, uploads)
    submissions = [_submission(service, each) for each in students.values()]
    _check_namesakes(service, submissions)
    return Export(f"a {service.name} export", submissions, others)


def _is_chance(service: Service, uploads: Sequence[Upload], members: Sequence[Member]) -> bool:
    """Tell whether one student among several only happens to have two numbers in a file's name."""
    with_work = {member.parts[0] for member in members if is_handed_in(member.parts[-1])}
    return not service.has_folders and len(uploads) == 1 and len(with_work) > 2


def _check_is_one_student(service: Service, uploads: Sequence[Upload]) -> None:
    """Refuse a class whose files, such as `cs_101_20260001_ada.c`, all give the same id."""
    programs = [
        upload.top_name
        for upload in uploads
        if upload.serial
        and not is_support(upload.file)
        and (ARCHIVE.search(upload.file) or _PROGRAM.search(start_of(upload.members[0])))
    ]
    if len(programs) > 2 or (len(programs) == 2 and len(uploads[0].id) < 3):
        raise InputError(
            f"read as a {service.name} export, all these programs would be one student's: "
            f"{quoted(programs[0], 200)}, {quoted(programs[1], 200)}. Put each student's files in "
            "one folder of their own"
        )


def _grouped(uploads: Iterable[Upload], key: Callable[[Upload], str]) -> dict[str, list[Upload]]:
    groups = defaultdict(list)
    for upload in uploads:
        groups[key(upload)].append(upload)
    return groups


def _submission(service: Service, uploads: Sequence[Upload]) -> Submission:
    first = uploads[0]
    for other in uploads:
        if (other.name, other.task) != (first.name, first.task):
            what = "two names" if other.task == first.task else "two assignments"
            raise InputError(
                f"read as a {service.name} export, the id {quoted(first.id)} has {what}: "
                f"{quoted(first.top_name, 200)} and {quoted(other.top_name, 200)}. Rename or "
                "remove one of them, or put each student's files in a folder of their own"
            )
    late = any(upload.late for upload in uploads)
    submission = Submission(first.name or first.id, [first.id], [], late)
    submission.guesses += {upload.guess: None for upload in uploads if upload.guess}
    attempts = _grouped(uploads, lambda upload: upload.when)
    latest_first = sorted(attempts, key=_time, reverse=True) if len(attempts) > 1 else attempts
    submission.attempts = [
        Attempt(_files(service, attempts[when], submission.guesses), when) for when in latest_first
    ]
    return submission


def _time(written: str) -> datetime:
    if time := time_of(written):
        return time
    raise InputError(
        f"cannot tell which of a student's attempts is the latest, since {quoted(written)} is not "
        "a date in English. Export again in English, or remove the earlier attempts"
    )


def _files(service: Service, uploads: Sequence[Upload], guesses: list[str]) -> list[Member]:
    """Name one attempt's files as the student did. Of two with one name, the later is used."""
    texts = _text_of(upload.members[0] for upload in uploads) if service.repeat_mark else ""
    members: list[Member] = []
    newest: dict[str, str] = {}
    for upload in sorted(uploads, key=lambda upload: -int(upload.serial or 0)):
        given = name = upload.file
        # A Makefile that names part-1.c shows that the number is the student's own.
        if service.repeat_mark and PurePath(given).stem not in texts:
            name = re.sub(service.repeat_mark, "", given, count=1)
        place = [name] if name else []
        if name and name in newest:
            place = [SET_ASIDE, f"{upload.serial}_{given}"]
            if is_code(name) or is_handed_in(name):
                guesses.append(f"took {quoted(newest[name])} over the older {quoted(given)}")
        newest.setdefault(name, given)
        if not place and not is_folder(upload.members):
            place = [upload.top_name]
        members += (member.renamed(*place, *member.parts[1:]) for member in upload.members)
    return [member for member in members if member.parts]


def _text_of(members: Iterable[Member]) -> str:
    return "\n".join(start_of(member) for member in members if not ARCHIVE.search(member.path))


def _check_namesakes(service: Service, submissions: Sequence[Submission]) -> None:
    """Refuse one student's work under two ids. Two students may well share a name, though."""
    by_name = defaultdict(list)
    for submission in submissions:
        by_name[submission.name].append(submission)
    for name, namesakes in by_name.items():
        if service.hides_names and len(namesakes) == len(submissions) > 2:
            for each in namesakes:
                each.name = f"{name} {each.ids[0]}"
        elif namesakes[1:]:
            _check_apart(name, namesakes)


def _check_apart(name: str, namesakes: Sequence[Submission]) -> None:
    files = {each.ids[0]: each.attempts[0].members for each in namesakes[:_MOST_COMPARED]}
    texts = {student: _text_of(members) for student, members in files.items()}
    names = {student: {m.parts[-1] for m in members} for student, members in files.items()}
    for one, other in permutations(files, 2):
        if needed := [
            n for n in sorted(names[other] - names[one]) if is_code(n) and n in texts[one]
        ]:
            raise InputError(
                f"{quoted(name)} has the ids {quoted(one)} and {quoted(other)}, and the first "
                f"needs the {quoted(needed[0])} of the second. If this is one student, give the "
                "files one id. If not, change one student's name in the names of the files"
            )
    for each in namesakes:
        each.guesses.append("took two ids with the same name for two students")
