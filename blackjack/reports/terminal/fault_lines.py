"""Faults as lines of text, for the dashboard, the log and the final report."""

from collections.abc import Sequence

from blackjack.terminal.lines import BAD, CAUTION, FAINT, STRONG, Line, heading
from blackjack.terminal.look import Look
from blackjack.text import counted
from blackjack.tournament.formats import Format
from blackjack.tournament.matches import Offence
from blackjack.tournament.standings import offences_by_name

_NAME_WIDTH = 40
_STDERR_LINES = 2
_FORGIVEN_SHOWN = 2  # for each entrant: one that always times out does so in every match


def fault_line(offence: Offence, look: Look, name_width: int = _NAME_WIDTH) -> Line:
    name = Line(
        look.name(offence.name, name_width),
        f"{STRONG} {BAD if offence.disqualifies else CAUTION}",
    )
    match = f" (match {offence.match})" if offence.match else ""  # anonymous reports have none
    return name + f" {look.text(offence.fault.message)}" + Line(match, FAINT)


def fault_news(offence: Offence, look: Look, run_format: Format) -> Line:
    label = run_format.disqualified_word.capitalize() if offence.disqualifies else "Forgiven"
    return Line(f"{label}: ") + fault_line(offence, look)


def fault_report(offences: Sequence[Offence], look: Look, run_format: Format) -> list[Line]:
    """List the faults that disqualified, then the forgiven ones. Each list ends in a blank line."""
    by_match = sorted(offences, key=lambda offence: offence.match)
    lines: list[Line] = []
    if disqualifying := [offence for offence in by_match if offence.disqualifies]:
        lines.append(heading(run_format.disqualified_word.capitalize(), look.width))
        for offence in disqualifying:
            lines += _explained(offence, look)
        lines.append(Line())

    if forgiven := offences_by_name(offence for offence in offences if not offence.disqualifies):
        lines.append(heading("Forgiven", look.width, "none of these disqualifies"))
        for own in forgiven.values():
            for offence in own[:_FORGIVEN_SHOWN]:
                lines += _explained(offence, look)
            if more := len(own[_FORGIVEN_SHOWN:]):
                lines.append(Line(f"  and {counted(more, 'more forgiven fault')}", FAINT))
        lines.append(Line())
    return lines


def _explained(offence: Offence, look: Look) -> list[Line]:
    lines = fault_line(offence, look).wrap(look.width, indent=2)
    for index, text in enumerate(_useful_lines(offence.fault.stderr)):
        label = Line("  stderr: " if index == 0 else " " * 10, FAINT)
        lines += (label + look.text(text)).cut(2 * look.width).wrap(look.width, indent=10)
    return lines


def _useful_lines(stderr: str) -> list[str]:
    """Return the last lines that have words in them, without a traceback's stack frames."""
    worded = [line for line in stderr.splitlines() if any(map(str.isalnum, line))]
    useful = [
        line
        for line in worded
        if not (line[0].isspace() and line.lstrip().startswith("at "))
        and not line.startswith("Node.js v")
    ]
    return [" ".join(line.split()) for line in (useful or worded)[-_STDERR_LINES:]]
