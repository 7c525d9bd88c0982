"""The standings: each entrant's rank, from its wins and faults."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeVar

from msgspec import Struct

from blackjack.tournament.matches import Offence

_Who = TypeVar("_Who")


class Standing(Struct, frozen=True):
    rank: int
    name: str
    wins: int
    losses: int
    filler: bool
    disqualified: bool
    offences: tuple[Offence, ...]


def shared_ranks(records: Mapping[_Who, tuple[float, ...]]) -> dict[_Who, int]:
    """Rank the records, lowest first. Equal ones share a rank and the next is skipped: 1, 1, 3."""
    ordered = sorted(records.values())
    return {who: 1 + bisect_left(ordered, record) for who, record in records.items()}


def offences_by_name(offences: Iterable[Offence]) -> defaultdict[str, list[Offence]]:
    """Group the offences by entrant, each in the order of its matches."""
    by_name = defaultdict(list)
    for offence in sorted(offences, key=lambda offence: offence.match):
        by_name[offence.name].append(offence)
    return by_name


def rank(
    names: Sequence[str],
    wins: Mapping[str, int],
    losses: Mapping[str, int],
    offences: Iterable[Offence],
    fillers: Collection[str] = (),
    scores: Mapping[str, float] | None = None,
) -> list[Standing]:
    """Rank by `scores` or else by wins, with the disqualified last. Ties go in name order."""
    offences_of, scores = offences_by_name(offences), scores or wins
    records = {
        name: (any(offence.disqualifies for offence in offences_of[name]), -scores.get(name, 0))
        for name in names
    }
    ranks = shared_ranks(records)
    ordered = sorted(names, key=lambda name: (records[name], name in fillers, name))
    return [
        Standing(
            rank=ranks[name],
            name=name,
            wins=wins.get(name, 0),
            losses=losses.get(name, 0),
            filler=name in fillers,
            disqualified=records[name][0],
            offences=tuple(offences_of[name]),
        )
        for name in ordered
    ]
