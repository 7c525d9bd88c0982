"""Runs intake: divides a source, copies each submission, and writes or updates players.toml."""

import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import monotonic

import msgspec

from blackjack.classroom.file_names import FileNames
from blackjack.classroom.intake.archives import Member, Unreadable, members_of
from blackjack.classroom.intake.entry import COPIES, Entry, copy_submission
from blackjack.classroom.intake.existing import ExistingClass, Table
from blackjack.classroom.intake.player_tables import PlayerTables, table_lines, toml
from blackjack.classroom.intake.publish import move_all
from blackjack.classroom.intake.record import RECORD, Taken, hash_copy
from blackjack.classroom.intake.sources import check_is_not_an_export, divide
from blackjack.classroom.intake.submission import Export, Submission
from blackjack.classroom.intake.unpack import Unpacker
from blackjack.classroom.intake.update import Update, has_changed, plan_update
from blackjack.config.names import MAX_NAME_LENGTH, normal_name
from blackjack.config.players_file import MAX_ENTRANTS
from blackjack.errors import InputError
from blackjack.text import UniqueNames, quoted

PLAYERS_FILE = "players.toml"

_PROGRESS_SECONDS = 5.0
_ONLY_STUDENT = "submission"
_EXAMPLE_RUBRIC = """
# Without a rubric, each check of a player earns 1 point, and nothing else counts. To write one,
# remove the # from the lines below, and change them. For all keys: bj-tourney manual grading
# [grading]
# each_check = 1
# each_dealer_check = 1
# bands = [{ edge = "-3%", points = 20 }, { edge = "-6%", points = 10 }]  # for skill
# late_penalty = "10%"  # for each day. late = true counts as one day
"""


@dataclass
class Intake:
    """What intake did: its new `entries`, and what it found of the students already there."""

    export: Export
    entries: list[Entry] = field(default_factory=list)
    updates: list[Update] = field(default_factory=list)
    unchanged: int = 0
    changed: list[str] = field(default_factory=list)
    """The students whose new version was not taken."""
    not_taken: list[str] = field(default_factory=list)
    """Why `--update` could not take a submission, with its student's name."""
    vanished: list[str] = field(default_factory=list)
    unrecorded: int = 0
    """The number of copies of which `--update` found no record."""
    has_dealers: bool = False
    """True if any student of the class has a dealer."""


def take_in(
    source: Path,
    home: Path,
    *,
    add: bool = False,
    update: bool = False,
    prefix: str | None = None,
    max_mib: int,
    print_progress: Callable[[str], None] = lambda _: None,
) -> Intake:
    """Copy the submissions in `source` to `home`, and lose nothing there. Raises InputError."""
    file = home / PLAYERS_FILE
    if os.path.lexists(file) and not (add or update):
        raise InputError(
            f"{file} exists already, and is never overwritten. Use --add to append the students "
            "that it lacks, use --update to take new versions too, or work in another folder"
        )
    existing = ExistingClass(file) if os.path.lexists(file) else None
    if existing and prefix is None:
        prefix = existing.prefix
    with _reading(source, home, is_a_class=True) as members:
        intake = Intake(divide(members, Path(os.path.abspath(source)).name, prefix))
        _check_count(intake.export, source)
        with _staging(home) as staging:
            entries = _copy_all(intake.export, staging, max_mib, print_progress)
            _apply_lab_rules(entries, existing)
            intake.has_dealers = any(entry.dealer for entry in entries)
            if not existing:
                intake.entries = entries
            else:
                (_sort_for_update if update else _sort_for_add)(intake, entries, existing, home)
            intake.entries.sort(key=lambda entry: entry.submission.name.casefold())
            _publish(intake, staging, home, existing)
    return intake


def take_in_one(source: Path, home: Path, *, max_mib: int = 100) -> dict[str, object]:
    """Copy one student's folder to `home`, and return its `[[player]]` table. Raises InputError."""
    submission = Submission(_ONLY_STUDENT, [_ONLY_STUDENT], {})
    with _reading(source, home, is_a_class=False) as members, _staging(home) as staging:
        submission.attempts[""] = members
        place = _folder_names(home).new(submission.name)
        entry = copy_submission(submission, staging / place, Unpacker(max_mib))
        move_all([(entry.folder, home / COPIES / place)], staging)
    return entry.keys(place)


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


def _folder_names(home: Path, reserved: Collection[str] = ()) -> FileNames:
    return FileNames([*reserved, *(path.name for path in (home / COPIES).glob("*"))])


def _check_count(export: Export, source: Path) -> None:
    if not export.submissions:
        raise InputError(
            f"{source} holds no submission. It should have a folder for each student, or be an "
            "export of Blackboard, Brightspace, Canvas, Gradescope or Moodle"
        )
    if (count := len(export.submissions)) > MAX_ENTRANTS:
        raise InputError(f"{source} has {count:,} submissions, and the limit is {MAX_ENTRANTS:,}")


@contextmanager
def _staging(home: Path) -> Iterator[Path]:
    """Make a temporary folder for the copies, so that a failure or Ctrl-C leaves none behind."""
    try:
        home.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".intake-", dir=home) as folder:
            yield Path(folder)
    except OSError as error:
        raise InputError(f"cannot use {error.filename or home}: {error.strerror}") from None


def _copy_all(
    export: Export, staging: Path, max_mib: int, print_progress: Callable[[str], None]
) -> list[Entry]:
    entries: list[Entry] = []
    folders, unpacker, printed_at = FileNames(), Unpacker(max_mib), monotonic()
    for submission in export.submissions:
        if monotonic() - printed_at > _PROGRESS_SECONDS:
            print_progress(f"  {len(entries):,} of {len(export.submissions):,} submissions read")
            printed_at = monotonic()
        entry = copy_submission(submission, staging / folders.new(submission.name), unpacker)
        if export.is_plain:
            check_is_not_an_export(submission.name, entry.folder)
        submission.ids = list(map(_as_id, submission.ids))
        entries.append(entry)
    return entries


def _apply_lab_rules(entries: Sequence[Entry], existing: ExistingClass | None) -> None:
    has_strategies = any(entry.is_strategy for entry in entries)
    for entry in entries:
        if entry.is_strategy and existing and not existing.expects_strategies:
            entry.player = None
            entry.problem = f'is a lab strategy, and {PLAYERS_FILE} does not play by rules = "lab"'
        elif has_strategies and not existing and entry.player and not entry.is_strategy:
            entry.submission.guesses.append("used the lab's rules, as others handed in strategies")


def _sort_for_add(
    intake: Intake, entries: Sequence[Entry], existing: ExistingClass, home: Path
) -> None:
    for entry in entries:
        submission = entry.submission
        if new_ids := [each for each in submission.ids if each not in existing.table_of]:
            submission.ids = new_ids
            intake.entries.append(entry)
        elif has_changed(entry, existing.table_of[submission.ids[0]], home):
            intake.changed.append(submission.name)
        else:
            intake.unchanged += 1


def _sort_for_update(
    intake: Intake, entries: Sequence[Entry], existing: ExistingClass, home: Path
) -> None:
    """Plan an update for each table whose student is in the export. Other students are new."""
    found = existing.tables_for([entry.submission for entry in entries])
    fixed = set(existing.fixed_ids())
    for entry, tables in zip(entries, found, strict=True):
        ids = entry.submission.ids
        known = fixed.union(*(table.taken_ids for table in tables))
        newcomers = [each for each in ids if each not in known]
        if not tables and not newcomers:
            owner = quoted(existing.table_of[ids[0]].name)
            intake.not_taken.append(f"{entry.submission.name}: its id is under {owner}")
        for table in tables:
            own = [each for each in ids if each in table.taken_ids]
            own = own or [each for each in ids if each in table.ids]
            if table.ids == table.taken_ids:  # a group has gained a member
                own, newcomers = own + newcomers, []
            is_shared = bool(newcomers or tables[1:])
            _update_one(intake, _for_students(entry, own, is_shared), table, home)
        if newcomers:
            intake.entries.append(_for_students(entry, newcomers, is_shared=False))
            if not existing.deleted.keys().isdisjoint(newcomers):
                note = "its [[player]] had been deleted, so it was added again"
                intake.entries[-1].submission.notes.insert(0, note)
    matched = {table for tables in found for table in tables}
    intake.vanished = [t.name for t in existing.tables if t.place and t not in matched]


def _for_students(entry: Entry, ids: list[str], is_shared: bool) -> Entry:
    """Return the entry with these ids. If several tables share it, each needs its own copy."""
    submission = replace(entry.submission, ids=ids, notes=list(entry.submission.notes))
    if not is_shared:
        return replace(entry, submission=submission)
    folder = Path(tempfile.mkdtemp(prefix=".", dir=entry.folder.parent), entry.folder.name)
    shutil.copytree(entry.folder, folder)
    player, dealer = (
        program and replace(program, folder=folder / program.folder.relative_to(entry.folder))
        for program in (entry.player, entry.dealer)
    )
    return replace(entry, submission=submission, folder=folder, player=player, dealer=dealer)


def _update_one(intake: Intake, entry: Entry, table: Table, home: Path) -> None:
    if table.place:
        intake.updates.append(update := plan_update(entry, table, home))
        intake.unrecorded += table.taken is None
        intake.unchanged += not (update.news or update.warnings)
    elif has_changed(entry, table, home):
        intake.not_taken.append(f"{table.name}: its `dir` is not a folder of its own in {COPIES}/")
    else:
        intake.unchanged += 1


def _as_id(given: str) -> str:
    """Return a valid id. One that is blank or too long must not stop the whole class."""
    name = normal_name(given)
    if name.strip() and len(name) <= MAX_NAME_LENGTH:
        return name
    return f"{name.strip()[: MAX_NAME_LENGTH // 2] or 'unnamed'}-{zlib.crc32(given.encode()):08x}"


def _publish(intake: Intake, staging: Path, home: Path, existing: ExistingClass | None) -> None:
    """Move the copies into place, and write players.toml and the record."""
    file, copies = home / PLAYERS_FILE, home / COPIES
    old = existing.content if existing else b""
    tables = PlayerTables(old.decode(errors="surrogatepass"))
    if not existing:
        tables.append(_heading(intake))
    elif len(tables) != len(existing.tables):
        raise InputError(f"{file}: each entrant starts with [[player]], on a line of its own")
    record, deleted = (dict(existing.record), existing.deleted) if existing else ({}, {})
    names = UniqueNames(table.name for table in (existing.tables if existing else ()))
    places = _folder_names(home, record)
    additions, swaps = [], []
    for entry in intake.entries:
        submission = entry.submission
        place = places.new(submission.name)
        submission.name = _unique_name(submission, names)
        for each in deleted.keys() & submission.ids:
            record.pop(deleted[each], None)
        record[place] = Taken(hash_copy(entry.folder), entry.keys(place), submission.notes)
        tables.append(["", *table_lines(record[place].keys, submission.notes)])
        additions.append((entry.folder, copies / place))
    for update in intake.updates:
        record[place := update.table.place] = update.taken
        if update.kept_in or update.keys != update.table.keys:
            tables.change(update.table.number, update.change)
        if update.kept_in:
            swaps += [(copies / place, home / update.kept_in)] * os.path.lexists(copies / place)
            swaps.append((update.entry.folder, copies / place))

    def draft(path: Path, content: bytes) -> list[tuple[Path, Path]]:
        if path.exists() and path.read_bytes() == content:
            return []
        (staging / f".{path.name}").write_bytes(content)
        return [(staging / f".{path.name}", path)]

    text = draft(file, tables.text().encode(errors="surrogatepass"))
    memory = draft(home / RECORD, msgspec.json.encode(record, order="sorted")) if record else []
    if (file.read_bytes() if file.exists() else b"") != old:
        raise InputError(f"{file} was changed while intake ran. Run it again")
    # In this order, the next run finishes the work even after a power cut: a warning is written
    # before the edit that it is about is moved, and a version counts as taken only at the end.
    move_all([*additions, *text, *swaps, *memory], staging)


def _heading(intake: Intake) -> list[str]:
    prefix, is_lab = intake.export.prefix, any(entry.is_strategy for entry in intake.entries)
    lines = [
        "# Written by `bj-tourney intake`. You may edit it: `--update` says if it undoes an edit."
    ]
    lines += [f"# intake --prefix {toml(prefix)}"] if prefix else []
    usual = ["# [game]", '# rules = "casino"  # if not given, "classic"']
    lines += ["", *(["[game]", 'rules = "lab"'] if is_lab else usual)]
    lines += ["", "[limits]", "confine = true", "", "[tournament]", 'decide_by = "edge"']
    example = _EXAMPLE_RUBRIC.splitlines()
    return [*lines, *(line for line in example if intake.has_dealers or "dealer" not in line)]


def _unique_name(submission: Submission, names: UniqueNames) -> str:
    """Return the student's name, with the id added if another student has the same name."""
    stem = normal_name(submission.name.strip()[: MAX_NAME_LENGTH - 60]) or "unnamed"
    preferred = (stem, f"{stem} ({submission.ids[0][:40]})")
    return next(filter(names.claim, preferred), None) or names.new(stem, "{} ({})")
