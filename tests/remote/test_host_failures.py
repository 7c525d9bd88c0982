"""What goes wrong on the host is scored against nobody."""

import asyncio
import os
import re
import signal
import time
from itertools import cycle

import pytest

from blackjack.errors import HostError
from blackjack.execution.pool import SilenceTimer
from blackjack.process import retry
from tests.field import faults_in, script, started, stored_matches, wait_until_nothing_runs_in
from tests.network import LOOPBACK
from tests.remote.hosting import hosted, token_of, write_places
from tests.support import BIN, ROOT, linux_only

# As the kernel does when memory runs out, it is killed in round 5, on the tries that are listed.
VICTIM = """
sys.path.append({root!r})
from blackjack.bots.kit import play
with open("tries", "a") as log:
    log.write("x")
attempt = os.path.getsize("tries")
def bet(seat):
    if seat.round == 5 and attempt in {killed}:
        os.kill(os.getpid(), 9)
    return 2
play(bet, lambda seat: seat.total < {limit})
"""
EVERY_TRY = range(1, len(retry.PAUSES) + 2)


async def against_a_victim(folder, killed, limit="17"):
    """Return the results, and what the remote player heard."""
    folder.mkdir(exist_ok=True)
    victim = script(
        folder, "victim", VICTIM.format(root=str(ROOT), killed=list(killed), limit=limit)
    )
    async with hosted(write_places(folder, ["far"], {"victim": victim})) as host:
        entered = await host.enter("far")
        results = await host.results
    return results, (await entered).heard


async def test_a_local_opponent_that_is_killed_once_plays_on_and_the_remote_never_knows(tmp_path):
    broken, heard = await against_a_victim(tmp_path / "broken", [1])
    unbroken, usually_heard = await against_a_victim(tmp_path / "unbroken", [])
    assert (tmp_path / "broken" / "tries").read_text() == "xx"
    assert (faults_in(broken), heard) == ({}, usually_heard)
    assert broken["matches"] == unbroken["matches"]


async def test_one_that_is_killed_on_every_try_loses_the_game_that_the_remote_saw(tmp_path):
    results, heard = await against_a_victim(tmp_path, EVERY_TRY, "21 if attempt > 1 else 0")
    (fault,) = faults_in(results)["victim"]
    assert "SIGKILL" in fault["message"] and list(faults_in(results)) == ["victim"]
    rounds = [content["round"] for request, content in heard if request == "bet"]
    assert rounds == list(range(1, len(rounds) + 1)) and len(rounds) in (4, 5)


async def test_a_game_that_cannot_be_repeated_stops_the_run(tmp_path):
    with pytest.raises(HostError, match=r'"victim" was killed .* did not fail when it was tried'):
        await against_a_victim(tmp_path, [1], "21 if attempt > 1 else 0")


@linux_only
@pytest.mark.parametrize(
    ("number", "words"),
    [(signal.SIGKILL, "was killed by SIGKILL"), (signal.SIGSTOP, "has not answered for")],
)
async def test_a_relay_that_dies_or_freezes_stops_the_run(tmp_path, monkeypatch, number, words):
    waits = script(tmp_path, "waits", "open('pid', 'w').write(str(os.getppid()))\ntime.sleep(99)")
    file = write_places(tmp_path, ["a"], {"waits": waits}, "[timeouts]\nstart = 99")
    async with hosted(file) as host:
        entered = await host.enter("a")
        pid = tmp_path / "pid"
        await host.until(lambda _: pid.exists() and pid.read_text())
        os.kill(int(pid.read_text()), number)
        if number == signal.SIGSTOP:
            monkeypatch.setattr(SilenceTimer, "tick", lambda *_: True)
        with pytest.raises(HostError, match=f"dealt it {words}"):
            await host.results
    await entered
    assert not stored_matches(tmp_path / "run")
    wait_until_nothing_runs_in(tmp_path)


async def test_the_lobby_does_not_close_while_the_host_stands_still(tmp_path):
    async with hosted(write_places(tmp_path, "ab"), wait=1.5) as host:
        time.sleep(1.6)
        for _ in range(10):
            await asyncio.sleep(0)
        assert not host.lobby.full.is_set() and host.lobby.seconds_left > 0


def test_more_entrants_than_descriptors_is_the_hosts_failure(tmp_path):
    names = [f"p{number}" for number in range(60)]
    write_places(tmp_path, names)
    limited = ("-c", 'ulimit -n 60; exec "$0" round-robin players.toml', BIN / "bj-tourney")

    async def enter_all(port):
        writers = []
        for name in cycle(names):  # until the host has gone
            try:
                reader, writer = await asyncio.open_connection(LOOPBACK, port)
                writers.append(writer)
                for reply in (f'{{"token": "{token_of(name)}"}}', '"okay"'):
                    await reader.readline()
                    writer.write(reply.encode())
            except OSError:
                break
        for writer in writers:
            writer.close()

    with started(tmp_path, *limited, command="/bin/sh") as host:
        asyncio.run(enter_all(int(re.search(r"127\.0\.0\.1:(\d+)", host.stderr.readline())[1])))
        assert "ulimit -n" in host.stderr.read() and host.wait() == 3
