"""`bj-tourney manual`. The pages are in the package, since an installed copy has no docs/."""

import re
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from blackjack.cli.app import emit
from blackjack.errors import InputError
from blackjack.text import did_you_mean, quoted

_PAGES = Path(__file__).parent.parent / "manual"
_MARKS_FOR_TESTS = re.compile(r"(?m)^ *<!--.*-->\n")


def manual(
    page: Annotated[
        str | None, Argument(metavar="[PAGE]", help="The page to print. Leave it out for a list.")
    ] = None,
) -> None:
    """Print a page of the manual, or list the pages.

    \b
    Examples:
      bj-tourney manual instructors
      bj-tourney manual protocol | less
    """
    pages = {path.stem: path.read_text(encoding="utf-8") for path in sorted(_PAGES.glob("*.md"))}
    if page is None:
        for name, text in pages.items():
            title = text.partition("\n")[0].removeprefix("# ")
            emit(f"{name:<14}{title}\n")
        emit("\nTo read one: bj-tourney manual PAGE\n")
        return
    name = Path(page.lower().partition("#")[0]).stem  # so that a link's target works too
    if name not in pages:
        raise InputError(
            f"the manual has no page {quoted(page)}.{did_you_mean(name, pages)} "
            "`bj-tourney manual` lists the pages"
        )
    text = _MARKS_FOR_TESTS.sub("", pages[name])
    emit(_for_a_terminal(text) if sys.stdout.isatty() else text)


def _for_a_terminal(markdown: str) -> str:
    from rich.console import Console
    from rich.markdown import Markdown

    console = Console()
    with console.capture() as captured:
        console.print(Markdown(markdown, code_theme="ansi_dark", hyperlinks=False))
    return captured.get()
