"""A backgammon tournament, from its lobby to its result."""

import socket
from collections.abc import Callable
from typing import Any

import anyio

from blackjack.config.names import MAX_NAME_LENGTH, normal_name
from blackjack.execution.play_schedule import play_schedule
from blackjack.net.contest import play_contest
from blackjack.net.peer import Expected, Peer, only
from blackjack.net.server import open_server
from blackjack.side_games.backgammon.game import Backgammon
from blackjack.text import UniqueNames, quoted
from blackjack.tournament.elimination import Bracket
from blackjack.tournament.matches import Outcome, Pairing, offences_in
from blackjack.tournament.round_robin import RoundRobin
from blackjack.tournament.schedule import Schedule

REPLY_SECONDS = 5.0
DEFAULT_WAIT = 5.0


def standings_of(schedule: Schedule) -> object:
    return [[row.name, row.wins, row.losses] for row in schedule.standings()]


def winner_of(schedule: Schedule) -> object:
    return next((name for name in schedule.winners() if name not in schedule.fillers), False)


FORMATS: dict[str, tuple[type[Schedule], Callable[[Schedule], object]]] = {
    "round robin": (RoundRobin, standings_of),
    "single elimination": (Bracket, winner_of),
}
"""For each `type`, its schedule and the result that `bj-backgammon` prints."""


async def hold_tournament(
    listening: socket.socket,
    kind: type[Schedule],
    players: int,
    seed: int,
    wait: float,
    report: Callable[[str], None],
) -> Schedule:
    """Wait for that many players, play every match, and return the finished schedule.

    `report` gets a sentence for each arrival and each disqualification.
    """
    lobby = _Lobby(players, wait, report)

    async def play(pairing: Pairing) -> Outcome:
        seated = [peers.get(name) for name in pairing.players]
        game = Backgammon(pairing, seated, REPLY_SECONDS)
        outcome = await play_contest(game, seated, REPLY_SECONDS)
        for offence in offences_in(pairing, outcome, ()):
            report(f"{quoted(offence.name)} is disqualified: it {offence.fault.message}")
        return outcome

    async with open_server(listening, lobby.greet) as server:
        peers = await lobby.fill()
        server.stop_accepting()
        schedule = kind(sorted(peers), seed)
        await play_schedule(schedule, play, schedule.most_at_once)
    return schedule


class _Lobby:
    """A lobby in which the first to arrive take the places, under names that they choose.

    A connection that gives no name may be a broken entrant or a port scanner. So it gets a place
    only if nobody with a name comes to take it within `wait` seconds.
    """

    def __init__(self, places: int, wait: float, report: Callable[[str], None]) -> None:
        self._report = report
        self._places = places
        self._wait = wait
        self._named: list[tuple[str, Peer]] = []
        self._nameless: list[Peer] = []
        self._open = anyio.CancelScope()

    async def greet(self, peer: Peer) -> bool:
        name = await peer.request("name", Expected('{"name": "..."}', _read_name), REPLY_SECONDS)
        if self._open.cancel_called:
            return False
        if name is not None:
            self._named.append((name, peer))
            self._report(f"{quoted(name)} joined ({len(self._named):,} of {self._places:,})")
        elif self._vacancies > len(self._nameless):
            self._nameless.append(peer)
            assert peer.pending_fault
            failure = peer.pending_fault.action + peer.pending_fault.detail
            self._report(f"A connection {failure}. A player with a name can take its place")
        else:
            return False  # the deadline stays, so that many such connections cannot extend it
        if not self._vacancies:
            self._open.cancel()
        elif self._vacancies <= len(self._nameless):
            self._open.deadline = anyio.current_time() + self._wait
        return True

    async def fill(self) -> dict[str, Peer]:
        with self._open:
            await anyio.sleep_forever()
        nameless = [(None, peer) for peer in self._nameless[: self._vacancies]]
        return _by_unique_name([*self._named, *nameless])

    @property
    def _vacancies(self) -> int:
        return self._places - len(self._named)


def _by_unique_name(arrivals: list[tuple[str | None, Peer]]) -> dict[str, Peer]:
    """Give each peer a unique name. The first to give a name keeps it."""
    given = [name and name[:MAX_NAME_LENGTH] for name, _ in arrivals]
    names = UniqueNames(key=normal_name)
    kept = [name if name is not None and names.claim(name) else None for name in given]
    return {
        names.new(name or "unnamed") if own is None else own: peer
        for own, name, (_, peer) in zip(kept, given, arrivals, strict=True)
    }


def _read_name(reply: Any) -> str | None:
    name = only(reply, "name")
    return name if isinstance(name, str) else None
