"""A run as GitHub-flavoured Markdown that fits a job's step summary."""

import html
import re
from collections.abc import Iterator

from blackjack.reports import wording
from blackjack.reports.report import Player, Report
from blackjack.text import visible

LIMIT = 1_000_000
"""Bytes. GitHub drops a step's whole summary above 1 MiB, and the step may have more to add."""

_CUT = "\n*The rest is left out, to fit a step summary. The HTML report has it all.*\n"
_FAULTS_SHOWN = 2
_STDERR_SHOWN = 1500

_MARKUP = re.compile(r"[\\`*_\[\]|~$]|(?<=www)\.", re.IGNORECASE)
# GitHub finds links, mentions and emoji after escapes are gone, but never across an element.
_LINKING = re.compile(r"[@#:](?=\S)")


def markdown_report(report: Report) -> bytes:
    """What matters most comes first, since the end is what gets cut."""
    document = bytearray()
    for block in _blocks(report):
        encoded = f"{block}\n".encode()
        if len(document) + len(encoded) + len(_CUT) > LIMIT:
            return bytes(document) + _CUT.encode()
        document += encoded
    return bytes(document)


def as_text(text: str) -> str:
    """For anywhere in a line but its start."""
    escaped = _MARKUP.sub(r"\\\g<0>", html.escape(visible(text), quote=False))
    return _LINKING.sub(r"<span>\g<0></span>", escaped)


def _blocks(report: Report) -> Iterator[str]:
    yield f"## {wording.kind_title(report)}: {as_text(wording.headline(report))}\n"
    if notice := wording.unfinished_notice(report):
        yield f"> {notice}\n"
    yield f"{wording.settings_line(report)}\n"
    yield (
        "Edge is the return on a flat bet with the luck of the cards taken out, and ± gives its "
        f"95% interval. {wording.best_edge_line(report)}\n"
    )
    record = ["Won", "Lost"] if report.has_matches else []
    numbers = [*record, "Hands", "Edge", "Chips a hand"]
    yield _row("Rank", "Player", *numbers, "Notes")
    yield _row("--:", ":--", *["--:"] * len(numbers), ":--")
    yield from (_standing(player, report) for player in report.entrants)
    for title, items in (
        ("Failed gates", _failures(report)),
        ("Faults", _faults(report)),
        ("Costliest habits", _habits(report)),
    ):
        for index, item in enumerate(items):
            yield item if index else f"\n### {title}\n\n{item}"


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _standing(player: Player, report: Report) -> str:
    standing = player.standing
    record = [standing.wins, standing.losses] if report.has_matches else []
    return _row(
        str(standing.rank),
        as_text(player.name),
        *(f"{count:,}" for count in (*record, player.skill.hands)),
        wording.edge_text(player),
        wording.chips_text(player),
        ", ".join(wording.tags(player, report)),
    )


def _item(player: Player, said: str) -> str:
    # Asterisks would not do: next to a name's spaces or punctuation they are not emphasis.
    return f"- <b>{as_text(player.name)}</b> {as_text(said)}"


def _failures(report: Report) -> Iterator[str]:
    for player in report.entrants:
        if player.failure and player.failed_on_merit:
            yield _item(player, player.failure)


def _faults(report: Report) -> Iterator[str]:
    for player in report.entrants:
        for offence in player.offences[:_FAULTS_SHOWN]:
            item = _item(player, f"{offence.fault.message} ({wording.fault_place(offence)})")
            if stderr := offence.fault.stderr.strip()[-_STDERR_SHOWN:]:
                # On one line, since an empty one would end the HTML and let Markdown begin.
                lines = html.escape(visible(stderr, keep="\n\t")).replace("\n", "&#10;")
                item += f"\n  <details><summary>stderr</summary><pre>{lines}</pre></details>"
            yield item


def _habits(report: Report) -> Iterator[str]:
    for player in report.entrants:
        if habits := player.profile.habits():
            yield "\n".join([_item(player, "").rstrip(), *(f"  - {habit}" for habit in habits)])
