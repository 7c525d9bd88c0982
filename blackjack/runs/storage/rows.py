"""Turns a record into a row of a run's database and back, and detects a damaged row.

A row's JSON ends in a checksum of itself and the moves. A row of release 0.1 has none, and is
checked as far as its own contents allow.
"""

import zlib
from collections import deque

import msgspec
from msgspec.structs import replace

from blackjack.config.settings import Settings
from blackjack.execution.jobs import Record, decompressed
from blackjack.game.rules import Game
from blackjack.process.suspected_limits import CONFINEMENT
from blackjack.tournament.matches import DecidedBy

_CHECKSUM = ',"checksum":'  # JSON escapes quotes, so this text cannot occur inside a string


def text_of(record: Record) -> str:
    """Return the JSON for the `record` column. The moves go beside it."""
    fields = msgspec.json.encode(replace(record, moves=b"")).decode().removesuffix("}")
    return fields + _CHECKSUM + _ending(fields, record.moves)


def record_in(settings: Settings, match_id: int, text: bytes, moves: bytes) -> Record | None:
    """Return a row's record, or None if the row is damaged."""
    try:
        record = replace(msgspec.json.decode(text, type=Record), moves=moves)
        fields, has_checksum, ending = text.decode().rpartition(_CHECKSUM)
        if has_checksum:
            is_whole = ending == _ending(fields, moves)
        else:
            is_whole = _is_consistent(record, settings.game)
            record = _migrated(record)
    except (msgspec.DecodeError, ValueError, TypeError, zlib.error):
        return None
    return record if is_whole and _has_its_place(record, match_id, settings) else None


def _migrated(record: Record) -> Record:
    """Fill in `Fault.limit`, which release 0.1 stored only as these fixed words in the message."""
    faults = tuple(
        replace(fault, limit=CONFINEMENT.name)
        if fault and "Perhaps confinement stopped it" in fault.message
        else fault
        for fault in record.outcome.faults
    )
    return replace(record, outcome=replace(record.outcome, faults=faults))


def _ending(fields: str, moves: bytes) -> str:
    return f"{zlib.crc32(moves, zlib.crc32(fields.encode()))}}}"


def _is_consistent(record: Record, game: Game) -> bool:
    """Check that the figures agree. Unpacking the packed fields raises if they are damaged."""
    deque(decompressed(record.moves), maxlen=0)
    for seat in record.seats:
        zlib.decompress(seat.packed_curve)
        if not (seat.decisions.are_legal(game.rule_set) and seat.skill.is_possible):
            return False
    outcome, seats = record.outcome, range(len(record.pairing.players))
    scores = outcome.scores or ()
    if outcome.decided_by is DecidedBy.CHIPS and outcome.winner != scores.index(max(scores)):
        return False
    sizes = {len(seats), len(record.seats), len(outcome.faults), len(scores)}
    return len(sizes) == 1 and outcome.winner in (None, *seats)


def _has_its_place(record: Record, match_id: int, settings: Settings) -> bool:
    """Check a match's number. A tournament's schedule checks the rest, but a bench's does not."""
    pairing = record.pairing
    if settings.bench:
        games_before, index = divmod(match_id - 1, len(settings.entrants))
        if (pairing.stage, pairing.players) != (games_before + 1, (settings.entrants[index].name,)):
            return False
    return pairing.id == match_id
