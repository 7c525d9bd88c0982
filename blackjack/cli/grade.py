"""`bj-tourney grade`."""

import os
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from blackjack.cli.app import emit, run_until_stopped, say
from blackjack.cli.options import (
    DryRun,
    ExecutionOptions,
    GameOptions,
    Json,
    NewRunOptions,
    seconds_option,
)
from blackjack.errors import InputError

if TYPE_CHECKING:
    from blackjack.classroom.grading.gradebook import Grading
    from blackjack.classroom.grading.gradescope import Autograder

GRADESCOPE_SECONDS = 480  # Gradescope allows 600, and is slow to start and to end


@dataclass(frozen=True)
class GradeOptions:
    rubric: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Take [grading], [game] and any other settings from this file."
        ),
    ] = None
    roster: Annotated[
        Path | None,
        Option(metavar="FILE", help="The course's gradebook as CSV, to fill in as upload.csv."),
    ] = None
    column: Annotated[
        str | None, Option(metavar="NAME", help="The roster's column for the points.")
    ] = None
    id_column: Annotated[
        str | None, Option(metavar="NAME", help="The roster's column with the entrants' ids.")
    ] = None
    adjust: Annotated[
        Path | None,
        Option(metavar="FILE", help="A CSV with id, and any of points, late_days and comment."),
    ] = None
    gradescope: Annotated[
        Path | None,
        Option(metavar="FILE", help="For one submission: write Gradescope's results.json here."),
    ] = None
    time_limit: Annotated[
        float | None,
        seconds_option("With --gradescope, stop after this time. By default 480."),
    ] = None
    json: Json = False


def grade(
    players: Annotated[
        str, Argument(metavar="PLAYERS.toml | PLAYER", help="A file of entrants, or one program.")
    ],
    options: GradeOptions,
    game: GameOptions,
    new: NewRunOptions,
    execution: ExecutionOptions,
    dry: DryRun = False,
) -> None:
    """Grade players and dealers: a gradebook and feedback pages.

    The rubric is the table [grading] in players.toml, or in a file of its own. Without one,
    only the player's checks earn points.

    \b
    For the rubric's keys:        bj-tourney manual grading
    For a class, step by step:    bj-tourney manual instructors

    \b
    Examples:
      bj-tourney grade players.toml --rubric rubric.toml --roster export.csv
      bj-tourney grade players.toml --rubric rubric.toml --reuse grades
    """
    from blackjack.classroom.grading.course import load_course
    from blackjack.classroom.grading.pipeline import grade_class
    from blackjack.cli.playing import CommandFrontend, print_forecast
    from blackjack.execution.options import Execution

    if options.gradescope and dry:
        raise InputError("--dry-run writes no file for --gradescope. Leave out one of them")
    if options.time_limit is not None and not options.gradescope:
        raise InputError("--time-limit goes with --gradescope. Grading a class has no time limit")
    autograder = None
    if options.gradescope:
        autograder = _autograder(options.gradescope, options.time_limit, players)
        # Gradescope shows all of its host's cores, but grants only half of one.
        execution = replace(execution, tables=execution.tables or 1)
    with autograder.reporting_errors(but=Exit) if autograder else nullcontext():
        keys = game.game_keys(new.rounds)
        settings, course = load_course(
            players, seed=new.seed, game=keys, reuse=new.reuse, rubric=options.rubric
        )
        course = course.with_sheets(
            options.roster, options.column, options.id_column, options.adjust
        )
        where, frontend = Execution(**asdict(execution)), CommandFrontend()
        if dry:
            from blackjack.classroom.grading.forecast import forecast_grading

            found = forecast_grading(settings, course, new.reuse, where, say, run_until_stopped)
            print_forecast(found, options.json)
            return
        grading = grade_class(settings, course, new.out, new.reuse, where, frontend, autograder)
    print_grading(grading, options.json)


def print_grading(grading: "Grading", json: bool) -> None:
    from blackjack.classroom.grading.summary import summary

    emit(grading.results().to_json() if json else summary(grading))


def _autograder(file: Path, time_limit: float | None, players: str) -> "Autograder":
    """Start Gradescope's results file, unless that would overwrite a file that is needed."""
    from blackjack.classroom.grading.course import load_course
    from blackjack.classroom.grading.gradescope import Autograder
    from blackjack.cli.outputs import refuse_to_overwrite_inputs
    from blackjack.config import fields
    from blackjack.reports.files import is_run_data_file

    seconds = fields.argument("--time-limit", time_limit, fields.number(1, 1_000_000))
    if os.path.isfile(file):
        try:
            entrants = load_course(players)[0].programs
        except InputError:  # it is raised again later, when the student can be shown it
            entrants = ()
        refuse_to_overwrite_inputs({"gradescope": file}, entrants)
    if is_run_data_file(Path(os.path.realpath(file))):
        raise InputError(f"--gradescope would overwrite a run's own {file}. Name another file")
    return Autograder(file, seconds or GRADESCOPE_SECONDS)
