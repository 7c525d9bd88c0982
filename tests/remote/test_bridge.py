"""Through the bridge, or against a remote opponent, a program fares exactly as it does locally."""

import asyncio
import json
import os
import signal

import pytest
from msgspec.structs import replace

from blackjack.config.arguments import settings_for
from blackjack.errors import HostError
from blackjack.execution.executor import Execution
from blackjack.execution.jobs import table_for
from blackjack.game.replay import replay
from blackjack.net.sockets import Address, connect
from blackjack.process.program import Program
from blackjack.remote.bridge import Bridge
from blackjack.remote.guest import visit
from blackjack.runs.run import new_run
from blackjack.runs.storage.store import Store
from tests.field import (
    faults_in,
    faulty,
    honest,
    processes_in,
    script,
    variant,
    wait_until_nothing_runs_in,
    write_field,
)
from tests.network import LOOPBACK, Client
from tests.remote.hosting import ending_of, hosted, hosting_command, player, token_of, write_places
from tests.support import ROOT, linux_only

SETTINGS = "[game]\nrounds = 60\ndecks = 2\n{game}\n[timeouts]\nmove = 0.3\nnetwork = 60\n{more}"


class Owner:
    def __init__(self):
        self.faults, self.results = [], {}

    def hear_welcome(self, name):
        self.name = name

    def hear_warning(self, warning):
        pass

    def hear_opening(self, opening):
        pass

    def hear_fault(self, match, fault):
        self.faults.append(fault)

    def hear_result(self, match, closing, won):
        self.results[match] = won


async def join(host, name, command, folder):
    owner, stream = Owner(), await connect(Address(LOOPBACK, host.port))
    bridge = Bridge(Program(tuple(command), str(folder)), owner)
    owner.farewell = await visit(stream, token_of(name), bridge)
    return owner


def stored(folder):
    """Each match but for its timings, once it has been seen to replay."""
    store = Store(folder)
    records = list(store.records())
    store.close()
    for record in records:
        table = table_for(record.pairing, store.settings.game)
        list(replay(table, record.answers()))
        assert tuple(place.chips for place in table.places) == record.outcome.scores
    return [
        (r.pairing, as_sent(r.outcome), r.answers(), [s.skill for s in r.seats]) for r in records
    ]


def as_sent(outcome):
    """The wire has no key for a fault's `limit`, which its message names too."""
    faults = tuple(fault and replace(fault, limit="") for fault in outcome.faults)
    return replace(outcome, faults=faults)


async def both_ways(folder, local, remote, kind="round-robin", game="", more=""):
    """Play the field locally and then with `remote` bridged, and demand the same records."""
    settings = SETTINGS.format(game=game, more=more)
    file = write_field(folder, local | remote, settings)
    with new_run(settings_for(file, kind, seed=3), folder / "local") as run:
        expected = json.loads((await run.play(Execution(workers=1))).to_json())
    async with hosted(write_places(folder, remote, local, settings), kind) as host:
        joined = [asyncio.create_task(join(host, *each, folder)) for each in remote.items()]
        results = await host.results
    assert stored(folder / "run") == stored(folder / "local")
    assert faults_in(results) == faults_in(expected)
    return host.run, {owner.name: owner for owner in await asyncio.gather(*joined)}


async def test_honest_players_and_the_shuffle_signal(tmp_path):
    # Its bets tell when each signal came.
    counts = script(
        tmp_path,
        "counts",
        """
        shuffles = []
        signal.signal(signal.SIGUSR1, lambda *_: shuffles.append(1))
        while print(1 + len(shuffles), flush=True) or sys.stdin.readline():
            print("STAND", flush=True)
            sys.stdin.readline(), sys.stdin.readline()
        """,
    )
    remote = {"counts": counts, "bold": honest("bold"), "martingale": honest("martingale")}
    run, owners = await both_ways(tmp_path, {"local": counts}, remote, game="chips = 200")
    assert not run.state.schedule.offences
    (between_counters,) = (m for m in stored(run.folder) if {*m[0].players} == {"counts", "local"})
    assert max(between_counters[2]) > 3
    for row in run.state.schedule.standings():
        if owner := owners.get(row.name):
            assert sum(owner.results.values()) == row.wins == owner.farewell.wins
            assert len(owner.results) == 3 and owner.farewell.rank == row.rank


async def test_faults_are_the_same_and_their_owners_hear_them(tmp_path):
    ways = "crashes overbets bets_zero hits_on_21 lower_case no_signal_handler sleeps endless_line"
    remote = {name: faulty(name) for name in ways.split()} | {"honest": honest()}
    run, owners = await both_ways(tmp_path, {}, remote)
    offences = run.state.schedule.offences
    assert {offence.name for offence in offences} == set(ways.split())
    for offence in offences:
        assert owners[offence.name].faults == [offence.fault]
        assert owners[offence.name].farewell is None


async def test_a_bridged_timeout_is_forgiven_as_a_local_one_is(tmp_path):
    remote = {"sleeps": faulty("sleeps"), "honest": honest()}
    more = '[tournament]\nforgive = ["timeout", "exited"]'
    run, owners = await both_ways(tmp_path, {"crashes": faulty("crashes")}, remote, more=more)
    assert {offence.name for offence in run.state.schedule.offences} == {"sleeps", "crashes"}
    assert not run.state.schedule.disqualified and owners["sleeps"].farewell


async def test_a_bracket_with_fillers(tmp_path):
    remote = {"a": honest(), "b": honest("never_bust")}
    run, _ = await both_ways(tmp_path, {"c": honest("basic_chart")}, remote, "elimination")
    assert run.state.schedule.fillers


async def test_lab_rules(tmp_path):
    cycles = script(
        tmp_path,
        "cycles",
        """
        import itertools
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)
        for move in itertools.cycle(["DOUBLE", "SURRENDER", "STAND"]):
            print(3, flush=True)
            if not (deal := sys.stdin.readline()):
                break
            move = "STAND" if "A" in deal[:5] else move
            print(move, flush=True)
            for _ in range(3 if move == "DOUBLE" else 2):
                sys.stdin.readline()
        """,
    )
    run, _ = await both_ways(tmp_path, {}, dict.fromkeys("ab", cycles), game='rules = "lab"')
    ((_, outcome, answers, _),) = stored(run.folder)
    assert outcome.rounds == 60 and {-3, -4} <= set(answers)


@linux_only
async def test_a_local_opponent_has_a_workers_limits_and_clean_up(tmp_path):
    greedy = variant(tmp_path, "greedy", "def __init__(self):\n    bytearray(500_000_000)")
    local = {"greedy": greedy, "leaves": faulty("leaves_grandchild")}
    remote = {"a": honest()}
    run, _ = await both_ways(tmp_path, local, remote, more="[limits]\nmemory = 200")
    faults = {offence.name: offence.fault for offence in run.state.schedule.offences}
    assert "limit of 200 MiB" in faults["greedy"].message
    assert not processes_in(tmp_path)


@linux_only
async def test_the_bridge_keeps_to_the_hosts_limits(tmp_path):
    greedy = script(tmp_path, "greedy", "held = b'x' * 500_000_000\ntime.sleep(99)")
    more = "[limits]\nmemory = 200"
    _, owners = await both_ways(tmp_path, {}, {"greedy": greedy}, "elimination", more=more)
    assert "limit of 200 MiB" in owners["greedy"].faults[0].message


@linux_only
async def test_a_confined_opponent_cannot_read_the_tokens(tmp_path):
    spy = script(tmp_path, "spy", "open('players.toml')")
    file = write_places(tmp_path, ["a"], {"spy": spy}, "[limits]\nconfine = true")
    async with hosted(file) as host:
        entered = await host.enter("a")
        faults = faults_in(await host.results)
    await entered
    assert list(faults) == ["spy"] and "PermissionError" in faults["spy"][0]["stderr"]


async def test_a_strategy_can_be_the_local_opponent(tmp_path):
    strategy = ROOT / "blackjack/lab/strategies/plain.py"
    settings = f'[game]\nrules = "lab"\nrounds = 20\n[[player]]\nstrategy = "{strategy}"'
    file = write_places(tmp_path, ["a"], settings=settings)
    with hosting_command(tmp_path, "round-robin", file) as (host, address):
        port = int(address.split(":")[1])
        await (await Client.connect(port)).play(player("a"))
        results = json.loads(ending_of(host)[0])
    assert not faults_in(results) and results["matches"][0]["rounds"] == 20


@linux_only
async def test_the_death_of_a_local_opponents_parent_is_no_fault(tmp_path):
    waits = script(tmp_path, "waits", "open('pid', 'w').write(str(os.getppid()))\ntime.sleep(99)")
    file = write_places(tmp_path, ["a"], {"waits": waits}, "[timeouts]\nstart = 99")
    async with hosted(file) as host:
        entered = await host.enter("a")
        pid = tmp_path / "pid"
        await host.until(lambda _: pid.exists() and pid.read_text())
        os.kill(int(pid.read_text()), signal.SIGKILL)
        with pytest.raises(HostError, match="dealt it was killed by SIGKILL"):
            await host.results
    await entered
    assert stored(tmp_path / "run") == []
    wait_until_nothing_runs_in(tmp_path)
