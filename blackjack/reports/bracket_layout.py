"""A bracket as columns of places, cut into sections that are small enough to draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from blackjack.runs.state import RunState
from blackjack.tournament.matches import Verdict


@dataclass(frozen=True)
class BracketPlace:
    """One player's place in one stage of the bracket.

    `name` is None while the place is `pending`, or if nobody advanced to it. `match` is the match
    that is played from here. The winner's place has none. `figure` is what decided that match for
    this player, as `runs.figures.deciding_figures` writes it, and is empty if it was not played.
    """

    name: str | None
    match: Verdict | None
    pending: bool = False
    figure: str = ""

    @property
    def won(self) -> bool:
        return bool(self.name and self.match and self.match.winner == self.name)

    @property
    def lost(self) -> bool:
        return bool(self.match and self.match.decided_by and self.match.winner != self.name)

    @property
    def faulted(self) -> bool:
        if not (self.match and (outcome := self.match.outcome)):
            return False
        return outcome.faults[self.match.players.index(self.name)] is not None


def bracket_columns(state: RunState) -> list[list[BracketPlace]]:
    """Return a column for each stage, and one for the winner. Places 2k and 2k+1 lead to k."""

    def place(name: str | None, match: Verdict | None, pending: bool = False) -> BracketPlace:
        if name is None or not (match and match.outcome):
            return BracketPlace(name, match, pending)
        figure = state.figures_of(match.id)[match.players.index(name)]
        return BracketPlace(name, match, pending, figure)

    verdicts = state.schedule.verdicts()
    stages = [list(matches) for _, matches in groupby(verdicts, lambda verdict: verdict.stage)]
    columns = [[place(name, match) for match in stages[0] for name in match.players]]
    for stage, following in zip(stages, [*stages[1:], None], strict=True):
        columns.append(
            [
                place(match.winner, following[k // 2] if following else None, not match.decided_by)
                for k, match in enumerate(stage)
            ]
        )
    return columns


def section(
    columns: Sequence[Sequence[BracketPlace]], first: int, stages: int, index: int
) -> list[Sequence[BracketPlace]]:
    """Return the places that lead, in `stages` stages from column `first`, to place `index`."""
    sizes = [1 << left for left in range(stages, -1, -1)]
    return [columns[first + k][index * size : (index + 1) * size] for k, size in enumerate(sizes)]


def stage_name(places: int) -> str:
    """Return the name of the stage that has this many places."""
    names = {1: "Winner", 2: "Final", 4: "Semi-finals", 8: "Quarter-finals"}
    return names.get(places, f"Last {places:,}")
