import os
import subprocess
import tomllib

import pytest

from blackjack.cli.init import init
from blackjack.errors import InputError
from tests.support import require, run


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
