"""A match as two values: the `Job` that goes to a worker, and the `Record` that comes back.

A record holds its long lists of numbers as zlib-compressed JSON. They are packed and unpacked in
pieces, since a game may have millions of moves.
"""

import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Protocol

import msgspec
from msgspec import Struct

from blackjack.config.settings import DecideBy, Entrant
from blackjack.dealer.timeouts import Timeouts
from blackjack.game.callbacks import Corrections
from blackjack.game.rules import Game
from blackjack.game.shoe import KeySorter, Shoe, sort_keys
from blackjack.game.table import Table
from blackjack.odds.decisions import Decisions
from blackjack.odds.estimates import Method, Skill
from blackjack.process.clock import TimeUsed
from blackjack.tournament.matches import Outcome, Pairing
from blackjack.tournament.seeds import derive_seed

_PIECE = 1 << 14  # bytes


class Job(Struct, frozen=True):
    """A match to play. `entrants` is in seat order, with None for a Filler."""

    pairing: Pairing
    entrants: tuple[Entrant | None, ...]
    game: Game
    timeouts: Timeouts
    decide_by: DecideBy = "chips"
    method: Method = Method.OWN_CHART
    learnt: Decisions = Decisions()
    """In a bench, the moves of the player's earlier games, by which this one is scored."""

    @property
    def is_solo(self) -> bool:
        """True for a game of a bench, whose one player starts again when it is broke."""
        return len(self.entrants) == 1

    @property
    def has_remote_seat(self) -> bool:
        return any(entrant and entrant.remote for entrant in self.entrants)


class SeatRecord(Struct, frozen=True, gc=False):
    """One seat's part of a record. Only `spent` differs when a match is played again."""

    skill: Skill
    decisions: Decisions
    packed_curve: bytes
    spent: TimeUsed
    corrections: Corrections = Corrections()

    def curve(self) -> tuple[tuple[int, int], ...]:
        """Return the seat's chips over the course of the game, as (round, chips)."""
        numbers = list(unpack_numbers(self.packed_curve))
        return tuple(zip(numbers[::2], numbers[1::2], strict=True))


class Record(Struct, frozen=True):
    """A finished match. With the game's settings, it can be replayed without the players."""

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
        """The number of matches to give it at once."""

    async def play(self, job: Job) -> Record: ...


def table_for(pairing: Pairing, game: Game, sort: KeySorter = sort_keys) -> Table:
    """Return the match's table before its first round, for play or for replay."""
    shoe = Shoe(game.decks, derive_seed(pairing.seed, "cards"), sort)
    return Table(game, len(pairing.players), shoe, stop_at_fault=True)


def restart_if_broke(job: Job, table: Table) -> bool:
    """Give a broke solo player fresh chips. The shoe stays, so that going broke never pays."""
    place = table.places[0]
    if not job.is_solo or place.broke_in is None or table.round == table.game.rounds:
        return False
    place.chips, place.playing, place.broke_in = table.game.chips, True, None
    return True


class Packer:
    """A compressor for a list of numbers that comes in parts. The result is one JSON list."""

    def __init__(self) -> None:
        self._compressor = zlib.compressobj(1)
        self._packed = bytearray(self._compressor.compress(b"["))
        self._separator = b""

    def add(self, numbers: list[int]) -> None:
        if numbers:
            text = self._separator + msgspec.json.encode(numbers)[1:-1]
            self._packed += self._compressor.compress(text)
            self._separator = b","

    def finish(self) -> bytes:
        return b"".join([self._packed, self._compressor.compress(b"]"), self._compressor.flush()])


def pack_curve(points: Iterable[tuple[int, int]]) -> bytes:
    return zlib.compress(msgspec.json.encode(list(chain.from_iterable(points))), 1)


def unpack_numbers(packed: bytes) -> Iterator[int]:
    """Yield the numbers in order. Raise ValueError for any damage, at the latest at the end."""
    text = b""  # an open bracket, and what is not yet read
    for piece in decompressed(packed):
        whole, comma, rest = (text + piece).rpartition(b",")
        if comma:
            yield from msgspec.json.decode(whole + b"]", type=list[int])
        text = b"[" + rest if comma else rest
    yield from msgspec.json.decode(text, type=list[int])


def decompressed(packed: bytes) -> Iterator[bytes]:
    """Yield the text in small pieces. Raise ValueError at the end if zlib's checksum differs."""
    decompressor = zlib.decompressobj()
    try:
        for start in range(0, len(packed), _PIECE):
            waiting = packed[start : start + _PIECE]
            while waiting and not decompressor.eof:
                yield decompressor.decompress(waiting, _PIECE)
                waiting = decompressor.unconsumed_tail
    except zlib.error as error:
        raise ValueError(str(error)) from None
    if not decompressor.eof:
        raise ValueError("the packed numbers are cut short")
