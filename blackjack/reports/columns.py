"""The columns of the standings, for every report.

To add a column to the terminal, HTML, Markdown, CSV and JUnit, add one entry to `COLUMNS`. Each
report draws the rank, the name and marks such as "disqualified" itself, around these columns.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from blackjack.odds.estimates import Estimate, Skill, chips_parts, edge_parts
from blackjack.runs.state import RunState
from blackjack.tournament.formats import Format
from blackjack.tournament.standings import Standing


@dataclass(frozen=True)
class Row:
    """One player's line of the standings. It holds only what a run keeps in memory."""

    standing: Standing
    skill: Skill

    @property
    def name(self) -> str:
        return self.standing.name

    @property
    def forgiven_faults(self) -> int:
        return sum(not offence.disqualifies for offence in self.standing.offences)


class Figure(NamedTuple):
    """What one cell holds: a value to sort by, its text, and the text of an estimate's ±."""

    value: float | str | None
    text: str = ""
    half_width: str = ""


@dataclass(frozen=True)
class ReportColumn:
    key: str
    """The header in CSV. An estimate also gets `KEY_low` and `KEY_high`."""
    title: str
    value: Callable[[Row], float | str | Estimate | None]
    """Returns the row's value, or None for an empty cell."""
    number_format: str = ","
    """How a number is written, as for `format()`. CSV gets the number itself."""
    estimate_format: Callable[[Estimate], tuple[str, str]] | None = None
    """For a column of estimates: returns the text of the value and of the half-width."""
    priority: int = 5
    """The lowest comes first. A narrow terminal leaves out the highest first, and 0 never."""
    needs_matches: bool | None = None
    """True for a column of tournaments only, and False for one of a bench only."""
    less_is_better: bool = False

    def figure(self, row: Row) -> Figure:
        value = self.value(row)
        if isinstance(value, Estimate):
            assert self.estimate_format, f"the column {self.key} needs an estimate_format"
            return Figure(value.value, *self.estimate_format(value))
        if value is None or isinstance(value, str):
            return Figure(value, value or "")
        return Figure(value, format(value, self.number_format))


EDGE = ReportColumn(
    "edge", "Edge", lambda row: row.skill.edge, estimate_format=edge_parts, priority=2
)
CHIPS_PER_HAND = ReportColumn(
    "chips_per_hand",
    "Chips per hand",
    lambda row: row.skill.chips_per_hand,
    estimate_format=chips_parts,
    priority=3,
)
BET_GAIN = ReportColumn(
    "bet_gain",
    "Bet gain",
    lambda row: row.skill.bet_gain,
    estimate_format=edge_parts,
    priority=2,
    needs_matches=False,
)

COLUMNS = [
    ReportColumn("wins", "Won", lambda row: row.standing.wins, priority=0, needs_matches=True),
    ReportColumn(
        "losses",
        "Lost",
        lambda row: row.standing.losses,
        priority=0,
        needs_matches=True,
        less_is_better=True,
    ),
    ReportColumn("hands", "Hands", lambda row: row.skill.hands, priority=4),
    EDGE,
    CHIPS_PER_HAND,
    BET_GAIN,
]
"""In the order of the CSV file. The other reports order them by priority."""


def csv_columns(run_format: Format) -> list[ReportColumn]:
    return [column for column in COLUMNS if column.needs_matches in (None, run_format.has_matches)]


def shown_columns(run_format: Format) -> list[ReportColumn]:
    """Return the columns of a report that people read, the most important first."""
    return sorted(csv_columns(run_format), key=lambda column: column.priority)


def rows_of(state: RunState) -> list[Row]:
    """Return the standings in order of rank, Fillers included."""
    return [Row(standing, state.skills[standing.name]) for standing in state.schedule.standings()]
