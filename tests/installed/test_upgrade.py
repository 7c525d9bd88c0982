"""Runs that the released version stored give the same results after an upgrade in place."""

import json
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

from tests.field import stored_matches, write_field
from tests.installed.wheel import build_commit, install, upgrade, users_environment
from tests.runs.storage.test_stored_formats import without_new_keys
from tests.support import ROOT, missing, require, wait_until

RELEASED = "55921af"
SETTINGS = """
[game]
rules = "lab"
rounds = 40
[timeouts]
start = 600
[grading]
max_rounds = 80
"""
KIT_PLAYER = """
import os, time
from blackjack.bots.kit import play

with open("starts", "a") as starts:
    print("started", file=starts)
while os.path.exists("hold") and len(open("starts").readlines()) > 1:
    time.sleep(0.01)
play(lambda seat: 2, lambda seat: seat.total < 15)
"""
ROUND_ROBIN = ("round-robin", "players.toml", "--seed", 5, "--tables", 1)
GRADE = ("grade", "players.toml", "--seed", 5, "--workers", 1)


class Course:
    def __init__(self, folder, venv):
        self.folder, self.command = folder, venv / "bin/bj-tourney"
        self.options = {"cwd": folder, "env": users_environment(folder.parent, venv / "bin")}

    def run(self, *arguments):
        argv = [self.command, *map(str, arguments)]
        done = subprocess.run(argv, capture_output=True, text=True, timeout=120, **self.options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def results(self, *arguments):
        return json.loads(self.run(*arguments, "--json"))

    def take_starts(self):
        starts = self.folder / "starts"
        count = len(starts.read_text().split()) if starts.exists() else 0
        starts.unlink(missing_ok=True)
        return count

    def interrupt_a_round_robin(self, out):
        self.take_starts()
        (self.folder / "hold").touch()
        argv = [self.command, *map(str, ROUND_ROBIN), "--out", out]
        with subprocess.Popen(argv, stderr=subprocess.DEVNULL, **self.options) as process:
            try:
                wait_until(lambda: stored_matches(self.folder / out), timeout=60)
            finally:
                process.send_signal(signal.SIGINT)
        assert process.returncode == 130
        (self.folder / "hold").unlink()


def test_old_runs_report_replay_resume_and_are_reused_with_equal_results(tmp_path, wheel):
    require("cc")
    if subprocess.run([require("git"), "cat-file", "-e", RELEASED], cwd=ROOT).returncode:
        missing(f"this checkout lacks the released commit, {RELEASED}")
    venv, folder = tmp_path / "venv", tmp_path / "class"
    install(build_commit(RELEASED, tmp_path / "released"), venv)
    folder.mkdir()
    (folder / "bot.py").write_text(KIT_PLAYER)
    shutil.copy(ROOT / "blackjack/lab/strategies/chart.c", folder)
    field = {"house": "bjplayer", "kit": "python3 bot.py", "c": {"strategy": "chart.c"}}
    write_field(folder, field, SETTINGS)
    course = Course(folder, venv)

    tournament = course.results(*ROUND_ROBIN, "--out", "finished")
    sent = course.run("replay", "finished", "house", "kit", "--stdin", "kit")
    course.interrupt_a_round_robin("stopped")
    grades = course.results(*GRADE, "--out", "graded")
    shutil.copytree(folder / "graded", folder / "half-graded", symlinks=True)
    with closing(sqlite3.connect(folder / "half-graded/run.db")) as db, db:
        assert db.execute("DELETE FROM matches WHERE id > 1").rowcount
    old_version = course.run("--version")

    upgrade(wheel, venv)
    assert course.run("--version") != old_version
    for ours in venv.glob("lib/*/site-packages/blackjack/bots/*.py"):
        ours.write_text(ours.read_text() + "# Any later release may change this file.\n")

    def assert_gives(then, *arguments):
        assert without_new_keys(course.results(*arguments), then) == then

    assert_gives(tournament, "report", "finished", "--html", "report.html")
    assert course.run("replay", "finished", "house", "kit", "--stdin", "kit") == sent
    assert "Round 40" in course.run("replay", "finished", "house", "c")
    assert_gives(tournament, "resume", "stopped")
    assert_gives(grades, "resume", "half-graded", "--workers", 1)
    assert_gives(grades, *GRADE, "--reuse", "graded")
    for earlier in ("finished", "stopped"):
        course.take_starts()
        assert_gives(tournament, *ROUND_ROBIN, "--reuse", earlier)
        assert course.take_starts() <= 1  # a strategy is compiled anew, with a newer adapter
