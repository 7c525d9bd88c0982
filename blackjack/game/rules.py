"""The rules that differ from game to game: the settings, and which moves are legal."""

from collections.abc import Iterable
from enum import IntEnum
from typing import Literal

from msgspec import Struct

from blackjack.text import listed

MAX_SEATS = 8
MAX_ROUNDS = 10_000_000
MIN_DECKS, MAX_DECKS = 2, 8

RuleSet = Literal["classic", "lab"]


class Move(IntEnum):
    """A player's move. The numbers are negative, so that a log can hold bets and moves together."""

    STAND = -1
    HIT = -2
    DOUBLE = -3
    SURRENDER = -4


# A member is slow to look up on its class, and these are used on every move.
STAND, HIT, DOUBLE, SURRENDER = Move.STAND, Move.HIT, Move.DOUBLE, Move.SURRENDER

_MOVES_OF = {"classic": (STAND, HIT), "lab": (STAND, HIT, DOUBLE, SURRENDER)}


class Game(Struct, frozen=True, kw_only=True):
    """The `[game]` table of players.toml. `lab` rules add double and surrender."""

    rounds: int = 1000
    decks: int = 6
    chips: int = 1000
    hit_on_21: bool = False
    rules: RuleSet = "classic"
    min_bet: int = 1
    max_bet: int | None = None

    @property
    def has_limits(self) -> bool:
        return self.min_bet > 1 or self.max_bet is not None

    def why_no_bet_is_legal(self) -> str:
        """Say how the limits and the chips contradict each other. Return "" if they do not."""
        least = f"the least bet is {self.min_bet:,}"
        if self.max_bet is not None and self.max_bet < self.min_bet:
            return f"{least}, but the largest bet is only {self.max_bet:,}"
        if self.chips < self.min_bet:
            return f"{least}, but players start with {self.chips:,}"
        return ""

    def nearest_bet(self, wanted: int, chips: int) -> int:
        """Return the legal bet that is nearest to `wanted`, for a player that is not broke."""
        return min(max(wanted, self.min_bet), self.max_bet or chips, chips)

    @property
    def moves(self) -> tuple[Move, ...]:
        """Every move that exists in this game. Any other word from a player is malformed."""
        return _MOVES_OF[self.rules]

    def legal_moves(self, total: int) -> tuple[Move, ...]:
        """Return the moves that are allowed on a hand of this total. STAND always is.

        Only this method decides that. The table, the seats, the odds and the messages all ask it.
        """
        if total < 21:
            return self.moves
        return (STAND, HIT) if self.hit_on_21 else (STAND,)

    @property
    def reshuffle_below(self) -> int:
        """The shoe is shuffled when a round leaves fewer cards than this."""
        return 20 if self.rules == "lab" else 52


LAB_GAME = Game(rules="lab", decks=4, chips=5000)


def move_names(moves: Iterable[Move], conjunction: str) -> str:
    """Name some moves for a message, as in `HIT or STAND`."""
    return listed(sorted(move.name for move in moves), conjunction)
