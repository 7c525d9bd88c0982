"""`bj-tourney grade`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from blackjack.cli.options import ExecutionOptions, Json, NewRunOptions, seconds_option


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
) -> None:
    """Check and bench a class, and write a gradebook and a feedback page for each student."""
    from blackjack.cli.grading import run_grading

    run_grading(players, options, new, execution)
