"""The live dashboard: its layout in the window, and the loop that redraws it.

It runs in the event loop that also hands out the matches, so it uses only a small share of a core.
"""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic, thread_time
from typing import TextIO

import anyio

from blackjack.execution.table_view import VIEW_INTERVAL
from blackjack.reports.terminal.board import Board
from blackjack.reports.terminal.fault_lines import fault_line
from blackjack.reports.terminal.log import Log, percent_done, progress_facts
from blackjack.reports.terminal.tables_in_play import TablesInPlay
from blackjack.runs.progress import Progress
from blackjack.terminal.lines import (
    ACCENT,
    CAUTION,
    FAINT,
    GOOD,
    STRONG,
    Line,
    bar,
    ends,
    heading,
    side_by_side,
)
from blackjack.terminal.look import Look, in_foreground
from blackjack.terminal.screen import Screen, picture_of, suspend
from blackjack.text import counted, duration

_WIDE = 116  # from this width on, the news stands beside the board
_TALL = 30  # from this height on, there are empty lines between the parts
_LEAST_BOARD = 11
_WIDEST_BOARD = 130
_LEAST_BAR = 6
_GAP = 3
_DRAWING_SHARE, _SAMPLING_SHARE = 0.025, 0.012  # of one core


async def show_dashboard(progress: Progress, board: Board, log: Log, stream: TextIO) -> None:
    """Redraw the dashboard until cancelled. While the run is in the background, print the log."""
    screen, frame = Screen(stream), Frame(progress, board)
    drawing, sampling = Budget(_DRAWING_SHARE), Budget(_SAMPLING_SHARE)
    handled = [signal.SIGWINCH, signal.SIGCONT]
    if signal.getsignal(signal.SIGTSTP) is not signal.SIG_IGN:
        handled.append(signal.SIGTSTP)
    with anyio.open_signal_receiver(*handled) as signals:
        try:
            while True:
                if in_foreground(stream):
                    if not sampling.wait:
                        with sampling.spending():
                            board.sample()
                    look = Look.of(stream)
                    with drawing.spending():
                        picture = picture_of(frame.draw(look), look)
                    log.skip_faults()
                    # A terminal that is slow, or held by Ctrl-S, must not block the matches.
                    await anyio.to_thread.run_sync(screen.show, picture)
                else:
                    screen.give_back()
                    log.update()
                with anyio.move_on_after(max(VIEW_INTERVAL, drawing.wait)):
                    if await anext(signals) == signal.SIGTSTP:
                        screen.give_back()
                        suspend()
        finally:
            screen.give_back()
            log.print_warnings()  # they would vanish with the screen


class Budget:
    """A limit on how often a task runs, so that it uses at most `share` of a core."""

    def __init__(self, share: float) -> None:
        self._share = share
        self._next_start = monotonic()

    @property
    def wait(self) -> float:
        return max(0.0, self._next_start - monotonic())

    @contextmanager
    def spending(self) -> Iterator[None]:
        began, cpu_before = monotonic(), thread_time()
        yield
        self._next_start = began + (thread_time() - cpu_before) / self._share


class Frame:
    """One picture of a run: its progress, the sampled board, the news and the tables in play."""

    def __init__(self, progress: Progress, board: Board) -> None:
        self._progress = progress
        self._board = board
        self._tables = TablesInPlay(progress, board.anonymous)

    def draw(self, look: Look) -> list[Line]:
        """Return lines that fit the window, in both height and width."""
        width, height = look.width, look.height
        space = [Line()] * (height >= _TALL)
        header = [self._title(width), self._meter(width)][-height:] + space
        room = height - len(header) - len(space)

        wide = width >= _WIDE
        news = [] if wide else self._news(look, width, min(max(3, room // 6), room // 3))
        room -= len(news)
        board_width = min(width * 5 // 8, _WIDEST_BOARD) if wide else width
        board_height = min(room, max(_LEAST_BOARD, room * 2 // 5))
        board_height = len(self._board.live(look, board_width, board_height))
        if wide:
            board_height = min(room, max(_LEAST_BOARD, board_height))
        tables = self._tables.draw(look, width, room - board_height)
        room -= len(tables)

        top = self._board.live(look, board_width, room)
        if wide:
            side_width = width - board_width - _GAP
            side = self._news(look, side_width, room - room // 4)
            side += space * bool(side)
            side += self._board.latest(look, side_width, room - len(side))
            top = side_by_side([top, side], [board_width, side_width], _GAP)
        elif room - len(top) - len(space) >= 4:
            top += space + self._board.latest(look, width, room - len(top) - len(space))
        top += [Line()] * (room - len(top))
        return [line.cut(width) for line in (header + top + news + space + tables)[:height]]

    def _title(self, width: int) -> Line:
        progress = self._progress
        title = Line(self._board.format.title, f"{STRONG} {ACCENT}") + f"  {self._board.count()}"
        facts = [
            counted(len(progress.in_play), "table"),
            duration(progress.elapsed),
            self._board.plan(),
            progress.state.settings.game.rules_name,
            "pseudonyms" if self._board.anonymous else f"seed {progress.state.settings.seed}",
        ]
        return ends(title, _as_many_as_fit(facts, width - title.width - 2).over(FAINT), width)

    def _meter(self, width: int) -> Line:
        progress = self._progress
        percent = Line(f"{percent_done(progress):>4} ", STRONG)
        # The width is fixed, so that the bar keeps its length when the figures change.
        wanted = 43 if width < _WIDE else 74 if progress.matches_reused else 58
        facts_width = min(wanted, max(width - percent.width - _LEAST_BAR, 0))
        facts = _as_many_as_fit(progress_facts(progress), facts_width)
        meter = bar(progress.fraction_done, width - percent.width - facts_width - 1, GOOD)
        return meter + " " + percent + facts.fit(facts_width, right=True)

    def _news(self, look: Look, width: int, height: int) -> list[Line]:
        """Draw the latest warnings and faults. Each is wrapped if there is room, and cut if not."""
        board = self._board
        warnings = [
            Line(board.warning(warning, look), CAUTION)
            for warning in self._progress.warnings[::-1][: max(1, height // 3)]
        ]
        offences = board.state.schedule.offences
        newest = map(board.as_news, offences[: -height - 1 : -1])
        faults = [fault_line(offence, look, width // 3) for offence in newest]
        if faults:
            out = len(board.state.schedule.disqualified)
            forgiven = sum(not offence.disqualifies for offence in offences)
            counts = ((out, "disqualified"), (forgiven, "forgiven"))
            note = ", ".join(f"{count:,} {what}" for count, what in counts if count)
            faults.insert(0, heading("Latest faults", width, note))
        items = (warnings + faults)[: max(height, 0)]
        lines: list[Line] = []
        for index, item in enumerate(items):
            # A tall panel gives the newest in full; a short one gives each its first line.
            kept_for_others = len(items) - index - 1 if height < 6 else 0
            wrapped = item.wrap(width, indent=2)
            fits = len(lines) + len(wrapped) + kept_for_others <= height
            lines += wrapped if fits else [item.cut(width)]
        return lines[: max(height, 0)]


def _as_many_as_fit(facts: list[str], width: int) -> Line:
    for count in range(len(facts), 0, -1):
        line = Line(" · ", FAINT).join(map(Line, facts[:count]))
        if line.width <= width:
            return line
    return Line()
