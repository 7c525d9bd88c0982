"""A bracket as columns of places, cut into sections that are small enough to draw."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from blackjack.tournament.matches import Verdict


@dataclass(frozen=True)
class BracketLine:
    """A line of the bracket.

    `name` is None while `pending`, or if nobody advanced to it. `match` is the one that is played
    from here, which the champion's place lacks.
    """

    name: str | None
    match: Verdict | None
    pending: bool = False

    @property
    def score(self) -> int | None:
        match = self.match
        if self.name is None or not (match and match.outcome and match.outcome.scores):
            return None
        return match.outcome.scores[match.players.index(self.name)]

    @property
    def lost(self) -> bool:
        return bool(self.match and self.match.decided_by and self.match.winner != self.name)

    @property
    def faulted(self) -> bool:
        match = self.match
        if self.name is None or not (match and match.outcome):
            return False
        return match.outcome.faults[match.players.index(self.name)] is not None


def columns_of(verdicts: Iterable[Verdict]) -> list[list[BracketLine]]:
    """A column for each stage, and one for the champion. Places 2k and 2k+1 lead to place k."""
    stages = [list(matches) for _, matches in groupby(verdicts, lambda verdict: verdict.stage)]
    columns = [[BracketLine(name, match) for match in stages[0] for name in match.players]]
    for stage, following in zip(stages, [*stages[1:], None], strict=True):
        columns.append(
            [
                BracketLine(
                    match.winner, following[k // 2] if following else None, not match.decided_by
                )
                for k, match in enumerate(stage)
            ]
        )
    return columns


def section(
    columns: Sequence[Sequence[BracketLine]], first: int, stages: int, index: int
) -> list[Sequence[BracketLine]]:
    """The `stages` stages from column `first` on that lead to one place, the `index`th."""
    sizes = [1 << left for left in range(stages, -1, -1)]
    return [columns[first + k][index * size : (index + 1) * size] for k, size in enumerate(sizes)]


def stage_name(places: int) -> str:
    """Of the column that has this many places."""
    names = {1: "Winner", 2: "Final", 4: "Semi-finals", 8: "Quarter-finals"}
    return names.get(places, f"Last {places:,}")
