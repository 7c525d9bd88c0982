"""A bench's settings: when its players stop, and the gates that they must pass."""

from os import PathLike
from pathlib import Path

from msgspec.structs import replace

from blackjack.runs import fields
from blackjack.runs.bench.baseline import read_baseline
from blackjack.runs.bench.schedule import BenchSchedule
from blackjack.runs.settings import BenchPlan, Settings

PLAN_CHECKS = {
    "precision": fields.share(1e-12, 1),
    "max_rounds": fields.whole(1, 10**9),
    "min_edge": fields.share(-1, 1),
}


def as_bench(
    settings: Settings,
    *,
    precision: float | str | None = None,
    max_rounds: int | None = None,
    min_edge: float | str | None = None,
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
