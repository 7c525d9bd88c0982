"""Gradescope's export: `submission_<id>/` folders, and who handed each in."""

import base64
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import yaml

from blackjack.classroom.intake.members import DAMAGE, Member
from blackjack.classroom.intake.submission import Export, Submission, by_top_name, inside
from blackjack.errors import InputError
from blackjack.text import quoted
from blackjack.transport.limits import MIB

METADATA = "submission_metadata.yml"

_MAX_METADATA_MIB = 256
_FOLDER = re.compile(r"submission_([0-9]{1,30})")
_NULLS = ("", "~", "null")


class _Person(NamedTuple):
    name: str
    sid: str
    email: str


def read_gradescope(members: Sequence[Member]) -> Export | None:
    """None if there is no metadata here."""
    groups = by_top_name(members)
    if METADATA not in groups:
        return None
    entries = _mapping(_parsed(groups.pop(METADATA)[0]))
    if not entries:
        raise InputError(f"{METADATA} lists no submission. Export the submissions again")
    numbers = {
        name: int(match[1]) for name in (*groups, *entries) if (match := _FOLDER.fullmatch(name))
    }
    submitters = {folder: _submitters(entries.get(folder)) for folder in numbers}
    shared = _shared_sids(person for people in submitters.values() for person in people)
    submissions = []
    newest: dict[str, str] = {}
    for folder in sorted(numbers, key=numbers.__getitem__, reverse=True):  # ids rise with time
        submission = Submission(folder, [], inside(groups.pop(folder, [])))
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
        if not people:
            submission.notes.append(f"{METADATA} does not say whose it is. Mend its id")
        submission.name = " & ".join(names) or folder
        submission.ids = submission.ids or [folder]
        submissions.append(submission)
    return Export("a Gradescope export", submissions[::-1], list(groups))


def _parsed(member: Member) -> yaml.Node | None:
    """Nodes, and no objects: Ruby's tags do nothing, and an id of 0012 is not read as octal."""
    try:
        file = member.open()
        if file is None:
            return None
        with file:
            data = file.read(_MAX_METADATA_MIB * MIB + 1)
        if len(data) > _MAX_METADATA_MIB * MIB:
            raise InputError(f"{METADATA} is larger than the limit of {_MAX_METADATA_MIB} MiB")
        node: yaml.Node | None = yaml.compose(data, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError, *DAMAGE) as error:
        why = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
        raise InputError(f"cannot read {METADATA}: {why}. Export the submissions again") from None
    return node


def _shared_sids(people: Iterable[_Person]) -> set[str]:
    accounts = defaultdict(set)
    for person in people:
        accounts[person.sid].add((person.email or person.name).casefold())
    return {sid for sid, holders in accounts.items() if sid and len(holders) > 1}


def _submitters(entry: yaml.Node | None) -> list[_Person]:
    listed = _mapping(entry).get("submitters")
    nodes = listed.value if isinstance(listed, yaml.SequenceNode) else ()
    people = (_Person(*(_text(_mapping(n).get(key)) for key in _Person._fields)) for n in nodes)
    return [person for person in people if any(person)]


def _mapping(node: yaml.Node | None) -> dict[str, yaml.Node]:
    """Ruby writes a symbol as `:name`."""
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return {_text(key).removeprefix(":"): value for key, value in pairs}


def _text(node: yaml.Node | None) -> str:
    if not isinstance(node, yaml.ScalarNode) or (not node.style and node.value in _NULLS):
        return ""
    text: str = node.value
    if node.tag.endswith("binary"):
        try:
            text = base64.b64decode(text).decode(errors="replace")
        except ValueError:
            raise InputError(f"{METADATA}, line {node.start_mark.line + 1}: bad base64") from None
    return text.strip()
