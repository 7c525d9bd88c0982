"""A bench's settings, from a file of entrants or from bare programs."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from msgspec.structs import replace

from blackjack.runs import fields
from blackjack.runs.bench.baseline import read_baseline
from blackjack.runs.bench.schedule import BenchSchedule
from blackjack.runs.lineup import settings_for_players
from blackjack.runs.run import with_seed_of
from blackjack.runs.settings import BenchPlan, Settings

PLAN_CHECKS = {
    "precision": fields.number(1e-12, 1),
    "max_rounds": fields.whole(1, 10**9),
    "min_edge": fields.number(-1, 1, "a return per hand, as -0.03 for -3%,"),
}


def players_to_bench(
    players: Sequence[str | PathLike[str]],
    *,
    seed: int | str | None = None,
    rounds: int | None = None,
    reuse: Path | None = None,
) -> Settings:
    """From one `.toml` file, or from commands that run in the current folder."""
    settings = settings_for_players(players, BenchSchedule.kind, seed=seed, rounds=rounds)
    return with_seed_of(reuse, settings, seed is not None)


def as_bench(
    settings: Settings,
    *,
    precision: float | None = None,
    max_rounds: float | None = None,
    min_edge: float | None = None,
    baseline: str | PathLike[str] | None = None,
) -> Settings:
    """Any settings as those of a bench, ready for `new_run`. Raises InputError."""
    given = {"precision": precision, "max_rounds": max_rounds, "min_edge": min_edge}
    checked = {
        key: fields.argument(f"--{key.replace('_', '-')}", value, PLAN_CHECKS[key])
        for key, value in given.items()
        if value is not None
    }
    edges = None if baseline is None else read_baseline(Path(baseline), settings)
    return replace(settings, kind=BenchSchedule.kind, bench=BenchPlan(**checked, baseline=edges))
