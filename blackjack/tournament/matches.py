"""A match as a schedule sees it: the pairing handed out, the outcome taken in, the verdict."""

from collections.abc import Collection, Iterator, Sequence
from enum import StrEnum

from msgspec import Struct

from blackjack.faults import Fault, FaultKind
from blackjack.tournament.seeds import coin, derive_seed


class DecidedBy(StrEnum):
    CHIPS = "chips"
    EDGE = "edge"
    SURVIVAL = "survival"
    PLAY = "play"  # in a game that has a winner by its own rules
    COIN = "coin"
    FAULT = "fault"
    FORFEIT = "forfeit"
    AWARDED = "awarded"
    WALKOVER = "walkover"
    FILLERS = "fillers"

    @property
    def phrase(self) -> str:
        """It reads on from "wins"."""
        return _PHRASES[self]


_PHRASES = {
    DecidedBy.CHIPS: "on chips",
    DecidedBy.EDGE: "on edge",
    DecidedBy.SURVIVAL: "by lasting longer",
    DecidedBy.PLAY: "in play",
    DecidedBy.COIN: "on a coin toss",
    DecidedBy.FAULT: "by a fault",
    DecidedBy.FORFEIT: "by forfeit",
    DecidedBy.AWARDED: "by a later disqualification",
    DecidedBy.WALKOVER: "by a walkover",
    DecidedBy.FILLERS: "on a coin toss",
}


class Pairing(Struct, frozen=True, gc=False):
    """A match to play. `players` is in seat order, and all its chance comes from `seed`."""

    id: int
    stage: int
    players: tuple[str, ...]
    seed: int


def pair(run_seed: int, kind: str, match_id: int, stage: int, names: Sequence[str]) -> Pairing:
    """The seed and the seats depend on the names alone, so a late entry changes neither."""
    ordered = sorted(names)
    seed = derive_seed(run_seed, kind, *ordered)
    if coin(seed, "seats"):
        ordered.reverse()
    return Pairing(match_id, stage, tuple(ordered), seed)


class Outcome(Struct, frozen=True, gc=False):
    """What happened at the table. `winner` is a seat; `faults` and `scores` are by seat."""

    winner: int | None
    decided_by: DecidedBy
    faults: tuple[Fault | None, ...] = (None, None)
    rounds: int = 0
    scores: tuple[int, ...] | None = None


def lost_by_fault(
    faults: Sequence[Fault | None], rounds: int = 0, scores: tuple[int, ...] | None = None
) -> Outcome:
    """The outcome of a match with a fault in it: whoever has none wins."""
    winner = next((seat for seat, fault in enumerate(faults) if fault is None), None)
    return Outcome(winner, DecidedBy.FAULT, tuple(faults), rounds, scores)


class Offence(Struct, frozen=True):
    """A fault, with who made it and where."""

    name: str
    match: int
    fault: Fault
    disqualifies: bool


def offences_in(
    pairing: Pairing, outcome: Outcome, forgive: Collection[FaultKind]
) -> Iterator[Offence]:
    for name, fault in zip(pairing.players, outcome.faults, strict=True):
        if fault is not None:
            forgiven = fault.forgivable and fault.kind in forgive
            yield Offence(name, pairing.id, fault, disqualifies=not forgiven)


class Verdict(Struct, frozen=True, gc=False):
    """Who is credited with a match as things stand.

    `decided_by` is None while it is still open, and `outcome` if it was not played. A bracket's
    place that is empty, or not filled yet, is None in `players`.
    """

    id: int
    stage: int
    players: tuple[str | None, ...]
    winner: str | None
    decided_by: DecidedBy | None
    outcome: Outcome | None = None
