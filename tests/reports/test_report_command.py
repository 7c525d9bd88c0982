import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from blackjack.errors import InputError
from blackjack.reports.files import check_targets
from blackjack.reports.report import read_report
from tests.reports.runs import stored_run
from tests.support import BIN, FAULTY, PLAYERS, linux_only, run, wait_until

FORMS = ("html", "junit", "csv", "markdown")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tourney(*arguments, status=0):
    done = run("bj-tourney", *arguments)
    assert done.returncode == status, done.stderr
    return done


def players_file(**programs):
    tables = [
        f"[[player]]\nname = '{name}'\ncommand = {json.dumps([sys.executable, str(program)])}\n"
        for name, program in programs.items()
    ]
    Path("players.toml").write_text("".join(tables))
    return "players.toml"


def every_format(folder):
    return [word for form in FORMS for word in (f"--{form}", f"{folder}/{form}")]


def test_report_says_what_the_run_itself_said():
    file = players_file(ada=PLAYERS / "basic_chart.py", bob=FAULTY / "overbets.py")
    options = ["--out", "runs/one", "--fail-on-fault", *every_format("runs/one")]
    played = tourney("round-robin", file, "--workers", 1, *options, status=1)
    Path("again").mkdir()
    again = tourney("report", "runs/one", "--fail-on-fault", *every_format("again"), status=1)
    assert again.stdout == ""
    for form in FORMS:
        assert Path("again", form).read_bytes() == Path("runs/one", form).read_bytes()
    *outcome, _, seed = tourney("report", "runs/one").stdout.splitlines()
    assert played.stdout.splitlines()[:-2] == outcome and played.stdout.endswith(f"{seed}\n")
    document = tourney("report", "runs/one", "--json").stdout
    assert document == Path("runs/one/results.json").read_text()


def test_an_anonymous_run_prints_no_name_and_leaves_the_key():
    file = players_file(Lovelace=PLAYERS / "basic_chart.py", Babbage=FAULTY / "overbets.py")
    options = ["--max-rounds", 200, "--min-edge", -0.5, "--seed", 7, "--workers", 1]
    done = tourney("bench", file, *options, "--out", "run", "--anonymous", "--json", status=1)
    with open("run/pseudonyms.csv") as sheet:
        alias = {row["name"]: row["pseudonym"] for row in csv.DictReader(sheet)}
    assert [row["name"] for row in json.loads(done.stdout)["standings"]] == list(alias.values())
    assert list(alias) == ["Lovelace", "Babbage"]
    assert not any(name in done.stdout + done.stderr for name in alias)
    assert f"Failed: {alias['Babbage']}" in done.stderr
    assert "run/pseudonyms.csv" in done.stderr and "seed is easy to guess" in done.stderr
    assert "Lovelace" in Path("run/results.json").read_text()
    assert alias["Lovelace"] in tourney("report", "run", "--anonymous").stdout


def test_a_run_is_reported_while_it_is_played_and_after_it_is_stopped():
    Path("waits.py").write_text("import time; time.sleep(170)")
    file = players_file(a=PLAYERS / "bold.py", b=PLAYERS / "bold.py", c="waits.py")
    Path(file).write_text(f"[timeouts]\nstart = 170\n{Path(file).read_text()}")
    command = [BIN / "bj-tourney", "bench", file, "--out", "run", "--max-rounds", "100"]
    with subprocess.Popen([*command, "--workers", "1"], stderr=subprocess.DEVNULL) as playing:
        try:
            wait_until(
                lambda: (
                    os.path.exists("run/run.db") and read_report(Path("run")).state.hands == 200
                ),
                120,
            )
            during = tourney("report", "run", "--json", *every_format(".")).stdout
            assert playing.poll() is None
        finally:
            playing.send_signal(signal.SIGTERM)
    assert json.loads(during)["finished"] is False
    assert "has not finished" in Path("html").read_text()
    assert tourney("report", "run", "--json").stdout == during


def test_an_unwritable_report_is_refused_before_anything_is_made():
    file = players_file(ada=PLAYERS / "bold.py")
    done = tourney("elimination", file, "--html", "a.html", "--csv", f"{file}/a.csv", status=2)
    assert f"--csv cannot write {file}/a.csv: Not a directory" in done.stderr
    assert os.listdir() == [file]


@pytest.mark.parametrize(
    ("targets", "reason"),
    [
        ({"html": "."}, "it is a folder"),
        ({"html": "new"}, "it is a folder"),
        ({"html": "file/a"}, "Not a directory"),
        ({"html": "a" * 300}, "too long"),
        ({"csv": "new/run/run.db"}, "a run's own files"),
        ({"csv": "players.toml"}, "a run's own files"),
        ({"csv": "a", "html": "./new/../a"}, "both name"),
        ({"csv": "-", "html": "-"}, "both name"),
    ],
)
def test_a_bad_path_is_explained(targets, reason):
    Path("file").touch()
    with pytest.raises(InputError, match=reason):
        check_targets({form: Path(path) for form, path in targets.items()}, Path("new/run"))


def test_checking_a_path_changes_nothing():
    Path("old").write_text("kept")
    os.mkfifo("pipe")
    check_targets({"html": Path("old"), "csv": Path("new/a"), "junit": Path("pipe")})
    assert sorted(os.listdir()) == ["old", "pipe"] and Path("old").read_text() == "kept"


def test_a_dash_is_stdout(tmp_path):
    stored_run(tmp_path / "run", "round-robin", ["ada", "bob"])
    assert tourney("report", "run", "--csv", "-").stdout.startswith("rank,name,")
    assert "not both" in tourney("report", "run", "--csv", "-", "--json", status=2).stderr


@linux_only
def test_a_full_disk_costs_only_that_report(tmp_path):
    stored_run(tmp_path / "run", "round-robin", ["ada", "bob"])
    done = tourney("report", "run", "--junit", "/dev/full", "--csv", "new/a.csv", status=3)
    assert "No space left" in done.stderr and "bj-tourney report run" in done.stderr
    assert "ada" in Path("new/a.csv").read_text()


def test_a_folder_without_a_run_is_refused():
    assert "holds no run" in tourney("report", ".", "--html", "a.html", status=2).stderr
