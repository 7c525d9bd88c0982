"""`bj-tourney check-dealer`."""

from typing import Annotated

from typer import Argument, Option

from blackjack.cli.app import warn_about_programs
from blackjack.cli.check import CheckOutput, check_and_report
from blackjack.cli.options import Tables, TimeoutOptions, seconds_option


def check_dealer(
    dealers: Annotated[
        list[str],
        Argument(
            metavar="PLAYERS.toml | DEALER...",
            help='A file of entrants with dealers, or programs, as ./mine or "python3 deal.py".',
        ),
    ],
    *,
    timeout: Annotated[
        float | None,
        seconds_option(
            "How long it may keep all its players waiting. By default 10.",
            "--start-timeout",
            "--timeout",
        ),
    ] = None,
    only: Annotated[
        list[str] | None,
        Option(metavar="ID", help="After the first game, play only for this check. Repeatable."),
    ] = None,
    strict: Annotated[
        bool, Option("--strict", help="Require all that bjdealer does, beyond the assignment.")
    ] = False,
    output: CheckOutput,
    tables: Tables = None,
) -> None:
    """Check dealers against the rules and the protocol.

    \b
    Example:
      bj-tourney check-dealer ./bjdealer
    """

    from blackjack.classroom.checklist import DEALER_CHECKS
    from blackjack.classroom.dealer_check.dealer_checker import Demands
    from blackjack.config import fields
    from blackjack.config.players_file import dealers_for

    asked = tuple(
        fields.argument("--only", name, fields.one_of(*DEALER_CHECKS))
        for name in only or DEALER_CHECKS
    )
    settings = TimeoutOptions(start_timeout=timeout).applied_to(dealers_for(dealers))
    warn_about_programs(dealers)
    check_and_report(settings, output, tables, Demands(asked, strict))
