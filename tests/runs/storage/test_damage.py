"""A damaged record is refused in plain words. It is never reused, nor shown as a game."""

import random
import shutil
import sqlite3
from base64 import b64encode
from contextlib import closing, suppress
from pathlib import Path

import pytest

from blackjack.errors import InputError
from blackjack.odds.decisions import Decisions
from blackjack.reports.files import rendered
from blackjack.reports.report import read_report
from blackjack.runs.replay import load_match
from blackjack.runs.storage import store
from blackjack.runs.storage.rows import record_in
from tests.field import honest, results_of, write_field
from tests.reports.runs import stored_run
from tests.support import run

RELEASED = Path(__file__).parent / "format_1"


def flipped(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


def sql(folder, statement, *values):
    with closing(sqlite3.connect(folder / "run.db")) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        return db.execute(statement, values).fetchone()


def row_of(folder):
    return sql(folder, "SELECT CAST(record AS BLOB), moves FROM matches WHERE id = 1")


def released(kind, tmp_path):
    """A run from before records had a checksum."""
    return Path(shutil.copytree(RELEASED / kind, tmp_path / "run"))


def test_no_flipped_bit_changes_a_record_unnoticed(tmp_path):
    folder = stored_run(tmp_path / "run", "round-robin", ["a", "b"])
    text, moves = row_of(folder)
    with closing(store.Store(folder)) as opened:
        settings, whole = opened.settings, opened.record(1)
    assert whole == record_in(settings, 1, text, moves)
    for bit in range(8 * len(text)):
        assert record_in(settings, 1, flipped(text, bit), moves) in (None, whole)
    for bit in range(8 * len(moves)):
        assert record_in(settings, 1, text, flipped(moves, bit)) is None


def test_every_command_names_the_damage_and_reuse_plays_that_match_again(tmp_path):
    write_field(tmp_path, dict.fromkeys("abc", honest()), "[game]\nrounds = 20")
    expected = results_of(tmp_path, "round-robin", "players.toml", "--out", "run", "--workers", 1)
    _, moves = row_of(tmp_path / "run")
    sql(tmp_path / "run", "UPDATE matches SET moves = ? WHERE id = 1", flipped(moves, 100))
    for command in (["replay", "run", 1], ["report", "run"], ["resume", "run"]):
        done = run("bj-tourney", *command, cwd=tmp_path)
        assert (done.returncode, done.stdout) == (2, "")
        assert "match 1 in run/run.db is damaged" in done.stderr
    again = ["--reuse", "run", "--out", "again", "--workers", 1]
    done = run("bj-tourney", "round-robin", "players.toml", *again, cwd=tmp_path)
    assert "Played 1 match" in done.stdout and "reused 2" in done.stdout
    assert row_of(tmp_path / "again")[1] == moves
    assert results_of(tmp_path, "report", "again") == expected


@pytest.mark.parametrize("kind", ["round-robin", "elimination", "bench"])
def test_damage_to_a_record_without_a_checksum_shows_no_other_game(kind, tmp_path):
    folder = released(kind, tmp_path)
    row, rng = b"".join(parts := row_of(folder)), random.Random(1)
    game = list(load_match(folder, 1).rounds())
    for bit in rng.sample(range(8 * len(row)), 60):
        text, moves = flipped(row, bit)[: len(parts[0])], flipped(row, bit)[len(parts[0]) :]
        sql(
            folder,
            "UPDATE matches SET record = CAST(? AS TEXT), moves = ? WHERE id = 1",
            text,
            moves,
        )
        with suppress(InputError):
            assert list(load_match(folder, 1).rounds()) == game
        with suppress(InputError):
            rendered(read_report(folder), "csv")


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("outcome.scores", None),
        ("seats[0].skill[2]", 0),
        (
            "seats[0].decisions[0]",
            b64encode(Decisions.pack(b"\1\0\0\0" * Decisions().cells).packed).decode(),
        ),
    ],
    ids=["no chips", "impossible sums", "illegal moves"],
)
def test_a_record_without_a_checksum_must_be_possible(path, value, tmp_path):
    folder = released("round-robin", tmp_path)
    sql(folder, "UPDATE matches SET record = json_set(record, ?, ?)", f"$.{path}", value)
    with pytest.raises(InputError, match=r"run\.db is damaged"):
        read_report(folder)


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [
        ("DELETE FROM matches WHERE id = 1", "does not follow from"),
        ("UPDATE run SET settings = json_set(settings, '$.seed', 99)", "does not follow from"),
        ("UPDATE run SET settings = json_set(settings, '$.game.decks', 7)", "do not lead to"),
        (
            "UPDATE matches SET record = json_set(record, '$.outcome.winner',"
            " 1 - json_extract(record, '$.outcome.winner'))",
            "run.db is damaged",
        ),
    ],
)
def test_records_must_agree_with_their_run(statement, complaint, tmp_path):
    folder = stored_run(tmp_path / "run", "round-robin", list("abcd"))
    if "decks" in statement or "winner" in statement:
        shutil.rmtree(folder)
        released("round-robin", tmp_path)
    match = sql(folder, "SELECT max(id) FROM matches")[0]
    sql(folder, statement)
    with pytest.raises(InputError, match=complaint):
        load_match(folder, match)


def test_records_come_whole_and_in_order_in_batches_of_any_size(tmp_path, monkeypatch):
    folder = stored_run(tmp_path / "run", "round-robin", list("abcde"), repeats=True)
    for size in (1, 8000):
        monkeypatch.setattr(store, "_BATCH_BYTES", size)
        with closing(store.Store(folder)) as opened:
            assert [record.pairing.id for record in opened.records()] == list(range(1, 11))
