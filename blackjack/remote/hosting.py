"""Where and how remote entrants get in. None of it is stored with a run.

A run's tokens. None is stored, so they are read from players.toml each time, or made up.
"""

import secrets
import socket
import ssl
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from msgspec import Struct

from blackjack.config import fields
from blackjack.config.entrants import check_token
from blackjack.config.fields import Mistake
from blackjack.config.names import normal_name
from blackjack.config.players_file import read_players_file
from blackjack.config.settings import Settings
from blackjack.errors import InputError
from blackjack.net import sockets
from blackjack.net.sockets import LOOPBACK, Address
from blackjack.net.tls import server_tls

DEFAULT_WAIT = 300.0


class Hosting(Struct, frozen=True, kw_only=True):
    """By default on loopback, at a port that the system chooses, and unencrypted."""

    listen: str | None = None
    wait: float | None = None
    tls_cert: str | PathLike[str] | None = None
    tls_key: str | PathLike[str] | None = None

    def __post_init__(self) -> None:
        fields.argument("--wait", self.wait, fields.seconds)

    def check(self, settings: Settings) -> None:
        """Raise now whatever opening the lobby would, before a run's folder is made."""
        if settings.has_remote_entrants:
            self.tls()
            self.open_socket().close()
        elif self != Hosting():
            raise InputError(
                "--listen, --wait and the --tls options are for entrants with remote = true, "
                "and there is none"
            )

    def open_socket(self) -> socket.socket:
        return sockets.listen(
            Address(LOOPBACK, 0) if self.listen is None else Address.parse(self.listen)
        )

    def tls(self) -> ssl.SSLContext | None:
        key = None if self.tls_key is None else Path(self.tls_key)
        if self.tls_cert is not None:
            return server_tls(Path(self.tls_cert), key)
        if key:
            raise InputError("--tls-key needs its certificate. Add --tls-cert")
        return None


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
        if isinstance(name, str) and names.setdefault(check_token(player["token"]), name) != name:
            raise Mistake("is given to two entrants")
    return {normal_name(name): secret for secret, name in names.items()}
