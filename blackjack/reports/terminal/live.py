"""Keeps the dashboard up to date, at a small share of the loop that also hands out the matches."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic, thread_time
from typing import TextIO

import anyio

from blackjack.execution.table_view import VIEW_INTERVAL
from blackjack.reports.terminal.boards import Board
from blackjack.reports.terminal.frame import Frame
from blackjack.reports.terminal.plain import Log
from blackjack.runs.progress import Progress
from blackjack.terminal.look import Look
from blackjack.terminal.screen import Screen, picture_of, suspend

_DRAWING_SHARE, _SAMPLING_SHARE = 0.025, 0.012  # of one core


class Budget:
    """Spaces out a task by what it last cost, so that it takes `share` of a core at most."""

    def __init__(
        self,
        share: float,
        clock: Callable[[], float] = monotonic,
        cpu_clock: Callable[[], float] = thread_time,
    ) -> None:
        self._share = share
        self._clock = clock
        self._cpu_clock = cpu_clock
        self._due = clock()

    @property
    def wait(self) -> float:
        return max(0.0, self._due - self._clock())

    @contextmanager
    def spending(self) -> Iterator[None]:
        began, cpu_before = self._clock(), self._cpu_clock()
        yield
        self._due = began + (self._cpu_clock() - cpu_before) / self._share


async def show_dashboard(progress: Progress, board: Board, log: Log, stream: TextIO) -> None:
    """Until cancelled. In the background it is the log that goes on."""
    screen, frame = Screen(stream), Frame(progress, board)
    drawing, sampling = Budget(_DRAWING_SHARE), Budget(_SAMPLING_SHARE)
    heeded = [signal.SIGWINCH, signal.SIGCONT]
    if signal.getsignal(signal.SIGTSTP) is not signal.SIG_IGN:
        heeded.append(signal.SIGTSTP)
    with anyio.open_signal_receiver(*heeded) as signals:
        try:
            while True:
                if screen.in_foreground:
                    if not sampling.wait:
                        with sampling.spending():
                            board.sample()
                    look = Look.of(stream)
                    with drawing.spending():
                        picture = picture_of(frame.draw(look), look)
                    log.skip_faults()
                    # A terminal that is slow, or held by Ctrl-S, must not hold up the matches.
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
            log.tell_warnings()  # they would vanish with the screen
