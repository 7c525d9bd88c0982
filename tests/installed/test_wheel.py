"""The wheel, in a venv that is not activated and has a space in its path, from an empty folder."""

import ast
import json
import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.installed.manual import SCRIPTS, listing
from tests.installed.wheel import users_environment
from tests.support import ROOT, linux_only, require


@pytest.fixture
def user(venv, tmp_path, monkeypatch):
    (tmp_path / "my class").mkdir()
    monkeypatch.chdir(tmp_path / "my class")

    def run(command, *arguments, status=0):
        done = subprocess.run(
            [venv / "bin" / command, *map(str, arguments)],
            env=users_environment(tmp_path),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr if status else done.stdout

    return run


def test_it_holds_every_file_of_the_package(wheel):
    files = (path for path in ROOT.glob("blackjack/**/*") if path.is_file())
    names = {str(path.relative_to(ROOT)) for path in files}
    wanted = {name for name in names if "__pycache__" not in name and "/." not in name}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted


def test_neither_the_checkout_nor_an_extra_can_be_imported(user, venv):
    assert user("python", "-c", "import blackjack; print(blackjack.__file__)").startswith(str(venv))
    for module in ("tests", "pytest", "psutil", "dask"):
        assert "ModuleNotFoundError" in user("python", "-c", f"import {module}", status=1)


def test_only_the_cluster_needs_more_than_is_declared(user, wheel, address):
    """Imports are lazy, so a command that is run finds only some of them."""
    with zipfile.ZipFile(wheel) as archive:
        sources = {name: archive.read(name) for name in archive.namelist() if name.endswith(".py")}
    imported = {
        name
        for path, source in sources.items()
        if "/strategies/" not in path
        for name in imports_of(source)
    }
    script = (
        "import sys, importlib.util as u; print(*(m for m in sys.argv[1:] if not u.find_spec(m)))"
    )
    imported.discard("compression")  # of the standard library from Python 3.14, and optional
    assert set(user("python", "-c", script, *imported).split()) <= {"dask", "distributed"}
    user("bj-tourney", "init")
    arguments = ("round-robin", "players.toml", "--cluster", f"tcp://{address}")
    assert "[cluster]" in user("bj-tourney", *arguments, status=2)


def imports_of(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.split(".")[0]


@pytest.mark.parametrize("script", SCRIPTS)
def test_every_script_starts(user, script):
    assert script in user(script, "--help")


@linux_only
def test_the_starters_play_confined_and_are_reported(user):
    require("cc")
    user("bj-tourney", "init")
    with open("players.toml", "a") as file:
        file.write("[limits]\nconfine = true\n")
    options = ("--rounds", 20, "--seed", 1, "--fail-on-fault", "--html", "page.html")
    user("bj-tourney", "round-robin", "players.toml", *options)
    assert "Cross table" in Path("page.html").read_text()
    assert user("bjdealer", "-s", 1, 5, 6, 100, "bjplayer").count("finished the game") == 1


@pytest.mark.parametrize("file", ["player4.c", "strategy.py"])
def test_a_new_strategy_plays(user, file):
    require("cc")
    user("bj-lab", "new", file)
    results = json.loads(user("bj-lab", "run", file, "N=20", "--seed", 1, "--json"))
    assert results["standings"][0]["hands"] == 20


def test_a_player_on_the_kit_is_told_which_python_has_it(user, venv):
    Path("kit.py").write_text(listing("docs/protocol.md", "kit.py"))

    def faults(*command):
        arguments = ("bench", shlex.join(map(str, command)), "--max-rounds", 20, "--json")
        done = subprocess.run(
            [venv / "bin" / "bj-tourney", *map(str, arguments)],
            capture_output=True,
            env=users_environment(Path.cwd()),
        )
        return json.loads(done.stdout)["standings"][0]["faults"]

    (fault,) = faults(sys.executable, "-S", "kit.py")  # -S leaves out all that is installed
    python = re.search(r'Start it with "(.+)"', fault["message"])[1]
    assert faults(python, "kit.py") == []


def test_a_feedback_page_is_written(user):
    Path("one.toml").write_text('grading.precision = 0.05\n[[player]]\ncommand = "bjplayer"')
    user("bj-tourney", "grade", "one.toml", "--seed", 1, "--out", "grades")
    (page,) = Path("grades/feedback").iterdir()
    assert "<style>" in page.read_text()
