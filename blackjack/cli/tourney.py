"""`bj-tourney`. Each command imports what it needs when it runs, so that the others start fast."""

import sys
from collections.abc import Callable
from itertools import chain

from blackjack.cli import (
    autograder,
    bench,
    check,
    check_dealer,
    grade,
    init,
    intake,
    join,
    manual,
    replay,
    report,
    resume,
    show,
    tournaments,
)
from blackjack.cli.app import new_app, run_app
from blackjack.cli.options import add_commands, needs_a_command

_DESCRIPTION = """Blackjack tournaments for player programs written in any language.

\b
To start:
  bj-tourney init my-class && cd my-class
  bj-tourney round-robin players.toml

For a command's options and examples, run `bj-tourney COMMAND --help`. The programs bjdealer (one
game) and bj-lab (strategy charts, and play by hand) have their own --help.
"""

_COMMANDS: dict[str, tuple[Callable[..., None], ...]] = {
    "Hold a tournament": (init.init, *tournaments.COMMANDS, resume.resume, join.join),
    "Test a player or a dealer": (check.check, bench.bench, check_dealer.check_dealer),
    "Grade a class": (intake.intake, grade.grade, autograder.autograder),
    "Look at a stored run": (report.report, replay.replay, show.show),
    "Learn more": (manual.manual,),
}


def main() -> None:
    app = new_app(_DESCRIPTION)
    app.callback(invoke_without_command=True)(needs_a_command)
    # typer builds the options of every command that it is given, whichever is run.
    by_name = {each.__name__.replace("_", "-"): each for each in chain(*_COMMANDS.values())}
    if named := by_name.get("".join(sys.argv[1:2])):
        add_commands(app, named)
    else:
        for heading, commands in _COMMANDS.items():
            add_commands(app, *commands, heading=heading)
    run_app(app, "bj-tourney")
