"""Reads the exports of Moodle, Blackboard, Brightspace and Canvas, from the names of their files.

Each service is one entry of `SERVICES`. `read_uploads` gathers the files into one submission for
each student, and refuses an export in which students could be mixed up.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import permutations
from pathlib import PurePath
from statistics import median_low
from typing import NamedTuple

from blackjack.classroom.intake.archives import ARCHIVE, Member
from blackjack.classroom.intake.source_code import is_code, is_support, is_work
from blackjack.classroom.intake.submission import (
    SUPERSEDED,
    Export,
    Submission,
    by_top_name,
    grouped,
    is_folder,
)
from blackjack.errors import InputError
from blackjack.text import quoted

_MAX_NAME = 500  # no service writes longer names, and the patterns are slow on them
_MAX_NAMESAKES_COMPARED = 20
_PROGRAM = re.compile(r"\bmain\s*\(|stdin|\binput\(")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE = re.compile(
    r"(?:([a-z]\w*)\.? (\d\d?)|(\d\d?) ([a-z]+)\.?),? (\d{4}),? "  # Oct 1, 2026 or 1 Oct 2026
    r"(\d\d?)[:_.]?(\d\d) ?(?:([ap])\.?m\.?)?"  # 1159 PM or 23:59
)


@dataclass(frozen=True)
class Upload:
    """One file or folder at the top of an export, and what its name says."""

    members: Sequence[Member]
    id: str
    name: str = ""
    file: str = ""
    """The name that the student gave it. Empty for a folder that the service made."""
    late: str = ""
    task: str = ""
    when: str = ""
    """The time of the attempt, as it is written."""
    serial: str = ""
    """A number that rises with each file that the service receives."""
    guess: str = ""

    @property
    def top_name(self) -> str:
        return self.members[0].parts[0]


class Service(NamedTuple):
    """How one service names files. The groups in its `patterns` are fields of Upload."""

    name: str
    patterns: tuple[str, ...]
    resolve: Callable[[list[Upload]], list[Upload]] = list
    """Decides between readings, where a name can be read in several ways."""
    has_folders: bool = True
    hides_names: bool = False
    """True if blind marking calls every student "Participant", in the course's language."""
    repeat_mark: str = ""
    """A pattern for what is added to a file's name if the student has used that name before."""


def _resolve_canvas(uploads: list[Upload]) -> list[Upload]:
    """Find the id in a row of numbers, as in `team_1_101_9001_a.c` and `ada_101_9001_2026_a.c`."""
    readings = [list(_canvas_readings(upload)) for upload in uploads]
    sure = [first for first, *others in readings if not others and first.serial]
    students = {(each.name, each.id) for each in sure}
    every = [each for group in readings for each in group]
    serials = Counter((each.name, each.id, each.serial) for each in every)
    ids = Counter(name for name, _ in {(each.name, each.id) for each in every})
    usual = [
        median_low(len(getattr(each, key)) for each in sure) for key in ("id", "serial") if sure
    ]

    def rank(each: Upload) -> tuple[int, ...]:
        digits = zip((len(each.id), len(each.serial)), usual, strict=False)
        return (
            (each.name, each.id) not in students,
            serials[each.name, each.id, each.serial] > 1,  # each file has its own
            sum(abs(has - others_have) for has, others_have in digits),
            min(len(each.id), len(each.serial)) < 3,
            ids[each.name] > 1,
        )

    resolved = []
    for group in readings:
        best, *others = sorted(group, key=rank)
        if others and rank(others[0]) == rank(best):
            guess = f"read the id as {best.id}, though it could be {others[0].id}"
            best = replace(best, guess=guess)
        resolved.append(best if best.file else replace(best, file="entry.html"))
    return resolved


def _canvas_readings(upload: Upload) -> Iterator[Upload]:
    """Yield each way to read the name, moving one number at a time into the student's name."""
    yield upload
    name = f"{upload.name}_{upload.id}"
    is_plain = upload.top_name.startswith(f"{name}_{upload.serial}_")
    if is_plain and (more := re.fullmatch(r"([0-9]{1,30})_(?!\.\.?$)(.+)", upload.file)):
        later = replace(upload, name=name, id=upload.serial, serial=more[1], file=more[2])
        yield from _canvas_readings(later)
    elif is_plain and upload.file in ("text.html", "link.html"):
        yield replace(upload, name=name, id=upload.serial, serial="", file="")


def _resolve_blackboard(uploads: list[Upload]) -> list[Upload]:
    """Split `title_user`, where both may hold `_`, using the receipt's `Name: Full Name (user)`."""
    receipts = {}
    for upload in uploads:
        text = "" if upload.file else upload.members[0].sample()[:_MAX_NAME]
        line = re.match(r"[^:]*:([^\r\n]*)\(([^\r\n]+)\)", text)
        if line and upload.id.endswith(f"_{line[2]}"):
            receipts[upload.id] = line[1].strip(), line[2]
    titles = {both.removesuffix(f"_{user}") for both, (_, user) in receipts.items()}
    titles = titles or {min((upload.id.rpartition("_")[0] for upload in uploads), key=len)}
    resolved = []
    for upload in uploads:
        title = max((each for each in titles if upload.id.startswith(f"{each}_")), default=None)
        if title is None:
            raise InputError(
                f"cannot tell whose {quoted(upload.top_name, 200)} is: it has no receipt, and does "
                f"not begin with the title {quoted(min(titles))}. Export one assignment, with its "
                ".txt receipts"
            )
        name, user = receipts.get(upload.id, ("", upload.id[len(title) + 1 :]))
        is_unsure = "_" in user and upload.id not in receipts
        is_receipt = not upload.file and upload.top_name.endswith(".txt")
        resolved.append(
            replace(
                upload,
                id=user,
                name=name,
                task=upload.id.removesuffix(f"_{user}"),
                file="receipt.txt" if is_receipt else upload.file,
                guess=f"read the id as {quoted(user)}, with no receipt to confirm it" * is_unsure,
            )
        )
    return resolved


_FILE = r"(?P<file>(?!\.\.?$).+)"
_CANVAS_FILE = rf"(?:(?P<serial>[0-9]{{1,30}})_{_FILE}|(?:text|link)\.html)"

# The first pattern that fits a name is used, so the loosest one comes last.
SERVICES = (
    Service(
        "Moodle",
        (rf"(?:Participant|(?P<name>.+?))_(?P<id>[0-9]+)_assignsubmission_[a-z]+(?:_{_FILE}|_)?",),
        hides_names=True,
    ),
    Service(
        "Blackboard",
        (rf"(?P<id>.+?_.*?[^_])_attempt_(?P<when>\d{{4}}(?:-\d\d){{5}})(?:\.txt|_{_FILE})?",),
        _resolve_blackboard,
    ),
    Service(
        "Brightspace",
        (
            r"(?P<id>[0-9]+)-(?P<task>[0-9]+) - (?P<name>.+?) ?- "
            rf"(?P<when>(?:(?! - ).){{4,25}}\d{{4}},? \d(?:(?! - ).){{2,12}})(?: - {_FILE})?",
        ),
    ),
    Service(
        "Canvas",
        (
            rf"[_-]*(?P<name>[\w-]*?)(?P<id>[0-9]+)_question_[0-9]+_{_CANVAS_FILE}",
            rf"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)_{_CANVAS_FILE}",
            rf"(?P<name>.*?)(?P<late>_LATE)_(?P<id>[0-9]+)_{_CANVAS_FILE}",
            rf"(?P<name>.*?)(?P<late>_(?i:late))?_(?P<id>[0-9]+)_{_CANVAS_FILE}",
        ),
        _resolve_canvas,
        has_folders=False,
        repeat_mark=r"(?<=[^.])-([1-9][0-9]?|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})"
        r"(?=(\.[A-Za-z]\w*)*(\.\w*)?$)",
    ),
)


def read_name(name: str, is_folder: bool) -> tuple[Service, dict[str, str]] | None:
    """Return the service whose pattern fits `name`, and the fields that the name holds."""
    for service in SERVICES if len(name) <= _MAX_NAME else ():
        for pattern in service.patterns if service.has_folders or not is_folder else ():
            if match := re.fullmatch(pattern, name):
                return service, match.groupdict("")
    return None


def read_uploads(members: Sequence[Member]) -> Export | None:
    """Divide an export among its students, or return None if no service named these files."""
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
            f"{quoted(uploads[0].top_name, 200)} is named in the style of {service.name}, but "
            f"{quoted(rest[0][1][0].top_name, 200)} in the style of {rest[0][0].name}. Run intake "
            "on one export at a time, with --add for the second"
        )
    # In a plain folder, one student among several may happen to have two numbers in a file's name.
    with_work = {member.parts[0] for member in members if is_work(member.parts[-1])}
    if not service.has_folders and len(uploads) == 1 and len(with_work) > 2:
        return None
    students = grouped(service.resolve(uploads), lambda upload: upload.id)
    if len(students) == 1:
        _check_is_one_student(service, uploads)
    submissions = [_submission(service, each) for each in students.values()]
    _check_namesakes(service, submissions)
    return Export(f"a {service.name} export", submissions, others)


def _check_is_one_student(service: Service, uploads: Sequence[Upload]) -> None:
    """Refuse a class whose files, such as `cs_101_20260001_ada.c`, all give the same id."""
    programs = [
        upload.top_name
        for upload in uploads
        if upload.serial
        and not is_support(upload.file)
        and (ARCHIVE.search(upload.file) or _PROGRAM.search(upload.members[0].sample()))
    ]
    if len(programs) > 2 or (len(programs) == 2 and len(uploads[0].id) < 3):
        raise InputError(
            f"this looks like a {service.name} export, but then all these would be one student's: "
            f"{quoted(programs[0], 200)}, {quoted(programs[1], 200)}. Put each student's files in "
            "one folder of their own"
        )


def _submission(service: Service, uploads: Sequence[Upload]) -> Submission:
    first = uploads[0]
    for other in uploads:
        if (other.name, other.task) != (first.name, first.task):
            what = "two names" if other.task == first.task else "two assignments"
            raise InputError(
                f"this looks like a {service.name} export, but the id {quoted(first.id)} has "
                f"{what}: {quoted(first.top_name, 200)} and {quoted(other.top_name, 200)}. Rename "
                "or remove one of them, or put each student's files in a folder of their own"
            )
    guesses = list({upload.guess: None for upload in uploads if upload.guess})
    by_time = grouped(uploads, lambda upload: upload.when)
    latest_first = sorted(by_time, key=parse_time, reverse=True) if len(by_time) > 1 else by_time
    attempts = {when: _files(service, by_time[when], guesses) for when in latest_first}
    late = any(upload.late for upload in uploads)
    return Submission(first.name or first.id, [first.id], attempts, late, guesses=guesses)


def parse_time(written: str) -> datetime:
    """Parse the time of an attempt, as Blackboard or Brightspace writes it. Raises InputError."""
    with suppress(ValueError):
        if not (match := _DATE.fullmatch(" ".join(written.lower().split()))):
            return datetime.strptime(written, "%Y-%m-%d-%H-%M-%S")
        # strptime would read "115 PM" as 11:05.
        month, day = _MONTHS.index((match[1] or match[4])[:3]) + 1, int(match[2] or match[3])
        hour = int(match[6]) % 12 + 12 * (match[8] == "p") if match[8] else int(match[6])
        return datetime(int(match[5]), month, day, hour, int(match[7]))
    raise InputError(
        f"cannot tell which of a student's attempts is the latest, since {quoted(written)} is not "
        "a date in English. Export again in English, or remove the earlier attempts"
    )


def _files(service: Service, uploads: Sequence[Upload], guesses: list[str]) -> list[Member]:
    """Give one attempt's files their original names. If two have one name, use the later."""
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
            place = [SUPERSEDED, f"{upload.serial}_{given}"]
            if is_code(name) or is_work(name):
                guesses.append(f"used {quoted(newest[name])}, and not the older {quoted(given)}")
        newest.setdefault(name, given)
        if not place and not is_folder(upload.members):
            place = [upload.top_name]
        members += (member.renamed(*place, *member.parts[1:]) for member in upload.members)
    return [member for member in members if member.parts]


def _text_of(members: Iterable[Member]) -> str:
    return "\n".join(member.sample() for member in members if not ARCHIVE.search(member.path))


def _check_namesakes(service: Service, submissions: Sequence[Submission]) -> None:
    """Refuse one student's work under two ids, but accept two students who share a name."""
    for name, namesakes in grouped(submissions, lambda each: each.name).items():
        if service.hides_names and len(namesakes) == len(submissions) > 2:
            for each in namesakes:
                each.name = f"{name} {each.ids[0]}"
        elif namesakes[1:]:
            _check_apart(name, namesakes)


def _check_apart(name: str, namesakes: Sequence[Submission]) -> None:
    """Refuse namesakes if one needs a file of another. Otherwise mark them all for review."""
    compared = namesakes[:_MAX_NAMESAKES_COMPARED]
    files = {each.ids[0]: next(iter(each.attempts.values())) for each in compared}
    texts = {student: _text_of(members) for student, members in files.items()}
    names = {student: {m.parts[-1] for m in members} for student, members in files.items()}
    for one, other in permutations(files, 2):
        if needed := [n for n in names[other] - names[one] if is_code(n) and n in texts[one]]:
            raise InputError(
                f"{quoted(name)} has the ids {quoted(one)} and {quoted(other)}, and the first "
                f"needs the {quoted(min(needed))} of the second. If this is one student, give the "
                "files one id. If not, change one student's name in the names of the files"
            )
    for each in namesakes:
        each.guesses.append("treated two ids with the same name as two students")
