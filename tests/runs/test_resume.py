"""Nothing is lost: resume, reuse, and the folder that holds a run."""

import json
import os
import resource
import signal
import sqlite3
import sys
from contextlib import closing

import pytest

from blackjack.config.program_files import named_files
from blackjack.process.program import Program
from tests.field import (
    faulty,
    honest,
    results_of,
    started,
    stored_matches,
    variant,
    wait_until_nothing_runs_in,
    write_field,
)
from tests.support import PLAYERS, ROOT, compile_c, linux_only, run, wait_until

SETTINGS = "[game]\nrounds = 25\n[timeouts]\nstart = 600\n"
START = ("round-robin", "players.toml", "--seed", 3, "--out", "run")


def logged(folder, name, bet=1):
    """Notes each start, and from the 13th on waits for as long as the file `hold` exists."""
    return variant(folder, name, f"""
        def start(self):
            super().start()
            with open("starts", "a") as starts:
                print({name!r}, file=starts)
            while len(open("starts").readlines()) > 12 and os.path.exists("hold"):
                time.sleep(0.01)
        def bet(self):
            return {bet}
        """)  # fmt: skip


def field(folder, names="abcde"):
    commands = {name: logged(folder, name) for name in names}
    return write_field(folder, commands | {"crasher": faulty("crashes")}, SETTINGS)


def take_starts(folder):
    path = folder / "starts"
    starts = path.read_text().split() if path.exists() else []
    path.unlink(missing_ok=True)
    return starts


def interrupted(folder, number=signal.SIGINT, while_held=lambda: None):
    """A run that was stopped with six matches stored: five between honest players, and a fault."""
    (folder / "hold").touch()
    with started(folder, *START, "--tables", 1) as process:
        wait_until(lambda: stored_matches(folder / "run") == 6 and starts_seen(folder) == 13)
        while_held()
        process.send_signal(number)
        process.communicate(timeout=60)
    wait_until_nothing_runs_in(folder)
    (folder / "hold").unlink()
    take_starts(folder)


def starts_seen(folder):
    return len((folder / "starts").read_text().split())


def unbroken(folder):
    return results_of(folder, "round-robin", "players.toml", "--seed", 3)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_ends_as_an_unbroken_one_and_replays_nothing_finished(tmp_path, number):
    field(tmp_path)
    interrupted(tmp_path, number)
    (tmp_path / "players.toml").rename(tmp_path / "moved.toml")  # the run holds its settings
    resumed = results_of(tmp_path, "resume", "run", "--workers", 2, "--tables", 4)
    assert len(take_starts(tmp_path)) == 2 * 5
    assert results_of(tmp_path, "resume", "run") == resumed and take_starts(tmp_path) == []
    (tmp_path / "moved.toml").rename(tmp_path / "players.toml")
    assert resumed == unbroken(tmp_path)


def test_a_full_disk_stops_the_run_with_status_3_and_it_can_be_resumed(tmp_path):
    player = compile_c(ROOT / "benchmarks/player.c", tmp_path / "player")
    write_field(tmp_path, {f"p{n}": [player] for n in range(7)}, "[game]\nrounds = 300")

    def no_file_past_32_kb():
        resource.setrlimit(resource.RLIMIT_FSIZE, (32_768, 32_768))

    done = run("bj-tourney", *START, cwd=tmp_path, preexec_fn=no_file_past_32_kb)
    assert done.returncode == 3
    assert "Is the disk full?" in done.stderr and "bj-tourney resume run" in done.stderr
    assert "Traceback" not in done.stderr and stored_matches(tmp_path / "run") < 21
    assert results_of(tmp_path, "resume", "run") == unbroken(tmp_path)


def test_a_run_in_play_is_neither_resumed_nor_overwritten(tmp_path):
    def try_to_take_it():
        for arguments in (("resume", "run"), START):
            done = run("bj-tourney", *arguments, cwd=tmp_path)
            assert done.returncode == 2 and "another process is playing" in done.stderr

    field(tmp_path)
    interrupted(tmp_path, while_held=try_to_take_it)
    before = (tmp_path / "run" / "run.db").read_bytes()
    done = run("bj-tourney", *START, cwd=tmp_path)
    assert done.returncode == 2 and "`bj-tourney resume run` finishes it" in done.stderr
    assert (tmp_path / "run" / "run.db").read_bytes() == before


def test_a_changed_player_is_refused_unless_forced(tmp_path):
    field(tmp_path)
    interrupted(tmp_path)
    logged(tmp_path, "b", bet=2)
    done = run("bj-tourney", "resume", "run", cwd=tmp_path)
    assert (done.returncode, take_starts(tmp_path)) == (2, [])
    assert "b.py" in done.stderr and "a.py" not in done.stderr and "--force" in done.stderr
    assert results_of(tmp_path, "resume", "run", "--force")["finished"]


def test_a_path_that_has_lost_the_players_interpreter_disqualifies_nobody(tmp_path):
    (tmp_path / "venv").mkdir()
    (tmp_path / "venv" / "python3").symlink_to(os.path.realpath(sys.executable))
    activated = os.environ | {"PATH": f"{tmp_path / 'venv'}:{os.environ['PATH']}"}
    write_field(tmp_path, dict.fromkeys("ab", str(PLAYERS / "mimic_dealer.py")), SETTINGS)
    whole = results_of(tmp_path, *START, env=activated)
    with closing(sqlite3.connect(tmp_path / "run" / "run.db")) as db, db:
        db.execute("DELETE FROM matches")
    done = run("bj-tourney", "resume", "run", cwd=tmp_path)
    assert done.returncode == 2 and "venv/python3" in done.stderr and "activate" in done.stderr
    assert results_of(tmp_path, "resume", "run", env=activated) == whole


def test_reuse_plays_only_the_matches_of_a_late_or_mended_entrant(tmp_path):
    field(tmp_path, "abcd")
    results_of(tmp_path, *START)
    write_field(tmp_path, {n: logged(tmp_path, n, bet=1 + (n == "b")) for n in "eabcd"}, SETTINGS)
    take_starts(tmp_path)
    reused = results_of(tmp_path, "round-robin", "players.toml", "--reuse", "run")
    starts = take_starts(tmp_path)
    assert {name: starts.count(name) for name in "abcde"} == {
        "a": 2,
        "b": 4,
        "c": 2,
        "d": 2,
        "e": 4,
    }
    assert reused == unbroken(tmp_path)


@pytest.mark.parametrize("players", ["../players.toml", "link/players.toml"])
def test_reuse_knows_the_players_from_another_folder(tmp_path, players):
    write_field(tmp_path, {name: logged(tmp_path, name) for name in "ab"}, SETTINGS)
    first = results_of(tmp_path, *START)
    take_starts(tmp_path)
    (tmp_path / "below").mkdir()
    (tmp_path / "below" / "link").symlink_to(tmp_path)
    assert results_of(tmp_path / "below", "round-robin", players, "--reuse", "../run") == first
    assert take_starts(tmp_path) == []


@linux_only
def test_reuse_of_a_folder_whose_name_is_not_utf_8(tmp_path):
    write_field(tmp_path, {name: logged(tmp_path, name) for name in "ab"}, SETTINGS)
    earlier = os.fsdecode(b"caf\xe9")
    first = results_of(tmp_path, "round-robin", "players.toml", "--out", earlier)
    take_starts(tmp_path)
    assert results_of(tmp_path, "round-robin", "players.toml", "--reuse", earlier) == first
    assert take_starts(tmp_path) == []


def test_reuse_takes_nothing_over_when_a_setting_differs(tmp_path):
    write_field(tmp_path, {name: logged(tmp_path, name) for name in "ab"}, SETTINGS)
    results_of(tmp_path, *START)
    again = ("round-robin", "players.toml", "--reuse", "run")
    done = run("bj-tourney", *again, "--rounds", 26, "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["matches"][0]["rounds"] == 26
    assert "found no match to reuse" in done.stderr
    done = run("bj-tourney", *again, "--seed", 4, cwd=tmp_path)
    assert done.returncode == 2 and "Leave out --seed" in done.stderr


@pytest.mark.parametrize(
    ("words", "files"),
    [
        (["bot.py", "--table=chart.txt"], {"bot.py", "chart.txt"}),
        (["-cp", ".", "Bot"], {"Bot.class"}),
        (["-cp", "lib.jar:out", "a.Bot"], {"lib.jar", "out/a/Bot.class"}),
        (["-m", "bot"], {"bot.py"}),
    ],
)
def test_the_files_that_a_command_names(tmp_path, words, files):
    for name in ("bot.py", "chart.txt", "Bot.class", "lib.jar", "out/a/Bot.class", "notes.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = set(named_files(Program(("/bin/tool", *words), str(tmp_path))))
    assert found == {"/bin/tool", *(str(tmp_path / name) for name in files)}


def test_a_database_that_is_not_ours_or_too_new_is_refused_and_left_alone(tmp_path):
    write_field(tmp_path, dict.fromkeys("ab", honest()), SETTINGS)
    results_of(tmp_path, *START)
    path = tmp_path / "run" / "run.db"

    def refusal():
        before = path.read_bytes()
        done = run("bj-tourney", "resume", "run", cwd=tmp_path)
        assert (done.returncode, path.read_bytes()) == (2, before)
        return done.stderr

    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE run SET settings = json_set(CAST(settings AS TEXT), '$.kind', 'swiss')")
    assert 'the format "swiss", which this release does not know' in refusal()
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    assert "has format 99" in refusal()
    path.write_bytes(b"not a database" * 100)
    assert "cannot read" in refusal()
    path.write_bytes(b"")
    assert "not the database of a bj-tourney run" in refusal()
