"""Shows a run while it is played, and how it ended."""

import sys
from pathlib import Path
from typing import TextIO

from blackjack.reports.terminal.final import final_lines, stored_lines
from blackjack.reports.terminal.kinds import board_for
from blackjack.reports.terminal.plain import Log, NamelessLog
from blackjack.runs.progress import Progress
from blackjack.runs.state import RunState
from blackjack.terminal.look import Look, is_screen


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


async def watch_without_names(progress: Progress) -> None:
    """How far the run is, and no more, on stderr until cancelled."""
    await NamelessLog(progress, board_for(progress.state), sys.stderr).follow()


def stored_report(state: RunState, seed: int | None, stream: TextIO) -> str:
    """`final_report` for a run that was read from its folder."""
    look = Look.of(stream)
    return look.render(stored_lines(state, seed, look))


def final_report(progress: Progress, stream: TextIO) -> str:
    """The text that ends a run, laid out for `stream`."""
    look = Look.of(stream)
    return look.render(final_lines(progress, look))
