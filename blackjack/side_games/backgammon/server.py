"""A backgammon tournament: the first to arrive take its places, under names of their choosing."""

import socket
from collections.abc import Callable
from typing import Any

import anyio

from blackjack.runs.conductor import conduct
from blackjack.runs.names import MAX_NAME_LENGTH, Names
from blackjack.side_games.backgammon.game import Backgammon
from blackjack.tournament.bracket import Bracket
from blackjack.tournament.matches import Offence, Outcome, Pairing, offences_in
from blackjack.tournament.round_robin import RoundRobin
from blackjack.tournament.schedule import Schedule
from blackjack.transport.door import open_door
from blackjack.transport.frame import play_framed
from blackjack.transport.peer import Due, Peer, only

MOVE_SECONDS = 5.0
DEFAULT_WAIT = 5.0

FORMATS: dict[str, type[Schedule]] = {"round robin": RoundRobin, "single elimination": Bracket}


def _read_name(reply: Any) -> str | None:
    name = only(reply, "name")
    return name if isinstance(name, str) else None


_NAME = Due('{"name": "..."}', _read_name)


class _Lobby:
    """One that fails "name" may be a broken entrant or a stranger, and nothing tells them apart.

    So it gets a place only if, for `wait` seconds, nobody who gives a name comes to take it.
    """

    def __init__(self, places: int, seconds: float, wait: float) -> None:
        self._places = places
        self._seconds = seconds
        self._wait = wait
        self._named: list[tuple[str, Peer]] = []
        self._nameless: list[Peer] = []
        self._open = anyio.CancelScope()

    async def greet(self, peer: Peer) -> bool:
        name = await peer.request("name", _NAME, self._seconds)
        if self._open.cancel_called:
            return False
        if name is not None:
            self._named.append((name, peer))
        elif self._vacancies > len(self._nameless):
            self._nameless.append(peer)
        else:
            return False  # and the wait goes on as it was, so a stream of them cannot stretch it
        if not self._vacancies:
            self._open.cancel()
        elif self._vacancies <= len(self._nameless):
            self._open.deadline = anyio.current_time() + self._wait
        return True

    async def fill(self) -> list[tuple[str | None, Peer]]:
        with self._open:
            await anyio.sleep_forever()
        return [*self._named, *((None, peer) for peer in self._nameless[: self._vacancies])]

    @property
    def _vacancies(self) -> int:
        return self._places - len(self._named)


async def hold_tournament(
    listening: socket.socket,
    kind: type[Schedule],
    players: int,
    seed: int,
    on_offence: Callable[[Offence], None] = lambda _: None,
    seconds: float = MOVE_SECONDS,
    wait: float = DEFAULT_WAIT,
) -> Schedule:
    """Wait for that many players, and return the schedule when it is played out."""
    lobby = _Lobby(players, seconds, wait)

    async def play(pairing: Pairing) -> Outcome:
        seated = [peers.get(name) for name in pairing.players]
        outcome = await play_framed(Backgammon(pairing, seated, seconds), seated, seconds)
        for offence in offences_in(pairing, outcome, ()):
            on_offence(offence)
        return outcome

    async with open_door(listening, lobby.greet) as door:
        peers = _by_unique_name(await lobby.fill())
        door.shut()
        schedule = kind(sorted(peers), seed)
        await conduct(schedule, play, schedule.most_at_once)
    return schedule


def result_of(schedule: Schedule) -> object:
    """The value that `bj-backgammon` prints."""
    if isinstance(schedule, Bracket):
        return next((name for name in schedule.winners() if name not in schedule.fillers), False)
    return [[row.name, row.wins, row.losses] for row in schedule.standings()]


def _by_unique_name(arrivals: list[tuple[str | None, Peer]]) -> dict[str, Peer]:
    """The first to give a name keeps it."""
    given = [name and name[:MAX_NAME_LENGTH] for name, _ in arrivals]
    names = Names(given)
    peers = {}
    for number, (name, (_, peer)) in enumerate(zip(given, arrivals, strict=True), start=1):
        if name is None or names.first_with(name) != number:
            name = names.make_unique(name or "unnamed")
        peers[name] = peer
    return peers
