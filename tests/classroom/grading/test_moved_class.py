"""A class is shared, moved, copied or changed, during a run or between its two halves."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager

import pytest

from blackjack.runs.storage.store import Store
from tests.classroom.grading.classes import (
    SETTINGS,
    assert_full_marks,
    assert_nobody_is_blamed,
    hand_in,
    stored_faults,
    write_class,
)
from tests.field import results_of, started, stored_matches, variant, write_field
from tests.support import PLAYERS, ROOT, linux_only, run, wait_until

START = ("round-robin", "players.toml", "--seed", 1, "--workers", 1)
WAITS = """
    def start(self):
        super().start()
        open("started", "a").close()
        while os.path.exists("hold"):
            time.sleep(0.01)
    """


@contextmanager
def held(folder, *arguments):
    """A command in `folder`, whose player `slow` has started and waits until the block ends."""
    (folder / "hold").touch()
    with started(folder, *arguments) as process:
        wait_until((folder / "started").exists, timeout=60)
        yield process


def finish(process):
    out, err = process.communicate(timeout=100)
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


@pytest.mark.parametrize("second", [("check",), ("round-robin",), ("bench", "--dry-run")], ids=str)
def test_a_second_command_waits_and_builds_nothing_under_the_first(tmp_path, second):
    field = {"ada": hand_in(tmp_path / "ada"), "slow": variant(tmp_path, "slow", WAITS)}
    write_field(tmp_path, field, f"timeouts.start = 600\n{SETTINGS}")
    with held(tmp_path, "grade", "players.toml", "--json", "--workers", 1) as first:
        built = (tmp_path / "ada/bjplayer").stat().st_mtime_ns
        with started(tmp_path, *second, "players.toml") as other:
            assert other.stderr.readline().startswith("Waiting until another command")
            assert (tmp_path / "ada/bjplayer").stat().st_mtime_ns == built
            (tmp_path / "hold").unlink()
            assert_full_marks(finish(first))
            assert finish(other).returncode == 0


@pytest.mark.parametrize("command", ["grade", "bench"])
@pytest.mark.parametrize(
    ("disturb", "cause"),
    [
        (lambda folder: folder.rename(folder.with_name("moved")), "moved or removed"),
        (lambda folder: (folder / "slow.py").unlink(), "moved or removed"),
        (lambda folder: (folder / "slow.py").write_text("raise SystemExit"), "was changed"),
    ],
    ids=["renamed", "removed", "changed"],
)
def test_a_program_that_goes_or_changes_in_play_is_the_hosts_trouble(
    tmp_path, command, disturb, cause
):
    (folder := tmp_path / "class").mkdir()
    slow = [*variant(folder, "slow", WAITS)[:-1], "slow.py"]
    write_field(folder, {"slow": slow}, f"timeouts.start = 600\n{SETTINGS}")
    with held(folder, command, "players.toml", "--out", tmp_path / "run") as process:
        disturb(folder)
        next(tmp_path.glob("*/hold")).unlink()
        assert_nobody_is_blamed(finish(process), cause, tmp_path / "run")


@pytest.fixture(params=[False, pytest.param(True, marks=linux_only)], ids=["plain", "confined"])
def stopped(request, tmp_path):
    """A class whose run, `class/runs/1`, has one match. Returns the results that it must get."""
    folder = tmp_path / "class"
    field = {"ada": hand_in(folder / "ada"), "house": "bjplayer"}
    for name, source in (
        ("bob", PLAYERS / "bold.py"),
        ("eve", ROOT / "blackjack/lab/strategies/chart.c"),
    ):
        (folder / name).mkdir()
        shutil.copy(source, folder / name)
    bob = {"dir": "bob", "command": "./bold.py", "env.PYTHONPATH": f"/none:{folder}/bob"}
    field |= {"bob": bob, "eve": {"dir": "eve", "strategy": "chart.c"}}
    confine = json.dumps(request.param)
    write_field(folder, field, f'limits.confine = {confine}\ngame = {{rounds = 20, rules = "lab"}}')
    results = results_of(folder, *START, "--out", "runs/1")
    with closing(sqlite3.connect(folder / "runs/1/run.db")) as db, db:
        db.execute("DELETE FROM matches WHERE id > 1")
    assert stored_faults(folder / "runs/1") == []
    return results


def test_a_stopped_run_resumes_wherever_it_is_moved_or_copied(tmp_path, stopped):
    shutil.copytree(tmp_path / "class", tmp_path / "deeper/copy", symlinks=True)
    shutil.copytree(tmp_path / "class/runs/1", tmp_path / "alone", symlinks=True)
    shutil.copytree(tmp_path / "class/runs/1", tmp_path / "left", symlinks=True)
    shutil.rmtree(tmp_path / "class/runs/1/builds")
    assert results_of(tmp_path, "resume", "alone", "--workers", 1) == stopped

    (tmp_path / "class/bob/bold.py").write_text("#!/bin/false\n")  # the copy must not use it
    assert results_of(tmp_path, "resume", "deeper/copy/runs/1", "--workers", 1) == stopped

    shutil.rmtree(tmp_path / "class")
    moved = (tmp_path / "deeper/copy").rename(tmp_path / "moved")
    with closing(Store(moved / "runs/1")) as store:
        assert store.settings.entrants[2].program.env == {"PYTHONPATH": f"/none:{moved}/bob"}
    done = run("bj-tourney", *START, "--reuse", "runs/1", "--json", cwd=moved)
    assert json.loads(done.stdout) == stopped and "found no match" not in done.stderr
    with closing(sqlite3.connect(moved / "runs/1/run.db")) as db, db:
        db.execute("DELETE FROM matches WHERE id > 1")
    with (moved / "bob/bold.py").open("a") as source:
        source.write("# a comment\n")
    assert run("bj-tourney", "resume", "runs/1", cwd=moved).returncode == 2
    assert results_of(moved, "resume", "runs/1", "--force", "--workers", 1) == stopped

    done = run("bj-tourney", "resume", "left", "--force", cwd=tmp_path)
    assert done.returncode == 2 and "no longer there" in done.stderr
    assert stored_matches(tmp_path / "left") == 1


def test_a_stopped_grading_resumes_in_a_renamed_class(tmp_path):
    write_class(tmp_path / "class")
    run("bj-tourney", "grade", "players.toml", "--out", "run", cwd=tmp_path / "class")
    (tmp_path / "class").rename(tmp_path / "moved")
    (tmp_path / "moved/run/checks.json").unlink()
    with closing(sqlite3.connect(tmp_path / "moved/run/run.db")) as db, db:
        db.execute("DELETE FROM matches")
    assert_full_marks(run("bj-tourney", "resume", "moved/run", "--json", cwd=tmp_path))
