"""A stored run, read once. All report files are made from this reading, so they agree."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from blackjack.execution.jobs import Record
from blackjack.odds.best_possible import best_edge
from blackjack.odds.estimates import Estimate, digits_beside
from blackjack.reports.columns import ReportColumn, Row, rows_of, shown_columns
from blackjack.runs.profiles import Profile
from blackjack.runs.results import Document, document_of, failed_gates
from blackjack.runs.state import RunState
from blackjack.runs.storage.store import Store
from blackjack.tournament.formats import Format
from blackjack.tournament.matches import Offence
from blackjack.tournament.schedule import Schedule
from blackjack.tournament.standings import Standing

_PODIUM_STEPS = 3
_CURVES_IN_ALL = 1200
_FEWEST_CURVES, _MOST_CURVES = 3, 12


@dataclass(frozen=True)
class Player(Row):
    """A row of the standings, with the details that need the run's database."""

    profile: Profile
    won: bool
    failure: str | None
    """Why it failed a gate or `--fail-on-fault`, in words that follow its name."""

    @property
    def offences(self) -> Sequence[Offence]:
        """The player's faults. The one that disqualified it comes first."""
        return sorted(self.standing.offences, key=lambda offence: not offence.disqualifies)

    @property
    def failed_on_merit(self) -> bool:
        """True if the failure has a reason of its own, and does not only repeat a fault."""
        return self.failure is not None and not self.standing.offences

    @property
    def edge(self) -> Estimate | None:
        return self.skill.edge


@dataclass(frozen=True)
class Report:
    """A run's state and each player's profile: all that a report file is made from."""

    state: RunState
    profiles: Mapping[str, Profile]
    any_fault_fails: bool = False

    @property
    def format(self) -> Format:
        return self.state.settings.format

    @property
    def columns(self) -> list[ReportColumn]:
        return shown_columns(self.format)

    @property
    def best_edge(self) -> float:
        return best_edge(self.state.settings.game, self.state.settings.method)

    @property
    def digits(self) -> int:
        """The decimals with which to show the best edge beside the players'."""
        return digits_beside(player.edge for player in self.players)

    @property
    def has_bet_gains(self) -> bool:
        return any(player.skill.bet_gain for player in self.players)

    @cached_property
    def players(self) -> list[Player]:
        """The players in order of rank, Fillers included."""
        winners = set(self.state.schedule.winners())
        failures = self._failures()
        return [
            Player(
                row.standing,
                row.skill,
                self.profiles[row.name],
                row.name in winners,
                failures.get(row.name),
            )
            for row in rows_of(self.state)
        ]

    @property
    def entrants(self) -> list[Player]:
        return [player for player in self.players if not player.standing.filler]

    @cached_property
    def document(self) -> Document:
        return document_of(self.state)

    def _failures(self) -> dict[str, str]:
        offences = self.state.schedule.offences if self.any_fault_fails else []
        first_faults = {offence.name: offence.fault.message for offence in reversed(offences)}
        return first_faults | ({} if self.format.has_matches else failed_gates(self.document))


def podium(schedule: Schedule) -> list[Standing]:
    """Return the rows of the first three ranks, if anyone won. A Filler must have won a match."""
    rows = schedule.standings() if schedule.winners() else []
    rows = [row for row in rows if row.rank <= _PODIUM_STEPS and not row.disqualified]
    return [row for row in rows if row.wins or not row.filler]


def read_report(folder: Path, any_fault_fails: bool = False) -> Report:
    """Read the run in `folder` as it stands. It may be unfinished, or still playing."""
    with closing(Store(folder)) as store:
        state = RunState(store.settings)
        profiles = profiles_of(state, map(state.add_stored, store.records()))
    return Report(state, profiles, any_fault_fails)


def profiles_of(state: RunState, records: Iterable[Record]) -> dict[str, Profile]:
    """Add up each player's games. Many players get fewer curves each, to keep the page small."""
    settings = state.settings
    curves = min(max(_CURVES_IN_ALL // len(settings.entrants), _FEWEST_CURVES), _MOST_CURVES)
    profiles: dict[str, Profile] = defaultdict(lambda: Profile(settings.game.rule_set, curves))
    for record in records:
        for seat, name in enumerate(record.pairing.players):
            profiles[name].add(record, seat)
    return profiles
