"""One game of backgammon from both ends: the server that runs it, and a client that plays."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from random import Random
from typing import Any

import anyio.lowlevel

from blackjack.faults import FaultKind
from blackjack.net.client import UnknownRequest
from blackjack.net.peer import Expected, Peer
from blackjack.side_games.backgammon.notation import (
    COLOURS,
    read_board,
    read_turn,
    write_board,
    write_turn,
)
from blackjack.side_games.backgammon.rules import (
    START,
    Dice,
    Turn,
    legal_turns,
    random_turn,
    why_illegal,
)
from blackjack.tournament.matches import DecidedBy, Outcome, Pairing, lost_by_fault
from blackjack.tournament.seeds import derive_seed


def rolls(random: Random) -> Iterator[tuple[int, Dice]]:
    """Yield each turn's seat and dice. At first each side throws one die, and the higher starts."""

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
    """One game, as a `Contest`. The first seat is black, and a seat without a peer is a Filler."""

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
            if any(peer and peer.pending_fault for peer in self._peers):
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
        expected = Expected('{"turn": [[from, to], ...]}', partial(read_turn, colour=colour))
        turn = await peer.request(request, expected, self._seconds)
        if turn is not None and (reason := why_illegal(self._position, dice, turn)):
            played = json.dumps(write_turn(turn[: len(dice) + 1], colour))
            action = f"played {played} as {colour} with dice {list(dice)}"
            legal = json.dumps(write_turn(next(legal_turns(self._position, dice)), colour))
            detail = f": {reason}. The board was {json.dumps(board)}. One legal turn was {legal}"
            peer.blame(FaultKind.ILLEGAL, action, detail)
            return None
        return turn


class RandomPlayer:
    """The client of `bj-backgammon player`, which plays legal turns at random."""

    def __init__(self, name: str, seed: int | None) -> None:
        self.in_game = False
        self._name = name
        self._random = Random(seed)
        self._colour = COLOURS[0]

    async def answer(self, request: str, content: Any) -> object:
        match request, content:
            case "name", None:
                return {"name": self._name}
            case "start-game", [colour, _] if colour in COLOURS:
                self._colour, self.in_game = colour, True
                return "okay"
            case "take-turn", [board, [_, _] | [_, _, _, _] as dice]:
                position = read_board(board, self._colour)
                if position and all(type(die) is int and 1 <= die <= 6 for die in dice):
                    turn = random_turn(position, tuple(dice), self._random)
                    return {"turn": write_turn(turn, self._colour)}
            case "end-game", [_, _]:
                self.in_game = False
                return "okay"
        raise UnknownRequest
