"""The `bj-tourney intake` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from blackjack.cli.app import emit, say
from blackjack.cli.options import whole_option


def intake(
    source: Annotated[
        Path,
        Argument(metavar="SOURCE", help="A folder for each student, or a course service's export."),
    ],
    add: Annotated[
        bool, Option("--add", help="Append the students that an existing players.toml lacks.")
    ] = False,
    update: Annotated[
        bool,
        Option("--update", help="As --add, and take new versions too. The old ones are kept."),
    ] = False,
    prefix: Annotated[
        str | None,
        Option(
            metavar="TEXT", help="Remove this from folders' names. By default, what most share."
        ),
    ] = None,
    max_size: Annotated[
        int,
        whole_option(
            metavar="MIB", help="The size limit of an unpacked submission. By default 100."
        ),
    ] = 100,
) -> None:
    """Copy submissions into this folder, and write a players.toml.

    \b
    Examples:
      bj-tourney intake submissions.zip
      bj-tourney intake late.zip --update
    """
    from blackjack.classroom.intake.printout import summary
    from blackjack.classroom.intake.take_in import take_in
    from blackjack.config import fields

    max_mib = fields.argument("--max-size", max_size, fields.whole(1, 4096))
    done = take_in(
        source, Path(), add=add, update=update, prefix=prefix, max_mib=max_mib, print_progress=say
    )
    emit(summary(done))
