"""Plays a game of any kind between the `start-game` and `end-game` messages."""

from collections.abc import Sequence
from typing import Protocol

import msgspec

from blackjack.net.peer import OKAY, Peer
from blackjack.process.event_loop import task_group
from blackjack.tournament.matches import Outcome, lost_by_fault


class Contest(Protocol):
    """One game with remote players, such as blackjack or backgammon."""

    def opening(self, seat: int) -> object:
        """Return the content of `start-game` for that seat."""

    async def play(self) -> Outcome:
        """Play the game. A peer that has a pending fault from the start must lose by it."""

    def closing(self, seat: int, outcome: Outcome) -> object:
        """Return the state to send to that seat in `end-game`, for the outcome so far."""


async def play_contest(contest: Contest, peers: Sequence[Peer | None], seconds: float) -> Outcome:
    """Send `start-game`, play, and send `end-game`, to the winner first.

    `peers` is in seat order, with None for a player that is not remote. `seconds` is the time
    limit for the replies to these two messages.
    """
    async with task_group() as tasks:
        for seat, peer in enumerate(peers):
            if peer:
                tasks.start_soon(_start, peer, contest.opening(seat), seconds)
    outcome = await contest.play()
    winner_first = sorted(range(len(peers)), key=lambda seat: seat != outcome.winner)
    for seat in winner_first:
        if peer := peers[seat]:
            outcome = await _end(peer, seat, contest.closing(seat, outcome), outcome, seconds)
    return outcome


async def _start(peer: Peer, opening: object, seconds: float) -> None:
    peer.in_game = True
    if not peer.pending_fault:
        peer.forget_transcript()
    await peer.request({"start-game": opening}, OKAY, seconds)


async def _end(peer: Peer, seat: int, state: object, outcome: Outcome, seconds: float) -> Outcome:
    """Send `end-game`. A second fault of one seat stays pending, and counts in its next match."""
    if outcome.faults[seat]:
        peer.clear_fault()
    answered = await peer.request({"end-game": [state, outcome.winner == seat]}, OKAY, seconds)
    peer.in_game = False
    if answered or outcome.faults[seat]:
        return outcome
    faults = list(outcome.faults)
    faults[seat] = peer.fault(max(outcome.rounds, 1), "at the end of the game")
    peer.clear_fault()
    lost = lost_by_fault(faults)
    return msgspec.structs.replace(
        outcome, winner=lost.winner, decided_by=lost.decided_by, faults=lost.faults
    )
