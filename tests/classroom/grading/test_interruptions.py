"""What `grade` does when something other than a student's play decides the outcome."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import blackjack
from blackjack.runs.run import resumed_run
from tests.field import results_of
from tests.support import ROOT, compile_c, linux_only, run

QUITS = '[[player]]\nname = "a"\ncommand = ["sh", "-c", "exit 1"]\n'
LOGS = r"""
#include <stdio.h>
int main(int count, char **words) {
    FILE *log = fopen("log", "w");
    char line[99];
    if (words[1][0] == 'l') {
        puts("1"), fflush(stdout), fgets(line, sizeof line, stdin);
        puts("STAND"), fflush(stdout), fgets(line, sizeof line, stdin);
    }
    return fprintf(log, "%d", count);
}
"""


@linux_only
def test_a_confined_player_that_crashes_on_its_log_is_marked_for_review(tmp_path):
    (tmp_path / "logs.c").write_text(LOGS)
    text = "limits.confine = true\n"
    for when in ("early", "later"):
        (tmp_path / when).mkdir()
        compile_c(tmp_path / "logs.c", tmp_path / when / "bot")
        text += f'[[player]]\nname = "{when}"\ndir = "{when}"\ncommand = "./bot {when}"\n'
    text += '[[player]]\ncommand = ["sh", "-c", "echo hello; read line"]'
    (tmp_path / "players.toml").write_text(text)
    students = results_of(tmp_path, "grade", "players.toml", "--workers", 1)["students"]
    reason = "may have been stopped by confinement"
    assert [student["review"] for student in students] == [[reason], [reason], []]


# Grading changes its process for good, so it gets one of its own.
FAILING_GRADER = """
from pathlib import Path
import pytest, typer
from blackjack.cli.grade import GradeOptions, grade
from blackjack.runs.run import Run
from blackjack.cli.options import ExecutionOptions, GameOptions, NewRunOptions
from blackjack.errors import HostError

error = {error}

async def fail(*_):
    raise error

pytest.MonkeyPatch().setattr(Run, "play_remaining", fail)
new, file = NewRunOptions(out=Path("run")), Path("results.json")
with pytest.raises(type(error)):
    grade("one.toml", GradeOptions(gradescope=file), GameOptions(), new, ExecutionOptions())
"""


@pytest.mark.parametrize(
    ("error", "words", "score"),
    [
        ("HostError('a worker died')", "The grader failed.*Submit again.*a worker died", 0),
        ("KeyError('secret')", "The grader failed.*happens again.$", 0),
        ("typer.Exit(143)", "stopped before it measured the edge.*Submit again", 1),
    ],
)
def test_gradescope_is_told_when_the_grader_fails(tmp_path, error, words, score):
    players, file = tmp_path / "one.toml", tmp_path / "results.json"
    players.write_text(QUITS)
    grader = [sys.executable, "-c", FAILING_GRADER.format(error=error)]
    subprocess.run(grader, cwd=tmp_path, check=True, timeout=60)
    results = json.loads(file.read_text())
    assert re.search(words, results["output"], re.DOTALL) and results["score"] == score


def test_a_dry_run_counts_builds_and_checks_and_stores_nothing(tmp_path):
    """The build sleeps, so an estimate that leaves it out would be too short."""
    dealer = 'dealer = "false"\ndealer_build = "sleep 2"\n'
    rubric = "grading = { max_rounds = 1234, each_dealer_check = 1 }\n"
    (tmp_path / "one.toml").write_text(rubric + QUITS + dealer)
    found = results_of(tmp_path, "grade", "one.toml", "--dry-run", "--workers", 1)
    assert (found["hands"], found["builds"], found["checks"]) == (1234, 1, 2)
    assert found["seconds"] >= 2
    assert [path.name for path in tmp_path.iterdir()] == ["one.toml"]


def test_unconfined_a_fixed_data_file_is_graded_again_and_a_log_stops_no_resume(tmp_path):
    text = ""
    for name in ("ada", "bob"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "bet.txt").write_text("many\n")
        text += (
            f'[[player]]\ndir = "{name}"\nname = "{name}"\ncommand = ["sh", "-c", "cat bet.txt"]\n'
        )
    (tmp_path / "players.toml").write_text(text)

    def grade(*options):
        return run("bj-tourney", "grade", "players.toml", "--workers", 1, *options, cwd=tmp_path)

    grade("--out", "first")
    (tmp_path / "ada" / "bet.txt").write_text("0\n")
    again = grade("--reuse", "first", "--out", "second", "--json")
    assert "Checking 1 entrant\n" in again.stderr
    faults = [student["fault"]["kind"] for student in json.loads(again.stdout)["students"]]
    assert faults == ["illegal", "malformed"]

    with closing(sqlite3.connect(tmp_path / "second/run.db")) as db, db:
        db.execute("DELETE FROM matches")
    (tmp_path / "bob" / "log").write_text("played")
    with resumed_run(tmp_path / "second") as resumed:
        assert not resumed.state.schedule.finished


def test_python_resumes_a_grading_of_release_0_1(tmp_path):
    stored = ROOT / "tests/runs/storage/format_1/grading"
    shutil.copytree(stored, tmp_path / "run")
    students = json.loads(blackjack.resume(tmp_path / "run").to_json())["students"]
    before = json.loads((stored / "grades.json").read_text())["students"]
    assert [each["points"] for each in students] == [each["points"] for each in before] != []


def test_an_unconfined_dealer_is_checked_again_after_a_change_to_any_of_its_files(tmp_path):
    (tmp_path / "ada").mkdir()
    (tmp_path / "ada/status").write_text("3")
    dealer = 'dir = "ada"\ndealer = ["sh", "-c", "exit $(cat status)"]\n'
    (tmp_path / "one.toml").write_text(f"grading.each_dealer_check = 1\n{QUITS}{dealer}")
    blackjack.grade(tmp_path / "one.toml", out=tmp_path / "first", workers=1)
    (tmp_path / "ada/status").write_text("4")
    blackjack.grade(
        tmp_path / "one.toml", out=tmp_path / "next", reuse=tmp_path / "first", workers=1
    )
    assert "exited with status 4" in (tmp_path / "next/dealer_checks.json").read_text()
