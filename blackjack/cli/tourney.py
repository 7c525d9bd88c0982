"""`bj-tourney`. Each command imports what it needs when it runs, so that the others start fast."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from blackjack.cli import bench, check, grade, init, intake, join, replay, report, tournaments
from blackjack.cli.app import Status, emit, new_app, run_app, say
from blackjack.cli.options import with_option_groups

_COMMANDS: tuple[Callable[..., None], ...] = (
    init.init,
    tournaments.round_robin,
    tournaments.elimination,
    bench.bench,
    tournaments.resume,
    join.join,
    report.report,
    replay.replay,
    check.check,
    check.check_dealer,
    intake.intake,
    grade.grade,
)


def _without_a_command(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        from importlib import metadata

        emit(f"bj-tourney {metadata.version('bj-tourney')}\n")
        raise typer.Exit
    if context.invoked_subcommand is None:
        say(context.get_help())
        raise typer.Exit(Status.BAD_INPUT)


def main() -> None:
    app = new_app("Blackjack tournaments for player programs written in any language.")
    app.callback(invoke_without_command=True)(_without_a_command)
    # typer builds the options of every command that it is given, whichever is run.
    named = [each for each in _COMMANDS if [each.__name__.replace("_", "-")] == sys.argv[1:2]]
    for command in named or _COMMANDS:
        app.command()(with_option_groups(command))
    run_app(app, "bj-tourney")
