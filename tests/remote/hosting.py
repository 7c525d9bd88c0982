"""Blackjack tournaments with remote places: hosted in this process, or by the command."""

import asyncio
import json
import re
from contextlib import asynccontextmanager, contextmanager

from blackjack.config.players_file import settings_for
from blackjack.execution.options import Execution
from blackjack.remote.hosting import Hosting, remote_entrants
from blackjack.runs.run import new_run
from tests.field import faults_in, started, write_field
from tests.network import Client

PATIENT = "[game]\nrounds = 20\n[timeouts]\nnetwork = 60\n"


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
