"""Takes a source in: copies each submission, finds its player, and writes players.toml."""

import filecmp
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from blackjack.classroom.intake import attempts, mixups, writing
from blackjack.classroom.intake.candidates import Placement
from blackjack.classroom.intake.file_kinds import files_in
from blackjack.classroom.intake.members import Unreadable, members_of
from blackjack.classroom.intake.recognise import Unplaced, recognise
from blackjack.classroom.intake.sources import divide
from blackjack.classroom.intake.submission import SET_ASIDE, Export, Submission
from blackjack.classroom.intake.unpack import BAD_NAME, Unpacker
from blackjack.classroom.names import FileNames
from blackjack.config.names import MAX_NAME_LENGTH, normal_name
from blackjack.config.players_file import MAX_ENTRANTS, read_players_file
from blackjack.config.typed_paths import path_as_meant
from blackjack.errors import HostError, InputError
from blackjack.text import quoted

PLAYERS_FILE = "players.toml"
COPIES = "entrants"

_TELL_INTERVAL = 5.0
_MOST_GUESSES = 10


@dataclass
class Entry:
    """A submission in its copy. Without a `placement`, `problem` says why."""

    submission: Submission
    folder: Path
    placement: Placement | None = None
    problem: str = ""


@dataclass
class Intake:
    """`changed` names those that the file had already, and whose files are now others."""

    export: Export
    entries: list[Entry] = field(default_factory=list)
    known: int = 0
    changed: list[str] = field(default_factory=list)

    @property
    def strategies(self) -> list[Entry]:
        return [e for e in self.entries if e.placement and "strategy" in e.placement.keys]


class _Earlier:
    """What a players.toml holds already."""

    def __init__(self, path: Path) -> None:
        text, document = read_players_file(path)
        if b"\0" in path.read_bytes():
            raise InputError(f"{path} must be UTF-8 to be added to. Save it as UTF-8")
        game, players = document.get("game"), document.get("player", [])
        if not isinstance(players, list) or not all(isinstance(p, dict) for p in players):
            raise InputError(f"{path}: each entrant starts with [[player]], in double brackets")
        self.prefix = writing.prefix_in(text)
        self.is_lab = isinstance(game, dict) and str(game.get("rules")).strip().lower() == "lab"
        self.names = [normal_name(str(player.get("name", ""))) for player in players]
        self.dirs: dict[str, str] = {}  # by id
        for player in players:
            ids = player.get("id", player.get("name"))
            for each in ids if isinstance(ids, list) else [ids]:
                self.dirs[normal_name(str(each))] = path_as_meant(
                    str(player.get("dir", "")), path.parent
                )


def take_in(
    source: Path,
    home: Path,
    *,
    add: bool = False,
    prefix: str | None = None,
    max_mib: int,
    tell: Callable[[str], None] = lambda _: None,
) -> Intake:
    """Writes into `home` only, and only what is new there. Raises InputError."""
    file = home / PLAYERS_FILE
    if not os.path.exists(source):
        raise InputError(f"there is no {source}. Name a folder of submissions, or a course's zip")
    if os.path.lexists(file) and not add:
        raise InputError(
            f"{file} exists already, and is never overwritten. Use --add to append the students "
            "that it lacks, or work in another folder"
        )
    earlier = _Earlier(file) if os.path.lexists(file) else None
    if earlier and prefix is None:
        prefix = earlier.prefix
    real_home = Path(os.path.realpath(home))
    if Path(os.path.realpath(source)).is_relative_to(real_home / COPIES):
        raise InputError(f"the copies go in {COPIES}/, where {source} is. Work in another folder")
    ours = {real_home, *(real_home / name for name in (COPIES, PLAYERS_FILE, "runs"))}
    try:
        with members_of(source, ours) as members:
            export = divide(members, Path(os.path.abspath(source)).name, prefix)
            _check_count(export, source)
            with _staging(home) as staging:
                intake = _place_all(export, Path(staging), home, earlier, max_mib, tell)
                _publish(intake, Path(staging), home, earlier)
    except Unreadable as reason:
        raise InputError(f"{source} {reason}") from None
    except UnicodeEncodeError as error:
        raise InputError(
            f"this locale cannot name the file {quoted(error.object, 200)}. Set LC_ALL=C.UTF-8"
        ) from None
    return intake


def _check_count(export: Export, source: Path) -> None:
    if not export.submissions:
        raise InputError(
            f"{source} holds no submission. It should have a folder for each student, or be an "
            "export of Blackboard, Brightspace, Canvas, Gradescope or Moodle"
        )
    if (count := len(export.submissions)) > MAX_ENTRANTS:
        raise InputError(f"{source} has {count:,} submissions, and the limit is {MAX_ENTRANTS:,}")


def _staging(home: Path) -> tempfile.TemporaryDirectory[str]:
    """Copies are made aside, so that a failure or Ctrl-C leaves no half of one."""
    try:
        return tempfile.TemporaryDirectory(prefix=".intake-", dir=home)
    except OSError as error:
        raise InputError(f"cannot write in {home.absolute()}: {error.strerror}") from None


def _place_all(
    export: Export,
    staging: Path,
    home: Path,
    earlier: _Earlier | None,
    max_mib: int,
    tell: Callable[[str], None],
) -> Intake:
    intake, unpacker = Intake(export), Unpacker(max_mib)
    folders = FileNames([path.name for path in (home / COPIES).glob("*")])
    dirs = earlier.dirs if earlier else {}
    told = monotonic()
    for done, submission in enumerate(export.submissions):
        if monotonic() - told > _TELL_INTERVAL:
            tell(f"  {done:,} of {len(export.submissions):,} submissions read")
            told = monotonic()
        entry = _place(submission, staging / folders.new(submission.name), unpacker)
        if export.is_plain:
            mixups.check_is_no_export(submission.name, entry.folder)
        submission.ids = list(map(_as_id, submission.ids))
        old = [dirs[each] for each in submission.ids if each in dirs]
        submission.ids = [each for each in submission.ids if each not in dirs]
        if submission.ids:
            intake.entries.append(entry)
        elif _is_unchanged(entry, home / old[0]):
            intake.known += 1
        else:
            intake.changed.append(submission.name)
    if earlier and not earlier.is_lab:
        for entry in intake.strategies:
            entry.placement = None
            entry.problem = f'is a lab strategy, and {PLAYERS_FILE} lacks rules = "lab"'
    if intake.strategies and not earlier:
        for entry in intake.entries:
            if entry.placement and "strategy" not in entry.placement.keys:
                entry.submission.guesses.append(
                    "plays by the lab's rules, as others are strategies"
                )
    intake.entries.sort(key=lambda entry: entry.submission.name.casefold())
    return intake


def _as_id(given: str) -> str:
    """One that players.toml would refuse, as blank or too long, must not stop the whole class."""
    name = normal_name(given)
    if name.strip() and len(name) <= MAX_NAME_LENGTH:
        return name
    return f"{name.strip()[: MAX_NAME_LENGTH // 2] or 'unnamed'}-{zlib.crc32(given.encode()):08x}"


def _place(submission: Submission, folder: Path, unpacker: Unpacker) -> Entry:
    entry = Entry(submission, folder)
    damage = ""
    try:
        damage = _unpack_attempts(submission, folder, unpacker)
        placement = recognise(folder)
        submission.notes += [placement.prepare()] if placement.prepare else []
    except Unplaced as reason:
        entry.problem = damage or str(reason)
    except OSError as error:
        if error.errno not in BAD_NAME:
            raise HostError(f"cannot write in {folder}: {error.strerror}") from None
        entry.problem = f"has files whose names get in each other's way: {error.strerror}"
    else:
        entry.placement = placement
        submission.guesses += [f"the latest attempt {damage}"] * bool(damage) + placement.guesses
    return entry


def _unpack_attempts(submission: Submission, folder: Path, unpacker: Unpacker) -> str:
    """Copy the latest attempt, and the others aside. Return why the latest is unreadable, if so."""
    damage, copies = "", []
    for age, attempt in enumerate(submission.attempts):
        copy = folder / SET_ASIDE / f"attempt-{len(submission.attempts) - age}" if age else folder
        try:
            notes, guesses = unpacker.unpack(attempt.members, copy)
        except Unreadable as reason:
            notes, guesses, damage = [], [], damage if age else str(reason)
            shutil.rmtree(copy)
            copy.mkdir()
        if not age:
            submission.notes += notes
            submission.guesses += guesses
        copies.append((attempt.when, copy))
    submission.guesses += attempts.combine(folder, copies[0][0], copies[1:])
    return damage


def _is_unchanged(entry: Entry, old: Path) -> bool:
    """The old copy may have gained files, by being built."""
    new = entry.placement.folder if entry.placement else entry.folder
    pairs = ((file, old / file.relative_to(new)) for file in files_in(new))
    return all(twin.is_file() and filecmp.cmp(file, twin, shallow=False) for file, twin in pairs)


def _publish(intake: Intake, staging: Path, home: Path, earlier: _Earlier | None) -> None:
    text = "" if earlier else writing.heading(bool(intake.strategies), intake.export.prefix)
    names = set(earlier.names if earlier else ())
    for entry in intake.entries:
        submission, placement = entry.submission, entry.placement
        submission.name = _unique_name(submission, names)
        folder = (placement.folder if placement else entry.folder).relative_to(staging)
        keys: dict[str, object] = {
            "name": submission.name,
            "id": submission.ids if submission.ids[1:] else submission.ids[0],
            **({"late": True} if submission.late else {}),
            "dir": f"{COPIES}/{folder}",
            **(placement.keys if placement else {"unplaced": f"the submission {entry.problem}"}),
        }
        submission.guesses = list(dict.fromkeys(submission.guesses))[:_MOST_GUESSES]
        if submission.guesses:
            keys["guessed"] = submission.guesses
        text += writing.entry(keys, submission.notes)
    try:
        (home / COPIES).mkdir(exist_ok=True)
        for entry in intake.entries:
            entry.folder.rename(home / COPIES / entry.folder.name)
        with (home / PLAYERS_FILE).open("a" if earlier else "x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(
            f"cannot write {error.filename or PLAYERS_FILE}: {error.strerror}"
        ) from None


def _unique_name(submission: Submission, taken: set[str]) -> str:
    """Two students may share a name, and then the id tells them apart."""
    stem = normal_name(submission.name.strip()[: MAX_NAME_LENGTH - 60]) or "unnamed"
    name, number = stem, 1
    while name in taken:
        name = f"{stem} ({submission.ids[0][:40] if number == 1 else number})"
        number += 1
    taken.add(name)
    return name
