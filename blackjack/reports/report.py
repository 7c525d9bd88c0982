"""One reading of a stored run, from which every format is made, so that they all agree."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from blackjack.execution.jobs import Record
from blackjack.odds.summary import Estimate, Skill
from blackjack.runs.profiles import Profile
from blackjack.runs.results import Document, document_of, failed_gates
from blackjack.runs.state import RunState
from blackjack.runs.storage.store import Store
from blackjack.tournament.matches import Offence, Verdict
from blackjack.tournament.standings import Standing

_CURVES_IN_ALL = 1200
_FEWEST_CURVES, _MOST_CURVES = 3, 12


@dataclass(frozen=True)
class Player:
    """`failure` says why it failed a gate that was asked for, reading on from its name."""

    standing: Standing
    skill: Skill
    profile: Profile
    won: bool = False
    failure: str | None = None

    @property
    def name(self) -> str:
        return self.standing.name

    @property
    def offences(self) -> Sequence[Offence]:
        """The one that disqualified it comes first."""
        return sorted(self.standing.offences, key=lambda offence: not offence.disqualifies)

    @property
    def failed_on_merit(self) -> bool:
        """Whether its failure says more than its faults do."""
        faults = {offence.fault.message for offence in self.standing.offences}
        return self.failure is not None and self.failure not in faults

    @property
    def edge(self) -> Estimate | None:
        return self.skill.edge

    @property
    def chips_per_hand(self) -> Estimate | None:
        return self.skill.chips_per_hand


@dataclass(frozen=True)
class Report:
    state: RunState
    profiles: Mapping[str, Profile]
    any_fault_fails: bool = False

    @property
    def has_matches(self) -> bool:
        """False where each player plays alone."""
        return self.state.bench is None

    @property
    def seed(self) -> int | None:
        return self.state.settings.seed

    @cached_property
    def players(self) -> list[Player]:
        """In order of rank, Fillers included."""
        winners = set(self.state.schedule.winners())
        failures = self._failures()
        return [
            Player(
                row,
                self.state.skills[row.name],
                self.profiles[row.name],
                row.name in winners,
                failures.get(row.name),
            )
            for row in self.state.schedule.standings()
        ]

    @property
    def entrants(self) -> list[Player]:
        return [player for player in self.players if not player.standing.filler]

    @cached_property
    def verdicts(self) -> list[Verdict]:
        return list(self.state.schedule.verdicts())

    @cached_property
    def document(self) -> Document:
        return document_of(self.state)

    def _failures(self) -> dict[str, str]:
        offences = self.state.schedule.offences if self.any_fault_fails else []
        first_faults = {offence.name: offence.fault.message for offence in reversed(offences)}
        return first_faults | ({} if self.has_matches else failed_gates(self.document))


def read_report(folder: Path, any_fault_fails: bool = False) -> Report:
    """Of the run as it stands: it may be unfinished, or in play."""
    with closing(Store(folder)) as store:
        state = RunState(store.settings)
        profiles = profiles_of(state, map(state.take, store.records()))
    return Report(state, profiles, any_fault_fails)


def profiles_of(state: RunState, records: Iterable[Record]) -> dict[str, Profile]:
    """A large field gets fewer curves each, which keeps its page small."""
    settings = state.settings
    curves = min(max(_CURVES_IN_ALL // len(settings.entrants), _FEWEST_CURVES), _MOST_CURVES)
    profiles: dict[str, Profile] = defaultdict(lambda: Profile(settings.game.rules, curves))
    for record in records:
        for seat, name in enumerate(record.pairing.players):
            profiles[name].add(record, seat)
    return profiles
