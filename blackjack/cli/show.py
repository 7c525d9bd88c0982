"""`bj-tourney show`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from blackjack.cli.app import say
from blackjack.cli.options import RunFolder


def show(
    folder: RunFolder,
    html: Annotated[Path, Option(metavar="FILE", help="The page to write.")],
    anonymous: Annotated[
        bool, Option("--anonymous", help="Use pseudonyms in place of the entrants' names.")
    ] = False,
) -> None:
    """Write a finished tournament as a show for a projector, which ends with the podium."""
    from blackjack.cli import outputs
    from blackjack.reports.html.show_page import html_show

    outputs.write_page(html, folder, lambda: html_show(folder, anonymous))
    if anonymous:
        outputs.prepare_pseudonyms(folder)
    else:
        say("It shows the real names. For pseudonyms, add --anonymous.")
