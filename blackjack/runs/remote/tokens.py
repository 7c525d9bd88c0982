"""A run's tokens. None is stored, so they are read from players.toml each time, or made up."""

import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from blackjack.errors import InputError
from blackjack.runs.inputs.fields import Mistake
from blackjack.runs.inputs.names import normal_name
from blackjack.runs.inputs.players_file import read_players_file
from blackjack.runs.remote.places import token
from blackjack.runs.settings import Settings


def make_token() -> str:
    return secrets.token_hex(16)  # none begins with a dash, which would look like an option


def given_tokens(settings: Settings) -> dict[str, str | None]:
    """Of every remote entrant; None where its file gives none."""
    files = {each.name: each.remote.file for each in settings.entrants if each.remote}
    given = {file: _read_tokens(Path(file)) for file in set(files.values())}
    return {name: given[file].get(normal_name(name)) for name, file in files.items()}


def _read_tokens(file: Path) -> dict[str, str]:
    """None are given if the file has gone."""
    if not file.is_file():
        return {}
    players = read_players_file(file)[1].get("player")
    try:
        return _tokens_in(players if isinstance(players, list) else [])
    except Mistake as mistake:
        raise InputError(f"a token in {file} {mistake}") from None


def _tokens_in(players: Iterable[Any]) -> dict[str, str]:
    """By name, from a file's `[[player]]` tables. It may have changed since they were checked."""
    names: dict[str, str] = {}
    for player in players:
        name = player.get("name") if isinstance(player, dict) and "token" in player else None
        if isinstance(name, str) and names.setdefault(token(player["token"]), name) != name:
            raise Mistake("is given to two entrants")
    return {normal_name(name): secret for secret, name in names.items()}
