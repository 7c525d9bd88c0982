"""`--dry-run`: a run's size and time, from a few seconds of play that is not stored."""

import random
import statistics
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import monotonic

import anyio
from msgspec import Struct
from msgspec.structs import replace

from blackjack.builds.build import build_entrants
from blackjack.builds.program_locks import lock_programs
from blackjack.config.program_files import hash_files
from blackjack.config.settings import Entrant, Settings
from blackjack.execution.jobs import Executor
from blackjack.execution.options import Execution
from blackjack.execution.play_schedule import play_schedule
from blackjack.execution.table_view import TableView
from blackjack.process.event_loop import task_group
from blackjack.process.host import usable_cores
from blackjack.runs.progress import Progress
from blackjack.runs.state import RunState
from blackjack.runs.storage.store import Store
from blackjack.text import counted, duration, some_names
from blackjack.tournament.formats import FORMATS, ROUND_ROBIN
from blackjack.tournament.matches import Outcome, Pairing
from blackjack.tournament.seeds import derive_seed

_TIME_TO_OPEN = 5.0
_TIME_TOGETHER = 2.5
_TIME_ALONE = 1.0
_TIME_TO_BUILD = 5.0
_BUILDS_PER_CORE = 3
_MOST_TABLES = 512


class Forecast(Struct, frozen=True, kw_only=True):
    """What `--dry-run` prints. `hands` is an upper bound, since games can end early."""

    format: int = 1
    kind: str = "estimate"
    of: str
    entrants: int
    matches: int
    reused: int
    hands: int
    seconds: float | None
    sampled_matches: int
    warnings: list[str]
    builds: int = 0
    """For a grading, the programs to build. Its time includes these, and the `checks`."""
    checks: int = 0

    def describe(self) -> str:
        reused = f" ({self.reused:,} reused)" if self.reused else ""
        match, matches = FORMATS[self.of].match_nouns
        size = (
            f"{counted(self.entrants, 'entrant')}, {counted(self.matches, match, matches)}"
            f"{reused}, up to {counted(self.hands, 'hand')} to play."
        )
        if self.builds or self.checks:
            size += f" {counted(self.builds, 'program')} to build, and {self.checks:,} to check."
        if self.seconds is None:
            return (
                f"{size}\nNo estimate of the time: each {match} of the sample faulted or stalled.\n"
            )
        sample = counted(self.sampled_matches, match, matches)
        return f"{size}\nAbout {duration(max(self.seconds, 1))}, from a sample of {sample}.\n"


@dataclass
class _Trial:
    """One match of the sample. A sighting is a time, and the round that the game was in."""

    players: tuple[str, ...]
    rounds: int
    began: float
    ended: float | None = None
    first_sighting: tuple[float, int] | None = None
    last_sighting: tuple[float, int] | None = None

    def seconds(self) -> float | None:
        """Return the match's time. An unfinished one continues at the pace that it has shown."""
        if self.ended is not None:
            return self.ended - self.began
        if self.first_sighting is None or self.last_sighting is None:
            return None
        (then, earlier), (now, latest) = self.first_sighting, self.last_sighting
        if latest == earlier:
            return None
        return now - self.began + (self.rounds - latest + 1) * (now - then) / (latest - earlier)


class _Sample(Progress):
    """Plays whole games at every table until the time is up, with other cards than the run's."""

    def __init__(self, settings: Settings, entrants: Sequence[Entrant]) -> None:
        # A round robin keeps every entrant busy, whatever the run's own format would do.
        can_meet = settings.format.has_matches and len(entrants) > 1
        kind = ROUND_ROBIN.name if can_meet else settings.kind
        seed = derive_seed(settings.seed, "sample")
        super().__init__(
            RunState(replace(settings, kind=kind, entrants=tuple(entrants), seed=seed))
        )
        self.trials: dict[int, _Trial] = {}
        self.time_to_open = 0.0
        self._stopped = 0.0

    async def take(self, execution: Execution, seconds: float) -> None:
        schedule = self.state.schedule
        async with execution.open(self, self.state.settings, schedule.most_at_once) as executor:
            tables = min(executor.tables, schedule.most_at_once, _MOST_TABLES)
            with anyio.move_on_after(_TIME_TO_OPEN) as opening:
                async with task_group() as tasks:
                    for number in range(tables):
                        tasks.start_soon(self._start_a_worker, executor, number)
            self.time_to_open = self.elapsed
            with anyio.move_on_after(0 if opening.cancelled_caught else seconds):
                await play_schedule(schedule, partial(self._play, executor), tables)
            self._stopped = monotonic()

    def see(self, table: TableView) -> None:
        if (trial := self.trials.get(table.match)) and table.hands:
            trial.last_sighting = (monotonic(), table.round)
            trial.first_sighting = trial.first_sighting or trial.last_sighting

    def timed(self) -> list[tuple[float, _Trial]]:
        return [(time, trial) for trial in self.trials.values() if (time := trial.seconds())]

    def seconds_per_match(self) -> float:
        """Return a match's mean time, divided by the number of matches in play at once."""
        times, trials = zip(*self.timed(), strict=True)
        spans = [(trial.began, trial.ended or self._stopped) for trial in trials]
        window = max(end for _, end in spans) - min(start for start, _ in spans)
        at_once: float = sum(end - start for start, end in spans) / window
        return statistics.fmean(times) / at_once

    def left_out(self, anonymous: bool) -> list[str]:
        """Return a warning for each group of entrants that gave no time."""
        faulted = {offence.name for offence in self.state.schedule.offences}
        moved = {name for _, trial in self.timed() for name in trial.players}
        tried = {name for trial in self.trials.values() for name in trial.players}
        groups = {"faulted": faulted, "were only in stalled games": tried - moved - faulted}
        return [
            f"the estimate leaves out the entrants that {what} in the sample"
            + ("" if anonymous else f": {some_names(names)}")
            for what, names in groups.items()
            if names
        ]

    async def _start_a_worker(self, executor: Executor, number: int) -> None:
        """Play one round between Fillers, so that no player is timed while its worker starts."""
        job = self.state.job_for(Pairing(-1 - number, 1, ("", ""), 0))
        await executor.play(replace(job, game=replace(job.game, rounds=1)))

    async def _play(self, executor: Executor, pairing: Pairing) -> Outcome:
        job = self.state.job_for(pairing)
        trial = self.trials[pairing.id] = _Trial(pairing.players, job.game.rounds, monotonic())
        record = await executor.play(job)
        trial.ended = monotonic()
        if any(record.outcome.faults):
            del self.trials[pairing.id]
        self.state.add_finished(record)
        return record.outcome


@contextmanager
def build_sample(settings: Settings, say: Callable[[str], None]) -> Iterator[Settings]:
    """Build enough entrants for a sample, since a whole class takes minutes to build."""
    unbuilt = [entrant for entrant in settings.entrants if entrant.build]
    random.Random(settings.seed).shuffle(unbuilt)
    chosen = unbuilt[: _BUILDS_PER_CORE * usable_cores()]
    hurried = [entrant.with_build_time_at_most(_TIME_TO_BUILD) for entrant in chosen]
    with lock_programs(settings.entrants, say):
        built = {
            old.name: new.with_limits(old.program.limits)
            for old, new in zip(chosen, build_entrants(hurried, None, say), strict=True)
        }
        yield replace(settings, entrants=tuple(built.get(e.name, e) for e in settings.entrants))


async def forecast(
    settings: Settings, execution: Execution, reuse: Path | None, anonymous: bool = False
) -> Forecast:
    """Forecast a run. Entrants that are not built yet are counted, but not sampled."""
    state = RunState(settings)
    schedule = state.schedule
    reused = _count_reusable(state, reuse) if reuse and schedule.has_fixed_pairings else 0
    built = [entrant for entrant in settings.entrants if not entrant.build]
    random.Random(settings.seed).shuffle(built)
    sample = _Sample(settings, built)
    await sample.take(execution, _TIME_TOGETHER)
    hands = 2 * settings.game.rounds * (schedule.total - reused)
    if settings.bench:  # only the sample shows how many games an entrant needs
        schedule.total = round(sample.state.schedule.total * len(settings.entrants) / len(built))
        hands = len(settings.entrants) * settings.bench.max_rounds
    seconds = None
    if timed := sample.timed():
        slowest, trial = max(timed, key=lambda each: each[0])
        per_match = sample.seconds_per_match()
        stages = schedule.stage_sizes(len(sample.state.schedule.disqualified))
        if slowest > min(stages) * per_match:  # it may set the pace, and then has a core to itself
            alone = _Sample(settings, [each for each in built if each.name in trial.players])
            await alone.take(execution, _TIME_ALONE)
            slowest = statistics.fmean([time for time, _ in alone.timed()] or [slowest])
        # An entrant plays one match at a time, so no stage is quicker than its slowest match.
        playing = sum(max(matches * per_match, slowest) for matches in stages)
        seconds = round(sample.time_to_open + playing * (1 - reused / schedule.total), 1)
    return Forecast(
        of=settings.kind,
        entrants=len(schedule.names),
        matches=schedule.total,
        reused=reused,
        hands=hands,
        seconds=seconds,
        sampled_matches=len(timed),
        warnings=[*sample.warnings, *sample.left_out(anonymous)],
    )


def _count_reusable(state: RunState, earlier: Path) -> int:
    hashes = hash_files(state.settings.entrants)
    with closing(Store(earlier)) as store:
        jobs = (state.job_for(record.pairing) for record in store.records())
        return sum(store.record_like(job, hashes) is not None for job in jobs)
