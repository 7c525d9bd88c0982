"""Makes a new run's settings from its entrants and from the options that name other runs."""

from contextlib import closing
from os import PathLike
from pathlib import Path

from msgspec.structs import replace

from blackjack.config import fields
from blackjack.config.players_file import PlayerArguments, settings_for
from blackjack.config.settings import BenchPlan, Settings
from blackjack.errors import InputError
from blackjack.runs.gates import Baseline
from blackjack.runs.storage.store import Store
from blackjack.tournament.formats import BENCH, Format

PLAN_CHECKS = {
    "precision": fields.share(1e-12, 1),
    "max_rounds": fields.whole(1, 10**9),
    "min_edge": fields.share(-1, 1),
}


def tournament_settings(
    players: PlayerArguments,
    run_format: Format,
    seed: int | str | None,
    rounds: int | None,
    reuse: Path | None,
) -> Settings:
    settings = settings_for(players, run_format.name, seed=seed, rounds=rounds)
    return with_seed_of(reuse, settings, seed is not None)


def bench_settings(
    players: PlayerArguments,
    *,
    seed: int | str | None,
    rounds: int | None,
    reuse: Path | None,
    precision: float | str | None,
    max_rounds: int | None,
    min_edge: float | str | None,
    baseline: str | PathLike[str] | None,
) -> Settings:
    """Make a bench's settings from its options. A baseline gives the seed if nothing else does."""
    before = None if baseline is None else Baseline(Path(baseline))
    usual_seed = before.seed if before else None
    settings = settings_for(players, BENCH.name, seed=seed, rounds=rounds, usual_seed=usual_seed)
    settings = with_seed_of(reuse, settings, seed is not None)
    return as_bench(
        settings, precision=precision, max_rounds=max_rounds, min_edge=min_edge, baseline=before
    )


def as_bench(
    settings: Settings,
    *,
    precision: float | str | None = None,
    max_rounds: int | None = None,
    min_edge: float | str | None = None,
    baseline: Baseline | None = None,
) -> Settings:
    """Add a bench's plan to these settings. Raises InputError."""
    given = {"precision": precision, "max_rounds": max_rounds, "min_edge": min_edge}
    checked = {
        key: fields.argument(f"--{key.replace('_', '-')}", value, PLAN_CHECKS[key])
        for key, value in given.items()
        if value is not None
    }
    edges = baseline.edges_of(settings) if baseline else None
    return replace(settings, kind=BENCH.name, bench=BenchPlan(**checked, baseline=edges))


def with_seed_of(earlier: Path | None, settings: Settings, seed_was_given: bool) -> Settings:
    """Give the settings the seed of the run that they reuse, if there is one."""
    if earlier is None:
        return settings
    with closing(Store(earlier)) as store:
        before = store.settings
    if seed_was_given and settings.seed != before.seed:
        raise InputError(
            f"--reuse takes the seed of {earlier}, but --seed gives another. Leave out --seed"
        )
    if before.kind != settings.kind:
        raise InputError(
            f"--reuse needs a run of the same format ({settings.kind}), but the format of "
            f"{earlier} is {before.kind}"
        )
    return replace(settings, seed=before.seed)
