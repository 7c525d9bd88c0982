"""`bj-tourney check-dealer`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from blackjack.cli.app import emit, run_until_stopped, warn_of_stale
from blackjack.cli.check import CheckOutput, check_output_files, write_and_exit
from blackjack.cli.options import seconds_option
from blackjack.errors import InputError

if TYPE_CHECKING:
    from blackjack.classroom.checklist import CheckReport


def check_dealer(
    dealer: Annotated[
        str, Argument(metavar="DEALER", help="A program that deals, as bjdealer does.")
    ],
    output: CheckOutput,
    timeout: Annotated[
        float, seconds_option("How long it may keep all its players waiting. By default 10.")
    ] = 10.0,
    only: Annotated[
        list[str] | None,
        Option(metavar="ID", help="After the first game, play only for this check. Repeatable."),
    ] = None,
    strict: Annotated[
        bool, Option("--strict", help="Require all that bjdealer does, beyond the assignment.")
    ] = False,
) -> None:
    """Check a dealer against the rules and the protocol."""
    from blackjack.builds.control import control_start
    from blackjack.builds.host_checks import check_host
    from blackjack.classroom.check_output import as_text
    from blackjack.classroom.checklist import DEALER_CHECKS
    from blackjack.classroom.dealer_check import dealer_checker
    from blackjack.config import fields
    from blackjack.config.commands import is_lab_strategy
    from blackjack.config.players_file import is_players_file, settings_for
    from blackjack.terminal.look import Look
    from blackjack.terminal.status_line import Waiting

    asked = [
        fields.argument("--only", name, fields.one_of(*DEALER_CHECKS))
        for name in only or DEALER_CHECKS
    ]
    seconds = fields.argument("--timeout", timeout, fields.seconds)
    if is_players_file(dealer) or is_lab_strategy(Path(dealer)):
        raise InputError(f"{dealer} is not a program. Name the dealer itself")
    settings = settings_for([dealer], "check")
    (entrant,) = settings.entrants
    warn_of_stale([dealer])
    check_output_files(output, settings)
    check_host([entrant])

    async def examine() -> "CheckReport":
        report = await dealer_checker.check_dealer(entrant, seconds, asked, strict)
        if report.failures:
            await control_start(entrant, settings.timeouts.start)
        return report

    waiting = Waiting("Checking, in twenty to forty games")
    report = run_until_stopped(lambda: waiting.during(examine), as_parent=True)
    if output.has_text:
        emit(as_text(report, Look.of(sys.stdout), every_check=True))
    write_and_exit("check-dealer", [report], output)
