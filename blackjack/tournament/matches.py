"""A match as a schedule sees it: its pairing, its outcome, and the verdict on who won."""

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
        """The words that follow "wins" in a report."""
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
    """A match to play. `players` is in seat order, and all random choices follow from `seed`."""

    id: int
    stage: int
    players: tuple[str, ...]
    seed: int


def pair(run_seed: int, kind: str, match_id: int, stage: int, names: Sequence[str]) -> Pairing:
    """Make a pairing. Its seed and seats follow from the names, so a late entry changes neither."""
    ordered = sorted(names)
    seed = derive_seed(run_seed, kind, *ordered)
    if coin(seed, "seats"):
        ordered.reverse()
    return Pairing(match_id, stage, tuple(ordered), seed)


class Outcome(Struct, frozen=True, gc=False):
    """The result at the table. `winner` is a seat; `faults` and `scores` are in seat order."""

    winner: int | None
    decided_by: DecidedBy
    faults: tuple[Fault | None, ...] = (None, None)
    rounds: int = 0
    scores: tuple[int, ...] | None = None


def lost_by_fault(
    faults: Sequence[Fault | None], rounds: int = 0, scores: tuple[int, ...] | None = None
) -> Outcome:
    """Return the outcome of a match that a fault ended. The player without a fault wins."""
    winner = next((seat for seat, fault in enumerate(faults) if fault is None), None)
    return Outcome(winner, DecidedBy.FAULT, tuple(faults), rounds, scores)


class Offence(Struct, frozen=True):
    """A fault, with the entrant that made it and the number of the match."""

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
    """The current decision on who won a match. A later disqualification can change it.

    `decided_by` is None while the match is open, and `outcome` is None if it was not played. In a
    bracket, `players` has None for a place that is empty or not filled yet.
    """

    id: int
    stage: int
    players: tuple[str | None, ...]
    winner: str | None
    decided_by: DecidedBy | None
    outcome: Outcome | None = None
