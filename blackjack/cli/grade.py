"""`bj-tourney grade`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from blackjack.cli.options import DryRun, ExecutionOptions, Json, NewRunOptions, seconds_option
from blackjack.errors import InputError


@dataclass(frozen=True)
class GradeOptions:
    gradescope: Annotated[
        Path | None,
        Option(metavar="FILE", help="For one submission: write Gradescope's results.json here."),
    ] = None
    time_limit: Annotated[
        float | None,
        seconds_option("With --gradescope, stop by then. By default 480."),
    ] = None
    json: Json = False


def grade(
    players: Annotated[
        str, Argument(metavar="PLAYERS.toml | PLAYER", help="A file of entrants, or one program.")
    ],
    options: GradeOptions,
    new: NewRunOptions,
    execution: ExecutionOptions,
    dry: DryRun = False,
) -> None:
    """Check and bench a class, and write a gradebook and a feedback page for each student."""
    from blackjack.cli import grading as pipeline

    shared = players, new, execution, options.json
    if options.gradescope and dry:
        raise InputError("--dry-run writes no file for --gradescope. Leave out one of them")
    if options.gradescope:
        pipeline.grade_for_gradescope(*shared, options.gradescope, options.time_limit)
    elif options.time_limit is not None:
        raise InputError("--time-limit goes with --gradescope. A class is given all it needs")
    elif dry:
        pipeline.estimate_grading(*shared)
    else:
        pipeline.grade_class(*shared)
