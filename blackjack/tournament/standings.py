"""Ranks, from wins and offences."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec import Struct

from blackjack.tournament.matches import Offence


class Standing(Struct, frozen=True):
    rank: int
    name: str
    wins: int
    losses: int
    filler: bool
    disqualified: bool
    offences: tuple[Offence, ...]


def rank(
    names: Sequence[str],
    wins: Mapping[str, int],
    losses: Mapping[str, int],
    offences: Iterable[Offence],
    fillers: Collection[str] = (),
) -> list[Standing]:
    """Most wins first and the disqualified last. Equal records share a rank, in name order."""
    offences_of: defaultdict[str, list[Offence]] = defaultdict(list)
    for offence in sorted(offences, key=lambda offence: offence.match):
        offences_of[offence.name].append(offence)
    records = {
        name: (any(offence.disqualifies for offence in offences_of[name]), -wins.get(name, 0))
        for name in names
    }
    first_with: dict[tuple[bool, int], int] = {}
    ordered = sorted(names, key=lambda name: (records[name], name in fillers, name))
    return [
        Standing(
            rank=first_with.setdefault(records[name], position),
            name=name,
            wins=wins.get(name, 0),
            losses=losses.get(name, 0),
            filler=name in fillers,
            disqualified=records[name][0],
            offences=tuple(offences_of[name]),
        )
        for position, name in enumerate(ordered, start=1)
    ]
