"""Hosts remote entrants: the options, the tokens, and the lobby in which they take their places.

None of this is stored with a run. So the tokens are read from players.toml each time, or generated.
"""

import hashlib
import hmac
import secrets
import socket
import ssl
from collections.abc import AsyncIterator, Callable, Collection, Coroutine, Mapping
from contextlib import asynccontextmanager
from os import PathLike
from pathlib import Path
from time import monotonic
from typing import Any

import anyio
from msgspec import Struct
from msgspec.structs import force_setattr

from blackjack.config import fields
from blackjack.config.entrants import check_token
from blackjack.config.fields import Mistake
from blackjack.config.names import normal_name
from blackjack.config.players_file import read_players_file
from blackjack.config.settings import Settings
from blackjack.errors import InputError
from blackjack.faults import FaultKind
from blackjack.game.rules import Game
from blackjack.net import sockets
from blackjack.net.peer import OKAY, Peer
from blackjack.net.server import open_server
from blackjack.net.sockets import LOOPBACK, Address, server_tls
from blackjack.process.event_loop import task_group
from blackjack.remote.messages import LOGIN_REPLY, FinalRank, Welcome, version_needed
from blackjack.text import quoted
from blackjack.tournament.schedule import Schedule

DEFAULT_WAIT = 300.0
GREETING_SECONDS = 10.0

_TICK = 0.1
_MOST_WINNERS = 20  # all entrants may tie, and a message has a size limit


class Hosting(Struct, frozen=True, kw_only=True):
    """The lobby's options. The default is loopback, a port that the system chooses, and no TLS."""

    listen: str | None = None
    wait: float | None = None
    tls_cert: str | PathLike[str] | None = None
    tls_key: str | PathLike[str] | None = None

    def __post_init__(self) -> None:
        force_setattr(self, "wait", fields.argument("--wait", self.wait, fields.seconds))

    def check(self, settings: Settings) -> None:
        """Raise the errors that opening the lobby would raise, before a run's folder is made."""
        if settings.has_remote_entrants:
            self.tls()
            self.open_socket().close()
        elif self != Hosting():
            raise InputError(
                "--listen, --wait and the --tls options are for entrants with remote = true, "
                "but there are none. Leave these options out"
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


@asynccontextmanager
async def remote_entrants(
    settings: Settings,
    schedule: Schedule,
    hosting: Hosting,
    show: Callable[["Lobby"], Coroutine[Any, Any, None]] | None = None,
) -> AsyncIterator[Mapping[str, Peer]]:
    """Open a lobby for the remote entrants with matches left, and yield their peers by name.

    `show` runs until the lobby closes. Without it, nobody would see a generated token.
    """
    tokens = _tokens_of_expected(settings, schedule)
    if not tokens:
        yield {}
        return
    if show is None:
        check_unattended(settings, hosting)
    tls = hosting.tls()
    with hosting.open_socket() as listening:
        lobby = Lobby(tokens, Address.of(listening), hosting, settings.forgive, settings.game)
        async with open_server(listening, lobby.greet, tls) as server:
            async with task_group() as showing:
                if show:
                    showing.start_soon(show, lobby)
                await lobby.fill()
                server.stop_accepting()
                peers = lobby.close()
                showing.cancel_scope.cancel()
            yield peers
            await _send_ranks(settings, schedule, peers)


def check_unattended(settings: Settings, hosting: Hosting) -> None:
    """Require every token and the address, since no lobby will show the generated ones."""
    tokens = _given_tokens(settings)
    for name, token in tokens.items():
        if token is None:
            raise InputError(f"the remote entrant {quoted(name)} needs a token in the file")
    if tokens and hosting.listen is None:
        raise InputError('remote entrants need an address, such as listen="127.0.0.1:8106"')


class Lobby:
    """The remote entrants that are expected, and those that have arrived."""

    def __init__(
        self,
        tokens: Mapping[str, str | None],
        address: Address,
        hosting: Hosting,
        forgive: Collection[FaultKind],
        game: Game,
    ) -> None:
        self.names = list(tokens)
        self.address = address
        self.is_encrypted = hosting.tls_cert is not None
        self.wait = self.seconds_left = hosting.wait or DEFAULT_WAIT
        # In hex, a token never begins with a dash, which would look like an option.
        self.generated_tokens = {name: secrets.token_hex(16) for name in tokens if not tokens[name]}
        self._peers: dict[str, Peer] = {}
        self.wrong_tokens = 0
        self.full = anyio.Event()
        self._digests = {
            name: _digest(token or self.generated_tokens[name]) for name, token in tokens.items()
        }
        self._forgive = forgive
        self._game = game
        self._too_old: set[str] = set()  # the names of those whose client was refused

    @property
    def arrived(self) -> list[str]:
        """The names of those that are connected. An entrant that has left may come back."""
        return [name for name, peer in self._peers.items() if peer.is_open]

    async def greet(self, peer: Peer) -> bool:
        """Ask for a token. A later connection replaces an earlier one, which may be dead."""
        login = await peer.request("name", LOGIN_REPLY, GREETING_SECONDS)
        if login is None:
            return False
        if (name := self._place_for(login.token)) is None:
            self.wrong_tokens += 1
            await peer.request({"refused": "no place has this token"}, OKAY, 1.0)
            return False
        game = self._game
        if login.version < (needed := version_needed(game)):
            self._too_old.add(name)
            reason = (
                "your token is right, but your client is too old for the rules of this game. "
                f"Upgrade bj-tourney, or use version {needed} of the messages in your own client"
            )
            await peer.request({"refused": reason}, OKAY, 1.0)
            return False
        self._too_old.discard(name)
        peer.secret = login.token
        welcomed = await peer.request({"welcome": Welcome(name, game)}, OKAY, GREETING_SECONDS)
        if not welcomed or self.full.is_set():
            return False
        if before := self._peers.get(name):
            before.close()
        peer.forgive = self._forgive
        peer.forget_transcript()
        self._peers[name] = peer
        if len(self.arrived) == len(self.names):
            self.full.set()
        return True

    async def fill(self) -> None:
        """Wait for everyone, or until the time is up. Time while we are suspended is left out."""
        while self.seconds_left and not self.full.is_set():
            began = monotonic()
            with anyio.move_on_after(min(self.seconds_left, _TICK)):
                await self.full.wait()
            self.seconds_left -= min(monotonic() - began, 2 * _TICK, self.seconds_left)

    def close(self) -> dict[str, Peer]:
        """Close the lobby. Return a peer for every entrant, with a fault for each absent one."""
        self.full.set()
        return {name: self._peer_of(name) for name in self.names}

    def _peer_of(self, name: str) -> Peer:
        if (peer := self._peers.get(name)) is None:
            why = ": its client was too old for these rules" if name in self._too_old else ""
            return Peer.absent(f"did not join within {self.wait:g} s{why}")
        fault = peer.pending_fault
        if peer.is_open or (fault and fault.kind is not FaultKind.EXITED):
            return peer
        return Peer.absent("joined, but left the lobby before play began")

    def _place_for(self, token: str) -> str | None:
        """Find the token's owner in constant time. Comparing digests hides the length too."""
        shown = _digest(token)
        found = [name for name, own in self._digests.items() if hmac.compare_digest(own, shown)]
        return found[0] if found else None


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


async def _send_ranks(settings: Settings, schedule: Schedule, peers: Mapping[str, Peer]) -> None:
    winners = schedule.winners()[:_MOST_WINNERS]
    async with task_group() as tasks:
        for row in schedule.standings():
            if peer := peers.get(row.name):
                request = {"end-tournament": FinalRank(row.rank, row.wins, row.losses, winners)}
                tasks.start_soon(peer.request, request, OKAY, settings.timeouts.network)


def _tokens_of_expected(settings: Settings, schedule: Schedule) -> dict[str, str | None]:
    if not settings.has_remote_entrants or schedule.finished:
        return {}
    return {
        name: token
        for name, token in _given_tokens(settings).items()
        if name not in schedule.disqualified
        and any(verdict.decided_by is None for verdict in schedule.verdicts_of(name))
    }


def _given_tokens(settings: Settings) -> dict[str, str | None]:
    """Return each remote entrant's token by name, or None where its file gives none."""
    files = {each.name: each.remote.file for each in settings.entrants if each.remote}
    given = {file: _read_tokens(Path(file)) for file in set(files.values())}
    return {name: given[file].get(normal_name(name)) for name, file in files.items()}


def _read_tokens(file: Path) -> dict[str, str]:
    """Return the file's tokens by name. It may have changed or gone since it was checked."""
    players = read_players_file(file)[1].get("player") if file.is_file() else None
    names: dict[str, str] = {}
    try:
        for player in players if isinstance(players, list) else []:
            name = player.get("name") if isinstance(player, dict) and "token" in player else None
            if (
                isinstance(name, str)
                and names.setdefault(check_token(player["token"]), name) != name
            ):
                raise Mistake("is given to two entrants")
    except Mistake as mistake:
        raise InputError(f"a token in {file} {mistake}") from None
    return {normal_name(name): token for token, name in names.items()}
