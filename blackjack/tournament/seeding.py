"""Picks the best of a ranking for a new tournament, and settles its ties by the seed."""

from collections.abc import Mapping
from typing import NamedTuple

from blackjack.tournament.seeds import derive_seed


class Cut(NamedTuple):
    """The qualifiers, the best first. `tied` share a rank that has too few places for them all."""

    names: list[str]
    tied: list[str]

    @property
    def tied_and_in(self) -> list[str]:
        return self.names[self.names.index(self.tied[0]) :] if self.tied else []


def best_of(ranks: Mapping[str, int], top: int, seed: int) -> Cut:
    """Return the `top` names of the lowest ranks. The seed orders those of equal rank."""
    ordered = sorted(ranks, key=lambda name: (ranks[name], derive_seed(seed, "qualify", name)))
    names, rest = ordered[:top], ordered[top:]
    is_tied = rest and ranks[rest[0]] == ranks[names[-1]]
    return Cut(names, [name for name in ordered if is_tied and ranks[name] == ranks[rest[0]]])
