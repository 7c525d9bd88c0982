"""A match is a value in and a value out. That is all that a worker or a cluster needs."""

import zlib
from typing import Protocol

import msgspec
from msgspec import Struct

from blackjack.dealer.timeouts import Timeouts
from blackjack.game.rules import Game
from blackjack.game.shoe import Shoe
from blackjack.game.table import Table
from blackjack.runs.settings import Entrant
from blackjack.tournament.matches import Outcome, Pairing
from blackjack.tournament.seeds import derive_seed


class Job(Struct, frozen=True):
    """`entrants` is in seat order, with None for a Filler."""

    pairing: Pairing
    entrants: tuple[Entrant | None, ...]
    game: Game
    timeouts: Timeouts


class Record(Struct, frozen=True):
    """A finished match. With the game's settings, it replays without the players."""

    pairing: Pairing
    outcome: Outcome
    hands: int
    moves: bytes

    def answers(self) -> list[int]:
        return msgspec.json.decode(zlib.decompress(self.moves), type=list[int])


class Executor(Protocol):
    """A place where matches are played."""

    @property
    def tables(self) -> int:
        """How many to give it at once."""

    async def play(self, job: Job) -> Record: ...


def pack_moves(answers: list[int]) -> bytes:
    return zlib.compress(msgspec.json.encode(answers), 1)


def table_for(pairing: Pairing, game: Game) -> Table:
    """The match's table before its first round, for play and for replay alike."""
    shoe = Shoe(game.decks, derive_seed(pairing.seed, "cards"))
    return Table(game, len(pairing.players), shoe, stop_at_fault=True)
