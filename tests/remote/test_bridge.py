"""Through the bridge, or against a remote opponent, a program fares exactly as it does locally."""

import asyncio
import json
import re

from msgspec.structs import replace

from blackjack.config.players_file import settings_for
from blackjack.dealer.pipe_seat import Listeners
from blackjack.execution.jobs import table_for
from blackjack.execution.options import Execution
from blackjack.game.table import replay
from blackjack.net.sockets import Address, connect
from blackjack.process.program import Program
from blackjack.remote.bridge import Bridge
from blackjack.runs.run import new_run
from blackjack.runs.storage.store import Store
from tests.field import (
    faults_in,
    faulty,
    honest,
    processes_in,
    script,
    variant,
    write_field,
)
from tests.network import LOOPBACK, Client
from tests.remote.hosting import ending_of, hosted, hosting_command, player, token_of, write_places
from tests.support import ROOT, linux_only

SETTINGS = "[game]\nrounds = 60\ndecks = 2\n{game}\n[timeouts]\nmove = 0.3\nnetwork = 60\n{more}"


async def join(host, name, command, folder):
    """Play through a bridge, and return what it reports to the program's owner."""
    lines, stream = [], await connect(Address(LOOPBACK, host.port))
    program = Program(tuple(command), str(folder))
    await Bridge(program, token_of(name), lines.append, True, Listeners()).play(stream, print)
    assert lines[0].startswith(f"Joined as {name}.")
    return "\n".join(lines)


def stored(folder):
    """Check that each match replays, and return the matches without their timings."""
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
    """Remove each fault's `limit`, which is not sent. The fault's message names it too."""
    faults = tuple(fault and replace(fault, limit="") for fault in outcome.faults)
    return replace(outcome, faults=faults)


async def both_ways(folder, local, remote, kind="round-robin", game="", more=""):
    """Play the field locally and then with `remote` bridged, and demand the same records."""
    settings = SETTINGS.format(game=game, more=more)
    file = write_field(folder, local | remote, settings)
    with new_run(settings_for(file, kind, seed=3), folder / "local") as run:
        expected = json.loads((await run.play_remaining(Execution(workers=1), {})).to_json())
    async with hosted(write_places(folder, remote, local, settings), kind) as host:
        joined = [asyncio.create_task(join(host, *each, folder)) for each in remote.items()]
        results = await host.results
    assert stored(folder / "run") == stored(folder / "local")
    assert faults_in(results) == faults_in(expected)
    return host.run, dict(zip(remote, await asyncio.gather(*joined), strict=True))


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
    run, reports = await both_ways(tmp_path, {"local": counts}, remote, game="chips = 200")
    assert not run.state.schedule.offences
    (between_counters,) = (m for m in stored(run.folder) if {*m[0].players} == {"counts", "local"})
    assert max(between_counters[2]) > 3
    for row in run.state.schedule.standings():
        if report := reports.get(row.name):
            results = re.findall(r"(?m)^Match \d+: (won|lost) ", report)
            assert len(results) == 3 and results.count("won") == row.wins
            assert f"\nRank {row.rank}, with {row.wins} win" in report


async def test_faults_are_the_same_and_their_owners_hear_them(tmp_path):
    ways = "crashes overbets bets_zero hits_on_21 lower_case no_signal_handler sleeps endless_line"
    remote = {name: faulty(name) for name in ways.split()} | {"honest": honest()}
    run, reports = await both_ways(tmp_path, {}, remote)
    offences = run.state.schedule.offences
    assert {offence.name for offence in offences} == set(ways.split())
    for offence in offences:
        report, fault = reports[offence.name], offence.fault
        assert report.count(f": {offence.name} {fault.message} ({fault.kind})\n") == 1
        for line in (*fault.transcript, *fault.stderr.expandtabs().splitlines()):
            assert f"\n    {line}\n" in report
        assert report.endswith("\nDisqualified for that fault.")


async def test_a_bridged_timeout_is_forgiven_as_a_local_one_is(tmp_path):
    remote = {"sleeps": faulty("sleeps"), "honest": honest()}
    more = '[tournament]\nforgive = ["timeout", "exited"]'
    run, reports = await both_ways(tmp_path, {"crashes": faulty("crashes")}, remote, more=more)
    assert {offence.name for offence in run.state.schedule.offences} == {"sleeps", "crashes"}
    assert not run.state.schedule.disqualified and "\nRank " in reports["sleeps"]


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
    _, reports = await both_ways(tmp_path, {}, {"greedy": greedy}, "elimination", more=more)
    assert "limit of 200 MiB" in reports["greedy"]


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
