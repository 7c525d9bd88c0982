"""Progress as plain lines, without escape codes. They come often, so CI does not kill the job."""

from pathlib import Path
from time import monotonic
from typing import TextIO

import anyio

from blackjack.reports.terminal.board import Board
from blackjack.reports.terminal.fault_lines import fault_news
from blackjack.reports.wording import seed_words
from blackjack.runs.progress import Progress
from blackjack.terminal.look import Look, write_or_drop
from blackjack.text import counted, duration

_LINE_INTERVAL = 5.0  # half of the ten seconds promised, for a host that is overloaded
_NEWS_INTERVAL = 0.25


class Log:
    """The log of a run. Its names and faults come from the board, which may have pseudonyms."""

    def __init__(self, progress: Progress, board: Board, stream: TextIO) -> None:
        self._progress = progress
        self._board = board
        self._stream = stream
        self._look = Look(encoding=stream.encoding or "utf-8")
        self._warnings_printed = 0
        self._offences_printed = len(board.state.schedule.offences)
        self._last_progress = monotonic()

    async def follow(self) -> None:
        try:
            while True:
                await anyio.sleep(_NEWS_INTERVAL)
                self.update()
        finally:
            self.print_news()

    def print_start(self, folder: Path) -> None:
        board, state = self._board, self._progress.state
        resumed = f", resumed at {board.count()}" if state.schedule.played else ""
        self._write(
            f"{board.format.title}: {board.plan()}{resumed}. {seed_words(board.state)}. "
            f"Stored in {self._look.text(str(folder))}"
        )

    def update(self) -> None:
        self.print_news()
        if monotonic() - self._last_progress >= _LINE_INTERVAL:
            self._last_progress = monotonic()
            progress = self._progress
            facts = ", ".join(
                [percent_done(progress), self._board.count(), *progress_facts(progress)]
            )
            self._write(f"[{duration(progress.elapsed)}] {facts}")

    def print_news(self) -> None:
        self.print_warnings()
        offences = self._board.state.schedule.offences
        for offence in map(self._board.as_news, offences[self._offences_printed :]):
            self._write(self._look.paint(fault_news(offence, self._look, self._board.format)))
        self.skip_faults()

    def print_warnings(self) -> None:
        for warning in self._progress.warnings[self._warnings_printed :]:
            self._write(self._board.warning(warning, self._look))
            self._warnings_printed += 1

    def skip_faults(self) -> None:
        """Count the faults so far as printed."""
        self._offences_printed = len(self._board.state.schedule.offences)

    def _write(self, line: str) -> None:
        write_or_drop(self._stream, line + "\n")


def percent_done(progress: Progress) -> str:
    """Return the share that is done, rounded down so that 100% means finished."""
    return f"{int(progress.fraction_done * 100)}%"


def progress_facts(progress: Progress) -> list[str]:
    """Return the time left, the speed and the counts, the most useful first."""
    left = progress.seconds_left
    rate = progress.hands_per_second
    return [
        *([] if left is None else [f"about {duration(max(left, 1))} left"]),
        f"{rate:,.{0 if rate >= 10 else 1}f} hands/s",
        counted(progress.hands, "hand"),
        *([f"{progress.matches_reused:,} reused"] if progress.matches_reused else []),
    ]
