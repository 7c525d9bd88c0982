"""Runs intake: divides a source, copies each submission, finds its player, writes players.toml."""

import filecmp
import json
import os
import re
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from blackjack.classroom.file_names import FileNames
from blackjack.classroom.intake.archives import Member, Unreadable, members_of
from blackjack.classroom.intake.entry import COPIES, Entry, copy_submission
from blackjack.classroom.intake.source_code import files_in
from blackjack.classroom.intake.sources import check_is_not_an_export, divide
from blackjack.classroom.intake.submission import Export, Submission
from blackjack.classroom.intake.unpack import Unpacker
from blackjack.config.commands import path_as_meant
from blackjack.config.names import MAX_NAME_LENGTH, normal_name
from blackjack.config.players_file import MAX_ENTRANTS, read_players_file
from blackjack.errors import InputError
from blackjack.text import UniqueNames, quoted, visible

PLAYERS_FILE = "players.toml"

_PROGRESS_SECONDS = 5.0
_ONLY_STUDENT = "submission"


@dataclass
class Intake:
    """The new `entries`, and the students already in players.toml: `unchanged` or `changed`."""

    export: Export
    entries: list[Entry] = field(default_factory=list)
    unchanged: int = 0
    changed: list[str] = field(default_factory=list)
    has_dealers: bool = False
    """True if any student of the class has a dealer."""


class _ExistingFile:
    """The players.toml that `--add` appends to."""

    def __init__(self, path: Path) -> None:
        text, document = read_players_file(path)
        if b"\0" in path.read_bytes():
            raise InputError(f"--add cannot append to {path}, which is not UTF-8. Save it as UTF-8")
        game, players = document.get("game"), document.get("player", [])
        if not isinstance(players, list) or not all(isinstance(p, dict) for p in players):
            raise InputError(f"{path}: each entrant starts with [[player]], in double brackets")
        self.prefix = ""  # the first intake's, so that a late student's id looks like the others
        if match := re.search(r'(?m)^# intake --prefix (".*")$', text):
            with suppress(ValueError):
                self.prefix = json.loads(match[1])
        self.is_lab = isinstance(game, dict) and str(game.get("rules")).strip().lower() == "lab"
        self.names = [normal_name(str(player.get("name", ""))) for player in players]
        self.dirs: dict[str, str] = {}  # by id
        for player in players:
            ids = player.get("id", player.get("name"))
            folder = path_as_meant(str(player.get("dir", "")), path.parent)
            for each in ids if isinstance(ids, list) else [ids]:
                self.dirs[normal_name(str(each))] = folder


def take_in(
    source: Path,
    home: Path,
    *,
    add: bool = False,
    prefix: str | None = None,
    max_mib: int,
    print_progress: Callable[[str], None] = lambda _: None,
) -> Intake:
    """Copy the submissions in `source` to `home`, and overwrite nothing. Raises InputError."""
    file = home / PLAYERS_FILE
    if os.path.lexists(file) and not add:
        raise InputError(
            f"{file} exists already, and is never overwritten. Use --add to append the students "
            "that it lacks, or work in another folder"
        )
    existing = _ExistingFile(file) if os.path.lexists(file) else None
    if existing and prefix is None:
        prefix = existing.prefix
    with _reading(source, home, is_a_class=True) as members:
        export = divide(members, Path(os.path.abspath(source)).name, prefix)
        _check_count(export, source)
        with _staging(home) as staging:
            intake = _place_all(export, Path(staging), home, existing, max_mib, print_progress)
            _publish(intake, Path(staging), home, existing)
    return intake


def take_in_one(source: Path, home: Path, *, max_mib: int = 100) -> dict[str, object]:
    """Copy one student's folder to `home`, and return its `[[player]]` table. Raises InputError."""
    submission = Submission(_ONLY_STUDENT, [_ONLY_STUDENT], {})
    with _reading(source, home, is_a_class=False) as members, _staging(home) as staging:
        submission.attempts[""] = members
        folder = Path(staging, _folder_names(home).new(submission.name))
        entry = copy_submission(submission, folder, Unpacker(max_mib))
        (home / COPIES).mkdir(exist_ok=True)
        folder.rename(home / COPIES / folder.name)
    return entry.keys(folder.name)


@contextmanager
def _reading(source: Path, home: Path, *, is_a_class: bool) -> Iterator[list[Member]]:
    """List `source` without our own files, and turn a failure to read it into an InputError."""
    real_home = Path(os.path.realpath(home))
    if Path(os.path.realpath(source)).is_relative_to(real_home / COPIES):
        raise InputError(f"{source} is in {COPIES}/, where the copies go. Work in another folder")
    ours = {real_home, *(real_home / name for name in (COPIES, PLAYERS_FILE, "runs"))}
    if not os.path.exists(source):
        raise InputError(f"{source} does not exist. Name a folder of submissions, or an export")
    try:
        with members_of(source, ours, follows_top_links=is_a_class) as members:
            yield members
    except Unreadable as reason:
        raise InputError(f"{source} {reason}") from None
    except UnicodeEncodeError as error:
        raise InputError(
            f"this locale cannot encode the name {quoted(error.object, 200)}. Set LC_ALL=C.UTF-8"
        ) from None


def _folder_names(home: Path) -> FileNames:
    return FileNames(path.name for path in (home / COPIES).glob("*"))


def _check_count(export: Export, source: Path) -> None:
    if not export.submissions:
        raise InputError(
            f"{source} holds no submission. It should have a folder for each student, or be an "
            "export of Blackboard, Brightspace, Canvas, Gradescope or Moodle"
        )
    if (count := len(export.submissions)) > MAX_ENTRANTS:
        raise InputError(f"{source} has {count:,} submissions, and the limit is {MAX_ENTRANTS:,}")


def _staging(home: Path) -> tempfile.TemporaryDirectory[str]:
    """Make a temporary folder for the copies, so that a failure or Ctrl-C leaves none behind."""
    try:
        home.mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(prefix=".intake-", dir=home)
    except OSError as error:
        raise InputError(f"cannot write in {home.absolute()}: {error.strerror}") from None


def _place_all(
    export: Export,
    staging: Path,
    home: Path,
    existing: _ExistingFile | None,
    max_mib: int,
    print_progress: Callable[[str], None],
) -> Intake:
    """Copy each submission to `staging`, and sort out the students that the file already has."""
    intake, unpacker = Intake(export), Unpacker(max_mib)
    folders = _folder_names(home)
    dirs = existing.dirs if existing else {}
    printed_at = monotonic()
    for done, submission in enumerate(export.submissions):
        if monotonic() - printed_at > _PROGRESS_SECONDS:
            print_progress(f"  {done:,} of {len(export.submissions):,} submissions read")
            printed_at = monotonic()
        entry = copy_submission(submission, staging / folders.new(submission.name), unpacker)
        if export.is_plain:
            check_is_not_an_export(submission.name, entry.folder)
        submission.ids = list(map(_as_id, submission.ids))
        old = [dirs[each] for each in submission.ids if each in dirs]
        submission.ids = [each for each in submission.ids if each not in dirs]
        if submission.ids:
            intake.entries.append(entry)
        elif _is_unchanged(entry, home / old[0]):
            intake.unchanged += 1
        else:
            intake.changed.append(submission.name)
        intake.has_dealers |= entry.dealer is not None
    has_strategies = any(entry.is_strategy for entry in intake.entries)
    for entry in intake.entries:
        if entry.is_strategy and existing and not existing.is_lab:
            entry.player = None
            entry.problem = f'is a lab strategy, and {PLAYERS_FILE} lacks rules = "lab"'
        elif has_strategies and not existing and entry.player and not entry.is_strategy:
            entry.submission.guesses.append("used the lab's rules, as others handed in strategies")
    intake.entries.sort(key=lambda entry: entry.submission.name.casefold())
    return intake


def _as_id(given: str) -> str:
    """Return a valid id. One that is blank or too long must not stop the whole class."""
    name = normal_name(given)
    if name.strip() and len(name) <= MAX_NAME_LENGTH:
        return name
    return f"{name.strip()[: MAX_NAME_LENGTH // 2] or 'unnamed'}-{zlib.crc32(given.encode()):08x}"


def _is_unchanged(entry: Entry, old: Path) -> bool:
    """Return whether `old` has every file of the new copy. A build may have added more."""
    new = entry.player.folder if entry.player else entry.folder
    pairs = ((file, old / file.relative_to(new)) for file in files_in(new))
    return all(twin.is_file() and filecmp.cmp(file, twin, shallow=False) for file, twin in pairs)


def _publish(intake: Intake, staging: Path, home: Path, existing: _ExistingFile | None) -> None:
    """Move the copies into place, and write their entrants to players.toml."""
    lines = [] if existing else _heading(intake)
    names = UniqueNames(existing.names if existing else ())
    for entry in intake.entries:
        entry.submission.name = _unique_name(entry.submission, names)
        lines += ["", *_table(entry)]
    path = home / PLAYERS_FILE
    try:
        (home / COPIES).mkdir(exist_ok=True)
        for entry in intake.entries:
            entry.folder.rename(home / COPIES / entry.folder.name)
        with path.open("a" if existing else "x", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)
    except OSError as error:
        raise InputError(f"cannot write {error.filename or path}: {error.strerror}") from None


def _table(entry: Entry) -> list[str]:
    lines = ["[[player]]"]
    for key, value in entry.keys(entry.folder.name).items():
        if isinstance(value, dict):
            lines += [f"{key}.{name} = {_toml(each)}" for name, each in value.items()]
        else:
            lines.append(f"{key} = {_toml(value)}")
    return lines + [f"# {visible(note)}" for note in entry.submission.notes]


def _heading(intake: Intake) -> list[str]:
    prefix, is_lab = intake.export.prefix, any(entry.is_strategy for entry in intake.entries)
    lines = ["# Written by `bj-tourney intake`. You may edit it: `--add` only appends."]
    lines += [f"# intake --prefix {_toml(prefix)}"] if prefix else []
    lines += ["", "[game]", 'rules = "lab"'] if is_lab else []
    return [*lines, "", "[limits]", "confine = true", "", "[tournament]", 'decide_by = "edge"']


def _toml(value: object) -> str:
    """Write a string, list or flag as TOML. JSON writes them the same, except for DEL."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _unique_name(submission: Submission, names: UniqueNames) -> str:
    """Return the student's name, with the id added if another student has the same name."""
    stem = normal_name(submission.name.strip()[: MAX_NAME_LENGTH - 60]) or "unnamed"
    preferred = (stem, f"{stem} ({submission.ids[0][:40]})")
    return next(filter(names.claim, preferred), None) or names.new(stem, "{} ({})")
