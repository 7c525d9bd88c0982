"""The state of a run, which follows from its settings and its finished matches."""

import shlex
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from blackjack.config.settings import Settings
from blackjack.errors import InputError
from blackjack.execution.jobs import Job, Record
from blackjack.odds.estimates import Skill
from blackjack.runs.bench_schedule import BenchSchedule
from blackjack.runs.figures import BROKE, deciding_figures, figures_to_keep
from blackjack.runs.storage.store import Store
from blackjack.tournament.matches import Pairing
from blackjack.tournament.schedule import Schedule


class RunState:
    """A run's schedule, and each entrant's skill so far. `bench` is the schedule, for a bench."""

    numbers_matches = True
    """Whether match numbers may be shown. Under pseudonyms they could give names away."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._entrants = {entrant.name: entrant for entrant in settings.entrants}
        self.bench = BenchSchedule(settings, settings.bench) if settings.bench else None
        self.schedule: Schedule = self.bench or settings.format.schedule_class()(
            list(self._entrants), settings.seed, settings.forgive
        )
        if settings.is_seeded:
            self.schedule.use_seeding()
        self.on_record: Callable[[Record], object] = lambda _: None  # told of each that counts
        self.play_order: Callable[[Pairing], Any] | None = None  # for `play_schedule`
        self.hands = 0
        self.skills: dict[str, Skill] = defaultdict(Skill)  # by name
        self._figures: dict[int, tuple[str, ...]] = {}  # by match, unless its outcome has them

    @classmethod
    def restore(cls, store: Store) -> Self:
        state = cls(store.settings)
        for record in store.records():
            state.add_stored(record)
        return state

    @classmethod
    def restore_finished(cls, store: Store, folder: Path) -> Self:
        """Restore the run in `folder`, or raise InputError if it has matches left to play."""
        state = cls.restore(store)
        if not state.schedule.finished:
            raise InputError(
                f"the run in {folder} is not finished, so its ranks are not known yet. "
                f"To finish it: bj-tourney resume {shlex.quote(str(folder))}"
            )
        return state

    @property
    def shown_seed(self) -> int | None:
        """The seed that reports give, or None under pseudonyms."""
        return self.settings.seed

    def add_stored(self, stored: Record) -> Record:
        """Add a stored match, also to the schedule, and return it. Call this in order of id."""
        self.add_finished(stored)
        self.schedule.record(stored.pairing, stored.outcome)
        return stored

    def figures_of(self, match_id: int, broke: str = BROKE) -> tuple[str, ...]:
        """Return the figures that decided a played match, in seat order."""
        _, outcome = self.schedule.played[match_id]
        return deciding_figures(outcome, self._figures.get(match_id, ()), broke)

    def job_for(self, pairing: Pairing) -> Job:
        entrants = tuple(self._entrants.get(name) for name in pairing.players)
        settings, game = self.settings, self.settings.game
        job = Job(pairing, entrants, game, settings.timeouts, settings.decide_by, settings.method)
        if bench := self.bench:
            game = replace(game, rounds=bench.rounds_of(pairing))
            return replace(job, game=game, learnt=bench.learnt_for(pairing))
        return job

    def add_finished(self, finished: Record) -> list[Record]:
        """Add a finished match's hands and skill, and return the records to store.

        The schedule gets the outcome from `play_schedule`. A bench holds a game back until the
        games before it have finished. So a player's matches always count in order of id, and its
        sums are the same to the last bit.
        """
        records = self.bench.admit(finished) if self.bench else [finished]
        for record in records:
            self.hands += record.hands
            for name, seat in zip(record.pairing.players, record.seats, strict=True):
                self.skills[name] += seat.skill
            if figures := figures_to_keep(record, self.settings):
                # A large round robin has the same few hundred texts many times over.
                self._figures[record.pairing.id] = tuple(map(sys.intern, figures))
            self.on_record(record)
        return records
