"""A player is charged for its own time only."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest

from blackjack.dealer.timeouts import Timeouts
from blackjack.game.rules import Game
from tests.dealer.playing import play
from tests.field import faults_in, faulty, honest, results_of, script, started, variant, write_field
from tests.support import linux_only, run, wait_until

# Each program locks a byte of its own, which it then holds until it ends.
WAKES_THE_HOGS = (
    'busy = os.open("busy", os.O_RDWR | os.O_CREAT); '
    "os.lseek(busy, os.getpid(), os.SEEK_SET); os.lockf(busy, os.F_LOCK, 1)"
)


def thinker(folder, seconds, in_a_child=False, games=1000):
    """Write a player that needs that much CPU time for each later bet, in its first `games`."""
    return variant(folder, "thinker", f"""
        def start(self):
            super().start()
            with open("starts", "ab", buffering=0) as starts:
                starts.write(b"x")
                self.thinks = starts.tell() <= {games}
        def bet(self):
            if not self.thinks:
                return 1
            {WAKES_THE_HOGS}
            if self.round in (2, 3):
                child = os.fork() if {in_a_child} else None
                if child:
                    os.wait()
                    return 1
                until = time.process_time() + {seconds}
                while time.process_time() < until:
                    pass
                if child == 0:
                    os._exit(0)
            return 1
        """)  # fmt: skip


def sleeper(folder, seconds):
    return variant(folder, "sleeper", f"def bet(self):\n    time.sleep({seconds})\n    return 1")


@contextmanager
def one_core_with_hogs(folder, count):
    """Yields what pins a new process to a core that others keep busy while `busy` has a lock.

    A thinker locks it at its first bet, so that the command's start and end are not slowed too.
    """

    def pin(core=max(os.sched_getaffinity(0))):  # noqa: B008
        os.sched_setaffinity(0, {core})

    spin = script(folder, "hog", """
        busy = os.open("busy", os.O_RDWR | os.O_CREAT)
        while time.process_time() < 30:
            try:
                os.lockf(busy, os.F_TEST, 0)
            except OSError:
                continue
            time.sleep(0.01)
        """)  # fmt: skip
    options = {"cwd": folder, "preexec_fn": pin, "start_new_session": True}
    hogs = [subprocess.Popen(spin, **options) for _ in range(count)]
    try:
        yield pin
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()


@linux_only
def test_at_16_tables_on_a_busy_core_only_the_looper_and_the_sleeper_time_out(tmp_path):
    """Only the first stage has 16 tables, so only there do the 30 others think."""
    commands = {f"p{n}": thinker(tmp_path, 0.03, games=30) for n in range(30)}
    commands |= {"loops": faulty("loops"), "sleeps": faulty("sleeps")}
    write_field(tmp_path, commands, "[game]\nrounds = 3\n[timeouts]\nmove = 0.1")
    arguments = ("elimination", "players.toml", "--seed", 1, "--tables", 16, "--json")
    with one_core_with_hogs(tmp_path, 2) as pin:
        done = run("bj-tourney", *arguments, cwd=tmp_path, preexec_fn=pin, timeout=170)
    faults = faults_in(json.loads(done.stdout))
    assert sorted(faults) == ["loops", "sleeps"]
    assert "It was computing" in faults["loops"][0]["message"]
    assert "It was sleeping" in faults["sleeps"][0]["message"]
    assert "overloaded" in done.stderr


@linux_only
def test_a_players_children_are_not_charged_for_waiting(tmp_path):
    write_field(
        tmp_path,
        dict.fromkeys("ab", thinker(tmp_path, 0.06, in_a_child=True)),
        "[game]\nrounds = 3\n[timeouts]\nmove = 0.2",
    )
    with one_core_with_hogs(tmp_path, 6) as pin:
        done = run("bj-tourney", "round-robin", "players.toml", "--fail-on-fault",
                   cwd=tmp_path, preexec_fn=pin)  # fmt: skip
    assert done.returncode == 0, done.stdout


@linux_only
def test_a_build_is_not_charged_for_waiting(tmp_path):
    build = script(tmp_path, "build", f"""
        {WAKES_THE_HOGS}
        while time.process_time() < 0.4:
            pass
        """)  # fmt: skip
    entrant = f"command = {json.dumps(honest())}\nbuild = {json.dumps(build)}"
    (tmp_path / "players.toml").write_text(f"limits.build_time = 1\n[[player]]\n{entrant}")
    with one_core_with_hogs(tmp_path, 4) as pin:
        results = results_of(tmp_path, "elimination", "players.toml", "--rounds", 1, preexec_fn=pin)
    assert faults_in(results) == {}


@linux_only
async def test_a_players_children_are_charged_for_computing(tmp_path):
    player = thinker(tmp_path, 60, in_a_child=True)
    _, (fault,), _ = await play(tmp_path, player, timeouts=Timeouts(move=0.2))
    assert (fault.kind, fault.round) == ("timeout", 2)
    assert "computing" in fault.message


@linux_only
def test_past_the_hard_cap_the_run_stops_without_blame_and_can_be_resumed(tmp_path):
    settings = "[game]\nrounds = 2\n[timeouts]\nmove = 30\nhost = 2"
    write_field(tmp_path, {"a": thinker(tmp_path, 0.4), "b": honest()}, settings)
    with one_core_with_hogs(tmp_path, 10) as pin:
        done = run("bj-tourney", "round-robin", "players.toml", "--out", "run",
                   cwd=tmp_path, preexec_fn=pin)  # fmt: skip
    assert done.returncode == 3
    assert "the host is overloaded" in done.stderr and "bj-tourney resume run" in done.stderr
    assert run("bj-tourney", "resume", "run", "--fail-on-fault", cwd=tmp_path).returncode == 0


async def test_an_answer_that_waits_for_a_lagging_dealer_is_in_time(tmp_path):
    async def lag():
        while True:
            await asyncio.sleep(0.005)
            time.sleep(0.25)

    lagging = asyncio.create_task(lag())
    timeouts = Timeouts(move=0.1, game=0.2)
    table, faults, _ = await play(tmp_path, sleeper(tmp_path, 0.01), timeouts=timeouts, rounds=4)
    lagging.cancel()
    assert (faults, table.rounds_settled) == ([None], 4)


@pytest.mark.parametrize("players_too", [False, True], ids=["ctrl-z", "closed lid"])
def test_time_in_which_the_run_stood_still_is_not_charged(tmp_path, players_too):
    waits_for_go = variant(tmp_path, "waits", """
        def bet(self):
            if self.round == 2:
                open("thinking", "w").close()
                while not os.path.exists("go"):
                    time.sleep(0.005)
            return 1
        """)  # fmt: skip
    settings = "[game]\nrounds = 3\n[timeouts]\nmove = 2\ngame = 2"
    write_field(tmp_path, {"a": waits_for_go, "b": honest()}, settings)
    with started(tmp_path, "round-robin", "players.toml", "--fail-on-fault") as process:
        wait_until((tmp_path / "thinking").exists)
        time.sleep(0.2)  # let the clock see it waiting
        main = psutil.Process(process.pid)
        stopped = [main, *main.children(recursive=players_too)]
        for each in stopped:
            each.send_signal(signal.SIGSTOP)
        time.sleep(2.5)
        for each in stopped:
            each.send_signal(signal.SIGCONT)
        time.sleep(0.2)
        (tmp_path / "go").touch()
        stdout, _ = process.communicate(timeout=60)
    assert process.returncode == 0, stdout


async def test_the_first_bet_has_its_own_limit_and_is_no_part_of_the_games(tmp_path):
    slow_start = variant(tmp_path, "slow", "def start(self):\n    time.sleep(0.6)")
    _, faults, _ = await play(tmp_path, slow_start, timeouts=Timeouts(move=0.2, game=0.3), rounds=3)
    assert faults == [None]


async def test_a_seats_clock_stands_while_the_dealer_waits_for_another(tmp_path):
    """Each sleeps for well under its time, and all in turn for more."""
    sleepers = [variant(tmp_path, "slow", "def wants_card(self, _):\n    time.sleep(0.15)")] * 7
    table, faults, _ = await play(tmp_path, *sleepers, timeouts=Timeouts(move=0.6), rounds=1)
    assert (faults, table.rounds_settled) == ([None] * 7, 1)


@pytest.mark.parametrize(
    ("method", "doing"),
    [
        ("time.sleep(0.01)", "sleeping"),
        pytest.param("sum(range(300_000))", "computing", marks=linux_only),
    ],
)
async def test_many_quick_answers_can_spend_the_games_time(tmp_path, method, doing):
    player = variant(tmp_path, "steady", f"def bet(self):\n    {method}\n    return 1")
    timeouts = Timeouts(move=1, game=0.5)
    _, (fault,), _ = await play(tmp_path, player, timeouts=timeouts, rounds=5000, chips=9000)
    assert fault.kind == "timeout" and fault.round > 10
    assert "used up its 0.5 s for the game" in fault.message
    assert sys.platform != "linux" or doing in fault.message


@linux_only
@pytest.mark.parametrize("wrapper", [[], ["sh", "-c", 'trap "" USR1; "$@"; exit', "sh"]])
def test_answers_that_come_before_the_dealers_write_returns_are_charged_too(tmp_path, wrapper):
    """On a shared core, no tick ever finds that such a player keeps us waiting."""
    player = variant(tmp_path, "steady", "def bet(self):\n    sum(range(5000))\n    return 1")
    settings = "[game]\nrounds = 100_000\nchips = 100_000\n[timeouts]\ngame = 0.4"
    write_field(tmp_path, {"steady": wrapper + player}, settings)
    (fault,) = faults_in(results_of(tmp_path, "elimination", "players.toml"))["steady"]
    assert "used up its 0.4 s for the game, mostly computing" in fault["message"]


async def test_a_player_that_stops_itself_is_caught(tmp_path):
    player = variant(tmp_path, "stops", "def bet(self):\n    os.kill(os.getpid(), signal.SIGSTOP)")
    _, (fault,), _ = await play(tmp_path, player, timeouts=Timeouts(start=0.5))
    assert fault.kind == "timeout"


async def test_a_hung_player_cannot_hide_behind_its_stderr(tmp_path):
    player = variant(tmp_path, "chatters", """
        def bet(self):
            while True:
                os.write(2, b"x" * 8000)
                time.sleep(0.01)
        """)  # fmt: skip
    _, (fault,), _ = await play(tmp_path, player, timeouts=Timeouts(start=0.5))
    assert fault.kind == "timeout"


@pytest.mark.parametrize(("rounds", "seconds"), [(1, 30), (1000, 30), (5000, 150)])
def test_a_game_allows_30_seconds_per_1000_rounds_and_30_at_least(rounds, seconds):
    assert Timeouts().allowance(Game(rounds=rounds)).game == seconds
