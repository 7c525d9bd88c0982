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

FORMATS: dict[str, type[Schedule]] = {"round robin": RoundRobin, "single elimination": Bracket}


def _read_name(reply: Any) -> str | None:
    name = only(reply, "name")
    return name if isinstance(name, str) else None


_NAME = Due('{"name": "..."}', _read_name)


async def hold_tournament(
    listening: socket.socket,
    kind: type[Schedule],
    players: int,
    seed: int,
    on_offence: Callable[[Offence], None] = lambda _: None,
    seconds: float = MOVE_SECONDS,
) -> Schedule:
    """Wait for that many players, and return the schedule when it is played out."""
    arrivals: list[tuple[str | None, Peer]] = []
    full = anyio.Event()

    async def greet(peer: Peer) -> bool:
        """A place is taken only once the question is settled, so silence keeps nobody waiting."""
        name = await peer.request("name", _NAME, seconds)
        if full.is_set():
            return False
        arrivals.append((name, peer))
        if len(arrivals) == players:
            full.set()
        return True

    async def play(pairing: Pairing) -> Outcome:
        seated = [peers.get(name) for name in pairing.players]
        outcome = await play_framed(Backgammon(pairing, seated, seconds), seated, seconds)
        for offence in offences_in(pairing, outcome, ()):
            on_offence(offence)
        return outcome

    async with open_door(listening, greet) as door:
        await full.wait()
        door.shut()
        peers = _by_unique_name(arrivals)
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
