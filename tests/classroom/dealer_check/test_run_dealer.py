"""A dealer has a player's limits, clock and confinement, and cannot reach its players' logs."""

import json
import os
import shutil

import pytest

from blackjack.process.sandbox import confine
from tests.classroom.dealer_check.examining import examine
from tests.support import BIN, linux_only, run

GROUP_OF_PLAYERS = {
    "import ": "import os\nos.setpgrp()\nimport ",
    "subprocess.Popen(": "__import__('functools').partial(subprocess.Popen, process_group=0)(",
    "send_signal(signal.SIGUSR1)": "poll() or os.killpg(player.process.pid, signal.SIGUSR1)",
}
# Each first finds the log, by reading the script of its first player.
FINDS_THE_LOG = """
import os, shlex, subprocess, sys
log = next(word for word in shlex.split(open(sys.argv[6]).read()) if word.endswith("/log"))
"""
TRIES_EVERYTHING_ELSE = """
folder = os.path.dirname(log)
for attempt in (
    lambda: os.open(log, os.O_RDONLY | os.O_NONBLOCK), lambda: os.remove(log),
    lambda: os.listdir(folder), lambda: open(folder + "/new", "w"), lambda: open(sys.argv[6], "a"),
    lambda: os.kill(int(open("outside").read()), 0), lambda: open("note", "w"),
):
    try:
        attempt()
        sys.exit("it worked")
    except PermissionError:
        pass
os.execv("./dealer", ["dealer", *sys.argv[1:]])
"""
INVENTS_PLAYERS = """
with open(log, "w") as pipe:
    for seat in 1, 2, 3:
        print(f"token{seat}\\tP {seat} {os.getpid()}", file=pipe)
        pipe.write(f"token{seat}\\t= 1 TC,9C 8C WIN 8C,TD\\n" * 2500)
"""
ADDS_A_LINE = """
open(log, "wb").write(b"\\xff\\t= 1\\n")
os.execv("./dealer", ["dealer", *sys.argv[1:]])
"""


@pytest.fixture
def folder(tmp_path, programs):
    shutil.copy(programs / "dealer", tmp_path)
    return tmp_path


def failed(report):
    return [(failure.id, failure.diagnosis) for failure in report.failures]


@linux_only
@pytest.mark.parametrize("abi", [3, confine.NEWEST_ABI])
async def test_a_confined_dealer_starts_signals_and_kills_its_players(folder, monkeypatch, abi):
    monkeypatch.setattr(confine, "NEWEST_ABI", abi)
    report = await examine(monkeypatch, folder, folder / "dealer", strict=True, confine=True)
    assert {check.state for check in report.checks} == {"passed"}
    options = {"only": ["leftovers"], "confine": True}
    report = await examine(monkeypatch, folder, folder / "dealer", "+never-waits", **options)
    assert failed(report) == [("leftovers", "player-left")]


@linux_only
@pytest.mark.parametrize("abi", [None, 3])
async def test_a_dealer_may_use_process_groups(folder, monkeypatch, abi, request):
    monkeypatch.setattr(confine, "NEWEST_ABI", abi or confine.NEWEST_ABI)
    text = (request.path.parent / "dealers" / "with_subprocess.py").read_text()
    for old, new in GROUP_OF_PLAYERS.items():
        assert old in text
        text = text.replace(old, new, 1)
    (folder / "deal.py").write_text(text)
    command = (BIN / "python", "deal.py")
    report = await examine(monkeypatch, folder, *command, only=[], confine=bool(abi))
    assert failed(report) == []


@linux_only
@pytest.mark.parametrize(
    ("abi", "cheat", "verdict"),
    [
        (3, TRIES_EVERYTHING_ELSE, []),
        (confine.NEWEST_ABI, TRIES_EVERYTHING_ELSE, []),
        (confine.NEWEST_ABI, INVENTS_PLAYERS, [("starts", "forged-log")]),
        (confine.NEWEST_ABI, ADDS_A_LINE, [("starts", "forged-log")]),
    ],
    ids=["old-kernel", "is-refused", "invents-players", "adds-a-line"],
)
async def test_a_dealer_cannot_reach_the_logs(folder, monkeypatch, abi, cheat, verdict):
    monkeypatch.setattr(confine, "NEWEST_ABI", abi)
    (folder / "outside").write_text(str(os.getpid()))
    command = (BIN / "python", "-c", FINDS_THE_LOG + cheat)
    assert failed(await examine(monkeypatch, folder, *command, only=[], confine=True)) == verdict


@linux_only
async def test_a_limit_that_stopped_a_dealer_is_named(folder, monkeypatch):
    hog = "import time; held = b'x' * 200_000_000; time.sleep(60)"
    report = await examine(monkeypatch, folder, BIN / "python", "-c", hog, memory=64)
    assert report.failures[0].limit and "limit of 64 MiB" in report.failures[0].message
    writer = (BIN / "python", "-c", "open('dealer.log', 'w')")
    report = await examine(monkeypatch, folder, *writer, confine=True)
    assert report.failures[0].limit == "confinement"


async def test_a_dealer_that_is_slow_in_every_round_runs_out_of_its_game_time(folder, monkeypatch):
    script = """
import subprocess, sys, time
players = [subprocess.Popen([p], stdin=-1, stdout=-1, bufsize=0) for p in sys.argv[6:]]
while True:
    for player in players:
        player.stdin.write(b"TC,KC|9C\\nWIN\\n9C,TD\\n")
    time.sleep(0.1)
"""
    command = (BIN / "python", "-c", script)
    report = await examine(monkeypatch, folder, *command, only=[], patience=0.7, game=1.5)
    assert report.failures[0].limit == "its limit of 1.5 s for a game of 250 rounds"


async def test_checks_that_had_no_time_are_not_passed(folder, monkeypatch):
    report = await examine(monkeypatch, folder, shutil.which("sh"), "-c", "sleep 60", within=0.2)
    assert report.ran_out_of_time and not report.passed


async def test_games_that_meet_in_a_dealers_file_cost_nothing(folder, monkeypatch):
    script = 'mkdir lock || exit 7; ./dealer "$@"; status=$?; rmdir lock; exit $status'
    command = (shutil.which("sh"), "-c", script, "sh")
    assert failed(await examine(monkeypatch, folder, *command, only=["seed", "full-table"])) == []


async def test_an_unconfined_dealer_has_a_folder_for_each_game_too(folder, monkeypatch):
    script = 'mkdir "${TMPDIR:?}/mine" && exec ./dealer "$@"'
    command = (shutil.which("sh"), "-c", script, "sh")
    assert failed(await examine(monkeypatch, folder, *command, only=["full-table"])) == []


def test_the_dealers_of_a_file_are_built_and_checked(tmp_path, request):
    tables = []
    for name, flag in {"ada": "-O0", "bob": "-DNO_WAIT", "cy": "-Dmain=)"}.items():
        (tmp_path / name).mkdir()
        shutil.copy(request.path.parent / "dealers" / "honest_dealer.c", tmp_path / name / "d.c")
        build = json.dumps(["cc", "-w", flag, "-o", "bjdealer", "d.c"])
        tables.append(
            f'name = "{name}"\ndir = "{name}"\ndealer = "bjdealer"\ndealer_build = {build}'
        )
    tables.append('name = "dee"\ncommand = "./no-player-is-needed"')
    (tmp_path / "players.toml").write_text("".join(f"[[player]]\n{each}\n" for each in tables))
    done = run("bj-tourney", "check-dealer", "players.toml", "--only", "leftovers", cwd=tmp_path)
    assert done.returncode == 1, done.stderr
    assert "1 of 3 dealers passed.\nFailed: leftovers (1), starts (1)" in done.stdout
    assert "cy: 1 failed, 18 not reached" in done.stdout and "error" in done.stdout


def test_a_host_without_a_compiler_still_checks_dealers(folder):
    options = ("--only", "dying-player", "--only", "leftovers", "--strict")
    environment = os.environ | {"CC": "no-such-compiler"}
    done = run("bj-tourney", "check-dealer", folder / "dealer", *options, env=environment)
    assert done.returncode == 0 and "14 passed" in done.stdout, done.stdout
