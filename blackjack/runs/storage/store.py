"""A run's database. docs/runs.md describes the format."""

import os
import sqlite3
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

import msgspec

from blackjack.config.program_files import FileHashes
from blackjack.config.settings import Entrant, Settings
from blackjack.errors import HostError, InputError
from blackjack.execution.jobs import Job, Record
from blackjack.runs.storage.fingerprints import fingerprint
from blackjack.runs.storage.relocation import Relocation
from blackjack.runs.storage.rows import record_in, text_of
from blackjack.text import quoted
from blackjack.tournament.formats import FORMATS
from blackjack.version import VERSION

FILE_NAME = "run.db"
SCHEMA_VERSION = 4  # earlier formats lack only fields that have defaults, and are read as they are

_APPLICATION_ID = int.from_bytes(b"BJ21")
_BATCH_BYTES = 1 << 21
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {SCHEMA_VERSION};
CREATE TABLE matches (
    id INTEGER PRIMARY KEY, fingerprint BLOB NOT NULL, record TEXT NOT NULL, moves BLOB NOT NULL
);
CREATE INDEX matches_by_fingerprint ON matches (fingerprint);
"""


class Store:
    """One run's database. The paths in its attributes are where the files are now.

    It keeps SQLite's plain journal, which unlike WAL works on a network file system.
    """

    def __init__(self, folder: Path) -> None:
        """Open the run in `folder`. Raises InputError if there is none that this release reads."""
        self._path = folder / FILE_NAME
        if not self._path.is_file():
            raise InputError(f"{folder} holds no run: {_instead_of_a_run(folder)}")
        with self._reading():
            self._db = _connect(self._path)
        try:
            self._check_format()
            self._read_run()
        except InputError:
            self.close()
            raise

    @classmethod
    def create(
        cls, folder: Path, settings: Settings, hashes: FileHashes, reuses: Path | None
    ) -> Self:
        """Create a run's database. It appears complete, or not at all."""
        draft = folder / f"{FILE_NAME}.new"
        with _writing(folder / FILE_NAME):
            draft.unlink(missing_ok=True)
            with closing(_connect(draft)) as db:
                db.executescript(f"PRAGMA journal_mode = MEMORY; BEGIN; {_SCHEMA}")
                _insert_run(db, folder, settings, hashes, reuses, VERSION)
                db.commit()
            draft.rename(folder / FILE_NAME)
        return cls(folder)

    @property
    def is_of_this_release(self) -> bool:
        return self._release == VERSION

    def close(self) -> None:
        self._db.close()

    def add(self, finished: Sequence[tuple[bytes, Record]]) -> None:
        """Commit these records, each with its fingerprint: all of them or none."""
        rows = [(record.pairing.id, key, text_of(record), record.moves) for key, record in finished]
        with _writing(self._path), self._db:
            self._db.executemany("INSERT INTO matches VALUES (?, ?, ?, ?)", rows)

    def replace_file_hashes(self, hashes: FileHashes) -> None:
        with _writing(self._path), self._db:
            self._db.execute("BEGIN")
            self._db.execute("DROP TABLE run")  # one of release 0.1 has no column for the folder
            _insert_run(
                self._db, self._path.parent, self.settings, hashes, self.reuses, self._release
            )
        self._read_run()

    def fingerprint(self, job: Job) -> bytes:
        """Return a match's key. It is made from the stored paths, so that no move changes it."""
        return fingerprint(_with_entrants(job, self._stored_entrants), self._stored_hashes)

    def records(self) -> Iterator[Record]:
        """Yield the records in order of id. The run may be in play.

        They are read in batches, so that a reader never blocks the run for long. A match is
        added after those that it waited for, so what was there at the start is consistent.
        """
        with self._reading():
            ids = [row[0] for row in self._db.execute("SELECT id FROM matches ORDER BY id")]
        wanted, last = set(ids), min(ids, default=0) - 1
        while ids and last < ids[-1] and (batch := self._select("id > ? ORDER BY id", last)):
            yield from (self._undamaged(*row) for row in batch if row[0] in wanted)
            last = max([last + 1, *(match_id for match_id, _ in batch)])

    def record(self, match_id: int) -> Record | None:
        return next((self._undamaged(*row) for row in self._select("id = ?", match_id)), None)

    def record_like(self, job: Job, hashes: FileHashes) -> Record | None:
        """Return a stored match that would be played as `job` is, by players with these files."""
        keys = [fingerprint(job, hashes)]
        if all(each.name in self._entrants for each in job.entrants if each):
            ours = _with_entrants(job, self._entrants)
            if fingerprint(ours, self.file_hashes) == keys[0]:
                keys.append(self.fingerprint(job))
        found = (record for key in keys for _, record in self._select("fingerprint = ?", key))
        record = next(found, None)  # a damaged one is None too, and is played again
        if record and any(record.outcome.faults) and not self.is_of_this_release:
            return None  # this release may judge it differently
        return record

    def _read_run(self) -> None:
        with self._reading():
            found = self._db.execute("SELECT * FROM run")
            (values,) = found
            row = dict(zip((column[0] for column in found.description), values, strict=True))
            settings = msgspec.json.decode(row.get("settings", ""), type=Settings)
            self._stored_hashes = msgspec.json.decode(row.get("file_hashes", ""), type=FileHashes)
        if settings.kind not in FORMATS:
            raise InputError(
                f"{self._path} holds a run of the format {quoted(settings.kind)}, which this "
                "release does not know. Upgrade bj-tourney"
            )
        now = os.path.realpath(self._path.parent)
        before = os.fsdecode(row.get("folder") or _folder_of_strategies(settings) or now)
        moved = Relocation(before, now, settings, self._stored_hashes)
        self._release: str | None = row.get("release")
        self.reuses = Path(moved.path(os.fsdecode(row["reuses"]))) if row.get("reuses") else None
        self.settings: Settings = moved.settings(settings)
        self.file_hashes = moved.hashes(self._stored_hashes, settings.entrants)
        self._stored_entrants = {entrant.name: entrant for entrant in settings.entrants}
        self._entrants = {entrant.name: entrant for entrant in self.settings.entrants}

    def _select(self, condition: str, *values: Any) -> list[tuple[int, Record | None]]:
        """Return one batch of ids, each with its record, or with None if that is damaged."""
        query = f"SELECT id, CAST(record AS BLOB), moves FROM matches WHERE {condition}"
        rows, size = [], 0
        with self._reading(), closing(self._db.execute(query, values)) as cursor:
            while size < _BATCH_BYTES and (row := cursor.fetchone()):
                rows.append(row)
                size += sum(map(sys.getsizeof, row))
        return [(row[0], record_in(self.settings, *row)) for row in rows]

    def _undamaged(self, match_id: int, record: Record | None) -> Record:
        if record is None:
            raise InputError(
                f"match {match_id} in {self._path} is damaged. Use a copy of the run, or start "
                "it again with --reuse, which plays only the damaged matches again"
            )
        return record

    def _check_format(self) -> None:
        with self._reading():
            ((application,),) = self._db.execute("PRAGMA application_id")
            ((stored,),) = self._db.execute("PRAGMA user_version")
        if application != _APPLICATION_ID:
            raise InputError(f"{self._path} is not the database of a bj-tourney run")
        if stored > SCHEMA_VERSION:
            raise InputError(
                f"{self._path} has format {stored}, and this release reads up to {SCHEMA_VERSION}. "
                "Upgrade bj-tourney"
            )

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, msgspec.DecodeError, ValueError) as error:
            raise InputError(f"cannot read {self._path}: {error}") from None


def _insert_run(
    db: sqlite3.Connection,
    folder: Path,
    settings: Settings,
    hashes: FileHashes,
    reuses: Path | None,
    release: str | None,
) -> None:
    db.execute(
        "CREATE TABLE run (settings TEXT NOT NULL, file_hashes TEXT NOT NULL, "
        "reuses TEXT, release TEXT, folder TEXT)"
    )
    earlier = reuses and _stored_path(reuses)
    row = (_json(settings), _json(hashes), earlier, release, _stored_path(folder))
    db.execute("INSERT INTO run VALUES (?, ?, ?, ?, ?)", row)


def _with_entrants(job: Job, by_name: Mapping[str, Entrant]) -> Job:
    entrants = tuple(each and by_name[each.name] for each in job.entrants)
    return msgspec.structs.replace(job, entrants=entrants)


def _folder_of_strategies(settings: Settings) -> str | None:
    """Find where a run of release 0.1 was. It stored no folder, but built strategies in its own."""
    programs = (Path(each.program.argv[0]) for each in settings.entrants if each.strategy)
    return next((str(path.parents[2]) for path in programs if path.match("builds/*/*")), None)


def _instead_of_a_run(folder: Path) -> str:
    if os.path.isfile(folder.parent / FILE_NAME):
        return f"name the run's folder, {folder.parent}"
    if not os.path.isdir(folder):
        return "there is no such folder"
    if inside := sorted(folder.glob(f"*/{FILE_NAME}")):
        return f"name the folder of one run, such as {inside[-1].parent}"
    return f"there is no {FILE_NAME} in it"


def _connect(path: Path) -> sqlite3.Connection:
    # Commits run in a thread, one at a time, so that the disk never blocks the tables.
    return sqlite3.connect(path.absolute(), timeout=60, check_same_thread=False)


def _stored_path(path: Path) -> str | bytes:
    """Return the real path as text, or as bytes if it is not UTF-8."""
    name = os.fsencode(os.path.realpath(path))
    try:
        return name.decode()
    except UnicodeDecodeError:
        return name


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        why = "Is the disk full?" if path.parent.absolute().exists() else "Its folder was moved"
        raise HostError(f"cannot write {path}: {error}. {why}") from None
