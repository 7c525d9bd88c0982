"""What must hold of a run's results and of its database."""

import hashlib
import json
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from benchmarks.soak.field import HABITS, ON_PURPOSE


class Miss(Exception):
    """The soak has found something."""


def dealt(results: dict) -> int:
    return sum(match["rounds"] > 0 for match in results["matches"])


def check_faults(results: dict, forgive: tuple[str, ...]) -> int:
    """Each fault is one that its player meant. Returns how many there are."""
    for row in results["standings"]:
        name, habit = row["name"], HABITS.get(row["name"])
        for fault in row["faults"]:
            if not (
                habit
                and habit.kind == fault["kind"]
                and habit.words in fault["message"]
                and (ON_PURPOSE in fault["stderr"] or habit.kind == "no_start")
            ):
                raise Miss(f"a false fault, of {name}: {fault}")
        if habit and not row["faults"]:
            raise Miss(f"{name} got away without a fault")
        if row["disqualified"] != bool(habit and habit.kind not in forgive):
            raise Miss(f"{name} is wrongly {'out' if row['disqualified'] else 'still in'}")
    return sum(len(row["faults"]) for row in results["standings"])


def check_same(unbroken: dict, broken: dict, what: str) -> None:
    for key in [*unbroken, *broken]:
        first, second = unbroken.get(key), broken.get(key)
        if first != second:
            if isinstance(first, list) and isinstance(second, list):
                unequal = ((a, b) for a, b in zip(first, second, strict=False) if a != b)
                first, second = next(unequal, (len(first), len(second)))
            raise Miss(f"the {what} differ at {key}: {first} unbroken, but {second}")


class Database:
    """A run's database, as seen from outside. Mending a torn commit is left to the run."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "run.db"
        self._count = 0
        self._digests: dict[int, bytes] = {}

    def count(self) -> int:
        """The most matches that it has been seen to hold."""
        with (
            suppress(sqlite3.OperationalError),
            closing(sqlite3.connect(f"{self.path.as_uri()}?mode=ro", uri=True, timeout=0)) as db,
        ):
            self._count = max(self._count, *db.execute("SELECT count(*) FROM matches").fetchone())
        return self._count

    def check(self) -> None:
        """While nothing plays it: it is sound, and all that was committed is there unchanged."""
        digests = {row[0]: hashlib.sha256(repr(row).encode()).digest() for row in self._rows()}
        if len(digests) < self._count:
            raise Miss(f"the database held {self._count:,} matches, and now {len(digests):,}")
        if lost := self._digests.items() - digests.items():
            raise Miss(f"the record of match {min(lost)[0]} was lost or changed")
        self._digests, self._count = digests, len(digests)

    def records(self) -> dict[int, tuple]:
        """By id, without the players' times, which vary, and the checksum that covers them."""
        records = {}
        for match, fingerprint, text, moves in self._rows():
            record = json.loads(text)
            del record["checksum"]
            for seat in record["seats"]:
                del seat["spent"]
            records[match] = (record, fingerprint, moves)
        return records

    def _rows(self) -> list[tuple]:
        if not self.path.exists():
            return []
        with tempfile.TemporaryDirectory() as copy:
            for file in self.path.parent.glob("run.db*"):
                shutil.copy(file, copy)
            try:
                with closing(sqlite3.connect(Path(copy, "run.db"))) as db:
                    if (verdict := db.execute("PRAGMA integrity_check").fetchone()[0]) != "ok":
                        raise sqlite3.DatabaseError(verdict)
                    query = "SELECT id, fingerprint, record, moves FROM matches"
                    return db.execute(query).fetchall()
            except sqlite3.DatabaseError as error:
                raise Miss(f"the database is damaged: {error}") from None
