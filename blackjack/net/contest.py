"""What surrounds a game of any kind between remote players: `start-game` and `end-game`."""

from collections.abc import Sequence
from typing import Protocol

import msgspec

from blackjack.net.peer import OKAY, Peer
from blackjack.process.event_loop import task_group
from blackjack.tournament.matches import Outcome, lost_by_fault


class Contest(Protocol):
    """One game, as the frame sees it."""

    def opening(self, seat: int) -> object:
        """What `start-game` tells that seat."""

    async def play(self) -> Outcome:
        """A peer that is in trouble from the start must lose by its fault."""

    def closing(self, seat: int, outcome: Outcome) -> object:
        """The state that `end-game` tells that seat, given the outcome as it now stands."""


async def play_contest(contest: Contest, peers: Sequence[Peer | None], seconds: float) -> Outcome:
    """`peers` is by seat, with None for a player that needs no telling.

    `seconds` is the time for each reply of the frame's own.
    """
    async with task_group() as greetings:
        for seat, peer in enumerate(peers):
            if peer:
                greetings.start_soon(_start, peer, contest.opening(seat), seconds)
    outcome = await contest.play()
    winner_first = sorted(range(len(peers)), key=lambda seat: seat != outcome.winner)
    for seat in winner_first:
        if peer := peers[seat]:
            outcome = await _end(peer, seat, contest.closing(seat, outcome), outcome, seconds)
    return outcome


async def _start(peer: Peer, opening: object, seconds: float) -> None:
    peer.in_game = True
    if not peer.trouble:
        peer.forget_transcript()
    await peer.request({"start-game": opening}, OKAY, seconds)


async def _end(peer: Peer, seat: int, state: object, outcome: Outcome, seconds: float) -> Outcome:
    """A match counts one fault for each seat. Any more is left standing, for its next match."""
    if outcome.faults[seat]:
        peer.pardon()
    answered = await peer.request({"end-game": [state, outcome.winner == seat]}, OKAY, seconds)
    peer.in_game = False
    if answered or outcome.faults[seat]:
        return outcome
    faults = list(outcome.faults)
    faults[seat] = peer.fault(max(outcome.rounds, 1), "at the end of the game")
    peer.pardon()
    lost = lost_by_fault(faults)
    return msgspec.structs.replace(
        outcome, winner=lost.winner, decided_by=lost.decided_by, faults=lost.faults
    )
