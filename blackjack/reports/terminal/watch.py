"""A run in the terminal: its progress while it is played, and its final report."""

import sys
from pathlib import Path
from typing import TextIO

from blackjack.reports.terminal.bench_board import BenchBoard
from blackjack.reports.terminal.board import Board
from blackjack.reports.terminal.bracket_board import BracketBoard
from blackjack.reports.terminal.cross_table_board import CrossTableBoard
from blackjack.reports.terminal.fault_lines import fault_report
from blackjack.reports.terminal.log import Log
from blackjack.reports.wording import limits_words
from blackjack.runs.progress import Progress
from blackjack.runs.state import RunState
from blackjack.terminal.lines import FAINT, Line, heading
from blackjack.terminal.look import Look, is_screen
from blackjack.text import counted, duration
from blackjack.tournament.formats import Layout

_BOARDS: dict[Layout, type[Board]] = {
    Layout.STANDINGS: Board,
    Layout.CROSS_TABLE: CrossTableBoard,
    Layout.BRACKET: BracketBoard,
    Layout.EDGES: BenchBoard,
}


def board_for(state: RunState) -> Board:
    return _BOARDS[state.settings.format.layout](state)


async def watch(progress: Progress, folder: Path, shown: RunState) -> None:
    """Show the dashboard or the log on stderr, until cancelled.

    `shown` is the run's own state, or its copy under pseudonyms.
    """
    board = board_for(shown)
    log = Log(progress, board, sys.stderr)
    log.print_start(folder)
    if is_screen(sys.stderr):
        from blackjack.reports.terminal.dashboard import show_dashboard

        await show_dashboard(progress, board, log, sys.stderr)
    else:
        await log.follow()


def final_report(progress: Progress, stream: TextIO) -> str:
    """Return the text that ends a run, laid out for `stream`."""
    settings = progress.state.settings
    played = counted(progress.matches_played, *settings.format.match_nouns)
    effort = f"Played {played} in {duration(progress.elapsed)}"
    if reused := progress.matches_reused:
        effort += f", and reused {reused:,} from an earlier run"
    return _report(board_for(progress.state), effort, Look.of(stream))


def stored_report(state: RunState, stream: TextIO) -> str:
    """Return the final report of a run read from its folder."""
    board = board_for(state)
    return _report(board, board.count(), Look.of(stream))


def _report(board: Board, effort: str, look: Look) -> str:
    """Lay out the final report. The winner comes last, so that it stays on screen."""
    board.sample()
    game, seed = board.state.settings.game, board.state.shown_seed
    rules = [game.rules_and_decks, *limits_words(game)]
    lines = [
        heading(board.format.title, look.width, board.plan()),
        *board.final(look),
        Line(),
        *fault_report(board.state.schedule.offences, look, board.format),
        *board.after_faults(look),
        *board.conclusion(look).wrap(look.width, indent=2),
        *Line(f"{', '.join(rules)}.".capitalize(), FAINT).wrap(look.width),
        *Line(f"{effort}; {counted(board.state.hands, 'hand')} in all.", FAINT).wrap(look.width),
        # This line is never wrapped, so that the seed can be copied.
        Line("Names are pseudonyms." if seed is None else f"Seed: {seed}"),
    ]
    return look.render(lines)
