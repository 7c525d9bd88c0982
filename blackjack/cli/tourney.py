"""`bj-tourney`. Each command imports what it needs when it runs, so that the others start fast."""

import sys
from collections.abc import Callable

from blackjack.cli import (
    autograder,
    bench,
    check,
    check_dealer,
    grade,
    init,
    intake,
    join,
    replay,
    report,
    resume,
    show,
    tournaments,
)
from blackjack.cli.app import new_app, run_app
from blackjack.cli.options import add_commands, needs_a_command

_COMMANDS: tuple[Callable[..., None], ...] = (
    init.init,
    *tournaments.COMMANDS,
    bench.bench,
    resume.resume,
    join.join,
    report.report,
    replay.replay,
    show.show,
    check.check,
    check_dealer.check_dealer,
    intake.intake,
    grade.grade,
    autograder.autograder,
)


def main() -> None:
    app = new_app("Blackjack tournaments for player programs written in any language.")
    app.callback(invoke_without_command=True)(needs_a_command)
    # typer builds the options of every command that it is given, whichever is run.
    named = [each for each in _COMMANDS if [each.__name__.replace("_", "-")] == sys.argv[1:2]]
    add_commands(app, *(named or _COMMANDS))
    run_app(app, "bj-tourney")
