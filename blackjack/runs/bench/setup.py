"""A bench's settings: when its players stop, and the gates that they must pass."""

from os import PathLike
from pathlib import Path

from msgspec.structs import replace

from blackjack.runs.bench.baseline import Baseline
from blackjack.runs.bench.schedule import BenchSchedule
from blackjack.runs.inputs import fields
from blackjack.runs.inputs.lineup import Lineup, settings_for
from blackjack.runs.settings import BenchPlan, Settings

PLAN_CHECKS = {
    "precision": fields.share(1e-12, 1),
    "max_rounds": fields.whole(1, 10**9),
    "min_edge": fields.share(-1, 1),
}


def bench_settings(
    players: Lineup,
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
    settings = settings_for(
        players, BenchSchedule.kind, seed=seed, rounds=rounds, reuse=reuse, usual_seed=usual_seed
    )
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
    return replace(settings, kind=BenchSchedule.kind, bench=BenchPlan(**checked, baseline=edges))
