"""A bench's settings: when its players stop, and the gates that they must pass.

A run that reuses another takes its seed.
"""

from contextlib import closing
from os import PathLike
from pathlib import Path

from msgspec.structs import replace

from blackjack.config import fields
from blackjack.config.arguments import PlayerArguments, settings_for
from blackjack.config.settings import BenchPlan, Settings
from blackjack.errors import InputError
from blackjack.runs.gates import Baseline
from blackjack.runs.storage.store import Store
from blackjack.tournament.formats import BENCH

PLAN_CHECKS = {
    "precision": fields.share(1e-12, 1),
    "max_rounds": fields.whole(1, 10**9),
    "min_edge": fields.share(-1, 1),
}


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
    """From the options of `bench`. A baseline gives the seed if nothing else does."""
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
    """Any settings as those of a bench, ready for `new_run`. Raises InputError."""
    given = {"precision": precision, "max_rounds": max_rounds, "min_edge": min_edge}
    checked = {
        key: fields.argument(f"--{key.replace('_', '-')}", value, PLAN_CHECKS[key])
        for key, value in given.items()
        if value is not None
    }
    edges = baseline.edges_of(settings) if baseline else None
    return replace(settings, kind=BENCH.name, bench=BenchPlan(**checked, baseline=edges))


def with_seed_of(earlier: Path | None, settings: Settings, seed_was_given: bool) -> Settings:
    if earlier is None:
        return settings
    with closing(Store(earlier)) as store:
        before = store.settings
    if seed_was_given and settings.seed != before.seed:
        raise InputError(f"--reuse takes the seed of {earlier}, which is another. Leave out --seed")
    if before.kind != settings.kind:
        raise InputError(
            f"--reuse needs a run of the same kind, and {earlier} holds: {before.kind}"
        )
    return replace(settings, seed=before.seed)
