"""Gradescope's export: `submission_<id>/` folders, and who handed each in."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import yaml

from blackjack.classroom.intake.members import DAMAGE, Member
from blackjack.classroom.intake.rationed import OverRation, Rationed
from blackjack.classroom.intake.submission import Attempt, Export, Submission, by_top_name, inside
from blackjack.classroom.intake.yaml_file import Value, read_yaml
from blackjack.config.names import normal_name
from blackjack.config.players_file import MAX_ENTRANTS
from blackjack.errors import InputError
from blackjack.process.limits import MIB
from blackjack.text import quoted

METADATA = "submission_metadata.yml"

_MAX_METADATA_MIB = 256
_MAX_GROUP = 100
_FOLDER = re.compile(r"submission_([0-9]{1,30})")


class _Person(NamedTuple):
    name: str
    sid: str
    email: str


def read_gradescope(members: Sequence[Member]) -> Export | None:
    """None if there is no metadata here."""
    groups = by_top_name(members)
    if METADATA not in groups:
        return None
    entries = _table(_parsed(groups.pop(METADATA)[0]))
    if not entries:
        raise InputError(f"{METADATA} lists no submission. Export the submissions again")
    numbers = {
        name: int(match[1]) for name in (*groups, *entries) if (match := _FOLDER.fullmatch(name))
    }
    if len(numbers) > MAX_ENTRANTS:
        raise InputError(
            f"{METADATA} has {len(numbers):,} submissions, and the limit is {MAX_ENTRANTS:,}"
        )
    submitters = {folder: _submitters(entries.get(folder)) for folder in numbers}
    shared = _shared_sids(person for people in submitters.values() for person in people)
    submissions: dict[str, Submission] = {}
    newest: dict[str, str] = {}
    for folder in sorted(numbers, key=numbers.__getitem__, reverse=True):  # ids rise with time
        submission = Submission(folder, [], [Attempt(inside(groups.pop(folder, [])))])
        people = submitters[folder]
        names = []
        for person in people:
            # A roster need not have ids, or may give many students one such as "N/A".
            student = ("" if person.sid in shared else person.sid) or person.email or person.name
            student = student or person.sid
            name = person.name or student
            if person.sid in shared:
                submission.notes.append(
                    f"{quoted(name)} shares the SID {quoted(person.sid)} with another account, "
                    f"and so has the id {quoted(student)}"
                )
            if newest.setdefault(student, folder) == folder:
                submission.ids.append(student)
                names.append(name)
            else:
                submission.notes.append(f"{quoted(name)} is graded on the later {newest[student]}")
                submissions[newest[student]].guesses.append(f"took it over the earlier {folder}")
        if not people:
            submission.guesses.append(f"{METADATA} does not say whose it is. Fix its id")
        submission.name = " & ".join(names) or folder
        submission.ids = submission.ids or [folder]
        submissions[folder] = submission
    return Export("a Gradescope export", [*submissions.values()][::-1], list(groups))


def _parsed(member: Member) -> Value:
    try:
        if (file := member.open()) is None:
            return ""
        with file:
            rationed = Rationed(file, _MAX_METADATA_MIB * MIB)
            return read_yaml(rationed, ("submitters", *_Person._fields))
    except OverRation:
        why = f"it is larger than the limit of {_MAX_METADATA_MIB} MiB"
    except yaml.reader.ReaderError:
        why = "it is not UTF-8 text"
    except (yaml.YAMLError, *DAMAGE) as error:
        why = " ".join(re.sub(r'in ".*", line', "at line", str(error)).split())
    raise InputError(f"cannot read {METADATA}: {why}. Export the submissions again")


def _shared_sids(people: Iterable[_Person]) -> set[str]:
    accounts = defaultdict(set)
    for person in people:
        accounts[person.sid].add((person.email or person.name).casefold())
    return {sid for sid, holders in accounts.items() if sid and len(holders) > 1}


def _submitters(entry: Value | None) -> list[_Person]:
    listed = _table(entry).get("submitters")
    tables = listed if isinstance(listed, list) else []
    if len(tables) > _MAX_GROUP:
        raise InputError(f"{METADATA} has a group of more than {_MAX_GROUP}, which is the limit")
    people = (_Person(*(_text(_table(t).get(key)) for key in _Person._fields)) for t in tables)
    return [person for person in people if any(person)]


def _table(value: Value | None) -> dict[str, Value]:
    return value if isinstance(value, dict) else {}


def _text(value: Value | None) -> str:
    return normal_name(value) if isinstance(value, str) else ""
