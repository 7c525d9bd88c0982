"""`build` under [[player]], with real make and cc."""

import asyncio
import json
import shutil
import signal
import subprocess

import anyio
import psutil
import pytest

import blackjack
from blackjack.builds.build import build_entrants
from blackjack.config.players_file import settings_for
from blackjack.errors import InputError
from blackjack.execution.options import Execution
from blackjack.process import procfs
from blackjack.runs.run import new_run
from tests.process.support import HONEST, entrants_in, faults_of, write_players
from tests.support import BIN, PLAYERS, linux_only, require, run, wait_until

MAKEFILE = "bjplayer: player.c\n\techo ran >> builds.txt\n\tcc -o bjplayer player.c\n"


def submit(folder, source=None):
    require("make"), require("cc")
    folder.mkdir(parents=True)
    (folder / "Makefile").write_text(MAKEFILE)
    (folder / "player.c").write_text(source or (PLAYERS / "ace_five.c").read_text())
    return folder


def write_class(folder, *names, build="make bjplayer"):
    entry = '[[player]]\ndir = "{}"\ncommand = "bjplayer"\nbuild = "{}"\n'
    path = folder / "players.toml"
    path.write_text("[game]\nrounds = 20\n" + "".join(entry.format(n, build) for n in names))
    return path


def built(folder, *players, logs=None, **limits):
    return build_entrants(entrants_in(folder, *players, **limits), logs)


def shell(script, **keys):
    return {"command": "./player", "build": ["sh", "-c", script], **keys}


def test_a_failed_build_is_a_no_start_and_its_old_binary_is_not_played(tmp_path):
    submit(tmp_path / "ada")
    submit(tmp_path / "cy")
    bob = submit(tmp_path / "bob")
    subprocess.run(["make", "-s"], cwd=bob, check=True)
    (bob / "player.c").write_text("int main(void) { return chips; }\n")
    players = write_class(tmp_path, "ada", "bob", "cy")

    done = run("bj-tourney", "round-robin", players, "--json", "--out", tmp_path / "run")

    assert done.returncode == 0, done.stderr
    faults = {row["name"]: row["faults"] for row in json.loads(done.stdout)["standings"]}
    assert faults["ada"] == faults["cy"] == []
    (fault,) = faults["bob"]
    assert fault["kind"] == "no_start"
    assert "its build exited with status 2: player.c:1:" in fault["message"]
    assert "return chips" in fault["stderr"]
    assert "Building 3 entrants" in done.stderr and "Built 2 of 3" in done.stderr
    assert "undeclared" in (tmp_path / "run/builds/2-bob.log").read_text()


def test_resume_builds_nothing_and_reuse_compares_what_was_built(tmp_path):
    ada, _ = submit(tmp_path / "ada"), submit(tmp_path / "bob")
    players = write_class(tmp_path, "ada", "bob", build="make -B")
    first = blackjack.round_robin(players, seed=1, out=tmp_path / "first")
    assert blackjack.resume(tmp_path / "first") == first
    assert (ada / "builds.txt").read_text() == "ran\n"

    def matches_reused(out):
        settings = settings_for(players, "round-robin", seed=1)
        with new_run(settings, tmp_path / out, tmp_path / "first") as again:
            anyio.run(again.play_remaining, Execution(), {})
        return again.progress.matches_reused

    assert matches_reused("same") == 1
    shutil.copy(PLAYERS.parent / "benchmarks/player.c", ada / "player.c")
    assert matches_reused("changed") == 0


def test_a_build_that_makes_no_bjplayer_does_not_get_the_house_player(tmp_path):
    (entrant,) = built(tmp_path, {"command": "bjplayer", "build": "true"})
    assert 'its build succeeded, but there is no "./bjplayer"' in entrant.program.failure.reason


def test_nothing_is_played_before_it_is_built(tmp_path):
    shutil.copy(require("true"), tmp_path / "player")
    entrants = entrants_in(tmp_path, shell("true"))
    assert entrants[0].program.failure
    assert build_entrants(entrants)[0].program.failure is None


def test_a_build_that_two_entrants_share_runs_once(tmp_path):
    entrants = built(tmp_path, *[shell("echo ran >> count; cp /bin/sh player")] * 2)
    assert [entrant.program.failure for entrant in entrants] == [None, None]
    assert (tmp_path / "count").read_text() == "ran\n"


def test_builds_of_different_folders_run_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr("blackjack.process.host.usable_cores", lambda: 2)
    meet = "touch here; until [ -e ../{}/here ]; do sleep 0.05; done; cp /bin/sh player"
    for name in "ab":
        (tmp_path / name).mkdir()
    entrants = built(tmp_path, shell(meet.format("b"), dir="a"), shell(meet.format("a"), dir="b"))
    assert [entrant.program.failure for entrant in entrants] == [None, None]


def test_a_build_has_a_time_limit_and_its_log_stays_in_the_folder(tmp_path):
    player = shell("echo begun; sleep 60", name="../../a b")
    (entrant,) = built(tmp_path, player, logs=tmp_path / "logs", build_time=1)
    assert "was stopped after 1 s" in entrant.program.failure.reason
    assert [log.name for log in (tmp_path / "logs").iterdir()] == ["1-_a_b.log"]


def test_a_missing_script_is_that_entrants_fault_and_no_shell_sees_a_build(tmp_path):
    missing, literal = built(
        tmp_path,
        {"command": "./a", "build": "./build.sh"},
        {"command": "./b", "build": "touch $HOME *"},
    )
    assert (
        'its build could not be started: there is no "./build.sh"' in missing.program.failure.reason
    )
    assert literal.program.failure
    assert sorted(path.name for path in tmp_path.iterdir()) == ["$HOME", "*"]


def test_mistakes_in_builds_and_limits_are_reported_together(tmp_path):
    players = [{"command": "./a", "build": build} for build in ("make && ls", "mkae", 3)]
    with pytest.raises(InputError) as raised:
        built(tmp_path, *players, memory="1G", confined=True, read=["nowhere"])
    for expected in (
        '"&&" will not work', 'there is no "mkae"', "3, build: must be some text",
        "memory: must be a whole number of MiB", 'Did you mean "confine"', "read: there is no",
    ):  # fmt: skip
        assert expected in str(raised.value)


@linux_only
def test_no_descendant_outlives_a_commands_build(tmp_path):
    daemon = "env -i setsid sh -c 'echo $$ > pid; exec sleep 60' &"
    write_players(tmp_path, shell(f"{daemon} until [ -s pid ]; do sleep 0.02; done"))
    run("bj-tourney", "check", "players.toml", cwd=tmp_path)
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


@linux_only
async def test_a_call_ends_its_builds_descendants_and_none_of_its_callers(tmp_path):
    daemon = "setsid sh -c 'echo $$ > pid; exec sleep 60' &"
    build = ["sh", "-c", f"{daemon} until [ -e go ]; do sleep 0.02; done"]
    players = write_players(tmp_path, HONEST | {"build": build})
    call = asyncio.create_task(
        asyncio.to_thread(blackjack.elimination, players, out=tmp_path / "run")
    )
    pid = tmp_path / "pid"
    await asyncio.to_thread(wait_until, lambda: pid.exists() and pid.read_text())
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as bystander:
        (tmp_path / "go").touch()
        assert (await call).finished
        assert bystander.poll() is None
    assert procfs.has_ended(int(pid.read_text()))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_builds(tmp_path, number):
    players, pid = tmp_path / "players.toml", tmp_path / "pid"
    players.write_text(
        '[[player]]\ncommand = "./a"\nbuild = ["sh", "-c", "echo $$ > pid; exec sleep 60"]\n'
    )
    argv = [BIN / "bj-tourney", "elimination", players, "--out", tmp_path / "run"]
    with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True) as tourney:
        build = int(wait_until(lambda: pid.exists() and pid.read_text()))
        tourney.send_signal(number)
        assert tourney.communicate()[1].endswith("Stopped while building. Nothing was played.\n")
    assert tourney.returncode == 128 + number
    assert not psutil.pid_exists(build)
    assert not (tmp_path / "run/run.db").exists()


@pytest.mark.parametrize("leave", ["mkfifo player", "ln -s /dev/zero player"])
def test_what_a_failed_build_leaves_cannot_hang_the_run(tmp_path, leave):
    players = write_players(tmp_path, shell(f"{leave}; false", name="ada"))
    (fault,) = faults_of(blackjack.elimination(players, out=tmp_path / "run"))["ada"]
    assert fault.kind == "no_start"
