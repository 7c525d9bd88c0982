"""A match is a value in and a value out. That is all that a worker or a cluster needs."""

import zlib
from collections.abc import Iterable
from itertools import chain
from typing import Protocol

import msgspec
from msgspec import Struct

from blackjack.dealer.timeouts import Timeouts
from blackjack.game.corrections import Corrections
from blackjack.game.rules import Game
from blackjack.game.shoe import KeySorter, Shoe, sort_keys
from blackjack.game.table import Table
from blackjack.odds.decisions import Decisions
from blackjack.odds.summary import Skill
from blackjack.runs.packing import unpack_numbers
from blackjack.runs.settings import DecideBy, Entrant
from blackjack.tournament.matches import Outcome, Pairing
from blackjack.tournament.seeds import derive_seed
from blackjack.transport.spent import Spent


class Job(Struct, frozen=True):
    """`entrants` is in seat order, with None for a Filler."""

    pairing: Pairing
    entrants: tuple[Entrant | None, ...]
    game: Game
    timeouts: Timeouts
    decide_by: DecideBy = "chips"

    @property
    def is_solo(self) -> bool:
        """Whether it is a game of `bench`, whose one player starts again when it is broke."""
        return len(self.entrants) == 1

    @property
    def has_remote_seat(self) -> bool:
        return any(entrant and entrant.remote for entrant in self.entrants)


class SeatRecord(Struct, frozen=True, gc=False):
    """How one seat played. `spent` alone varies between two plays of a match."""

    skill: Skill
    decisions: Decisions
    packed_curve: bytes
    spent: Spent
    corrections: Corrections = Corrections()

    def curve(self) -> tuple[tuple[int, int], ...]:
        """Its chips as the game went on, as (round, chips)."""
        numbers = list(unpack_numbers(self.packed_curve))
        return tuple(zip(numbers[::2], numbers[1::2], strict=True))


class Record(Struct, frozen=True):
    """A finished match. With the game's settings, it replays without the players."""

    pairing: Pairing
    outcome: Outcome
    seats: tuple[SeatRecord, ...]
    moves: bytes
    restarts: int = 0

    @property
    def hands(self) -> int:
        return sum(seat.skill.hands for seat in self.seats)

    def answers(self) -> list[int]:
        return list(unpack_numbers(self.moves))


class Executor(Protocol):
    """A place where matches are played."""

    @property
    def tables(self) -> int:
        """How many to give it at once."""

    async def play(self, job: Job) -> Record: ...


def pack_curve(points: Iterable[tuple[int, int]]) -> bytes:
    return zlib.compress(msgspec.json.encode(list(chain.from_iterable(points))), 1)


def table_for(pairing: Pairing, game: Game, sort: KeySorter = sort_keys) -> Table:
    """The match's table before its first round, for play and for replay alike."""
    shoe = Shoe(game.decks, derive_seed(pairing.seed, "cards"), sort)
    return Table(game, len(pairing.players), shoe, stop_at_fault=True)


def restart_if_broke(job: Job, table: Table) -> bool:
    """Give a broke solo player fresh chips. The shoe stays, so that going broke never pays."""
    place = table.places[0]
    if not job.is_solo or place.broke_in is None or table.round == table.game.rounds:
        return False
    place.chips, place.playing, place.broke_in = table.game.chips, True, None
    return True
