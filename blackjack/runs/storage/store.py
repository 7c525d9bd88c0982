"""A run's database. docs/runs.md describes the format."""

import os
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

import msgspec

from blackjack.errors import HostError, InputError
from blackjack.runs.jobs import Record
from blackjack.runs.settings import Settings
from blackjack.runs.storage.fingerprints import FileHashes
from blackjack.runs.storage.rows import record_in, text_of
from blackjack.version import VERSION

FILE_NAME = "run.db"
FORMAT = 1

_APPLICATION_ID = int.from_bytes(b"BJ21")
_BATCH_BYTES = 1 << 21
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE run (settings TEXT NOT NULL, file_hashes TEXT NOT NULL, reuses TEXT, release TEXT);
CREATE TABLE matches (
    id INTEGER PRIMARY KEY, fingerprint BLOB NOT NULL, record TEXT NOT NULL, moves BLOB NOT NULL
);
CREATE INDEX matches_by_fingerprint ON matches (fingerprint);
"""


class Store:
    """It keeps SQLite's plain journal, which unlike WAL works on a network file system."""

    def __init__(self, folder: Path) -> None:
        """Opens the run in `folder`. Raises InputError if there is none that this release reads."""
        self._path = folder / FILE_NAME
        if not self._path.is_file():
            raise InputError(f"{folder} holds no run: {_instead_of_a_run(folder)}")
        with self._reading():
            self._db = _connect(self._path)
        try:
            self._check_format()
            with self._reading():
                ((settings, hashes, reuses),) = self._db.execute(
                    "SELECT settings, file_hashes, reuses FROM run"
                )
                self.reuses = None if reuses is None else Path(os.fsdecode(reuses))
                self.settings = msgspec.json.decode(settings, type=Settings)
                self.file_hashes = msgspec.json.decode(hashes, type=FileHashes)
        except InputError:
            self.close()
            raise

    @classmethod
    def create(
        cls, folder: Path, settings: Settings, hashes: FileHashes, reuses: Path | None
    ) -> Self:
        """The database appears whole or not at all."""
        draft = folder / f"{FILE_NAME}.new"
        with _writing(folder / FILE_NAME):
            draft.unlink(missing_ok=True)
            with closing(_connect(draft)) as db:
                db.executescript(f"PRAGMA journal_mode = MEMORY; BEGIN; {_SCHEMA}")
                row = (_json(settings), _json(hashes), reuses and _stored_path(reuses))
                db.execute("INSERT INTO run VALUES (?, ?, ?, ?)", (*row, VERSION))
                db.commit()
            draft.rename(folder / FILE_NAME)
        return cls(folder)

    def close(self) -> None:
        self._db.close()

    def add(self, finished: Sequence[tuple[bytes, Record]]) -> None:
        """Commit these records, each with its fingerprint: all of them or none."""
        rows = [(record.pairing.id, key, text_of(record), record.moves) for key, record in finished]
        with _writing(self._path), self._db:
            self._db.executemany("INSERT INTO matches VALUES (?, ?, ?, ?)", rows)

    def replace_file_hashes(self, hashes: FileHashes) -> None:
        with _writing(self._path), self._db:
            self._db.execute("UPDATE run SET file_hashes = ?", (_json(hashes),))
        self.file_hashes = hashes

    def records(self) -> Iterator[Record]:
        """In order of id, of a run that stands still or is being played.

        They are read in batches, so that a reader never holds the run up for long. A match is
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

    def record_like(self, fingerprint: bytes) -> Record | None:
        """A damaged one counts as none, so that its match is played again."""
        return next((record for _, record in self._select("fingerprint = ?", fingerprint)), None)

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
                "it again with --reuse, which plays only the damaged matches anew"
            )
        return record

    def _check_format(self) -> None:
        with self._reading():
            ((application,),) = self._db.execute("PRAGMA application_id")
            ((stored,),) = self._db.execute("PRAGMA user_version")
        if application != _APPLICATION_ID:
            raise InputError(f"{self._path} is not the database of a bj-tourney run")
        if stored > FORMAT:
            raise InputError(
                f"{self._path} has format {stored}, and this release reads up to {FORMAT}. "
                "Upgrade bj-tourney"
            )

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, msgspec.DecodeError, ValueError) as error:
            raise InputError(f"cannot read {self._path}: {error}") from None


def _instead_of_a_run(folder: Path) -> str:
    if os.path.isfile(folder.parent / FILE_NAME):
        return f"name the run's folder, {folder.parent}"
    if not os.path.isdir(folder):
        return "there is no such folder"
    if inside := sorted(folder.glob(f"*/{FILE_NAME}")):
        return f"name one of those in it, such as {inside[-1].parent}"
    return f"there is no {FILE_NAME} in it"


def _connect(path: Path) -> sqlite3.Connection:
    # Commits run in a thread, one at a time, so that the disk never holds up the tables.
    return sqlite3.connect(path.absolute(), timeout=60, check_same_thread=False)


def _stored_path(path: Path) -> str | bytes:
    """Text, unless its name is not UTF-8."""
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
        raise HostError(f"cannot write {path}: {error}. Is the disk full?") from None
