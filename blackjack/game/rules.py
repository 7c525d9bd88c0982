"""The settings that make one game differ from another."""

from enum import IntEnum
from typing import Literal

from msgspec import Struct

MAX_SEATS = 8
MAX_ROUNDS = 10_000_000
MIN_DECKS, MAX_DECKS = 2, 8

RuleSet = Literal["classic", "lab"]


class Move(IntEnum):
    """Negative, so that bets and moves can share one list."""

    STAND = -1
    HIT = -2
    DOUBLE = -3
    SURRENDER = -4


# A member is slow to look up on its class, and these are used on every move.
STAND, HIT, DOUBLE, SURRENDER = Move.STAND, Move.HIT, Move.DOUBLE, Move.SURRENDER


class Game(Struct, frozen=True, kw_only=True):
    """The `[game]` table of players.toml. `lab` rules add double and surrender."""

    rounds: int = 1000
    decks: int = 6
    chips: int = 1000
    hit_on_21: bool = False
    rules: RuleSet = "classic"

    @property
    def reshuffle_below(self) -> int:
        return 20 if self.rules == "lab" else 52


LAB_GAME = Game(rules="lab", decks=4, chips=5000)
