"""Entrants from a few keys, and running one outside any game."""

import os
import sys

import anyio

from blackjack.config.players_file import settings_from
from blackjack.process.child import Child
from tests.field import toml_table
from tests.support import PLAYERS

HONEST = {"name": "honest", "command": [sys.executable, "-S", str(PLAYERS / "mimic_dealer.py")]}


def entrants_in(folder, *players, **limits):
    document = {"player": list(players), "limits": limits}
    return settings_from(document, "elimination", folder / "players.toml", folder).entrants


def write_players(folder, *players, rounds=20, **limits):
    tables = [toml_table("[game]", {"rounds": rounds}), toml_table("[limits]", limits)]
    path = folder / "players.toml"
    path.write_text("".join(tables + [toml_table("[[player]]", player) for player in players]))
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
