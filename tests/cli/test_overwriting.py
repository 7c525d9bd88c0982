"""No option that names an output overwrites an input."""

import json

import pytest

from tests.field import honest, results_of, write_field
from tests.support import run


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("overwriting")
    (folder / "ada").mkdir()
    for name in ("ada/chart.csv", "ada/bot", "table.txt", "mine.c", "Makefile", "old.json"):
        (folder / name).write_text("#!/bin/sh\n")
    (folder / "ada/bot").chmod(0o755)
    (folder / "link.xml").symlink_to("ada/bot")
    field = {"ada": {"dir": "ada", "command": "./bot"}, "bob": [*honest(), "table.txt"]}
    for name in ("players.toml", "entrants"):
        write_field(folder, field, "[game]\nrounds = 2", name)
    results_of(folder, "round-robin", "players.toml", "--out", "run")
    (folder / "old.json").write_text(json.dumps(results_of(folder, "bench", "ada/bot")))
    return folder


@pytest.mark.parametrize(
    "command",
    [
        "grade players.toml --gradescope players.toml",
        "grade ada/bot --gradescope ada/bot",
        "grade missing --gradescope mine.c",
        "grade ada/bot --reuse run --gradescope run/results.json",
        "round-robin entrants --html entrants",
        "round-robin players.toml --csv ada/chart.csv",
        "elimination players.toml --markdown table.txt",
        "bench ada/bot --baseline=old.json --junit ./old.json",
        "bench ada/bot --html Makefile",
        "check players.toml --junit link.xml",
        "check-dealer ada/bot --junit ada/bot",
        "report run --csv ada/chart.csv",
        "resume run --html table.txt",
    ],
)
def test_an_input_is_refused_as_an_output(folder, command):
    target = folder / command.split()[-1]
    before = target.read_bytes()
    done = run("bj-tourney", *command.split(), cwd=folder)
    assert done.returncode == 2 and "would overwrite" in done.stderr, done.stderr
    assert target.read_bytes() == before


@pytest.mark.parametrize(("option", "name"), [("--csv", "standings.csv"), ("--html", "ada/r.html")])
def test_an_earlier_report_is_replaced(folder, option, name):
    (folder / name).write_text("old")
    results_of(folder, "report", "run", option, name)
    assert "bob" in (folder / name).read_text()


def test_a_grading_leaves_a_gradebook_that_is_in_its_way(tmp_path):
    (tmp_path / "gradebook.csv").write_text("the course's own")
    done = run("bj-tourney", "grade", "bjplayer", "--out", ".", cwd=tmp_path)
    assert done.returncode == 2 and (tmp_path / "gradebook.csv").read_text() == "the course's own"
