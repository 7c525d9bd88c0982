"""How big a run is and how long it would take, from a few seconds of play that nothing keeps.

How long a bench would take, from its first few seconds with other cards.
"""

import itertools
import random
import statistics
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

import anyio
from msgspec import Struct
from msgspec.structs import replace

from blackjack.builds.build import build_entrants
from blackjack.config.program_files import hash_files
from blackjack.config.settings import Entrant, Settings
from blackjack.execution.conductor import conduct
from blackjack.execution.executor import Execution
from blackjack.execution.jobs import Executor
from blackjack.execution.table_view import TableView
from blackjack.process.event_loop import task_group
from blackjack.process.host import usable_cores
from blackjack.runs.progress import Progress
from blackjack.runs.state import RunState
from blackjack.runs.storage.store import Store
from blackjack.text import some_names
from blackjack.tournament.bracket import Bracket
from blackjack.tournament.matches import Outcome, Pairing, offences_in, pair
from blackjack.tournament.seeds import derive_seed

_TIME_TO_OPEN = 5.0
_TIME_TOGETHER = 2.5
_TIME_ALONE = 1.0
_TIME_TO_BUILD = 5.0
_BUILDS_PER_CORE = 3
_MOST_TABLES = 512
_SAMPLE_TIME = 4.0


class Forecast(Struct, frozen=True, kw_only=True):
    """`hands` is a ceiling: a fault or a broke player ends a game early."""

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


@dataclass
class _Trial:
    """One match of the sample. A sighting is a time, and the round that the game was in."""

    pairing: Pairing
    began: float
    ended: float | None = None
    first_sighting: tuple[float, int] | None = None
    last_sighting: tuple[float, int] | None = None

    def seconds(self, rounds: int) -> float | None:
        """Start-up counts once, and the pace seen since then carries on to the last round."""
        if self.ended is not None:
            return self.ended - self.began
        if self.first_sighting is None or self.last_sighting is None:
            return None
        (then, earlier), (now, latest) = self.first_sighting, self.last_sighting
        if latest == earlier:
            return None
        return now - self.began + (rounds - latest + 1) * (now - then) / (latest - earlier)


class _Sample(Progress):
    """Whole games at every table, until the time is up. Their cards are not the run's."""

    def __init__(self, state: RunState, names: Sequence[str]) -> None:
        super().__init__(state)
        self.trials: dict[int, _Trial] = {}
        self.faulted: set[str] = set()
        self.disqualified: set[str] = set()
        self.time_to_open = 0.0
        self._free = deque(names)
        self._numbers = itertools.count(1)
        self._stopped = 0.0

    async def take(self, execution: Execution, seconds: float) -> None:
        async with execution.open(
            self, self.state.settings, self.state.schedule.most_at_once
        ) as executor:
            tables = min(executor.tables, len(self._free) // 2, _MOST_TABLES)
            with anyio.move_on_after(_TIME_TO_OPEN) as opening:
                async with task_group() as tasks:
                    for _ in range(tables):
                        tasks.start_soon(self._wake_a_worker, executor)
            self.time_to_open = self.elapsed
            with anyio.move_on_after(0 if opening.cancelled_caught else seconds):
                async with task_group() as tasks:
                    for _ in range(tables):
                        tasks.start_soon(self._keep_a_table_busy, executor)
            self._stopped = monotonic()

    def see(self, table: TableView) -> None:
        if (trial := self.trials.get(table.match)) and table.hands:
            trial.last_sighting = (monotonic(), table.round)
            trial.first_sighting = trial.first_sighting or trial.last_sighting

    def timed(self) -> list[tuple[float, _Trial]]:
        rounds = self.state.settings.game.rounds
        return [(time, trial) for trial in self.trials.values() if (time := trial.seconds(rounds))]

    def seconds_per_match(self) -> float:
        """With all tables in use: a match's time, over the number that were in play at once."""
        times, trials = zip(*self.timed(), strict=True)
        spans = [(trial.began, trial.ended or self._stopped) for trial in trials]
        window = max(end for _, end in spans) - min(start for start, _ in spans)
        at_once: float = sum(end - start for start, end in spans) / window
        return statistics.fmean(times) / at_once

    async def _wake_a_worker(self, executor: Executor) -> None:
        """A round between Fillers, so that no player is timed while its worker starts."""
        job = self.state.job_for(self._pair("", ""))
        game = replace(job.game, rounds=1)
        await executor.play(replace(job, game=game))

    async def _keep_a_table_busy(self, executor: Executor) -> None:
        while len(self._free) > 1 and len(self.trials) < self.state.schedule.total:
            pairing = self._pair(self._free.popleft(), self._free.popleft())
            trial = self.trials[pairing.id] = _Trial(pairing, monotonic())
            outcome = (await executor.play(self.state.job_for(pairing))).outcome
            trial.ended = monotonic()
            if any(outcome.faults):
                del self.trials[pairing.id]
            offences = offences_in(pairing, outcome, self.state.settings.forgive)
            self.disqualified.update(each.name for each in offences if each.disqualifies)
            for name, fault in zip(pairing.players, outcome.faults, strict=True):
                if fault:
                    self.faulted.add(name)
                else:
                    self._free.append(name)

    def _pair(self, *names: str) -> Pairing:
        number = next(self._numbers)
        return pair(self.state.settings.seed, f"sample {number}", number, 1, names)


def with_a_few_built(settings: Settings, tell: Callable[[str], None]) -> Settings:
    """Enough to sample, since building a whole class takes minutes. Call it outside any loop."""

    def hurried(entrant: Entrant) -> Entrant:
        limits = entrant.program.limits
        limits = replace(limits, build_time=min(limits.build_time, _TIME_TO_BUILD))
        return replace(entrant, program=replace(entrant.program, limits=limits))

    unbuilt = [entrant for entrant in settings.entrants if entrant.build]
    random.Random(settings.seed).shuffle(unbuilt)
    chosen = unbuilt[: _BUILDS_PER_CORE * usable_cores()]
    built = {
        old.name: replace(new, program=replace(new.program, limits=old.program.limits))
        for old, new in zip(chosen, build_entrants([*map(hurried, chosen)], tell=tell), strict=True)
    }
    return replace(settings, entrants=tuple(built.get(e.name, e) for e in settings.entrants))


async def forecast_tournament(
    settings: Settings, execution: Execution, reuse: Path | None = None
) -> Forecast:
    """Entrants that are still to be built are counted, but not sampled."""
    state = RunState(settings)
    schedule = state.schedule
    reused = _count_reusable(state, reuse) if reuse else 0
    names = [entrant.name for entrant in settings.entrants if not entrant.build]
    if len(names) == 1:
        names += schedule.fillers
    random.Random(settings.seed).shuffle(names)
    sample = _Sample(state, names)
    await sample.take(execution, _TIME_TOGETHER)

    seconds = None
    if timed := sample.timed():
        slowest, trial = max(timed, key=lambda each: each[0])
        per_match = sample.seconds_per_match()
        stages = _matches_by_stage(state, len(sample.disqualified))
        if slowest > min(stages) * per_match:  # it may set the pace, and then has a core to itself
            alone = _Sample(state, trial.pairing.players)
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
        hands=2 * settings.game.rounds * (schedule.total - reused),
        seconds=seconds,
        sampled_matches=len(timed),
        warnings=[*sample.warnings, *_caveats(sample)],
    )


def _matches_by_stage(state: RunState, disqualified: int) -> list[int]:
    """A round robin is played among those who stay in. A bracket is hardly shorter for a fault."""
    schedule = state.schedule
    if isinstance(schedule, Bracket):
        return [1 << stage for stage in range(schedule.stages)]
    staying = max(2, len(schedule.names) - disqualified)
    return [staying // 2] * (staying - 1 + staying % 2)


def _count_reusable(state: RunState, earlier: Path) -> int:
    """None is counted in a bracket, where who meets whom is not known beforehand."""
    if isinstance(state.schedule, Bracket):
        return 0
    hashes = hash_files(state.settings.entrants)
    with closing(Store(earlier)) as store:
        jobs = (state.job_for(record.pairing) for record in store.records())
        return sum(store.record_like(job, hashes) is not None for job in jobs)


def _caveats(sample: _Sample) -> list[str]:
    timed = sample.timed()
    moved = {name for _, trial in timed for name in trial.pairing.players}
    tried = {name for trial in sample.trials.values() for name in trial.pairing.players}
    groups = {
        "faulted in the sample": sample.faulted,
        "sat only at tables that stood still in the sample": tried - moved - sample.faulted,
    }
    return [
        f"the estimate leaves out those who {what}: {some_names(names)}"
        for what, names in groups.items()
        if names
    ]


async def forecast_bench(settings: Settings, execution: Execution) -> Forecast:
    """Entrants that are still to be built are taken to be like the others."""
    assert settings.bench
    built = tuple(entrant for entrant in settings.entrants if not entrant.build)
    state = RunState(replace(settings, entrants=built, seed=derive_seed(settings.seed, "sample")))
    progress, schedule = Progress(state), state.schedule

    async def play(pairing: Pairing) -> Outcome:
        progress.begin(pairing.id)
        record = await executor.play(state.job_for(pairing))
        progress.end(record)
        state.count(record)
        return record.outcome

    began = monotonic()
    async with execution.open(progress, settings, schedule.most_at_once) as executor:
        with anyio.move_on_after(_SAMPLE_TIME):
            await conduct(schedule, play, executor.tables)
        spent, done = monotonic() - began, progress.fraction_done
    scale = len(settings.entrants) / len(built)
    warnings = progress.warnings
    if faulted := {offence.name for offence in schedule.offences}:
        warnings.append(f"these faulted in the sample, and stop early: {some_names(faulted)}")
    return Forecast(
        of=settings.kind,
        entrants=len(settings.entrants),
        matches=round(schedule.total * scale),
        reused=0,
        hands=len(settings.entrants) * settings.bench.max_rounds,
        seconds=round(scale * spent / done, 1) if done and progress.hands else None,
        sampled_matches=progress.matches_played + len(progress.tables),
        warnings=warnings,
    )
