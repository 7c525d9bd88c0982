"""A bench's settings, from a file of entrants or from bare programs."""

import os
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from msgspec.structs import replace

from blackjack.errors import InputError
from blackjack.runs import fields
from blackjack.runs.bench.baseline import read_baseline
from blackjack.runs.bench.schedule import BenchSchedule
from blackjack.runs.players_file import load_settings, settings_from
from blackjack.runs.run import with_seed_of
from blackjack.runs.settings import BenchPlan, Settings

_CHECKS = {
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
    words = [os.fspath(player) for player in players]
    files = [word for word in words if _is_players_file(word)]
    if not words or (files and len(words) > 1):
        raise InputError("bench takes either one players.toml, or one or more programs")
    kind = BenchSchedule.kind
    if files:
        settings = load_settings(Path(files[0]), kind, seed=seed, rounds=rounds)
    else:
        document = {"player": [{"command": word} for word in words]}
        try:
            settings = settings_from(
                document, kind, "the command line", Path(), seed=seed, rounds=rounds
            )
        except InputError as error:
            raise InputError(str(error).replace("\n  [[player]]", "\n  program")) from None
    return settings if reuse is None else with_seed_of(reuse, settings, seed is not None)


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
        key: fields.argument(f"--{key.replace('_', '-')}", value, _CHECKS[key])
        for key, value in given.items()
        if value is not None
    }
    edges = None if baseline is None else read_baseline(Path(baseline), settings)
    return replace(settings, kind=BenchSchedule.kind, bench=BenchPlan(**checked, baseline=edges))


def _is_players_file(word: str) -> bool:
    """Not so a command that only ends in one, as `python3 bot.py tuning.toml`."""
    return word.lower().endswith(".toml") and (" " not in word or os.path.isfile(word))
