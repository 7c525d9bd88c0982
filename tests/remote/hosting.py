"""Blackjack tournaments with remote places: hosted in this process, or by the command."""

import asyncio
import json
import re
from contextlib import asynccontextmanager, contextmanager

from msgspec.structs import replace

from blackjack.config.players_file import settings_for
from blackjack.dealer.pipe_seat import Listeners
from blackjack.execution.jobs import table_for
from blackjack.execution.options import Execution
from blackjack.game.table import replay
from blackjack.net.sockets import Address, connect
from blackjack.process.program import Program
from blackjack.remote.bridge import Bridge
from blackjack.remote.hosting import Hosting, remote_entrants
from blackjack.runs.run import new_run
from blackjack.runs.storage.store import Store
from tests.field import faults_in, started, write_field
from tests.network import LOOPBACK, Client

PATIENT = "[game]\nrounds = 20\n[timeouts]\nnetwork = 60\n"
SETTINGS = (
    "[game]\nrounds = {rounds}\ndecks = 2\n{game}\n[timeouts]\nmove = 0.3\nnetwork = 60\n{more}"
)


def token_of(name):
    return f"secret-of-{name}"


def write_places(folder, remote, local=None, settings=PATIENT, tokens=True):
    """Write a players.toml, with the local entrants first."""
    places = {n: {"remote": True} | ({"token": token_of(n)} if tokens else {}) for n in remote}
    return write_field(folder, (local or {}) | places, settings)


def player(name):
    """Return the honest replies of the entrant `name`."""

    async def answer(request, content):
        if request == "move":
            return {"move": "HIT" if content["total"] < 17 else "STAND"}
        return {"name": {"token": token_of(name)}, "bet": {"bet": 1}}.get(request, "okay")

    return answer


class Host:
    """A running host. Await its `results` once everyone has entered."""

    async def enter(self, name, /, **instead):
        """Connect, and play in the background. The task's result is the client."""
        client = await Client.connect(self.port)
        return asyncio.create_task(client.play(player(name), **instead))

    async def until(self, condition):
        while not condition(self.lobby):
            await asyncio.sleep(0.005)


@asynccontextmanager
async def hosted(file, kind="round-robin", out="run", reuse=None, **options):
    host, opened = Host(), asyncio.Event()

    async def show(lobby):
        host.lobby, host.port = lobby, lobby.address.port
        opened.set()

    async def hold():
        with new_run(settings_for(file, kind, seed=3), file.parent / out, reuse) as run:
            host.run = run
            async with remote_entrants(
                run.state.settings, run.state.schedule, Hosting(**options), show
            ) as peers:
                document = await run.play_remaining(Execution(workers=1), peers)
        return json.loads(document.to_json())

    host.results = asyncio.create_task(hold())
    host.results.add_done_callback(lambda _: opened.set())
    await opened.wait()
    try:
        yield host
    finally:
        host.results.cancel()
        await asyncio.wait([host.results])


async def played_cleanly(host):
    entered = [await host.enter(name) for name in host.lobby.names]
    assert faults_in(await host.results) == {}
    return await asyncio.gather(*entered)


@contextmanager
def hosting_command(folder, *arguments):
    """Yield the running command and its lobby's address."""
    with started(folder, *arguments, "--listen", "127.0.0.1:0", "--json") as process:
        line = process.stderr.readline()
        found = re.search(r"open on (127\.0\.0\.1:\d+)", line)
        assert found, line + process.stderr.read()
        yield process, found[1]


def ending_of(process):
    """Wait for the process to succeed, and return its stdout and the rest of its stderr."""
    out, err = process.stdout.read(), process.stderr.read()
    assert process.wait() == 0, err
    return out, err


async def join(host, name, entrant, folder):
    """Play through a bridge, and return what it reports to the program's owner.

    `entrant` is a command, or the keys `command` and `protocol`.
    """
    keys = entrant if isinstance(entrant, dict) else {"command": entrant}
    lines, stream = [], await connect(Address(LOOPBACK, host.port))
    program = Program(tuple(keys["command"]), str(folder))
    bridge = Bridge(program, token_of(name), lines.append, True, Listeners(), keys.get("protocol"))
    await bridge.play(stream, print)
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


async def both_ways(folder, local, remote, kind="round-robin", game="", more="", rounds=60):
    """Play the field locally and then with `remote` bridged, and demand the same records."""
    settings = SETTINGS.format(game=game, more=more, rounds=rounds)
    file = write_field(folder, local | remote, settings)
    with new_run(settings_for(file, kind, seed=3), folder / "local") as run:
        expected = json.loads((await run.play_remaining(Execution(workers=1), {})).to_json())
    async with hosted(write_places(folder, remote, local, settings), kind) as host:
        joined = [asyncio.create_task(join(host, *each, folder)) for each in remote.items()]
        results = await host.results
    assert stored(folder / "run") == stored(folder / "local")
    assert faults_in(results) == faults_in(expected)
    return host.run, dict(zip(remote, await asyncio.gather(*joined), strict=True))
