"""Through the bridge, or against a remote opponent, a program fares exactly as it does locally."""

import json
import re

from tests.field import (
    faults_in,
    faulty,
    honest,
    processes_in,
    script,
    variant,
)
from tests.network import Client
from tests.remote.hosting import (
    both_ways,
    ending_of,
    hosted,
    hosting_command,
    player,
    stored,
    write_places,
)
from tests.support import ROOT, linux_only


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
