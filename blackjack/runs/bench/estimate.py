"""How long a bench would take, from its first few seconds with other cards."""

from time import monotonic

import anyio
from msgspec.structs import replace

from blackjack.runs.estimate import Forecast
from blackjack.runs.playing.conductor import conduct
from blackjack.runs.playing.execution import Execution
from blackjack.runs.progress import Progress
from blackjack.runs.settings import Settings
from blackjack.runs.state import RunState
from blackjack.text import some_names
from blackjack.tournament.matches import Outcome, Pairing
from blackjack.tournament.seeds import derive_seed

_SAMPLE_TIME = 4.0


async def estimate_bench(settings: Settings, execution: Execution) -> Forecast:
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
    async with execution.open(progress) as executor:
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
