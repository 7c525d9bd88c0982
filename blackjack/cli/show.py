"""`bj-tourney show`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from blackjack.cli.app import say
from blackjack.cli.options import Anonymous, RunFolder


def show(
    folder: RunFolder,
    html: Annotated[Path, Option(metavar="FILE", help="The page to write.")],
    anonymous: Anonymous = False,
) -> None:
    """Write a finished tournament as a show for a projector.

    \b
    Example:
      bj-tourney show final --html show.html
    """
    from blackjack.cli import outputs
    from blackjack.reports.html.show_page import html_show

    outputs.write_page(html, folder, lambda: html_show(folder, anonymous))
    if anonymous:
        outputs.prepare_pseudonyms(folder)
    else:
        say("It shows the real names. For pseudonyms, add --anonymous.")
