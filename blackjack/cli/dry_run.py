"""`--dry-run`: says how big a run would be, and how long it would take."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import anyio

from blackjack.builds.program_locks import lock_programs
from blackjack.cli.app import emit, say, until_stopped
from blackjack.cli.options import ExecutionOptions
from blackjack.config.settings import Settings
from blackjack.execution.executor import Execution
from blackjack.runs.forecast import Forecast, forecast_bench, forecast_tournament, with_a_few_built
from blackjack.runs.results import as_json
from blackjack.text import counted, duration


def dry_run(
    settings: Settings,
    reuse: Path | None,
    options: ExecutionOptions,
    json: bool,
    caveats: Sequence[str] = (),
) -> None:
    execution = Execution(**asdict(options))
    with lock_programs(settings.entrants, say):
        settings = with_a_few_built(settings, say)
        if settings.bench:
            sampling = partial(forecast_bench, settings, execution)
        else:
            sampling = partial(forecast_tournament, settings, execution, reuse)
        found = anyio.run(until_stopped, sampling)
    found.warnings.extend(caveats)
    for warning in found.warnings:
        say(f"Warning: {warning}")
    emit(as_json(found) if json else _describe(found))


def _describe(found: Forecast) -> str:
    reused = f" ({found.reused:,} reused)" if found.reused else ""
    size = (
        f"{counted(found.entrants, 'entrant')}, {counted(found.matches, 'match', 'matches')}"
        f"{reused}, up to {counted(found.hands, 'hand')} to play."
    )
    if found.seconds is None:
        return f"{size}\nNo estimate of the time: no match of the sample got under way cleanly.\n"
    sample = counted(found.sampled_matches, "match", "matches")
    return f"{size}\nAbout {duration(max(found.seconds, 1))}, going by a sample of {sample}.\n"
