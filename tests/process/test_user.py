"""`user` under `[limits]`: builds and programs run as that user, and still get their signals."""

import json
import shutil

import pytest

from blackjack.config.players_file import settings_for
from blackjack.errors import InputError
from tests.support import ROOT, as_root, require, run

PLAYER = (ROOT / "benchmarks" / "player.c").read_text()
NOT_ROOT = "#include <unistd.h>\n" + PLAYER.replace("argc != 5", "argc != 5 || !geteuid()")


def write_class(folder, limits, **sources):
    require("cc")
    text = f'[limits]\nuser = "nobody"\n{limits}\n[grading]\nmax_rounds = 50\n'
    for name, source in sources.items():
        (folder / name).mkdir()
        (folder / name / "p.c").write_text(source)
        text += (
            f'[[player]]\nname = "{name}"\ndir = "{name}"\nbuild = "cc -o p p.c"\ncommand = "./p"\n'
        )
    (folder / "players.toml").write_text(text)


@as_root
@pytest.mark.parametrize("limits", ["", "confine = true"])
def test_a_class_is_built_and_graded_as_the_user(open_folder, limits):
    unguarded = NOT_ROOT.replace("signal(SIGUSR1, SIG_IGN);", "")
    write_class(open_folder, limits, ada=NOT_ROOT, bob=unguarded, cy="not C")
    done = run("bj-tourney", "grade", "players.toml", "--out", "run", "--json", cwd=open_folder)
    assert done.returncode == 0, done.stderr
    assert [each["failed"] for each in json.loads(done.stdout)["students"]] == [
        [], ["signal"], ["starts"],
    ]  # fmt: skip
    assert (open_folder / "run").stat().st_mode & 0o077 == 0
    assert {path.stat().st_uid for path in open_folder.glob("*/*")} == {0}


@as_root
def test_a_strategy_is_built_where_the_user_can_run_it(open_folder):
    require("cc")
    (open_folder / "ada").mkdir()
    shutil.copy(ROOT / "blackjack/lab/strategies/plain.c", open_folder / "ada")
    tables = 'limits.user = "nobody"\ngame.rules = "lab"\n[[player]]\nstrategy = "ada/plain.c"'
    (open_folder / "players.toml").write_text(tables)
    options = ("--max-rounds", 50, "--fail-on-fault", "--out", "run")
    done = run("bj-tourney", "bench", "players.toml", *options, cwd=open_folder)
    assert done.returncode == 0, done.stderr


@as_root
def test_nobody_is_blamed_if_the_user_cannot_reach_the_class(tmp_path):
    write_class(tmp_path, "", ada=PLAYER)
    done = run("bj-tourney", "grade", "players.toml", cwd=tmp_path)
    assert done.returncode == 3 and 'the user "nobody" of [limits] may not read' in done.stderr


@as_root
@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ('limits.user = "no-such-user"', "there is no user"),
        ('limits.user = "root"', "must not be root"),
        ('limits.user = "nobody"\ntournament.seed = 1', "chmod 600"),
    ],
)
def test_a_user_that_would_not_protect_is_refused(open_folder, tables, words):
    (open_folder / "players.toml").write_text(f'{tables}\n[[player]]\ncommand = "true"')
    with pytest.raises(InputError, match=words):
        settings_for(open_folder / "players.toml", "bench")


def test_the_key_means_nothing_to_an_ordinary_user(tmp_path, monkeypatch):
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    (tmp_path / "players.toml").write_text('limits.user = "absent"\n[[player]]\ncommand = "true"')
    assert settings_for(tmp_path / "players.toml", "bench").entrants[0].program.access.own == ()
