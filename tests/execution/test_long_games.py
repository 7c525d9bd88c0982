"""A long game is recorded and replayed in parts, in flat memory and with the same results."""

import json
import random
import tracemalloc
import zlib
from collections import deque

import anyio
import pytest
from msgspec.structs import replace

from blackjack.dealer.timeouts import Timeouts
from blackjack.execution import jobs, match
from blackjack.execution.jobs import Job
from blackjack.execution.match import Match
from blackjack.game.rules import Game
from blackjack.odds import scoring
from blackjack.runs.replay import StoredMatch
from blackjack.tournament.matches import Pairing, Verdict


def fillers(game, seats):
    return Job(Pairing(1, 1, ("a", "b")[:seats], 5), (None,) * seats, game, Timeouts())


def record_of(job):
    return anyio.run(Match(job).play)


def peak_of(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("hands", [1, 300])
@pytest.mark.parametrize(
    "job",
    [
        fillers(Game(rounds=1500, chips=10**6), 2),
        fillers(Game(rounds=1500, chips=10**30, rules="lab", decks=2), 2),
        fillers(Game(rounds=1500, chips=60), 2),
        fillers(Game(rounds=1500, chips=20), 1),
    ],
    ids=["classic", "lab", "broke", "restarts"],
)
def test_a_record_is_the_same_in_parts_as_whole(job, hands, monkeypatch):
    monkeypatch.setattr(match, "HANDS_AT_ONCE", 10**9)
    whole = record_of(job)
    monkeypatch.setattr(match, "HANDS_AT_ONCE", hands)
    in_parts = record_of(job)
    assert replace(in_parts, moves=b"") == replace(whole, moves=b"")
    assert zlib.decompress(in_parts.moves) == zlib.decompress(whole.moves)


def test_memory_grows_only_as_the_record_does(monkeypatch):
    """Whole logs took 300 bytes a round to play, and 150 to replay."""
    monkeypatch.setattr(match, "HANDS_AT_ONCE", 500)
    monkeypatch.setattr(jobs, "_PIECE", 1000)
    monkeypatch.setattr(scoring, "FIRST_LESSON", 10**9)  # a few charts are kept, of 1 MB each

    def peaks(rounds):
        job = fillers(Game(rounds=rounds, chips=10**9), 2)
        record, playing = peak_of(lambda: record_of(job))
        assert record.hands == 2 * rounds
        stored = StoredMatch(job, record, Verdict(1, 1, ("a", "b"), None, None))
        (last,), replaying = peak_of(lambda: deque(stored.rounds(), maxlen=1))
        assert last.number == rounds
        return playing, replaying

    peaks(10)  # the tables of values are made once
    for short, long in zip(peaks(1000), peaks(5000), strict=True):
        assert (long - short) / 4000 < 25


@pytest.mark.parametrize("piece", [1, 7, 1 << 14])
@pytest.mark.parametrize("parts", [[], [[]], [[5]], [[1] * 9000, [], [-2, 10**60, 0]]])
def test_packed_numbers_are_plain_compressed_json(parts, piece, monkeypatch):
    monkeypatch.setattr(jobs, "_PIECE", piece)
    packer = jobs.Packer()
    for part in parts:
        packer.add(part)
    packed, numbers = packer.finish(), [number for part in parts for number in part]
    assert json.loads(zlib.decompress(packed)) == numbers
    assert list(jobs.unpack_numbers(packed)) == numbers


def test_packed_numbers_that_are_cut_short_are_refused():
    packed = zlib.compress(json.dumps(random.Random(1).choices(range(9), k=50)).encode())
    for length in range(len(packed)):
        with pytest.raises(ValueError):
            list(jobs.unpack_numbers(packed[:length]))
