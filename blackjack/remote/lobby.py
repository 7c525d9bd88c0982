"""The lobby: remote entrants claim their places with tokens, and stay until the run is over."""

import hashlib
import hmac
from collections.abc import AsyncIterator, Callable, Collection, Coroutine, Mapping
from contextlib import asynccontextmanager
from time import monotonic
from typing import Any, TypeAlias

import anyio
from anyio.abc import TaskGroup

from blackjack.config.settings import Settings
from blackjack.errors import InputError
from blackjack.faults import FaultKind
from blackjack.net.peer import OKAY, Due, Peer
from blackjack.net.server import open_server
from blackjack.net.sockets import Address
from blackjack.process.event_loop import task_group
from blackjack.remote.hosting import DEFAULT_WAIT, Hosting, given_tokens, make_token
from blackjack.remote.messages import Farewell, Welcome
from blackjack.text import quoted
from blackjack.tournament.schedule import Schedule

GREETING_SECONDS = 10.0

_TICK = 0.1
_WINNERS_TOLD = 20  # a tie may be as wide as the field, and a message is not


def _read_token(reply: Any) -> str | None:
    token = reply.get("token") if isinstance(reply, dict) else None
    return token if isinstance(token, str) else None


_TOKEN_DUE = Due('{"token": "..."}', _read_token)


class Lobby:
    """Who is awaited and who has arrived, for whoever cares to look."""

    def __init__(
        self,
        tokens: Mapping[str, str | None],
        address: Address,
        hosting: Hosting,
        forgive: Collection[FaultKind],
    ) -> None:
        self.names = list(tokens)
        self.address = address
        self.is_encrypted = hosting.tls_cert is not None
        self.wait = self.seconds_left = hosting.wait or DEFAULT_WAIT
        self.made_up = {name: make_token() for name, token in tokens.items() if token is None}
        self.present: dict[str, Peer] = {}
        self.wrong_tokens = 0
        self.full = anyio.Event()
        self._digests = {
            name: _digest(token or self.made_up[name]) for name, token in tokens.items()
        }
        self._forgive = forgive

    @property
    def arrived(self) -> list[str]:
        """One that has left again is not counted, and may come back."""
        return [name for name, peer in self.present.items() if peer.is_open]

    async def greet(self, peer: Peer) -> bool:
        """The latest to show a token has its place, since the one before may be a dead line."""
        token = await peer.request("name", _TOKEN_DUE, GREETING_SECONDS)
        if token is None:
            return False
        if (name := self._place_for(token)) is None:
            self.wrong_tokens += 1
            await peer.request({"refused": "no place has this token"}, OKAY, 1.0)
            return False
        peer.secret = token
        welcomed = await peer.request({"welcome": Welcome(name)}, OKAY, GREETING_SECONDS)
        if not welcomed or self.full.is_set():
            return False
        if before := self.present.get(name):
            before.close()
        peer.forgive = self._forgive
        peer.forget_transcript()
        self.present[name] = peer
        if len(self.arrived) == len(self.names):
            self.full.set()
        return True

    async def fill(self) -> None:
        """Until all are there or the wait is over. It stands still while the host does."""
        while self.seconds_left and not self.full.is_set():
            began = monotonic()
            with anyio.move_on_after(min(self.seconds_left, _TICK)):
                await self.full.wait()
            self.seconds_left -= min(monotonic() - began, 2 * _TICK, self.seconds_left)

    def close(self) -> dict[str, Peer]:
        """A peer for every place, with a stand-in for the absent."""
        self.full.set()
        peers = {name: self.present[name] for name in self.arrived}
        for name in self.names:
            if name not in self.present:
                peers[name] = Peer.absent(f"did not join within {self.wait:g} s")
            elif name not in peers:
                peers[name] = self._after_leaving(self.present[name])
        return peers

    @staticmethod
    def _after_leaving(peer: Peer) -> Peer:
        if peer.trouble and peer.trouble.kind is not FaultKind.EXITED:
            return peer
        return Peer.absent("joined, but left the lobby before play began")

    def _place_for(self, token: str) -> str | None:
        """Every place is tried, in constant time and on digests, which hide the length too."""
        shown = _digest(token)
        found = [name for name, own in self._digests.items() if hmac.compare_digest(own, shown)]
        return found[0] if found else None


Show: TypeAlias = Callable[[Lobby], Coroutine[Any, Any, None]]


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


@asynccontextmanager
async def remote_entrants(
    settings: Settings, schedule: Schedule, hosting: Hosting, show: Show | None = None
) -> AsyncIterator[Mapping[str, Peer]]:
    """Hold a lobby for those that have matches left, and give their connections by name.

    `show` runs until the lobby closes. Without it, nobody would learn a token that is made up.
    """
    tokens = _tokens_of_awaited(settings, schedule)
    if not tokens:
        yield {}
        return
    if show is None:
        check_unattended(settings, hosting)
    tls = hosting.tls()
    with hosting.open_socket() as listening:
        lobby = Lobby(tokens, Address.of(listening), hosting, settings.forgive)
        async with open_server(listening, lobby.greet, tls) as door:
            async with task_group() as showing:
                if show:
                    showing.start_soon(show, lobby)
                await lobby.fill()
                door.shut()
                peers = lobby.close()
                showing.cancel_scope.cancel()
            yield peers
            async with task_group() as farewells:
                _bid_farewell(settings, schedule, peers, farewells)


def check_unattended(settings: Settings, hosting: Hosting) -> None:
    """Where no lobby is shown, nothing may be left to chance."""
    tokens = given_tokens(settings)
    for name, token in tokens.items():
        if token is None:
            raise InputError(f"the remote entrant {quoted(name)} needs a token in the file")
    if tokens and hosting.listen is None:
        raise InputError('remote entrants need an address, as listen="127.0.0.1:8106"')


def _bid_farewell(
    settings: Settings, schedule: Schedule, peers: Mapping[str, Peer], tasks: TaskGroup
) -> None:
    winners = schedule.winners()[:_WINNERS_TOLD]
    for row in schedule.standings():
        if peer := peers.get(row.name):
            farewell = {"end-tournament": Farewell(row.rank, row.wins, row.losses, winners)}
            tasks.start_soon(peer.request, farewell, OKAY, settings.timeouts.network)


def _tokens_of_awaited(settings: Settings, schedule: Schedule) -> dict[str, str | None]:
    if not settings.has_remote_entrants or schedule.finished:
        return {}
    tokens = given_tokens(settings)
    return {
        name: token
        for name, token in tokens.items()
        if name not in schedule.disqualified
        and any(verdict.decided_by is None for verdict in schedule.verdicts_of(name))
    }
