"""A run as GitHub-flavoured Markdown, and what any job's step summary needs."""

import html
import re
from collections.abc import Iterable, Iterator

from blackjack.reports import wording
from blackjack.reports.report import Player, Report
from blackjack.text import visible

LIMIT = 1_000_000
"""The most bytes. GitHub drops a summary above 1 MiB, and the step may add more after ours."""

_FAULTS_SHOWN = 2
_STDERR_SHOWN = 1500

_MARKUP = re.compile(r"[\\`*_\[\]|~$]|(?<=www)\.", re.IGNORECASE)
# GitHub finds links, mentions and emoji even in escaped text, but never across an HTML element.
_LINKING = re.compile(r"[@#:](?=\S)")


def markdown_report(report: Report) -> bytes:
    return step_summary(_blocks(report), whole="The HTML report")


def step_summary(blocks: Iterable[str], whole: str) -> bytes:
    """Join as many of the first blocks as fit in `LIMIT`. `whole` names the output with all."""
    cut = f"\n*The rest is left out, to fit a step summary. {whole} has it all.*\n".encode()
    document = bytearray()
    for block in blocks:
        encoded = f"{block}\n".encode()
        if len(document) + len(encoded) + len(cut) > LIMIT:
            return bytes(document) + cut
        document += encoded
    return bytes(document)


def as_text(text: str) -> str:
    """Escape text for Markdown. The result is safe anywhere in a line except at its start."""
    escaped = _MARKUP.sub(r"\\\g<0>", html.escape(visible(text), quote=False))
    return _LINKING.sub(r"<span>\g<0></span>", escaped)


def as_code(lines: Iterable[str]) -> str:
    """Return an indented code block. Unlike a fenced one, it cannot be ended by its own text."""
    return "".join("    " + visible(line, keep="\t") + "\n" for line in lines)


def table_row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _blocks(report: Report) -> Iterator[str]:
    yield f"## {report.format.title}: {as_text(wording.headline(report))}\n"
    if notice := wording.unfinished_notice(report):
        yield f"> {notice}\n"
    yield f"{wording.settings_line(report)}\n"
    yield (
        "Edge is the return on a flat bet with the luck of the cards taken out, and ± gives its "
        f"95% interval. {wording.best_edge_line(report)}\n"
    )
    if report.has_bet_gains:
        best = wording.best_bettor_line(report.state.settings.game)
        yield f"Bet gain shows {wording.BET_GAIN_MEANS} {as_text(best)}\n"
    columns = report.columns
    yield table_row("Rank", "Player", *(column.title for column in columns), "Notes")
    yield table_row("--:", ":--", *["--:"] * len(columns), ":--")
    for player in report.entrants:
        figures = (as_text(wording.figure_text(column.figure(player))) for column in columns)
        notes = ", ".join(wording.tags(player, report))
        yield table_row(str(player.standing.rank), as_text(player.name), *figures, notes)
    for title, items in (
        ("Failed gates", _failures(report)),
        ("Faults", _faults(report)),
        ("Costliest habits", _habits(report)),
    ):
        for index, item in enumerate(items):
            yield item if index else f"\n### {title}\n\n{item}"


def _item(player: Player, text: str) -> str:
    # Asterisks do not make a name bold if it starts or ends with a space or with punctuation.
    return f"- <b>{as_text(player.name)}</b> {as_text(text)}"


def _failures(report: Report) -> Iterator[str]:
    for player in report.entrants:
        if player.failure and player.failed_on_merit:
            yield _item(player, player.failure)


def _faults(report: Report) -> Iterator[str]:
    for player in report.entrants:
        for offence in player.offences[:_FAULTS_SHOWN]:
            item = _item(player, f"{offence.fault.message} ({wording.fault_place(offence)})")
            if stderr := offence.fault.stderr.strip()[-_STDERR_SHOWN:]:
                # Keep it on one line: an empty line would end the HTML, and Markdown would begin.
                lines = html.escape(visible(stderr, keep="\n\t")).replace("\n", "&#10;")
                item += f"\n  <details><summary>stderr</summary><pre>{lines}</pre></details>"
            yield item


def _habits(report: Report) -> Iterator[str]:
    for player in report.entrants:
        if habits := player.profile.habits():
            yield "\n".join([_item(player, "").rstrip(), *(f"  - {habit}" for habit in habits)])
