"""The two ways to sit at the lab's table: as a strategy, and in person."""

from collections.abc import Callable
from typing import NamedTuple, TextIO

from blackjack.dealer.pipe_seat import Listeners
from blackjack.dealer.seat import Seat
from blackjack.dealer.strategy_seat import StrategySeat
from blackjack.dealer.timeouts import Timeouts
from blackjack.lab.narrator import Narrator, PacedSeat
from blackjack.lab.printed import Printed
from blackjack.lab.progress import ProgressBar
from blackjack.lab.scene import panel_height, table_width
from blackjack.lab.session import Session
from blackjack.lab.stage import Stage
from blackjack.process.event_loop import task_group
from blackjack.process.program import Program
from blackjack.terminal.lines import Line, heading
from blackjack.terminal.look import Look


class Outlet(NamedTuple):
    """A stream, and how to write to it."""

    stream: TextIO
    write: Callable[[str], None]


async def play_strategy(
    session: Session, program: Program, delay: float, printed: Printed, show: Outlet, aside: Outlet
) -> None:
    """Steps go to `show`. At full speed the bar goes `aside`, with what the strategy prints."""
    student = StrategySeat(program, Timeouts(), listeners=Listeners(on_stderr=printed.add))
    student.on_name = session.rename
    progress = ProgressBar(session, *aside)

    async def present() -> None:
        await stage.run()
        printed.pass_on(progress.print_above)
        await progress.run()

    async with task_group() as tasks:
        stage = Stage(*show, delay, tasks.cancel_scope.cancel)
        if stage.is_drawn and not stage.is_over:
            stage.panel = lambda look: _printed_panel(printed, look)
        else:
            printed.pass_on(progress.print_above)
        tasks.start_soon(present)
        narrator = Narrator(session, stage, Look.of(show.stream))
        seats: list[Seat] = [*session.company, student]
        if not stage.is_over:
            seats = [PacedSeat(seat, narrator, stage, tasks) for seat in seats]
        try:
            await session.play(seats)
        finally:  # also when a key or a signal stops the game
            session.corrections = student.corrections
        if not stage.is_over and not session.fault:
            await narrator.before_bet()
        tasks.cancel_scope.cancel()


async def play_in_person(
    session: Session, delay: float, show: Outlet, *, chances: bool, advice: bool
) -> None:
    from blackjack.lab.person import PersonSeat  # it loads numpy

    async with task_group() as tasks:
        stage = Stage(*show, delay, tasks.cancel_scope.cancel, person=True)
        tasks.start_soon(stage.run)
        narrator = Narrator(session, stage, Look.of(show.stream))
        person = PersonSeat(narrator, stage, tasks, chances=chances, advice=advice)
        await session.play(
            [*(PacedSeat(s, narrator, stage, tasks) for s in session.company), person]
        )
        await narrator.before_bet()
        tasks.cancel_scope.cancel()


def _printed_panel(printed: Printed, look: Look) -> list[Line]:
    lines = [Line(look.text(line)) for line in printed.last(panel_height(look) - 1)]
    return [heading("It printed", table_width(look)), *lines] if lines else []
