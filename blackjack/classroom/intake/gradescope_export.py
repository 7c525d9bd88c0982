"""Reads a Gradescope export: `submission_N/` folders, and a YAML file of who handed each in."""

import base64
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import yaml

from blackjack.classroom.intake.archives import DAMAGE, Kind, LimitedFile, Member, Unreadable
from blackjack.classroom.intake.submission import Export, Submission, by_top_name, inside
from blackjack.config.names import normal_name
from blackjack.config.players_file import MAX_ENTRANTS
from blackjack.errors import InputError
from blackjack.process.program import MIB
from blackjack.text import quoted

METADATA = "submission_metadata.yml"

_MAX_METADATA_MIB = 256
_MAX_VALUES, _MAX_KEPT = 10_000_000, 500_000
_MAX_DEPTH = 100
_MAX_TEXT = 1000
_MAX_GROUP = 100
_FOLDER = re.compile(r"submission_([0-9]{1,30})")
_KEYS_NEEDED = ("submitters", "name", "sid", "email")

_Value: TypeAlias = str | list["_Value"] | dict[str, "_Value"]


class _Person(NamedTuple):
    name: str
    sid: str
    email: str


def read_gradescope(members: Sequence[Member]) -> Export | None:
    """Divide the export among its students, or return None if it is not Gradescope's."""
    groups = by_top_name(members)
    if METADATA not in groups:
        return None
    entries = _table(_read_metadata(groups.pop(METADATA)[0]))
    if not entries:
        raise InputError(f"{METADATA} lists no submission. Export the submissions again")
    matches = filter(None, map(_FOLDER.fullmatch, (*groups, *entries)))
    numbers = {match[0]: int(match[1]) for match in matches}
    if len(numbers) > MAX_ENTRANTS:
        raise InputError(f"{METADATA} has too many submissions: the limit is {MAX_ENTRANTS:,}")
    submitters = {folder: _submitters(entries.get(folder)) for folder in numbers}
    shared = _shared_sids(person for people in submitters.values() for person in people)
    submissions: dict[str, Submission] = {}
    newest: dict[str, str] = {}
    for folder in sorted(numbers, key=numbers.__getitem__, reverse=True):  # ids rise with time
        submission = Submission(folder, [], {"": inside(groups.pop(folder, []))})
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
                submissions[newest[student]].guesses.append(f"did not use the earlier {folder}")
        if not people:
            submission.guesses.append(f"{METADATA} does not say whose it is. Fix its id")
        submission.name = " & ".join(names) or folder
        submission.ids = submission.ids or [folder]
        submissions[folder] = submission
    return Export("a Gradescope export", [*submissions.values()][::-1], list(groups))


def _shared_sids(people: Iterable[_Person]) -> set[str]:
    accounts = defaultdict(set)
    for person in people:
        accounts[person.sid].add((person.email or person.name).casefold())
    return {sid for sid, holders in accounts.items() if sid and len(holders) > 1}


def _submitters(entry: _Value | None) -> list[_Person]:
    listed = _table(entry).get("submitters")
    tables = listed if isinstance(listed, list) else []
    if len(tables) > _MAX_GROUP:
        raise InputError(f"{METADATA} has a group of more than {_MAX_GROUP}, which is the limit")
    people = (_Person(*(_text(_table(t).get(key)) for key in _Person._fields)) for t in tables)
    return [person for person in people if any(person)]


def _table(value: _Value | None) -> dict[str, _Value]:
    return value if isinstance(value, dict) else {}


def _text(value: _Value | None) -> str:
    return normal_name(value) if isinstance(value, str) else ""


def _read_metadata(member: Member) -> _Value:
    if member.kind is not Kind.FILE:
        return ""
    too_large = f"it is larger than the limit of {_MAX_METADATA_MIB} MiB"
    try:
        with member.open() as file:
            return _YamlReader(LimitedFile(file, _MAX_METADATA_MIB * MIB, too_large)).document()
    except yaml.reader.ReaderError:
        why = "it is not UTF-8 text"
    except (yaml.YAMLError, Unreadable, *DAMAGE) as error:
        why = " ".join(re.sub(r'in ".*", line', "at line", str(error)).split())
    raise InputError(f"cannot read {METADATA}: {why}. Export the submissions again")


class _YamlReader:
    """A reader that keeps only the top-level keys and `_KEYS_NEEDED`, and reads scalars as text.

    Most of the file is the test results of old attempts. `yaml.load` would keep them all, in twenty
    times the file's size, and its fast loader crashes the process on deep nesting.
    """

    def __init__(self, file: LimitedFile) -> None:
        self._events = yaml.parse(file, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        self._anchors: dict[str | None, _Value] = {}
        self._seen = self._kept = 0

    def document(self) -> _Value:
        first = next((event for event in self._events if isinstance(event, yaml.NodeEvent)), None)
        return self._value(first, depth=0, keep=True) if first else ""

    def _value(self, event: yaml.NodeEvent, depth: int, keep: bool) -> _Value:
        """Read the value that `event` starts. Without `keep` or an anchor, only skip it."""
        keep = keep or (event.anchor is not None and not isinstance(event, yaml.AliasEvent))
        self._count(depth, keep)
        value: _Value
        if isinstance(event, yaml.AliasEvent):
            return self._anchors.get(event.anchor, "")
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event) if keep else ""
        elif isinstance(event, yaml.SequenceStartEvent):
            items = (self._value(item, depth + 1, keep) for item in self._children())
            value = [item for item in items if keep]
        else:
            value = self._mapping(depth, keep)
        if event.anchor is not None:
            self._anchors[event.anchor] = value
        return value

    def _mapping(self, depth: int, keep: bool) -> dict[str, _Value]:
        table = {}
        children = self._children()
        for event in children:
            key = self._value(event, depth + 1, keep)
            key = key.removeprefix(":").lower() if isinstance(key, str) else ""  # Ruby's `:name`
            wanted = keep and (depth == 0 or key in _KEYS_NEEDED)
            self._kept -= keep and not wanted and event.anchor is None  # the key is not kept
            value = self._value(next(children), depth + 1, wanted)
            if wanted:
                table[key] = value
        return table

    def _children(self) -> Iterator[yaml.NodeEvent]:
        while isinstance(event := next(self._events), yaml.NodeEvent):
            yield event

    def _count(self, depth: int, keep: bool) -> None:
        self._seen += 1
        self._kept += keep
        if depth > _MAX_DEPTH:
            raise Unreadable(f"it is nested more than {_MAX_DEPTH} deep, which is the limit")
        if self._seen > _MAX_VALUES:
            raise Unreadable(f"it has more than {_MAX_VALUES:,} values, which is the limit")
        if self._kept > _MAX_KEPT:
            raise Unreadable(f"intake needs more than {_MAX_KEPT:,} of its values, the limit")


def _scalar(event: yaml.ScalarEvent) -> str:
    text: str = event.value
    if not event.style and text in ("~", "null"):
        return ""
    if (event.tag or "").endswith("binary"):
        try:
            text = base64.b64decode(text).decode(errors="replace")
        except ValueError:
            raise Unreadable(f"{quoted(text)} is not valid base64") from None
    return text.strip()[:_MAX_TEXT]
