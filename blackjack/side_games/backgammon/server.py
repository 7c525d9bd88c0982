"""A backgammon tournament, from its lobby to its result."""

import socket
from collections.abc import Callable

from blackjack.execution.conductor import conduct
from blackjack.net.contest import play_contest
from blackjack.net.server import open_server
from blackjack.side_games.backgammon.game import Backgammon
from blackjack.side_games.backgammon.lobby import BackgammonLobby
from blackjack.text import quoted
from blackjack.tournament.bracket import Bracket
from blackjack.tournament.matches import Outcome, Pairing, offences_in
from blackjack.tournament.round_robin import RoundRobin
from blackjack.tournament.schedule import Schedule

MOVE_SECONDS = 5.0
DEFAULT_WAIT = 5.0

FORMATS: dict[str, type[Schedule]] = {"round robin": RoundRobin, "single elimination": Bracket}


async def hold_tournament(
    listening: socket.socket,
    kind: type[Schedule],
    players: int,
    seed: int,
    tell: Callable[[str], None] = lambda _: None,
    seconds: float = MOVE_SECONDS,
    wait: float = DEFAULT_WAIT,
) -> Schedule:
    """Wait for that many players, and return the schedule when it is played out.

    `tell` gets a sentence for each arrival and each disqualification.
    """
    lobby = BackgammonLobby(players, seconds, wait, tell)

    async def play(pairing: Pairing) -> Outcome:
        seated = [peers.get(name) for name in pairing.players]
        outcome = await play_contest(Backgammon(pairing, seated, seconds), seated, seconds)
        for offence in offences_in(pairing, outcome, ()):
            tell(f"{quoted(offence.name)} is disqualified: it {offence.fault.message}")
        return outcome

    async with open_server(listening, lobby.greet) as door:
        peers = await lobby.fill()
        door.shut()
        schedule = kind(sorted(peers), seed)
        await conduct(schedule, play, schedule.most_at_once)
    return schedule


def result_of(schedule: Schedule) -> object:
    """The value that `bj-backgammon` prints."""
    if isinstance(schedule, Bracket):
        return next((name for name in schedule.winners() if name not in schedule.fillers), False)
    return [[row.name, row.wins, row.losses] for row in schedule.standings()]
