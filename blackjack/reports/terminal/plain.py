"""Progress as lines for a log: no escape codes, and never so quiet that CI kills the job."""

from pathlib import Path
from time import monotonic
from typing import TextIO

import anyio

from blackjack.reports.terminal.boards import Board
from blackjack.reports.terminal.faults import fault_news
from blackjack.runs.progress import Progress
from blackjack.terminal.look import Look, write_or_drop
from blackjack.text import counted, duration

_LINE_INTERVAL = 5.0  # half of the ten seconds promised, for a host that is overloaded
_NEWS_INTERVAL = 0.25


class Log:
    def __init__(self, progress: Progress, board: Board, stream: TextIO) -> None:
        self._progress = progress
        self._board = board
        self._stream = stream
        self._look = Look(encoding=stream.encoding or "utf-8")
        self._warnings_told = 0
        self._offences_told = len(progress.state.schedule.offences)
        self._last_progress = monotonic()

    async def follow(self) -> None:
        try:
            while True:
                await anyio.sleep(_NEWS_INTERVAL)
                self.update()
        finally:
            self.tell_news()

    def tell_start(self, folder: Path) -> None:
        state = self._progress.state
        resumed = f", resumed at {self._board.count()}" if state.schedule.played else ""
        self._write(
            f"{self._board.title}: {self._board.plan()}{resumed}. Seed {state.settings.seed}. "
            f"Stored in {self._look.text(str(folder))}"
        )

    def update(self) -> None:
        self.tell_news()
        if monotonic() - self._last_progress >= _LINE_INTERVAL:
            self._last_progress = monotonic()
            progress = self._progress
            facts = ", ".join(
                [percent_done(progress), self._board.count(), *progress_facts(progress)]
            )
            self._write(f"[{duration(progress.elapsed)}] {facts}")

    def tell_news(self) -> None:
        self.tell_warnings()
        state = self._progress.state
        for offence in state.schedule.offences[self._offences_told :]:
            self._write(self._look.paint(fault_news(offence, self._look, state.bench is not None)))
        self.skip_faults()

    def tell_warnings(self) -> None:
        for warning in self._progress.warnings[self._warnings_told :]:
            self._write(f"Warning: {self._look.text(warning)}")
            self._warnings_told += 1

    def skip_faults(self) -> None:
        """Those so far need not be told."""
        self._offences_told = len(self._progress.state.schedule.offences)

    def _write(self, line: str) -> None:
        write_or_drop(self._stream, line + "\n")


class NamelessLog(Log):
    """It tells of no fault, so it names nobody."""

    def tell_news(self) -> None:
        self.tell_warnings()


def percent_done(progress: Progress) -> str:
    """Rounded down, so that 100% means done."""
    return f"{int(progress.fraction_done * 100)}%"


def progress_facts(progress: Progress) -> list[str]:
    """The most wanted first."""
    left = progress.seconds_left
    rate = progress.hands_per_second
    return [
        *([] if left is None else [f"about {duration(max(left, 1))} left"]),
        f"{rate:,.{0 if rate >= 10 else 1}f} hands/s",
        counted(progress.hands, "hand"),
        *([f"{progress.matches_reused:,} reused"] if progress.matches_reused else []),
    ]
