"""How each course service names the files and folders of its export."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from statistics import median_low
from typing import NamedTuple

from blackjack.classroom.intake.members import Member, start_of
from blackjack.errors import InputError
from blackjack.text import quoted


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
    """The time of its attempt, as it is written."""
    serial: str = ""
    """A number that rises with each file that the service takes."""
    guess: str = ""

    @property
    def top_name(self) -> str:
        return self.members[0].parts[0]


class Service(NamedTuple):
    """The groups of `forms` are fields of Upload. `settle` decides what a name leaves open."""

    name: str
    forms: tuple[str, ...]
    settle: Callable[[list[Upload]], list[Upload]] = list
    has_folders: bool = True
    hides_names: bool = False
    """In blind marking it calls every student "Participant", in the course's language."""
    repeat_mark: str = ""
    """What it adds to a file's name that the student has used before."""


_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATES = (
    r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)-(?P<hour>\d\d)-(?P<minute>\d\d)-(?P<second>\d\d)",
    *(
        day
        + r",? (?P<year>\d{4}),? (?P<hour>\d\d?)[:_.]?(?P<minute>\d\d) ?(?:(?P<half>[ap])\.?m\.?)?"
        for day in (r"(?P<month>\w+)\.? (?P<day>\d\d?)", r"(?P<day>\d\d?) (?P<month>[a-z]+)\.?")
    ),
)


def time_of(written: str) -> datetime | None:
    """Parse an attempt's time. `strptime` would want the months of this host's language."""
    for form in _DATES:
        if match := re.fullmatch(form, " ".join(written.lower().split())):
            parts = match.groupdict()
            with suppress(ValueError):
                is_number = parts["month"].isdigit() and "second" in parts
                month = int(parts["month"]) if is_number else _MONTHS.index(parts["month"][:3]) + 1
                hour = int(parts["hour"])
                if half := parts.get("half"):
                    hour = hour % 12 + 12 * (half == "p")
                day, minute, second = (
                    int(parts.get(key, 0)) for key in ("day", "minute", "second")
                )
                return datetime(int(parts["year"]), month, day, hour, minute, second)
    return None


def _settle_canvas(uploads: list[Upload]) -> list[Upload]:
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

    def doubt(each: Upload) -> tuple[int, ...]:
        digits = zip((len(each.id), len(each.serial)), usual, strict=False)
        return (
            (each.name, each.id) not in students,
            serials[each.name, each.id, each.serial] > 1,  # each file has its own
            sum(abs(has - others_have) for has, others_have in digits),
            min(len(each.id), len(each.serial)) < 3,
            ids[each.name] > 1,
        )

    settled = []
    for group in readings:
        best, *others = sorted(group, key=doubt)
        if others and doubt(others[0]) == doubt(best):
            best = replace(
                best, guess=f"read its id as {best.id}, though it could be {others[0].id}"
            )
        settled.append(best if best.file else replace(best, file="entry.html"))
    return settled


def _canvas_readings(upload: Upload) -> Iterator[Upload]:
    yield upload
    is_plain = upload.top_name.startswith(f"{upload.name}_{upload.id}_{upload.serial}_")
    if is_plain and (more := re.fullmatch(r"([0-9]{1,30})_(?!\.\.?$)(.+)", upload.file)):
        name = f"{upload.name}_{upload.id}"
        later = replace(upload, name=name, id=upload.serial, serial=more[1], file=more[2])
        yield from _canvas_readings(later)
    elif is_plain and upload.file in ("text.html", "link.html"):
        yield replace(
            upload, name=f"{upload.name}_{upload.id}", id=upload.serial, serial="", file=""
        )


def _settle_blackboard(uploads: list[Upload]) -> list[Upload]:
    """Divide `title_user`, where both may hold `_`, by a receipt's `Name: Full Name (user)`."""
    receipts = {}
    for upload in uploads:
        text = "" if upload.file else start_of(upload.members[0])[:_LONGEST_NAME]
        said = re.match(r"[^:]*:([^\r\n]*)\(([^\r\n]+)\)", text)
        if said and upload.id.endswith(f"_{said[2]}"):
            receipts[upload.id] = said[1].strip(), said[2]
    titles = {both.removesuffix(f"_{user}") for both, (_, user) in receipts.items()}
    titles = titles or {min((upload.id.rpartition("_")[0] for upload in uploads), key=len)}
    settled = []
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
        settled.append(
            replace(
                upload,
                id=user,
                name=name,
                task=upload.id.removesuffix(f"_{user}"),
                file="receipt.txt" if is_receipt else upload.file,
                guess=f"read its id as {quoted(user)}, with no receipt to confirm it" * is_unsure,
            )
        )
    return settled


_FILE = r"(?P<file>(?!\.\.?$).+)"
_CANVAS_FILE = rf"(?:(?P<serial>[0-9]{{1,30}})_{_FILE}|(?:text|link)\.html)"

# A name belongs to the first that fits it, so the loosest form comes last.
SERVICES = (
    Service(
        "Moodle",
        (rf"(?:Participant|(?P<name>.+?))_(?P<id>[0-9]+)_assignsubmission_[a-z]+(?:_{_FILE}|_)?",),
        hides_names=True,
    ),
    Service(
        "Blackboard",
        (rf"(?P<id>.+?_.*?[^_])_attempt_(?P<when>\d{{4}}(?:-\d\d){{5}})(?:\.txt|_{_FILE})?",),
        _settle_blackboard,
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
        _settle_canvas,
        has_folders=False,
        repeat_mark=r"(?<=[^.])-([1-9][0-9]?|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})"
        r"(?=(\.[A-Za-z]\w*)*(\.\w*)?$)",
    ),
)
_LONGEST_NAME = 500  # no service writes more, and the forms are slow on long names


def read_name(name: str, is_folder: bool) -> tuple[Service, dict[str, str]] | None:
    """Return the service that names things so, and the fields of the name."""
    for service in SERVICES if len(name) <= _LONGEST_NAME else ():
        for form in service.forms if service.has_folders or not is_folder else ():
            if match := re.fullmatch(form, name):
                return service, match.groupdict("")
    return None
