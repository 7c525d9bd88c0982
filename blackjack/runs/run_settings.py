"""Makes a new run's settings from its entrants and from the options that name other runs."""

from contextlib import closing
from os import PathLike
from pathlib import Path

from msgspec.structs import replace

from blackjack.config import fields
from blackjack.config.game_keys import GameKeys
from blackjack.config.players_file import TABLES, PlayerArguments, settings_for
from blackjack.config.settings import BenchPlan, Settings
from blackjack.errors import InputError
from blackjack.runs.gates import Baseline
from blackjack.runs.qualifiers import Qualifying
from blackjack.runs.storage.store import Store
from blackjack.tournament.formats import BENCH, Format

PLAN_CHECKS = {
    "precision": fields.share(1e-12, 1),
    "max_rounds": fields.whole(1, 10**9),
    "min_edge": fields.share(-1, 1),
    "min_bet_gain": fields.share(-1, 1, "0.5% or 0.005"),
}


def tournament_settings(
    players: PlayerArguments | None,
    run_format: Format,
    seed: int | str | None,
    game: GameKeys,
    reuse: Path | None,
    decide_by: str | None,
    qualifying: Qualifying,
) -> Settings:
    """Make a tournament's settings from its players, from an earlier run, or from both."""
    decider = fields.argument("--decide-by", decide_by, TABLES["tournament"]["decide_by"])
    earlier = qualifying.earlier_run()
    if players is not None:
        settings = settings_for(players, run_format.name, seed=seed, game=game)
    elif earlier:
        settings = earlier.settings_for(run_format, seed, game)
    else:
        raise InputError(
            f"{run_format.name} needs entrants. Give one players.toml, or programs, or an earlier "
            "run with --from and --top"
        )
    settings = replace(settings, decide_by=decider or settings.decide_by)
    settings = reusing(reuse, settings, seed is not None)  # first, since its seed settles ties
    return earlier.seeded(settings, has_own_players=players is not None) if earlier else settings


def bench_settings(
    players: PlayerArguments,
    *,
    seed: int | str | None,
    game: GameKeys,
    reuse: Path | None,
    baseline: str | PathLike[str] | None,
    **plan: float | str | None,
) -> Settings:
    """Make a bench's settings from its options, of which `plan` has those in `PLAN_CHECKS`.

    A baseline gives the seed and the method, if nothing else does.
    """
    before = None if baseline is None else Baseline(Path(baseline))
    usual_seed = before.seed if before else None
    settings = settings_for(players, BENCH.name, seed=seed, game=game, usual_seed=usual_seed)
    settings = replace(settings, method=before.method) if before else settings
    return as_bench(reusing(reuse, settings, seed is not None), before, **plan)


def as_bench(
    settings: Settings, baseline: Baseline | None = None, **plan: float | str | None
) -> Settings:
    """Add a bench's plan to these settings. Raises InputError."""
    checked = {
        key: fields.argument(f"--{key.replace('_', '-')}", value, PLAN_CHECKS[key])
        for key, value in plan.items()
        if value is not None
    }
    edges = baseline.edges_of(settings) if baseline else None
    return replace(settings, kind=BENCH.name, bench=BenchPlan(**checked, baseline=edges))


def reusing(earlier: Path | None, settings: Settings, seed_was_given: bool) -> Settings:
    """Give the settings the seed and the method of the run that they reuse, if there is one."""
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
    return replace(settings, seed=before.seed, method=before.method)
