import json
import os
import shutil
import subprocess
import tomllib
from importlib import metadata
from xml.etree import ElementTree

import pytest
import yaml

from blackjack.classroom.intake.choice import choose_player
from blackjack.cli.init import init
from blackjack.cli.options import GameOptions
from blackjack.errors import InputError
from tests.field import results_of
from tests.support import ACTIVATED, PLAYERS, require, run

WORKFLOW = ".github/workflows/check.yml"


def test_every_command_in_the_file_is_ready_to_run(tmp_path, capsys):
    folder = tmp_path / "new" / "my class"
    init(folder)
    house, *others = tomllib.loads((folder / "players.toml").read_text())["player"]
    assert house["command"] == "bjplayer"
    assert len(others) == 3
    for player in others:
        command = [player["command"], "1", "1", "6", "100"]
        assert int(subprocess.check_output(command, cwd=folder, input=b"")) > 0
    assert not any(path.is_symlink() for path in folder.iterdir())
    assert not os.access(folder / "players.toml", os.X_OK)
    assert capsys.readouterr().out.endswith(
        f"  cd '{folder}'\n  bj-tourney round-robin players.toml\n"
    )


def test_the_c_starter_builds_without_a_warning(tmp_path):
    require("cc")
    init(tmp_path)
    assert (
        subprocess.run([require("make")], cwd=tmp_path, capture_output=True).stderr.count(
            b"warning:"
        )
        == 0
    )
    assert subprocess.check_output([tmp_path / "ace_five", *"1169"], input=b"") == b"2\n"


def test_it_writes_in_the_current_folder_by_default(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    init()
    assert (tmp_path / "players.toml").exists()
    assert "cd " not in capsys.readouterr().out


def test_nothing_is_written_if_any_name_is_taken(tmp_path):
    (tmp_path / "players.toml").write_text("mine")
    (tmp_path / "bold.py").symlink_to("nowhere")
    with pytest.raises(InputError, match=r"already holds bold\.py, players\.toml"):
        init(tmp_path)
    assert sorted(os.listdir(tmp_path)) == ["bold.py", "players.toml"]
    assert (tmp_path / "players.toml").read_text() == "mine"


@pytest.mark.parametrize("name", ["file", "file/below"])
def test_a_file_is_no_folder(tmp_path, name):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"cannot write in .*(not a folder|Not a directory)"):
        init(tmp_path / name)


def test_the_tournament_that_it_writes_runs_without_a_fault(tmp_path):
    assert run("bj-tourney", "init", cwd=tmp_path).returncode == 0
    options = ("--rounds", 50, "--seed", 1, "--fail-on-fault")
    done = run("bj-tourney", "round-robin", "players.toml", *options, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert all(name in done.stdout for name in ("house", "mimic", "chart", "bold"))


def make(folder, *targets):
    command = [require("make"), "--silent", *targets]
    return subprocess.run(command, cwd=folder, env=ACTIVATED, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("language", "tool", "label", "dealer"),
    [
        ("c", "cc", "C with a Makefile", "bjdealer.c"),
        ("python", "python3", "Python", "bjdealer.py"),
        ("java", "javac", "Java", "BjDealer.java"),
    ],
)
def test_a_skeleton_earns_nothing_and_shows_its_first_step(tmp_path, language, tool, label, dealer):
    require(tool)
    init(tmp_path, language)
    (tmp_path / dealer).write_text("not a dealer yet (")
    player = choose_player(tmp_path)
    assert (player.label, player.guesses) == (label, [])

    done = make(tmp_path, "check")
    assert "warning" not in done.stderr.lower()
    assert ": 1 passed, 1 failed" in done.stdout and "Stderr:    TODO 1: " in done.stdout
    assert dealer in make(tmp_path, "-o", "player").stderr  # the default builds the dealer too
    assert make(tmp_path, "clean").returncode == 0
    assert len(os.listdir(tmp_path)) == 5


@pytest.mark.parametrize(
    ("language", "tool"), [("c", "cc"), ("python", "python3"), ("java", "javac")]
)
def test_a_prompted_skeleton_is_checked_under_its_rules(tmp_path, language, tool):
    require(tool)
    init(tmp_path, language, GameOptions(rules="casino", set=["natural_pays=6:5"]))
    done = make(tmp_path, "check")
    assert "warning" not in done.stderr.lower() and "Stderr:    TODO 1: " in done.stdout
    assert 'asino rules with natural_pays = "6:5"' in done.stdout
    assert "bj-tourney manual prompted" in next(tmp_path.glob("[bB]j[pP]layer.*")).read_text()
    assert yaml.safe_load((tmp_path / WORKFLOW).read_text())["env"]["MIN_EDGE"] == "-2.5%"
    assert not choose_player(tmp_path).guesses


@pytest.mark.parametrize(
    "option", [("--rules", "casino"), ("--rules", "lab"), ("--protocol", "prompted")]
)
def test_it_writes_a_tournament_for_other_rules(tmp_path, option):
    assert run("bj-tourney", "init", *option, cwd=tmp_path).returncode == 0
    results = results_of(tmp_path, "round-robin", "players.toml", "--rounds", 50, "--fail-on-fault")
    assert results["game"][option[0].strip("-")] == option[1]


def test_a_starter_that_cannot_be_finished_is_taken_back(tmp_path):
    (tmp_path / ".github").write_text("mine")
    with pytest.raises(InputError, match="cannot write in"):
        init(tmp_path, "c")
    assert os.listdir(tmp_path) == [".github"]


def test_a_students_own_workflow_is_kept(tmp_path):
    (tmp_path / WORKFLOW).parent.mkdir(parents=True)
    (tmp_path / WORKFLOW).write_text("mine")
    with pytest.raises(
        InputError, match=r"holds \.github/workflows/check\.yml.* --student java DIR"
    ):
        init(tmp_path, "java")
    assert os.listdir(tmp_path) == [".github"]


@pytest.mark.parametrize(
    ("url", "vcs", "source"),
    [
        ("https://example.org/a/b.git", "git", "git+https://example.org/a/b.git@abc123"),
        ("https://me:secret@example.org/a/b.git", "git", ""),
        ("https://example.org/a/b.git?token=secret", "git", ""),
        ("file:///home/me/b", "git", ""),
        ("https://example.org/a/b", "hg", ""),
        (None, None, ""),
    ],
)
def test_the_workflow_installs_from_our_own_git_url(
    tmp_path, monkeypatch, capsys, url, vcs, source
):
    if url:
        origin = {"url": url, "vcs_info": {"vcs": vcs, "commit_id": "abc123"}}
        (tmp_path / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.setattr(metadata, "distribution", lambda _: metadata.Distribution.at(tmp_path))
    init(tmp_path, "python")
    assert yaml.safe_load((tmp_path / WORKFLOW).read_text())["env"]["BJ_TOURNEY_SOURCE"] == source
    assert ("set BJ_TOURNEY_SOURCE" in capsys.readouterr().out) == (not source)


def test_the_workflow_passes_actionlint(tmp_path):
    init(tmp_path, "c")
    done = subprocess.run([require("actionlint"), tmp_path / WORKFLOW], capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")


def test_the_workflow_gives_each_verdict_a_summary(tmp_path):
    require("make")
    init(tmp_path, "python")
    shutil.copy(PLAYERS / "mimic_dealer.py", tmp_path / "bjplayer.py")
    (tmp_path / "bjdealer.py").touch()
    workflow = yaml.safe_load((tmp_path / WORKFLOW).read_text())
    steps = [step.get("run", "") for step in workflow["jobs"]["check"]["steps"]]
    outcomes = []
    for number, script in enumerate(step for step in steps if "make " in step):
        summary = tmp_path / f"summary {number}"
        summary.touch()
        environment = ACTIVATED | workflow["env"] | {"GITHUB_STEP_SUMMARY": str(summary)}
        done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=environment)
        outcomes.append((done.returncode == 0, summary.read_text()))
    passed, (check, bench, dealer) = zip(*outcomes, strict=True)
    assert passed == (True, False, False)
    assert "`check` passed" in check and "failed `starts`" in dealer
    assert "below --min-edge -3%" in bench
    assert ElementTree.parse(tmp_path / "runs/bench/junit.xml").getroot().get("failures") == "1"
    assert "Costliest habits" in (tmp_path / "runs/bench/report.html").read_text()


@pytest.mark.parametrize("limits", [("--min-bet", 5, "--max-bet", 24), ("--max-bet", 1)])
def test_the_starters_keep_to_the_limits_that_init_was_given(tmp_path, limits):
    assert run("bj-tourney", "init", *limits, "--decks", 2, cwd=tmp_path).returncode == 0
    options = ("--rounds", 60, "--set", "chips=33", "--seed", 1, "--fail-on-fault", "--json")
    done = run("bj-tourney", "round-robin", "players.toml", *options, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    game = json.loads(done.stdout)["game"]
    assert (game["decks"], game["max_bet"]) == (2, limits[-1])
