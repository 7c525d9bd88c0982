"""A backgammon client that plays legal turns at random."""

from random import Random
from typing import Any

from blackjack.net.client import StrangeRequest
from blackjack.side_games.backgammon.notation import COLOURS, read_board, write_turn
from blackjack.side_games.backgammon.rules import random_turn


class RandomPlayer:
    def __init__(self, name: str, seed: int | None = None) -> None:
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
        raise StrangeRequest
