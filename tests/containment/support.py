"""Entrants from a few keys, and running one outside any game."""

import json
import os
import sys

import anyio

from blackjack.runs.players_file import settings_from
from blackjack.transport.child import Child
from tests.support import PLAYERS

HONEST = {"name": "honest", "command": [sys.executable, "-S", str(PLAYERS / "mimic_dealer.py")]}


def entrants_in(folder, *players, **limits):
    document = {"player": list(players), "limits": limits}
    return settings_from(document, "elimination", folder / "players.toml", folder).entrants


def write_players(folder, *players, rounds=20, **limits):
    def table(header, keys):
        return "\n".join([header, *(f"{k} = {json.dumps(v)}" for k, v in keys.items())]) + "\n"

    tables = [table("[game]", {"rounds": rounds}), table("[limits]", limits)]
    path = folder / "players.toml"
    path.write_text("".join(tables + [table("[[player]]", player) for player in players]))
    return path


def faults_of(results):
    return {row.name: row.faults for row in results.standings if row.faults}


def output_of(program):
    """What it writes to stdout and stderr, once it has ended and been cleared away."""

    async def run():
        child = await Child.start(program)
        try:
            child.close_stdin()
            assert await child.ends_within(60)
            return (os.read(child.stdout, 1 << 16) + child.stderr_tail).decode()
        finally:
            await child.destroy()

    return anyio.run(run)
