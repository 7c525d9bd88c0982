"""Shows a run while it is played, and how it ended."""

import sys
from pathlib import Path
from typing import TextIO

from blackjack.reports.terminal.final import final_lines
from blackjack.reports.terminal.kinds import board_for
from blackjack.reports.terminal.look import Look, is_screen
from blackjack.reports.terminal.plain import Log
from blackjack.runs.progress import Progress


async def watch(progress: Progress, folder: Path) -> None:
    """Report on stderr until cancelled."""
    board = board_for(progress.state)
    log = Log(progress, board, sys.stderr)
    log.tell_start(folder)
    if is_screen(sys.stderr):
        from blackjack.reports.terminal.live import show_dashboard

        await show_dashboard(progress, board, log, sys.stderr)
    else:
        await log.follow()


def final_report(progress: Progress, stream: TextIO) -> str:
    """The text that ends a run, laid out for `stream`."""
    look = Look.of(stream)
    return look.render(final_lines(progress, look))
