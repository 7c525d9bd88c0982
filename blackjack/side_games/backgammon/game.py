"""One game of backgammon, between remote players or against a Filler."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from random import Random

import anyio.lowlevel

from blackjack.faults import FaultKind
from blackjack.net.peer import Due, Peer
from blackjack.side_games.backgammon.notation import COLOURS, read_turn, write_board, write_turn
from blackjack.side_games.backgammon.rules import (
    START,
    Dice,
    Turn,
    foul_in,
    legal_turns,
    random_turn,
)
from blackjack.tournament.matches import DecidedBy, Outcome, Pairing, lost_by_fault
from blackjack.tournament.seeds import derive_seed


def rolls(random: Random) -> Iterator[tuple[int, Dice]]:
    """Whose turn it is, and the dice. The first are one for each side, and the higher starts."""

    def roll() -> Dice:
        dice = (1 + int(6 * random.random()), 1 + int(6 * random.random()))
        return dice * 2 if dice[0] == dice[1] else dice

    while len(dice := roll()) > 2:
        pass
    seat = int(dice[1] > dice[0])
    while True:
        yield seat, dice
        seat, dice = 1 - seat, roll()


class Backgammon:
    """A `Contest`. The first seat is black, and a seat without a peer is a Filler."""

    def __init__(self, pairing: Pairing, peers: Sequence[Peer | None], seconds: float) -> None:
        self._pairing = pairing
        self._peers = peers
        self._seconds = seconds
        self._filler = Random(derive_seed(pairing.seed, "filler"))
        self._position = START
        self._seat = 0  # of the position's mover
        self._turns = 0

    def opening(self, seat: int) -> object:
        return [COLOURS[seat], self._pairing.players[1 - seat]]

    def closing(self, seat: int, outcome: Outcome) -> object:
        return write_board(self._position, COLOURS[self._seat])

    async def play(self) -> Outcome:
        for seat, dice in rolls(Random(derive_seed(self._pairing.seed, "dice"))):
            if seat != self._seat:
                self._seat, self._position = seat, self._position.turned()
            if any(peer and peer.trouble for peer in self._peers):
                break
            if (turn := await self._take_turn(dice)) is None:
                break
            self._position = self._position.after(*turn)
            self._turns += 1
            if self._position.is_won:
                return Outcome(seat, DecidedBy.PLAY, rounds=self._turns)
        number = self._turns + 1
        faults = [peer.fault(number, f"in turn {number}") if peer else None for peer in self._peers]
        return lost_by_fault(faults, self._turns)

    async def _take_turn(self, dice: Dice) -> Turn | None:
        peer, colour = self._peers[self._seat], COLOURS[self._seat]
        if peer is None:
            await anyio.lowlevel.checkpoint()
            return random_turn(self._position, dice, self._filler)
        board = write_board(self._position, colour)
        request = {"take-turn": [board, dice]}
        due = Due('{"turn": [[from, to], ...]}', partial(read_turn, colour=colour))
        turn = await peer.request(request, due, self._seconds)
        if turn is not None and (foul := foul_in(self._position, dice, turn)):
            played = json.dumps(write_turn(turn[: len(dice) + 1], colour))
            deed = f"played {played} as {colour} with dice {list(dice)}"
            legal = json.dumps(write_turn(next(legal_turns(self._position, dice)), colour))
            detail = f": {foul}. The board was {json.dumps(board)}. One legal turn was {legal}"
            peer.blame(FaultKind.ILLEGAL, deed, detail)
            return None
        return turn
